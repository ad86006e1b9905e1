"""The measures: batches, scale, types, labelled matrices, and the values of other programs."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pycm
import pytest
from hypothesis import strategies as st
from sklearn import metrics

from bnc_ref import measures, search
from test_properties import close, for_all, lists, matrices, value
from tests.helpers import expected_values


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


C = np.array([[5, 1, 2], [0, 4, 1], [3, 0, 6]])
LEVELS = ["low", "mid", "high"]


@pytest.mark.parametrize("name", measures.NAMES)
def test_a_labelled_matrix_whose_sides_do_not_line_up_is_refused(name):
    true = pd.Series(LEVELS * 2)
    shuffled = pd.crosstab(pd.Categorical(true, LEVELS), true)
    assert list(shuffled.columns) == ["high", "low", "mid"]
    one_class_each_missing = pd.DataFrame(np.eye(2), index=[0, 1], columns=[1, 2])
    for given in (shuffled, [shuffled], shuffled.iloc[:2], one_class_each_missing):
        with pytest.raises(ValueError, match=r"rows \[.* columns \[.*reindex"):
            measures.evaluate(name, given)
    remedied = shuffled.reindex(index=LEVELS, columns=LEVELS, fill_value=0)
    assert measures.evaluate(name, remedied) == measures.evaluate(name, np.eye(3))


@pytest.mark.parametrize("columns", [[0, 1, 2], [0.0, 1.0, 2.0], ["true 0", "true 1", "true 2"]])
def test_a_frame_whose_sides_are_the_same_or_share_no_label_is_its_numbers(columns):
    assert measures.im(pd.DataFrame(C, columns=columns)) == measures.im(C)


TRUE = pd.Series(["low", "mid", "high", "mid", "mid", "low"])
PREDICTED = pd.Series(["low", "mid", "high", "low", "mid", "mid"])


@pytest.mark.parametrize("options", [{}, {"margins_name": "Summe"}, {"normalize": "all"}])
@pytest.mark.parametrize("predicted", [PREDICTED, PREDICTED.replace("high", "mid")])
def test_a_labelled_matrix_with_totals_is_refused(predicted, options):
    with pytest.raises(ValueError, match=r"totals.*margins=False"):
        measures.acc(pd.crosstab(predicted, TRUE, margins=True, **options))


def test_the_totals_of_one_class_are_refused():
    with pytest.raises(ValueError, match="totals"):
        measures.acc(pd.crosstab(TRUE[:1], TRUE[:1], margins=True))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [([[2, 2], [2, 2]], ["no", "yes"]), ([[1, 0, 1], [0, 1, 1], [1, 1, 2]], [1, 2, 3]), (C, "abc")],
)
def test_a_last_class_is_not_taken_for_totals(cells, labels):
    frame = pd.DataFrame(cells, index=list(labels), columns=list(labels))
    assert measures.acc(frame) == np.trace(cells) / np.sum(cells)


@pytest.mark.parametrize(
    ("true", "predicted"),
    [("true", "predicted"), ("y_test", None), (None, "y_pred"), ("ActualClass", "model")],
)
def test_a_matrix_whose_axes_say_that_it_is_transposed_is_refused(true, predicted):
    transposed = pd.crosstab(TRUE.rename(true), PREDICTED.rename(predicted))
    with pytest.raises(ValueError, match=r"transpose it with \.T"):
        measures.recall(transposed)
    assert measures.recall(transposed.T).tolist() == pytest.approx([1, 1 / 2, 2 / 3])


@pytest.mark.parametrize("name", ["predator", "construed", "stage", 0])
def test_other_names_of_the_axes_say_nothing(name):
    assert measures.acc(pd.crosstab(PREDICTED, TRUE).rename_axis(index=name, columns=name)) == 4 / 6


def test_ordinal_false_changes_im_and_im_alpha_and_no_other_measure():
    changed = {
        name
        for name in measures.NAMES
        if measures.evaluate(name, C, ordinal=False) != measures.evaluate(name, C)
    }
    assert changed == {"im", "im_alpha"}


def test_every_printed_matrix_has_its_15_digit_values(data_folder):
    entries = expected_values(data_folder, "paper_matrices.json")["matrices"]
    assert len(entries) == 23
    for name, entry in entries.items():
        c = entry["matrix"]
        ours = {k: value(k, c) for k in measures.NAMES[:8]} | {"mi_bits": measures.mi(c, base=2)}
        assert ours == close({k: v or 0 for k, v in entry["computed"].items()}), name


@pytest.mark.filterwarnings("ignore:A single label")
@for_all(matrices())
def test_measures_equal_scikit_learn_s(c):
    predicted, true = np.indices(c.shape).reshape(2, -1).repeat(c.ravel(), axis=1)
    macro = {"average": "macro", "zero_division": 0}
    p, r, f, _ = metrics.precision_recall_fscore_support(true, predicted, **macro)
    theirs = {
        "acc": metrics.accuracy_score(true, predicted),
        "mae": metrics.mean_absolute_error(true, predicted),
        "mi": metrics.mutual_info_score(true, predicted),
        "mcc": metrics.matthews_corrcoef(true, predicted),
        "jaccard": metrics.jaccard_score(true, predicted, **macro),
        "mean_f": f,
        "f_of_means": p and 2 * p * r / (p + r),
    }
    assert {name: value(name, c) for name in theirs} == close(theirs)
    assert (metrics.confusion_matrix(true, predicted, labels=range(len(c))) == c.T).all()


@for_all(matrices())
def test_measures_equal_pycm_s(c):
    c = c + np.roll(np.eye(len(c), dtype=int), 1, axis=0)  # pycm has no value for an absent class
    peer = pycm.ConfusionMatrix(matrix=c.T.tolist())
    theirs = {
        "cen": peer.Overall_CEN,
        "mcc": peer.Overall_MCC,
        "mi": peer.MutualInformation * math.log(2),
        "sensitivity_specificity": np.mean([peer.TPR[k] * peer.TNR[k] for k in peer.classes]),
    }
    assert {name: value(name, c) for name in theirs} == close(theirs)
