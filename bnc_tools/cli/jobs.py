"""Run tasks in several processes, none of which outlives the command.

Each worker has a pipe of its own, and only the calling thread writes to it. The standard pools
are not used, because they share a queue that a thread feeds: `ProcessPoolExecutor` can hang when
its workers are ended early, and `Pool` hangs when one is killed.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def in_processes(
    work: Callable[[_Task], _Result], tasks: Sequence[_Task], n: int
) -> Generator[_Result, None, None]:
    """The results, in the order of the tasks. A task's error is raised in its turn."""
    context = multiprocessing.get_context("spawn")
    workers = []
    pipes = []
    try:
        for _ in range(min(n, len(tasks))):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_serve, args=(work, theirs), daemon=True)
            with _share_of_threads(min(n, len(tasks))):
                worker.start()
            workers.append(worker)
            pipes.append(ours)
            theirs.close()  # so that the worker's death ends the pipe
        for reply in _replies(tasks, pipes):
            if isinstance(reply, Exception):
                raise reply
            yield reply
    finally:
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.join()
        for pipe in pipes:
            pipe.close()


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


def _replies(tasks: Sequence[object], pipes: Sequence[Connection]) -> Iterator[Any]:
    """Give each task to the next idle worker, and yield the replies in the order of the tasks."""
    idle = list(pipes)
    busy: dict[Connection, int] = {}  # for a pipe, the number of its task
    replies: dict[int, object] = {}
    n_sent = 0
    for turn in range(len(tasks)):
        try:
            while turn not in replies:
                while idle and n_sent < len(tasks):
                    pipe = idle.pop()
                    pipe.send(tasks[n_sent])
                    busy[pipe] = n_sent
                    n_sent += 1
                ready = wait(list(busy))
                for pipe in [pipe for pipe in busy if pipe in ready]:
                    replies[busy.pop(pipe)] = pipe.recv()
                    idle.append(pipe)
        except (EOFError, OSError):
            raise OSError(
                "a worker process was killed, perhaps for memory; give fewer --jobs"
            ) from None
        yield replies.pop(turn)


def _serve(work: Callable[[_Task], object], pipe: Connection) -> None:
    """A worker's life. Ctrl-C is for the parent to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            task = pipe.recv()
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
