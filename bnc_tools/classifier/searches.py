"""Step 2 of a fit: from codes to a graph.

There are three searches: the reference's hill climbing and ABC-Miner, by any of its measures, and
cll_search.py's climb by Eq. 2. To add one, call it in `find`, and name it in parameters.py.

Any of them can leave arcs to a column of noise with many values, such as random streets. Each value
has few rows, so its counts are mostly luck, and they spoil every probability. Such a column loses
its arcs unless Eq. 2 of held-out rows is better with it: alone, or beside the other columns by more
than its arcs could have gained by luck.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import (
    cll_search,
    dependence,
    encoding,
    factors,
    held_out,
    key_factors,
    links,
    structure,
)
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.structure import Rules
from bnc_tools.notes import LOGGER, warn

MANY_STATES = 16  # a text column with more than this may lose its arcs
_ROWS_FOR_PAIRS = 10_000  # at most, by which each pair of columns is compared
_SLOW = 4 * 10**9  # of `_work`, which takes a minute or two


class SlowFitWarning(UserWarning):
    """A fit is large enough to take minutes."""


class Structure(NamedTuple):
    """What a search found."""

    graph: search.Graph
    alpha: float | None  # Algorithm 1's choice, if it ran
    links: dict[int, int]  # the graph's arcs that are links: for each child, its parent


def find(coded: Coded, settings: Settings) -> Structure:
    rules = structure.rules(coded.codebook, settings)
    n_rows, n_nodes = coded.data.shape
    warn_if_slow([settings], n_rows, n_nodes - 1, coded.cardinalities[-1])
    by_eq_2 = settings.measure == "cll"
    searched = coded
    if by_eq_2 and settings.tune:
        naive_bayes = rules.conform(search.naive_bayes(n_nodes))
        searched = encoding.with_finer_bins(coded, naive_bayes, settings.max_states)
    pairs = None
    if settings.max_candidates is not None and settings.max_parents != 0:
        LOGGER.debug("comparing each pair of columns")
        rows = held_out.random_sample(n_rows, _ROWS_FOR_PAIRS, settings.seed)
        pairs = dependence.measure(searched.data[rows], searched.ordered)
        rules = rules.narrowed(pairs.given_class, settings.max_candidates)

    starts = structure.starts(coded, rules, settings.starts)
    if not by_eq_2:
        learned = _by_reference(coded, rules, starts, settings)
        return Structure(_without_noise(learned.graph, coded, rules, settings), learned.alpha, {})
    graph = cll_search.learn(searched, rules, starts, settings)
    graph = _without_noise(graph, coded, rules, settings)
    if pairs is None or not settings.tune:
        return Structure(graph, None, {})
    graph, linked = links.add(graph, searched, rules, pairs)
    return Structure(graph, None, linked)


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
    """The graph without the arcs of many-valued columns of noise. They are judged by plain counts,
    on other folds than the search's."""
    judge = factors.Judge(coded, settings.pseudocount, settings.seed + 1)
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
    if sum(_work(fit, n_rows, n_columns, n_classes) for fit in fits) < _SLOW:
        return
    options = {}  # the flag, and the estimator's argument
    if max(_n_candidates(fit, n_columns) for fit in fits) > 16:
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


def _work(settings: Settings, n_rows: int, n_columns: int, n_classes: int) -> int:
    """About how many numbers a fit goes through. The weights are from timed fits."""
    n_candidates = _n_candidates(settings, n_columns)
    cells = n_rows * n_classes
    if settings.measure == "cll":  # it judges a sample, and a move has a fixed cost too
        of_a_move = min(cells, factors.MAX_JUDGED_CELLS) + n_rows // 3 + 4000 * n_classes
        return 4 * of_a_move * n_columns * (n_candidates + 8) * len(settings.starts)
    climbs = _n_searches(settings.starts, settings.grid(n_classes))
    in_hill_climbs = 10 if settings.search == "abc_miner" else 1
    return cells * n_columns * (n_candidates + 2) * climbs * in_hill_climbs


def _n_candidates(settings: Settings, n_columns: int) -> int:
    limit = n_columns if settings.max_candidates is None else settings.max_candidates
    return 0 if settings.max_parents == 0 else min(limit, n_columns)


def _n_searches(starts: Sequence[str], alphas: Sequence[float]) -> int:
    return (len(starts) or 1) * (len(alphas) or 1)
