"""What the reports of `bnc score`, `evaluate` and `demo` share, in words and as JSON."""

import json
from collections.abc import Sequence
from typing import TypeAlias

from bnc_ref import measures
from bnc_tools.classifier.export import columns
from bnc_tools.classifier.variables import distinct
from bnc_tools.cli.terminal import note
from bnc_tools.evaluation.intervals import Interval
from bnc_tools.evaluation.results import Comparison, Summary
from bnc_tools.tables import labels, values
from bnc_tools.tables.labels import Label

Facts: TypeAlias = dict[str, object]  # a JSON object


def facts(comparison: Comparison, learner: str) -> Facts:
    summary = comparison.summaries[learner]
    return {
        "confusion": summary.confusion.tolist(),
        "recall": summary.recall,
        "precision": summary.precision,
        "measures": summary.measures,
        "im_interval": comparison.im_intervals[learner],
    }


def print_json(comparison: Comparison, more: Facts, asked_for_nominal: bool) -> None:
    if not comparison.ordinal and not asked_for_nominal:
        note(labels.NOMINAL)
    first = {
        "classes": comparison.classes,
        "ordinal": comparison.ordinal,
        "alpha": comparison.alpha,
        "rows": comparison.n_rows,
    }
    print(json.dumps(first | more))


def between(interval: Interval | None) -> str:
    return "-" if interval is None else f"{number(interval.low)} to {number(interval.high)}"


def matrix(summary: Summary, classes: Sequence[Label]) -> str:
    rows = zip(names(classes), summary.confusion.tolist(), summary.precision, strict=True)
    table = [["predicted \\ true", *names(classes), "precision"]]
    table += [[name, *row, number(precision)] for name, row, precision in rows]
    return columns([*table, ["recall", *map(number, summary.recall), ""]], "<", "  ")


def all_measures(summaries: dict[str, Summary], ordinal: bool, alpha: float) -> str:
    """A column for each title."""
    table = [["measure", "better", *summaries]]
    for name in measures.NAMES:
        worst, best = measures.bounds(name, 2)
        title = f"im_alpha, alpha = {alpha:g}" if name == "im_alpha" else name
        cells = [number(summary.measures[name]) for summary in summaries.values()]
        table.append([title, "higher" if best > worst else "lower", *cells])
    return columns(table, "<<") + ("" if ordinal else f"\n\n{labels.NOMINAL}")


def names(classes: Sequence[Label]) -> list[str]:
    return distinct([values.text(label) for label in classes])


def number(value: float | None) -> str:
    return "-" if value is None else f"{round(value, 3) + 0.0:.3f}"
