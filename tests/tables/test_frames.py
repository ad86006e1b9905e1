"""Odd containers are read rightly, or get an error that names the cause."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.model_selection import permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from bnc_tools import BNClassifier

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

Y = [0, 1] * 10


def test_arrays_as_cells_are_values_as_lists_are():
    X = pd.DataFrame({"x": [np.array([1, 2]), np.array([3, 4])] * 10})
    assert BNClassifier().fit(X, Y).predict({"x": [[1, 2], np.array([3, 4])]}).tolist() == [0, 1]


def test_a_gap_in_an_index_is_a_label():
    index = pd.Index([pd.NA, *range(19)], dtype="Int64")
    X, y = pd.DataFrame({"x": Y}, index), pd.Series(Y, index)
    assert BNClassifier().fit(X, y.reset_index(drop=True)).score(X, y) == 1
    with pytest.raises(ValueError, match="indexes of X and y"):
        BNClassifier().fit(X, y[::-1])


def test_a_number_too_large_for_a_float_is_named():
    with pytest.raises(ValueError, match=r"row 19 holds 1000.* in column 'x'"):
        BNClassifier().fit({"x": [*range(19), 10**400]}, Y)
    with pytest.raises(ValueError, match=r"row 0 holds -1000.* in column 'x'"):
        BNClassifier().fit({"x": Y}, Y).predict({"x": [-(10**400)]})


def test_a_polars_enum_of_numerals_keeps_its_own_order():
    levels = ["10", "2", "1"]
    column = pl.Series(levels * 9, dtype=pl.Enum(levels))
    model = BNClassifier().fit({"x": column}, column)
    assert model.class_order_ == model._fitted.variables[0].states == levels
    assert model.predict({"x": [10, "1"]}).tolist() == ["10", "1"]


@pytest.mark.parametrize("what_if", [False, True])
def test_a_column_that_itertuples_has_renamed_is_explained(what_if):
    X = pd.DataFrame({"my a": Y})
    with pytest.raises(ValueError, match=r"'my a'.*itertuples"):
        BNClassifier().fit(X, Y).predict(X.itertuples(index=False), what_if=what_if)


def test_a_key_that_is_misspelt_in_one_row_is_refused():
    model = BNClassifier().fit({"speed": [30, 90] * 10, "road": list("aabb") * 5}, Y)
    rows = [{"speed": 90, "road": "a"}, {"sped": 90, "road": "a"}]
    for asked in (rows, iter(rows), list(map(pd.Series, rows))):
        with pytest.raises(ValueError, match="'sped'"):
            model.predict(asked, what_if=True)
    assert model.predict([{"speed": 90}, {"road": "a"}, {}], what_if=True)[0] == 1


def test_sparse_input_fits_within_the_limit_on_columns():
    X, y = load_iris(return_X_y=True)
    assert make_pipeline(KBinsDiscretizer(), BNClassifier()).fit(X, y).score(X, y) > 0.9
    with pytest.raises(ValueError, match=r"1000000000 columns.* 499"):
        BNClassifier().fit(sparse.csr_array((20, 10**9)), Y)


def test_a_shuffle_that_is_meant_gets_a_remedy_that_works():
    X, y = load_iris(return_X_y=True, as_frame=True)
    quick = BNClassifier(max_parents=0, tune=False)
    with pytest.raises(ValueError, match=r"y\.to_numpy\(\)"):
        permutation_test_score(quick, X, y, cv=10, n_permutations=5)
    score, shuffled, _ = permutation_test_score(quick, X, y.to_numpy(), cv=10, n_permutations=2)
    assert score > 0.9 > 0.5 > shuffled.max()
