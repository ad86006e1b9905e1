"""What `bnc fit`, `predict`, `evaluate` and `score` do with a user's table."""

import json
import os
import sys
import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bnc_ref import datasets, measures
from bnc_tools.classifier import estimator, prediction, storage
from bnc_tools.cli import inputs, report, sheets
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import files, labels, values


def fit(args: Namespace) -> None:
    output, raw = storage.writable(args.output), files.load(args.file)
    if output.exists() and _is_the_table(output, args.file, raw):
        raise ValueError(f"-o {args.output} would overwrite the table")
    X, y, order, reading = inputs.training_table(args, raw)
    with progress(f"learning from {len(y)} rows"):
        classifier = _classifier(args, args.measure, order).fit(X, y)
    model = replace(estimator.fitted_model(classifier), reading=reading)
    storage.write(args.output, model, classifier.get_params())
    counts = ", ".join(f"{label!r}: {y.count(label)}" for label in model.classes)
    note(f"saved {args.output}: {len(y)} rows, {len(classifier.arcs_)} arcs; classes {counts}")


def _is_the_table(output: Path, path: str, raw: bytes) -> bool:
    """A table that comes through a pipe is known by its first line."""
    if path != "-" and Path(path).is_file():
        return os.path.samefile(output, path)
    start = raw[:4096]
    first_line = start[: len(start) - len(start.lstrip().partition(b"\n")[2])]
    with output.open("rb") as file:
        return bool(first_line) and file.read(len(first_line)) == first_line


def predict(args: Namespace) -> None:
    model = estimator.fitted_model(estimator.load(args.model))
    table, X = inputs.table_to_predict(args, model)
    with progress(f"predicting {len(table.lines)} rows"):  # the reader has found the gaps
        posterior = prediction.posterior(replace(model, reading=None), X, args.what_if)
    header = ["predicted", *(f"p({values.text(label)})" for label in model.classes)]
    sheets.write(sys.stdout, header, [prediction.likeliest(model, posterior), *posterior.T])


def show(args: Namespace) -> None:
    print(estimator.load(args.model).export(args.format), end="")


def evaluate(args: Namespace) -> None:
    if not (names := inputs.words(args.measure)):
        raise ValueError("--measure names no measure")
    for measure in names:
        measures.bounds(measure, 2)  # checks the name before any work
    X, y, order, _ = inputs.training_table(args)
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
        confusion = labels.cross(y, predicted.tolist(), classes).confusion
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
    predicted = sheets.unescaped(predicted, true)
    rows = inputs.with_target(table, true, args.true)
    if lacking := [i for i in rows if predicted[i] is None]:
        raise ValueError(f"{args.file}: line {table.lines[lacking[0]]} has no prediction")
    true, predicted = [true[i] for i in rows], [predicted[i] for i in rows]
    classes, ordinal, confusion = labels.cross(true, predicted, inputs.class_order(args, true))
    if len(classes) < 2:
        raise ValueError(f"the only class is {classes[0]!r}; name the others with --order")
    alpha = len(classes) if args.alpha is None else args.alpha
    result = report.summary(confusion, ordinal, alpha)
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


def _print(
    args: Namespace, head: str, titled: Any, facts: Any, classes: Any, ordinal: bool, alpha: float
) -> None:
    if not args.json:
        print(head + report.text(titled, classes, ordinal, alpha))
        return
    if not ordinal and not args.nominal:
        note(labels.NOMINAL)
    print(json.dumps({"classes": classes, "ordinal": ordinal, "alpha": alpha, **facts}))
