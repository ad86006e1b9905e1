"""From a command's arguments to the table that they name."""

import csv
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from bnc_tools.classifier import decisions, estimator, prediction
from bnc_tools.classifier.model import Model
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import delimited, files, labels, values

_NOTED = {"skip": "--skip {}", "encoding": "--encoding {}", "header": "--no-header"}


class Target(list[Any]):
    """Labels with their column's name, as a pandas Series has."""

    def __init__(self, name: str, values: list[Any]) -> None:
        super().__init__(values)
        self.name = name


def _options(args: Namespace) -> dict[str, Any]:
    """The fields of a `files.Dialect` that the user gave."""
    given = {
        "header": True if vars(args).get("has_header") else None if args.header else False,
        "separator": delimited.SEPARATORS.get(args.separator, args.separator),
        "decimal": {"point": ".", "comma": ","}.get(args.decimal),
        "encoding": args.encoding,
        "missing": None if args.missing is None else words(*args.missing),
        "skip": args.skip,
    }
    return {name: value for name, value in given.items() if value is not None}


def read_table(args: Namespace, raw: bytes | None = None) -> files.Table:
    with progress(f"reading {args.file}"):
        return files.read(args.file, files.Dialect(**_options(args)), note, raw)


def training_table(
    args: Namespace, raw: bytes | None = None
) -> tuple[dict[str, Any], Target, Any, dict[str, Any]]:
    """The features, the labels, their order, and how the file was read."""
    table = read_table(args, raw)
    skip = [table.find(name) for name in (args.target, *words(*args.ignore))]
    names = [name for name in table.cells if name not in (*skip, *table.row_names)]
    if not 1 <= len(names) <= estimator.MAX_COLUMNS:
        limit = estimator.MAX_COLUMNS
        raise ValueError(f"{args.file} has {len(names)} other columns; it needs 1 to {limit}")
    for arc in (*vars(args).get("require", ()), *vars(args).get("forbid", ())):
        arc[:] = map(table.find, arc)
    (y,) = table.labels(skip[0], levels=words(args.order))
    rows = with_target(table, y, skip[0])
    spelling = values.spellings(y[i] for i in rows)
    y, table = Target(skip[0], [spelling[y[i]] for i in rows]), table.select(names, rows)
    order = class_order(args, y)
    labels.order(y, order)  # refuses a bad order, or too many classes, before any work
    if len(set(y)) < 2:
        raise ValueError(f"column {args.target!r} holds only the class {y[0]!r}")
    with progress(f"reading {args.file}"):
        X = {name: table.typed(name) for name in names}
    table.note_gaps()
    reading = _options(args) | {"marks": table.all_marks()}
    reading.pop("decimal", None)  # it is in the marks
    if table.dialect.separator:
        reading["separator"] = table.dialect.separator
    return X, y, order, reading


def table_to_predict(args: Namespace, model: Model) -> tuple[files.Table, Any, dict[str, str]]:
    """The whole table, the model's columns, and their names in the table. It is read as the
    training file was, but for the options given now; or afresh, if that finds no such columns."""
    raw, given, reading = files.load(args.file), _options(args), dict(model.reading or {})
    marks = reading.pop("marks", {})
    attempts = [reading | given, {k: reading[k] for k in reading.keys() & {"missing"}} | given]
    if "skip" in reading and attempts[0].get("header") is False:  # a title and a row look alike
        attempts.insert(0, {k: reading[k] for k in reading.keys() - {"skip"}} | given)
    for options in attempts:
        notes: list[str] = []
        try:
            with progress(f"reading {args.file}"):
                table = files.read(args.file, files.Dialect(**options), notes.append, raw)
            used = _find_columns(table, model, args.what_if)
        except ValueError as error:
            if options != attempts[-1]:
                continue
            if not (args.what_if and isinstance(error, delimited.NoRows)):
                raise
            return files.Table(args.file, {}, [1], files.Dialect(), {}, note, []), {}, {}
        else:
            if used or options == attempts[-1]:
                break
    if flags := [_NOTED[k].format(options[k]) for k in _NOTED if k in options and k not in given]:
        note(f"read as the training file was, with {' and '.join(flags)}")
    for message in notes:
        note(message)
    table.note = note
    if table.dialect.separator != reading.get("separator"):  # it comes from another program
        marks = {}
    return table, _model_columns(table, used, model, marks, args.what_if), used


def _find_columns(table: files.Table, model: Model, what_if: bool) -> dict[str, str]:
    """The table's name for each variable of the model."""
    if not table.dialect.header:  # by position, with the target's column or without it
        if len(table.cells) == len(model.columns):
            table.cells = dict(zip(model.columns, table.cells.values(), strict=True))
        elif not all(name.isdigit() for name in [*model.columns, model.target]):
            raise ValueError(
                f"{table.path} has {len(table.cells)} columns, but without a header it must have "
                f"the model's {len(model.columns)}, in their order"
            )
    found = dict(zip(prediction.find_columns(model, [*table.cells]), table.cells, strict=True))
    return {
        name: found[name] if name in found else table.find(name)
        for name in model.nodes[:-1]
        if not what_if or name in found or table.matches(name)
    }


def _model_columns(
    table: files.Table, used: dict[str, str], model: Model, marks: dict[str, str], what_if: bool
) -> dict[str, Any]:
    others = [name for name in table.cells if name not in used.values()]
    found = prediction.find_columns(model, others)
    if what_if and (stray := [k for k, name in zip(others, found, strict=True) if not name]):
        note(f"the model has no column(s) {', '.join(map(repr, sorted(stray)))}")
    table = table.select(list(used.values()), range(len(table.lines)))
    numeric = [v.name for v in model.variables if v.kind != "text" and not v.unit]
    table.adopt({used[name]: marks[name] for name in numeric if name in used and name in marks})
    X = dict.fromkeys(model.columns, np.full(len(table.lines), np.nan))
    for variable in (v for v in model.variables if v.name in used):
        name, levels = used[variable.name], variable.values if variable.kind == "text" else ()
        X[variable.name] = (
            table.numbers(name) if variable.name in numeric else table.text(name, levels)
        )
    table.note_gaps()
    return X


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
    if isinstance(y[0], str) or not all(map(values.is_numeral, given)):
        return given
    return [int(x) if x % 1 == 0 and type(y[0]) is int else x for x in map(float, given)]


def classifier(args: Namespace, measure: str, order: Any) -> estimator.BNClassifier:
    model = estimator.BNClassifier(
        measure,
        class_order=order,
        search=args.search,
        required=args.require,
        forbidden=args.forbid,
        max_parents=args.max_parents,
        max_candidates=args.max_candidates,
        random_state=args.seed,
        tune=args.tune,
    )
    if args.start is not None:
        if args.search != "hill_climb":
            raise ValueError(f"--start is for hill climbing, and not for --search {args.search}")
        model.set_params(start=tuple(words(args.start)))
    if args.alpha is not None:
        if "im_alpha" not in words(args.measure):
            raise ValueError(f"--alpha is for im_alpha, and not for --measure {args.measure}")
        model.set_params(alpha=_alphas(args.alpha) if measure == "im_alpha" else None)
    return model


def _alphas(text: str) -> list[float]:
    if not (given := words(text)) or not all(map(values.is_numeral, given)):
        raise ValueError(f"--alpha must be numbers of at least 1, such as 2,4.5; not {text!r}")
    return [int(x) if x.is_integer() else x for x in map(float, given)]


def decision(word: str) -> Any:
    """A rule's name, or the costs in the file of that name."""
    if word in decisions.RULES:
        return word
    if not Path(word).exists():
        raise ValueError(f"--decision must be {', '.join(decisions.RULES)} or a file; not {word!r}")
    table = files.read(word, files.Dialect(skip=0, missing=()), lambda _: None)
    if not table.matches("predicted"):
        raise ValueError(f"{word} must have a column 'predicted', and one for each true class")
    rows = table.cells.pop(table.find("predicted"))
    if len(set(rows)) < len(rows):
        raise ValueError(f"{word} has two rows for one predicted class")
    costs = {true: table.numbers(true).tolist() for true in table.cells}
    return {x: {y: costs[y][i] for y in costs if table.cells[y][i]} for i, x in enumerate(rows)}


def words(*lists: str | None) -> list[str]:
    """Of an option's comma-separated lists. A word with a comma goes in double quotes."""
    rows = csv.reader("\n".join(filter(None, lists)).splitlines(), skipinitialspace=True)
    return [word.strip() for row in rows for word in row if word.strip()]
