"""In the CSV that `bnc predict` writes, text stays text, and `bnc score` reads it back."""

import csv
import io
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from bnc_tools import BNClassifier, load
from bnc_tools.cli import sheets
from test_properties import close, for_all
from tests.helpers import FIT, bnc_here, fit_file, rows_of, write


def test_labels_that_a_spreadsheet_would_run_stay_text_and_can_be_scored(bnc):
    labels = ["=1+1", "+a", "-b", "@c", "'=d", "-1", "plain"]
    Path("f.csv").write_text("x,y\n" + "".join(f"k{i},{y}\n" for i, y in enumerate(labels)) * 4)
    bnc("fit", "f.csv", "--target", "y", "--measure", "acc", "-o", "m")
    header, *rows = rows_of(bnc("predict", "m", "f.csv")[1])
    assert [row[0] for row in rows[:7]] == ["'=1+1", "'+a", "'-b", "'@c", "''=d", "-1", "plain"]
    assert all(name.startswith("p") for name in header)
    Path("s.csv").write_text(
        "t,p\n" + "".join(f"{y},{r[0]}\n" for y, r in zip(labels, rows, strict=False))
    )
    scored = json.loads(bnc("score", "s.csv", "--true", "t", "--predicted", "p", "--json")[1])
    assert (scored["measures"]["acc"], scored["classes"]) == (close(1), sorted(labels))


WORDS = ["+1", "-1", "1", "1.0", "1,5", "2.5", "007", "1e-5", "=A1", "'=A1", "@x", "-", "--", "NA"]
WORDS += [
    "?",
    "null",
    "None",
    "a;b",
    "c;d",
    "a|b",
    'q"',
    "a\tb",
    "l\xe9ger",
    "TRUE",
    "x\x1by",
    "#1",
]
texts = st.sampled_from(WORDS) | st.text("+-1.,'= a;", min_size=1, max_size=4)


def table_of(labels, form):
    """Each label has a feature value of its own, on four rows."""
    rows = [(f"v{i}", label) for i, label in enumerate(labels)] * 4
    if form == "arff":
        quoted = [f"{x},'" + label.replace("'", "\\'") + "'" for x, label in rows]
        return "@relation r\n@attribute x string\n@attribute y string\n@data\n" + "\n".join(quoted)
    text = io.StringIO()
    csv.writer(text, delimiter=form).writerows([("x", "y"), *rows])
    return text.getvalue()


@for_all(
    st.lists(texts, min_size=2, max_size=4, unique=True),
    st.sampled_from([",", ";", "\t", "arff"]),
    st.sampled_from([[], ["--missing=-1"], ["--missing=null,1"], ["--decimal", "comma"]]),
)
def test_whatever_labels_and_gaps_fit_reads_survive_predict_and_score(labels, form, options):
    with tempfile.TemporaryDirectory() as folder:
        table, model, out = (Path(folder) / name for name in ("t", "m", "p"))
        table.write_text(table_of(labels, form), "utf-8")
        learning = ["--measure", "acc", "--require", "y", "x", "--start", "naive_bayes"]
        status, _, err = bnc_here("fit", table, "--target", "y", "-o", model, *learning, *options)
        if status:  # such as a table that has one class besides its gaps
            assert err.splitlines()[-1].startswith("bnc: error")
            return
        out.write_text(bnc_here("predict", model, table, "--keep", "y")[1], "utf-8")
        _, printed, err = bnc_here(
            "score", out, "--true", "y", "--predicted", "predicted", "--json"
        )
        assert printed, err
        found = json.loads(printed)
        fitted = load(model)._fitted
        assert (found["measures"]["acc"], found["rows"]) == (
            1,
            fitted.network.state_counts(-1).sum(),
        )
        assert len(found["classes"]) == len(fitted.classes)


def test_a_sign_and_a_formula_come_back_as_fit_read_them(bnc):
    for labels, classes in [(["+1", "-1"], [-1, 1]), (["=a", "NA"], ["=a", "NA"])]:
        fit_file(bnc, table_of(labels, ","), "--missing=?")
        Path("p").write_text(bnc("predict", "m", "t", "--keep", "y")[1])
        found = json.loads(
            bnc("score", "p", "--true", "y", "--predicted", "predicted", "--json")[1]
        )
        assert (found["classes"], found["measures"]["acc"]) == (classes, 1)


def test_classes_that_a_reader_would_merge_are_written_apart():
    assert list(sheets.class_names([" a", "a", "b"]).values()) == ["' a'", "a", "b"]


def test_in_score_a_class_of_the_model_that_is_in_no_row_keeps_its_place(bnc):
    Path("p").write_text("y,predicted,p(1),p(2),p(3)\n1,1,1,0,0\n3,1,1,0,0\n")
    found = json.loads(bnc("score", "p", "--true", "y", "--predicted", "predicted", "--json")[1])
    assert (found["classes"], found["measures"]["mae"]) == ([1, 2, 3], 1)


@pytest.mark.parametrize("separator", ";\t")
def test_a_kept_cell_is_quoted_where_another_separator_would_bare_a_formula(separator, bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    bnc(*FIT)
    write({"note": [f"a{separator}=1+1"], "x": [0]}, "q.csv")
    out = bnc("predict", "m", "q.csv", "--keep", "note", "--separator", "comma")[1]
    assert out.splitlines()[1].startswith(f'"a{separator}=1+1",')
    assert list(csv.reader(io.StringIO(out)))[1][0] == f"a{separator}=1+1"


def test_control_characters_in_a_label_stay_in_one_cell_of_text(bnc):
    labels = ["a\r=1+1", "\x1b[31mred", "b\n=2"]
    BNClassifier(class_order=labels).fit({"x": list("pqr") * 4}, labels * 4).save("m")
    Path("new").write_text("x\np\nq\nr\n")
    out = bnc("predict", "m", "new")[1]
    rows = list(csv.reader(io.StringIO(out, newline="")))
    assert [row[0] for row in rows] == ["predicted", "a\r=1+1", "\\x1b[31mred", "b\n=2"]
    assert "\x1b" not in out and np.shape(rows) == (4, 4)
