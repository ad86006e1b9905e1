"""The rule for reuse: a job is the same if its source files, libraries, settings and data are."""

import hashlib
from importlib.metadata import version
from pathlib import Path

from experiments.jobs.trial import Database, Trial

ROOT = Path(__file__).parents[2]
REFERENCE = ("bnc_ref.py", "datasets.py", "measures.py", "search.py")

# The files are read on import, as Python reads them, since a file may be edited during a long run.
_TEXTS = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8", "replace")
    for pattern in (*REFERENCE, "bnc_tools/**/*.py", "experiments/**/*.py")
    for path in ROOT.glob(pattern)
    if path.is_file()
}


def of_trial(trial: Trial) -> str:
    texts = [_TEXTS[name] for name in source_files(trial)]
    versions = [version(library) for library in trial.libraries]
    return _digest(trial.function.__name__, texts, versions, trial.settings)


def of_database(database: Database) -> str:
    return _digest(database.cardinalities, database.rows.shape, database.rows.tobytes())


def source_files(trial: Trial) -> list[str]:
    return sorted(name for name in _TEXTS if name.startswith(trial.sources))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
