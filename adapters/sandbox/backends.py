"""Bubblewrap, a container, or by explicit choice the host."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from skillgrove.adapters.sandbox.process import run_process
from skillgrove.domain.build.report import Ran
from skillgrove.domain.build.task import BuildOptions
from skillgrove.domain.errors import SettingsError
from skillgrove.domain.words import single_spaced

DEPENDENCY_FOLDERS = (".venv", "venv", "node_modules")

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime")
_FOR_THE_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_ENVIRONMENT = {"HOME": "/tmp", "LANG": "C.UTF-8", "CI": "1", "PYTHONDONTWRITEBYTECODE": "1"}
_ISOLATED = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_PROBES = {
    "bubblewrap": ("bwrap", *_ISOLATED, "--ro-bind", "/", "/", "true"),
    "podman": ("podman", "info"),
    "docker": ("docker", "info"),
}


def choose_sandbox(wanted: str) -> str:
    """The first that works. Raises SettingsError if none does."""
    kinds = list(_PROBES) if wanted == "auto" else [wanted]
    if working := next((kind for kind in kinds if kind == "host" or not _problem(kind, os.environ.get("PATH"))), None):
        return working
    problems = "; ".join(str(_problem(kind, os.environ.get("PATH"))) for kind in kinds)
    raise SettingsError(
        f"There is no sandbox for the model's commands: {problems}. On Linux, install bubblewrap (apt install "
        'bubblewrap); elsewhere, start Docker or Podman. sandbox="host" runs them on this machine, unconfined.'
    )


@lru_cache(16)
def _problem(kind: str, path: str | None) -> str | None:
    if not shutil.which(_PROBES[kind][0], path=path):
        return f"{kind} is not installed"
    try:
        tried = subprocess.run(_PROBES[kind], capture_output=True, text=True, timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return f"{kind} does not answer"
    return f"{kind} cannot start ({single_spaced(tried.stderr)[:120]})" if tried.returncode else None


@dataclass(frozen=True)
class Sandbox:
    """Commands see `folder` at `place`, the user's own path for it, so that their editable installs lead there."""

    kind: str
    folder: Path
    place: Path
    options: BuildOptions

    def run(self, command: str, seconds: float, pulse: Callable[[], None] = lambda: None) -> Ran:
        began, name = time.monotonic(), f"skillgrove-{uuid.uuid4().hex}"
        shell = [shutil.which("bash", path=os.pathsep.join(_SYSTEM_PATH)) or "bash", "-c", command]
        environment = {**_ENVIRONMENT, "PATH": self._path()}
        if self.kind == "bubblewrap":
            arguments = [str(shutil.which("bwrap")), *self._bubblewrap(), *shell]
        elif self.kind == "host":
            arguments = shell
        else:  # the client needs the host's settings, and passes none of them on
            arguments, environment = [self.kind, *self._container(name, seconds), "bash", *shell[1:]], dict(os.environ)
        code = None
        try:
            code, output = run_process(arguments, self.folder, environment, seconds, pulse)
        finally:
            if code is None and self.kind in ("docker", "podman"):
                subprocess.run([self.kind, "rm", "--force", name], capture_output=True, timeout=60, check=False)
        return Ran(command=command, code=code, output=output, seconds=time.monotonic() - began)

    def _path(self) -> str:
        own = [self.place / name / ("bin" if "env" in name else ".bin") for name in DEPENDENCY_FOLDERS]
        own += [Path(folder, "bin") for folder in self.options.readable]
        return os.pathsep.join(map(str, [*filter(Path.is_dir, own), Path(sys.executable).parent, *_SYSTEM_PATH]))

    def _dependencies(self) -> Iterator[Path]:
        """They are not copied, and commands can read them."""
        for name in DEPENDENCY_FOLDERS:
            inside = self.folder / name
            if (
                (self.place / name).is_dir()
                and not inside.is_symlink()
                and not (inside.is_dir() and any(inside.iterdir()))
            ):
                yield self.place / name

    def _bubblewrap(self) -> list[str]:
        own = list(self._dependencies())
        pythons = [(folder / "bin/python").resolve().parents[1] for folder in own if (folder / "bin/python").exists()]
        shared = [*_SYSTEM, *(_FOR_THE_NETWORK if self.options.network else ()), sys.base_prefix, *map(str, pythons)]
        shared += self.options.readable
        # Our own environment may lie inside the workspace, and then goes on top of it.
        before, after = ([sys.prefix], []) if not Path(sys.prefix).is_relative_to(self.place) else ([], [sys.prefix])

        def read_only(paths: list[str]) -> list[str]:
            return [
                word
                for path in dict.fromkeys(paths)
                if not Path.home().is_relative_to(path)
                for word in ("--ro-bind-try", path, path)
            ]

        return [
            *_ISOLATED,
            *(["--share-net"] if self.options.network else []),
            *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
            *read_only([*shared, *before]),
            *("--bind", str(self.folder), str(self.place)),
            *read_only([*map(str, own), *after]),
            *("--chdir", str(self.place)),
        ]

    def _container(self, name: str, seconds: float) -> list[str]:
        user = (
            ["--userns=keep-id"] if self.kind == "podman" and os.getuid() else [f"--user={os.getuid()}:{os.getgid()}"]
        )
        return [
            *("run", "--rm", "--init", f"--name={name}", "--cap-drop=ALL", "--security-opt=no-new-privileges", *user),
            *(["--http-proxy=false"] if self.kind == "podman" else []),  # or it hands on the host's proxy settings
            *("--pids-limit=1024", *([] if self.options.network else ["--network=none"])),
            *(f"--env={key}={value}" for key, value in _ENVIRONMENT.items()),
            *(f"--volume={folder}:{folder}:ro" for folder in self.options.readable),
            *(f"--volume={self.folder}:/workspace", "--workdir=/workspace", self.options.image),
            *("timeout", "--signal=KILL", f"{seconds + 5:.0f}"),  # in case this process dies first
        ]
