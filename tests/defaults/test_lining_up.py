"""What does not line up is refused. More on shuffled indexes is in classifier/test_odd_calls.py."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.model_selection import train_test_split

from bnc_tools import BNClassifier, im_score, load
from test_properties import close
from tests.defaults.helpers import FIT, refusal, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_names_count_wherever_the_input_has_them():
    X = pd.DataFrame({"a": [0, 1] * 10, "b": [1, 0] * 10})
    model = BNClassifier().fit(X, X["a"])
    swapped = X[["b", "a"]][:2]
    for rows in (
        list(swapped.itertuples()),
        swapped.itertuples(),
        [row for _, row in swapped.iterrows()],
    ):
        assert model.predict(rows).tolist() == [0, 1]
    assert model.predict(swapped.to_numpy()).tolist() == [1, 0]
    with pytest.raises(ValueError, match="lacks the column"):
        model.predict(X.set_axis([2019, 2020], axis=1))


def test_shuffled_groups_are_refused_whatever_the_index_of_y():
    X = pd.DataFrame({"a": [0, 1] * 10}, index=range(100, 120))
    groups = pd.Series(range(20), index=X.index) // 2
    y = X["a"].reset_index(drop=True)
    assert BNClassifier().fit(X, y, groups).score(X, y) == 1
    with pytest.raises(ValueError, match="indexes of X and groups"):
        BNClassifier().fit(X, y, groups[::-1])


def test_indexes_out_of_step_are_refused_though_one_label_differs():
    X = pd.DataFrame({"x": np.random.default_rng(0).integers(18, 90, 300)})
    y = X["x"] > 50
    with pytest.raises(ValueError, match="different orders"):
        BNClassifier().fit(X.sort_values("x")[1:], y[1:])
    for rows in (X.index.drop([3, 9]), X.sample(285, random_state=0).index):  # as a scaler resets
        reset = X.loc[rows].reset_index(drop=True)
        assert BNClassifier().fit(reset, y[rows]).score(X, y) == 1


def test_rows_that_were_shuffled_together_are_in_step_though_one_index_had_holes():
    table = pd.DataFrame({"x": np.random.default_rng(0).integers(18, 90, 300)}).drop([3, 9])
    X, y = table.reset_index(drop=True), table["x"] > 50  # as after dropna and a scaler
    X, _, y, _ = train_test_split(X, y, test_size=0.05, random_state=0)
    assert BNClassifier().fit(X, y).score(X, y) > 0.95


def test_a_misspelt_column_is_not_summed_out(bnc):
    write({"helmet": ["yes", "no"] * 9, "speed": [1, 2, 3] * 6, "y": [0, 1] * 9})
    bnc(*FIT)
    write({"helmit": ["no"]}, "q.csv")
    words = ["predict", "m", "q.csv", "--what-if"]
    assert "no column 'helmit', and the table lacks 'helmet'" in refusal(bnc, *words)
    assert bnc(*words, "--keep", "helmit")[1].startswith("helmit,predicted")
    with pytest.raises(ValueError, match="no column 'helmit'"):
        load("m").predict([{"helmit": "no"}], what_if=True)
    whole = [{"helmet": "no", "speed": None, "id": 7}]
    assert load("m").predict(whole, what_if=True).tolist() == [1]


def test_labels_that_match_nothing_are_refused():
    for predicted in (["Dog", "Pig", "Cat"], ["chien", "porc", "chat"]):
        with pytest.raises(ValueError, match="Spell"):
            im_score(["cat", "dog", "pig"], predicted)
    assert im_score([0], [1]) == close(math.log(2))  # as in leave-one-out


def test_so_are_labels_that_match_in_part_and_are_clearly_right_less_often_than_chance():
    for true, predicted in [([1, 2, 3], [0, 1, 2]), (["cat", "dog", "pig"], ["dog", "cat", "hog"])]:
        with pytest.raises(ValueError, match="the labels do not match"):
            im_score(true * 20, predicted * 20)
    assert im_score([1, 2, 3] * 20, [0, 1, 2] * 20, labels=range(4)) == close(math.log(2 / 3))
    with pytest.warns(UserWarning, match="may not match"):  # as a weak classifier on a small fold
        assert im_score([1, 2, 3], [0, 1, 2]) == close(math.log(2 / 3))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: y,
        lambda y: pa.chunked_array([y]),
        lambda y: pd.Series(y, dtype=pd.ArrowDtype(y.type)),
    ],
)
@pytest.mark.parametrize("ordered", [True, False])
def test_an_order_in_arrow_counts_as_one_in_pandas(ordered, wrap):
    order = ["low", "medium", "high"]
    y = wrap(pa.DictionaryArray.from_arrays([2, 0, 1] * 5, order, ordered=ordered))
    model = BNClassifier().fit([[2], [0], [1]] * 5, y)
    assert model.class_order_ == (order if ordered else None)
    assert im_score(y, ["medium"] * 15) == close(2 / 3 * math.log(2) * ordered)
