"""Columns that say the same do not hide each other."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectFromModel

from bnc_tools import BNClassifier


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


def test_an_evaluation_finds_it_too_and_a_stored_model_keeps_it(bnc):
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
