"""The executor's tools. Those for files stay inside the private copy, and commands go to the sandbox."""

import shlex
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from skillgrove.domain.build.report import Ran

MAX_FILE_BYTES = 20_000_000
ASK = "ask_person"
_READ_CHARS = 30_000


def inside(folder: Path, place: Path, path: str) -> Path:
    """The file that a path names, once links are followed. `place` is the folder's path as commands see it."""
    given = Path(path)
    try:
        target = (folder / (given.relative_to(place) if given.is_relative_to(place) else given)).resolve()
    except (ValueError, RuntimeError) as error:
        raise ToolException(f"{path!r} is no usable path: {error}") from None
    if not target.is_relative_to(folder.resolve()) or ".git" in target.relative_to(folder.resolve()).parts:
        raise ToolException(f"{path} is outside the workspace. Give a path within it, such as src/main.py.")
    if target.exists() and not (target.is_dir() or (target.is_file() and target.stat().st_size <= MAX_FILE_BYTES)):
        raise ToolException(f"{path} is no plain file of at most {MAX_FILE_BYTES:,} bytes.")
    return target


def _with_its_line_ends(part: bytes, text: bytes) -> bytes:
    return part.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") if b"\r\n" in text else part


def executor_tools(
    folder: Path, place: Path, run: Callable[[str], Ran], redact: Callable[[str], str]
) -> list[BaseTool]:
    def write_file(path: str, content: str) -> str:
        """Create a file, or replace all of its content."""
        file = inside(folder, place, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode())
        return f"Wrote {path}."

    def append_file(path: str, content: str) -> str:
        """Add to the end of a file."""
        file = inside(folder, place, path)
        text = file.read_bytes() if file.exists() else b""
        added = ("\n" * (text[-1:] not in (b"", b"\n")) + content).encode()
        file.write_bytes(text + _with_its_line_ends(added, text))
        return f"Added to {path}."

    def edit_file(path: str, old: str, new: str) -> str:
        """Replace one piece of text in a file."""
        text = (file := inside(folder, place, path)).read_bytes()
        before, after = (_with_its_line_ends(part.encode(), text) for part in (old, new))
        if (count := text.count(before)) != 1:
            raise ToolException(f"`old` stands {count} times in {path}, and must stand once. Copy it exactly.")
        file.write_bytes(text.replace(before, after))
        return f"Edited {path}."

    def read_file(path: str, line: Annotated[int, "The first line to read."] = 1) -> str:
        """Read a file, or list a folder."""
        file = inside(folder, place, path)
        text = (
            "\n".join(sorted(item.name for item in file.iterdir()))
            if file.is_dir()
            else file.read_bytes().decode(errors="replace")
        )
        rest = "\n".join(text.split("\n")[max(line - 1, 0) :])
        if len(rest) <= _READ_CHARS:
            return rest or "(empty)"
        shown = rest[:_READ_CHARS].rpartition("\n")[0] or rest[:_READ_CHARS]
        return f"{shown}\n[It goes on at line {max(line, 1) + len(shown.split(chr(10)))}.]"

    def search_files(pattern: str) -> str:
        """Find the lines that match a regular expression, in all files."""
        found = run(f"grep -rnIE --exclude-dir={{.venv,venv,node_modules}} -e {shlex.quote(pattern)} .")
        return found.output or "No line matches."

    def run_command(command: str) -> str:
        """Run a shell command in the workspace."""
        return str(run(command))

    def ask_person(question: str) -> str:
        """Stop, and ask a person. Only for what you cannot find out or decide."""
        return question

    # One at a time: a command could put a link in a path's place between the check and the write.
    turn = threading.Lock()

    def guarded(function: Callable[..., str]) -> BaseTool:
        @wraps(function)
        def call(**arguments: Any) -> str:
            with turn:
                try:
                    return redact(function(**arguments))
                except (OSError, ValueError) as error:
                    raise ToolException(f"It failed: {getattr(error, 'strerror', None) or error}.") from None

        return StructuredTool.from_function(call, handle_tool_error=True, return_direct=function is ask_person)

    tools: list[Callable[..., str]] = [
        write_file,
        append_file,
        edit_file,
        read_file,
        search_files,
        run_command,
        ask_person,
    ]
    return [*map(guarded, tools)]
