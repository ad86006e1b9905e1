"""Everything that a fit finds, and the way from new rows to their codes and probabilities."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bnc_tools.classifier import decisions, inference
from bnc_tools.classifier.codebook import Codebook
from bnc_tools.classifier.key_factors import KeyFactors
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.classifier.variables import Variable
from bnc_tools.notes import warn
from bnc_tools.tables import values
from bnc_tools.tables.arrays import Floats, Ints, Values
from bnc_tools.tables.values import UNKNOWN


class SummedOutWarning(UserWarning):
    """A column has values for which the model has no state."""

    column: str
    n_rows: int


@dataclass
class Model(Codebook):
    network: TunedNetwork
    measure: str
    alpha: float | None
    im_costs: list[list[float]] | None  # of the decision that minimises IM
    pending_key_factors: KeyFactors | Callable[[], KeyFactors]
    most_without_rows: float = 1  # the highest probability of a class that training lacked

    @property
    def key_factors(self) -> KeyFactors:
        """The key factors. They are found when first wanted, and then training's codes can go."""
        if callable(self.pending_key_factors):
            self.pending_key_factors = self.pending_key_factors()
        return self.pending_key_factors

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds no training rows."""
        return vars(self) | {"pending_key_factors": self.key_factors}

    def codes(self, X: Any, what_if: bool = False) -> Ints:
        """The state of each row in each variable, or UNKNOWN where it is to be summed out."""
        if what_if and (n_rows := _rows_without_values(X)) is not None:
            return np.full((n_rows, len(self.variables)), UNKNOWN)
        n_rows, columns = self.read(X, what_if)
        codes = np.full((n_rows, len(self.variables)), UNKNOWN, order="F")
        for i, column in columns.items():
            variable = self.variables[i]
            own = variable.codes(column.values, sum_out_gaps=what_if)
            codes[:, i] = own[column.index]
            _warn_of_lost(variable, column.values, own, column.index, what_if)
            if variable.n_ordered and len(variable.values) > 1 and not variable.schema.levels:
                x = np.where(own == UNKNOWN, np.nan, column.values)[column.index]
                _warn_of_far(variable, x, self.network.state_counts(i))
        return codes

    def posterior(self, codes: Ints) -> Floats:
        """Each row's probabilities, with the classes in their own order."""
        return self._capped(inference.posterior(self.network, codes, self.nodes))

    def _capped(self, posterior: Floats) -> Floats:
        """The posterior, with each class that has no rows held down to its prior. Such a class has
        flat tables, so it would gain from what is rare in the others."""
        has_rows = self._class_sizes > 0
        if not has_rows.all():
            capped = posterior[:, ~has_rows].clip(max=self.most_without_rows)
            others = posterior[:, has_rows] + 1e-300
            others *= (1 - capped.sum(axis=1, keepdims=True)) / others.sum(axis=1, keepdims=True)
            posterior[:, has_rows] = others
            posterior[:, ~has_rows] = capped
        return posterior

    @property
    def _class_sizes(self) -> Ints:
        return self.network.state_counts(len(self.variables))

    def decide(self, posterior: Floats, decision: Any) -> Ints:
        """Each row's class, as a code. It is never one without rows."""
        cost = decisions.costs(decision, self.classes, self._class_sizes, self.im_costs)
        possible = np.flatnonzero(self._class_sizes)
        return possible[decisions.decide(posterior, cost[possible])]

    def changes(self, codes: Ints, decision: Any) -> Floats:
        """For each row and variable, how the probability of the class that is decided on would
        change if that value were unknown."""
        with_all = self.posterior(codes)
        decided = np.arange(len(codes)), self.decide(with_all, decision)
        found = np.zeros(codes.shape)
        for i, without in inference.without_each(self.network, codes, self.nodes):
            found[:, i] = self._capped(without)[decided] - with_all[decided]
        if (lost := np.isnan(found)).any():
            names = ", ".join(repr(self.nodes[i]) for i in np.flatnonzero(lost.any(axis=0)))
            warn(
                f"in {lost.any(axis=1).sum()} row(s), the effect of {names} is not known: summing "
                "it out beside the row's unknown values needs a table of over "
                f"{inference.MAX_SUMMED_CELLS} cells"
            )
        return np.where(abs(found) <= 1e-12, 0.0, found)  # less is rounding


def _rows_without_values(X: Any) -> int | None:
    """How many rows X has, if it has no columns. An empty dict is one row."""
    if isinstance(X, Mapping):
        return None if X else 1
    if isinstance(X, list | tuple):
        return len(X) if X and all(isinstance(row, Mapping) and not row for row in X) else None
    return max(len(X), 1) if getattr(X, "shape", ())[1:] == (0,) else None


def _warn_of_lost(
    variable: Variable, found: Values, codes: Ints, index: Ints, what_if: bool
) -> None:
    """Warn of values that are summed out. In a what-if query, a gap is meant to be."""
    is_gap = values.are_gaps(found)
    is_new = (codes == UNKNOWN) & ~is_gap
    if count := int((is_new if what_if else codes == UNKNOWN)[index].sum()):
        message = f"column {variable.name!r}: {count} missing or new value(s) summed out"
        if is_new.any() and (is_new | is_gap).all() and variable.schema.is_text and variable.values:
            new = found[is_new].tolist()[0]
            known = variable.states[0]
            message += f". None is known: it holds {new!r:.60}, where training had {known!r:.60}"
        warning = SummedOutWarning(message)
        warning.column = variable.name
        warning.n_rows = count
        warn(warning)


def _warn_of_far(variable: Variable, x: Floats, n_rows: Ints) -> None:
    if len(far := x[variable.are_far(x, n_rows)]):
        example, low, high = map(
            variable.schema.name, (far[0], variable.values[0], variable.values[-1])
        )
        warn(
            f"column {variable.name!r}: {len(far)} value(s) such as {example} lie far outside the "
            f"usual range of training, about {low} to {high}, and count as its nearest end. "
            "Check the unit"
        )
