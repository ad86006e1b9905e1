"""`bnc evaluate`: from its options and files to an evaluation, and from that to a report."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import numpy as np

from bnc_tools.classifier import decisions, encoding, grouping, parameters
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.cli import doubts, inputs, jobs, plot, report
from bnc_tools.cli.inputs import Training
from bnc_tools.cli.terminal import note, progress
from bnc_tools.evaluation import leaks, results, validation
from bnc_tools.evaluation.results import Comparison
from bnc_tools.evaluation.validation import Answers, Rows, Task
from bnc_tools.notes import LOGGER
from bnc_tools.tables import labels, pairing, targets
from bnc_tools.tables.columns import Dialect
from bnc_tools.tables.labels import Label, NamedLabels

_ONE_GROUP = (
    "The test rows are all of one group, which cannot show how much groups differ. So there is no "
    "interval, and no key factor."
)


def run(args: Namespace) -> None:
    classifiers = _classifiers(args)
    training = inputs.training(args)
    table = training.table
    train = Rows.of(table)
    order = table.classes if table.ordinal else "nominal"
    decision = decisions.check(inputs.decision(args), table.classes)
    nodes = {*train.X, table.target}  # a fold is given no column that was left out
    arcs = {
        rule: [(parent, child) for parent, child in own if {parent, child} <= nodes]
        for rule, own in training.arcs.items()
    }
    for classifier in classifiers.values():
        classifier.set_params(class_order=order, decision=decision, **arcs)

    if args.test is None:
        if args.group is None and not args.independent:
            _stop_at(leaks.within(table, training.others.values()))
        k = 5 if args.folds is None else args.folds
        splits = validation.folds(train, table.classes, k, args.seed)
    else:
        splits = [(train, _test_rows(args, training, train))]
    classes, ordinal = labels.order([*table.classes, *splits[0][1].y], training.order)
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
    warnings = report.of_neglected(found, args.decision)
    warnings += dict.fromkeys(doubted.values())
    if table.n_recurring and args.test is None:
        warnings.append(
            f"The rows are just {table.n_recurring} cases, which recur. The result holds for those "
            "cases. To judge new ones, keep one row of each."
        )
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
            warning = pairing.mismatch(confusion, comparison.classes, known) or warning
        if warning:
            found[model] = warning
    return found


def _classifiers(args: Namespace) -> dict[str, BNClassifier]:
    """A classifier for each measure. The options are checked before any work."""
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
    """Each task's answers, from this process or from workers, while their progress is shown."""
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


def _stop_at(signs: list[leaks.Sign]) -> None:
    if signs:
        raise ValueError(doubts.of_sign(signs[0], "the result would be too good"))


def _test_rows(args: Namespace, training: Training, train: Rows) -> Rows:
    """The rows of --test, as `bnc predict` would read them."""
    book = encoding.encode(training.table, BNClassifier().max_states).codebook
    table, X = inputs.new_rows(args.test, Dialect(), book)
    true = targets.read_classes(table.find(book.target), book.classes, book.dialect)
    table, y = inputs.with_target(table, true, book.target)
    doubts.check_classes(table, y, book.classes, args.nominal)
    doubts.warn_of_new_classes(table.source, y, book.classes)
    if len({isinstance(label, str) for label in (*book.classes, *y)}) > 1:
        raise ValueError(
            f"{args.test}: column {book.target!r} holds text, but the classes are numbers"
        )
    if args.order is None:
        pairing.check_shared(y, book.classes)

    X = {name: table.columns[column.name] for name, column in X.items()}
    typed = {book.nodes[i]: own for i, own in book.read(X)[1].items()} if X else {}
    groups = None
    if training.group is not None:
        groups = inputs.groups(table.find(training.group))
    elif not args.independent:
        codes = np.unique(y, return_inverse=True)[1]
        groups, _ = grouping.infer([column.index for column in typed.values()], codes)
    test = Rows(typed, NamedLabels(book.target, y), groups)
    if not args.independent:
        pairs = [
            (column, X[name] if name in X else table.find(name))
            for name, column in (training.features | training.others).items()
            if name in X or len(table.matches(name)) == 1
        ]
        _stop_at(leaks.of_test(train, test, pairs, training.group))
    # A model without features still needs a column, to count the rows by.
    return test._replace(X=typed or train.take(np.zeros(len(y), dtype=np.int64)).X)
