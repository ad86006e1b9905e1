"""The data sets of the experiments: from the folder BNC_DATA, or generated where it is unset."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnc_ref import datasets
from experiments import authors

# Name: (its row in Table 23, its folder in the zip)
_OWN = {
    "als": (1, "als10db"),
    "missed_due_date": (11, "missedduedatedb"),
    "motorcycle": (13, "motorcycledb"),
}


@dataclass(frozen=True)
class Database:
    name: str
    number: int  # its row in the paper's tables
    rows: NDArray[np.int64]
    cardinalities: tuple[int, ...]

    def split(self, repeat: int, fold: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """(training rows, test rows) of the paper's CV5. Every learner gets the same ones."""
        held_out = datasets.stratified_folds(self.rows[:, -1], 5, seed=repeat) == fold
        return self.rows[~held_out], self.rows[held_out]


def folder(name: str) -> Path:
    path = Path(os.environ.get("BNC_DATA", "")) / name
    if not os.environ.get("BNC_DATA") or not (path / "index.json").is_file():
        raise SystemExit(f"BNC_DATA must name a folder that has {name}/index.json (docs/data.md)")
    return path


def artificial() -> list[Database]:
    """Sect. 6.1: the authors' 22 databases (12 is the same as 3), or else ours."""
    if os.environ.get("BNC_DATA"):
        return _authors(table=15)
    return [
        Database(f"generated_{k:02}", k, datasets.artificial(k), (3,) * 19 + (len(sizes),))
        for k, (_, sizes) in datasets.TABLE_14.items()
        if k != 12
    ]


def uci() -> list[Database]:
    """Sect. 6.2: the 14 public databases of Table 23."""
    return _authors(table=24)


def own_problems() -> list[Database]:
    """The authors' three problems of Table 23, which only their zip has."""
    archive = Path(os.environ.get("BNC_DATA", "")) / "authors-demo.zip"
    found = [
        (name, number, authors.rows(archive, folder)) for name, (number, folder) in _OWN.items()
    ]
    return [Database(name, k, rows, tuple(rows.max(axis=0) + 1)) for name, k, rows in found]


def _authors(table: int) -> list[Database]:
    path = folder("paper")
    return [
        Database(
            name,
            entry["database"],
            np.loadtxt(path / f"{name}.csv", delimiter=",", skiprows=1, dtype=np.int64),
            tuple(entry["cardinalities"]),
        )
        for name, entry in json.loads((path / "index.json").read_text("utf-8")).items()
        if entry["table"] == table
    ]
