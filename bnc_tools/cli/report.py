"""The measures of a confusion matrix, as data and as text."""

import json
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from bnc_ref import measures
from bnc_tools.classifier.export import columns
from bnc_tools.classifier.variables import distinct
from bnc_tools.cli import intervals
from bnc_tools.cli.terminal import note
from bnc_tools.tables import labels, values

_ORDINAL_ONLY = ("mae", "es")


def summary(confusion: Any, ordinal: bool, alpha: float) -> dict[str, Any]:
    """Recall and precision are None where they are 0/0; so are MAE and ES for nominal classes."""
    found = {
        name: float(measures.evaluate(name, confusion, alpha=alpha, ordinal=ordinal)) + 0.0
        for name in measures.NAMES
    }

    def shares(totals: Any) -> list[float | None]:
        pairs = zip(confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return [right / total if total else None for right, total in pairs]

    return {
        "confusion": confusion.tolist(),
        "recall": shares(confusion.sum(axis=0)),
        "precision": shares(confusion.sum(axis=1)),
        "measures": found if ordinal else found | dict.fromkeys(_ORDINAL_ONLY),
    }


def difference(
    a: str, b: str, results: dict[str, Any], terms: dict[str, intervals.Terms], groups: Any = None
) -> dict[str, Any]:
    return {
        "of": a,
        "minus": b,
        "im": results[a]["measures"]["im"] - results[b]["measures"]["im"],
        "im_interval": intervals.of_difference(terms[a], terms[b], groups),
    }


def verdict(gap: dict[str, Any], titles: dict[str, str]) -> str:
    """A `difference` in words."""
    low, high = gap["im_interval"]
    word = "better than" if high < 0 else "worse than" if low > 0 else "not clearly different from"
    figures = f"{number(gap['im'])} ({between(gap['im_interval'])})"
    return f"IM {titles[gap['of']]} is {word} {titles[gap['minus']]}: {figures}."


def between(interval: list[float]) -> str:
    return " to ".join(map(number, interval))


def text(results: dict[str, Any], classes: Sequence[Any], ordinal: bool, alpha: float) -> str:
    """Each summary's matrix, then their measures side by side."""
    matrices = [f"{title}\n{matrix(result, classes)}" for title, result in results.items()]
    return "\n\n".join([*matrices, all_measures(results, ordinal, alpha)])


def matrix(result: dict[str, Any], classes: Sequence[Any]) -> str:
    rows = zip(names(classes), result["confusion"], result["precision"], strict=True)
    table = [["predicted \\ true", *names(classes), "precision"]]
    table += [[name, *row, number(precision)] for name, row, precision in rows]
    return columns([*table, ["recall", *map(number, result["recall"]), ""]], "<", "  ")


def all_measures(results: dict[str, Any], ordinal: bool, alpha: float) -> str:
    table = [["measure", "better", *results]]
    for name in measures.NAMES:
        worst, best = measures.bounds(name, 2)
        title = f"im_alpha, alpha = {alpha:g}" if name == "im_alpha" else name
        cells = [number(result["measures"][name]) for result in results.values()]
        table.append([title, "higher" if best > worst else "lower", *cells])
    return columns(table, "<<") + ("" if ordinal else f"\n\n{labels.NOMINAL}")


def show(args: Namespace, text: str, classes: list[Any], ordinal: bool, facts: Any) -> None:
    if args.json and not ordinal and not args.nominal:
        note(labels.NOMINAL)
    print(json.dumps({"classes": classes, "ordinal": ordinal, **facts}) if args.json else text)


def names(classes: Sequence[Any]) -> list[str]:
    return distinct([values.text(label) for label in classes])


def number(value: float | None) -> str:
    return "-" if value is None else f"{round(value, 3) + 0.0:.3f}"
