"""What `bnc fit`, `predict`, `evaluate` and `score` do with a user's table."""

import csv
import json
import os
import re
import sys
import warnings
from argparse import Namespace
from typing import Any

import numpy as np

from bnc_ref import datasets, measures
from bnc_tools.classifier import estimator, prediction, storage
from bnc_tools.cli import inputs, report
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import frames, labels


def fit(args: Namespace) -> None:
    output = storage.writable(args.output)
    if output.exists() and args.file != "-" and os.path.samefile(output, args.file):
        raise ValueError(f"-o {args.output} would overwrite the table")
    X, y, order = inputs.training_table(args)
    with progress(f"learning from {len(y)} rows"):
        classifier = _classifier(args, args.measure, order).fit(X, y)
    classifier.save(output)
    classes = estimator.fitted_model(classifier).classes
    counts = ", ".join(f"{label!r}: {y.count(label)}" for label in classes)
    note(f"saved {args.output}: {len(y)} rows, {len(classifier.arcs_)} arcs; classes {counts}")


def predict(args: Namespace) -> None:
    model, table = estimator.fitted_model(estimator.load(args.model)), inputs.read_table(args)
    if not args.header:  # by position, with the target's column or without it
        by_number = all(name.isdigit() for name in [*model.columns, model.target])
        if len(table.cells) == len(model.columns):
            table.cells = dict(zip(model.columns, table.cells.values(), strict=True))
        elif not by_number:
            raise ValueError(
                f"{args.file} has {len(table.cells)} columns, but without a header it must have "
                f"the model's {len(model.columns)}, in their order"
            )
    used = {
        table.find(variable.name): variable
        for variable in model.variables
        if not args.what_if or table.matches(variable.name)
    }
    # The other columns go along unread, so that a what-if query can name the stray ones.
    X: dict[str, Any] = {k: v for k, v in table.cells.items() if k not in used}
    table = table.select(list(used), range(len(table.lines)))
    for name, variable in used.items():
        is_text = variable.kind == "text"
        X[variable.name] = table.text(name, variable.values) if is_text else table.numbers(name)
    table.note_gaps()
    with progress(f"predicting {len(table.lines)} rows"):
        posterior = prediction.posterior(model, X, args.what_if)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["predicted", *(f"p({frames.text(label)})" for label in model.classes)])
    for label, row in zip(
        prediction.likeliest(model, posterior).tolist(), posterior.tolist(), strict=True
    ):
        writer.writerow([_as_cell(label), *row])


def show(args: Namespace) -> None:
    print(estimator.load(args.model).export(args.format), end="")


def evaluate(args: Namespace) -> None:
    if not (names := inputs.words(args.measure)):
        raise ValueError("--measure names no measure")
    for measure in names:
        measures.bounds(measure, 2)  # checks the name before any work
    X, y, order = inputs.training_table(args)
    classes, ordinal = labels.order(y, order)
    folds = datasets.stratified_folds(labels.encode(y, classes), args.folds, seed=args.seed)
    results, alpha, unseen = {}, len(classes), False
    for measure in names:
        predicted = np.empty(len(y), dtype=object)
        for k in range(args.folds):
            train, test = ({name: X[name][rows] for name in X} for rows in (folds != k, folds == k))
            known = inputs.Target(y.name, [y[i] for i in np.flatnonzero(folds != k)])
            if len(set(known)) == 1:  # the only row of the only other class is held out
                predicted[folds == k] = known[0]
                continue
            with progress(f"{measure}: fold {k + 1} of {args.folds}"):
                classifier = _classifier(args, measure, classes if ordinal else "nominal")
                classifier.fit(train, known)
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always")
                    predicted[folds == k] = classifier.predict(test).tolist()
            unseen |= bool(caught)
        confusion = labels.confusion(y, predicted.tolist(), classes)
        results[measure] = report.summary(confusion, ordinal, alpha)
    if unseen:
        note("some held-out values were not in their training folds, and were summed out")
    titled = {f"by {measure}": result for measure, result in results.items()}
    head = f"{len(y)} rows, {args.folds}-fold cross-validation\n\n"
    facts = {"rows": len(y), "folds": args.folds, "results": results}
    _print(args, head, titled, facts, classes, ordinal, alpha)


def score(args: Namespace) -> None:
    table = inputs.read_table(args)
    names = table.find(args.true), table.find(args.predicted)
    true, predicted = table.labels(*names, levels=inputs.words(args.order))
    unescaped = {_as_cell(label): label for label in set(true) if isinstance(label, str)}
    predicted = [unescaped.get(label, label) for label in predicted]
    rows = inputs.with_target(table, true, args.true)
    if lacking := [i for i in rows if predicted[i] is None]:
        raise ValueError(f"{args.file}: line {table.lines[lacking[0]]} has no prediction")
    true, predicted = [true[i] for i in rows], [predicted[i] for i in rows]
    classes, ordinal = labels.order(true + predicted, inputs.class_order(args, true))
    if len(classes) < 2:
        raise ValueError(f"the only class is {classes[0]!r}; name the others with --order")
    alpha = len(classes) if args.alpha is None else args.alpha
    result = report.summary(labels.confusion(true, predicted, classes), ordinal, alpha)
    facts = {"rows": len(rows), **result}
    _print(args, f"{len(rows)} rows\n\n", {"value": result}, facts, classes, ordinal, alpha)


def _classifier(args: Namespace, measure: str, order: Any) -> estimator.BNClassifier:
    return estimator.BNClassifier(
        measure,
        class_order=order,
        search=args.search,
        required=args.require,
        forbidden=args.forbid,
        max_parents=args.max_parents,
        random_state=args.seed,
    )


def _as_cell(label: Any) -> str:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    text = frames.text(label)
    runs = re.match(r"'*\s*[-=+@\t\r]", text) and not re.fullmatch(r"-[\d.]+(e[-+]\d+)?", text)
    return f"'{text}" if runs else text


def _print(
    args: Namespace, head: str, titled: Any, facts: Any, classes: Any, ordinal: bool, alpha: float
) -> None:
    if not args.json:
        print(head + report.text(titled, classes, ordinal, alpha))
        return
    if not ordinal and not args.nominal:
        note(labels.NOMINAL)
    print(json.dumps({"classes": classes, "ordinal": ordinal, "alpha": alpha, **facts}))
