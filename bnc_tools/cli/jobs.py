"""Run tasks in several processes, none of which outlives the command."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def in_processes(
    work: Callable[[Any], _Result], tasks: Sequence[Any], n: int
) -> Generator[_Result, None, None]:
    """The results, in the order of the tasks."""
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(n, len(tasks)), context, initializer=_follow_parent)
    try:
        yield from pool.map(work, tasks)
    except BrokenExecutor:
        raise OSError(
            "a worker process was killed, perhaps for memory; give fewer --jobs"
        ) from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C is for the parent to handle. If the parent is killed, the worker ends itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
