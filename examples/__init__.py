"""Demo agents, written against the public API."""
