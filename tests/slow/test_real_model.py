"""Smoke runs on the local model. They show that the parts fit; `make verify` measures the gain."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from skillgrove import chat_model
from tests.kit import recovered
from tests.servers import serving

pytestmark = pytest.mark.slow


def skillgrove(*args):
    return subprocess.check_output([Path(sys.executable).with_name("skillgrove"), *args], text=True)


def test_the_demo_learns_a_skill_and_is_then_served_it():
    first, *later = json.loads(skillgrove("demo", "learn", "--rounds", "6", "--json"))["rounds"]
    assert (first["served"], first["failed_calls"] > 0) == ([], True)
    assert any(played["served"] and played["right"] and not played["failed_calls"] for played in later)


def test_the_build_demo_gets_a_subtask_through_both_gates():
    """Whether so small a model finishes all three varies with the processor, so that is left to the benchmark."""
    command = [Path(sys.executable).with_name("skillgrove"), "demo", "build", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, text=True, check=False).stdout)["report"]
    assert (report["subtasks"][0]["state"], "def count_words" in report["diff"]) == ("accepted", True)


def test_learning_works_through_an_openai_compatible_server(open_grove):
    code = "from skillgrove import chat_model; print(chat_model('local').path)"
    weights = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    with (
        serving([sys.executable, "-m", "llama_cpp.server", "--model", weights, "--n_threads", 2, "--seed", 1]) as url,
        patch.dict(os.environ, OPENAI_BASE_URL=f"{url}/v1", OPENAI_API_KEY="unused"),
    ):
        # This server takes no JSON schema, and a model so small needs at least its JSON mode.
        json_mode = {"response_format": {"type": "json_object"}}
        grove = open_grove(chat_model("openai:local", temperature=0, extra_body=json_mode))
        grove.learn(recovered())
        assert "PX-" in grove.skills.list()[0].body
        assert grove.metrics().usage["cure"].input_tokens > 100
