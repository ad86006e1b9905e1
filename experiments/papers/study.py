"""The results of some trials, and their means by any quantity."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bnc_ref import measures
from bnc_tools.tables.arrays import Floats, Ints
from experiments.jobs.trial import Database, Outcome, Results
from experiments.papers.trials import SEVEN

# A measure's name, "auc", "minority", "normalized" or "neighbours"; or a loss of a confusion matrix
Quantity = str | Callable[[Ints], float]


@dataclass(frozen=True)
class Study:
    databases: Sequence[Database]
    results: Results

    def means(self, quantity: Quantity, learners: Sequence[str]) -> Floats:
        """Over the folds: a row for each database, and a column for each learner."""
        return np.array(
            [
                [
                    np.mean([_value(quantity, d, fold, name) for fold in self.results[d.name]])
                    for name in learners
                ]
                for d in self.databases
            ]
        )

    def losses(self, quantity: Quantity, learners: Sequence[str]) -> Floats:
        """The means, negated where higher is better."""
        return sign(quantity) * self.means(quantity, learners)

    def joined(self, other: Results) -> "Study":
        """With more learners, on the folds that both have."""
        both = {
            k: [a | b for a, b in zip(v, other[k], strict=False)] for k, v in self.results.items()
        }
        return Study(self.databases, both)

    @property
    def n_folds(self) -> int:
        return len(self.results[self.databases[0].name])

    def __str__(self) -> str:
        return f"{len(self.databases)} databases, {self.n_folds} test folds each."


def sign(quantity: Quantity) -> int:
    """1 if lower is better, and -1 if higher is."""
    if not isinstance(quantity, str) or quantity == "neighbours":
        return 1
    if quantity in ("auc", "minority", "normalized"):
        return -1
    return -1 if measures.HIGHER_IS_BETTER[quantity] else 1


def _value(quantity: Quantity, database: Database, fold: Outcome, learner: str) -> float:
    tested = fold[learner]
    c = np.array(tested.confusion)
    if not isinstance(quantity, str):
        return quantity(c)
    if quantity == "auc":
        return math.nan if tested.auc is None else tested.auc
    if quantity == "neighbours":  # in hundreds, as printed
        return math.nan if tested.neighbours is None else tested.neighbours / 100
    if quantity == "normalized":
        return 100 * measures.normalize_range("im_alpha", c, alpha=_alpha(fold, learner))
    if quantity == "minority":
        minor = np.arange(len(c)) != np.bincount(database.rows[:, -1]).argmax()
        return float(100 * c.diagonal()[minor].sum() / c[:, minor].sum())
    value = measures.evaluate(quantity, c, alpha=_alpha(fold, learner))
    if quantity in ("mi", "es", "im", "im_alpha"):
        return value / math.log(2)  # bits, as printed
    return 100 * value if quantity == "acc" else value


def _alpha(fold: Outcome, learner: str) -> float:
    """What Algorithm 1 chose on this fold, from the learner's start; 1 if it did not run."""
    start, _, _ = learner.partition("/")
    by_im_alpha = fold.get(f"{start}/im_alpha")
    return float(by_im_alpha.alpha or 1) if by_im_alpha else 1.0


def from_start(start: str) -> list[str]:
    return [f"{start}/{measure}" for measure in SEVEN]
