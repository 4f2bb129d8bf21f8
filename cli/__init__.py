"""The `skillgrove` command."""
