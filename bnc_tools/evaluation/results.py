"""What some answers are worth: their measures, their differences, and their key factors."""

import itertools
from dataclasses import dataclass

import numpy as np

from bnc_ref import measures
from bnc_tools.evaluation import intervals
from bnc_tools.evaluation.baselines import BASELINES
from bnc_tools.evaluation.intervals import Interval
from bnc_tools.evaluation.tasks import ColumnUse
from bnc_tools.evaluation.validation import Pooled
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.labels import Label

_ORDINAL_ONLY = ("mae", "es")


@dataclass(frozen=True)
class Summary:
    """Recall and precision are None where they are 0/0; so are MAE and ES for nominal classes."""

    confusion: Ints
    recall: list[float | None]
    precision: list[float | None]
    measures: dict[str, float | None]

    def neglected(self) -> list[int]:
        """The classes that are predicted under a fifth as often as they are true."""
        is_neglected = 5 * self.confusion.sum(axis=1) < self.confusion.sum(axis=0)
        return [int(k) for k in np.flatnonzero(is_neglected)]


@dataclass(frozen=True)
class Difference:
    """In IM, so below 0 the first is better."""

    of: str
    minus: str
    im: float
    im_interval: Interval


@dataclass(frozen=True)
class Comparison:
    """Several learners' answers for the same rows. Each dict has the models, then the baselines."""

    classes: list[Label]
    ordinal: bool
    alpha: float
    n_rows: int
    models: list[str]
    baselines: list[str]
    summaries: dict[str, Summary]
    im_intervals: dict[str, Interval]
    differences: list[Difference]  # of each model from all that come after it


@dataclass(frozen=True)
class KeyFactor:
    column: str
    importance: float
    folds_used: int
    folds_mattered: int


@dataclass(frozen=True)
class Evaluation:
    """A comparison of learners that also give probabilities."""

    comparison: Comparison
    n_groups: int | None
    log_loss: dict[str, float]
    auc: dict[str, float | None]
    key_factors: dict[str, list[KeyFactor]]  # of the models alone


def summary(confusion: Ints, ordinal: bool, alpha: float) -> Summary:
    found: dict[str, float | None] = {
        name: float(measures.evaluate(name, confusion, alpha=alpha, ordinal=ordinal)) + 0.0
        for name in measures.NAMES
    }
    if not ordinal:
        found |= dict.fromkeys(_ORDINAL_ONLY)

    def shares(totals: Ints) -> list[float | None]:
        pairs = zip(confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return [right / total if total else None for right, total in pairs]

    return Summary(confusion, shares(confusion.sum(axis=0)), shares(confusion.sum(axis=1)), found)


def compare(
    true: Ints,
    predicted: dict[str, Ints],
    classes: list[Label],
    ordinal: bool,
    alpha: float,
    groups: Ints | None = None,
) -> Comparison:
    """`predicted` has the models' answers, and then those of some BASELINES."""
    models = [name for name in predicted if name not in BASELINES]
    matrices = {k: measures.confusion_matrix(true, x, len(classes)) for k, x in predicted.items()}
    im = {name: float(measures.im(c, ordinal=ordinal)) for name, c in matrices.items()}
    terms = {name: intervals.terms(true, x, ordinal, groups) for name, x in predicted.items()}
    pairs = [(a, b) for a, b in itertools.combinations(predicted, 2) if a in models]
    return Comparison(
        classes=classes,
        ordinal=ordinal,
        alpha=alpha,
        n_rows=len(true),
        models=models,
        baselines=[name for name in predicted if name in BASELINES],
        summaries={name: summary(c, ordinal, alpha) for name, c in matrices.items()},
        im_intervals={name: intervals.of_im(own, groups) for name, own in terms.items()},
        differences=[
            Difference(
                a, b, im[a] - im[b] + 0.0, intervals.of_difference(terms[a], terms[b], groups)
            )
            for a, b in pairs
        ],
    )


def of_predictions(
    true: Ints, predicted: Ints, classes: list[Label], ordinal: bool, alpha: float
) -> Comparison:
    """Any classifier's, as the model "predicted". The baseline is chosen on these same rows."""
    largest = np.full_like(true, np.bincount(true).argmax())
    return compare(
        true, {"predicted": predicted, "largest_class": largest}, classes, ordinal, alpha
    )


def of_held_out(pooled: Pooled) -> Evaluation:
    """IM_alpha is taken at alpha = the number of classes."""
    answers = pooled.answers
    predicted = {name: own.predicted for name, own in answers.items()}
    comparison = compare(
        pooled.true, predicted, pooled.classes, pooled.ordinal, len(pooled.classes), pooled.groups
    )
    n_folds = int(pooled.fold.max()) + 1
    return Evaluation(
        comparison=comparison,
        n_groups=None if pooled.groups is None else len(np.unique(pooled.groups)),
        log_loss={name: _log_loss(own.posterior, pooled.true) for name, own in answers.items()},
        auc={name: _auc(own.posterior, pooled.true, pooled.fold) for name, own in answers.items()},
        key_factors={name: _key_factors(answers[name].uses, n_folds) for name in comparison.models},
    )


def _log_loss(posterior: Floats, true: Ints) -> float:
    return float(-np.log(posterior[range(len(true)), true].clip(1e-15)).mean())


def _auc(posterior: Floats, true: Ints, fold: Ints) -> float | None:
    """The mean over the folds, since probabilities from two models do not rank together."""
    parts = [fold == k for k in np.unique(fold)]
    aucs = [measures.auc(true[rows], posterior[rows]) for rows in parts if np.ptp(true[rows])]
    return float(np.mean(aucs)) if aucs else None


def _key_factors(uses: list[ColumnUse], n_folds: int) -> list[KeyFactor]:
    """By importance, but those that never mattered on held-out rows come last."""
    found = []
    for column in dict.fromkeys(use.column for use in uses):
        own = [use for use in uses if use.column == column]
        importance = sum(use.importance for use in own) / n_folds
        found.append(KeyFactor(column, importance, len(own), sum(use.mattered for use in own)))
    return sorted(found, key=lambda factor: (not factor.folds_mattered, -factor.importance))
