import shutil

import pytest

from tests.servers import temporal

SERVERS = pytest.mark.servers


@pytest.fixture(scope="session")
def temporal_address(tmp_path_factory):
    with temporal(tmp_path_factory.mktemp("temporal")) as address:
        yield address


@pytest.fixture(params=["one machine", pytest.param("many machines", marks=SERVERS)])
def set_up(request, tmp_path):
    """Gives the settings of a new library: SQLite and the embedded worker, or Postgres and Temporal."""

    def new():
        shutil.rmtree(home := tmp_path / "home", ignore_errors=True)
        settings = {"home": home, "lease_seconds": 2, "retry_seconds": 0.1, "curate_seconds": 0}
        if request.param == "many machines":
            settings["database"] = request.getfixturevalue("postgres").empty_database()
            settings["temporal"] = request.getfixturevalue("temporal_address")
        return settings

    return new
