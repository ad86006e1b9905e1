"""The estimator's parameters, checked before any work. Each is obeyed or refused."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bnc_ref import measures, search
from bnc_tools.tables import frames, values

MEASURES = (*measures.NAMES, "cll")
SEARCHES = ("hill_climb", "abc_miner")
STARTS = ("empty", "naive_bayes", "tan", "bic")
USUAL_CANDIDATES = 8  # for the climb by Eq. 2; more give the same figures, in more time


@dataclass(frozen=True)
class Settings:
    """The parameters of `BNClassifier`, each in one form. `class_order` and `decision` can only be
    checked against the labels."""

    measure: str
    search: str
    starts: list[str]  # none for ABC-Miner
    required: list[tuple[str, str]]
    forbidden: list[tuple[str, str]]
    max_states: int
    alphas: list[float] | None  # None for Algorithm 1's own grid, and for other measures
    folds: int
    pseudocount: float
    max_parents: int | None
    max_candidates: int | None
    tune: bool
    seed: int
    class_order: object
    decision: object

    def grid(self, n_classes: int) -> list[float]:
        """The alphas that will be searched by: none, unless the measure is IM_alpha."""
        if self.measure != "im_alpha":
            return []
        return self.alphas or list(search.alpha_grid(n_classes))


def check(given: Mapping[str, Any]) -> Settings:
    asks_for_the_paper = given["alpha"] is not None or given["search"] == "abc_miner"
    usual_measure = "im_alpha" if asks_for_the_paper else "cll"
    measure = usual_measure if given["measure"] is None else _measure(given["measure"])
    if given["search"] not in SEARCHES:
        raise ValueError(f"search must be one of {', '.join(SEARCHES)}; not {given['search']!r}")
    if measure == "cll" and given["search"] == "abc_miner":
        raise ValueError("the measure cll has a climb of its own, and is not for ABC-Miner")
    pseudocount = given["pseudocount"]
    if not values.is_number(pseudocount) or not 1e-99 <= pseudocount <= 1e6:
        raise ValueError(f"pseudocount must be above 0, from 1e-99 to 1e6, not {pseudocount!r}")
    if not isinstance(given["tune"], bool | np.bool_):
        raise ValueError(f"tune must be True or False, not {given['tune']!r}")
    candidates = _limit(given["max_candidates"], "max_candidates")
    if candidates is None and measure == "cll":
        candidates = USUAL_CANDIDATES
    usual_folds = 5 if measure == "cll" else 10
    return Settings(
        measure=measure,
        search=given["search"],
        starts=_starts(given["start"], measure, given["search"]),
        required=_arcs(given["required"]),
        forbidden=_arcs(given["forbidden"]),
        max_states=_at_least_2(given["max_states"], "max_states"),
        alphas=_alphas(given["alpha"], measure),
        folds=usual_folds if given["folds"] is None else _at_least_2(given["folds"], "folds"),
        pseudocount=float(pseudocount),
        max_parents=_limit(given["max_parents"], "max_parents"),
        max_candidates=candidates,
        tune=bool(given["tune"]),
        seed=_seed(given["random_state"]),
        class_order=given["class_order"],
        decision=given["decision"],
    )


def _measure(measure: Any) -> str:
    if not isinstance(measure, str) or measure not in MEASURES:
        hint = ". To learn by a function, use bnc_ref.learn(loss=...)" if callable(measure) else ""
        raise ValueError(
            f"measure must be a name, one of {', '.join(MEASURES)}; not {measure!r}{hint}"
        )
    return measure


def _starts(start: Any, measure: str, method: str) -> list[str]:
    if method == "abc_miner":
        if start is not None:
            raise ValueError("a start is for hill climbing, and not for ABC-Miner")
        return []
    if start is None:  # further starts gain nothing for a climb by Eq. 2
        return ["naive_bayes"] if measure == "cll" else ["naive_bayes", "tan", "bic"]
    starts = [start] if isinstance(start, str) else start
    if not frames.is_list(starts) or not len(starts):
        raise ValueError(f"start must name at least one of {', '.join(STARTS)}")
    if bad := [name for name in starts if name not in STARTS]:
        raise ValueError(f"start must be among {', '.join(STARTS)}; not {bad[0]!r}")
    return list(starts)


def _alphas(alpha: Any, measure: str) -> list[float] | None:
    if alpha is None:
        return None
    if measure != "im_alpha":
        raise ValueError("alpha is for the measure im_alpha alone")
    alphas = list(alpha) if np.iterable(alpha) else [alpha]
    if not alphas:
        raise ValueError("the grid of alphas is empty")
    for value in alphas:
        measures.check_measure("im_alpha", alpha=value)
    return sorted(set(alphas))


def _arcs(arcs: Any) -> list[tuple[str, str]]:
    if not hasattr(arcs, "__len__"):
        raise ValueError(f"arcs are a list of (parent, child) names, not a {type(arcs).__name__}")
    for arc in arcs:
        if not frames.is_list(arc) or [isinstance(name, str) for name in arc] != [True, True]:
            raise ValueError(f"arcs are a list of (parent, child) names, but one is {arc!r}")
    return [(str(parent), str(child)) for parent, child in arcs]


def _at_least_2(value: Any, name: str) -> int:
    if not isinstance(value, numbers.Integral) or int(value) < 2:
        raise ValueError(f"{name} must be a whole number of at least 2, not {value!r}")
    return int(value)


def _limit(value: Any, name: str) -> int | None:
    if value is not None and (not isinstance(value, numbers.Integral) or int(value) < 0):
        raise ValueError(f"{name} must be None or a whole number from 0, not {value!r}")
    return None if value is None else min(int(value), 10**6)  # no table has so many columns


def _seed(state: Any) -> int:
    if state is None or isinstance(state, np.random.RandomState):
        return int((state or np.random.RandomState()).randint(2**31 - 1))
    if isinstance(state, bool) or not isinstance(state, numbers.Integral) or int(state) < 0:
        raise ValueError(f"the seed must be a whole number from 0, not random_state={state!r}")
    return int(state)
