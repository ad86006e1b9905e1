"""The requests among which find_vectors.py looks for one that shows a mistake.

A mistake of arithmetic shows only near a tie, which is rare by chance. So some requests are made to
lie there: by a tiny pseudocount, or by bisection to a *turn*, where the answer jumps as a number of
the request moves.
"""

import json
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bnc_ref import measures, search
from bnc_tools.porting import ladders, protocol, tiny
from bnc_tools.porting.draws import Draw


class Ports(NamedTuple):
    right: Callable
    wrong: Callable  # with the mistake


def of_kind(kind, op, ports, count):
    """Tuples of requests, which become vectors together. `kind` is a patch's `Among`."""
    for number in range(count):
        yield from KINDS[kind](op, Draw(f"candidate {number}, {op}"), number, ports)


def any_case(op, draw, number, ports):
    """Tiny cases first. Later ones are larger, with long colonies, and alphas that matter."""
    sizes = (16, 3) if number < 300 else (8, 6) if op == "tan" else (40, 4)
    request = tiny.request(op, draw, *sizes)
    if op == "abc_miner" and number >= 300:
        request |= {"iterations": 20, "patience": 20, "max_parents": 3}
    if op == "algorithm_1" and number >= 300:
        low, high = (ports.right(request | {"alphas": [a]})["result"] for a in (2, 10**6))
        if low["graph"] == high["graph"]:
            return
    yield (request,)


def close_scores(op, draw, number, ports):
    """Beside a turn of the wrong port, two scores are its own tolerance apart."""
    at = by_log_alpha(op, any_search(op, draw))
    for pair in turns(at, 0, 200, (4e-13, 2e-12, 1e-11), ports.wrong):
        yield from ((request,) for request in pair)


def close_large_scores(op, draw, number, ports):
    """The same, far from 0. That takes a move which gains much IM and loses about one row. So
    half of the rows have classes that are in one fold each. They are never right, but can be
    told apart."""
    rows, folds = [], []
    for i in range(60 if number < 300 else 200):
        y = 0 if i % 4 < 2 else 1 + 2 * (i % 2) + draw.below(2)
        row = [int(y > 0), y % 2, y % 2 if draw.chance(0.5) else 0, y]
        rows.append([draw.below(2) for _ in row] if draw.chance(0.08) else row)
        folds.append(i % 2)
    starts = [[[], [], [], draw.pick([], [0], [1], [2], [0, 1], [0, 2])] for _ in range(2)]
    request = {"data": rows, "cardinalities": [2, 2, 2, 5], "folds": folds, "pseudocount": 0}
    request |= {"start": starts[0], "starts": starts, "ordinal": False}
    at = by_log_alpha(op, request | {"max_parents": max(len(graph[-1]) for graph in starts) + 1})
    if any(turns(at, 20, 600, (1,), ports.right)):
        for pair in turns(at, 20, 600, (1e-11,), ports.wrong):
            yield from ((request,) for request in pair)


def alpha_near_1(op, draw, number, ports):
    """It parts graphs of equal IM by a little."""
    near = {"measure": "im_alpha", "alpha": 1 + 2e-13, "ordinal": False}
    for _ in range(5):
        request = tiny.request(op, draw, 12, 3) | near
        yield (request | {"ants": 1, "iterations": 8, "patience": 1, "max_parents": 2},)


def equal_ims(op, draw, number, ports):
    """Two alphas end at different matrices, whose IM differs by rounding at most."""
    for _ in range(20):
        request = tiny.request(op, draw, 20, 3) | {"ordinal": False}
        a, b = (ports.right(request | {"alphas": [a]})["result"]["confusion"] for a in (1, 99))
        if a != b and abs(measures.mi(a) - measures.mi(b)) < 1e-13:
            yield (request | {"alphas": [1, 99]},)


def close_classes(op, draw, number, ports):
    """A tiny pseudocount parts classes that tie on their counts by a little."""
    yield (tiny.request(op, draw) | {"pseudocount": draw.pick(3e-11, 1e-7)},)


def tiny_factors(op, draw, number, ports):
    """Four more children of the class each have a new state in every row, so every `L_k` is far
    below 0: where a product of doubles ends, where it loses digits, or beside close classes."""
    request = tiny.request(op, draw, 12, 2)
    if number % 2:  # classes of one size in each fold, which the new factors then do not part
        bayes = [[2], [2], []]
        request |= {
            "data": [[draw.below(2), draw.below(2), i // 2 % 2] for i in range(16)],
            "cardinalities": [2, 2, 2],
            "folds": [0, 1] * 8,
            "queries": [[0, 0], [0, 1], [1, 0], [1, 1]],
        } | {"graph": bayes, "start": bayes, "graphs": [bayes], "starts": [bayes]}
    rows = request["data"]
    n = len(rows[0]) + 4

    def wider(graph):
        return [[n - 1]] * 4 + [[parent + 4 for parent in parents] for parents in graph]

    more = {
        "data": [[i] * 4 + row for i, row in enumerate(rows)],
        "cardinalities": [len(rows) + 1] * 4 + request["cardinalities"],
        "queries": [[len(rows)] * 4 + x for x in request.get("queries", [])],
        "pseudocount": draw.pick(1e-99, 1e-80, 1e-7, 3e-7),
        "max_parents": 0 if op == "abc_miner" else None,
    }
    more |= {name: wider(request[name]) for name in ("graph", "start") if name in request}
    more |= {name: [*map(wider, request[name])] for name in ("graphs", "starts") if name in request}
    yield (protocol.request_for(op, request | more),)


def many_factors(op, draw, number, ports):
    """Sixteen copies of a feature, so that a product of factors gets very small."""
    request = tiny.request(op, draw, 16, 1)
    *_, r, m = [2, *request["cardinalities"]]
    rows = [[0, *row][-2:] for row in request["data"]]
    bayes = protocol.as_lists(search.naive_bayes(18))
    more = {
        "data": [[x] * 16 + [draw.below(2), y] for x, y in rows],
        "cardinalities": [r] * 16 + [2, m],
        "queries": [[draw.below(r)] * 16 + [draw.below(2)]],
        "pseudocount": 0,
        "max_parents": 0,
        "alphas": [2],
    }
    graphs = {"graph": bayes, "start": bayes, "graphs": [bayes], "starts": [bayes]}
    yield (protocol.request_for(op, request | more | graphs),)


def leave_one_out(op, draw, number, ports):
    request = tiny.request(op, draw)
    yield (request | {"folds": draw.order(len(request["data"])).tolist()},)


def turns_of_the_pseudocount(op, draw, number, ports):
    """There two classes change places, and their logs are no round numbers."""
    request = tiny.request(op, draw)
    yield from turns(
        lambda x: request | {"pseudocount": math.exp(x)}, -4, 3, (1e-7, 1e-6), ports.right
    )


def turns_of_alpha(op, draw, number, ports):
    """There two scores change places, or a boundary of a roulette passes its uniform."""
    steps = (1e-7,) if op == "abc_miner" else (1e-9,)
    yield from turns(by_log_alpha(op, any_search(op, draw)), 0, 200, steps, ports.right)


def close_alphas(op, draw, number, ports):
    """A grid of the two alphas on either side of a turn."""
    for below, above in turns_of_alpha(op, draw, number, ports):
        yield (below | {"alphas": below["alphas"] + above["alphas"]},)


def any_search(op, draw):
    request = tiny.request(op, draw, 24 if op == "abc_miner" else 60, 3)
    return request | {"iterations": 6, "patience": draw.pick(1, 6)}


def by_log_alpha(op, request):
    """The search by IM_alpha, as a function of log alpha."""
    request = request | {"measure": "im_alpha"}

    def at(log_alpha):
        alpha = math.exp(log_alpha)
        return protocol.request_for(op, request | {"alpha": alpha, "alphas": [alpha]})

    return at


def turns(at, low, high, steps, port):
    """The requests `at(x)` a step below and above some x at which the answer jumps."""

    def outcome(x):
        return without_fractions(port(at(x))["result"])

    first = outcome(low)
    if outcome(high) == first:
        return
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if outcome(middle) == first else (low, middle)
    if abs(low) > max(steps):  # alpha is at least 1
        yield from ((at(low - step), at(low + step)) for step in steps)


def without_fractions(result):
    """The part of a result that can only jump."""
    if isinstance(result, dict):
        smooth = ("posterior", "score", "scores", "alpha")
        return {key: without_fractions(item) for key, item in result.items() if key not in smooth}
    return list(map(without_fractions, result)) if isinstance(result, list) else result


def alphas_that_come_back(op, draw, number, ports):
    """The first and the last alpha end at the same graph, and one between them wins."""
    grid = [1, 1.5, 2, 3, 5, 10, 100, 10**6]
    for _ in range(30):
        request = tiny.request(op, draw, 60, 4) | {"alphas": grid, "max_parents": None}
        if ports.right(request)["result"]["alpha"] not in (grid[0], grid[-1]):
            yield (request,)


def starts_alike(op, draw, number, ports):
    """The first start has just the class factors of the second, so that they predict alike."""
    request = tiny.request(op, draw, 30, 4)
    graph = request["starts"][0]
    bare = [parents if len(graph) - 1 in (i, *parents) else [] for i, parents in enumerate(graph)]
    yield (request | {"starts": [bare, graph], "alphas": [2]},)


def odd_numbers(op, draw, number, ports):
    """Both zeros, neighbouring doubles, and the smallest and largest numbers that are allowed."""
    request = tiny.request(op, draw)
    if op == "auc":
        levels = draw.pick((-0.0, 0.0), (0.3, 0.1 + 0.2), (0, 5e-324), (1e300, 1e301))
        request["proba"] = [[draw.pick(*levels) for _ in row] for row in request["proba"]]
    elif "confusion" in request:
        zero, cells = draw.pick((-0.0, (1, 2)), (0, (1e-9, 2**53)), (0, (1e-9, 3e-9)))
        rows = request["confusion"]
        request["confusion"] = [[draw.pick(*cells) if n else zero for n in row] for row in rows]
    else:
        request["pseudocount"] = draw.pick(-0.0, 1e-99, 1e6)
    yield (request,)


def widest_ranges(op, draw, number, ports):
    """The largest cell that a check may have, beside the smallest. Or a family whose states differ
    only past the first 80 bits of an index. A smaller case would catch fewer such mistakes."""
    if op == "family_counts":
        rows = [[31] * 16 + [x, c] for x in (1, 0) for c in (1, 0)]
        graph = [[]] * 17 + [list(range(17))]
        yield ({"op": op, "data": rows, "cardinalities": [32] * 17 + [2], "graph": graph},)
    else:
        fields = {"confusion": [[2**53, 1e-9], [2e-9, 5e-9]], "alpha": 2, "ordinal": True}
        yield (protocol.request_for(op, fields),)


def close_weights(op, draw, number, ports):
    """For TAN. The first has two features that are all but independent, so that their arc weighs
    3e-10. In the others, two features are all but equally good partners for feature 0."""
    if number == 0:
        rows = [[0, 0, 0]] * 100 + [[0, 1, 0]] * 99 + [[1, 0, 0]] * 101 + [[1, 1, 0]] * 100
        yield ({"op": op, "data": rows, "cardinalities": [2, 2, 2]},)
    sizes = np.array([40 + draw.below(30), 40 + draw.below(30)])  # of feature 0's two states
    ones = np.indices(sizes + 1).reshape(2, -1).T  # how many rows of each are 1 in a partner
    cells = np.stack([ones, sizes - ones], axis=1)
    expected = cells.sum(axis=2, keepdims=True) * sizes / sizes.sum()
    ratios = np.divide(cells, expected, out=np.ones(cells.shape), where=cells > 0)
    weights = (cells * np.log(ratios)).sum(axis=(1, 2)) / sizes.sum()
    order = weights.argsort()
    gaps = np.diff(weights[order])
    for i in np.flatnonzero((gaps > 2e-11) & (gaps < 2e-8 * weights[order][1:])):
        a, b = ones[order[i]], ones[order[i + 1]]
        rows = [[x, int(j < a[x]), int(j < b[x]), 0] for x in (0, 1) for j in range(sizes[x])]
        yield ({"op": op, "data": rows, "cardinalities": [2, 2, 2, 2]},)


def close_raw_numbers(op, draw, number, ports):
    """For the folds: two rows of one class whose raw numbers share their upper 32 bits."""
    for seed in range(1000 * number, 1000 * (number + 1)):
        upper = np.random.PCG64(seed).random_raw(200) >> np.uint64(32)
        if len(np.unique(upper)) < len(upper):
            yield ({"op": op, "y_true": [0] * 200, "n_classes": 2, "k": 2, "seed": seed},)


def integer_limits(op, draw, number, ports):
    """Ever more columns of 16 states in one family, or a matrix of ever more rows."""
    if op == "family_counts":
        n = 1 + number % 20
        graph = [[]] * (n - 1) + [list(range(n - 1)), []]
        rows = [[15] * n + [0], [0] * n + [1]]
        yield ({"op": op, "data": rows, "cardinalities": [16] * n + [2], "graph": graph},)
    else:
        confusion = np.ceil(2 ** (number / 4) * np.array([[9, 1], [2, 8]])).astype(int).tolist()
        yield (protocol.request_for(op, {"confusion": confusion, "alpha": 2, "ordinal": True}),)


def long_search(op, draw, number, ports):
    """One code changes at a time, and the change stays unless the search then gains less often."""
    n = 7 if op == "abc_miner" else 6
    rows = draw.codes(3, (36, n))
    fields = ladders.problem(rows, np.arange(36) % 3, pseudocount=1, max_parents=3, alphas=[2, 9])
    fields |= {"ants": 1, "iterations": 34, "patience": 34, "seed": number}
    request = json.loads(protocol.dumps(protocol.request_for(op, fields)))
    sign = -1 if op == "abc_miner" else 1  # a colony's Q is better when higher
    most = 0
    for _ in range(20_000):
        changed = with_one_code_changed(draw, request)
        scores = [sign * step["score"] for step in ports.right(changed)["result"]["trace"]]
        gains = np.sum(np.diff(np.minimum.accumulate(scores)) < -1e-9)
        if gains > most:
            yield (changed,)
        if gains >= most:
            request, most = changed, gains


def with_one_code_changed(draw, request):
    data = [list(row) for row in request["data"]]
    column = draw.below(len(data[0]))
    draw.pick(*data)[column] = draw.below(request["cardinalities"][column])
    return request | {"data": data}


KINDS = {
    kind.__name__.replace("_", " "): kind
    for kind in (
        any_case,
        close_scores,
        close_large_scores,
        alpha_near_1,
        equal_ims,
        close_classes,
        tiny_factors,
        many_factors,
        leave_one_out,
        turns_of_the_pseudocount,
        turns_of_alpha,
        close_alphas,
        alphas_that_come_back,
        starts_alike,
        odd_numbers,
        widest_ranges,
        close_weights,
        close_raw_numbers,
        integer_limits,
        long_search,
    )
}
