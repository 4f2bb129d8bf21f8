"""Each graph's state and node functions."""
