"""The benchmark's generated tables, and its clocks."""

import multiprocessing
import re
import time
import timeit
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import bnc_ref
from bnc_ref import datasets
from bnc_tools import BNClassifier
from bnc_tools.classifier import key_factors
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.model import Model
from bnc_tools.tables.arrays import Ints

by_the_paper = partial(BNClassifier, measure="im_alpha", tune=False)


def sample(n_rows: int, n_variables: int = 20) -> Ints:
    """Rows drawn from Fig. 7's network fitted to Database 14. Further variables are the features
    of other such rows, so they depend on each other and not on the class."""
    network = bnc_ref.fit(datasets.FIG_7, datasets.artificial(14), pseudocount=0.5)
    rng, blocks = np.random.default_rng(0), []
    for _ in range(n_variables // 19 + 1):
        rows = np.zeros((n_rows, 20), dtype=np.int64)
        for node in (0, 1, 2, 3, 4, 5, 7, 6, 8, 9, 10, 13, 14, 15, 16, 17, 19, 11, 12, 18):
            parents, u = rows[:, list(network.graph[node])], rng.random(n_rows)
            for state in range(network.cardinalities[node] - 1):
                u -= network.theta(node, np.column_stack([parents, np.full(n_rows, state)]))
                rows[:, node] += u > 0
        blocks.append(rows)
    features = np.hstack([block[:, :-1] for block in blocks])
    return np.column_stack([features[:, : n_variables - 1], blocks[0][:, -1]])


def informative(n_rows: int, n_columns: int) -> tuple[Ints, Ints]:
    """Four classes. Each column of three states follows the class in a tenth of the rows, and the
    column before it in another fifth."""
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=n_rows)
    X = rng.integers(3, size=(n_rows, n_columns))
    for i in range(n_columns):
        luck = rng.random(n_rows)
        X[:, i] = np.where(luck < 0.1, rng.permutation([0, 1, 2, i % 3])[y], X[:, i])
        X[:, i] = np.where(luck > 0.8, X[:, i - 1], X[:, i])
    return X, y


def letters() -> Ints:
    """The shape of UCI's letter data: 20,000 rows of 26 classes and 16 features of 16 states.
    Each class comes in 20 fonts, so that, as there, the search finds many arcs worth adding."""
    rng = np.random.default_rng(0)
    y, font = rng.integers(26, size=20_000), rng.integers(20, size=20_000)
    shapes = rng.normal(0, 0.7, (26, 1, 16)) + rng.normal(0, 1.5, (26, 20, 16))
    x = 7.5 + shapes[y, font] + rng.normal(0, 0.6, (20_000, 16))
    return np.column_stack([y, x.round().clip(0, 15).astype(int)])


def towns(n_towns: int, n_classes: int) -> tuple[dict[str, Ints | list[str]], Ints]:
    """50,000 rows. The class depends on the town, and three more columns depend on both."""
    rng = np.random.default_rng(0)

    def mostly(values: Ints, states: int) -> Ints:
        return (
            np.where(rng.random(50_000) < 0.6, values, rng.integers(states, size=50_000)) % states
        )

    town = rng.integers(n_towns, size=50_000)
    y = mostly(town, n_classes)
    X = {f"x{i}": mostly(rng.integers(5, size=n_towns)[town] + y, 5) for i in range(3)}
    return X | {"town": [f"town {k}" for k in town]}, y


def write_table(path: str, n_rows: int, decimals: int = 4) -> None:
    """Of the 20 features, every other one is noisy numbers, the rest are text; 2% are gaps."""
    rows, rng = sample(n_rows, 21), np.random.default_rng(0)
    cells = np.array(["red", "green", "blue", "grey"], dtype=object)[rows]
    cells[:, :-1:2] = (rows[:, :-1:2] + rng.normal(0, 0.3, (n_rows, 10))).round(decimals)
    cells[:, :-1][rng.random((n_rows, 20)) < 0.02], cells[:, -1] = "", rows[:, -1]
    header = ",".join([*(f"x{i}" for i in range(20)), "y"])
    np.savetxt(path, cells, "%s", ",", header=header, comments="")


def training_codes(model: Model, X: object, y: Ints) -> Ints:
    """A rare value is unknown at prediction, but in the fit it had its column's last state."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        codes = np.column_stack([model.codes(X), y])
    return np.asfortranarray(np.where(codes < 0, np.add(model.network.cardinalities, -1), codes))


def importances(model: Model, X: object, y: Ints) -> Callable[[], object]:
    """Ready to be timed."""
    data = training_codes(model, X, y)
    return partial(key_factors.of_fit, model.network, Coded(model, data, None, {}), seed=0)


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    return min(timeit.repeat(work, "gc.enable()", number=1, repeat=repeats))


class Cost(NamedTuple):
    seconds: float
    peak: float  # MiB, of the whole process
    result: int  # what the work gave, if that is a whole number


def _timed(work: Callable[..., object], *arguments: object) -> Cost:
    began = time.perf_counter()
    result = work(*arguments)
    elapsed = time.perf_counter() - began
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return Cost(elapsed, int(peak) / 1024, result if type(result) is int else 0)


def alone(work: Callable[..., object], *arguments: object) -> Cost:
    """In a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_timed, work, *arguments).result()
