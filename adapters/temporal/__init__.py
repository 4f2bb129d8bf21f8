"""Temporal's side of a job."""
