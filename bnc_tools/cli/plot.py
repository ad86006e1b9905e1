"""The picture of `bnc evaluate --plot`. It alone needs matplotlib."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from bnc_tools.classifier import storage, variables
from bnc_tools.cli import report


def check(path: str, table: str) -> None:
    """Whether `draw` can succeed, before any work."""
    try:
        from matplotlib.backend_bases import FigureCanvasBase
    except ImportError:
        raise ValueError("--plot needs matplotlib: pip install matplotlib") from None
    if Path(path).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"--plot {path} must end in .png, .svg, .pdf or the like")
    if storage.writable(path).exists() and os.path.exists(table) and os.path.samefile(path, table):
        raise ValueError(f"--plot {path} would overwrite the table")


def draw(path: str, measure: str, facts: Any, posterior: Any, true: Any, classes: Any) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    result, names = facts["results"][measure], [name[:24] for name in report.names(classes)]
    with rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(14, 4.6), layout="constrained")
        left, middle, right = figure.subplots(1, 3)
        _matrix(left, np.array(result["confusion"]), names)
        _rarest_class(middle, result, posterior, true, names)
        _key_factors(right, result["key_factors"][:10], facts["folds"])
        figure.suptitle(f"Learned by {measure}: {facts['rows']} rows, {facts['folds']} folds")
        figure.savefig(path, dpi=110)


def _matrix(axes: Any, confusion: Any, names: list[str]) -> None:
    share = confusion / confusion.sum(axis=0).clip(1)
    axes.imshow(share, cmap="Blues", vmin=0, vmax=1)
    if len(names) <= 12:
        for (x, y), n in np.ndenumerate(confusion):
            axes.text(y, x, n, ha="center", va="center", color="w" if share[x, y] > 0.6 else "k")
    ticks = range(0, len(names), len(names) // 30 + 1)
    axes.set_xticks(ticks, [names[i] for i in ticks], rotation=30, ha="right")
    axes.set_yticks(ticks, [names[i] for i in ticks])
    axes.set(xlabel="true", ylabel="predicted", title="Rows, shaded by share of the true class")


def _rarest_class(axes: Any, result: Any, posterior: Any, true: Any, names: list[str]) -> None:
    sizes = np.bincount(true)
    k = np.where(sizes > 0, sizes, np.inf).argmin()
    order = np.argsort(-posterior[:, k])
    ends = np.flatnonzero(np.diff(posterior[order, k], append=-1))  # equal rows go in together
    found = (true[order] == k).cumsum()[ends]
    recall, precision = np.append(0, found / sizes[k]), (found / (ends + 1))[[0, *range(len(ends))]]
    axes.step(recall, precision, where="pre", label="any threshold on its probability")
    axes.axhline(sizes[k] / len(true), color="grey", linestyle=":", label="guessing")
    label = (
        "this decision rule" if result["precision"][k] is not None else "this rule: never predicted"
    )
    axes.plot(result["recall"][k], result["precision"][k] or 0, "o", label=label, clip_on=False)
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.03))
    axes.set_title(f"The rarest class: {names[k]}, {sizes[k]} rows")
    axes.legend()


def _key_factors(axes: Any, factors: list[Any], n_folds: int) -> None:
    names = [name[:24] for name in variables.distinct([factor["column"] for factor in factors])]
    shades = [(0.12, 0.47, 0.71, (1 + 4 * f["folds_mattered"] / n_folds) / 5) for f in factors]
    bars = axes.barh(range(len(names)), [f["importance"] for f in factors], color=shades or None)
    axes.bar_label(bars, [f"{f['folds_mattered']} of {n_folds}" for f in factors], padding=3)
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set(
        xlabel="information about the class, nats",
        title="Key factors, and folds where they mattered",
    )
