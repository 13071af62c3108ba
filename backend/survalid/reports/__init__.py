"""Figures, tables and prose, made from a result."""
