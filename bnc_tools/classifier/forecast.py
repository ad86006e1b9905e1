"""Roughly how long a fit will take, from its size alone, and a warning if that is minutes.

The constants are seconds on one core of the machine in docs/speed.md. How many steps a search
takes depends on the data, so a forecast is only a guide.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bnc_tools.tables.notes import warn

PATIENCE = 60  # seconds
_CACHE = 7e8  # about the bytes that a search has for its candidates


class SlowFitWarning(UserWarning):
    """A fit is going to take minutes."""


@dataclass(frozen=True)
class Job:
    """The size of a fit."""

    n_rows: int
    r: Sequence[int]  # each node's states, the class last
    folds: int
    starts: Sequence[str]  # none for ABC-Miner
    alphas: Sequence[float]  # none for other measures than IM_alpha
    max_candidates: int | None
    max_parents: int | None

    def seconds(self) -> float:
        n, m = len(self.r) - 1, self.r[-1]
        limit = n if self.max_candidates is None else self.max_candidates
        k = 0 if self.max_parents == 0 else min(limit, n - 1)  # a feature's possible parents
        states = statistics.geometric_mean(self.r[:-1] or [1])
        cells = min(self.n_rows, self.folds * math.pow(states, 2.5))  # of a typical family
        count = 9e-5 + 2.5e-8 * (self.n_rows + cells * m)  # a new family
        predict = 4e-6 + 1e-9 * m * (self.n_rows + 2 * cells)  # the rows, for one candidate
        measure = 5e-7 + 3.5e-8 * m * m
        pairs = n * n * (4e-5 + 1e-8 * self.n_rows)  # for TAN, BIC and the candidates
        searches = len(self.alphas) or 1
        if not self.starts:
            arcs = n * min(k, 2)  # that a local search tries to remove, in each iteration
            return pairs + searches * 100 * arcs * (2 * count + 8 * predict + 3e-8 * n * n)

        moves, steps = n * (k + 2), min(2 * n, 15 + n / 20)
        needed = moves * (self.n_rows + 5 * cells * (m + 1))  # bytes
        uncached = 1 - (_CACHE / max(needed, _CACHE)) ** 3  # a full cache soon serves few
        new_step = moves * (predict + uncached * count) + (k + n / 2) * count
        ways = math.pow(searches, 0.4)  # the alphas share most of their steps
        climbs = steps * (ways * new_step + searches * moves * measure)
        return pairs + moves * count + len(self.starts) * climbs


def warn_if_slow(jobs: Sequence[Job]) -> None:
    """Names each option that would save a quarter of the time, and the time with all of those."""

    def seconds(**changes: Any) -> float:
        return sum(replace(job, **changes).seconds() for job in jobs)

    if (total := seconds()) < PATIENCE:
        return
    n_rows, (*features, m) = jobs[0].n_rows, jobs[0].r
    shortcuts = {  # a field of Job: its value, the flag, and the estimator's argument
        "max_candidates": (8, "--max-candidates 8", "max_candidates=8"),
        "alphas": ([m], f"--alpha {m}", f"alpha={m}"),
        "starts": (["naive_bayes"], "--start naive_bayes", "start='naive_bayes'"),
    }
    if not jobs[0].starts:
        shortcuts["starts"] = (["naive_bayes"], "--search hill_climb", "search='hill_climb'")
    useful = {k: way for k, way in shortcuts.items() if seconds(**{k: way[0]}) < 0.75 * total}
    advice = "Only fewer rows, columns or classes would shorten it much."
    if useful:
        values, flags, arguments = zip(*useful.values(), strict=True)
        rest = _in_words(seconds(**dict(zip(useful, values, strict=True))))
        advice = f"With {' '.join(flags)} (in Python, {', '.join(arguments)}), roughly {rest}."
    warn(
        f"learning from {n_rows} rows, {len(features)} columns and {m} classes will take roughly "
        f"{_in_words(total)}. {advice}",
        SlowFitWarning,
    )


def _in_words(seconds: float) -> str:
    """To one significant digit."""
    units = [("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)]
    name, size = next((unit for unit in units if seconds >= unit[1]), units[-1])
    amount = max(seconds / size, 1)
    amount = round(amount, -int(math.log10(amount)))
    return f"{amount:.0f} {name}" + "s" * (amount > 1)
