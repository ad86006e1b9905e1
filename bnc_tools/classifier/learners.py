"""The ways to learn a graph.

To add one, write a function from a `Problem` to what it `Found`, as in searches.py and
likelihood.py. Its graph must keep the problem's `rules`. Make a `Learner` of it below, and enter
that in BY_SEARCH or BY_MEASURE, from which the estimator and the command line take their choices.
Then name it in the docstring of `BNClassifier`.

A stored model is known by its measure alone. So a learner whose models predict in another way goes
in BY_MEASURE, and needs a new version of the format in storage.py.
"""

from collections.abc import Callable
from dataclasses import dataclass

from bnc_ref import measures
from bnc_tools.classifier import likelihood, searches
from bnc_tools.classifier.problem import Found, Problem
from bnc_tools.classifier.structure import Rules

DEFAULT_STARTS = ("naive_bayes", "tan", "bic")


@dataclass(frozen=True)
class Learner:
    learn: Callable[[Problem], Found]
    starts: tuple[str, ...]  # what the default `start` stands for; none if it takes no starts
    cost: int  # of one search, as a number of hill climbs; for the warning of a long fit
    check_rules: Callable[[Rules], None] = lambda rules: None  # refuses those that it cannot keep
    fine_bins_first: bool = False  # with tuning, it searches on the finer bins
    nearest_numbers: bool = False  # in its model, a new number goes by the nearest known one
    oldest_format: int = 3  # of a stored model


HILL_CLIMBING = Learner(searches.hill_climb, starts=DEFAULT_STARTS, cost=1)
ABC_MINER = Learner(
    searches.abc_miner, starts=(), cost=10, check_rules=searches.check_rules_of_abc_miner
)
LIKELIHOOD = Learner(
    likelihood.learn,
    starts=("naive_bayes",),  # further ones gain nothing
    cost=10,
    fine_bins_first=True,
    nearest_numbers=True,
    oldest_format=5,
)

BY_SEARCH = {"hill_climb": HILL_CLIMBING, "abc_miner": ABC_MINER}  # by any of the measures
BY_MEASURE = {"cll": LIKELIHOOD}  # measures that bring a search of their own

SEARCHES = tuple(BY_SEARCH)
MEASURES = (*measures.NAMES, *BY_MEASURE)


def choose(measure: str, search: str = "hill_climb") -> Learner:
    if search not in SEARCHES:
        raise ValueError(f"search must be one of {', '.join(SEARCHES)}; not {search!r}")
    if measure not in BY_MEASURE:
        return BY_SEARCH[search]
    if search != "hill_climb":
        raise ValueError(f"the measure {measure} has a climb of its own, and is not for ABC-Miner")
    return BY_MEASURE[measure]
