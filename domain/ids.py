"""Ids that derive from their content, so that work done twice is written once."""

import hashlib

ID_LENGTH = 16


def derive_id(*parts: object, length: int = ID_LENGTH) -> str:
    """The same parts always give the same id."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:length]
