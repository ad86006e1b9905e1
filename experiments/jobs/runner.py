"""Run trials here through joblib, or on a Dask cluster, and keep each result as it arrives."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed
from tqdm import tqdm

from bnc_tools.tables import writing
from experiments.jobs import keys, new_process
from experiments.jobs.trial import N_FOLDS, Database, Outcome, Results, Tested, Trial
from experiments.jobs.user_loss import LossError


class OtherCodeError(Exception):
    """A worker would not compute what the command means."""


class _Job(NamedTuple):
    trial: Trial
    key: str  # the trial's, as the command found it
    database: Database
    repeat: int
    fold: int
    file: Path


@dataclass(frozen=True)
class Runner:
    """Each finished job is a file, which is named for the keys of its trial and its database."""

    folder: Path
    n_jobs: int = -1
    scheduler: str | None = None

    def run(self, trial: Trial, databases: Sequence[Database], repeats: int) -> Results:
        """Every fold of every repeat. A job whose file is there already is not run again."""
        jobs = self._jobs(trial, databases, repeats)
        waiting = [job for job in jobs if not job.file.exists()]
        n_done = len(jobs) - len(waiting)
        name = trial.function.__name__
        for file, outcome in tqdm(self._finished(waiting), name, len(jobs), initial=n_done):
            plain = {learner: asdict(tested) for learner, tested in outcome.items()}
            file.parent.mkdir(parents=True, exist_ok=True)
            writing.write(file, json.dumps(plain).encode())

        results: Results = {database.name: [] for database in databases}
        for job in jobs:
            plain = json.loads(job.file.read_bytes())
            outcome = {learner: Tested(**fields) for learner, fields in plain.items()}
            results[job.database.name].append(outcome)
        return results

    def run_afresh(self, trial: Trial, databases: Sequence[Database], repeats: int) -> Results:
        """For a user's loss. Nobody can know all that it depends on, so its jobs are deleted when
        the run ends. Only a run that is interrupted leaves them, for the next one to go on."""
        files = [job.file for job in self._jobs(trial, databases, repeats)]
        if left := [file for file in files if file.exists()]:
            print(
                f"Going on from {len(left)} jobs of an interrupted run of this loss. If you have "
                f"since edited a module or file that it loads, delete {left[0].parent} instead.",
                file=sys.stderr,
            )
        try:
            results = self.run(trial, databases, repeats)
        except LossError:
            _delete(files)
            raise
        _delete(files)
        return results

    def _jobs(self, trial: Trial, databases: Sequence[Database], repeats: int) -> list[_Job]:
        if len({database.name for database in databases}) < len(databases):
            raise ValueError("two databases have the same name")
        key = keys.of_trial(trial)
        folder = self.folder / "jobs" / f"{trial.function.__name__}-{key}"
        jobs = []
        for database in databases:
            stem = f"{database.name}-{keys.of_database(database)}"
            for repeat in range(repeats):
                for fold in range(N_FOLDS):
                    file = folder / f"{stem}-{repeat}-{fold}.json"
                    jobs.append(_Job(trial, key, database, repeat, fold, file))
        return jobs

    def _finished(self, jobs: list[_Job]) -> Iterator[tuple[Path, Outcome]]:
        """The jobs' files and outcomes, in the order in which they end."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self.scheduler:
            here = Parallel(self.n_jobs, batch_size=1, return_as="generator_unordered")
            yield from here(delayed(_work)(job) for job in jobs)
            return

        # Not through joblib, which would run the jobs here if the cluster had just one thread.
        distributed = import_module("dask.distributed")
        with distributed.Client(self.scheduler) as client:
            futures = [client.submit(new_process.Call(_work, job), pure=False) for job in jobs]
            for future in distributed.as_completed(futures):
                yield future.result()


def _work(job: _Job) -> tuple[Path, Outcome]:
    """On a worker, which imports its own copy of the code."""
    if keys.of_trial(job.trial) != job.key:
        raise OtherCodeError(
            "a worker would not run the same trial as this command. Its source files or its "
            "libraries differ, or the loss gives other values there"
        )
    split = job.database.split(job.repeat, job.fold)
    return job.file, job.trial.function(split, *job.trial.settings)


def _delete(files: list[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)
    with suppress(OSError):  # it may hold the jobs of a larger run, which was interrupted
        files[0].parent.rmdir()
