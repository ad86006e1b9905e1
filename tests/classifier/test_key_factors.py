"""Key factors are the columns that matter, also where several say the same, and never noise."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectFromModel

from bnc_tools import BNClassifier
from test_properties import close
from tests.helpers import PAPER, fitted, patients


def trial(seed):
    """The dose repeats the arm, and the age is noise."""
    rng = np.random.default_rng(seed)
    arm = rng.choice(["control", "drug"], 400)
    X = pd.DataFrame({"age": rng.normal(size=400), "arm": arm, "dose": 2 * (arm == "drug")})
    return X, (rng.random(400) < np.where(arm == "drug", 0.8, 0.2)) * 1


def readings(seed):
    """Five readings of the cause, and five columns of noise."""
    rng = np.random.default_rng(seed)
    cause = rng.normal(size=(600, 1))
    X = np.hstack([cause + rng.normal(0, 0.1, (600, 5)), rng.normal(size=(600, 5))])
    return X, (cause[:, 0] + rng.normal(0, 0.7, 600) > 0) * 1


@pytest.mark.parametrize("seed", range(3))
def test_one_of_two_equal_columns_is_a_key_factor_and_the_other_is_named(seed):
    model = BNClassifier().fit(*trial(seed))
    age, *both = model.feature_importances_
    assert (age, min(both)) == (0, 0)
    assert max(both) == pytest.approx(0.19, abs=0.07)  # log 2, less the entropy of 0.8
    (line,) = [line for line in model.export().splitlines() if "repeated" in line]
    assert "arm" in line and "dose" in line and "age" not in line


def test_two_equal_columns_do_not_hide_each_other_under_the_paper_s_search():
    age, *both = BNClassifier("im_alpha", tune=False).fit(*trial(0)).feature_importances_
    assert age == 0 < max(both)


@pytest.mark.parametrize("seed", range(3))
def test_a_selector_keeps_one_of_five_readings_and_no_noise(seed):
    kept = SelectFromModel(BNClassifier(), threshold=1e-9).fit(*readings(seed)).get_support()
    assert kept[:5].any() and not kept[5:].any()


def test_an_evaluation_and_a_stored_model_name_the_column_that_repeats(bnc):
    X, y = trial(0)
    X.assign(y=y).to_csv("t.csv", index=False)
    report = json.loads(bnc("evaluate", "t.csv", "--target", "y", "--json")[1])
    (factor,) = report["results"]["cll"]["key_factors"]
    assert sorted([factor["column"], *factor["repeated_by"]]) == ["arm", "dose"]
    bnc("fit", "t.csv", "--target", "y", "-o", "m.json")
    for out in (bnc("show", "m.json")[1], bnc("evaluate", "t.csv", "--target", "y")[1]):
        assert any({"arm", "dose", "repeated"} <= set(line.split()) for line in out.splitlines())


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_arm_or_its_dose_is_a_key_factor_of_strep_tb(data_folder):
    table = pd.read_csv(data_folder / "everyday" / "strep_tb.csv")
    outcomes = ["strep_resistance", "radiologic_6m", "rad_num", "improved"]
    found = BNClassifier().fit(table.drop(columns=outcomes), table["rad_num"]).feature_importances_
    assert found[table.columns.get_indexer(["arm", "dose_strep_g"])].max() > 0


def test_key_factors_rank_what_matters():
    """The class is the sum of two fair coins. Without one, two classes are equally likely."""
    arcs = [("age", "severity"), ("smoker", "severity")]
    age, smoker, town = fitted(*patients(1000), required=arcs, **PAPER).feature_importances_
    assert ([age, smoker], town) == (close([math.log(2)] * 2, 0.03), 0)
    copy = BNClassifier(pseudocount=1e-9, **PAPER).fit([["a"], ["b"]] * 20, [0, 1] * 20)
    assert copy.feature_importances_ == close([math.log(2)], 1e-6)


@pytest.mark.parametrize(("icy", "dry"), [((70, 100), (30, 100)), ((15, 50), (28, 950))])
def test_a_clear_cause_is_found_in_few_rows_or_for_a_rare_class(icy, dry):
    """Each pair is crashes and trips. Fisher's exact p is under 1e-7 for both tables."""
    road = ["icy"] * icy[1] + ["dry"] * dry[1]
    y = np.concatenate([np.arange(trips) < crashes for crashes, trips in (icy, dry)])
    assert BNClassifier("cll").fit({"road": road}, y).feature_importances_[0] > 0


def test_a_search_among_many_columns_of_noise_finds_no_key_factor():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.integers([2, 3, 4, 5, 8] * 6, size=(300, 30))
        model = BNClassifier("cll").fit(X, rng.integers(2, size=300))
        assert not model.feature_importances_.any()


def test_a_cause_at_one_of_two_sites_in_alternate_rows_is_found():
    """Each cause decides the class in half of the rows."""
    rng = np.random.default_rng(0)
    site = np.arange(4000) % 2
    a, b = rng.integers(2, size=(2, 4000))
    arcs = [(name, "class") for name in ("site", "a", "b")]
    model = BNClassifier("im", required=arcs, start="empty")
    model.fit({"site": site, "a": a, "b": b}, np.where(site, a, b))
    assert model.feature_importances_[1:] == pytest.approx([math.log(2) / 2] * 2, abs=0.03)


def test_an_overconfident_model_still_shows_its_one_cause():
    """Six columns of noise are parents of the class too, so most of its cells have a row or two."""
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 8))
    y = np.where(rng.random(600) < 0.5, X[:, 0], rng.integers(2, size=600))
    arcs = [(f"x{i}", "class") for i in range(7)]
    model = BNClassifier("im", required=arcs, start="empty", pseudocount=0.01).fit(X, y)
    assert np.flatnonzero(model.feature_importances_).tolist() == [0]
