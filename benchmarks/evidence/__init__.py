"""Simulations and checks on real cohorts: the sections of docs/evidence.md."""
