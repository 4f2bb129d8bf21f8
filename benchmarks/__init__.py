"""Measurements. docs/benchmarks.md gives each one's method and its current figures."""
