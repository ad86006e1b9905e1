"""The table of `bnc evaluate --test`, and the signs that it is no fair test."""

from argparse import Namespace
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnc_tools.classifier.model import Model
from bnc_tools.cli import doubts, inputs, new_rows, options
from bnc_tools.cli.inputs import TrainingTable
from bnc_tools.cli.terminal import note
from bnc_tools.evaluation import baselines, leaks
from bnc_tools.evaluation.tasks import Rows
from bnc_tools.tables import files, values
from bnc_tools.tables.labels import Label, NamedLabels


class SecondTable(NamedTuple):
    rows: Rows
    doubts: list[str]


def read(args: Namespace, training: TrainingTable) -> SecondTable:
    """As `bnc predict` would read it. Naive Bayes has the same columns as any model, so the table
    is read, or refused, before the search."""
    target = training.rows.y.name
    required = {name for arc in args.require for name in arc}
    like = baselines.naive_bayes_model(training.rows, training.classes, required)
    like = replace(like, reading=training.reading)
    new = _new_rows(args.test, like, options.dialect(args).get("decimal"))
    target_there = new.table.find(target)
    true = new_rows.true_labels(new.table, target_there, like)
    labelled, y = inputs.with_target(new.table, true, target)
    table = new.table.select([name for name in new.table.cells if name != target_there], labelled)
    for sentence in doubts.of_new_classes(table, y, training.classes):
        note(f"{args.test}: {sentence}")
    if len({isinstance(label, str) for label in (*training.classes, *y)}) > 1:
        raise ValueError(f"{args.test}: column {target!r} holds text, but the classes are numbers")

    group = None if training.group is None else table.find(training.group)
    X = {name: column[np.array(labelled)] for name, column in new.X.items()}
    rows = Rows(
        X, NamedLabels(target, y), None if group is None else inputs.groups(table, group, least=1)
    )

    n_shared = leaks.shared_rows(training.rows, rows, like.nodes[:-1])
    found = [doubts.of_shared_rows(n_shared, len(y))] if n_shared else []
    if training.group is None or group is None:
        across = _across(training, table, y)
        found += doubts.of_test_table(leaks.find(table.cells, list(new.used.values()), y), across)
    else:
        places = values.match(set(table.cells[group]), list(set(training.cells[training.group])))
        if n_groups := sum(place != values.UNKNOWN for place in places):
            found.append(f"{n_groups} of the test table's groups are in the training table too.")
    return SecondTable(rows, found)


def _new_rows(path: str, model: Model, decimal: str | None) -> new_rows.NewRows:
    try:
        return new_rows.read(path, {}, model)
    except ValueError:  # such as 1,234 in a file of another kind, which needs --decimal
        if decimal is None or path == "-":
            raise
        return new_rows.read(path, {"decimal": decimal}, model)


def _across(training: TrainingTable, test: files.Table, y: list[Label]) -> list[leaks.Subject]:
    """A person may have just one row in each table, so the two are also searched as one. A name
    alone is no sign there, since each table may number its own rows."""
    joined = {}
    for name, cells in training.cells.items():
        there = test.matches(name)
        if len(there) == 1 and (set(cells) & set(test.cells[there[0]])) - files.MISSING:
            joined[name] = cells + test.cells[there[0]]
    found = leaks.find(joined, list(joined), [*training.rows.y, *y]).subjects
    return [subject for subject in found if subject.by_evidence]
