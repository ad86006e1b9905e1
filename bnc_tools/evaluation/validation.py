"""Answers for rows that were held out, by cross-validation or from a test table."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from bnc_ref import datasets
from bnc_tools.classifier import folds, parameters, size
from bnc_tools.evaluation import baselines, tasks
from bnc_tools.evaluation.tasks import Answers, Plan, Rows, Task
from bnc_tools.tables import labels
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.labels import Label

Solved: TypeAlias = dict[str, Answers]  # by classifier or baseline
Run: TypeAlias = Callable[[Iterable[Task]], Iterable[Solved]]  # calls `solve`, here or elsewhere


class TooFewGroupsError(ValueError):
    """Each fold needs a group, and the other folds need two groups to learn from."""

    def __init__(self, n_groups: int) -> None:
        super().__init__(f"{n_groups} groups are too few for these folds")
        self.n_groups = n_groups


@dataclass(frozen=True)
class Pooled:
    """Every held-out row, and each learner's answer for it."""

    classes: list[Label]
    ordinal: bool
    true: Ints
    fold: Ints
    groups: Ints | None
    answers: Solved


def solve(
    task: Task, stage: Callable[[str], AbstractContextManager[object]] = nullcontext
) -> Solved:
    """Each classifier is fitted inside `stage(title)`, by which a caller can show progress."""
    classifiers = task.plan.classifiers
    found = {}
    for name, classifier in classifiers.items():
        with stage(f"{task.title}, {name}" if len(classifiers) > 1 else task.title):
            if len(set(task.train.y)) == 1:
                found[name] = baselines.only_class(task)
            else:
                found[name] = tasks.of_classifier(classifier, task)
    for name, baseline in baselines.BASELINES.items():
        found[name] = baseline.answer(task)
    return found


def cross_validate(plan: Plan, table: Rows, k: int, seed: int, run: Run) -> Pooled:
    true = labels.encode(table.y, plan.classes)
    fold = _folds(true, table.groups, k, seed)
    rows = np.arange(len(true))
    sizes = np.bincount(true, minlength=len(plan.classes))
    _warn_if_large(plan, k, len(true) - len(true) // k, len(table.X))
    each_fold = (
        Task(f"fold {i}/{k}", plan, table.take(part.train), table.take(part.test), sizes)
        for i, part in enumerate(folds.parts(fold, rows), 1)
    )
    solved = list(run(each_fold))
    answers = {
        name: Answers(
            folds.pooled(fold, rows, [own[name].posterior for own in solved]),
            folds.pooled(fold, rows, [own[name].predicted for own in solved]),
            [evidence for own in solved for evidence in own[name].evidence],
            sum((own[name].summed_out for own in solved), Counter()),
        )
        for name in solved[0]
    }
    return Pooled(plan.classes, plan.ordinal, true, fold, table.groups, answers)


def on_test_rows(
    plan: Plan, train: Rows, test: Rows, classes: list[Label], ordinal: bool, run: Run
) -> Pooled:
    """`classes` are those of both tables."""
    sizes = np.bincount(labels.encode(train.y, plan.classes), minlength=len(plan.classes))
    _warn_if_large(plan, 1, len(train.y), len(train.X))
    (solved,) = run([Task("learning", plan, train, test, sizes)])
    places = labels.encode(plan.classes, classes)
    widen = np.eye(len(classes))[places]
    answers = {
        name: replace(own, posterior=own.posterior @ widen, predicted=places[own.predicted])
        for name, own in solved.items()
    }
    true = labels.encode(test.y, classes)
    return Pooled(classes, ordinal, true, np.zeros_like(true), test.groups, answers)


def _folds(y: Ints, groups: Ints | None, k: int, seed: int) -> Ints:
    """As `folds.draw`, but exactly k, or an error."""
    if groups is None:
        return datasets.stratified_folds(y, k, seed=seed)
    n_groups = int(groups.max()) + 1
    if not 2 <= k <= n_groups:
        raise TooFewGroupsError(n_groups)
    fold = folds.draw(y, groups, k, seed)
    if any(len(np.unique(groups[fold != i])) < 2 for i in range(k)):
        raise TooFewGroupsError(n_groups)
    return fold


def _warn_if_large(plan: Plan, n_tasks: int, n_rows: int, n_columns: int) -> None:
    fits = [parameters.check(classifier.get_params()) for classifier in plan.classifiers.values()]
    size.warn_if_large(fits * n_tasks, n_rows, n_columns, len(plan.classes))
