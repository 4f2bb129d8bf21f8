"""The steps that take a goal to verified, packaged work."""
