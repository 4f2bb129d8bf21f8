import multiprocessing
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from skillgrove import Grove
from skillgrove.domain import warnings
from tests.servers import Postgres, in_environment

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


SLOW_IMPORTS = [f"skillgrove.{name}" for name in ("workflows", "middleware", "fleet", "testing", "store.postgres")]
SLOW_IMPORTS += ["alembic.command", "scipy.stats", "langgraph.checkpoint.postgres", "tests.faults.workloads"]
ON_POSTGRES = os.environ.get("STORE") == "postgres"


def pytest_runtest_setup(item):
    if ON_POSTGRES and item.get_closest_marker("sqlite"):
        pytest.skip("It is about SQLite's files.")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(autouse=True)
def _apart_from_the_machine(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("SKILLGROVE_", "OPENAI_", "TEMPORAL_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LANGGRAPH_STRICT_MSGPACK", "true")
    if ON_POSTGRES:
        monkeypatch.setenv("SKILLGROVE_DATABASE", request.getfixturevalue("postgres").empty_database())
    warnings._last_said.cache_clear()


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


@pytest.fixture
def spawn(monkeypatch):
    """Starts a process, forked from one warm interpreter. Those that are left are killed after the test."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    context, started = multiprocessing.get_context("forkserver"), []
    context.set_forkserver_preload(SLOW_IMPORTS)

    def start(target, *args):
        started.append(context.Process(target=in_environment, args=(dict(os.environ), target, *args)))
        started[-1].start()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.join()
