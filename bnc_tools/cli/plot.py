"""The picture of `bnc evaluate --plot`. It alone needs matplotlib."""

import io
import textwrap
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bnc_tools.cli import report
from bnc_tools.cli.report import Setup
from bnc_tools.evaluation.results import Evaluation, KeyFactor, Summary
from bnc_tools.evaluation.validation import Pooled
from bnc_tools.tables import printing, writing
from bnc_tools.tables.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SIGNATURE = 3  # bytes, by which a format is known


def check(path: str) -> None:
    """Whether `draw` can succeed, before any work."""
    try:
        from matplotlib.backend_bases import FigureCanvasBase
        from matplotlib.figure import Figure
    except ImportError:
        raise ValueError("--plot needs matplotlib: pip install matplotlib") from None
    if Path(path).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"--plot {path} must end in .png, .svg, .pdf or the like")
    writing.writable(path, _saved(Figure((1, 1)), path)[:_SIGNATURE])


def draw(path: str, found: Evaluation, setup: Setup, pooled: Pooled) -> None:
    """Write the picture of the first model."""
    from matplotlib import rc_context

    with rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        picture = _saved(_figure(found, setup, pooled), path)
    writing.write(path, picture, picture[:_SIGNATURE])


def _saved(figure: "Figure", path: str) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower(), dpi=110)
    return picture.getvalue()


def _figure(found: Evaluation, setup: Setup, pooled: Pooled) -> "Figure":
    from matplotlib.figure import Figure

    measure = found.comparison.models[0]
    summary = found.comparison.summaries[measure]
    names = _short(report.names(pooled.classes))
    figure = Figure(figsize=(14, 5.2), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    _matrix(left, summary.confusion, names)
    _rarest_class(middle, summary, pooled.answers[measure].posterior, pooled.true, names)
    _key_factors(right, found.key_factors[measure][:10], setup.folds)
    tested, model = report.heading(len(pooled.true), setup)
    lines = [f"Learned by {measure}: {tested}", model]
    figure.suptitle("\n".join(textwrap.shorten(line, 150, placeholder="...") for line in lines))
    return figure


def _matrix(axes: "Axes", confusion: Ints, names: list[str]) -> None:
    share = confusion / confusion.sum(axis=0).clip(1)
    axes.imshow(share, cmap="Blues", vmin=0, vmax=1)
    if len(names) <= 12:
        for (x, y), n in np.ndenumerate(confusion):
            axes.text(
                y, x, str(n), ha="center", va="center", color="w" if share[x, y] > 0.6 else "k"
            )
    ticks = range(0, len(names), (len(names) - 1) // 13 + 1)
    fit_level = len(ticks) * max(map(len, names)) <= 24
    axes.set_xticks(ticks, [names[i] for i in ticks], rotation=0 if fit_level else 90)
    axes.set_yticks(ticks, [names[i] for i in ticks])
    axes.set(xlabel="true", ylabel="predicted", title="Rows, shaded by share of the true class")


def _rarest_class(
    axes: "Axes", summary: Summary, posterior: Floats, true: Ints, names: list[str]
) -> None:
    sizes = np.bincount(true)
    k = np.where(sizes > 0, sizes, np.inf).argmin()
    order = np.argsort(-posterior[:, k])
    ends = np.flatnonzero(np.diff(posterior[order, k], append=-1))  # equal rows go in together
    found = (true[order] == k).cumsum()[ends]
    recall = np.append(0, found / sizes[k])
    precision = (found / (ends + 1))[[0, *range(len(ends))]]
    axes.step(recall, precision, where="pre", label="any threshold on its probability")
    axes.axhline(sizes[k] / len(true), color="grey", linestyle=":", label="guessing")
    label = (
        "this decision rule" if summary.precision[k] is not None else "this rule: never predicted"
    )
    axes.plot(summary.recall[k] or 0, summary.precision[k] or 0, "o", label=label, clip_on=False)
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.03))
    axes.set_title(f"The rarest class: {names[k]}, {sizes[k]} rows")
    axes.legend()


def _key_factors(axes: "Axes", factors: list[KeyFactor], n_folds: int | None) -> None:
    names = _short(printing.distinct([factor.column for factor in factors]))
    shades = [(0.12, 0.47, 0.71, (1 + 4 * f.folds_mattered / (n_folds or 1)) / 5) for f in factors]
    bars = axes.barh(range(len(names)), [f.importance for f in factors], color=shades or None)
    axes.bar_label(bars, [report.mattered(f, n_folds) for f in factors], padding=3)
    axes.set_yticks(range(len(names)), names)
    if not factors:
        axes.text(0.5, 0.5, report.NO_KEY_FACTOR, ha="center", transform=axes.transAxes)
    axes.invert_yaxis()
    axes.margins(x=0.2)
    axes.locator_params(axis="x", nbins=3)
    axes.set(
        xlabel="rise in held-out log loss without it, nats",
        title=f"Key factors; {report.where_it_mattered(n_folds)}",
    )


def _short(names: list[str]) -> list[str]:
    """Names short enough to draw. Each keeps its start, and where it parts from the most alike."""
    found = []
    for name in names:
        others = [other for other in names if other != name]
        shared = max((len(commonprefix([name, x])) for x in others), default=0)  # noqa: RUF071
        found.append(name[:24] if shared < 24 else f"{name[:8]}...{name[shared - 4 : shared + 12]}")
    return printing.distinct(found)
