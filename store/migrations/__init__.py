"""Alembic's scripts. Each released one is a format version, and never changes."""
