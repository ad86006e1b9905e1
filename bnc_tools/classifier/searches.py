"""Step 2 of a fit: from codes to a graph.

There are three searches: the reference's hill climbing and ABC-Miner, by any of its measures, and
likelihood.py's climb by Eq. 2. To add one, call it in `find_graph`, and name it in parameters.py.

Any of them can leave arcs to a column of noise with many values, such as random streets. Each value
has few rows, so its counts are mostly luck, and they spoil every probability. Such a column loses
its arcs unless Eq. 2 of held-out rows is better with it: alone, or beside the other columns by more
than its arcs could have gained by luck.
"""

from collections.abc import Callable, Sequence
from typing import Any

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import held_out, key_factors, likelihood, structure
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.held_out import HeldOut
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.structure import Rules
from bnc_tools.tables import LOGGER, warn

MANY_STATES = 16  # a text column with more than this may lose its arcs
_SLOW = 4 * 10**9  # rows x classes x the moves of a step x climbs


class SlowFitWarning(UserWarning):
    """A fit is large enough to take minutes."""


def find_graph(coded: Coded, settings: Settings) -> tuple[search.Graph, float | None]:
    """The graph, and the alpha that Algorithm 1 chose, if it ran."""
    rules = structure.rules(coded.codebook, settings)
    n_rows, n_nodes = coded.data.shape
    warn_if_slow([settings], n_rows, n_nodes - 1, coded.cardinalities[-1])
    starts, rules = structure.starts(coded, rules, settings)
    if settings.measure == "cll":
        graph = likelihood.learn(coded, rules, starts, settings)
        alpha = None
    else:
        learned = _by_reference(coded, rules, starts, settings)
        graph = learned.graph
        alpha = learned.alpha
    return _without_noise(graph, coded, rules, settings), alpha


def _by_reference(
    coded: Coded, rules: Rules, starts: list[search.Graph], settings: Settings
) -> bnc_ref.Learned:
    alphas = settings.grid(coded.cardinalities[-1])
    options: dict[str, Any] = {
        "measure": settings.measure,
        "alpha": alphas or None,
        "folds": held_out.draw(coded.y, coded.groups, settings.folds, settings.seed),
        "cardinalities": coded.cardinalities,
        "pseudocount": settings.pseudocount,
        "ordinal": coded.codebook.ordinal,
        "seed": settings.seed,
        "allowed": rules.allows if rules.required or rules.forbidden or rules.candidates else None,
        "watch": _watcher(settings.starts, alphas),
    }
    if rules.max_parents is not None:  # each search has a default of its own
        options["max_parents"] = rules.max_parents
    if settings.search == "hill_climb":
        narrow = rules.moves if rules.candidates else None
        return bnc_ref.learn(coded.data, start=starts, neighborhood=narrow, **options)
    if rules.required or any(parent == len(rules.names) - 1 for parent, _ in rules.forbidden):
        raise ValueError("ABC-Miner can neither require an arc nor forbid one from the class")
    return bnc_ref.learn_abc_miner(coded.data, **options)


def _watcher(
    starts: Sequence[str], alphas: Sequence[float]
) -> Callable[[float, tuple[search.Step, ...]], None]:
    """A `watch` for the reference, which searches from each start in turn for each alpha.
    ABC-Miner has no starts, and other measures than IM_alpha have no alphas."""
    begun = 0

    def watch(alpha: float, trace: tuple[search.Step, ...]) -> None:
        nonlocal begun
        begun += len(trace) == 1
        parts = [f"start {starts[(begun - 1) % len(starts)]}"] if starts else []
        if alphas:
            parts.append(f"alpha {alpha}")
        parts += [f"step {len(trace)}", f"score {trace[-1].score:.3f}"]
        LOGGER.debug("%s, search %d/%d", ", ".join(parts), begun, _n_searches(starts, alphas))

    return watch


def _without_noise(
    graph: search.Graph, coded: Coded, rules: Rules, settings: Settings
) -> search.Graph:
    """Judged by plain counts, on other folds than the search's."""
    judge = HeldOut(coded, settings.pseudocount, settings.seed + 1)
    c = len(graph) - 1

    def eq_2(graph: search.Graph) -> float:
        return judge.cll(judge.plain_logs(graph))

    for node in sorted(set(range(c)).difference(*rules.required)):
        if coded.ordered[node] or coded.cardinalities[node] <= MANY_STATES:
            continue
        without = tuple(
            () if i == node else tuple(p for p in parents if p != node)
            for i, parents in enumerate(graph)
        )
        n_arcs = len(search.arcs(graph)) - len(search.arcs(without))
        empty = search.empty_graph(c + 1)
        tells_alone = eq_2(search.apply(empty, search.Move("add", c, node))) > eq_2(empty)
        if not tells_alone and eq_2(graph) - eq_2(without) <= key_factors.luck(c, n_arcs):
            graph = without
    return graph


def warn_if_slow(fits: list[Settings], n_rows: int, n_columns: int, n_classes: int) -> None:
    """One warning for all these fits of a table, with the options that would shorten them."""
    settings = fits[0]
    limit = n_columns if settings.max_candidates is None else settings.max_candidates
    parents = 0 if settings.max_parents == 0 else min(limit, n_columns)
    cells = n_rows * n_classes
    climbs = 0
    for fit in fits:
        cost = 10 if fit.search == "abc_miner" else 1  # in hill climbs
        if fit.measure == "cll":  # which judges a large table by a sample
            cost = 30 if cells <= held_out.MAX_CELLS else 10
        climbs += cost * _n_searches(fit.starts, fit.grid(n_classes))
    if cells * n_columns * (parents + 2) * climbs < _SLOW:
        return
    options = {}  # the flag, and the estimator's argument
    if parents > 16:
        options["--max-candidates 8"] = "max_candidates=8"
    if any(len(fit.grid(n_classes)) > 1 for fit in fits):
        options[f"--alpha {n_classes}"] = f"alpha={n_classes}"
    if len(settings.starts) > 1:
        options["--start naive_bayes"] = "start='naive_bayes'"
    if settings.search == "abc_miner":
        options["--search hill_climb"] = "search='hill_climb'"
    advice = "Only fewer rows, columns or classes would shorten it much."
    if options:
        advice = (
            f"To shorten it, give {' '.join(options)} (in Python, {', '.join(options.values())})."
        )
    warn(
        f"learning from {n_rows} rows, {n_columns} columns and {n_classes} classes "
        f"may take minutes or hours. {advice}",
        SlowFitWarning,
    )


def _n_searches(starts: Sequence[str], alphas: Sequence[float]) -> int:
    return (len(starts) or 1) * (len(alphas) or 1)
