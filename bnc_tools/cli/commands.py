"""What `bnc fit`, `predict`, `show` and `score` do with a user's table."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from bnc_tools.classifier import decisions, estimator, inference, prediction, storage
from bnc_tools.cli import inputs, report, sheets
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import files, labels, values


def fit(args: Namespace) -> None:
    output, raw = storage.writable(args.output), files.load(args.file)
    if output.exists() and _is_the_table(output, args.file, raw):
        raise ValueError(f"-o {args.output} would overwrite the table")
    X, y, order, reading = inputs.training_table(args, raw)
    with progress("learning"):
        classifier = inputs.classifier(args, args.measure, order)
        classifier.set_params(decision=inputs.decision(args.decision)).fit(X, y)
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
    classifier = estimator.load(args.model)
    model = estimator.fitted_model(classifier)
    decision = classifier.decision if args.decision is None else inputs.decision(args.decision)
    decisions.storable(decision, model.classes)  # refuses a bad one before any work
    table, X, used = inputs.table_to_predict(args, model)
    kept = {name: table.cells[name] for name in map(table.find, inputs.words(*args.keep))}
    with progress(f"predicting {len(table.lines)} rows"):  # the reader has found the gaps
        codes = prediction.encode(replace(model, reading=None), X, args.what_if)
        posterior = inference.posterior(model.network, codes, model.nodes)
        x = decisions.decide(model, posterior, decision)
        columns: dict[str, Any] = {"predicted": [model.classes[i] for i in x]}
        columns |= {
            f"p({values.text(k)})": p for k, p in zip(model.classes, posterior.T, strict=True)
        }
        if args.why:
            cells = [table.cells.get(used.get(name, "")) for name in model.nodes[:-1]]
            changes = prediction.changes(model, codes, posterior, x)
            columns["why"] = _reasons(model.nodes, cells, changes)
    if twice := [name for name in kept if name in columns]:
        raise ValueError(f"--keep names {twice[0]!r}, which the output has already; rename it")
    sheets.write(sys.stdout, kept | columns)


def _reasons(names: list[str], cells: list[Any], changes: Any) -> list[str]:
    """For each row, up to three values that add the most to its class's probability."""
    return [
        "; ".join(
            f"{names[i]} = {cells[i][row] or '(missing)'} ({-change[i]:+.2f})"
            for i in change.argsort(kind="stable")[:3]
            if change[i] <= -0.005
        )
        for row, change in enumerate(changes)
    ]


def show(args: Namespace) -> None:
    print(estimator.load(args.model).export(args.format), end="")


def score(args: Namespace) -> None:
    table = inputs.read_table(args)
    names = table.find(args.true), table.find(args.predicted)
    true, predicted = table.labels(*names, levels=inputs.words(args.order))
    true, predicted = (sheets.unescaped(x, inputs.words(args.order)) for x in (true, predicted))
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
    text = report.text({"value": result}, classes, ordinal, alpha)
    facts = {"alpha": alpha, "rows": len(rows), **result}
    report.show(args, f"{len(rows)} rows\n\n{text}", classes, ordinal, facts)
