"""Fig. 1-6 from datasets.py, and the pictures of Sect. 6.1's results."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from bnc_ref import datasets, measures
from bnc_tools.tables.arrays import Floats
from experiments.jobs.trial import Database
from experiments.papers import trends
from experiments.papers.study import Study, from_start
from experiments.papers.tables import PRINTED
from experiments.papers.trials import SEVEN

COLOURS = dict(zip(SEVEN, ("C3", "C1", "C0", "C4", "C5", "C2", "black"), strict=True))


def section_5(path: Path) -> None:
    """Normalised so that 1 is best. Curves that coincide share a line."""
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    first, *others = figure.subplots(2, 3).flat
    c, alphas = datasets.t_f_matrix(3, 3, 1), range(1, 82)
    for name in ("acc", "im", "im_alpha"):
        values = [measures.normalize_range(name, c, alpha=alpha) for alpha in alphas]
        first.plot(alphas, values, label=name, color=COLOURS[name])
    first.set(title="Fig. 1: alpha", xlabel="alpha", ylabel="normalised; higher is better")
    first.legend(fontsize=8)
    sweeps: list[tuple[str, str, int, Iterable[ArrayLike]]] = [
        ("Fig. 2: class imbalance*", "m", 0, datasets.imbalance_matrices()),
        ("Fig. 3: number of classes*", "M", 2, datasets.class_count_matrices()),
        ("Fig. 4: error severity", "S", 1, datasets.severity_matrices()),
        ("Fig. 5: error distribution", "m", 0, datasets.distribution_matrices()),
        ("Fig. 6: accuracy against information", "m", 0, datasets.tradeoff_matrices()),
    ]
    for axes, (title, parameter, start, matrices) in zip(others, sweeps, strict=True):
        curves: dict[tuple[float, ...], list[str]] = {}
        for name in SEVEN:
            for alpha in (3, 10, 100) if name == "im_alpha" else (1,):
                curve = _curve(name, alpha, matrices, over_sweep=title.endswith("*"))
                label = f"{name}({alpha})" if name == "im_alpha" else name
                curves.setdefault(tuple(curve.round(9).tolist()), []).append(label)
        for y, labels in curves.items():
            name, _, alpha_text = labels[0].rstrip(")").partition("(")
            style = {"3": ":", "100": "--"}.get(alpha_text, "-")
            label = textwrap.fill(" = ".join(labels), 36)
            axes.plot(start + np.arange(len(y)), y, style, label=label, color=COLOURS[name])
        axes.set(title=title, xlabel=parameter)
        axes.legend(fontsize=7)
    figure.supxlabel("Eq. 19 over each measure's whole range; * over the sweep", fontsize=9)
    figure.savefig(path, dpi=90)


def _curve(name: str, alpha: int, matrices: Iterable[ArrayLike], over_sweep: bool) -> Floats:
    """A constant measure has no range over the sweep, so it keeps its whole range."""
    raw = np.array([measures.evaluate(name, c, alpha=alpha) for c in matrices])
    if over_sweep and np.ptp(raw) > 1e-12:
        return measures.normalize_sweep(raw if measures.HIGHER_IS_BETTER[name] else -raw)
    return np.array([measures.normalize_range(name, c, alpha=alpha) for c in matrices])


def minority(study: Study, path: Path) -> None:
    """Table 18, ours beside the paper's."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    numbers = np.array([database.number for database in study.databases])
    shown = numbers[numbers >= 15]
    ours = study.means("minority", from_start("empty"))[numbers >= 15]
    theirs = np.array([PRINTED["18"][str(number)] for number in shown])
    panels = zip(
        figure.subplots(1, 2, sharey=True), (ours, theirs), ("Ours", "Table 18"), strict=True
    )
    for axes, values, title in panels:
        for name, curve in zip(SEVEN, values.T, strict=True):
            axes.plot(shown, curve, ".-", label=name, color=COLOURS[name])
        axes.set(title=title, xlabel="database, from balanced to most imbalanced")
    figure.axes[0].set_ylabel("accuracy outside the largest class, %")
    figure.legend(figure.axes[0].lines, SEVEN, loc="outside right center")
    figure.savefig(path, dpi=90)


def fig_9(study: Study, path: Path) -> None:
    """IM and accuracy along the three series of Table 14, ours and from the printed tables."""
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    parts = trends.series(study)
    panels = figure.subplots(2, len(parts), sharex="col", squeeze=False)
    labels = {"im": "IM, bits; lower is better", "acc": "accuracy, %"}
    for row, (quantity, label) in zip(panels, labels.items(), strict=True):
        row[0].set_ylabel(label)
        for axes, (name, part) in zip(row, parts.items(), strict=True):
            x = [_place(name, database) for database in part.databases]
            for learner in trends.THREE:
                ours, printed = trends.ours_and_printed(part, quantity, learner)
                axes.plot(x, ours, ".-", color=COLOURS[learner], label=f"by {learner}")
                axes.plot(x, printed, ":", color=COLOURS[learner], label="the same, as printed")
            axes.set_xticks(x)
    for axes, name in zip(panels[-1], parts, strict=True):
        axes.set_xlabel("database, by rising imbalance" if name == "imbalance" else name)
    figure.legend(handles=list(panels[0, 0].lines), loc="outside upper center", ncols=3)
    figure.savefig(path, dpi=90)


def _place(series: str, database: Database) -> int:
    places = {"classes": database.cardinalities[-1], "rows": len(database.rows)}
    return places.get(series, database.number)
