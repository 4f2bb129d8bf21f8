"""The steps that keep a library in good order."""
