"""From a command's arguments to the table that they name."""

import csv
from argparse import Namespace
from typing import Any

from bnc_tools.classifier import estimator
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import delimited, files, frames, labels


class Target(list[Any]):
    """Labels with their column's name, as a pandas Series has."""

    def __init__(self, name: str, values: list[Any]) -> None:
        super().__init__(values)
        self.name = name


def read_table(args: Namespace) -> files.Table:
    dialect = files.Dialect(
        args.header,
        delimited.SEPARATORS.get(args.separator, args.separator),
        {"point": ".", "comma": ","}.get(args.decimal),
        args.encoding,
        None if args.missing is None else words(*args.missing),
        args.skip,
    )
    with progress(f"reading {args.file}"):
        return files.read(args.file, dialect, note)


def training_table(args: Namespace) -> tuple[dict[str, Any], Target, Any]:
    table = read_table(args)
    skip = [table.find(name) for name in (args.target, *words(*args.ignore))]
    names = [name for name in table.cells if name not in skip]
    if not 1 <= len(names) <= estimator.MAX_COLUMNS:
        limit = estimator.MAX_COLUMNS
        raise ValueError(f"{args.file} has {len(names)} other columns; it needs 1 to {limit}")
    for arc in (*vars(args).get("require", ()), *vars(args).get("forbid", ())):
        arc[:] = map(table.find, arc)
    (y,) = table.labels(skip[0], levels=words(args.order))
    rows = with_target(table, y, skip[0])
    y, table = Target(skip[0], [y[i] for i in rows]), table.select(names, rows)
    order = class_order(args, y)
    labels.order(y, order)  # refuses a bad order, or too many classes, before any work
    if len(set(y)) < 2:
        raise ValueError(f"column {args.target!r} holds only the class {y[0]!r}")
    with progress(f"reading {args.file}"):
        X = {name: table.typed(name) for name in names}
    table.note_gaps()
    return X, y, order


def with_target(table: files.Table, y: list[Any], name: str) -> list[int]:
    lacking = [line for line, label in zip(table.lines, y, strict=True) if label is None]
    if len(lacking) == len(y):
        raise ValueError(f"{table.path}: no row has a value in column {name!r}")
    if lacking:
        note(f"{len(lacking)} row(s) without {name!r} are left out, the first at line {lacking[0]}")
    return [i for i, label in enumerate(y) if label is not None]


def class_order(args: Namespace, y: list[Any]) -> Any:
    if args.nominal and args.order is not None:
        raise ValueError("--order and --nominal contradict each other")
    if args.order is None:
        return "nominal" if args.nominal else None
    given = words(args.order)
    if isinstance(y[0], str) or not all(map(frames.is_numeral, given)):
        return given
    return [int(x) if x % 1 == 0 and type(y[0]) is int else x for x in map(float, given)]


def words(*lists: str | None) -> list[str]:
    """Of an option's comma-separated lists. A word with a comma goes in double quotes."""
    rows = csv.reader("\n".join(filter(None, lists)).splitlines(), skipinitialspace=True)
    return [word.strip() for row in rows for word in row if word.strip()]
