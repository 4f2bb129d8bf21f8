import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.model_server import builder_model, model_server, policy_model, warehouse_model

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "model", "shown"),
    [
        ("01_learn", warehouse_model, "PN-7310"),
        ("02_evolve", policy_model, "improved"),
        ("03_build", builder_model, "count_words"),
        ("04_approval", warehouse_model, "rolled back: {'served': True"),
    ],
)
def test_a_notebook_runs_on_a_scripted_server(tmp_path, name, model, shown):
    notebook = Path(__file__).parents[2] / f"notebooks/{name}.ipynb"
    command = [Path(sys.executable).with_name("jupyter-execute"), notebook, "--output", tmp_path / "done"]
    with model_server(model) as (environment, _):
        subprocess.run(command, env={**os.environ, **environment, "SKILLGROVE_MODEL": "openai:any"}, check=True)
    cells = json.loads((tmp_path / "done.ipynb").read_text())["cells"]
    assert shown in json.dumps([cell.get("outputs") for cell in cells])
