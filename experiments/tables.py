"""The trials' results as Markdown, beside the printed tables."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bnc_ref import measures
from experiments import stats
from experiments.data import Database
from experiments.jobs import Outcome, Results
from experiments.trials import ABC_MEASURES, SEVEN, STARTS

PRINTED = json.loads(Path(__file__).with_name("printed.json").read_text("utf-8"))
RIVALS = ("DT-ord", "DT-cost", "NN", "RF", "SVM", "SVM-smt", "TAN")
# A measure's name, another key of QUANTITIES, or a loss: a function of a confusion matrix
Quantity = str | Callable[[Any], float]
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


@dataclass(frozen=True)
class Study:
    databases: Sequence[Database]
    results: Results

    def means(self, quantity: Quantity, learners: Sequence[str]) -> Any:
        """Over the folds: a row for each database, and a column for each learner."""
        return np.array(
            [
                [
                    np.mean([_value(quantity, d, fold, name) for fold in self.results[d.name]])
                    for name in learners
                ]
                for d in self.databases
            ]
        )

    def losses(self, quantity: Quantity, learners: Sequence[str]) -> Any:
        """The means, negated where higher is better."""
        return sign(quantity) * self.means(quantity, learners)

    def joined(self, other: Results) -> "Study":
        """With more learners, on the folds that both have."""
        both = {
            k: [a | b for a, b in zip(v, other[k], strict=False)] for k, v in self.results.items()
        }
        return Study(self.databases, both)

    @property
    def n_folds(self) -> int:
        return len(self.results[self.databases[0].name])

    def __str__(self) -> str:
        return f"{len(self.databases)} databases, {self.n_folds} test folds each."


def sign(quantity: Quantity) -> int:
    """1 if lower is better, and -1 if higher is."""
    if not isinstance(quantity, str) or quantity == "neighbours":
        return 1
    if quantity in ("auc", "minority", "normalized"):
        return -1
    worst, best = measures.bounds(quantity, 2)
    return 1 if best < worst else -1


def _value(quantity: Quantity, database: Database, fold: Outcome, learner: str) -> Any:
    c = np.array(fold[learner]["confusion"])
    if not isinstance(quantity, str):
        return quantity(c)
    if quantity in ("auc", "neighbours"):
        return fold[learner][quantity] / (100 if quantity == "neighbours" else 1)
    if quantity == "normalized":
        return 100 * measures.normalize_range("im_alpha", c, alpha=_alpha(fold, learner))
    if quantity == "minority":
        minor = np.arange(len(c)) != np.bincount(database.rows[:, -1]).argmax()
        return 100 * c.diagonal()[minor].sum() / c[:, minor].sum()
    value = measures.evaluate(quantity, c, alpha=_alpha(fold, learner))
    if quantity in ("mi", "es", "im", "im_alpha"):
        return value / math.log(2)  # bits, as printed
    return 100 * value if quantity == "acc" else value


def _alpha(fold: Outcome, learner: str) -> float:
    """What Algorithm 1 chose on this fold, from the learner's start; 1 if it did not run."""
    start, _, _ = learner.partition("/")
    return float(fold.get(f"{start}/im_alpha", {}).get("alpha") or 1)


def from_start(start: str) -> list[str]:
    return [f"{start}/{measure}" for measure in SEVEN]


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


def _beside(study: Study, quantity: str, learners: Any, names: Any, printed: Any) -> str:
    """Ours, and in brackets the paper's, on the databases that the printed table has."""
    rows = {}
    for database, ours in zip(study.databases, study.means(quantity, learners), strict=True):
        if printed is None or str(database.number) in printed:
            theirs = printed[str(database.number)] if printed else []
            padded = theirs + [None] * (len(names) - len(theirs))
            rows[database.name] = np.array([ours, padded], dtype=float)
    if not rows:
        return "None of its databases was run."
    rows["**mean**"], digits = np.mean(list(rows.values()), axis=0), QUANTITIES[quantity][1]

    def cell(ours: float, theirs: float) -> str:
        return f"{ours:.{digits}f}" + ("" if math.isnan(theirs) else f" ({theirs:.{digits}f})")

    return markdown(["", *names], [[name, *map(cell, *row)] for name, row in rows.items()])


def tests(rows: dict[str, Any], names: Any, pairs: Any, title: str = "Tests") -> str:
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


def markdown(header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
