"""The whole library as one HTML page."""
