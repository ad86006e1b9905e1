"""A table that a model is asked about, read with the help of what the model remembers.

One rule holds for every remembered option: it is a help, and never an order. The file is read
with the options, and if that does not fit the model, without some of them. The best fit counts.

- Remembered spellings of a gap are added to the usual ones.
- A remembered encoding is first tried only on a file that is not UTF-8. Of the encodings tried,
  the one that gives the most known values counts.
- The decimal marks are dropped if the file has another separator, and, with a note, if a column
  plainly has the other mark.
"""

import itertools
import math
import operator
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from bnc_tools.classifier import prediction
from bnc_tools.classifier.model import Model
from bnc_tools.cli.terminal import note, progress
from bnc_tools.tables import delimited, files, numerals, values
from bnc_tools.tables.arrays import Values
from bnc_tools.tables.files import DialectOptions
from bnc_tools.tables.labels import Label
from bnc_tools.tables.reading import Reading

_FLAGS = {"skip": "--skip {}", "encoding": "--encoding {}", "header": "--no-header"}


class NewRows(NamedTuple):
    table: files.Table  # all of it
    X: dict[str, Values]  # the model's columns
    used: dict[str, str]  # for each variable that the table has, its name there


class _Attempt(NamedTuple):
    remembered: DialectOptions  # the options that were used
    outcome: NewRows | ValueError
    n_columns: int  # of the model's, that were found; -1 if the reading failed before that
    n_unknown: float  # distinct values that the model does not know; infinite for an error
    notes: list[str]

    @property
    def succeeded(self) -> bool:
        return isinstance(self.outcome, NewRows)

    @property
    def flags(self) -> str:
        used = [
            flag.format(self.remembered.get(k))
            for k, flag in _FLAGS.items()
            if k in self.remembered
        ]
        return " and ".join(used)


def read(path: str, given: DialectOptions, model: Model, what_if: bool = False) -> NewRows:
    """The `given` options override the remembered ones."""
    raw = files.load(path)
    reading = model.reading or Reading()
    gaps = () if "missing" in given else reading.missing or ()
    dialect = files.Dialect(**given, also_missing=gaps)
    layout: list[DialectOptions] = []
    if reading.header is not None and "header" not in given:
        layout.append({"header": reading.header})
    if reading.separator is not None and "separator" not in given:
        layout.append({"separator": reading.separator})
    if reading.skip is not None and "skip" not in given:
        layout.append({"skip": reading.skip})
    has_header = given.get("header", reading.header) is not False
    encodings: list[DialectOptions] = [{}]
    if reading.encoding and "encoding" not in given:  # a wrong one can do harm unseen
        encodings = [{"likely_encoding": reading.encoding}, {"encoding": reading.encoding}, {}]

    attempts: list[_Attempt] = []  # the best for each layout
    for remembered in _choices(layout, has_header):
        was_read = any(attempt.n_columns > 0 and attempt.succeeded for attempt in attempts)
        if was_read and "skip" in remembered and not has_header:
            break
        tries = []
        for encoding in encodings:
            tries.append(_attempt(path, raw, dialect, remembered | encoding, model, what_if))
            if tries[-1].n_columns == len(model.variables) and not tries[-1].n_unknown:
                break
        attempts.append(max(tries, key=lambda attempt: (attempt.n_columns, -attempt.n_unknown)))
        if attempts[-1].n_columns == len(model.variables) and attempts[-1].succeeded:
            break

    best = max(attempts, key=lambda attempt: (attempt.n_columns, attempt.succeeded))
    if isinstance(best.outcome, ValueError):
        afresh = _attempt(path, raw, dialect, {}, model, what_if)
        if what_if and isinstance(afresh.outcome, delimited.NoRows):
            return NewRows(files.Table(path, {}, [1], files.Dialect(), {}, note, []), {}, {})
        raise _error(best, afresh)
    if best.flags:
        note(f"read as the training file was, with {best.flags}")
    for message in best.notes:
        note(message)
    return best.outcome._replace(table=replace(best.outcome.table, note=note))


def _choices(layout: list[DialectOptions], has_header: bool) -> list[DialectOptions]:
    """Every subset of the options, the largest first. Without a header, a title and a row look
    alike, and no row may be lost. So there, lines are skipped only as a last resort."""
    subsets = [
        reduce(operator.or_, some, DialectOptions())
        for size in range(len(layout), -1, -1)
        for some in itertools.combinations(layout, size)
    ]
    return sorted(subsets, key=lambda subset: "skip" in subset and not has_header)


def _attempt(
    path: str,
    raw: bytes,
    dialect: files.Dialect,
    remembered: DialectOptions,
    model: Model,
    what_if: bool,
) -> _Attempt:
    notes: list[str] = []
    used = None
    try:
        with progress(f"reading {path}"):
            table = files.read(path, replace(dialect, **remembered), notes.append, raw)
            used = _find_columns(table, model, what_if)
            X = _model_columns(table, used, model, what_if)
    except ValueError as error:
        return _Attempt(remembered, error, -1 if used is None else len(used), math.inf, notes)
    n_unknown = sum(
        values.match(set(X[variable.name]) - {None}, variable.values).count(values.UNKNOWN)
        for variable in model.variables
        if variable.kind == "text" and variable.name in used
    )
    return _Attempt(remembered, NewRows(table, X, used), len(used), n_unknown, notes)


def _error(best: _Attempt, afresh: _Attempt) -> ValueError:
    """It names the remembered options, if the file fails in another way without them."""
    if best.flags and str(best.outcome) != str(afresh.outcome):
        message = f"read as the training file was, with {best.flags}: {best.outcome}"
        if isinstance(afresh.outcome, ValueError):
            message += f". Read without that: {afresh.outcome}"
        return ValueError(message)
    return ValueError(afresh.outcome if afresh.n_columns == best.n_columns else best.outcome)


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
    table: files.Table, used: dict[str, str], model: Model, what_if: bool
) -> dict[str, Values]:
    others = [name for name in table.cells if name not in used.values()]
    found = prediction.find_columns(model, others)
    if what_if and (stray := [k for k, name in zip(others, found, strict=True) if not name]):
        table.note(f"the model has no column(s) {', '.join(map(repr, sorted(stray)))}")
    marks = _marks(table, model)
    table = table.select(list(used.values()), range(len(table.lines)))
    numeric = [v.name for v in model.variables if v.kind != "text" and not v.unit]
    table.adopt({used[name]: marks[name] for name in numeric if name in used and name in marks})
    X: dict[str, Values] = dict.fromkeys(model.columns, np.full(len(table.lines), np.nan))
    for variable in model.variables:
        if variable.name in numeric and variable.name in used:
            X[variable.name] = table.numbers(used[variable.name])
        elif variable.name in used:
            levels = list(map(str, variable.values)) if variable.kind == "text" else []
            X[variable.name] = table.text(used[variable.name], levels)
    table.note_gaps()
    return X


def _marks(table: files.Table, model: Model) -> dict[str, str]:
    """The remembered decimal marks, unless the file comes from another program."""
    if model.reading is None or table.dialect.separator != model.reading.separator:
        return {}
    return model.reading.marks


def true_labels(table: files.Table, name: str, model: Model) -> list[Label | None]:
    """The target's column as `bnc fit` would read it, with the model's classes as it has them."""
    if isinstance(model.classes[0], str):
        found: list[Label | None] = table.text(name, list(map(str, model.classes))).tolist()
    else:
        marks = _marks(table, model)
        table.adopt({name: marks[model.target]} if model.target in marks else {})
        (found,) = table.labels(name)
        words = [label for label in set(found) if isinstance(label, str)]  # one makes all text
        numbers = numerals.parse(words, table.dialect.decimal or table.marks.get(name, "."))
        found = [numbers.get(x, x) if isinstance(x, str) else x for x in found]
    distinct = list(set(found))
    places = dict(zip(distinct, values.match(distinct, model.classes), strict=True))
    return [x if places[x] == values.UNKNOWN else model.classes[places[x]] for x in found]
