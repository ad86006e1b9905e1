"""Rows to learn from, rows to answer, and a model's answers for them."""

import warnings
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from bnc_tools.classifier import decisions, estimator, folds, inference, key_factors, prediction
from bnc_tools.classifier.decisions import Decision
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.classifier.model import Model
from bnc_tools.tables import labels
from bnc_tools.tables.arrays import Floats, Ints, Values
from bnc_tools.tables.labels import Label, NamedLabels

_SUMMED_OUT = "some held-out values were not in their training rows, and were summed out"


@dataclass(frozen=True)
class Rows:
    X: dict[str, Values]
    y: NamedLabels
    groups: Ints | None  # a number for each row

    def take(self, rows: Ints) -> "Rows":
        return Rows(
            {name: column[rows] for name, column in self.X.items()},
            NamedLabels(self.y.name, [self.y[i] for i in rows]),
            None if self.groups is None else self.groups[rows],
        )


@dataclass(frozen=True)
class Plan:
    """What is to be evaluated."""

    classifiers: dict[str, BNClassifier]  # by name, not yet fitted
    decision: Decision
    classes: list[Label]  # of the training table; the answers are coded by them
    ordinal: bool


@dataclass(frozen=True)
class Task:
    """One fold of a cross-validation, or a training table and a test table."""

    title: str
    plan: Plan
    train: Rows
    test: Rows
    class_sizes: Ints  # in the whole training table, and so the same for every fold


class ColumnUse(NamedTuple):
    """A column that one task's model used."""

    column: str
    importance: float
    mattered: bool  # the held-out rows' log loss is worse without it


@dataclass(frozen=True)
class Answers:
    """One learner's, for some held-out rows."""

    posterior: Floats
    predicted: Ints
    uses: list[ColumnUse] = field(default_factory=list)


def of_classifier(unfitted: BNClassifier, task: Task) -> Answers:
    train = task.train
    classifier = BNClassifier(**unfitted.get_params()).fit(train.X, train.y, train.groups)
    model = estimator.fitted_model(classifier)
    codes = encode(model, task.test)
    answers = of_model(model, codes, task.plan.classes, task.plan.decision)
    return replace(answers, uses=_uses(model, codes, task.test.y))


def encode(model: Model, rows: Rows) -> Ints:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        codes = prediction.encode(model, rows.X, what_if=False)
    if caught:
        warnings.warn(_SUMMED_OUT, stacklevel=1)
    return codes


def of_model(model: Model, codes: Ints, classes: list[Label], decision: Decision) -> Answers:
    """With nominal classes, the model may lack one."""
    own = inference.posterior(model.network, codes, model.nodes)
    places = labels.encode(model.classes, classes)
    posterior = own @ np.eye(len(classes))[places]
    if isinstance(decision, str):
        return Answers(posterior, places[decisions.decide(model, own, decision)])
    with_all_classes = replace(model, classes=classes)
    return Answers(posterior, decisions.decide(with_all_classes, posterior, decision))


def _uses(model: Model, codes: Ints, true: list[Label]) -> list[ColumnUse]:
    known = np.flatnonzero([label in model.classes for label in true])
    rows = folds.even_sample(known, len(true) + 1, key_factors.MAX_ROWS)
    y = labels.encode([true[i] for i in rows], model.classes)
    harm = key_factors.rises(model.network, codes[rows], y, model.nodes).sum(axis=0)
    return [
        ColumnUse(model.nodes[i], importance, bool(harm[i] > 1e-9))
        for i, importance in enumerate(model.importances)
        if importance
    ]
