"""From a table to a fitted model's codes and posteriors.

Columns go by name, and a whole number is a name too, which is shown as x2019. They go by position
only if one side has no names or just counts from 0, or, with a warning, if they are numbered on
one side and no name is shared.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bnc_tools.classifier import inference, ranges, variables
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.variables import Variable
from bnc_tools.tables import files, frames, values
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.notes import warn
from bnc_tools.tables.reading import Reading
from bnc_tools.tables.values import UNKNOWN


class SummedOutWarning(UserWarning):
    """A column has values for which the model has no state."""


def posterior(model: Model, X: Any, what_if: bool) -> Floats:
    """With the classes in their own order."""
    return inference.posterior(model.network, encode(model, X, what_if), model.nodes)


def changes(model: Model, codes: Ints, with_all: Floats, x: Ints) -> Floats:
    """For each row and variable, how P(class x) changes if that value is unknown.
    `with_all` is the posterior of the codes as they are."""
    rows = np.arange(len(codes))
    found = np.zeros(codes.shape)
    before = with_all[rows, x]
    for i, without in inference.without_each(model.network, codes, model.nodes):
        found[:, i] = without[rows, x] - before
    if (lost := np.isnan(found)).any():
        names = ", ".join(repr(model.nodes[i]) for i in np.flatnonzero(lost.any(axis=0)))
        warn(
            f"in {lost.any(axis=1).sum()} row(s), the effect of {names} is not known: summing it "
            f"out beside the row's unknown values needs a table of over {inference.MAX_CELLS} cells"
        )
    return np.where(abs(found) <= 1e-12, 0.0, found)  # less is rounding


def encode(model: Model, X: Any, what_if: bool) -> Ints:
    """A code for each row and variable, which is UNKNOWN where the value is to be summed out."""
    if what_if and (n_rows := _rows_without_values(X)) is not None:
        return np.full((n_rows, len(model.variables)), UNKNOWN)
    labels, columns = frames.read(X)
    given = dict(zip(_names(model, labels, what_if), columns, strict=True))
    absent = ", ".join(repr(name) for name in model.nodes[:-1] if name not in given)
    if absent and not what_if:
        raise ValueError(f"the table lacks the column(s) {absent}; only what_if=True allows that")

    gap_words = () if model.reading is None else files.MISSING
    codes = np.full((len(columns[0]), len(model.variables)), UNKNOWN)
    for i, variable in enumerate(model.variables):
        if variable.name in given:
            column = variables.read(given[variable.name], variable.name, variable.kind == "text")
            items = _with_gaps(column.items, variable, model.reading)
            places = variable.places(items, gap_words, model.nearest_numbers)
            codes[:, i] = variable.codes(places, sum_out_gaps=what_if)[column.index]
            lost = places[column.index] == UNKNOWN if what_if else codes[:, i] == UNKNOWN
            if lost.any():
                _warn_of_lost(variable, column.items, places, int(lost.sum()))
            if variable.kind != "text":
                x = np.where(places >= 0, variable.numbers(items), np.nan)[column.index]
                _warn_of_far(variable, inference.state_counts(model.network, i), x)
    return codes


def _with_gaps(items: list[object], variable: Variable, reading: Reading | None) -> list[object]:
    """With None for the codes that `bnc fit --missing` was given, unless they are states."""
    if reading is None or not reading.missing:
        return items
    states = () if variable.kind == "bins" else variable.values
    items = list(items)
    for i in np.flatnonzero(values.are_among(items, reading.missing)):
        if values.match([items[i]], states) == [UNKNOWN]:
            items[i] = None
    return items


def _rows_without_values(X: Any) -> int | None:
    """How many rows X has, if it has no columns. An empty dict is one row."""
    if isinstance(X, Mapping):
        return None if X else 1
    if isinstance(X, list | tuple):
        return len(X) if X and all(isinstance(row, Mapping) and not row for row in X) else None
    return max(len(X), 1) if getattr(X, "shape", ())[1:] == (0,) else None


def _warn_of_lost(variable: Variable, items: list[object], places: Ints, count: int) -> None:
    message = f"column {variable.name!r}: {count} missing or new value(s) summed out"
    if (places < 0).all() and (places == UNKNOWN).any() and variable.values:
        new = items[np.argmax(places == UNKNOWN)]
        known = variable.states[0]
        message += f". None is known: it holds {new!r:.60}, where training had {known!r:.60}"
    warn(message, SummedOutWarning)


def _warn_of_far(variable: Variable, n_rows: Ints, x: Floats) -> None:
    if len(far := x[ranges.far_outside(variable, n_rows, x)]):
        ends = f"{variable.values[0]:g} to {variable.values[-1]:g}"
        warn(
            f"column {variable.name!r}: {len(far)} value(s) such as {far[0]:g} lie far outside the "
            f"usual range of training, about {ends}, and count as its nearest end. Check the unit"
        )


def find_columns(model: Model, labels: Sequence[object]) -> list[str | None]:
    """For each label, the name that the model has for it. Columns that were labelled by whole
    numbers go by those, and by x0, x1 and so on."""
    names = [*model.columns, model.target]
    known = names if model.named else [*names, *(name[1:] for name in model.columns)]
    places = values.match(labels, known)
    exact = {place for place, label in zip(places, labels, strict=True) if str(label) in known}
    found: list[str | None] = []
    for place, label in zip(places, labels, strict=True):
        is_taken = place in exact and str(label) != known[place]  # by the label that is exact
        found.append(None if place == UNKNOWN or is_taken else names[place % len(names)])
    return found


def _names(model: Model, labels: Sequence[object], what_if: bool) -> list[str | None]:
    """By name if both sides have names, and otherwise by position."""
    found = find_columns(model, labels)
    width = len(model.columns)
    we_count = model.columns == frames.names(range(width)) and not model.named
    they_count = not frames.are_named(labels) and list(labels) == list(range(len(labels)))
    both_named = model.named and frames.are_named(labels)
    if isinstance(labels, range):
        by_name = False
    else:
        by_name = both_named or all(found) or (any(found) and not (we_count or they_count))
    if not by_name:
        if len(labels) != width:
            raise ValueError(
                f"X has {len(labels)} features, but BNClassifier is expecting {width} features as "
                "input"
            )
        if not (we_count or they_count):
            warn("no column of X has a name from training, so they are matched by position")
        return list(model.columns)
    if twice := [name for name in found if name and found.count(name) > 1]:
        raise ValueError(f"X has more than one column that could be {twice[0]!r}")
    if what_if and (stray := [str(k) for k, name in zip(labels, found, strict=True) if not name]):
        warn(f"the model has no column(s) {', '.join(map(repr, sorted(stray)))}")
    return found
