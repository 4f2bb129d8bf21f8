"""Read cases from the files that people have."""
