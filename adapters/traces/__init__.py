"""Read traces from the files that people have."""
