"""Temporal: its client, and the workflows that it runs."""

from importlib.util import find_spec

from skillgrove.domain.errors import SettingsError


def require_temporal() -> None:
    if not find_spec("temporalio"):
        raise SettingsError('Temporal needs an extra. Run pip install ".[temporal]" in the clone.')
