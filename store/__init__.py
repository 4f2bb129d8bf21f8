"""The SQL tables, which are the truth, and the index and folder derived from them."""
