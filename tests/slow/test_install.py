"""Install it as a user would, far from the checkout, and run what the README promises."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.model_server import builder_model, completion, model_server, policy_model, warehouse_model

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
OF_THE_EXTRAS = ["llama_cpp", "psycopg", "temporalio", "langgraph_api", "ipykernel", "huggingface_hub", "gepa"]


def run(*command, **environment):
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readmes_example_and_the_three_demos_run(source, tmp_path):
    """It installs the last commit."""
    uv, python = shutil.which("uv") or ROOT / ".tools/bin/uv", tmp_path / "env/bin/python"
    run(uv, "venv", "--python", sys.executable, "env")
    if source == "wheel":
        run("git", "clone", "--quiet", ROOT, "clone")
        run(uv, "build", "--wheel", "--python", sys.executable, "--out-dir", "dist", "clone")
        shutil.rmtree("clone")
    package = next(Path("dist").glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(uv, "pip", "install", "--compile-bytecode", "--python", python, package)
    assert (
        run(python, "-c", f"from importlib.util import find_spec; print(*filter(find_spec, {OF_THE_EXTRAS}))") == "\n"
    )

    [example] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text())
    with model_server(completion("Hello!")) as (environment, requests):
        run(python, "-c", example, **environment)
    assert len(requests) == 1
    assert "Wrote" in run(python.with_name("skillgrove"), "report")

    shown = {}
    for demo, model in {"learn": warehouse_model, "evolve": policy_model, "build": builder_model}.items():
        with model_server(model) as (environment, _):
            command = ["demo", demo, "--model", "openai:any", "--json", *["--rounds", "2"] * (demo == "learn")]
            shown[demo] = json.loads(run(python.with_name("skillgrove"), *command, **environment))
    assert shown["learn"]["rounds"][1]["served"] == ["stock-levels"]
    assert (shown["evolve"]["report"]["verdict"], shown["build"]["report"]["status"]) == ("improved", "packaged")
