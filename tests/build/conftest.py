import pytest

from skillgrove import SettingsError
from skillgrove.adapters.sandbox.backends import choose_sandbox
from tests.build_kit import crew


@pytest.fixture(autouse=True)
def _a_sandbox():
    try:
        choose_sandbox("bubblewrap")
    except SettingsError:
        pytest.skip("These tests need bubblewrap.")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def start(open_grove):
    def make(executor=None, **roles):
        model = crew(executor, **roles)
        return open_grove(model, workers=0), model

    return make
