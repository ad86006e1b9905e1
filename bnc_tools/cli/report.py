"""The measures of a confusion matrix, as data and as text."""

from collections.abc import Sequence
from typing import Any

from bnc_ref import measures
from bnc_tools.classifier.export import columns
from bnc_tools.classifier.variables import distinct
from bnc_tools.tables import labels, values

_ORDINAL_ONLY = ("mae", "es")


def summary(confusion: Any, ordinal: bool, alpha: float) -> dict[str, Any]:
    """Recall is None for a class with no rows; so are MAE and ES for nominal classes."""
    found = {
        name: float(measures.evaluate(name, confusion, alpha=alpha, ordinal=ordinal)) + 0.0
        for name in measures.NAMES
    }
    recalls = zip(measures.recall(confusion).tolist(), confusion.sum(axis=0), strict=True)
    return {
        "confusion": confusion.tolist(),
        "recall": [recall if rows else None for recall, rows in recalls],
        "measures": found if ordinal else found | dict.fromkeys(_ORDINAL_ONLY),
    }


def text(results: dict[str, Any], classes: Sequence[Any], ordinal: bool, alpha: float) -> str:
    """Each summary's matrix and recalls, then their measures side by side."""
    names, parts = distinct([values.text(label) for label in classes]), []
    for title, result in results.items():
        rows = [[name, *row] for name, row in zip(names, result["confusion"], strict=True)]
        table = [["predicted \\ true", *names], *rows, ["recall", *map(_number, result["recall"])]]
        parts.append(f"{title}\n{columns(table, '<', '  ')}")
    table = [["measure", "better", *results]]
    for name in measures.NAMES:
        worst, best = measures.bounds(name, len(classes))
        title = f"im_alpha, alpha = {alpha:g}" if name == "im_alpha" else name
        cells = [_number(result["measures"][name]) for result in results.values()]
        table.append([title, "higher" if best > worst else "lower", *cells])
    return "\n\n".join([*parts, columns(table, "<<"), *[labels.NOMINAL] * (not ordinal)])


def _number(value: float | None) -> str:
    return "-" if value is None else f"{round(value, 3) + 0.0:.3f}"
