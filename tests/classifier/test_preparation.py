"""Which columns are used, which rows are copies, and which labels are classes."""

import enum
import json
import pickle
import sys
import warnings

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from bnc_tools.classifier import preparation
from test_properties import close
from tests.defaults.helpers import EVALUATE, FIT, noise, refusal, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_products_that_recur_are_no_copies():
    rng = np.random.default_rng(0)
    products = pd.DataFrame(rng.integers(5, size=(60, 4)), columns=list("abcd"))
    products = products.assign(product=[f"item {k}" for k in range(60)])
    sold, y = rng.integers(60, size=3000), rng.integers(3, size=60)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert BNClassifier().fit(products.loc[sold], y[sold]).score(products, y) == 1


def test_an_evaluation_says_when_its_rows_are_a_few_cases_that_recur(bnc):
    write(pd.concat([noise(60)] * 8))
    assert "60 cases" in bnc(*EVALUATE)[1]
    write(noise(480)[["a", "y"]])
    assert "cases" not in bnc(*EVALUATE)[1]


def test_inferred_copies_are_reported_once_on_every_route(bnc):
    table = pd.concat([noise(100)] * 3, ignore_index=True)
    with pytest.warns(UserWarning, match=r"copies of 100.*groups=range"):
        BNClassifier().fit(table.drop(columns="y"), table["y"])
    write(table)
    for words in (FIT, EVALUATE):
        assert bnc(*words)[2].count("copies of") == 1
        assert "copies" not in bnc(*words, "--independent")[2]


def test_gaps_among_objects_hide_no_copies():
    table = noise(100).astype(float).mask(np.random.default_rng(1).random((100, 7)) < 0.3)
    table = pd.concat([table.assign(word=list("pq") * 50)] * 3, ignore_index=True)
    X, y = table.drop(columns="y"), table["y"].fillna(0)
    expected = BNClassifier().fit(X, y).predict_proba(X)
    for other in (X.to_numpy(), X.to_dict("records"), pickle.loads(pickle.dumps(X.to_numpy()))):
        with pytest.warns(UserWarning, match="copies of 100"):
            assert BNClassifier().fit(other, y).predict_proba(other) == close(expected)


def test_a_rank_is_left_out_and_the_warning_s_way_keeps_it(bnc):
    rank = np.random.default_rng(0).permutation(200)
    write({"rank": rank, "x": [0, 1] * 100, "y": rank // 100})
    assert "require an arc" in bnc(*FIT)[2]
    assert "require an arc" in load("m").left_out_["rank"]
    bnc(*FIT, "--require", "y", "rank")
    assert load("m").predict({"rank": [3, 190], "x": [0, 0]}).tolist() == [0, 1]
    assert "rank" not in load("m").left_out_


def test_every_column_without_a_usable_state_is_left_out():
    rng = np.random.default_rng(0)
    person = np.arange(600) // 6
    X = {
        "useful": person % 2,
        "home": [f"home {k // 2}" for k in person],  # two groups each
        "stray": [0] * 599 + [5],
        "street": [f"street {k}" for k in rng.integers(40, size=600)],  # noise
        "name": [f"n{k}" for k in range(600)],
    }
    model = BNClassifier(required=[("class", "name")]).fit(X, person % 2, groups=person)
    assert set(model.left_out_) == set(X) - {"useful"}
    assert all("to keep it" in why for why in model.left_out_.values())


def test_rare_numbers_beside_one_common_one_are_not_erased():
    x = np.r_[np.zeros(490), np.arange(1, 11)]
    assert BNClassifier().fit({"x": x}, x > 0).predict({"x": [0, 7.5]}).tolist() == [False, True]


@pytest.mark.parametrize(("base", "own"), [(str, ["mild", "severe"]), (int, [1, 2]), (None, "ab")])
def test_the_members_of_an_enum_are_their_values(base, own, tmp_path):
    members = list(enum.Enum("Severity", dict(zip(["LOW", "HIGH"], own, strict=True)), type=base))
    X, y = {"x": members * 10}, members * 10
    BNClassifier(class_order=members).fit(X, y).save(tmp_path / "m")
    assert load(tmp_path / "m").predict(X)[:2].tolist() == list(own)
    assert load(tmp_path / "m").score(X, y) == 1


@pytest.mark.parametrize(
    ("y", "named"),
    [
        ([0.1 + 0.2, 0.3, 0.5, 0.5] * 20, "0.30000000000000004"),
        ([*range(1000, 1780, 10), 1000, 1010], "78 numbers"),
        ([1, 2, 3, 4, 5] * 15 + [1] + [99] * 4, "99"),
        ([0, 1] * 35 + [-9] * 10, "-9"),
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


@pytest.mark.parametrize("word", ["N/A", "n.a.", "#N/A"])
def test_a_class_that_looks_like_any_gap_is_asked_about(word, bnc):
    write({"x": list("pqr") * 10, "y": ["yes", "no", word] * 10})
    assert repr(word) in refusal(bnc, *FIT)
    assert "30 rows" in bnc(*FIT, "--order", f"no,{word},yes")[2]


def test_all_everyday_tables_are_taken_from_pandas_and_from_their_files(
    data_folder, bnc, monkeypatch
):
    """Every refusal comes before the search, so the files stop there."""
    index = json.loads((data_folder / "everyday" / "index.json").read_text())
    as_text = {"cars93_miss": "Cylinders", "car_selling_price": "Mileage", "hawks": "CaptureTime"}
    as_text["dc_wikia_data"] = "FIRST APPEARANCE"
    monkeypatch.setattr(BNClassifier, "fit", lambda *_: sys.exit(0))
    assert len(index) == 126
    for name, entry in index.items():
        path, target = data_folder / "everyday" / f"{name}.csv", entry["target"]
        table = pd.read_csv(path).dropna(subset=target)
        assert preparation.prepare(table.drop(columns=target), table[target], None, None, []).used
        status, _, err = bnc(
            "fit", path, "--target", target, "-o", "m", "--text", as_text.get(name, "")
        )
        assert status == 0, err
