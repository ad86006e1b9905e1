"""From a table to a fitted model's posteriors, and from those to classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnc_ref
from bnc_tools.classifier import inference, variables
from bnc_tools.classifier.model import Model
from bnc_tools.tables import frames
from bnc_tools.tables.notes import warn


def posterior(model: Model, X: Any, what_if: bool) -> NDArray[np.float64]:
    """With the classes in their own order."""
    names, named, columns = frames.read(X)
    has_labels = named or hasattr(X, "columns")
    if not (named and model.named) and not (has_labels and set(names) <= set(model.columns)):
        if len(columns) != len(model.columns):
            raise ValueError(
                f"X has {len(columns)} features, but BNClassifier is expecting "
                f"{len(model.columns)} features as input"
            )
        names = model.columns
    given, n_rows = dict(zip(names, columns, strict=True)), len(columns[0])
    absent = ", ".join(repr(name) for name in model.nodes[:-1] if name not in given)
    if absent and not what_if:
        raise ValueError(f"the table lacks the column(s) {absent}; only what_if=True allows that")
    if what_if and (stray := set(names) - {*model.columns, model.target}):
        warn(f"the model has no column(s) {', '.join(map(repr, sorted(stray)))}")

    codes = np.full((n_rows, len(model.variables)), variables.UNKNOWN)
    for i, variable in enumerate(model.variables):
        if variable.name in given:
            values = frames.values(given[variable.name], variable.name, variable.kind == "text")
            codes[:, i] = variable.encode(values, sum_out_gaps=what_if)
            unknown = codes[:, i] == variables.UNKNOWN
            if count := (unknown & ~variables.is_gap(values) if what_if else unknown).sum():
                warn(f"column {variable.name!r}: {count} missing or new value(s) summed out")
    return inference.posterior(model.network, codes, model.nodes)


def likeliest(model: Model, posterior: NDArray[np.float64]) -> NDArray[Any]:
    tied = posterior >= posterior.max(axis=1, keepdims=True) * np.exp(-bnc_ref.CLASS_TOLERANCE)
    return np.asarray(np.array(model.classes)[tied.argmax(axis=1)])
