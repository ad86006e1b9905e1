"""What the command line says on standard error: notes, and progress if that is a terminal."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from bnc_tools.notes import LOGGER

_ERASE_LINE = "\r\x1b[K"
_NO_WRAP = "\x1b[?7l"  # only the last of several lines could be erased
_WRAP = "\x1b[?7h"


def note(message: str) -> None:
    """Say something on standard error, in one line, whatever the message quotes."""
    line = f"{_ERASE_LINE * sys.stderr.isatty()}bnc: {_printable(message)}\n"
    try:
        print(line, end="", file=sys.stderr, flush=True)  # in one piece, beside the progress
    except OSError:  # nobody is listening, which must not stop the work
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """What a broken stream still holds then goes nowhere, even when Python flushes it at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class _Latest(logging.Handler):
    """What a fit has last reported."""

    words = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.words = f": {record.getMessage()}"


@contextmanager
def progress(stage: str) -> Iterator[None]:
    """The time so far, the stage, and a fit's last report, on a line that is erased at the end."""
    if not stage or not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    start = time.monotonic()
    latest = _Latest()
    level = LOGGER.level

    def tick() -> None:
        while not done.wait(0.1):
            line = f"{time.monotonic() - start:.1f} s {stage}{latest.words}"
            sys.stderr.write(f"{_ERASE_LINE}{_NO_WRAP}{_printable(line)}{_WRAP}")
            sys.stderr.flush()

    LOGGER.setLevel(logging.DEBUG)
    LOGGER.addHandler(latest)
    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        LOGGER.removeHandler(latest)
        LOGGER.setLevel(level)
        print(end=_ERASE_LINE, file=sys.stderr, flush=True)
