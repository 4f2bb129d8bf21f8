"""Start servers on loopback, and stop them again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path


def in_environment(environment, target, *args):
    """A fork server keeps the variables of the test that started it."""
    os.environ.clear()
    os.environ.update(environment)
    target(*args)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A server of its own, in a temporary folder. It refuses to run as root, so root runs it as `postgres`."""

    def __enter__(self):
        found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
        assert found[0], "These tests need PostgreSQL's server. `.ci/run` shows how to install it."
        self._bin, self._user = Path(found[0]).parent, "postgres" if os.geteuid() == 0 else None
        self._folder, self.port, self._made = tempfile.mkdtemp(prefix="skillgrove-postgres-"), free_port(), 0
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--locale=C.UTF-8")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [self._bin / program, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder} -c max_connections=200 -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", f"{self._folder}/log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def empty_database(self):
        """Its URL. Only the latest few are kept."""
        import psycopg

        self._made += 1
        with psycopg.connect(f"postgresql://tester@127.0.0.1:{self.port}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE library{self._made}")
            admin.execute(f"DROP DATABASE IF EXISTS library{max(self._made - 4, 0)} WITH (FORCE)")
        return f"postgresql://tester@127.0.0.1:{self.port}/library{self._made}"


@contextmanager
def temporal(folder, port=None):
    """Temporal's development server. Yields its host and port."""
    program = shutil.which("temporal") or shutil.which(
        "temporal", path=Path(__file__).parents[1] / ".tools/temporal/bin"
    )
    assert program, "These tests need Temporal's command line. `.ci/run` shows how to install it."
    command = [program, "server", "start-dev", "--headless", "--db-filename", Path(folder, "temporal.db")]
    with serving(command, host_flag="--ip", port=port, log=Path(folder, "temporal.log")) as url:
        check = [program, "operator", "namespace", "describe", "-n", "default", "--address", address := url[7:]]
        until(lambda: subprocess.run(check, capture_output=True).returncode == 0)
        yield address


@contextmanager
def serving(command, environment=(), host_flag="--host", port=None, log=Path("server.log")):
    """`command` is given its host and `--port`. Yields the server's URL."""
    port = port or free_port()
    arguments = [*map(str, command), host_flag, "127.0.0.1", "--port", str(port)]
    with (
        log.open("wb") as output,
        subprocess.Popen(
            arguments, env={**os.environ, **dict(environment)}, stdout=output, stderr=output, start_new_session=True
        ) as server,
    ):
        try:
            until(lambda: server.poll() is not None or _answers(port), seconds=180)
            assert server.poll() is None, log.read_text()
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
        time.sleep(0.05)
    return result
