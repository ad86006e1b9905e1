"""A port as something to call: a function, or a process that answers one line with another."""

import json
import math
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from bnc_tools.porting.oracle import dumps, parse

_MAX_LINE = 2**24


class Broken(Exception):
    """The port gave no reply. `verdict` is "crashed", "hung" or "printed rubbish"."""

    def __init__(self, verdict: str, detail: str) -> None:
        super().__init__(detail)
        self.verdict = verdict


class Function:
    """Requests and replies pass through JSON, as they would for a command. Arrays become lists."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function, self.timeout = function, math.inf  # a function cannot be stopped
        self.seconds = 0.0  # of the last reply

    def __call__(self, request: Any) -> Any:
        plain, began = json.loads(dumps(request)), time.perf_counter()
        try:
            reply = self.function(plain)
        except (Exception, SystemExit) as error:
            raise Broken("crashed", f"it raised {error!r}") from error
        self.seconds = time.perf_counter() - began
        try:
            return json.loads(dumps(reply))
        except (AttributeError, TypeError, ValueError):
            raise Broken("printed rubbish", f"this is not JSON: {reply!r:.200}") from None

    def close(self) -> None:
        """There is nothing to end."""


class Process:
    """Call it with a request for the reply. It starts when needed, and again after breaking."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self.child: Any = None
        self.seconds = 0.0  # of the last reply

    def __call__(self, request: Any) -> Any:
        if self.child is None:
            self._start()
        lines: queue.Queue[bytes] = queue.Queue()
        line, began = dumps(request).encode() + b"\n", time.perf_counter()
        threading.Thread(target=_exchange, args=(self.child, line, lines), daemon=True).start()
        reply = None
        with suppress(queue.Empty):
            reply = lines.get(timeout=self.timeout)
        self.seconds = time.perf_counter() - began
        if reply:
            try:
                return parse(reply)
            except (ValueError, RecursionError) as error:
                broken = "printed rubbish", f"this line is not JSON ({error}): {reply[:200]!r}"
        elif reply is None and self.child.poll() is None:
            broken = "hung", f"no reply in {self.timeout:g} s. Does it flush each line?"
        else:
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(1)
            broken = "crashed", f"its output ended, with exit status {self.child.poll()}"
        self.close()
        last_words = self.stderr.decode(errors="replace").strip()
        raise Broken(broken[0], broken[1] + (last_words and f"\nIts standard error:\n{last_words}"))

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

    def _listen(self, child: Any) -> None:
        with child.stderr:
            while chunk := child.stderr.read1():
                self.stderr = (self.stderr + chunk)[-1000:]

    def close(self) -> None:
        """End the port, and on POSIX every process of its group."""
        child, self.child = self.child, None
        if child is not None:
            with suppress(OSError, AttributeError):
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()
            self.listener.join(1)
            threading.Thread(target=_close_pipes, args=(child,), daemon=True).start()


Port = Function | Process


def _exchange(child: Any, request: bytes, lines: "queue.Queue[bytes]") -> None:
    """In a thread, since the port may neither read nor write."""
    with suppress(OSError, ValueError):
        child.stdin.write(request)
        child.stdin.flush()
    with suppress(ValueError):
        lines.put(child.stdout.readline(_MAX_LINE))


def _close_pipes(child: Any) -> None:
    """In a thread too: a process that left the group may keep an exchange waiting."""
    for pipe in (child.stdin, child.stdout):
        with suppress(OSError):
            pipe.close()
