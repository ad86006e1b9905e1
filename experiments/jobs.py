"""Run trials through joblib, here or on a Dask cluster, and keep each result as it arrives."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

import bnc_ref
from experiments.data import Database

Outcome = dict[str, dict[str, Any]]  # by learner: its test confusion matrix, and more
Trial = Callable[[Database, int, int], Outcome]  # (database, repeat, fold)
Results = dict[str, list[Outcome]]  # by database, in the order of repeats and folds


@dataclass(frozen=True)
class Runner:
    folder: Path
    n_jobs: int = -1
    scheduler: str | None = None

    def run(self, trial: Trial, databases: Sequence[Database], repeats: int) -> Results:
        """Every fold of every repeat. A job whose file is there already is not run again."""
        splits = [(repeat, fold) for repeat in range(repeats) for fold in range(5)]
        files = {d.name: [self._file(trial, d, *split) for split in splits] for d in databases}
        waiting = [
            delayed(_named)(file, trial, d, *split)
            for d in databases
            for file, split in zip(files[d.name], splits, strict=True)
            if not file.exists()
        ]
        total = len(databases) * len(splits)
        with ExitStack() as stack:
            if self.scheduler:
                from dask.distributed import Client

                stack.enter_context(Client(self.scheduler))  # type: ignore[no-untyped-call]
                stack.enter_context(parallel_config(backend="dask"))
            parallel = Parallel(self.n_jobs, batch_size=1, return_as="generator_unordered")
            done = total - len(waiting)
            for file, outcome in tqdm(parallel(waiting), trial.__name__, total, initial=done):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.with_suffix(".part").write_text(json.dumps(outcome))
                file.with_suffix(".part").replace(file)  # whole, or not there
        return {name: [json.loads(f.read_text()) for f in own] for name, own in files.items()}

    def _file(self, trial: Trial, database: Database, repeat: int, fold: int) -> Path:
        """Named for the release and the rows too, so that other data is never taken as done."""
        digest = hashlib.sha256(database.rows.tobytes()).hexdigest()[:8]
        name = f"{database.name}-{digest}-{repeat}-{fold}.json"
        return self.folder / "jobs" / bnc_ref.__version__ / trial.__name__ / name


def _named(file: Path, trial: Trial, *arguments: Any) -> tuple[Path, Outcome]:
    return file, trial(*arguments)
