"""What a port is asked: test vectors, requests on random or the user's data, and smaller ones."""

import itertools
import json
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import bnc_ref
from bnc_ref import datasets, measures, search
from bnc_tools.porting import ladders
from bnc_tools.porting.oracle import OPERATIONS, OPTIONAL, Json, dumps, request_for


@dataclass(frozen=True)
class Case:
    id: str
    request: Json
    expected: Json | None  # the result; None if the request must be refused
    tolerance: float = 1e-10
    catches: str = ""


def published(name: str) -> str:
    """vectors.json or schema.json."""
    return (resources.files("bnc_tools") / name).read_text("utf-8")


def vectors(ops: Iterable[str]) -> list[Case]:
    document, wanted = json.loads(published("vectors.json")), set(ops)
    return [
        Case(v["id"], v["request"], v["result"], v["tolerance"], v["catches"])
        for v in document["vectors"] + document["optional_vectors"]
        if v["op"] in wanted
    ]


def random_requests(count: int, seed: int, ops: Iterable[str]) -> Iterator[tuple[str, Json]]:
    """The ten operations in turn, and then a tenth as many of each optional one.
    A request depends on the seed, its number and its operation alone."""
    turns = [*zip(range(count), itertools.cycle(OPERATIONS))]
    turns += itertools.product(range(count // 10), OPTIONAL)
    for number, op in (turn for turn in turns if turn[1] in ops):
        fields = _random_fields(random.Random(f"{seed}/{number}"))
        if op == "abc_miner" and fields["max_parents"] is None:
            fields["max_parents"] = 3
        yield f"random case {number} of seed {seed}", request_for(op, fields)


def own_requests(data: ArrayLike, seed: int) -> list[Json]:
    """Counts, posteriors, cross-validation and searches on a table of codes, cheapest first."""
    tan = bnc_ref.learn_tan(data).graph  # checks the codes
    rows, bayes = np.array(data, dtype=np.int64), search.naive_bayes(len(tan))
    folds = datasets.stratified_folds(rows[:, -1], min(4, len(rows)), seed=abs(seed))
    bnc_ref.Scorer(rows, folds)  # checks the size
    plain = ladders.problem(rows, folds, start=bayes, alphas=None)
    smoothed = ladders.problem(rows, folds, graph=tan, measure="acc", pseudocount=0.5)
    both = ("family_counts", "posterior", "cv_confusion", "scores", "hill_climb")
    requests = [request_for(op, fields) for op in both for fields in (plain, smoothed)]
    requests += [request_for(op, plain) for op in ("tan", "algorithm_1")]
    requests += [request_for("abc_miner", plain | {"max_parents": 3})]
    return list(json.loads(dumps(requests)))


def _random_fields(rng: random.Random) -> Json:
    """Small, so that ties, zero counts and absent classes are common; and with some signal."""

    def below(n: int) -> int:
        return int(rng.random() * n)  # of `random`, only this is the same in every Python

    def pick(*options: Any) -> Any:
        return options[below(len(options))]

    def graph() -> list[list[int]]:
        rank, density = [rng.random() for _ in r], pick(0, 0.3, 0.6)
        earlier = [[p for p in range(n) if rank[p] < rank[i]] for i in range(n)]
        return [[p for p in parents if rng.random() < density] for parents in earlier]

    def row() -> list[int]:
        values = [below(1 + below(m)) if skewed else below(m)]
        for states in r[-2::-1]:
            values.append(pick(sum(values[-2:]), values[0], below(states)) % states)
        return values[::-1]

    n, m, skewed = 1 + below(6), 2 + below(4), pick(False, True)
    r = [*(pick(1, 2, 2, 3, 4) for _ in range(n - 1)), m]
    data = [row() for _ in range(2 + below(pick(8, 60)))]
    starts = [pick(graph(), [[n - 1]] * (n - 1) + [[]]) for _ in range(1 + below(2))]
    most = max(len(set(parents) - {n - 1}) for start in starts for parents in start)
    scale = pick(1, 1, 0.1, 10**10)
    confusion = [[pick(0, 1, below(100)) * scale for _ in range(m)] for _ in range(m)]
    confusion[below(m)][below(m)] += scale
    y_true = [0, m - 1, *(values[-1] for values in data)]
    return {
        "y_true": y_true, "y_pred": [below(m) for _ in y_true], "n_classes": m,
        "proba": [[below(5) / 4 for _ in range(m)] for _ in y_true], "confusion": confusion,
        "alpha": pick(1, 2, 2.5, 27, 10**6), "alphas": pick(None, None, [10, 1, 1.5, 10]),
        "ordinal": pick(True, True, False), "measure": pick(*measures.NAMES),
        "data": data, "cardinalities": r, "pseudocount": pick(0, 0, 0.5, 1),
        "queries": [[below(states) for states in r[:-1]] for _ in range(1 + below(5))],
        "folds": [0, 1, *(pick(0, 1, 2, 7) for _ in data[2:])],
        "graph": graph(), "start": starts[0], "starts": starts,
        "max_parents": pick(None, None, most, most + 1),
        "graphs": [graph() for _ in range(1 + below(4))], "k": 2 + below(3), "seed": below(2**32),
        "ants": 1 + below(3), "iterations": 1 + below(4), "patience": 1 + below(2),
    }  # fmt: skip


def smaller(request: Json) -> Iterator[Json]:
    """Requests with something left out, the boldest cuts first. Some may be invalid."""
    together = [("queries",), ("data", "folds"), ("y_true", "y_pred", "proba"), ("starts",)]
    together += [("graphs",)]
    for names in ([name for name in group if name in request] for group in together):
        length = len(request[names[0]]) if names else 0
        for size in (length >> shift for shift in range(1, length.bit_length())):
            for i in range(0, length, size):
                yield request | {k: request[k][:i] + request[k][i + size :] for k in names}
    n = len(request.get("cardinalities") or request.get("graph", []))
    yield from (_without_variable(request, i) for i in range(n - 1))
    for name in ("graph", "start"):
        for child, parents in enumerate(request.get(name, [])):
            for i in range(len(parents)):
                yield request | {name: _with(request[name], child, _drop(parents, i))}
    if c := request.get("confusion"):
        for x, row in enumerate(c):
            yield request | {"confusion": [_drop(other, x) for other in _drop(c, x)]}
            for y, cell in enumerate(row):
                for less in sorted({0, cell // 1000, cell // 2} - {cell}):
                    yield request | {"confusion": _with(c, x, _with(row, y, less))}
    if request.get("pseudocount"):
        yield request | {"pseudocount": 0}


def _without_variable(request: Json, i: int) -> Json:
    def graph(old: list[list[int]]) -> list[list[int]]:
        return [[p - (p > i) for p in parents if p != i] for parents in _drop(old, i)]

    def cut(name: str, value: Any) -> Any:
        if name in ("data", "queries"):
            return [_drop(row, i) for row in value]
        if name in ("graph", "start", "graphs", "starts"):
            return list(map(graph, value)) if name.endswith("s") else graph(value)
        return _drop(value, i) if name == "cardinalities" else value

    return {name: cut(name, value) for name, value in request.items()}


def _drop(items: list[Any], i: int) -> list[Any]:
    return items[:i] + items[i + 1 :]


def _with(items: list[Any], i: int, item: Any) -> list[Any]:
    return [*items[:i], item, *items[i + 1 :]]
