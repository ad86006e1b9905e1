"""The data sets of the experiments: from BNC_DATA, or generated where it is unset.

BNC_DATA names the authors' zip, or a folder that holds it, packed or not. We join each database's
training and test rows, and shift its codes to start at 0. The folder may hold more, for `make
defaults` and some tests. Each of these folders has an index.json, with an entry for each file:

paper/NAME.csv    the zip's UCI sets and artificial databases, which serve if there is no zip: a
                  header, then codes from 0 with the class last. An entry has `cardinalities`,
                  `table` (15 or 24), `database` (its row there) and the authors' `train_rows`
ordinal/NAME.csv  14 sets with ordered classes, not discretised, with the target in the column
                  `class`. An entry has `class_order`. estimator/defaults.md credits them
everyday/NAME.csv public tables as analysts have them, cut to at most 1,500 rows. An entry has
                  `target` and `source`
raw/NAME          files as users have them. An entry has `rows`, `header`, `target` and
                  `class_counts`

Beside that folder, expected/ has paper_matrices.json, with 15-digit values of the printed
matrices, and original_runs.json, with runs of the authors' program.
"""

import os
from collections.abc import Collection
from pathlib import Path

import numpy as np

from bnc_ref import datasets
from experiments.jobs.trial import Database
from experiments.papers import authors

OWN_PROBLEMS = ("als", "missed_due_date", "motorcycle")  # the other 14 of Table 23 are UCI sets
_ZIP_NAMES = ("demo.zip", "authors-demo.zip")
_ADVICE = f"Download {authors.SOURCE}, and set BNC_DATA to its path."


def protocol(few: Collection[int] | None = None) -> tuple[list[Database], list[Database]]:
    """The databases of Sect. 6.1 and of Sect. 6.2; without BNC_DATA, there are no real ones.

    For a quick run, `few` has numbers of Table 14, and three small real databases are kept.
    """
    first = artificial()
    second = real() if os.environ.get("BNC_DATA") else []
    if few is not None:
        first = [d for d in first if d.number in few]
        second = [d for d in second if d.name in ("cleve", "corral", "glass2")]
    return first, second


def artificial() -> list[Database]:
    """Sect. 6.1: the authors' 22 databases, or without BNC_DATA ours."""
    if os.environ.get("BNC_DATA"):
        return load(*authors.TABLE_14)
    return [
        Database(f"generated_{k:02}", k, datasets.artificial(k), (3,) * 19 + (len(sizes),))
        for k, (_, sizes) in datasets.TABLE_14.items()
        if k != 12
    ]


def real() -> list[Database]:
    """Sect. 6.2: the 17 databases of Table 23. A folder without the zip has only the UCI sets."""
    return load(*authors.TABLE_23) if archive() else uci()


def uci() -> list[Database]:
    return load(*(name for name in authors.TABLE_23 if name not in OWN_PROBLEMS))


def load(*names: str) -> list[Database]:
    """Some of the authors' databases, from their zip, or else from paper/NAME.csv."""
    source, databases = archive(), []
    for name in names:
        number, inside = (authors.TABLE_14 | authors.TABLE_23)[name]
        if source:
            rows = authors.rows(source, inside)
        elif (file := _bnc_data() / "paper" / f"{name}.csv").is_file():
            rows = np.loadtxt(file, delimiter=",", skiprows=1, dtype=np.int64)
        else:
            raise SystemExit(f"{_bnc_data()} has no demo.zip. {_ADVICE}")
        databases.append(Database(name, number, rows, tuple((rows.max(axis=0) + 1).tolist())))
    return databases


def archive() -> Path | None:
    """The authors' zip: BNC_DATA names it, or a folder that holds it, packed or not."""
    path = _bnc_data()
    if path.is_file() or (path / "DBs").is_dir():
        return path
    return next((file for name in _ZIP_NAMES if (file := path / name).is_file()), None)


def folder(name: str) -> Path:
    """A folder of further data sets, which the zip lacks."""
    path = Path(os.environ.get("BNC_DATA", "")) / name
    if not os.environ.get("BNC_DATA") or not (path / "index.json").is_file():
        raise SystemExit(
            f"BNC_DATA must name a folder that has {name}/index.json "
            "(see experiments/papers/data.py)"
        )
    return path


def _bnc_data() -> Path:
    if not (given := os.environ.get("BNC_DATA")):
        raise SystemExit(f"BNC_DATA is not set. {_ADVICE}")
    if not (path := Path(given).expanduser()).exists():
        raise SystemExit(f"BNC_DATA names {path}, which does not exist. {_ADVICE}")
    return path
