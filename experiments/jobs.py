"""Run trials through joblib, here or on a Dask cluster, and keep each result as it arrives."""

import argparse
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from bnc_tools.tables import writing
from experiments.data import Database
from experiments.fingerprint import fingerprint

Outcome = dict[str, dict[str, Any]]  # by learner: its test confusion matrix, and more
Trial = Callable[[Database, int, int], Outcome]  # (database, repeat, fold)
Results = dict[str, list[Outcome]]  # by database, in the order of repeats and folds

_confirmed: set[str] = set()  # the keys for which this process is known to have the right code


class OtherCodeError(Exception):
    """A worker would not compute what the command means."""


def processes(text: str) -> int:
    """As joblib counts them: -1 is one for each core."""
    if int(text) == 0:
        raise argparse.ArgumentTypeError("give 1 or more, or -1 for one process for each core")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of a command that runs trials: `Runner(args.out, args.jobs, args.scheduler)`."""
    parser.add_argument("--quick", action="store_true", help="a few small databases, one repeat")
    parser.add_argument(
        "--out", metavar="FOLDER", type=Path, default=Path("results"), help="by default, results"
    )
    parser.add_argument("--jobs", type=processes, default=-1, help="processes (one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")


@contextmanager
def plain_errors(parser: argparse.ArgumentParser, *kinds: type[Exception]) -> Iterator[None]:
    """End such a command with one line, and no traceback."""
    mistakes: tuple[type[Exception], ...] = (OSError, OtherCodeError, *kinds)
    try:
        yield
    except KeyboardInterrupt:
        parser.exit(130, "\nInterrupted. Finished jobs are kept; run it again to go on.\n")
    except mistakes as error:
        parser.exit(2, f"error: {error}\n")


@dataclass(frozen=True)
class Runner:
    """A job is one trial on one fold. Its file is named for the fingerprints of the trial and the
    database, so other code, settings or data get other files. A fingerprint does not see a file
    that the trial reads while it runs, so read such a file first, and close over its content."""

    folder: Path
    n_jobs: int = -1
    scheduler: str | None = None

    def run(self, trial: Trial, databases: Sequence[Database], repeats: int) -> Results:
        """Every fold of every repeat. A job whose file is there already is not run again."""
        if len({database.name for database in databases}) < len(databases):
            raise ValueError("two databases have the same name")
        name = re.sub(r"\W", "", getattr(trial, "__name__", type(trial).__name__))
        key = _key(trial)
        folder = self.folder / "jobs" / f"{name}-{key}"
        folder.mkdir(parents=True, exist_ok=True)

        files: dict[str, list[Path]] = {database.name: [] for database in databases}
        waiting = []
        for database in databases:
            stem = f"{database.name}-{fingerprint(database)}"
            for repeat in range(repeats):
                for fold in range(5):
                    file = folder / f"{stem}-{repeat}-{fold}.json"
                    files[database.name].append(file)
                    if not file.exists():
                        waiting.append(delayed(_job)(file, key, trial, database, repeat, fold))

        total = 5 * repeats * len(databases)
        _confirmed.add(key)
        with self._parallel() as parallel:
            for file, outcome in tqdm(parallel(waiting), name, total, initial=total - len(waiting)):
                writing.write(file, json.dumps(outcome).encode())
        return {name: [json.loads(f.read_text()) for f in own] for name, own in files.items()}

    @contextmanager
    def _parallel(self) -> Iterator[Any]:
        options = {"batch_size": 1, "return_as": "generator_unordered"}
        if self.scheduler:
            from dask.distributed import Client

            client = Client(self.scheduler)  # type: ignore[no-untyped-call]
            with client, parallel_config(backend="dask"):
                yield Parallel(self.n_jobs, **options)
        else:
            yield Parallel(self.n_jobs, **options)


def _key(trial: Trial) -> str:
    return fingerprint((trial, Database))


def _job(
    file: Path, key: str, trial: Trial, database: Database, repeat: int, fold: int
) -> tuple[Path, Outcome]:
    """On a worker, which imports its own copy of the code."""
    if key not in _confirmed and _key(trial) != key:
        raise OtherCodeError(
            "a worker would not run the same trial as this command. Either its code, files or "
            "libraries differ, or the trial reaches something that differs in each process, such "
            "as a random generator without a seed"
        )
    _confirmed.add(key)
    return file, trial(database, repeat, fold)
