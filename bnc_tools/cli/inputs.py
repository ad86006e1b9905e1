"""What the user gave a command, in options and in files, as arguments for the estimator."""

import csv
import warnings
from argparse import Namespace
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bnc_tools.classifier import decisions, grouping, preparation
from bnc_tools.classifier.codebook import Codebook
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.cli import doubts
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import delimited, files, guessing, schema, targets, values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.columns import MAX_FEATURES, Column, Declared, Dialect
from bnc_tools.tables.labels import Label, NamedLabels
from bnc_tools.tables.schema import Schema

# Options


def words(*lists: str | None) -> list[str]:
    """The words of an option's comma-separated lists. One with a comma goes in double quotes."""
    rows = csv.reader("\n".join(filter(None, lists)).splitlines(), skipinitialspace=True)
    return [word.strip() for row in rows for word in row if word.strip()]


def dialect(args: Namespace) -> Dialect:
    return Dialect(
        header=vars(args).get("has_header") or (None if args.header else False),
        separator=delimited.SEPARATORS.get(args.separator, args.separator),
        encoding=args.encoding,
        skip=args.skip,
        decimal={"point": ".", "comma": ","}.get(args.decimal),
        missing=None if args.missing is None else words(*args.missing),
    )


def class_order(args: Namespace, y: list[Label]) -> list[Label] | str | None:
    if args.nominal and args.order is not None:
        raise ValueError("--order and --nominal contradict each other")
    if args.order is None:
        return "nominal" if args.nominal else None
    given = words(args.order)
    if isinstance(y[0], str) or not all(map(values.is_numeral, given)):
        return [*given]
    return [int(x) if x % 1 == 0 and type(y[0]) is int else x for x in map(float, given)]


def classifier(args: Namespace, measure: str | None) -> BNClassifier:
    """The estimator that the options ask for, but for the class order, the arcs and the decision,
    which need the files."""
    if args.alpha is not None and "im_alpha" not in words(args.measure or "im_alpha"):
        raise ValueError(f"--alpha is for im_alpha, and not for --measure {args.measure}")
    takes_alpha = args.alpha is not None and measure in (None, "im_alpha")
    return BNClassifier(
        measure,
        search=args.search,
        start=None if args.start is None else tuple(words(args.start)),
        alpha=_alphas(args.alpha) if takes_alpha else None,
        max_parents=args.max_parents,
        max_candidates=args.max_candidates,
        random_state=args.seed,
        tune=args.tune,
    )


def settings_as_flags(args: Namespace, measures: Iterable[str]) -> str:
    """The options that chose the model, for a report."""
    flags = [f"--measure {','.join(measures)}"]
    flags += ["--no-tune"] * (not args.tune) + ["--independent"] * args.independent
    if args.search != "hill_climb":
        flags.append(f"--search {args.search}")
    for name in ("start", "alpha", "max_parents", "max_candidates"):
        if vars(args)[name] is not None:
            flags.append(f"--{name.replace('_', '-')} {vars(args)[name]}")
    flags += [f"--require {parent} {child}" for parent, child in args.require]
    flags += [f"--forbid {parent} {child}" for parent, child in args.forbid]
    flags += [f"--{name} {columns}" for name in ("ignore", "text") for columns in vars(args)[name]]
    return " ".join([*flags, f"--seed {args.seed}"])


def _alphas(text: str) -> list[float]:
    if not (given := words(text)) or not all(map(values.is_numeral, given)):
        raise ValueError(f"--alpha must be numbers of at least 1, such as 2,4.5; not {text!r}")
    return [int(x) if x.is_integer() else x for x in map(float, given)]


# Files


def decision(args: Namespace) -> decisions.Decision:
    """A rule's name, or the costs in the file of that name. The options that say how to read the
    table help with that file as they would with new rows."""
    path: str = args.decision
    if path in decisions.RULES:
        return path
    if not Path(path).exists():
        raise ValueError(f"--decision must be {', '.join(decisions.RULES)} or a file; not {path!r}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return _costs(path, dialect(args))


def _costs(path: str, of_table: Dialect) -> decisions.Costs:
    table = files.read(path, files.load(path), Dialect(header=True, skip=0, missing=[]), of_table)
    if not table.matches("predicted"):
        raise ValueError(f"{path} must have a column 'predicted', and one for each true class")
    rows = table.columns.pop(table.find("predicted").name).cells
    if len(set(rows)) < len(rows):
        raise ValueError(f"{path} has two rows for one predicted class")
    columns = list(table.columns.values())
    schemas = [Schema("numbers", of_table.decimal)] * len(columns)
    schemas = guessing.adapt(schemas, columns, table.source.dialect.separator)
    costs: decisions.Costs = {x: {} for x in rows}
    for column in schema.read(schemas, columns):
        for x, cost in zip(rows, column.values[column.index].tolist(), strict=True):
            if not np.isnan(cost):
                costs[x][column.name] = cost
    return costs


def read_table(path: str, given: Dialect, model: Codebook | None = None) -> files.Table:
    """A file's table, read as new rows for the model if there is one."""
    with progress(f"reading {path}"):
        if model is None:
            return files.read(path, files.load(path), given)
        return files.read(path, files.load(path), given, model.dialect, model.columns)


class Training(NamedTuple):
    table: preparation.Prepared
    order: list[Label] | str | None  # as the estimator's `class_order`
    arcs: dict[str, list[tuple[str, str]]]  # as its `required` and `forbidden`
    features: dict[str, Column]  # the cells behind the table
    others: dict[str, Column]  # the file's other columns, but the target
    group: str | None


def training(args: Namespace) -> Training:
    table = read_table(args.file, dialect(args))
    target = table.find(args.target).name
    group = None if vars(args).get("group") is None else table.find(args.group).name
    if group == target:
        raise ValueError(f"column {target!r} cannot be both the target and the group")
    ignored = [table.find(name).name for name in words(*args.ignore)]
    names = [k for k in table.columns if k not in {target, group, *ignored, *table.row_names}]
    if not 1 <= len(names) <= MAX_FEATURES:
        raise ValueError(
            f"{args.file} has {len(names)} other columns; it needs 1 to {MAX_FEATURES}"
        )

    def node(name: str) -> str:
        if (found := table.find(name).name) not in (*names, target):
            raise ValueError(f"an arc names {found!r}, which is a group or ignored, and no feature")
        return found

    required, forbidden = (
        [(node(parent), node(child)) for parent, child in vars(args).get(flag, ())]
        for flag in ("require", "forbid")
    )
    for column in map(table.find, words(*args.text)):
        declared: Declared = "codes" if column.declared in ("untyped", "codes") else "text"
        table.columns[column.name] = replace(column, declared=declared)

    listed = words(args.order)
    (found,) = targets.read_labels([table.columns[target]], table.columns.values(), listed)
    if not listed:
        doubts.check_gaps_of_target(table.columns[target], found)
    table, as_read = with_target(table, found, target)
    spelling = values.spellings(as_read)
    y = NamedLabels(target, [spelling[label] for label in as_read])
    doubts.check_classes(table, y, listed, args.nominal)
    if len(set(y)) < 2:
        raise ValueError(f"column {args.target!r} holds only the class {y[0]!r}")

    own_groups = np.arange(len(y)) if vars(args).get("independent") else None
    if group is not None and not (own_groups := groups(table.columns[group])).any():
        raise ValueError(f"{args.file}: column {group!r} has 1 group, and there must be 2 or more")
    order = class_order(args, y)
    X = {name: table.columns[name] for name in names}
    others = {k: column for k, column in table.columns.items() if k not in X and k != target}
    prepared = preparation.prepare(X, y, own_groups, order, required)
    return Training(
        prepared, order, {"required": required, "forbidden": forbidden}, X, others, group
    )


def with_target(
    table: files.Table, y: list[Label | None], name: str
) -> tuple[files.Table, list[Label]]:
    """The rows that have a label, and their labels."""
    has_label = np.array([label is not None for label in y])
    if not has_label.any():
        raise ValueError(f"{table.source.path}: no row has a value in column {name!r}")
    if len(lines := table.source.lines[~has_label, 0]):
        note(f"{len(lines)} row(s) without {name!r} are left out, the first at line {lines[0]}")
    return table.take(np.flatnonzero(has_label)), [label for label in y if label is not None]


def groups(column: Column) -> Ints:
    found = targets.read_words(column)
    if None in found:
        place = column.index[found.index(None)]
        advice = "give it one"
        if spelling := column.items[place]:
            advice += f", or if {spelling!r} is a group, list just the true gaps in --missing"
        raise ValueError(f"{column.where(place)}, and so has no group; {advice}")
    return grouping.read(found, len(found))


def new_rows(
    path: str, given: Dialect, model: Codebook, what_if: bool = False, kept: Collection[str] = ()
) -> tuple[files.Table, dict[str, Column]]:
    """A table that a model is asked about, and its column for each of the model's variables."""
    table = read_table(path, given, model=model)
    read_as = table.source.dialect
    if read_as.header != given.header or (read_as.skip or 0) != (given.skip or 0):
        note(f"{path} is read {_as_flags(read_as)}, by the example of the training file")
    if read_as.header is False:  # by position: just the features, or all of training's columns
        n_columns, width = len(table.columns), model.dialect.width
        are_numbered = all(map(str.isdigit, [*model.columns, model.target]))
        if n_columns == len(model.columns):
            renamed = zip(model.columns, table.columns.values(), strict=True)
            table = table._replace(columns={k: replace(column, name=k) for k, column in renamed})
        elif width not in (None, n_columns) or not are_numbered:
            or_all = f", or all {width} of training" if width else ""
            raise ValueError(
                f"{path} has {n_columns} columns, but without a header it must have the model's "
                f"{len(model.columns)}, in their order{or_all}"
            )
        if given.skip is None and table.source.lines[0, 0] <= (skip := model.dialect.skip or 0):
            note(f"the first lines are read as rows; if they are titles, give --skip {skip}")

    known = model.find_columns(list(table.columns))
    found = dict(zip(known, table.columns.values(), strict=True))
    try:
        X = {
            name: found[name] if name in found else table.find(name)
            for name in model.nodes[:-1]
            if not what_if or name in found or table.matches(name)
        }
    except ValueError as error:
        raise ValueError(f"{error}. It was read {_as_flags(read_as)}") from None
    if what_if:
        placed = [*X.values(), *map(table.find, kept), *map(table.columns.get, table.row_names)]
        others = [c for c, name in zip(table.columns.values(), known, strict=True) if not name]
        model.check_spelling([column.name for column in others if column not in placed], X)
    return table, X


def _as_flags(read_as: Dialect) -> str:
    flags = [f"--separator {k}" for k, v in delimited.SEPARATORS.items() if v == read_as.separator]
    flags += ["--no-header"] * (read_as.header is False)
    flags += [f"--skip {read_as.skip}"] * bool(read_as.skip)
    return f"with {' '.join(flags)}" if flags else "as ARFF"
