"""The simple answers that a model is set beside.

To add one, write a function from a `Task` to its `Answers`, and enter it at the end of BASELINES.
The results, the text and the JSON of `bnc evaluate` then have it. `bnc score` has no features to
learn from, so `results.of_predictions` gives it just the constant answers.

A constant answer is chosen on the whole training table, and not on each fold. One that changed
from fold to fold would be no constant, and would seem to carry information.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import variables
from bnc_tools.classifier.model import Model
from bnc_tools.evaluation import tasks
from bnc_tools.evaluation.tasks import Answers, Rows, Task
from bnc_tools.tables import labels
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.labels import Label

_PSEUDOCOUNT = 0.5


class Baseline(NamedTuple):
    title: str
    answer: Callable[[Task], Answers]


def largest_class(task: Task) -> Answers:
    return always(int(task.class_sizes.argmax()), task)


def best_constant(task: Task) -> Answers:
    return always(of_least_im(task.class_sizes, task.plan.ordinal), task)


def naive_bayes(task: Task) -> Answers:
    plan = task.plan
    if len(set(task.train.y)) == 1:
        return only_class(task)
    classes = [label for label in plan.classes if plan.ordinal or label in task.train.y]
    model = naive_bayes_model(task.train, classes)
    return tasks.of_model(model, tasks.encode(model, task.test), plan.classes, "likeliest")


BASELINES = {
    "largest_class": Baseline("largest class", largest_class),
    "naive_bayes": Baseline("naive Bayes", naive_bayes),
    "best_constant": Baseline("best constant", best_constant),
}


def of_least_im(class_sizes: Ints, ordinal: bool) -> int:
    """The best constant answer. A constant has no mutual information, so its IM is its error
    severity. With ordered classes, that is often least for a middle class. Of equally good
    classes, the largest wins, and then the lowest."""
    classes = np.arange(len(class_sizes))
    severity = np.log1p(abs(classes[:, None] - classes)) * ordinal
    im = severity @ class_sizes / class_sizes.sum()
    return int(np.lexsort((-class_sizes, im.round(12)))[0])


def always(answer: int, task: Task) -> Answers:
    """One class for every row. The probabilities are the classes' shares of the training rows."""
    classes = task.plan.classes
    sizes = np.bincount(labels.encode(task.train.y, classes), minlength=len(classes)) + _PSEUDOCOUNT
    n = len(task.test.y)
    return Answers(np.tile(sizes / sizes.sum(), (n, 1)), np.full(n, answer))


def only_class(task: Task) -> Answers:
    """For a task whose training rows have one class, so that there is nothing to learn."""
    return always(task.plan.classes.index(task.train.y[0]), task)


def naive_bayes_model(rows: Rows, classes: list[Label], keep: Collection[str] = ()) -> Model:
    """It has the columns that the estimator would use, whose required arcs name those to `keep`."""
    y = labels.encode(rows.y, classes)
    features = variables.of_table(rows.X, y, keep=keep)
    r = [*(len(variable.states) for variable in features.variables), len(classes)]
    data = np.column_stack([*features.codes, y])
    graph = search.naive_bayes(len(r))
    return Model(
        columns=list(rows.X),
        named=True,
        variables=features.variables,
        left_out=features.left_out,
        target=rows.y.name,
        classes=classes,
        ordinal=False,
        network=bnc_ref.fit(graph, data, cardinalities=r, pseudocount=_PSEUDOCOUNT),
        measure="",
        alpha=None,
        importances=[],
    )
