"""Run the tasks of `bnc evaluate`, with their progress and their notes, here or in workers."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from typing import NamedTuple

from bnc_tools.classifier import size
from bnc_tools.classifier.progress import report
from bnc_tools.cli import jobs
from bnc_tools.cli.terminal import progress
from bnc_tools.evaluation import validation
from bnc_tools.evaluation.tasks import Task
from bnc_tools.evaluation.validation import Solved


class _Done(NamedTuple):
    solved: Solved
    notes: list[Warning | str]


def run(tasks: Iterable[Task], n_jobs: int = 1) -> list[Solved]:
    """Each task's answers. Its warnings come when it is done, whichever process ran it."""
    if n_jobs == 1:
        return [_told(_solve(task, progress)) for task in tasks]
    with progress(f"folds in {n_jobs} processes"):
        with closing(jobs.in_processes(_solve, list(tasks), n_jobs)) as each:
            found = []
            for done in each:
                found.append(_told(done))
                report(f"{len(found)} done")
        return found


def _solve(
    task: Task, stage: Callable[[str], AbstractContextManager[object]] = nullcontext
) -> _Done:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("ignore", size.SlowFitWarning)  # one was given for all tasks
        solved = validation.solve(task, stage)
    return _Done(solved, [warning.message for warning in caught])


def _told(done: _Done) -> Solved:
    for note in done.notes:
        warnings.warn(note, stacklevel=1)
    return done.solved
