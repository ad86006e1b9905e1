"""The estimator's defaults. Each parameter is obeyed or refused."""

import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import bnc_ref
from bnc_ref import measures
from bnc_tools import BNClassifier, load
from tests.helpers import EVALUATE, FIT, ORDER, PAPER, fitted, heights, quick, write


@pytest.mark.parametrize(
    ("params", "cause"), [({"alpha": 2}, "alpha is for"), ({"search": "abc_miner"}, "ABC-Miner")]
)
def test_options_of_other_measures_are_refused(params, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(measure="cll", **params)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"pseudocount": 0}, "pseudocount must be above 0"),
        ({"measure": measures.acc}, "measure must be a name"),
        ({"search": "ants"}, "search must be one of"),
        ({"start": "full"}, "start must be among"),
        ({"start": "tan", "search": "abc_miner"}, "start is for hill climbing"),
        ({"max_candidates": -1}, "max_candidates must be None or a whole number from 0"),
        ({"max_candidates": 2.5}, "max_candidates must be"),
        ({"alpha": [2, 0.5]}, "alpha must be a finite number of at least 1, not 0.5"),
        ({"alpha": []}, "grid of alphas is empty"),
        ({"alpha": 2, "measure": "acc"}, "alpha is for the measure im_alpha alone"),
        ({"required": [("age", "age")]}, "'age' -> 'age' closes a cycle"),
        ({"folds": 1}, "folds must be"),
        ({"class_order": ORDER[:2]}, "lacks 'high'"),
        ({"class_order": [*ORDER, "low"]}, "names a class twice"),
        ({"class_order": "low,medium,high"}, "must be a list of labels"),
        ({"class_order": set(ORDER)}, "must be a list of labels, not a set"),
        ({"forbidden": zip(["age"], ["town"], strict=True)}, "names, not a zip"),
        ({"required": ("age", "town")}, "list of .parent, child. names"),
        ({"forbidden": [("age", "class")]}, "names 'class': no column, nor the class 'severity'"),
        ({"required": [("age", "town"), ("town", "age")]}, "'town' -> 'age' closes a cycle"),
        ({"required": [("age", "town")], "forbidden": [("age", "town")]}, "also forbidden"),
        ({"required": [("age", "town")], "max_parents": 0}, "past max_parents=0"),
        ({"required": [("age", "town")], "search": "abc_miner"}, "ABC-Miner can neither"),
    ],
)
def test_a_bad_parameter_is_named(params, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(**params)


def test_a_function_as_the_measure_is_sent_to_the_reference():
    with pytest.raises(ValueError, match=r"bnc_ref\.learn\(loss="):
        fitted(measure=bnc_ref.measures.mae)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "params",
    [
        {"measure": "im_alpha", "alpha": np.array([2, 3], np.float32)},
        {"pseudocount": Decimal("0.5")},
        {"pseudocount": Fraction(1, 2)},
        {"pseudocount": np.longdouble(0.5)},
        {"class_order": [Decimal(0), Decimal(1), Decimal(2)]},
        {"class_order": pd.Index([0, 1, 2])},
        {"random_state": 10**30, "folds": 10**30, "max_states": 10**30, "tune": True},
        {"max_parents": 10**30, "max_candidates": 10**30},
        {"required": np.array([["class", "height"]]), "forbidden": set()},
        {"decision": {0: {2: Decimal(5)}}},
    ],
)
def test_an_odd_but_legal_parameter_fits_saves_and_loads(params, tmp_path):
    X, y = heights()
    model = quick(**params).fit(X[:60], y[:60])
    model.save(tmp_path / "m")
    assert load(tmp_path / "m").predict_proba(X).tolist() == model.predict_proba(X).tolist()


@pytest.mark.parametrize(
    ("params", "flags", "measure", "is_tuned"),
    [
        ({}, "", "cll", True),
        ({"tune": True}, "--tune", "cll", True),
        ({"alpha": 2}, "--alpha 2", "im_alpha", True),
        ({"search": "abc_miner"}, "--search abc_miner", "im_alpha", True),
        (PAPER, "--measure im_alpha --no-tune", "im_alpha", False),
    ],
)
def test_the_default_is_eq_2_with_tuning_unless_the_paper_is_asked_for(
    params, flags, measure, is_tuned, bnc
):
    table = pd.DataFrame({"x": [0, 1, 2] * 8, "y": [0, 1, 1] * 8})
    write(table)
    assert bnc(*FIT, *flags.split())[0] == 0
    text = BNClassifier(**params).fit(table[["x"]], table["y"]).export()
    assert (f"Learned by {measure}" in text, "tuned" in text) == (True, is_tuned)
    assert (bnc("show", "m")[1], load("m").decision) == (text, "likeliest")
    found = json.loads(bnc(*EVALUATE, *flags.split(), "--json")[1])
    assert (list(found["results"]), found["tuned"]) == ([measure], is_tuned)
