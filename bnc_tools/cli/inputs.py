"""The table that a command learns from."""

from argparse import Namespace
from dataclasses import dataclass

from bnc_tools.classifier import folds, size
from bnc_tools.cli import doubts, options
from bnc_tools.cli.terminal import note, progress
from bnc_tools.evaluation import leaks
from bnc_tools.evaluation.tasks import Rows
from bnc_tools.tables import files, labels, values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.labels import Label, NamedLabels
from bnc_tools.tables.reading import Reading


@dataclass(frozen=True)
class TrainingTable:
    rows: Rows
    order: list[Label] | str | None  # as the estimator's `class_order`
    classes: list[Label]
    ordinal: bool
    reading: Reading
    cells: dict[str, list[str]]  # of every column but the target
    group: str | None
    doubts: list[str]  # that the rows are independent


def read_table(args: Namespace, raw: bytes | None = None) -> files.Table:
    with progress(f"reading {args.file}"):
        return files.read(args.file, files.Dialect(**options.dialect(args)), note, raw)


def training_table(args: Namespace, raw: bytes | None = None) -> TrainingTable:
    whole = read_table(args, raw)
    target = whole.find(args.target)
    group = None if vars(args).get("group") is None else whole.find(args.group)
    if group == target:
        raise ValueError(f"column {target!r} cannot be both the target and the group")
    unused = {target, group, *map(whole.find, options.words(*args.ignore)), *whole.row_names}
    names = [name for name in whole.cells if name not in unused]
    if not 1 <= len(names) <= size.MAX_COLUMNS:
        limit = size.MAX_COLUMNS
        raise ValueError(f"{args.file} has {len(names)} other columns; it needs 1 to {limit}")
    for arc in (*vars(args).get("require", ()), *vars(args).get("forbid", ())):
        arc[:] = map(whole.find, arc)
        if idle := [name for name in arc if name in unused - {target}]:
            raise ValueError(
                f"an arc names {idle[0]!r}, which is a group or ignored, and no feature"
            )

    (found,) = whole.labels(target, levels=options.words(args.order))
    rows, as_read = with_target(whole, found, target)
    spelling = values.spellings(as_read)
    y = NamedLabels(target, [spelling[label] for label in as_read])
    whole = whole.select(list(whole.cells), rows)
    for sentence in doubts.of_stray_rows(whole, y):
        note(sentence)
    order = options.class_order(args, y)
    classes, ordinal = labels.order(y, order)
    if len(set(y)) < 2:
        raise ValueError(f"column {args.target!r} holds only the class {y[0]!r}")
    size.check(len(y), len(names), len(classes))

    table = whole.select(names, range(len(rows)))
    with progress(f"reading {args.file}"):
        X = {name: table.typed(name) for name in names}
    table.note_gaps()
    given = options.dialect(args)
    reading = Reading(
        header=given.get("header"),
        separator=table.dialect.separator,
        encoding=given.get("encoding"),
        missing=given.get("missing"),
        skip=given.get("skip"),
        marks=table.all_marks(),
    )
    cells = {name: column for name, column in whole.cells.items() if name != target}
    of_independence = []
    if group is None:
        of_independence = doubts.of_independence(leaks.find(cells, names, y))
    return TrainingTable(
        rows=Rows(X, y, None if group is None else groups(whole, group)),
        order=order,
        classes=classes,
        ordinal=ordinal,
        reading=reading,
        cells=cells,
        group=group,
        doubts=of_independence,
    )


def with_target(
    table: files.Table, y: list[Label | None], name: str
) -> tuple[list[int], list[Label]]:
    """The rows that have a label, and their labels."""
    lacking = [line for line, label in zip(table.lines, y, strict=True) if label is None]
    if len(lacking) == len(y):
        raise ValueError(f"{table.path}: no row has a value in column {name!r}")
    if lacking:
        note(f"{len(lacking)} row(s) without {name!r} are left out, the first at line {lacking[0]}")
    labelled = {i: label for i, label in enumerate(y) if label is not None}
    return list(labelled), list(labelled.values())


def groups(table: files.Table, name: str, least: int = 2) -> Ints:
    cells = table.text(name).tolist()
    if None in cells:
        row = cells.index(None)
        advice = "give it one"
        if spelling := table.cells[name][row]:
            advice += f", or if {spelling!r} is a group, list just the true gaps in --missing"
        line = table.lines[row]
        raise ValueError(f"{table.path}: line {line} has no group in column {name!r}; {advice}")
    if len(set(cells)) < least:
        raise ValueError(f"{table.path}: column {name!r} has 1 group, and there must be 2 or more")
    return folds.number_groups(cells)
