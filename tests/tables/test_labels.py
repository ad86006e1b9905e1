"""Which labels are classes, and in what order. One odd label adds no class."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import VotingClassifier

from bnc_tools import BNClassifier, load
from tests.helpers import EVALUATE, FIT, ORDER, fitted, naming, patients, refusal, write


def test_labels_may_be_intervals_or_a_table_of_one_column():
    X = patients()[0]
    y = pd.cut(X["age"], [0, 40, 100, 200])
    model = BNClassifier().fit(X, y)
    assert model.class_order_ == ["(0, 40]", "(40, 100]", "(100, 200]"]
    assert model.score(X, y.to_frame()) == 1
    with pytest.raises(ValueError, match=naming("label type", "int", "str")):
        model.score(X, y.cat.codes)


@pytest.mark.parametrize(
    ("y", "named"),
    [
        ([0.1 + 0.2, 0.3, 0.5, 0.5] * 20, "0.30000000000000004"),
        ([*range(1000, 1780, 10), 1000, 1010], "78 numbers"),
        ([1, 2, 3, 4, 5] * 15 + [1] + [99] * 4, "class 99"),
        ([0, 1] * 35 + [-9] * 10, "class -9"),
    ],
)
def test_labels_that_are_no_classes_are_refused_unless_the_order_has_them(y, named, bnc):
    X = {"x": [0, 1] * 40}
    with pytest.raises(ValueError, match=named):
        BNClassifier().fit(X, y)
    write(X | {"y": y})
    assert named in refusal(bnc, *FIT)
    assert len(BNClassifier(class_order=sorted(set(y))).fit(X, y).classes_) == len(set(y))


def test_classes_that_lie_far_apart_are_classes():
    for classes in ([1, 2, 10], [0, 50, 99], [7, 8, 9]):
        assert BNClassifier().fit({"x": classes * 9}, classes * 9).classes_.tolist() == classes


def test_labels_that_a_wrapper_has_encoded_get_the_hint():
    X, y = np.arange(90).reshape(-1, 1) % 7, np.arange(90) % 3 + 1
    with pytest.raises(ValueError, match=naming("lacks 0", "wrapper")):
        VotingClassifier([("bnc", BNClassifier(class_order=[1, 2, 3]))]).fit(X, y)


@pytest.mark.parametrize("twin", ["Yes", "yes.", "\uff59\uff45\uff53"])
def test_classes_that_differ_in_case_are_refused_unless_the_order_names_both(twin, bnc):
    y = ["yes"] * 30 + [twin] * 30 + ["no"] * 40
    X = {"x": [0, 1] * 50}
    write(X | {"y": y})
    assert "nearly the same" in refusal(bnc, *FIT)
    with pytest.raises(ValueError, match="nearly the same"):
        BNClassifier(class_order="nominal").fit(X, y)
    assert bnc(*FIT, "--order", f"no,yes,{twin}")[0] == 0
    assert load("m").score(X, y) == 0.4


def test_one_word_among_numbered_classes_does_not_take_their_order(bnc):
    write({"x": [0, 1, 2] * 20, "y": [1, 2, 3] * 10 + ["two", 2, 3] + [1, 2, 3] * 9})
    for words in (FIT, EVALUATE):
        assert naming("line 32", "'two'", "word", "--nominal").search(refusal(bnc, *words))
    assert bnc(*FIT, "--nominal")[0] == 0


@pytest.mark.parametrize(
    ("odd", "why"),
    [(22, "far from"), (-999, "far from"), (2.5, "a fraction"), (5, None), (0, None)],
)
def test_one_odd_number_adds_no_class_but_a_rare_class_stays(odd, why, bnc):
    X = {"x": [0, 1, 2] * 20}
    y = [1, 2, 3] * 10 + [odd, 2, 3] + [1, 2, 3] * 9
    write(X | {"y": y}, "test.csv")
    write(X | {"y": [1, 2, 3] * 20})
    for words in (
        ["fit", "test.csv", *FIT[2:]],
        [*EVALUATE[:4], "--independent", "--test", "test.csv"],
        ["score", "test.csv", "--true", "y", "--predicted", "y"],
    ):
        if why:
            assert naming("line 32", odd, why).search(refusal(bnc, *words))
        else:
            assert bnc(*words)[0] == 0
    if why:
        with pytest.raises(ValueError, match=naming("row 30", odd, why)):
            BNClassifier().fit(X, y)
    assert len(BNClassifier(class_order=sorted(set(y)) if why else None).fit(X, y).classes_) == 4


def test_two_odd_numbers_do_not_hide_each_other():
    with pytest.raises(ValueError, match=naming("class 33", "far from")):
        BNClassifier().fit({"x": [0, 1] * 31}, [1, 2, 3] * 20 + [22, 33])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1], [2]], [0, None], "no label .* row 1"),
        ([[1], [2]], [1, "1"], "label type.* int, str"),
        (np.zeros((101, 1)), range(101), "101 classes.* 100"),
    ],
)
def test_bad_labels_are_refused_with_their_cause(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        BNClassifier().fit(X, y)


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        (ORDER[:2], "lacks 'high'"),
        ([*ORDER, "low"], "order .* twice"),
        ("low,medium,high", "class_order .* list .*'low,medium,high'"),
        (set(ORDER), "order .* list .* set"),
    ],
)
def test_a_bad_class_order_is_named(order, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(class_order=order)
