"""Evolve beside GEPA and three controls, on a real model."""
