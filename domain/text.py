"""Bytes as text."""

import json


def decode(data: bytes) -> str:
    """UTF-8, or what a byte-order mark says. Raises UnicodeError for anything else."""
    return data.decode(json.detect_encoding(data))
