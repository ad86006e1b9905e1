"""The claims of Figs. 8 to 12 as Markdown, from the jobs of Sect. 6.1 and 6.2."""

import itertools
from collections.abc import Sequence

import numpy as np

from bnc_tools.tables.arrays import Floats
from experiments.papers import stats
from experiments.papers.study import Study, from_start
from experiments.papers.tables import PRINTED, markdown
from experiments.papers.trials import SEVEN, STARTS

# The columns of Figs. 8 to 10: what rises along a series, and its databases. 3 stands for 12.
SERIES = {
    "classes": (1, 2, 3, 4, 5, 6, 7, 8),
    "rows": (9, 10, 11, 3, 13, 14),
    "imbalance": (15, 16, 17, 18, 19, 20, 21, 22, 23),
}
THREE = ("acc", "im", "im_alpha")  # the learners of Figs. 8 and 9
FIG_9_TABLES = {"im": "42", "acc": "15"}
_DUELS = "Databases won, lost and tied, and Wilcoxon's two-sided p."


def series(study: Study) -> dict[str, Study]:
    """Each series of which a database was run."""
    by_number = {database.number: database for database in study.databases}
    found = {}
    for name, numbers in SERIES.items():
        if databases := [by_number[k] for k in numbers if k in by_number]:
            found[name] = Study(databases, study.results)
    return found


def ours_and_printed(study: Study, quantity: str, learner: str) -> tuple[Floats, Floats]:
    """One curve of Fig. 9, and the same from the paper's tables."""
    table = PRINTED[FIG_9_TABLES[quantity]]
    printed = [table[str(d.number)][SEVEN.index(learner)] for d in study.databases]
    return study.means(quantity, [f"empty/{learner}"])[:, 0], np.array(printed, dtype=float)


def artificial(study: Study) -> str:
    parts = series(study)
    return "\n\n".join([_fig_8(parts), _fig_9(parts), _fig_10(study, parts)])


def real(study: Study) -> str:
    return "\n\n".join([_fig_11(study), _fig_12(study)])


def _fig_8(parts: dict[str, Study]) -> str:
    pairs = [("im_alpha", "im"), ("im_alpha", "acc"), ("im", "acc")]
    rows = [
        [f"{a} against {b}", *(_duel(part, "normalized", "empty", a, b) for part in parts.values())]
        for a, b in pairs
    ]
    return _section("Fig. 8: normalised IM_α, from empty", _DUELS, ["", *parts], rows)


def _fig_9(parts: dict[str, Study]) -> str:
    rows = []
    for quantity, learner in itertools.product(FIG_9_TABLES, THREE):
        curves = [ours_and_printed(part, quantity, learner) for part in parts.values()]
        cells = [f"`{_steps(ours)}` (`{_steps(printed)}`)" for ours, printed in curves]
        rows.append([f"{quantity}, learned by {learner}", *cells])
    for quantity in FIG_9_TABLES:
        cells = [_times_first(part, quantity, THREE, "im_alpha") for part in parts.values()]
        rows.append([f"{quantity}: im_alpha is the best of the three", *cells])
    legend = (
        "Whether the measure rises (+), falls (-) or stays (=) from one database to the next. "
        "A ? stands where our copy of the paper lacks a cell."
    )
    return _section("Fig. 9: trends, from empty", legend, ["", *parts], rows)


def _fig_10(study: Study, parts: dict[str, Study]) -> str:
    rows = []
    for start in STARTS:
        duels = [_duel(part, "neighbours", start, "acc", "im") for part in parts.values()]
        rows.append([f"acc against im, from {start}", *duels])
        firsts = [_times_first(part, "neighbours", SEVEN, "cen", start) for part in parts.values()]
        rows.append([f"cen scores the fewest, from {start}", *firsts])
    legend = f"{_DUELS} Fewer neighbours win."
    counts = _section("Fig. 10: neighbours scored", legend, ["", *parts], rows)

    means = study.means("neighbours", from_start("naive_bayes")).round(1)
    rows = [[d.name, *row] for d, row in zip(study.databases, means, strict=True)]
    rows.append(["**mean**", *means.mean(axis=0).round(1)])
    legend = "In hundreds, from naive_bayes. Table 43 has them from empty."
    return "\n\n".join([counts, legend, markdown(["", *SEVEN], rows)])


def _fig_11(study: Study) -> str:
    others = ("acc", "cen")
    rows = [
        [f"from {start}", *(_duel(study, "acc", start, "im_alpha", other) for other in others)]
        for start in STARTS
    ]
    header = ["", *(f"im_alpha against {other}" for other in others)]
    return _section("Fig. 11: accuracy", _DUELS, header, rows)


def _fig_12(study: Study) -> str:
    kinds = {
        "two classes": [d for d in study.databases if d.cardinalities[-1] == 2],
        "more classes": [d for d in study.databases if d.cardinalities[-1] > 2],
    }
    parts = {
        kind: Study(databases, study.results) for kind, databases in kinds.items() if databases
    }
    rows = [
        [f"from {start}", *(_duel(part, "acc", start, "mcc", "cen") for part in parts.values())]
        for start in STARTS
    ]
    return _section("Fig. 12: accuracy of mcc against cen", _DUELS, ["", *parts], rows)


def _duel(study: Study, quantity: str, start: str, a: str, b: str) -> str:
    losses = study.losses(quantity, [f"{start}/{a}", f"{start}/{b}"])
    duel = stats.wilcoxon(*losses.T)
    return f"{duel.won}:{duel.lost}:{len(losses) - duel.won - duel.lost}, p = {duel.p:.2g}"


def _times_first(
    study: Study, quantity: str, rivals: Sequence[str], learner: str, start: str = "empty"
) -> str:
    """A shared first place counts."""
    losses = study.losses(quantity, [f"{start}/{name}" for name in rivals]).round(10)
    is_first = losses[:, rivals.index(learner)] == losses.min(axis=1)
    return f"on {is_first.sum()} of {len(losses)}"


def _steps(curve: Floats) -> str:
    marks = {1: "+", -1: "-", 0: "="}
    return "".join(marks.get(step, "?") for step in np.sign(np.diff(curve))) or "none"


def _section(
    title: str, legend: str, header: Sequence[str], rows: Sequence[Sequence[object]]
) -> str:
    return f"### {title}\n\n{legend}\n\n{markdown(header, rows)}"
