"""Run tasks in several processes, none of which outlives the command.

A standard pool of threads hands out the tasks, but each worker has a pipe of its own, which ends
when it dies. The workers of `ProcessPoolExecutor` share one, so it waits for ever if one of them is
killed while it sends a result.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def in_processes(
    work: Callable[[_Task], _Result], tasks: Sequence[_Task], n: int
) -> Generator[_Result, None, None]:
    """The results, in the order of the tasks. A task's error is raised in its turn."""
    context = multiprocessing.get_context("spawn")
    n = min(n, len(tasks))
    workers = []
    idle: SimpleQueue[Connection] = SimpleQueue()

    def run(task: _Task) -> Any:
        pipe = idle.get()
        try:
            pipe.send((work, task))
            reply = pipe.recv()
        except (EOFError, OSError):
            reply = OSError("a worker process was killed, perhaps for memory; give fewer --jobs")
        finally:
            idle.put(pipe)
        if isinstance(reply, Exception):
            raise reply
        return reply

    with ThreadPoolExecutor(n) as threads:
        try:
            for _ in range(n):
                ours, theirs = context.Pipe()
                worker = context.Process(target=_serve, args=(theirs,), daemon=True)
                with _share_of_threads(n), theirs:  # closed here, so that it ends with the worker
                    worker.start()
                workers.append(worker)
                idle.put(ours)
            yield from threads.map(run, tasks)
        finally:
            for worker in workers:
                worker.kill()
                worker.join()


@contextmanager
def _share_of_threads(n_workers: int) -> Iterator[None]:
    """A process that starts meanwhile gives numpy's BLAS its share of the cores, and not all.
    A user who has set one of these variables has chosen already."""
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    share = max(1, (n_cores or 1) // n_workers)
    names = () if any(name in os.environ for name in _THREADS) else _THREADS
    os.environ.update(dict.fromkeys(names, str(share)))
    try:
        yield
    finally:
        for name in names:
            del os.environ[name]


def _serve(pipe: Connection) -> None:
    """A worker's life. Ctrl-C is for the parent, and is ignored before the slow imports."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            work, task = pipe.recv()
        except (EOFError, OSError):  # the parent is gone
            return
        try:
            reply = work(task)
        except Exception as error:
            reply = error
        pipe.send(reply)


def _end_with_parent() -> None:
    """A parent that is killed cannot end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
