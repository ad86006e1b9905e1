"""A column as a node of the network: its states, found from the training rows alone."""

import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from bnc_tools.classifier.bins import cut_points
from bnc_tools.tables import frames
from bnc_tools.tables.notes import warn

UNKNOWN = -1  # the code of a value that is to be summed out


@dataclass(frozen=True)
class Variable:
    """`kind` is "text" or "numbers", whose states are the `values`, or "bins", whose `values` are
    the cuts between them. If training had gaps, they are one more state, the last."""

    name: str
    kind: str
    values: tuple[Any, ...]
    has_gaps: bool = False

    @property
    def states(self) -> list[str]:
        """Distinct, printable names."""
        names = [frames.text(value) for value in self.values]
        if self.kind == "bins":
            ends = itertools.pairwise(["-inf", *names, "inf"])
            names = [f"({low}, {high}" + (")" if high == "inf" else "]") for low, high in ends]
        return distinct([*names, *["(missing)"] * self.has_gaps])

    def encode(self, column: frames.Values, *, sum_out_gaps: bool = False) -> NDArray[np.int64]:
        gaps = is_gap(column)
        if self.kind == "text":
            code = {value: i for i, value in enumerate(self.values)}
            for form in ("NFC", "NFD"):  # an accent is one character or two, by who saved the file
                code = {normalize(form, value): i for value, i in code.items()} | code
            if self.values == ("False", "True"):
                code |= {"0": 0, "1": 1}
            codes = np.array([code.get(frames.text(v), UNKNOWN) for v in column.tolist()], np.int64)
        else:
            if column.dtype == object:
                items = [{"False": 0, "True": 1}.get(v, v) for v in column]
                column = np.array([float(v) if frames.is_numeral(v) else np.nan for v in items])
            codes = np.searchsorted(self.values, column)
            known = ~np.isnan(column) if self.kind == "bins" else np.isin(column, self.values)
            codes[~known] = UNKNOWN
        codes[gaps] = len(self.states) - 1 if self.has_gaps and not sum_out_gaps else UNKNOWN
        return codes


def of_table(
    table: dict[str, Any], y: NDArray[np.int64], max_states: int = 16, keep: Collection[str] = ()
) -> tuple[list[Variable], list[NDArray[np.int64]], dict[str, str]]:
    """The variables of the useful columns, their codes, and why each other column is left out."""
    used, codes, left_out = [], [], {}
    for name, column in table.items():
        values = frames.values(column, name)
        if stray := stray_text(values):
            warn(f"column {name!r} is read as text, because it holds {stray!r}")
        if name not in keep and (reason := why_useless(name, values)):
            left_out[name] = reason
        else:
            used.append(variable(name, values, y, max_states))
            codes.append(used[-1].encode(values))
    if left_out:
        warn("left out " + ", ".join(f"{name!r} ({why})" for name, why in left_out.items()))
    return used, codes, left_out


def is_gap(column: frames.Values) -> NDArray[np.bool_]:
    gaps = [value is None for value in column] if column.dtype == object else np.isnan(column)
    return np.asarray(gaps, dtype=bool)


def variable(name: str, column: frames.Values, y: NDArray[np.int64], max_states: int) -> Variable:
    """Numbers stay states if they are few, and repeat. Otherwise they are binned."""
    gaps = is_gap(column)
    known, has_gaps = column[~gaps], bool(gaps.any())
    seen = tuple(sorted(set(known.tolist())))
    if column.dtype == object:
        return Variable(name, "text", seen, has_gaps)
    if len(seen) <= max(2, min(max_states, len(known) / 2)):
        return Variable(name, "numbers", seen, has_gaps)
    return Variable(name, "bins", cut_points(known, y[~gaps], max_states), has_gaps)


def stray_text(column: frames.Values) -> str | None:
    """The value that makes text of a column that is otherwise numbers."""
    seen = dict.fromkeys(column[~is_gap(column)].tolist() if column.dtype == object else ())
    odd = [value for value in seen if not frames.is_numeral(value)]
    return odd[0] if odd and len(seen) > max(16, 10 * len(odd)) else None


def why_useless(name: str, column: frames.Values) -> str | None:
    """Why a column should be left out, if it should."""
    known = column[~is_gap(column)]
    seen, n = set(known.tolist()), len(known)
    if not seen or (len(seen) == 1 and n == len(column)):
        return "constant" if seen else "empty"
    if n < 5 or len(seen) <= 0.9 * n:
        return None
    if column.dtype == object:
        return "an ID: nearly every value differs"
    if (known % 1).any():
        return None
    span = np.ptp(known) + 1  # twice the rows leaves room for a sample of the rows
    counts_rows = len(seen) == n and span <= (2 * n if n > 16 else n)
    named_id = re.search(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$", name)
    return "an ID or a row number" if counts_rows or named_id else None


def distinct(names: list[str]) -> list[str]:
    """Names that any format can hold, and that stay apart when it trims or folds white space."""
    taken: dict[str, None] = {}
    for name in names:
        if not name or not name.isprintable() or name != " ".join(name.split()):
            name = repr(name).replace("  ", r" \x20")
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)
