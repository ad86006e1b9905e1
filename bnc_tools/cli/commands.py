"""What `bnc fit`, `predict` and `show` do."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bnc_tools.classifier import decisions, estimator, inference, prediction, storage
from bnc_tools.classifier.model import Model
from bnc_tools.cli import inputs, new_rows, options, sheets
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import files, values, writing
from bnc_tools.tables.arrays import Floats


def fit(args: Namespace) -> None:
    output = writing.writable(args.output)
    raw = files.load(args.file)
    if output.exists() and _is_the_table(output, args.file, raw):
        raise ValueError(f"-o {args.output} would overwrite the table")
    if output.exists() and os.path.exists(args.decision) and output.samefile(args.decision):
        raise ValueError(f"-o {args.output} would overwrite the costs")
    table = inputs.training_table(args, raw)
    rows = table.rows
    for sentence in table.doubts:
        note(sentence)
    classifier = options.classifier(args, args.measure, table.order)
    classifier.set_params(decision=options.decision(args))
    with progress("learning"):
        classifier.fit(rows.X, rows.y, rows.groups)
    model = replace(estimator.fitted_model(classifier), reading=table.reading)
    storage.write(args.output, model, classifier.get_params())
    counts = ", ".join(f"{label!r}: {rows.y.count(label)}" for label in model.classes)
    note(f"saved {args.output}: {len(rows.y)} rows, {len(classifier.arcs_)} arcs; classes {counts}")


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
    given = classifier.decision if args.decision is None else options.decision(args)
    decision = decisions.check(given, model.classes)
    new = new_rows.read(args.file, options.dialect(args), model, args.what_if)
    table = new.table
    names = sheets.class_names(model.classes)
    kept = {name: _kept(table, name, model) for name in map(table.find, options.words(*args.keep))}
    with progress(f"predicting {len(table.lines)} rows"):  # the reader has found the gaps
        codes = prediction.encode(replace(model, reading=None), new.X, args.what_if)
        posterior = inference.posterior(model.network, codes, model.nodes)
        x = decisions.decide(model, posterior, decision)
        columns: dict[str, list[str] | Floats] = {"predicted": [names[model.classes[i]] for i in x]}
        for name, probabilities in zip(names.values(), posterior.T, strict=True):
            columns[f"p({name})"] = probabilities
        if args.why:
            cells = [table.cells.get(new.used.get(name, ""), []) for name in model.nodes[:-1]]
            changes = prediction.changes(model, codes, posterior, x)
            columns["why"] = _reasons(model.nodes, cells, changes)
    if twice := [name for name in kept if name in columns]:
        raise ValueError(f"--keep names {twice[0]!r}, which the output has already; rename it")
    if others := int((x != decisions.decide(model, posterior, "likeliest")).sum()):
        rule = f"the decision rule {decision!r}" if isinstance(decision, str) else "the costs"
        note(f"in {others} of {len(x)} rows, {rule} chose a class that is not the likeliest")
    sheets.write(sys.stdout, kept | columns)


def _kept(table: files.Table, name: str, model: Model) -> list[str]:
    """A column's cells. The target's are spelled as the predictions are, and its gaps are empty."""
    if table.matches(model.target) != [name]:
        return table.cells[name]
    try:
        true = new_rows.true_labels(replace(table, note=lambda _: None), name, model)
    except ValueError:  # the predictions do not need that column
        return table.cells[name]
    names = sheets.class_names(model.classes)
    return ["" if label is None else names.get(label, values.text(label)) for label in true]


def _reasons(names: list[str], cells: list[list[str]], changes: Floats) -> list[str]:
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
