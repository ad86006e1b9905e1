"""Which data files a piece of code reads, so that they can count among its settings."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from experiments.fingerprint import LIBRARIES

_files: ContextVar[list[Path] | None] = ContextVar("files", default=None)


@contextmanager
def files_read() -> Iterator[list[Path]]:
    """The files that this thread opens through Python meanwhile, but for code, the system's own
    files, and what a library reads when it is imported."""
    files: list[Path] = []
    token = _files.set(files)
    try:
        yield files
    finally:
        _files.reset(token)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (files := _files.get()) is None:
        return
    file, _, flags = arguments
    if isinstance(file, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    name = os.path.abspath(os.fsdecode(file))
    is_code = name.startswith(LIBRARIES) or name.endswith((".py", ".pyc"))
    is_of_the_machine = name.startswith(("/proc/", "/sys/", "/dev/"))
    if not is_code and not is_of_the_machine and not _is_importing_a_library():
        files.append(Path(name))


def _is_importing_a_library() -> bool:
    """Whether the innermost module that is running is a library's, and not the main program."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "<module>":
            is_main = frame.f_globals.get("__name__") == "__main__"
            return frame.f_code.co_filename.startswith(LIBRARIES) and not is_main
    return False


sys.addaudithook(_on_audit_event)
