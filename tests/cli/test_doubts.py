"""A total, a second header or a word for a gap does not become a class unasked."""

import json
from pathlib import Path

import pytest

from tests.helpers import FIT, fit_file, naming, refusal, write


@pytest.mark.parametrize(("a", "b", "new"), [("1,5", "2,5", "offen"), ("+a", "b", "+c")])
def test_a_new_label_is_named_by_its_line_and_spoils_no_other(a, b, new, bnc):
    fit_file(bnc, "x;y\n" + f"p;{a}\nq;{b}\n" * 4)
    Path("new").write_text(f"x;y\np;{a}\nq;{b}\nq;{new}\n")
    Path("p").write_text(bnc("predict", "m", "new", "--keep", "y")[1])
    _, out, err = bnc("score", "p", "--true", "y", "--predicted", "predicted", "--json")
    assert (json.loads(out)["measures"]["acc"], new in json.loads(out)["classes"]) == (2 / 3, True)
    for notes in (err, bnc("evaluate", "t", "--target", "y", "--test", "new")[2]):
        assert naming("line 4", repr(new), "model").search(notes)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("id,q,y\n,Response,Response\n" + "1,a,no\n2,b,yes\n" * 4, 2),
        ("q,r,y\n" + "a,b,no\nb,a,yes\n" * 4 + "Total,All,Both\n", 10),
        ("q,r,y\n" + "a,1,0\nb,2,1\n" * 4 + "Total,12,4\n", 10),
        ("q,r,y\n" + "a,b,no\nb,a,yes\n" * 4 + "a,a,rare\n", None),
        ("who,q,y\n" + "".join(f"p{i},a,{i % 2}\n" for i in range(9)) + "Opossum,a,2\n", None),
        ("shop,sales,y\n" + "a,400,1\nb,400,2\nc,400,3\n" * 4 + "Total,1200,120\n", 14),
    ],
)
def test_a_row_that_is_no_data_is_refused_but_a_rare_class_is_not(text, line, bnc):
    Path("t").write_text(text)
    words = ["fit", "t", "--target", "y", "-o", "m"]
    if line:
        assert naming(f"line {line}", "header", "total", "--order").search(refusal(bnc, *words))
    else:
        assert bnc(*words)[0] == 0


def test_a_total_is_refused_with_its_line_unless_the_order_names_its_class(bnc):
    Path("t").write_text("q,r,y\n" + "a,1,0\nb,2,1\n" * 4 + "Total,12,4\n")
    words = ["fit", "t", "--target", "y", "-o", "m", "--order"]
    assert naming("line 10", "total", 4, "--order").search(refusal(bnc, *words, "0,1"))
    assert bnc(*words, "0,1,4")[0] == 0


def test_advice_to_delete_a_row_names_all_its_lines(bnc):
    rows = "".join(f"{'pq'[i % 2]},{'ab'[i % 2]}\n" for i in range(20))
    Path("t.csv").write_text(f'x,y\n"Which\nof these?","And\nthen?"\n{rows}')
    assert naming("lines 2 to 4", "those lines").search(refusal(bnc, *FIT))


@pytest.mark.parametrize("word", ["NA", "N/A", "n.a.", "#N/A"])
def test_a_class_that_looks_like_a_gap_is_asked_about(word, bnc):
    write({"x": list("pqrs") * 10, "y": ["EU", word, "SA", "AS"] * 10})
    asked = naming("line 3", repr(word), 10, 40, "--order", "--missing")
    assert asked.search(refusal(bnc, *FIT))
    assert asked.search(refusal(bnc, "score", "t.csv", "--true", "y", "--predicted", "y"))
    answers = {f"--order=EU,{word},SA,AS": 40, "--missing=": 40, f"--missing={word}": 30}
    for flag, n_rows in answers.items():
        assert f"saved m: {n_rows} rows" in bnc(*FIT, flag)[2]


@pytest.mark.parametrize("labels", [["1", "NA", "2", "3"], ["EU", "?", "SA", "AS"]])
def test_what_is_plainly_a_gap_among_the_classes_is_not_asked_about(labels, bnc):
    write({"x": list("pqrs") * 10, "y": labels * 10})
    assert "saved m: 30 rows" in bnc(*FIT)[2]


@pytest.mark.parametrize(
    ("more", "line"),
    [
        ("Summe,1200,120\n", 62),
        ("Total,1200,4\nAverage,20,2\n", 62),
        ("Subtotal,600,4\np,1,1\nSubtotal,600,5\np,1,1\n", 62),
        ("total,1,1\ntotal,1,4\n", None),  # a value, as in a total knee replacement
    ],
)
def test_a_total_is_refused_wherever_it_stands(more, line, bnc):
    rows = "".join(f"p{i},{i % 7},{i % 3 + 1}\n" for i in range(60))
    Path("t.csv").write_text("who,x,y\n" + rows + more)
    if line:
        assert f"t.csv: line {line} " in refusal(bnc, *FIT)
    else:
        assert bnc(*FIT)[0] == 0
