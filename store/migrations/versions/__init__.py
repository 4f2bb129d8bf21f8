"""One script a format version."""
