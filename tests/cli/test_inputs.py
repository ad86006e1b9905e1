"""Options and files reach the estimator as the user meant them."""

import re
from pathlib import Path

import pytest

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.helpers import (
    EVALUATE,
    FIT_PATIENTS,
    PLAIN,
    fit_file,
    naming,
    predict_file,
    refusal,
    rows_of,
    visits,
)


def test_without_a_header_columns_go_by_number_with_or_without_the_target(bnc):
    Path("a.data").write_text("yes,u,1\nno,v,1\nyes,u,2\nno,v,2\n" * 3)
    Path("b.data").write_text("v,1\nu,2\n")
    bnc("fit", "a.data", "--no-header", "--target", 1, "-o", "m")
    for file, expected in [("a.data", ["yes", "no"] * 6), ("b.data", ["no", "yes"])]:
        assert [r[0] for r in rows_of(bnc("predict", "m", file, "--no-header")[1])[1:]] == expected


@pytest.mark.usefixtures("patients_csv")
def test_options_reach_the_estimator(bnc):
    bnc(
        *FIT_PATIENTS,
        "--search",
        "abc_miner",
        "--measure",
        "jaccard",
        "--ignore",
        "town",
        "--seed",
        3,
    )
    params = load("m.json").get_params()
    assert (params["search"], params["measure"], params["random_state"]) == (
        "abc_miner",
        "jaccard",
        3,
    )
    assert load("m.json").n_features_in_ == 2
    bnc(
        *FIT_PATIENTS,
        "--require",
        "town",
        "severity",
        "--forbid",
        "severity",
        "age",
        "--max-parents",
        2,
    )
    assert ("town", "severity") in load("m.json").arcs_
    assert ("severity", "age") not in load("m.json").arcs_


def test_what_is_left_out_has_no_say_in_how_the_rest_is_read(bnc):
    rows = '"1,2",x,1.250,a\n"1,3",y,2.250,b\n' * 4
    Path("w.csv").write_text(f"tags,leak,w,y\n{rows},,Total,\n")
    bnc("fit", "w.csv", "--target", "Y", "--ignore", "tags", "--ignore", "leak", "-o", "m")
    assert [(v.name, v.values) for v in load("m")._fitted.variables] == [("w", (1.25, 2.25))]
    Path("q.csv").write_text('W,tags\n2.250,"1,2"\n')
    for options in ([], ["--what-if"]):
        assert rows_of(bnc("predict", "m", "q.csv", *options)[1])[1][0] == "b"


@pytest.mark.usefixtures("patients_csv")
def test_rows_without_a_target_are_counted(bnc):
    with open("t.csv", "a") as file:
        file.write("30,no,a,\n40,no,a,NA\n")
    err = bnc(*FIT_PATIENTS)[2]
    assert naming("2 row", "'severity'", "line 242").search(err)
    assert "240 rows" in err


@pytest.mark.usefixtures("patients_csv")
def test_the_options_that_shorten_a_fit_reach_the_model(bnc):
    assert (
        bnc(*FIT_PATIENTS, "--alpha", "2, 4.5", "--start", "tan,empty", "--max-candidates", 1)[0]
        == 0
    )
    found = load("m.json").get_params()
    assert repr([found[k] for k in ("alpha", "start", "max_candidates")]) == (
        "[[2, 4.5], ('tan', 'empty'), 1]"
    )
    assert bnc("evaluate", *FIT_PATIENTS[1:-2], "--measure", "acc,im_alpha", "--alpha", 3)[0] == 0


@pytest.mark.usefixtures("survey_csv")
def test_a_file_of_costs_may_not_name_a_prediction_twice(bnc):
    Path("costs.csv").write_text("predicted,1,2\n0,50,\n0,,50\n")
    assert naming("costs.csv", "two rows").search(
        refusal(bnc, *EVALUATE, "--decision", "costs.csv")
    )


def test_an_error_names_the_remembered_option_that_led_to_it(bnc):
    fit_file(bnc, "by,me\n" + PLAIN, "--skip", 1)
    Path("new").write_text("z,w\na,1\nb,1\n")
    said = refusal(bnc, "predict", "m", "new")
    assert naming("'x'", "'a'", "'1'", "--separator comma", "--skip 1").search(said)


def test_the_advice_about_a_file_of_costs_works(bnc):
    Path("c.csv").write_text('predicted,0,1\n0,$0,"$20,000"\n1,$500,$0\n')
    Path("t").write_text(PLAIN)
    words = ["fit", "t", "--target", "y", "-o", "m", "--decision", "c.csv"]
    assert naming("'$20,000'", "--decimal point").search(refusal(bnc, *words))
    assert bnc(*words, "--decimal", "point")[0] == 0
    assert load("m").decision == {"0": {"0": 0, "1": 20_000}, "1": {"0": 500, "1": 0}}
    Path("c.csv").write_text("predicted,1\n0,2.5\n")
    assert bnc(*words, "--decimal", "comma")[0] == 0  # which is about the table
    assert load("m").decision["0"]["1"] == 2.5


def test_fit_takes_the_group_as_the_estimator_does_and_not_as_a_feature(bnc):
    table = visits()
    table.to_csv("t.csv", index=False)
    assert "--group" in bnc("fit", "t.csv", "--target", "y", "--ignore", "patient_id", "-o", "m")[2]
    status, _, err = bnc(
        "fit", "t.csv", "--target", "y", "--group", "patient_id", "--tune", "-o", "m"
    )
    assert (status, "--group" in err) == (0, False)
    X = table[["height", "weight", "pulse"]]
    own = BNClassifier(tune=True).fit(X, table["y"], table["patient_id"])
    assert load("m").feature_names_in_.tolist() == list(X)
    assert load("m").predict_proba(X) == close(own.predict_proba(X))


def test_a_file_without_a_header_must_have_training_s_columns_or_just_its_features(bnc):
    Path("t.csv").write_text("0,0,1,5,9\n1,1,0,6,9\n" * 10)
    bnc("fit", "t.csv", "--no-header", "--target", 1, "--ignore", 5, "-o", "m")
    for row in ("1,1,0,6,9", "1,0,6"):
        Path("q.csv").write_text(row + "\n")
        assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")
    Path("q.csv").write_text("1,0,6,9\n")
    assert re.findall(r"\d", refusal(bnc, "predict", "m", "q.csv")) == ["4", "3", "5"]


def test_without_a_header_a_line_that_could_be_a_row_is_not_skipped_unasked(bnc):
    rows = "1,u,0\n2,v,1\n" * 4
    fit_file(bnc, "by,me\n" + rows, "--no-header", "--skip", 1, target=3)
    assert len(predict_file(bnc, "by,me\n" + rows)[0]) == 8 == len(predict_file(bnc, rows)[0])
    Path("new").write_text("a,a,y\n" + rows)
    status, _, err = bnc("predict", "m", "new")
    assert (status, "give --skip 1" in err, "line 1 holds 'a'" in err) == (2, True, True)
    assert len(predict_file(bnc, "a,a,y\n" + rows, "--skip", 1)[0]) == 8
