import os

import pytest

from tests.build_kit import build, crew, files_in, shell, tool_results

pytestmark = [pytest.mark.slow, pytest.mark.skipif("PODMAN_IMAGE" not in os.environ, reason="It needs an image.")]


def test_a_build_in_a_container(open_grove, tmp_path, monkeypatch):
    monkeypatch.setenv("https_proxy", "swordfish")
    model = crew((shell("env; cat /proc/net/dev; echo hello > greeting.txt"), shell("sleep 600")))
    options = {"sandbox": "podman", "image": os.environ["PODMAN_IMAGE"], "command_timeout": 5}
    assert build(open_grove(model), tmp_path / "project", **options).status == "packaged"
    seen, slept = tool_results(model)
    assert ("swordfish" in seen, "eth0" in seen, "lo:" in seen, "timed out" in slept) == (False, False, True, True)
    assert files_in(tmp_path / "project") == {"greeting.txt": "hello\n"}
