"""Answers for rows that were held out, by cross-validation or from a test table.

Each classifier is set beside three baselines: the largest class, naive Bayes and the best constant.
A constant answer is chosen on the whole training table, and not on each fold. One that changed
from fold to fold would be no constant, and would seem to carry information.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bnc_ref import datasets
from bnc_tools.classifier import held_out, parameters, preparation, searches
from bnc_tools.classifier.estimator import BNClassifier, fitted_model
from bnc_tools.classifier.key_factors import MAX_ROWS, Evidence
from bnc_tools.classifier.model import Model, SummedOutWarning
from bnc_tools.notes import warn
from bnc_tools.tables import labels, values
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.labels import Label, NamedLabels
from bnc_tools.tables.schema import Typed

BASELINES = ("largest_class", "naive_bayes", "best_constant")


class Rows(NamedTuple):
    X: dict[str, Typed]
    y: NamedLabels
    groups: Ints | None  # a number for each row

    @staticmethod
    def of(table: preparation.Prepared) -> "Rows":
        """The columns in use, or if there is none, the first."""
        X = {column.name: column for column in table.used or table.columns[:1]}
        return Rows(X, NamedLabels(table.target, [table.classes[k] for k in table.y]), table.groups)

    def take(self, rows: Ints) -> "Rows":
        return Rows(
            {name: column.take(rows) for name, column in self.X.items()},
            NamedLabels(self.y.name, [self.y[i] for i in rows]),
            None if self.groups is None else self.groups[rows],
        )


class Task(NamedTuple):
    """One fit, and the rows that it is to answer."""

    name: str
    classifier: BNClassifier  # which stays unfitted
    train: Rows
    test: Rows
    classes: list[Label]  # by which the answers are coded
    fold: int


@dataclass
class Answers:
    """One learner's answers for some held-out rows."""

    posterior: Floats  # at [row, class]
    predicted: Ints
    evidence: list[Evidence] = field(default_factory=list)  # of each model that gave them
    summed_out: Counter[str] = field(default_factory=Counter)  # by column, the rows that lost it
    notes: list[Warning | str] = field(default_factory=list)  # a task may run in another process


class Pooled(NamedTuple):
    """Every held-out row, fold after fold, and each learner's answer for it."""

    classes: list[Label]
    ordinal: bool
    true: Ints
    fold: Ints
    groups: Ints | None
    answers: dict[str, Answers]  # of the classifiers, and then of the BASELINES


def folds(table: Rows, classes: list[Label], k: int, seed: int) -> list[tuple[Rows, Rows]]:
    """For each of exactly k folds, the rows to learn from and the rows to answer."""
    y = labels.encode(table.y, classes)
    if table.groups is None or k < 2:
        fold = datasets.stratified_folds(y, k, seed=seed)
    else:
        fold = held_out.draw(y, table.groups, k, seed)
        if fold.max() + 1 < k or any(np.ptp(table.groups[fold != i]) == 0 for i in range(k)):
            raise ValueError(
                f"{table.groups.max() + 1} groups are too few for {k} folds: each fold needs a "
                "group, and the other folds need 2 groups to learn from"
            )
    parts = held_out.parts(fold, np.arange(len(y)))
    return [(table.take(train), table.take(test)) for train, test in parts]


def _naive_bayes(class_order: Sequence[Label] | str | None) -> BNClassifier:
    """A climb by Eq. 2 stays at naive Bayes if no feature may have another parent."""
    return BNClassifier("cll", class_order=class_order, max_parents=0, tune=False)


def validate(
    classifiers: dict[str, BNClassifier],
    splits: list[tuple[Rows, Rows]],
    sizes: Counter[Label],
    classes: list[Label],
    ordinal: bool,
    run: Callable[[list[Task]], Iterable[Answers]],
) -> Pooled:
    """`sizes` are the rows of each class that training knows, and `classes` may have more.
    `run` gives each task's `answer`, from this process or from others."""
    train = splits[0][0]
    fits = [parameters.check(classifier.get_params()) for classifier in classifiers.values()]
    searches.warn_if_slow(fits * len(splits), len(train.y), len(train.X), len(sizes))
    learners = {"naive_bayes": _naive_bayes(list(sizes) if ordinal else "nominal"), **classifiers}
    tasks = [
        Task(name, classifier, train, test, classes, fold)
        for fold, (train, test) in enumerate(splits, 1)
        for name, classifier in learners.items()
    ]
    by_fold: dict[str, list[Answers]] = {name: [] for name in (*classifiers, *BASELINES)}
    for task, found in zip(tasks, run(tasks), strict=True):
        by_fold[task.name].append(found)
        for note in found.notes:
            warn(note)
    for name, constant in constants(np.array([sizes[c] for c in classes]), ordinal).items():
        by_fold[name] = [_always(constant, train, test, classes) for train, test in splits]

    tests = [test for _, test in splits]
    groups = [test.groups for test in tests if test.groups is not None]
    answers = {
        name: Answers(
            np.concatenate([own.posterior for own in parts]),
            np.concatenate([own.predicted for own in parts]),
            [evidence for own in parts for evidence in own.evidence],
            sum((own.summed_out for own in parts), Counter()),
        )
        for name, parts in by_fold.items()
    }
    true = labels.encode([label for test in tests for label in test.y], classes)
    fold = np.repeat(range(len(tests)), [len(test.y) for test in tests])
    return Pooled(classes, ordinal, true, fold, np.concatenate(groups) if groups else None, answers)


def answer(task: Task) -> Answers:
    _, unfitted, train, test, classes, _ = task
    if len(set(train.y)) == 1:  # there is nothing to learn
        return _always(classes.index(train.y[0]), train, test, classes)
    classifier = BNClassifier(**unfitted.get_params())
    if isinstance(costs := classifier.decision, dict) and classifier.class_order == "nominal":
        known = set(map(values.text, train.y))  # the model may lack a class
        classifier.decision = {x: {y: costs[x][y] for y in known} for x in known}

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("ignore", searches.SlowFitWarning)  # one was given for all tasks
        warnings.simplefilter("ignore", preparation.LeftOutWarning)
        classifier.fit(
            train.X, train.y, range(len(train.y)) if train.groups is None else train.groups
        )
        model = fitted_model(classifier)
        codes = model.codes(test.X)
        posterior = model.posterior(codes)
    places = labels.encode(model.classes, classes)
    predicted = places[model.decide(posterior, classifier.decision)]
    found = Answers(posterior @ np.eye(len(classes))[places], predicted)
    if task.name not in BASELINES:
        found.evidence.append(_evidence(model, train, test))
    for warning in caught:
        if isinstance(warning.message, SummedOutWarning):
            found.summed_out[warning.message.column] = warning.message.n_rows
        else:
            found.notes.append(warning.message)
    return found


def constants(class_sizes: Ints, ordinal: bool) -> dict[str, int]:
    """The two constant answers. A constant has no mutual information, so its IM is its error
    severity. With ordered classes, that is often least for a middle class. Of equally good
    classes, the largest wins, and then the lowest."""
    classes = np.arange(len(class_sizes))
    severity = np.log1p(abs(classes[:, None] - classes)) * ordinal
    im = severity @ class_sizes / class_sizes.sum()
    best = np.lexsort((-class_sizes, im.round(12)))[0]
    return {"largest_class": int(class_sizes.argmax()), "best_constant": int(best)}


def _always(constant: int, train: Rows, test: Rows, classes: list[Label]) -> Answers:
    """One class for every row. The probabilities are the classes' shares of the training rows."""
    sizes = np.bincount(labels.encode(train.y, classes), minlength=len(classes)) + 0.5
    return Answers(np.tile(sizes / sizes.sum(), (len(test.y), 1)), np.full(len(test.y), constant))


def _evidence(model: Model, train: Rows, test: Rows) -> Evidence:
    def sample(table: Rows) -> tuple[Ints, Ints | None]:
        """Codes and groups. A row of a class that the model lacks has no log loss to compare."""
        known = np.flatnonzero([label in model.classes for label in table.y])
        _, y, groups = rows = table.take(known[held_out.random_sample(len(known), MAX_ROWS, 0)])
        return np.column_stack([model.codes(rows.X), labels.encode(y, model.classes)]), groups

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # the predictions have given them
        return Evidence(model.network, model.nodes, sample(train)[0], *sample(test))
