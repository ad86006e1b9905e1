"""`bnc evaluate`: from its options and files to an evaluation, and from that to a report."""

from argparse import Namespace
from dataclasses import replace
from functools import partial

import numpy as np

from bnc_tools.classifier import decisions, parameters
from bnc_tools.cli import doubts, evaluate_report, inputs, new_rows, options, plot, report, running
from bnc_tools.cli.evaluate_report import Setup
from bnc_tools.cli.inputs import TrainingTable
from bnc_tools.cli.terminal import note
from bnc_tools.evaluation import baselines, results, validation
from bnc_tools.evaluation.tasks import Plan, Rows
from bnc_tools.evaluation.validation import Pooled
from bnc_tools.tables import labels
from bnc_tools.tables.labels import Label, NamedLabels


def run(args: Namespace) -> None:
    names = _check_options(args)
    table = inputs.training_table(args)
    order = table.classes if table.ordinal else "nominal"
    plan = Plan(
        classifiers={name: options.classifier(args, name, order) for name in names},
        decision=decisions.check(options.decision(args), table.classes),
        classes=table.classes,
        ordinal=table.ordinal,
    )
    warnings = list(table.doubts)
    if args.test is None:
        pooled = _cross_validate(args, plan, table.rows)
    else:
        test, of_test = _read_test(args, table)
        warnings += of_test
        classes, ordinal = labels.order([*table.classes, *test.y], table.order)
        pooled = validation.on_test_rows(plan, table.rows, test, classes, ordinal, running.run)

    found = results.of_held_out(pooled)
    setup = Setup(
        folds=args.folds if args.test is None else None,
        test=args.test,
        training_rows=None if args.test is None else len(table.rows.y),
        group=args.group,
        groups=found.n_groups,
        target=table.rows.y.name,
        tuned=args.tune,
        decision=args.decision,
        settings=options.as_flags(args),
        warnings=warnings + evaluate_report.of_neglected(found.comparison, args.decision),
    )
    try:  # the picture first, since a reader of the text may stop early
        if args.plot:
            plot.draw(args.plot, found, setup, pooled)
    finally:
        if args.json:
            report.print_json(found.comparison, evaluate_report.facts(found, setup), args.nominal)
        else:
            print(evaluate_report.text(found, setup))


def _check_options(args: Namespace) -> list[str]:
    """Before any work. Gives the measures."""
    names = list(dict.fromkeys(options.words(args.measure)))
    if not names:
        raise ValueError("--measure names no measure")
    for name in names:
        parameters.check(options.classifier(args, name, None).get_params())
    if args.jobs < 1:
        raise ValueError(f"--jobs must be at least 1, not {args.jobs}")
    if args.test is not None and args.folds != 5:
        raise ValueError("--test takes the place of cross-validation, so it has no --folds")
    if args.test == args.file == "-":
        raise ValueError("standard input can hold only one of the two tables")
    if args.plot:
        plot.check(args.plot, [args.file, args.test, args.decision])
    return names


def _cross_validate(args: Namespace, plan: Plan, rows: Rows) -> Pooled:
    in_jobs = partial(running.run, n_jobs=args.jobs)
    try:
        return validation.cross_validate(plan, rows, args.folds, args.seed, in_jobs)
    except validation.TooFewGroupsError as error:
        raise ValueError(
            f"column {args.group!r} has {error.n_groups} groups, too few for --folds {args.folds}: "
            "each of 2 or more folds needs a group, and the other folds need 2 groups to learn from"
        ) from None


def _read_test(args: Namespace, table: TrainingTable) -> tuple[Rows, list[str]]:
    """The test table as `bnc predict` would read it, and the warnings about it. Naive Bayes has
    the same columns as any model, so the table is read, or refused, before the search."""
    target = table.rows.y.name
    required = {name for arc in args.require for name in arc}
    like = baselines.naive_bayes_model(table.rows, table.classes, required)
    like = replace(like, reading=table.reading)
    try:
        new = new_rows.read(args.test, {}, like)
    except ValueError:  # such as 1,234 in a file of another kind, which needs --decimal
        if args.decimal is None or args.test == "-":
            raise
        new = new_rows.read(args.test, {"decimal": options.dialect(args)["decimal"]}, like)
    true = new_rows.true_labels(new.table, new.table.find(target), like)
    rows, y = inputs.with_target(new.table, true, target)
    cells = new.table.select(list(new.table.cells), rows)
    for sentence in doubts.of_new_classes(cells, y, table.classes):
        note(f"{args.test}: {sentence}")
    _check_kind([*table.classes, *y], args.test, target)

    groups = None
    warnings = []
    if args.group is not None:
        name = cells.find(args.group)
        groups = inputs.groups(cells, name)
        if shared := set(cells.cells[name]) & table.group_names:
            warnings.append(
                f"{len(shared)} of the test table's groups are in the training table too."
            )
    X = {name: column[np.array(rows)] for name, column in new.X.items()}
    return Rows(X, NamedLabels(target, y), groups), warnings


def _check_kind(of_both_tables: list[Label], path: str, target: str) -> None:
    if len({isinstance(label, str) for label in of_both_tables}) > 1:
        raise ValueError(f"{path}: column {target!r} holds text, but the classes are numbers")
