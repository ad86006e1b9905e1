"""What a network's nodes stand for, and which column of new rows is each one's.

Columns go by name, and a whole number is a name too, which is shown as x2019. They go by position
only if one side has no names, or just counts from 0.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from bnc_tools.classifier.variables import Variable
from bnc_tools.tables import frames, guessing, schema, values
from bnc_tools.tables.columns import Dialect
from bnc_tools.tables.labels import Label
from bnc_tools.tables.schema import Typed
from bnc_tools.tables.values import UNKNOWN


@dataclass
class Codebook:
    """What the network's nodes and codes stand for. The class is the last node."""

    columns: list[str]  # all of X
    named: bool  # False if those names are ours: x0, x1, ...
    dialect: Dialect  # of the file that they came from
    variables: list[Variable]  # the columns that are nodes
    left_out: dict[str, str]  # those that change no probability, each with the reason
    target: str
    classes: list[Label]  # in order
    ordinal: bool

    @property
    def nodes(self) -> list[str]:
        return [*(variable.name for variable in self.variables), self.target]

    def read(self, X: Any, what_if: bool = False) -> tuple[int, dict[int, Typed]]:
        """How many rows X has, and by node each column of it, read as in training."""
        X = list(X) if isinstance(X, Iterator) else X
        labels, parts = frames.read(X)
        given = dict(zip(self._names(labels, what_if), parts, strict=True))
        if what_if and isinstance(X, list | tuple):  # a key may be misspelt in one row alone
            for keys in dict.fromkeys(tuple(row.keys()) for row in X if hasattr(row, "keys")):
                self._names(keys or labels, what_if)
        absent = [name for name in self.nodes[:-1] if name not in given]
        if absent and not what_if:
            remedy = _renamed([*labels, *absent]) or "only what_if=True allows that"
            raise ValueError(
                f"the table lacks the column(s) {', '.join(map(repr, absent))}; {remedy}"
            )

        present = {i: own for i, own in enumerate(self.variables) if own.name in given}
        columns = [given[own.name] for own in present.values()]
        if not isinstance(parts[0], Typed):
            columns = [frames.column(given[own.name], own.name) for own in present.values()]
            schemas = [own.schema for own in present.values()]
            schemas = guessing.adapt(schemas, columns, self.dialect.separator)
            columns = schema.read(schemas, columns, [own.values for own in present.values()])
        return len(parts[0]), dict(zip(present, columns, strict=True))

    def find_columns(self, labels: Sequence[object]) -> list[str | None]:
        """For each label, the name that the model has for it. Columns that were labelled by whole
        numbers go by those, and by x0, x1 and so on."""
        names = [*self.columns, self.target]
        known = names if self.named else [*names, *(name[1:] for name in self.columns)]
        places = values.match(labels, known)
        exact = {place for place, label in zip(places, labels, strict=True) if str(label) in known}
        found: list[str | None] = []
        for place, label in zip(places, labels, strict=True):
            is_taken = place in exact and str(label) != known[place]  # by the label that is exact
            found.append(None if place == UNKNOWN or is_taken else names[place % len(names)])
        return found

    def check_spelling(self, unknown: list[Any], present: Collection[str | None]) -> None:
        """A what-if query sums an absent column out, which must not happen to a misspelt one."""
        if unknown and (absent := [name for name in self.nodes[:-1] if name not in present]):
            remedy = "correct that name, or drop the column (bnc predict can --keep it)"
            raise ValueError(
                f"the model has no column {unknown[0]!r}, and the table lacks "
                f"{', '.join(map(repr, absent[:5]))}; {_renamed([*unknown, *absent]) or remedy}"
            )

    def _names(self, labels: Sequence[object], what_if: bool) -> list[str | None]:
        """By name if both sides have names, and otherwise by position."""
        found = self.find_columns(labels)
        width = len(self.columns)
        we_count = self.columns == frames.names(range(width)) and not self.named
        they_count = not frames.are_named(labels) and list(labels) == list(range(len(labels)))
        by_name = not isinstance(labels, range) and (all(found) or not (we_count or they_count))
        if not by_name:
            if len(labels) != width:
                raise ValueError(
                    f"X has {len(labels)} features, but BNClassifier is expecting {width} "
                    "features as input"
                )
            return list(self.columns)
        if twice := [name for name in found if name and found.count(name) > 1]:
            raise ValueError(f"X has more than one column that could be {twice[0]!r}")
        if what_if:
            self.check_spelling(
                [k for k, name in zip(labels, found, strict=True) if not name], found
            )
        return found


def _renamed(names: list[Any]) -> str | None:
    """Advice, if a name is one that pandas' `itertuples` gives to a column such as "my a"."""
    is_renamed = any(re.fullmatch(r"_\d+", str(name)) for name in names)
    return "itertuples renames such columns, so pass the frame itself" if is_renamed else None
