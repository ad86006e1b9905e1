"""The measures: batches, scale, types and degenerate matrices."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from bnc_ref import measures, search
from test_properties import close, for_all, lists, matrices, value


@for_all(lists(matrices((3, 3)), 6), st.sampled_from(measures.NAMES))
def test_a_batch_gives_a_batch(batch, name):
    for f in (value, measures.normalize_range):
        each = [f(name, c) for c in batch]
        for shape in [(2, 3), (6, 1)]:
            assert f(name, np.reshape(batch, (*shape, 3, 3))) == close(np.reshape(each, shape))
    stacked = np.reshape(batch, (2, 3, 3, 3))
    assert measures.recall(stacked)[1, 2] == close(measures.recall(batch[5]))
    assert isinstance(value(name, batch[0].tolist()), float)


@for_all(matrices(), st.sampled_from([10**10, 0.1, 1e-300, 1.7e305]))
def test_measures_ignore_scale(c, scale):
    for name in measures.NAMES:
        assert value(name, c * scale) == close(value(name, c))


def test_mcc_keeps_its_digits_and_is_0_for_one_class():
    assert measures.mcc(np.array([[3, 1], [1, 3]]) * 10**10) == close(0.5)
    assert measures.mcc([[10**15, 1], [1, 1]]) == close(0.5)
    assert measures.mcc([[1, 0], [0, 1e-200]]) == close(1)
    assert measures.mcc([[4, 0], [0, 0]]) == 0
    assert measures.mcc([[0.1, 0.7, 0.3], [0, 0, 0], [0, 0, 0]]) == 0


def test_any_real_type_serves_as_a_count_a_score_or_a_weight():
    assert measures.acc([[Fraction(1, 2), 0], [Fraction(1, 6), Fraction(1, 3)]]) == close(5 / 6)
    assert search.hill_climb(((),), lambda batch: [Fraction(1, 4)]).score == 0.25
    weights = np.array([[0, 0, 5], [0, 0, 3], [5, 3, 0]], dtype=np.uint8)
    assert search.tan(weights) == ((3,), (2, 3), (0, 3), ())


def test_an_absent_class_keeps_its_place():
    assert measures.mae(measures.confusion_matrix([0, 3], [3, 3], 4)) == 1.5
