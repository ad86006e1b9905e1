"""The generated databases, against a plain draw and against the authors' files."""

import functools
import itertools
import zlib

import numpy as np
import pytest
from scipy.stats import chisquare

from bnc_ref import datasets, search
from experiments.papers import authors, data
from test_properties import (
    close,
    uniforms,
)


def plain_database(n_rows, sizes, seed):
    """Each node has a stream of uniforms: for its table, state by state, then for the rows."""
    m, streams = len(sizes), np.random.SeedSequence(seed).spawn(20)
    shares, bins = np.divide(sizes, sum(sizes)), sorted(datasets.eq_29_bins(m), reverse=True)

    def class_row(u):
        likeliest = sum(edge <= u for edge in itertools.accumulate(shares))
        nearest_first = sorted(range(m), key=lambda k: abs(k - likeliest))
        return [bins[nearest_first.index(k)] for k in range(m)]

    @functools.cache
    def column(node):
        draws, parents = map(float, uniforms(streams[node])), datasets.FIG_7[node]
        states = list(itertools.product(*(range(m if p == 19 else 3) for p in parents)))
        seen = [states.index(tuple(column(p)[i] for p in parents)) for i in range(n_rows)]
        if node == 19:
            table = np.array([class_row(next(draws)) for _ in states])
            for _ in range(100):
                table = table * sizes / (np.bincount(seen, minlength=len(states)) @ table)
                table = table / table.sum(axis=1)[:, None]
            cuts = table.cumsum(axis=1).tolist()
        else:
            cuts = [(next(draws), next(draws)) for _ in states]
        return [sum(cut <= u for cut in cuts[s]) for s, u in zip(seen, draws, strict=False)]

    return np.transpose([column(node) for node in range(20)])


@pytest.mark.parametrize(
    ("number", "n_rows", "sizes"),
    [(9, 500, [1] * 4), (6, 2000, [1] * 7), (21, 2000, [68, 21, 8, 3])],
)
def test_a_database_equals_a_plain_draw_with_the_same_seed(number, n_rows, sizes):
    assert np.array_equal(datasets.artificial(number, seed=5), plain_database(n_rows, sizes, 5))


def test_the_matrices_of_sect_5_hold_whole_counts():
    for name in ("imbalance", "class_count", "severity", "distribution", "tradeoff"):
        assert getattr(datasets, f"{name}_matrices")()[0].dtype.kind == "i"


def test_a_seed_fixes_a_database():
    assert np.array_equal(datasets.artificial(3), datasets.artificial(12, seed=0))
    assert not np.array_equal(datasets.artificial(3), datasets.artificial(3, seed=1))


@pytest.mark.parametrize("number", range(15, 24))
def test_the_class_shares_are_those_of_the_authors_files(number, authors_zip):
    y = data.load(f"artificial_{number}")[0].rows[:, -1]
    assert 100 * np.bincount(y) / len(y) == close(datasets.TABLE_14[number][1], 0.7)


def test_fig_7_is_the_graph_that_the_authors_files_store(authors_zip):
    stored = authors.stored(authors_zip, "syntheticsize_1500numclass4db")["Real_Network"]
    assert search.arcs(datasets.FIG_7) == list(map(tuple, np.argwhere(stored).tolist()))


def test_database_15_is_not_quite_balanced(authors_zip):
    y = data.load("artificial_15")[0].rows[:, -1]
    assert chisquare(np.bincount(y)).pvalue < 0.05  # against equal shares


def test_a_seed_gives_the_same_databases_in_every_numpy():
    every = (datasets.artificial(number).astype(np.uint8).tobytes() for number in range(1, 24))
    assert zlib.crc32(repr(list(map(zlib.crc32, every))).encode()) == 2531956654
