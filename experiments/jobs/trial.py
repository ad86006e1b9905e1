"""What a job takes and gives. A job is one trial on one fold of one database."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bnc_ref import datasets

N_FOLDS = 5


class Split(NamedTuple):
    train: NDArray[np.int64]
    test: NDArray[np.int64]
    cardinalities: tuple[int, ...]


@dataclass(frozen=True)
class Database:
    name: str
    number: int  # its row in the paper's tables
    rows: NDArray[np.int64]
    cardinalities: tuple[int, ...]

    def split(self, repeat: int, fold: int) -> Split:
        """One fold of the paper's CV5. Every learner gets the same rows."""
        held_out = datasets.stratified_folds(self.rows[:, -1], N_FOLDS, seed=repeat) == fold
        return Split(self.rows[~held_out], self.rows[held_out], self.cardinalities)


@dataclass(frozen=True)
class Tested:
    """How one learner did on the test rows. Only networks have more than a matrix."""

    confusion: list[list[int]]
    auc: float | None = None
    alpha: float | None = None  # the one that Algorithm 1 chose
    neighbours: int | None = None  # how many graphs the search scored


Outcome: TypeAlias = dict[str, Tested]  # by learner
Results: TypeAlias = dict[str, list[Outcome]]  # by database, in the order of repeats and folds


@dataclass(frozen=True)
class Trial:
    """A job calls `function(split, *settings)`. The other fields say what its result depends on."""

    function: Callable[..., Outcome]
    sources: tuple[str, ...]  # the files and folders of this project that it runs
    libraries: tuple[str, ...] = ("numpy",)
    settings: tuple[object, ...] = ()  # each is known by its repr
