"""Screening, model building and validation by resampling."""
