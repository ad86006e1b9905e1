"""`bnc evaluate`: a result on held-out rows beside two baselines, and how sure it is."""

import itertools
from argparse import Namespace
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnc_ref import datasets, measures
from bnc_tools.classifier import decisions, folds, parameters, size
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.cli import (
    doubts,
    evaluation_text,
    inputs,
    intervals,
    new_rows,
    options,
    plot,
    report,
    trials,
)
from bnc_tools.cli.inputs import Target, TrainingTable
from bnc_tools.cli.terminal import note
from bnc_tools.cli.trials import BASELINES, Answers, Trial
from bnc_tools.tables import labels

Ints = NDArray[np.int64]


class _HeldOut(NamedTuple):
    """Every held-out row, and each learner's answer for it."""

    classes: list[Any]
    ordinal: bool
    true: Ints
    trial: Ints  # the fold of each row
    groups: Ints | None
    answers: dict[str, Answers]
    warnings: list[str]


def evaluate(args: Namespace) -> None:
    names = _check_options(args)
    table = inputs.training_table(args)
    classes, ordinal = labels.order(table.y, table.order)
    order = classes if ordinal else "nominal"
    classifiers = {name: options.classifier(args, name, order) for name in names}
    decision = decisions.storable(options.decision(args), classes)
    if args.test is None:
        held_out = _cross_validate(args, table, classifiers, decision)
    else:
        held_out = _test(args, table, classifiers, decision)

    facts = _results(held_out, names)
    facts |= {
        "folds": args.folds if args.test is None else None,
        "test": args.test,
        "training_rows": None if args.test is None else len(table.y),
        "group": args.group,
        "groups": None if held_out.groups is None else len(np.unique(held_out.groups)),
        "target": table.y.name,
        "tuned": args.tune,
        "decision": args.decision,
        "settings": options.as_flags(args),
        "warnings": held_out.warnings
        + _neglected(facts["results"], held_out.classes, args.decision),
    }
    try:  # the picture first, since a reader of the text may stop early
        if args.plot:
            posterior = held_out.answers[names[0]].posterior
            plot.draw(args.plot, names[0], facts, posterior, held_out.true, held_out.classes)
    finally:
        text = evaluation_text.text(facts, held_out.classes, held_out.ordinal)
        report.show(args, text, held_out.classes, held_out.ordinal, facts)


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


def _cross_validate(
    args: Namespace, table: TrainingTable, classifiers: dict[str, BNClassifier], decision: Any
) -> _HeldOut:
    classes, ordinal = labels.order(table.y, table.order)
    true = labels.encode(table.y, classes)
    groups = table.groups
    if groups is None:
        fold = datasets.stratified_folds(true, args.folds, seed=args.seed)
    else:
        n_groups = groups.max() + 1
        if not 2 <= args.folds <= n_groups:
            raise ValueError(_too_few_groups(args, n_groups))
        fold = folds.draw(true, groups, args.folds, args.seed)
        if any(len(np.unique(groups[fold != k])) < 2 for k in range(args.folds)):
            raise ValueError(_too_few_groups(args, n_groups))

    def trial(k: int) -> Trial:
        test = fold == k
        return Trial(
            title=f"fold {k + 1}/{args.folds}",
            classifiers=classifiers,
            decision=decision,
            classes=classes,
            X={name: column[~test] for name, column in table.X.items()},
            y=Target(table.y.name, [classes[i] for i in true[~test]]),
            groups=None if groups is None else groups[~test],
            asked={name: column[test] for name, column in table.X.items()},
            true=[classes[i] for i in true[test]],
        )

    _warn_if_large(
        classifiers, args.folds, len(true) - len(true) // args.folds, table, len(classes)
    )
    by_fold = trials.run(map(trial, range(args.folds)), args.jobs)
    in_table_order = np.argsort(np.argsort(fold, kind="stable"))
    answers = {
        name: Answers(
            np.vstack([own[name].posterior for own in by_fold])[in_table_order],
            np.concatenate([own[name].predicted for own in by_fold])[in_table_order],
            [factor for own in by_fold for factor in own[name].factors],
        )
        for name in by_fold[0]
    }
    answers["largest_class"].predicted[:] = np.bincount(true).argmax()
    return _HeldOut(classes, ordinal, true, fold, groups, answers, table.doubts)


def _too_few_groups(args: Namespace, n_groups: int) -> str:
    return (
        f"column {args.group!r} has {n_groups} groups, too few for --folds {args.folds}: each "
        "of 2 or more folds needs a group, and the other folds need 2 groups to learn from"
    )


def _test(
    args: Namespace, table: TrainingTable, classifiers: dict[str, BNClassifier], decision: Any
) -> _HeldOut:
    """Fit as `bnc fit` would, and read the test table as `bnc predict` would. Naive Bayes has the
    same columns as any model, so that table is read, or refused, before the search."""
    known, _ = labels.order(table.y, table.order)
    required = {name for arc in args.require for name in arc}
    like = replace(trials.naive_bayes(table.X, table.y, known, required), reading=table.reading)
    try:
        new = new_rows.read(args.test, {}, like)
    except ValueError:  # such as 1,234 in a file of another kind, which needs --decimal
        if args.decimal is None or args.test == "-":
            raise
        new = new_rows.read(args.test, {"decimal": options.dialect(args)["decimal"]}, like)
    y = new_rows.true_labels(new.table, new.table.find(table.y.name), like)
    rows = inputs.with_target(new.table, y, table.y.name)
    y = [y[i] for i in rows]
    lines = [new.table.lines[i] for i in rows]
    for sentence in doubts.of_new_classes(lines, y, known):
        note(f"{args.test}: {sentence}")
    if len({isinstance(label, str) for label in (*known, *y)}) > 1:
        raise ValueError(
            f"{args.test}: column {table.y.name!r} holds text, but the classes are numbers"
        )
    classes, ordinal = labels.order([*known, *y], table.order)

    groups = None
    warnings = list(table.doubts)
    if args.group is not None:
        name = new.table.find(args.group)
        cells = new.table.select([name], rows)
        groups = inputs.groups(cells, name)
        if shared := set(cells.cells[name]) & table.group_names:
            warnings.append(
                f"{len(shared)} of the test table's groups are in the training table too."
            )

    asked = {name: column[rows] for name, column in new.X.items()}
    _warn_if_large(classifiers, 1, len(table.y), table, len(known))
    trial = Trial(
        "learning", classifiers, decision, known, table.X, table.y, table.groups, asked, y
    )
    (found,) = trials.run([trial], n_jobs=1)
    places = labels.encode(known, classes)
    answers = {
        name: Answers(
            own.posterior @ np.eye(len(classes))[places], places[own.predicted], own.factors
        )
        for name, own in found.items()
    }
    true = labels.encode(y, classes)
    return _HeldOut(classes, ordinal, true, np.zeros_like(true), groups, answers, warnings)


def _warn_if_large(
    classifiers: dict[str, BNClassifier], times: int, n_rows: int, table: TrainingTable, m: int
) -> None:
    fits = [parameters.check(classifier.get_params()) for classifier in classifiers.values()]
    size.warn_if_large(fits * times, n_rows, len(table.X), m)


def _results(held_out: _HeldOut, names: list[str]) -> dict[str, Any]:
    classes, ordinal, true, trial, groups, answers, _ = held_out
    m = len(classes)
    terms = {k: intervals.terms(true, own.predicted, ordinal, groups) for k, own in answers.items()}
    results = {}
    for name, own in answers.items():
        result = report.summary(measures.confusion_matrix(true, own.predicted, m), ordinal, m)
        result["im_interval"] = intervals.of_im(terms[name], groups)
        results[name] = result | _of_posteriors(own.posterior, true, trial)
    for name in names:
        results[name]["key_factors"] = _key_factors(answers[name], int(trial.max()) + 1)
    pairs = [(a, b) for a, b in itertools.combinations(answers, 2) if a in names]
    return {
        "alpha": m,
        "rows": len(true),
        "results": {name: results[name] for name in names},
        "differences": [report.difference(a, b, results, terms, groups) for a, b in pairs],
        "baselines": {name: results[name] for name in BASELINES},
    }


def _key_factors(own: Answers, n_trials: int) -> list[dict[str, Any]]:
    """By importance, but those that never mattered on held-out rows come last."""
    found = []
    for column in dict.fromkeys(factor.column for factor in own.factors):
        uses = [factor for factor in own.factors if factor.column == column]
        found.append(
            {
                "column": column,
                "importance": sum(use.importance for use in uses) / n_trials,
                "folds_used": len(uses),
                "folds_mattered": sum(use.mattered for use in uses),
            }
        )
    return sorted(found, key=lambda factor: (not factor["folds_mattered"], -factor["importance"]))


def _of_posteriors(posterior: Any, true: Ints, trial: Ints) -> dict[str, float | None]:
    """AUC is the mean over the folds, since probabilities from two models do not rank together."""
    parts = [trial == k for k in np.unique(trial)]
    aucs = [measures.auc(true[rows], posterior[rows]) for rows in parts if np.ptp(true[rows])]
    log_loss = -np.log(posterior[range(len(true)), true].clip(1e-15)).mean()
    return {"log_loss": float(log_loss), "auc": float(np.mean(aucs)) if aucs else None}


def _neglected(results: dict[str, Any], classes: list[Any], decision: str) -> list[str]:
    """A class is almost never predicted if that happens under a fifth as often as it is true."""
    found = []
    for measure, result in results.items():
        confusion = np.array(result["confusion"])
        by = f"By {measure}, the" if len(results) > 1 else "The"
        for k in np.flatnonzero(5 * confusion.sum(axis=1) < confusion.sum(axis=0)):
            found.append(
                f"{by} class {report.names(classes)[k]} is almost never predicted: "
                f"{confusion[k, k]} of its {confusion[:, k].sum()} rows are found."
            )
    if found and decision != "balanced":
        found.append("--decision balanced finds more such rows, at a cost in IM and precision.")
    return found
