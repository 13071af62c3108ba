"""Survival statistics as kernels on arrays."""
