"""Arrays, lists and frames are read alike. Those whose rows do not line up are refused."""

import io
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.io import arff
from sklearn.datasets import load_iris
from sklearn.model_selection import (
    permutation_test_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from bnc_tools import BNClassifier, im_score
from test_properties import close
from tests.helpers import fitted, heights, naming, patients, quick

Y = [0, 1] * 10


def test_arrays_as_cells_are_values_as_lists_are():
    X = pd.DataFrame({"x": [np.array([1, 2]), np.array([3, 4])] * 10})
    assert BNClassifier().fit(X, Y).predict({"x": [[1, 2], np.array([3, 4])]}).tolist() == [0, 1]


def test_a_gap_in_an_index_is_a_label():
    index = pd.Index([pd.NA, *range(19)], dtype="Int64")
    X, y = pd.DataFrame({"x": Y}, index), pd.Series(Y, index)
    assert BNClassifier().fit(X, y.reset_index(drop=True)).score(X, y) == 1
    with pytest.raises(ValueError, match=naming("indexes", "X", "y", "different orders")):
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


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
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


def test_every_kind_of_table_gives_the_same_model():
    X, y = patients()
    X.loc[::7, "age"], X.loc[::9, "smoker"] = np.nan, None
    plain = {name: [None if pd.isna(v) else v for v in X[name]] for name in X}
    rows = list(zip(*plain.values(), strict=True))
    tables = [
        X.convert_dtypes(), X.astype({"town": "category"}), pl.DataFrame(plain), plain, rows,
        X.to_numpy(), X.to_dict("records"), np.array([[str(v or "") for v in r] for r in rows]),
        X.set_index(X.index[::-1]),
    ]  # fmt: skip
    expected = fitted(X, y).predict_proba(X)
    for table in tables:
        assert fitted(table, y.tolist()).predict_proba(table) == close(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ({"a": {0: 5, 1: 6}}, [0, 1], "column of X .* list"),
        ([[1], [2, 3]], [0, 1], "row 1 .* row 0"),
        (pd.DataFrame([[1, 2]] * 2, columns=["a", "a"]), [0, 1], "more than one .*'a'"),
    ],
)
def test_what_is_no_table_is_refused_with_its_cause(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        BNClassifier().fit(X, y)


@pytest.mark.filterwarnings("error")
def test_indexes_in_different_orders_are_refused():
    X, y = heights()
    shuffled = X.sample(frac=1, random_state=0)
    model = quick().fit(shuffled, y[shuffled.index])
    model.fit(X.set_axis(X.index + 1000), y)  # other labels say nothing
    for call in (
        lambda: model.fit(shuffled, y),
        lambda: model.fit(dict(shuffled), y),
        lambda: model.fit(X, y, groups=pd.Series(X.index % 9)[::-1]),
        lambda: model.score(shuffled, y),
        lambda: im_score(y, y[::-1]),
    ):
        with pytest.raises(ValueError, match=naming("indexes", "different orders")):
            call()


def test_what_scipy_reads_from_arff_is_text_with_gaps():
    rows = "red,a\nblue,b\n?,b\n" * 4
    text = f"@relation r\n@attribute v {{red,blue}}\n@attribute y {{a,b}}\n@data\n{rows}"
    records = arff.loadarff(io.StringIO(text))[0]
    for X in (records[["v"]], pd.DataFrame(records)[["v"]]):
        model = BNClassifier().fit(X, records["y"])
        assert 'tooltip="blue | red | (missing)"' in model.export("dot")
        assert model.predict({"v": ["red", None]}).tolist() == ["a", "b"]


@pytest.mark.skipif(not hasattr(np.dtypes, "StringDType"), reason="needs numpy 2")
def test_numpy_s_new_strings_are_read_as_its_old_ones():
    old = np.array([[k / 4, "ab"[k % 2]] for k in range(40)])
    new, y = old.astype(np.dtypes.StringDType()), np.array(["lo", "hi"], "T").repeat(20)
    expected = BNClassifier().fit(old, y.tolist()).predict_proba(old)
    assert BNClassifier().fit(new, y).predict_proba(new) == close(expected)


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
    with pytest.raises(ValueError, match=naming("indexes", "X", "groups", "different orders")):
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


@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: y,
        lambda y: pa.chunked_array([y]),
        lambda y: pd.Series(y, dtype=pd.ArrowDtype(y.type)),
    ],
)
@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_order_in_arrow_counts_as_one_in_pandas(ordered, wrap):
    order = ["low", "medium", "high"]
    y = wrap(pa.DictionaryArray.from_arrays([2, 0, 1] * 5, order, ordered=ordered))
    model = BNClassifier().fit([[2], [0], [1]] * 5, y)
    assert model.class_order_ == (order if ordered else None)
    assert im_score(y, ["medium"] * 15) == close(2 / 3 * math.log(2) * ordered)
