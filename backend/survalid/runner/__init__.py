"""Runs an analysis on a thread pool, for Python and the command line."""
