"""The reference's two searches, as learners."""

from collections.abc import Callable
from typing import TypedDict

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import folds, progress
from bnc_tools.classifier.problem import Found, Problem
from bnc_tools.classifier.structure import Rules
from bnc_tools.tables.arrays import Ints


class _Options(TypedDict, total=False):
    """The arguments that both take."""

    measure: str
    alpha: list[float] | None
    folds: Ints
    cardinalities: list[int]
    pseudocount: float
    ordinal: bool
    seed: int
    allowed: Callable[[search.Move], bool] | None
    watch: Callable[[float, tuple[search.Step, ...]], None]
    max_parents: int


def hill_climb(problem: Problem) -> Found:
    narrow = problem.rules.moves if problem.rules.candidates else None
    learned = bnc_ref.learn(
        problem.coded.data, start=problem.starts, neighborhood=narrow, **_options(problem)
    )
    return Found(learned.graph, learned.alpha)


def abc_miner(problem: Problem) -> Found:
    learned = bnc_ref.learn_abc_miner(problem.coded.data, **_options(problem))
    return Found(learned.graph, learned.alpha)


def check_rules_of_abc_miner(rules: Rules) -> None:
    c = len(rules.names) - 1
    if rules.required or any(parent == c for parent, _ in rules.forbidden):
        raise ValueError("ABC-Miner can neither require an arc nor forbid one from the class")


def _options(problem: Problem) -> _Options:
    coded = problem.coded
    rules = problem.rules
    has_rules = rules.required or rules.forbidden or rules.candidates
    options = _Options(
        measure=problem.measure,
        alpha=problem.alphas or None,
        folds=folds.draw(coded.y, coded.groups, problem.folds, problem.seed),
        cardinalities=coded.cardinalities,
        pseudocount=coded.pseudocount,
        ordinal=problem.ordinal,
        seed=problem.seed,
        allowed=rules.allows if has_rules else None,
        watch=progress.watcher(problem.start_names, problem.alphas),
    )
    if rules.max_parents is not None:  # each search has a default of its own
        options["max_parents"] = rules.max_parents
    return options
