"""What some answers are worth: their measures, their differences, and their key factors."""

import itertools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from bnc_ref import measures, search
from bnc_tools.classifier import held_out, key_factors
from bnc_tools.evaluation import intervals, validation
from bnc_tools.evaluation.intervals import Interval
from bnc_tools.evaluation.validation import BASELINES, Pooled
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.labels import Label
from bnc_tools.tables.pairing import Paired, right_by_chance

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

    def is_below_chance(self) -> bool:
        """Whether fewer rows are right than by chance. IM does not see that, since answers that are
        reliably wrong carry information too."""
        return bool(self.confusion.trace() < right_by_chance(self.confusion))

    def mixed_up(self) -> tuple[int, int] | None:
        """A predicted class and the true class that it seems to stand for, if there is one.
        Ask this only of predictions that carry information: on noise, any names are as good.

        Other names must gain clearly more rows that are right beyond chance. Either they gain half
        as many again in all; or the two classes are mostly the same rows, and the predicted one is
        right no more often than chance.
        """
        c = self.confusion
        n_predicted = c.sum(axis=1, keepdims=True)
        n_true = c.sum(axis=0, keepdims=True)
        beyond_chance = c - n_predicted * n_true / c.sum()
        own = beyond_chance.diagonal()[:, None]
        gains = beyond_chance - own  # of calling x by the name y
        sure_gains = (gains - 2 * np.sqrt(c)).clip(0)  # less what luck could add to a count
        if sure_gains.max(axis=1).sum() < own.sum() / 2:
            gains = sure_gains * (own <= 0) * (2 * c > np.maximum(n_predicted, n_true))
        x, y = divmod(int(gains.argmax()), len(c))
        return (x, y) if gains[x, y] > 1e-9 else None


@dataclass(frozen=True)
class Difference:
    """One learner's IM less another's. Below 0 the first is better."""

    of: str
    minus: str
    im: float
    im_interval: Interval | None

    @property
    def is_gain(self) -> bool:
        return self.im_interval is not None and self.im_interval.high < 0

    @property
    def is_loss(self) -> bool:
        return self.im_interval is not None and self.im_interval.low > 0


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
    im_intervals: dict[str, Interval | None]  # None for a single group, which cannot show a spread
    differences: list[Difference]  # of each model from all that come after it

    def answer_of(self, constant: str) -> int:
        """The code of the class that a constant baseline always gives."""
        return int(self.summaries[constant].confusion.sum(axis=1).argmax())

    def beats_every_constant(self, model: str) -> bool:
        return any(
            gap.is_gain
            for gap in self.differences
            if (gap.of, gap.minus) == (model, "best_constant")
        )


@dataclass(frozen=True)
class KeyFactor:
    column: str
    importance: float
    folds_used: int
    folds_mattered: int
    repeated_by: list[str]  # other columns, which tell much the same


@dataclass(frozen=True)
class Evaluation:
    """A comparison of learners that also give probabilities."""

    comparison: Comparison
    n_groups: int | None
    log_loss: dict[str, float]
    auc: dict[str, float | None]
    key_factors: dict[str, list[KeyFactor]]  # of the models alone
    summed_out: Counter[str]  # the rows whose value had no state, by column, if they are 5% or more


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
    """Compare learners. `predicted` has the models' answers, and then those of some BASELINES."""
    models = [name for name in predicted if name not in BASELINES]
    matrices = {k: measures.confusion_matrix(true, x, len(classes)) for k, x in predicted.items()}
    im = {name: float(measures.im(c, ordinal=ordinal)) for name, c in matrices.items()}
    terms = {name: intervals.terms(true, x, ordinal, groups) for name, x in predicted.items()}
    has_spread = groups is None or held_out.n_draws(len(true), groups) > 1

    def difference(a: str, b: str) -> Difference:
        interval = intervals.of_difference(terms[a], terms[b], groups) if has_spread else None
        return Difference(a, b, im[a] - im[b] + 0.0, interval)

    pairs = [(a, b) for a, b in itertools.combinations(predicted, 2) if a in models]
    return Comparison(
        classes=classes,
        ordinal=ordinal,
        alpha=alpha,
        n_rows=len(true),
        models=models,
        baselines=[name for name in predicted if name in BASELINES],
        summaries={name: summary(c, ordinal, alpha) for name, c in matrices.items()},
        im_intervals={
            k: intervals.of_im(t, groups) if has_spread else None for k, t in terms.items()
        },
        differences=[difference(a, b) for a, b in pairs],
    )


def of_predictions(paired: Paired, alpha: float) -> Comparison:
    """The comparison of any classifier's predictions with constants that are chosen on its rows."""
    true = paired.true
    sizes = np.bincount(true, minlength=len(paired.classes))
    predicted = {"predicted": paired.predicted}
    for name, constant in validation.constants(sizes, paired.ordinal).items():
        predicted[name] = np.full_like(true, constant)
    return compare(true, predicted, paired.classes, paired.ordinal, alpha)


def of_held_out(pooled: Pooled) -> Evaluation:
    """The evaluation of held-out answers. IM_alpha is taken at alpha = the number of classes."""
    answers = pooled.answers
    predicted = {name: own.predicted for name, own in answers.items()}
    comparison = compare(
        pooled.true, predicted, pooled.classes, pooled.ordinal, len(pooled.classes), pooled.groups
    )
    summed_out: Counter[str] = Counter()
    for name in comparison.models:
        summed_out |= answers[name].summed_out
    return Evaluation(
        comparison=comparison,
        n_groups=None if pooled.groups is None else len(np.unique(pooled.groups)),
        log_loss={name: _log_loss(own.posterior, pooled.true) for name, own in answers.items()},
        auc={name: _auc(own.posterior, pooled.true, pooled.fold) for name, own in answers.items()},
        key_factors={name: _key_factors(answers[name].evidence) for name in comparison.models},
        summed_out=Counter({k: n for k, n in summed_out.items() if 20 * n >= len(pooled.true)}),
    )


def _log_loss(posterior: Floats, true: Ints) -> float:
    return float(-np.log(posterior[range(len(true)), true].clip(1e-15)).mean())


def _auc(posterior: Floats, true: Ints, fold: Ints) -> float | None:
    """The mean over the folds, since probabilities from two models do not rank together."""
    parts = [fold == k for k in np.unique(fold)]
    aucs = [measures.auc(true[rows], posterior[rows]) for rows in parts if np.ptp(true[rows])]
    return float(np.mean(aucs)) if aucs else None


def _key_factors(folds: list[key_factors.Evidence]) -> list[KeyFactor]:
    """The columns with a clear importance on all the held-out rows together, the greatest first."""
    if not (folds := [own for own in folds if len(own.held_out)]):
        return []
    rises = key_factors.clear_rises(folds)
    repeats = key_factors.repeats(folds[0], rises)
    fold = np.repeat(range(len(folds)), [len(own.held_out) for own in folds])
    with_arcs = [
        {own.names[i] for arc in search.arcs(own.network.graph) for i in arc} for own in folds
    ]
    found = []
    for column, of_rows in rises.items():
        using = [k for k, names in enumerate(with_arcs) if column in names]
        n_mattered = sum(bool(of_rows[fold == k].sum() > 0) for k in using)
        others = [name for name, factor in repeats.items() if factor == column]
        found.append(KeyFactor(column, float(of_rows.mean()), len(using), n_mattered, others))
    return sorted(found, key=lambda factor: -factor.importance)
