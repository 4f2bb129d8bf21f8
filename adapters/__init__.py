"""The outside world: chat models and users' files."""
