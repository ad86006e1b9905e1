"""A port is something to call: a function, or a process that answers one line with another."""

import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Literal, TypeAlias

from bnc_tools.porting.protocol import Json, dumps, line_of, parse

Breakage: TypeAlias = Literal["crashed", "hung", "printed rubbish"]

_MAX_LINE = 2**24


class Broken(Exception):
    """The port gave no reply."""

    def __init__(self, verdict: Breakage, detail: str) -> None:
        super().__init__(detail)
        self.verdict = verdict


class Function:
    """This port is a Python function. Its requests and replies pass through JSON, as they would for
    a command, so arrays become lists."""

    def __init__(self, function: Callable[[Any], Any], valid_only: bool = False) -> None:
        self.function = function
        self.valid_only = valid_only  # it must get no invalid request
        self.asked: list[Json] = []
        self.total_seconds = 0.0  # of all its replies

    def __call__(self, request: Json) -> Any:
        self.asked.append(request)
        plain = json.loads(dumps(request))
        began = time.perf_counter()
        try:
            reply = self.function(plain)
        except (Exception, SystemExit) as error:
            raise Broken("crashed", f"it raised {error!r}") from error
        self.total_seconds += time.perf_counter() - began
        try:
            return json.loads(dumps(reply))
        except (AttributeError, TypeError, ValueError):
            raise Broken("printed rubbish", f"this is not JSON: {reply!r:.200}") from None

    def close(self) -> None:
        """Forget the requests so far. A function has no process to end."""
        self.asked = []


class Process:
    """This port is a command. Call it with a request to get the reply. Its process starts when it
    is needed, and again after it breaks."""

    def __init__(self, command: Sequence[str], timeout: float, valid_only: bool = False) -> None:
        self.command = command
        self.timeout = timeout
        self.valid_only = valid_only
        self.child: Any = None
        self.asked: list[Json] = []  # of the present process
        self.total_seconds = 0.0  # of all replies

    def __call__(self, request: Json) -> Any:
        self.asked.append(request)
        return self.exchange(line_of(request).encode() + b"\n")

    def exchange(self, line: bytes) -> Any:
        """Send any line, and return the reply. A line without LF is the last, and the input is
        closed after it."""
        if self.child is None:
            self._start()
        began = time.perf_counter()
        self.lines.put(line)
        reply = None
        with suppress(Empty):
            reply = self.replies.get(timeout=self.timeout)
        self.total_seconds += time.perf_counter() - began
        verdict: Breakage
        if reply:
            try:
                return parse(reply)
            except (ValueError, RecursionError) as error:
                verdict = "printed rubbish"
                detail = f"this line is not JSON ({error}): {reply[:200]!r}"
        elif reply is None and self.child.poll() is None:
            verdict = "hung"
            detail = f"no reply in {self.timeout:g} s. Does it flush each line?"
        else:
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(1)
            verdict = "crashed"
            detail = f"its output ended, with exit status {self.child.poll()}"
        self.close()
        if last_words := self.stderr.decode(errors="replace").strip():
            detail += f"\nIts standard error:\n{last_words}"
        raise Broken(verdict, detail)

    def _start(self) -> None:
        pipe = subprocess.PIPE
        try:
            self.child = subprocess.Popen(
                self.command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise ValueError(f"cannot run {self.command[0]}: {error.strerror}") from None
        self.stderr = b""
        self.listener = threading.Thread(target=self._listen, args=(self.child,), daemon=True)
        self.listener.start()
        self.lines: SimpleQueue[bytes | None] = SimpleQueue()
        self.replies: SimpleQueue[bytes] = SimpleQueue()
        ends = (self.child, self.lines, self.replies)
        threading.Thread(target=_carry, args=ends, daemon=True).start()

    def end_input(self) -> None:
        """Close the port's input. Raise `Broken` unless it then ends, and prints nothing more."""
        self.lines.put(b"")
        try:
            self.child.wait(self.timeout)
        except subprocess.TimeoutExpired:
            raise Broken(
                "hung", f"it still runs {self.timeout:g} s after its input ended"
            ) from None
        with suppress(Empty):  # a process that it started may keep its output open
            if extra := self.replies.get(timeout=1):
                raise Broken("printed rubbish", f"this answers no line: {extra[:200]!r}")

    def _listen(self, child: Any) -> None:
        with child.stderr:
            while chunk := child.stderr.read1():
                self.stderr = (self.stderr + chunk)[-1000:]

    def close(self) -> None:
        """End the port, and on POSIX every process of its group."""
        child = self.child
        self.child = None
        self.asked = []
        if child is not None:
            with suppress(OSError, AttributeError):
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()
            self.listener.join(1)
            self.lines.put(None)


Port = Function | Process


def _carry(child: Any, lines: SimpleQueue[bytes | None], replies: SimpleQueue[bytes]) -> None:
    """Write each line and read one back, until None comes. This has a thread, since the port may
    neither read nor write, and a process that left its group may keep the pipes open."""
    while (line := lines.get()) is not None:
        with suppress(OSError, ValueError):
            child.stdin.write(line)
            child.stdin.flush()
            if not line.endswith(b"\n"):
                child.stdin.close()
        replies.put(child.stdout.readline(_MAX_LINE))
    for pipe in (child.stdin, child.stdout):
        with suppress(OSError):
            pipe.close()
