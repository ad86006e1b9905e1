"""Cross-validation of the estimator, and the baselines beside it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from bnc_ref import datasets, measures
from bnc_tools.classifier import searches
from bnc_tools.evaluation import validation
from test_properties import close, for_all
from tests.helpers import (
    EVALUATE_BY_IM,
    FIT_PATIENTS,
    ORDER,
    TEST_ON_B,
    fitted,
    patients,
    success,
    visits,
)

SIZES = [260, 170, 200, 190, 180]


@for_all(st.lists(st.integers(0, 9), min_size=2, max_size=7).filter(any), st.booleans())
def test_no_constant_has_a_lower_im_than_the_best_one(sizes, ordinal):
    ims = [measures.im(np.outer(answer, sizes), ordinal=ordinal) for answer in np.eye(len(sizes))]
    best = validation.constants(np.array(sizes), ordinal)["best_constant"]
    assert ims[best] == close(min(ims))
    assert ordinal or best == np.argmax(sizes)


def test_the_best_constant_is_chosen_on_the_training_rows(bnc):
    pd.DataFrame({"x": [0, 1] * 500, "y": np.repeat(range(5), SIZES)}).to_csv("a.csv", index=False)
    Path("b.csv").write_text("x,y\n" + "0,4\n1,4\n1,3\n" * 9)
    found = json.loads(bnc(*TEST_ON_B, "--measure", "im,acc", "--json")[1])
    assert np.sum(found["baselines"]["best_constant"]["confusion"][2]) == 27
    assert [(gap["of"], gap["minus"]) for gap in found["differences"]] == [
        ("im", "acc"),
        *((of, minus) for of in ("im", "acc") for minus in validation.BASELINES),
    ]


@pytest.mark.usefixtures("patients_csv")
@pytest.mark.filterwarnings("ignore:column")
def test_evaluate_is_a_cross_validation_of_the_estimator(bnc):
    result = json.loads(
        bnc("evaluate", *FIT_PATIENTS[1:6], "--measure", "im,acc", "--json", "--folds", 3)[1]
    )
    X, y = patients()
    true = y.map(ORDER.index).to_numpy()
    folds, predicted = datasets.stratified_folds(true, 3), np.zeros(240)
    for k in range(3):
        model = fitted(X[folds != k], y[folds != k], measure="acc")
        predicted[folds == k] = list(map(ORDER.index, model.predict(X[folds == k])))
    confusion = measures.confusion_matrix(true, predicted, 3)
    assert (result["classes"], list(result["results"])) == (ORDER, ["im", "acc"])
    assert result["results"]["acc"]["confusion"] == confusion.tolist()
    assert result["results"]["acc"]["recall"] == close(confusion.diagonal() / confusion.sum(axis=0))


def test_a_class_of_one_row_can_be_evaluated(bnc):
    Path("r.csv").write_text("x,y\n" + "a,0\nb,0\n" * 5 + "b,1\n")
    result = json.loads(bnc("evaluate", "r.csv", "--target", "y", "--json")[1])
    assert result["results"]["cll"]["confusion"] == [[10, 1], [0, 0]]


@pytest.mark.usefixtures("patients_csv")
def test_an_evaluation_warns_once_of_all_its_fits(bnc, monkeypatch):
    monkeypatch.setattr(searches, "_SLOW", 1)
    err = bnc("evaluate", *FIT_PATIENTS[1:-2], "--measure", "acc,im")[2]
    assert err.count("minutes") == 1


def test_a_nominal_class_that_a_fold_lacks_is_evaluated_with_costs(bnc):
    Path("n.csv").write_text("x,y\n" + "p,a\nq,b\n" * 6 + "q,c\n")
    Path("costs.csv").write_text("predicted,b,c\na,0,\nb,,7\n")
    out = bnc("evaluate", "n.csv", "--target", "y", "--decision", "costs.csv", "--json")[1]
    assert np.sum(json.loads(out)["results"]["cll"]["confusion"], axis=0).tolist() == [6, 6, 1]


def test_on_repeated_visits_just_a_grouped_evaluation_sees_that_nothing_is_learned(bnc):
    visits().to_csv("t.csv", index=False)
    plain = json.loads(bnc(*EVALUATE_BY_IM, "--json", "--independent")[1])
    out, err = success(bnc, *EVALUATE_BY_IM, "--json", "--group", "patient_id")
    grouped = json.loads(out)
    assert plain["results"]["im"]["measures"]["acc"] > 0.9
    assert grouped["results"]["im"]["measures"]["acc"] < 0.5
    assert grouped["differences"][0]["im_interval"][1] > 0
    assert (grouped["group"], grouped["groups"]) == ("patient_id", 60)
    assert "patient_id" not in err  # as a feature, it would be left out or summed out
