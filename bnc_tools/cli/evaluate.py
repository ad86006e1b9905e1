"""`bnc evaluate`: from its options and files to an evaluation, and from that to a report."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from warnings import catch_warnings, simplefilter

import numpy as np

from bnc_tools.classifier import decisions, encoding, estimator, parameters
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.searches import SlowFitWarning
from bnc_tools.cli import doubts, inputs, jobs, plot, report
from bnc_tools.cli.inputs import Training
from bnc_tools.cli.terminal import note, progress
from bnc_tools.evaluation import leaks, results, validation
from bnc_tools.evaluation.results import Comparison
from bnc_tools.evaluation.validation import Answers, Rows, Task
from bnc_tools.tables import LOGGER, files, frames, labels, schema, values
from bnc_tools.tables.arrays import Values
from bnc_tools.tables.columns import Column, Dialect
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

    quick = _quick_model(args, table)
    if args.test is None:
        features = [train.X[name] for name in quick.nodes[:-1]]
        _stop_at_subjects(args, leaks.subjects(table.others.values(), features, train.y), "")
        train = _with_copies(train, features)
        typed = train._replace(X=schema.typed(train.X.values()))
        k = 5 if args.folds is None else args.folds
        splits = validation.folds(typed, table.classes, k, args.seed)
    else:
        splits = [(train, _test_rows(args, table, quick))]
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
    doubted = _doubts(args, found.comparison, table.classes)
    warnings = report.of_neglected(found.comparison, args.decision)
    warnings += dict.fromkeys(doubted.values())
    if found.n_groups == 1:
        warnings.append(_ONE_GROUP)
    setup = report.Setup(
        folds=len(splits) if args.test is None else None,
        test=args.test,
        training_rows=None if args.test is None else len(train.y),
        group=args.group,
        groups=None if args.independent and args.group is None else found.n_groups,
        target=train.y.name,
        tuned=args.tune,
        decision=args.decision,
        settings=inputs.settings_as_flags(args, classifiers),
        warnings=warnings,
    )
    try:  # the picture first, since a reader of the text may stop early
        if args.plot:
            plot.draw(args.plot, found, setup, pooled)
    finally:
        if args.json:
            report.print_json(found.comparison, report.evaluation_facts(found, setup), args.nominal)
        else:
            print(report.evaluation_text(found, setup, doubted))


def _doubts(args: Namespace, comparison: Comparison, known: list[Label]) -> dict[str, str]:
    """A warning for each model whose gain may be none. Only a test table can have other labels."""
    found = {}
    for model in comparison.models:
        warning = report.doubt(comparison, model, may_be_mixed_up=args.test is not None)
        if args.test is not None and args.order is None:
            confusion = comparison.summaries[model].confusion
            warning = labels.mismatch(confusion, comparison.classes, known) or warning
        if warning:
            found[model] = warning
    return found


def _classifiers(args: Namespace) -> dict[str, BNClassifier]:
    """One for each measure. The options are checked before any work."""
    found = {}
    for measure in [None] if args.measure is None else inputs.words(args.measure):
        classifier = inputs.classifier(args, measure)
        found[parameters.check(classifier.get_params()).measure] = classifier
    if not found:
        raise ValueError("--measure names no measure")
    if args.jobs < 1:
        raise ValueError(f"--jobs must be at least 1, not {args.jobs}")
    if args.test is not None and args.folds is not None:
        raise ValueError("--test takes the place of cross-validation, so it has no --folds")
    if args.test == args.file == "-":
        raise ValueError("standard input can hold only one of the two tables")
    if args.plot:
        plot.check(args.plot)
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


# Rows that are no fair test


def _quick_model(args: Namespace, training: Training) -> Model:
    """It has the same columns as any other, so they are read, or refused, before the search."""
    X, y, _ = training.rows
    required = [(y.name, name) for arc in args.require for name in arc if name != y.name]
    quick = validation.naive_bayes(training.order).set_params(required=required)
    with catch_warnings():
        simplefilter("ignore", SlowFitWarning)  # one is given for all fits
        return estimator.fitted_model(quick.fit(X, y))


def _stop_at_subjects(args: Namespace, subjects: list[leaks.Subject], where: str) -> None:
    if subjects and args.group is None and not args.independent:
        raise ValueError(doubts.of_subject(subjects[0], where, "the result would be too good"))


def _with_copies(rows: Rows, features: Iterable[Column]) -> Rows:
    """As groups, unless the user has said what the groups are."""
    if rows.groups is not None:
        return rows
    y = np.unique(rows.y, return_inverse=True)[1]
    return rows._replace(groups=encoding.copies([column.index for column in features], y))


def _test_rows(args: Namespace, training: Training, model: Model) -> Rows:
    """As `bnc predict` would read them."""
    target = model.target
    table, X = inputs.new_rows(args.test, Dialect(), model)
    target_there = table.find(target)
    true = schema.read_classes(target_there, model.classes, model.dialect)
    table, y = inputs.with_target(table, true, target)
    doubts.check_classes(table, y, training.classes, args.nominal)
    del table.columns[target_there.name]
    doubts.warn_of_new_classes(table.source, y, training.classes)
    if len({isinstance(label, str) for label in (*training.classes, *y)}) > 1:
        raise ValueError(f"{args.test}: column {target!r} holds text, but the classes are numbers")
    if args.order is None:
        labels.check_shared(y, model.classes)
    X = {name: table.columns[column.name] for name, column in X.items()}
    group = None if training.group is None else table.find(training.group)
    test = Rows(X, NamedLabels(target, y), None if group is None else inputs.groups(group))
    if not args.independent:
        _stop_at_subjects(args, _across(training, table, y), " of the two tables")
        overlap = None
        if n := leaks.shared_rows(_values(model, training.rows), _values(model, test)):
            overlap = f"{n} of the {len(y)} test rows repeat a training row, more than by chance"
        if training.group is not None and group is not None:
            places = values.match(group.items, training.others[training.group].items)
            if n := sum(place != values.UNKNOWN for place in places):
                overlap = f"{n} of the test table's groups are in the training table too"
        if overlap:
            raise ValueError(
                f"{overlap}, so the result would be too good. Remove them, or cross-validate both "
                "tables as one with --group. If they are separate cases, give --independent"
            )
        subjects = leaks.subjects(table.columns.values(), X.values(), y)
        _stop_at_subjects(args, subjects, " of the test table")
        test = _with_copies(test, X.values())
    return test._replace(X=X or {model.columns[0]: frames.column([None] * len(y), "")})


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
    found = leaks.subjects(joined, joined, [*training.rows.y, *y])
    return [subject for subject in found if subject.by_evidence]
