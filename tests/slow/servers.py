"""Start a server on loopback, and stop it again."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def serving(command, environment=()):
    """`command` is given `--host` and `--port`. Yields the server's URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    with (
        Path("server.log").open("wb") as log,
        subprocess.Popen(
            arguments, env={**os.environ, **dict(environment)}, stdout=log, stderr=log, start_new_session=True
        ) as server,
    ):
        try:
            until(lambda: server.poll() is not None or _answers(port), seconds=180)
            assert server.poll() is None, Path("server.log").read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return result
