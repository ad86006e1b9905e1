"""What the command line says on standard error: notes, and progress if that is a terminal."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

_ERASE_LINE = "\r\x1b[K"


def note(message: str) -> None:
    """One line, whatever the message quotes."""
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in message)
    try:
        print(_ERASE_LINE * sys.stderr.isatty() + f"bnc: {line}", file=sys.stderr, flush=True)
    except OSError:  # nobody is listening, which must not stop the work
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """What a broken stream still holds then goes nowhere, even when Python flushes it at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress(stage: str) -> Iterator[None]:
    """The stage and its time so far, on one line that is erased at the end."""
    if not sys.stderr.isatty():
        yield
        return
    done, start = threading.Event(), time.monotonic()

    def tick() -> None:
        while not done.wait(0.1):
            sys.stderr.write(f"{_ERASE_LINE}{stage} ... {time.monotonic() - start:.1f} s")
            sys.stderr.flush()

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        print(end=_ERASE_LINE, file=sys.stderr, flush=True)
