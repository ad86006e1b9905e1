"""Which data files a piece of code reads, so that they can count among its settings."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from experiments.fingerprint import LIBRARIES


class _Recording(NamedTuple):
    files: list[Path]
    module: FrameType | None  # the one that was running when the recording began


_recording: ContextVar[_Recording | None] = ContextVar("recording", default=None)


@contextmanager
def files_read() -> Iterator[list[Path]]:
    """The files that this thread opens through Python meanwhile, but for code, the system's own
    files, and what a library reads when it is imported."""
    files: list[Path] = []
    token = _recording.set(_Recording(files, _running_module()))
    try:
        yield files
    finally:
        _recording.reset(token)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (recording := _recording.get()) is None:
        return
    file, _, flags = arguments
    if isinstance(file, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    name = os.path.abspath(os.fsdecode(file))
    is_code = name.startswith(LIBRARIES) or name.endswith((".py", ".pyc"))
    is_of_the_machine = name.startswith(("/proc/", "/sys/", "/dev/"))
    if not is_code and not is_of_the_machine and not _is_importing_a_library(recording):
        recording.files.append(Path(name))


def _is_importing_a_library(recording: _Recording) -> bool:
    module = _running_module()
    if module is None or module is recording.module:
        return False
    return module.f_code.co_filename.startswith(LIBRARIES)


def _running_module() -> FrameType | None:
    """The innermost module whose top level is running."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return next((frame for frame in frames if frame.f_code.co_name == "<module>"), None)


sys.addaudithook(_on_audit_event)
