"""Simulated studies, their power, and the search for a sample size."""
