"""`bnc fit`, `predict`, `show`, `score` and `demo`, as a user meets them."""

import csv
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

from bnc_ref import measures
from bnc_tools import load
from test_properties import close
from tests.helpers import (
    FIT_PATIENTS,
    SUMMED_OUT,
    fitted,
    naming,
    patients,
    refusal,
    rows_of,
    success,
)


def test_the_demo_compares_two_measures(bnc):
    status, out, _ = bnc("demo")
    assert (status, out.count("class -> "), out.count("  recall ")) == (0, 2, 2)
    first = np.array([line.split()[1:5] for line in out.split("true")[1].splitlines()[1:5]], int)
    assert re.search(rf"^acc +higher +{first.trace() / 400:.3f} +0\.\d+$", out, re.MULTILINE)


@pytest.mark.usefixtures("patients_csv")
def test_fit_predict_and_show_are_the_estimator_s(bnc):
    assert bnc(*FIT_PATIENTS)[0] == 0
    header, *rows = rows_of(bnc("predict", "m.json", "t.csv")[1])
    X, model = patients()[0], fitted()
    assert header == ["predicted", "p(low)", "p(medium)", "p(high)"]
    assert [row[0] for row in rows] == model.predict(X).tolist()
    assert np.array(rows)[:, [3, 1, 2]].astype(float) == close(model.predict_proba(X))
    for form in ("text", "dot", "xmlbif"):
        assert bnc("show", "m.json", "--format", form)[1] == model.export(form)
    assert "severity: low < medium < high" in bnc("show", "m.json")[1]


@pytest.mark.usefixtures("patients_csv")
def test_predict_gives_one_row_for_each_input_row(bnc):
    bnc(*FIT_PATIENTS)
    Path("new.csv").write_text("town,SMOKER,age\na,yes,70\n,,\n\nd,no,25\n")
    _, out, err = bnc("predict", "m.json", "new.csv")
    assert [row[0] for row in rows_of(out)] == ["predicted", "high", "medium", "low"]
    assert naming("'town': 2", SUMMED_OUT).search(err)
    Path("one.csv").write_text("smoker\nyes\n")
    assert "no column 'age'" in refusal(bnc, "predict", "m.json", "one.csv")
    what_if = rows_of(bnc("predict", "m.json", "one.csv", "--what-if")[1])
    assert float(what_if[1][1]) < 0.05  # a smoker is never "low"


def test_score_knows_the_order_or_says_that_there_is_none(bnc):
    def score(content, *options):
        Path("s.csv").write_text("t,p\n" + content)
        _, out, err = bnc("score", "s.csv", "--true", "t", "--predicted", "p", "--json", *options)
        return json.loads(out), err

    words = "low,medium\nmedium,medium\nhigh,medium\n"
    assert score(words, *FIT_PATIENTS[4:6])[0]["measures"]["mae"] == close(2 / 3)
    nominal, err = score(words)
    assert (nominal["measures"]["es"], nominal["measures"]["im"]) == (None, 0)
    assert "nominal" in err and "--order" in err
    assert "--order" in bnc("score", "s.csv", "--true", "t", "--predicted", "p")[1]
    numbers = score("1,2.0\n2,2.0\n10,2.0\n")[0]
    assert numbers["classes"] == [1, 2, 10]
    assert numbers["measures"]["im"] == close(2 / 3 * math.log(2))
    gapped = score("0,3\n3,3\n", "--order", "0,1,2,3")[0]
    assert (gapped["measures"]["mae"], gapped["recall"]) == (1.5, [0, None, None, 1])


@pytest.mark.usefixtures("survey_csv")
def test_predict_notes_once_that_its_rule_chose_another_class_than_the_likeliest(bnc):
    bnc("fit", "t.csv", "--target", "y", "--decision", "balanced", "-o", "m")
    _, out, err = bnc("predict", "m", "t.csv")
    rows = np.array(list(csv.reader(out.splitlines()))[1:], dtype=float)
    others = sum(rows[:, 0] != rows[:, 1:].argmax(axis=1))
    assert re.findall(r"(\d+) of 900 rows.*balanced.*likeliest", err) == [str(others)]
    assert "likeliest" not in success(bnc, "predict", "m", "t.csv", "--decision", "likeliest")[1]


def test_predict_keeps_columns_gives_reasons_and_feeds_score(bnc, survey_csv):
    X, y = survey_csv
    X.assign(y=y, id=[f"00{i}" for i in range(900)]).to_csv("new.csv", index=False)
    bnc("fit", "t.csv", "--target", "y", "--tune", "--decision", "balanced", "-o", "m")
    out, model = bnc("predict", "m", "new.csv", "--keep", "id,y", "--why")[1], load("m")
    header, *rows = csv.reader(out.splitlines())
    assert (header, rows[7][0]) == (["id", "y", "predicted", "p(0)", "p(1)", "p(2)", "why"], "007")
    row = model.explain(X)[:, 0].argmin()
    assert rows[row][-1].startswith(f"risk = {X['risk'][row]} ({-model.explain(X)[row, 0]:+.2f})")
    Path("p.csv").write_text(out)
    scored = json.loads(
        bnc("score", "p.csv", "--true", "y", "--predicted", "predicted", "--json")[1]
    )
    assert scored["confusion"] == measures.confusion_matrix(y, model.predict(X), 3).tolist()
    likeliest = list(
        csv.reader(bnc("predict", "m", "new.csv", "--decision", "likeliest")[1].splitlines())
    )
    assert [int(row[0]) for row in likeliest[1:]] == model.predict_proba(X).argmax(axis=1).tolist()
    said = refusal(bnc, "predict", "m", "p.csv", "--what-if", "--keep", ",".join(header))
    assert naming("--keep", "'predicted'").search(said)


@pytest.mark.parametrize("text", ["", "risk\n", "risk,noise\n,\n"])
def test_a_what_if_file_with_no_values_gives_the_base_rates(text, bnc, survey_csv):
    bnc(
        "fit",
        "t.csv",
        "--target",
        "y",
        "--forbid",
        "risk",
        "y",
        "--forbid",
        "noise",
        "y",
        "-o",
        "m",
    )
    Path("q.csv").write_text(text)
    _, row = csv.reader(bnc("predict", "m", "q.csv", "--what-if", "--why")[1].splitlines())
    assert list(map(float, row[1:4])) == close((np.bincount(survey_csv[1]) + 0.5) / 901.5)
