"""A case's size is estimated to bound and order the work, and then measured for the report."""

from typing import Any, NamedTuple

import numpy as np

import bnc_ref
from bnc_tools.porting.protocol import Json, Op, read_fields

DIMENSIONS = (
    "rows",
    "rows in a cell",
    "variables",
    "classes",
    "states",
    "folds",
    "parents",
    "factors",
    "candidates",
    "steps",
)


class Shape(NamedTuple):
    """A shape holds the sizes on which a case's work depends."""

    rows: int
    variables: int
    classes: int
    states: int = 2  # the most that a feature has
    starts: int = 1
    alphas: int | None = None  # how many; None for the default grid


def work(op: Op, shape: Shape) -> float:
    """Estimate the steps in answering a request. A unit is about a microsecond, but this only
    chooses and orders the cases, which are then the same on every machine."""
    rows, n, m = shape.rows, shape.variables, shape.classes
    if op in ("measures", "class_measures"):
        return 2000 + m * m
    if op in ("confusion_matrix", "stratified_folds"):
        return 2000 + rows / 2 + m * m
    if op == "auc":
        return 2000 + rows * m + 10 * m * m
    if op == "neighbors":
        return 2000 + 2 * n**3
    reading = 3000 + rows * n / 2
    cells = min(rows, 5 * m * shape.states**2)
    family = 200 + rows / 15 + cells * m / 15
    pairs = n * n * (20 + rows / 40)
    if op == "family_counts":
        return reading + 4 * n * min(rows, shape.states**3)
    if op == "tan":
        return reading + pairs
    if op in ("posterior", "cv_confusion"):
        return reading + 2 * n * family + m * m
    if op == "scores":
        return reading + 4 * n * family + 3 * m * m
    if op == "abc_miner":
        return reading + pairs + 30 * n * (family + 300 + m * m / 10)
    candidate = 4 + rows * (2 + m) / 400 + m * m / 30
    climb = n * n * family + (2 + n) * (1000 + n * family + n * n * candidate) / 2
    if op == "hill_climb":
        return reading + climb
    return reading + climb * shape.starts * (2 + (shape.alphas or m + 3)) / 4


def shape_of(request: Json) -> Shape:
    if "data" in request:
        r = request["cardinalities"]
        alphas = request.get("alphas")
        starts = len(request.get("starts", [0]))
        return Shape(len(request["data"]), len(r), r[-1], 2, starts, alphas and len(alphas))
    matrix: Any = request.get("proba", request.get("confusion", [[0, 0]]))
    classes = request.get("n_classes", len(matrix[0]))
    return Shape(len(request.get("y_true", ())), len(request.get("graph", ())), classes)


def measure(request: Json, result: Json) -> dict[str, int]:
    """Return a valid case's size in each dimension that it has."""
    fields = result | read_fields(request)
    found = {"rows": len(fields["data"] if "data" in fields else fields.get("y_true", ()))}
    if "cardinalities" in fields:
        data = np.array(fields["data"], dtype=np.int64)
        c = data.shape[1] - 1
        graph = fields["graph"] if "graph" in fields else fields["graphs"][-1]
        factors = [i for i, parents in enumerate(graph) if i == c or c in parents]
        network = bnc_ref.fit(graph, data, cardinalities=fields["cardinalities"])
        found["rows in a cell"] = max(int(network.counts[i].max()) for i in factors)
        found["variables"] = c + 1
        found["classes"] = network.cardinalities[-1]
        found["states"] = max((len(np.unique(s[:, -1])) for s in network.states[:-1]), default=0)
        found["folds"] = len(np.unique(fields.get("folds", [])))
        found["parents"] = max(map(len, graph))
        found["factors"] = len(factors)
    elif "graph" in fields:
        found["variables"] = len(fields["graph"])
        found["candidates"] = len(fields["neighbors"])
    else:
        found["classes"] = int(shape_of(fields).classes)
    if "trace" in fields:
        found["candidates"] = max(step["n_scored"] for step in fields["trace"])
        found["steps"] = len(fields["trace"]) - 1
    return {dimension: found[dimension] for dimension in DIMENSIONS if found.get(dimension)}
