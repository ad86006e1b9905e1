"""A tuned table against its formula, in plain loops over the rows, and its limit on size."""

import itertools
import math
import tracemalloc

import numpy as np
import pytest

import bnc_ref
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.classifier.smoothing import Recipe, Smoothing
from bnc_tools.classifier.tuning import SMOOTHINGS
from test_properties import close
from tests.helpers import ORDER, wide_model

# Node 2 has 4 ordered states and a gap. Its parents are a word, a number whose 6 states are merged
# into 3, and the class.
R, ORDERED, GROUPS = [2, 6, 5, 3], [0, 6, 4, 3], [0, 3, 3, 4]
ROWS = np.random.default_rng(0).integers(0, R, (40, 4))
STATES = list(itertools.product(range(2), range(6), range(3)))


def table(recipe, graph=((), (), (0, 1, 3), ()), node=2):
    plain = bnc_ref.fit(graph, ROWS, cardinalities=R, pseudocount=1)
    network = TunedNetwork(plain, ORDERED, [recipe if i == node else None for i in range(4)])
    return np.exp(network.logs(node, np.indices([R[i] for i in (*graph[node], node)])))


def smoothed(smoothing, word=None, number=None, c=None):
    """P(node 2 | those of its parents that are given)."""
    width, anywhere, classes, pseudocount, prior_rows, lone_rows = smoothing

    def near(a, b, n):
        return a == b if max(a, b) >= n or not width else math.exp(-abs(a - b) / n / width)

    weighted = [(row, 1) for row in ROWS.tolist()]
    for w, x, y in STATES:  # the gap's prior rows
        weighted.append(([w, x, 4, y], lone_rows * np.mean(ROWS[:, 3] == y) / 12))
    counts, spread = np.zeros(5), np.full(5, float(pseudocount))
    for (w, x, child, y), n in weighted:
        weight = n
        if word is not None:
            weight *= (1 - anywhere) * (w == word) + anywhere
            n *= w == word
        if number is not None:
            weight *= (1 - anywhere) * near(x // 2, number // 2, 3) + anywhere
            n *= x // 2 == number // 2
        if c is not None:
            weight *= classes ** abs(y - c)
            n *= y == c
        shares = np.array([near(child, state, 4) for state in range(5)], dtype=float)
        spread += weight * shares / shares.sum()
        counts[child] += n
    p = spread / spread.sum()
    return (counts + prior_rows * p) / (counts.sum() + prior_rows) if prior_rows else p


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_a_table_is_weakened_toward_itself_without_the_class(smoothing):
    smoothing = smoothing._replace(lone_rows=2)
    found = table(Recipe(GROUPS, smoothing, 0.6))
    for word, number, c in STATES:
        without_class = smoothed(smoothing, word, number)
        p = without_class * (smoothed(smoothing, word, number, c) / without_class) ** 0.6
        assert found[word, number, c] == close(p / p.sum())


@pytest.mark.parametrize("power", [0, 0.6, 2])
def test_a_link_costs_the_class_s_table_no_rows_and_fades_as_the_power_rises(power):
    smoothing = SMOOTHINGS[5]._replace(lone_rows=2)
    found = table(Recipe(GROUPS, smoothing, power, link=1))
    for word, number, c in STATES:
        base = smoothed(smoothing, word)
        p = base * (smoothed(smoothing, word, c=c) / base) ** power
        p *= (smoothed(Smoothing(0.03, 0.002, 0, 0.02, lone_rows=2), word, number) / base) ** (
            1 - power / 2
        )
        assert found[word, number, c] == close(p / p.sum())


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_a_table_of_an_older_format_is_weakened_toward_the_uniform_one(smoothing):
    found = table(Recipe(GROUPS, smoothing, 0.6, toward_uniform=True))
    for word, number, c in STATES:
        p = smoothed(smoothing, word, number, c) ** 0.6
        assert found[word, number, c] == close(p / p.sum())


def test_the_class_s_own_table_is_weakened_toward_its_base_rates():
    found = table(Recipe([0, 3], Smoothing(0, 0, 0, 1), 0.5), ((), (), (), (0,)), node=3)
    for word in range(2):
        given_word = np.bincount(ROWS[ROWS[:, 0] == word, 3]) + 1
        p = np.sqrt(given_word * (np.bincount(ROWS[:, 3]) + 1))
        assert found[word] == close(p / p.sum())


def test_tuning_needs_no_memory_for_the_product_of_cardinalities(tmp_path):
    model, X = wide_model()
    tracemalloc.start()
    for table in (X, X.astype(str)):  # numbers are merged to fit, and text is left untuned
        model.set_params(tune=True).fit(table, ORDER[:2] * 100).save(tmp_path / "m.json")
        assert model.predict_proba(table).sum(axis=1) == close(1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 2**20 and (tmp_path / "m.json").stat().st_size < 20_000
