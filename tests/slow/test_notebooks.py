import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.model_server import model_server, warehouse_model

pytestmark = pytest.mark.slow


def test_the_learn_notebook_runs_on_a_scripted_server(tmp_path):
    notebook = Path(__file__).parents[2] / "notebooks/01_learn.ipynb"
    command = [Path(sys.executable).with_name("jupyter-execute"), notebook, "--output", tmp_path / "done"]
    with model_server(warehouse_model) as (environment, requests):
        subprocess.run(command, env={**os.environ, **environment, "SKILLGROVE_MODEL": "openai:any"}, check=True)
    assert "PN-<part>" in requests[-1]["messages"][1]["content"]
