"""`bnc evaluate`: from its options and files to an evaluation, and from that to a report."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import numpy as np

from bnc_tools.classifier import decisions, estimator, parameters
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.classifier.model import Model
from bnc_tools.cli import doubts, inputs, jobs, plot, report
from bnc_tools.cli.inputs import Training
from bnc_tools.cli.terminal import note, progress
from bnc_tools.evaluation import leaks, results, validation
from bnc_tools.evaluation.results import Comparison
from bnc_tools.evaluation.validation import Answers, Rows, Task
from bnc_tools.tables import LOGGER, files, frames, labels, schema, values
from bnc_tools.tables.arrays import Values
from bnc_tools.tables.columns import Dialect
from bnc_tools.tables.labels import Label, NamedLabels

_ONE_GROUP = (
    "The test rows are all of one group, which cannot show how much groups differ. So there is no "
    "interval, and no key factor."
)


def run(args: Namespace) -> None:
    classifiers = _classifiers(args)
    table = inputs.training(args)
    train = table.rows
    order = table.classes if table.ordinal else "nominal"
    decision = decisions.check(inputs.decision(args), table.classes)
    for classifier in classifiers.values():
        classifier.set_params(class_order=order, decision=decision)

    warnings = []
    if train.groups is None:
        signs = leaks.find(table.others.values(), train.X.values(), train.y)
        warnings += doubts.of_independence(signs)
    if args.test is None:
        typed = train._replace(X=schema.typed(train.X.values()))
        k = 5 if args.folds is None else args.folds
        splits = validation.folds(typed, table.classes, k, args.seed)
    else:
        test, of_test = _test_rows(args, table, validation.naive_bayes(order))
        splits = [(train, test)]
        warnings += of_test
    classes, ordinal = labels.order([*table.classes, *splits[0][1].y], table.order)
    sizes = Counter({label: train.y.count(label) for label in table.classes})
    in_jobs = partial(_answers, n_jobs=args.jobs)
    pooled = validation.validate(classifiers, splits, sizes, classes, ordinal, in_jobs)

    found = results.of_held_out(pooled)
    if found.summed_out:
        counts = ", ".join(f"{column!r} in {n}" for column, n in found.summed_out.most_common())
        note(
            "some held-out values were not in their training rows, and were summed out: "
            f"{counts} of the {len(pooled.true)} rows"
        )
    of_labels = {}
    if args.test is not None:  # the rows of one table cannot have two kinds of label
        of_labels = _of_labels(found.comparison, table.classes, args.order is not None)
    warnings += report.of_neglected(found.comparison, args.decision)
    warnings += dict.fromkeys(of_labels.values())
    if found.n_groups == 1:
        warnings.append(_ONE_GROUP)
    setup = report.Setup(
        folds=len(splits) if args.test is None else None,
        test=args.test,
        training_rows=None if args.test is None else len(train.y),
        group=args.group,
        groups=found.n_groups,
        target=train.y.name,
        tuned=args.tune,
        decision=args.decision,
        settings=inputs.settings_as_flags(args),
        warnings=warnings,
    )
    try:  # the picture first, since a reader of the text may stop early
        if args.plot:
            plot.draw(args.plot, found, setup, pooled)
    finally:
        if args.json:
            report.print_json(found.comparison, report.evaluation_facts(found, setup), args.nominal)
        else:
            print(report.evaluation_text(found, setup, doubted=of_labels))


def _of_labels(comparison: Comparison, known: list[Label], is_declared: bool) -> dict[str, str]:
    """A warning for each model whose labels may not be those of the test table."""
    found = {}
    for model in comparison.models:
        confusion = comparison.summaries[model].confusion
        of_sets = None if is_declared else labels.mismatch(confusion, comparison.classes, known)
        if warning := of_sets or report.of_mixed_up(comparison, model):
            found[model] = warning
    return found


def _classifiers(args: Namespace) -> dict[str, BNClassifier]:
    """One for each measure. The options are checked before any work."""
    found = {name: inputs.classifier(args, name) for name in inputs.words(args.measure)}
    if not found:
        raise ValueError("--measure names no measure")
    for classifier in found.values():
        parameters.check(classifier.get_params())
    if args.jobs < 1:
        raise ValueError(f"--jobs must be at least 1, not {args.jobs}")
    if args.test is not None and args.folds is not None:
        raise ValueError("--test takes the place of cross-validation, so it has no --folds")
    if args.test == args.file == "-":
        raise ValueError("standard input can hold only one of the two tables")
    if args.plot:
        plot.check(args.plot, [args.file, args.test, args.decision])
    return found


def _answers(tasks: list[Task], n_jobs: int) -> Iterator[Answers]:
    """With their progress, from this process or from workers."""
    if n_jobs == 1:
        for task in tasks:
            with progress(f"fold {task.fold}/{tasks[-1].fold}, {task.name}"):
                found = validation.answer(task)
            yield found
        return
    with (
        progress(f"folds in {n_jobs} processes"),
        closing(jobs.in_processes(validation.answer, tasks, n_jobs)) as each,
    ):
        for n_done, found in enumerate(each, 1):
            LOGGER.debug("%d of %d fits done", n_done, len(tasks))
            yield found


# The table of --test


def _test_rows(args: Namespace, training: Training, quick: BNClassifier) -> tuple[Rows, list[str]]:
    """As `bnc predict` would read them, with the signs that they are no fair test. A `quick` model
    has the same columns as any other, so the table is read, or refused, before the search."""
    train = training.rows
    target = train.y.name
    quick.set_params(required=[(target, k) for arc in args.require for k in arc if k != target])
    model = estimator.fitted_model(quick.fit(train.X, train.y))
    table, X = inputs.new_rows(args.test, Dialect(), model)
    target_there = table.find(target)
    true = schema.read_classes(target_there, model.classes, model.dialect)
    table, y = inputs.with_target(table, true, target)
    del table.columns[target_there.name]
    doubts.warn_of_new_classes(table.source, y, training.classes)
    if len({isinstance(label, str) for label in (*training.classes, *y)}) > 1:
        raise ValueError(f"{args.test}: column {target!r} holds text, but the classes are numbers")
    X = {name: table.columns[column.name] for name, column in X.items()}
    group = None if training.group is None else table.find(training.group)
    test = Rows(X, NamedLabels(target, y), None if group is None else inputs.groups(group))

    n_shared = leaks.shared_rows(_values(model, train), _values(model, test))
    found = [doubts.of_shared_rows(n_shared, len(y))] if n_shared else []
    if training.group is None or group is None:
        signs = leaks.find(table.columns.values(), X.values(), y)
        found += doubts.of_test_table(signs, _across(training, table, y))
    else:
        places = values.match(group.items, training.others[training.group].items)
        if n_groups := sum(place != values.UNKNOWN for place in places):
            found.append(f"{n_groups} of the test table's groups are in the training table too.")
    return test._replace(X=X or {model.columns[0]: frames.column([None] * len(y), "")}), found


def _values(model: Model, rows: Rows) -> list[Values]:
    """Of each row, in the model's columns and in the class."""
    columns = [rows.X[variable.name] for variable in model.variables]
    found = zip(model.read(model.variables, columns), columns, strict=True)
    return [*(items[column.index] for items, column in found), np.array(rows.y)]


def _across(training: Training, test: files.Table, y: list[Label]) -> list[leaks.Subject]:
    """A person may have just one row in each table, so the two are also searched as one. A name
    alone is no sign there, since each table may number its own rows."""
    joined = []
    for name, column in training.others.items():
        there = test.find(name) if len(test.matches(name)) == 1 else None
        if there and {*column.items} & {*there.items} - {None, *schema.MISSING}:
            joined.append(frames.column(column.cells + there.cells, name))
    found = leaks.find(joined, joined, [*training.rows.y, *y]).subjects
    return [subject for subject in found if subject.by_evidence]
