import os

import pytest
from hypothesis import HealthCheck, settings

from skillgrove import Grove
from skillgrove.domain import warnings

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _apart_from_the_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("SKILLGROVE_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LANGGRAPH_STRICT_MSGPACK", "true")
    warnings._warn.cache_clear()


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def open_grove(home):
    """Opens groves on one home, and closes them after the test."""
    opened = []

    def make(model=None, **options):
        opened.append(Grove(model, **{"home": home, "retry_seconds": 0, **options}))
        return opened[-1]

    yield make
    for each in opened:
        each.close()


@pytest.fixture
def grove(open_grove):
    return open_grove()
