"""Rows to learn from, rows to answer, and a model's answers for them."""

import warnings
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from bnc_tools.classifier import decisions, estimator, folds, inference, key_factors, prediction
from bnc_tools.classifier.decisions import Decision
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.classifier.model import Model
from bnc_tools.tables import labels
from bnc_tools.tables.arrays import Floats, Ints, Values
from bnc_tools.tables.labels import Label, NamedLabels
from bnc_tools.tables.values import UNKNOWN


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


@dataclass(frozen=True)
class Evidence:
    """What one model's columns did for a sample of its held-out rows."""

    columns: list[str]  # those that changed any probability
    losses: Floats  # as `key_factors.losses`, of just those
    groups: Ints | None  # of those rows


@dataclass(frozen=True)
class Answers:
    """One learner's, for some held-out rows."""

    posterior: Floats  # at [row, class]
    predicted: Ints  # each row's place among the plan's classes
    evidence: list[Evidence] = field(default_factory=list)  # of each model that gave them
    summed_out: Counter[str] = field(default_factory=Counter)  # by column, the rows that lost it


def of_classifier(unfitted: BNClassifier, task: Task) -> Answers:
    train = task.train
    classifier = BNClassifier(**unfitted.get_params()).fit(train.X, train.y, train.groups)
    model = estimator.fitted_model(classifier)
    codes = encode(model, task.test)
    n_lost = (codes == UNKNOWN).sum(axis=0).tolist()
    return replace(
        of_model(model, codes, task.plan.classes, task.plan.decision),
        evidence=[_evidence(model, codes, task.test)],
        summed_out=+Counter(dict(zip(model.nodes[:-1], n_lost, strict=True))),
    )


def encode(model: Model, rows: Rows) -> Ints:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", prediction.SummedOutWarning)  # the answers count them
        return prediction.encode(model, rows.X, what_if=False)


def of_model(model: Model, codes: Ints, classes: list[Label], decision: Decision) -> Answers:
    """With nominal classes, the model may lack one."""
    own = inference.posterior(model.network, codes, model.nodes)
    places = labels.encode(model.classes, classes)
    posterior = own @ np.eye(len(classes))[places]
    if isinstance(decision, str):
        return Answers(posterior, places[decisions.decide(model, own, decision)])
    with_all_classes = replace(model, classes=classes)
    return Answers(posterior, decisions.decide(with_all_classes, posterior, decision))


def _evidence(model: Model, codes: Ints, test: Rows) -> Evidence:
    """A row of a class that the model lacks has no log loss to compare."""
    known = np.flatnonzero([label in model.classes for label in test.y])
    rows = known[folds.random_sample(len(known), key_factors.MAX_ROWS, seed=0)]
    y = labels.encode([test.y[i] for i in rows], model.classes)
    losses = key_factors.losses(model.network, codes[rows], y, model.nodes)
    used = np.flatnonzero((abs(losses - losses[:, -1:]) > 1e-12).any(axis=(0, 2)))
    groups = None if test.groups is None else test.groups[rows]
    return Evidence([model.nodes[i] for i in used], losses[:, [*used, -1]], groups)
