"""The trials' results as Markdown, beside the printed tables."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bnc_tools.tables.arrays import Floats
from experiments.papers import stats
from experiments.papers.study import Study, from_start
from experiments.papers.trials import ABC_MEASURES, SEVEN, STARTS

PRINTED = json.loads(Path(__file__).with_name("printed.json").read_text("utf-8"))
RIVALS = ("DT-ord", "DT-cost", "NN", "RF", "SVM", "SVM-smt", "TAN")
# A quantity of the printed tables: (what it is, its decimals)
QUANTITIES = {
    "acc": ("accuracy, %", 2),
    "normalized": ("IM_α normalised by Eq. 19, × 100, at the α that Algorithm 1 chose", 2),
    "minority": ("accuracy on the rows outside the largest class, %", 2),
    "mae": ("MAE", 3),
    "auc": ("AUC", 2),
    "f_of_means": ("F-measure", 2),
    "im": ("IM, bits", 3),
    "neighbours": ("neighbours scored, hundreds", 1),
}
ARTIFICIAL_TABLES = {
    15: "acc",
    16: "normalized",
    18: "minority",
    19: "mae",
    42: "im",
    43: "neighbours",
}
REAL_TABLES = {
    24: "acc",
    25: "normalized",
    26: "auc",
    27: "f_of_means",
    44: "im",
    45: "neighbours",
}


def hill_climbing(study: Study, start: str, tables: dict[int, str]) -> str:
    """Sect. 6.1 or 6.2."""
    parts = [str(study)]
    for number, quantity in tables.items():
        parts.append(f"### Table {number}: {QUANTITIES[quantity][0]}, from {start}")
        parts.append(_beside(study, quantity, from_start(start), SEVEN, PRINTED[str(number)]))
    both = [
        [
            f"{QUANTITIES[q][0].split(',')[0]}, {s}",
            *study.means(q, from_start(s)).mean(axis=0).round(QUANTITIES[q][1]),
        ]
        for q in ("acc", "im", "f_of_means")
        for s in STARTS
        if s != start
    ]
    parts += ["### Means from the other start", markdown(["", *SEVEN], both)]
    rows = {
        f"{q}, {s}": study.losses(q, from_start(s))
        for q in ("acc", "im", "mae", "mi")
        for s in STARTS
    }
    pairs = [("im_alpha", "im"), ("im_alpha", "acc"), ("im", "acc"), ("mcc", "cen")]
    return "\n\n".join([*parts, tests(rows, SEVEN, pairs)])


def rivals(study: Study, table: int) -> str:
    """Sect. 6.3."""
    learners, names = (
        [*RIVALS, "naive_bayes/im_alpha", "BNClassifier"],
        [*RIVALS, "im_alpha", "BNClassifier"],
    )
    rows = {q: study.losses(q, learners) for q in ("acc", "im")}
    pairs = [(ours, other) for ours in names[-2:] for other in ("RF", "NN", "SVM", "TAN")]
    im = ["mean IM, bits", *study.means("im", learners).mean(axis=0).round(3)]
    return "\n\n".join([
        str(study), f"### Table {table}: accuracy, %",
        _beside(study, "acc", learners, names, PRINTED[str(table)]), markdown(["", *names], [im]),
        tests(rows, names, pairs),
    ])  # fmt: skip


def ant_colonies(study: Study) -> str:
    """The 2013 paper."""
    learners = [*ABC_MEASURES, "naive_bayes/acc", "naive_bayes/im_alpha", "naive_bayes"]
    names = [*ABC_MEASURES, "climb by acc", "climb by im_alpha", "naive Bayes"]
    four = {"acc": study.losses("acc", learners[:4])}
    rows = {q: study.losses(q, learners) for q in ("acc", "im")}
    pairs = [("acc", "naive Bayes"), ("acc", "climb by acc"), ("im_alpha", "acc")]
    return "\n\n".join([
        str(study), "### Accuracy, %: ABC-Miner by six measures, hill climbing and naive Bayes",
        _beside(study, "acc", learners, names, None),
        tests(four, names[:4], [], "The paper's four measures alone"), tests(rows, names, pairs),
    ])  # fmt: skip


def _beside(
    study: Study,
    quantity: str,
    learners: Sequence[str],
    names: Sequence[str],
    printed: dict[str, list[float | None]] | None,
) -> str:
    """Ours, and in brackets the paper's, on the databases that the printed table has."""
    rows = {}
    for database, ours in zip(study.databases, study.means(quantity, learners), strict=True):
        if printed is None or str(database.number) in printed:
            theirs: list[float | None] = printed[str(database.number)] if printed else []
            padded = theirs + [None] * (len(names) - len(theirs))
            rows[database.name] = np.array([ours, padded], dtype=float)
    if not rows:
        return "None of its databases was run."
    rows["**mean**"], digits = np.mean(list(rows.values()), axis=0), QUANTITIES[quantity][1]

    def cell(ours: float, theirs: float) -> str:
        return f"{ours:.{digits}f}" + ("" if math.isnan(theirs) else f" ({theirs:.{digits}f})")

    return markdown(["", *names], [[name, *map(cell, *row)] for name, row in rows.items()])


def tests(
    rows: dict[str, Floats],
    names: Sequence[str],
    pairs: Sequence[tuple[str, str]],
    title: str = "Tests",
) -> str:
    ranks, nemenyi, wilcoxon = [], [], []
    for judged, losses in rows.items():
        p, wins = stats.friedman_p(losses), stats.nemenyi(losses)
        ranks.append([judged, *(f"{rank:.1f}" for rank in stats.mean_ranks(losses)), f"{p:.2g}"])
        beaten = [", ".join(names[j] for i, j in wins if i == k) or "-" for k in range(len(names))]
        nemenyi.append([judged, *beaten])
        results = (stats.wilcoxon(*(losses[:, names.index(n)] for n in pair)) for pair in pairs)
        wilcoxon.append([judged, *("{}:{}, p = {:.2g}".format(*result) for result in results)])
    parts = [
        f"### {title}",
        "Friedman's mean ranks; 1 is best.",
        markdown(["judged by", *names, "p"], ranks),
        "Nemenyi at 0.05: the learners that each column beats.",
        markdown(["judged by", *names], nemenyi),
    ]
    if pairs:
        header = ["judged by", *(f"{a} against {b}" for a, b in pairs)]
        parts += [
            "Wilcoxon: databases won and lost, and the two-sided p.",
            markdown(header, wilcoxon),
        ]
    return "\n\n".join(parts)


def markdown(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
