"""Run a program with closed input, a time limit and bounded output. Its children die with it."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

HEAD_BYTES, TAIL_BYTES = 3_000, 5_000
_POLL_SECONDS = 0.5


def run_process(
    arguments: Sequence[str], folder: Path, environment: Mapping[str, str], seconds: float, pulse: Callable[[], None]
) -> tuple[int | None, str]:
    """Its exit code, or None if it ran out of time, and its output. `pulse` is called now and then, and may raise."""
    head, tail, size, deadline = b"", b"", 0, time.monotonic() + seconds
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        subprocess.Popen(arguments, cwd=folder, env=environment, start_new_session=True, **pipes) as process,  # type: ignore[call-overload]
        selectors.DefaultSelector() as selector,
    ):
        selector.register(process.stdout, selectors.EVENT_READ)
        next_pulse = time.monotonic() + _POLL_SECONDS
        try:
            while (left := deadline - time.monotonic()) > 0:
                if time.monotonic() > next_pulse:
                    pulse()
                    next_pulse = time.monotonic() + _POLL_SECONDS
                if not selector.get_map():
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(min(left, _POLL_SECONDS))
                        break
                elif selector.select(min(left, _POLL_SECONDS / 5)):
                    if not (data := os.read(process.stdout.fileno(), 65_536)):
                        selector.unregister(process.stdout)
                    room, size = HEAD_BYTES - len(head), size + len(data)
                    head, tail = head + data[:room], (tail + data[room:])[-TAIL_BYTES:]
                elif process.poll() is not None:  # a child that it left behind holds the pipe open
                    break
            code = process.poll()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    gap = f"\n[{cut:,} bytes cut]\n".encode() if (cut := size - len(head) - len(tail)) else b""
    return code, (head + gap + tail).decode(errors="replace")
