"""What `bnc fit`, `predict`, `show` and `score` do with a user's table."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bnc_ref import measures
from bnc_tools.classifier import decisions, estimator, inference, prediction, storage
from bnc_tools.classifier.model import Model
from bnc_tools.cli import doubts, inputs, intervals, new_rows, options, report, sheets
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import files, labels, values, writing


def fit(args: Namespace) -> None:
    output = writing.writable(args.output)
    raw = files.load(args.file)
    if output.exists() and _is_the_table(output, args.file, raw):
        raise ValueError(f"-o {args.output} would overwrite the table")
    if output.exists() and os.path.exists(args.decision) and output.samefile(args.decision):
        raise ValueError(f"-o {args.output} would overwrite the costs")
    table = inputs.training_table(args, raw)
    for sentence in table.doubts:
        note(sentence)
    classifier = options.classifier(args, args.measure, table.order)
    classifier.set_params(decision=options.decision(args))
    with progress("learning"):
        classifier.fit(table.X, table.y, table.groups)
    model = replace(estimator.fitted_model(classifier), reading=table.reading)
    storage.write(args.output, model, classifier.get_params())
    counts = ", ".join(f"{label!r}: {table.y.count(label)}" for label in model.classes)
    note(
        f"saved {args.output}: {len(table.y)} rows, {len(classifier.arcs_)} arcs; classes {counts}"
    )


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
    decision = classifier.decision if args.decision is None else options.decision(args)
    decisions.storable(decision, model.classes)  # refuses a bad one before any work
    table, X, used = new_rows.read(args.file, options.dialect(args), model, args.what_if)
    names = sheets.class_names(model.classes)
    kept = {name: _kept(table, name, model) for name in map(table.find, options.words(*args.keep))}
    with progress(f"predicting {len(table.lines)} rows"):  # the reader has found the gaps
        codes = prediction.encode(replace(model, reading=None), X, args.what_if)
        posterior = inference.posterior(model.network, codes, model.nodes)
        x = decisions.decide(model, posterior, decision)
        columns: dict[str, Any] = {"predicted": [names[model.classes[i]] for i in x]}
        for name, probabilities in zip(names.values(), posterior.T, strict=True):
            columns[f"p({name})"] = probabilities
        if args.why:
            cells = [table.cells.get(used.get(name, "")) for name in model.nodes[:-1]]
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
    names = [table.find(args.true), table.find(args.predicted)]
    true, predicted = sheets.read_labels(table, names, options.words(args.order))
    rows = inputs.with_target(table, true, args.true)
    if lacking := [i for i in rows if predicted[i] is None]:
        raise ValueError(f"{args.file}: line {table.lines[lacking[0]]} has no prediction")
    true = [true[i] for i in rows]
    table = table.select(list(table.cells), rows)
    listed = sheets.listed_classes(table, names[1])
    if listed:
        stray = doubts.of_new_classes(table.lines, true, listed)
    else:
        stray = doubts.of_stray_rows(table.select(names, range(len(rows))), true)
    for sentence in stray:
        note(sentence)
    paired = labels.pair(true, [predicted[i] for i in rows], options.class_order(args, true))
    classes, ordinal, y, x = paired
    if len(classes) < 2:
        raise ValueError(f"the only class is {classes[0]!r}; name the others with --order")

    if ordinal and args.order is None and len(listed) > len(classes):
        note("some of the model's classes are in no row; give --order, to keep their places")

    alpha = len(classes) if args.alpha is None else args.alpha
    titles = {"predicted": "of the predictions", "largest_class": "largest class"}
    results = {}
    terms = {}
    for name, answers in zip(titles, (x, np.full_like(y, np.bincount(y).argmax())), strict=True):
        confusion = measures.confusion_matrix(y, answers, len(classes))
        terms[name] = intervals.terms(y, answers, ordinal)
        results[name] = report.summary(confusion, ordinal, alpha)
        results[name]["im_interval"] = intervals.of_im(terms[name])
    own, baseline = results.values()
    gap = report.difference("predicted", "largest_class", results, terms)

    im = f"{report.number(own['measures']['im'])} ({report.between(own['im_interval'])})"
    parts = [
        f"{len(rows)} rows",
        "Lower IM is better. The rows are taken to be independent.\n"
        f"IM, with its 95% interval, is {im}.\n{report.verdict(gap, titles)}",
        f"value\n{report.matrix(own, classes)}",
        report.all_measures({"value": own, "largest class": baseline}, ordinal, alpha),
    ]
    facts = {"alpha": alpha, "rows": len(rows), **own}
    facts |= {"baselines": {"largest_class": baseline}, "differences": [gap]}
    report.show(args, "\n\n".join(parts), classes, ordinal, facts)
