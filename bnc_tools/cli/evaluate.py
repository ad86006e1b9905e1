"""`bnc evaluate`: from its options and files to an evaluation, and from that to a report."""

from argparse import Namespace
from functools import partial

from bnc_tools.classifier import decisions, parameters
from bnc_tools.cli import (
    evaluate_report,
    inputs,
    options,
    plot,
    report,
    running,
    second_table,
    verdicts,
)
from bnc_tools.cli.evaluate_report import Setup
from bnc_tools.cli.terminal import note
from bnc_tools.evaluation import results, validation
from bnc_tools.evaluation.results import Comparison
from bnc_tools.evaluation.tasks import Plan, Rows
from bnc_tools.evaluation.validation import Pooled
from bnc_tools.tables import labels
from bnc_tools.tables.labels import Label

_ONE_GROUP = (
    "The test rows are all of one group, which cannot show how much groups differ. So there is no "
    "interval, and no key factor."
)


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
        test = second_table.read(args, table)
        classes, ordinal = labels.order([*table.classes, *test.rows.y], table.order)
        pooled = validation.on_test_rows(plan, table.rows, test.rows, classes, ordinal, running.run)
        warnings += test.doubts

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
    warnings += evaluate_report.of_neglected(found.comparison, args.decision)
    warnings += dict.fromkeys(of_labels.values())
    if found.n_groups == 1:
        warnings.append(_ONE_GROUP)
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
        warnings=warnings,
    )
    try:  # the picture first, since a reader of the text may stop early
        if args.plot:
            plot.draw(args.plot, found, setup, pooled)
    finally:
        if args.json:
            report.print_json(found.comparison, evaluate_report.facts(found, setup), args.nominal)
        else:
            print(evaluate_report.text(found, setup, doubted=of_labels))


def _of_labels(comparison: Comparison, known: list[Label], is_declared: bool) -> dict[str, str]:
    """A warning for each model whose labels may not be those of the test table."""
    found = {}
    for model in comparison.models:
        confusion = comparison.summaries[model].confusion
        of_sets = None if is_declared else labels.mismatch(confusion, comparison.classes, known)
        if warning := of_sets or verdicts.of_mixed_up(comparison, model):
            found[model] = warning
    return found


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
