"""Inputs as users have them: our own output, another file than training's, and misleading rows."""

import csv
import errno
import io
import json
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import strategies as st

from bnc_tools import cli, load
from bnc_tools.cli import sheets
from test_properties import for_all
from tests.cli.test_reading import PLAIN, fit, predicted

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


def run(*words):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = cli.main(list(map(str, words)))
    return status, out.getvalue(), err.getvalue()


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
        status, _, err = run("fit", table, "--target", "y", "-o", model, *learning, *options)
        if status:  # such as a table that has one class besides its gaps
            assert err.splitlines()[-1].startswith("bnc: error")
            return
        out.write_text(run("predict", model, table, "--keep", "y")[1], "utf-8")
        _, printed, err = run("score", out, "--true", "y", "--predicted", "predicted", "--json")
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
        fit(bnc, table_of(labels, ","), "--missing=?")
        Path("p").write_text(bnc("predict", "m", "t", "--keep", "y")[1])
        found = json.loads(
            bnc("score", "p", "--true", "y", "--predicted", "predicted", "--json")[1]
        )
        assert (found["classes"], found["measures"]["acc"]) == (classes, 1)


def test_classes_that_a_reader_would_merge_are_written_apart():
    assert list(sheets.class_names([" a", "a", "b"]).values()) == ["' a'", "a", "b"]


@pytest.mark.parametrize("true", ["0110", "nyyn"])
def test_probabilities_in_place_of_labels_are_refused(true, bnc):
    rows = [f"{y},{p}" for y, p in zip(true, [0.1, 0.9, 0.8, 0.2], strict=True)]
    Path("p").write_text("\n".join(["t,p", *rows]))
    status, _, err = bnc("score", "p", "--true", "t", "--predicted", "p")
    assert (status, "probabilities" in err) == (2, True)


def test_remembered_gaps_add_to_the_usual_ones_but_a_state_stays_a_state(bnc):
    fit(bnc, "x,z,y\n" + "-99,NA,gap\n1,EU,one\n2,EU,two\n1,NA,na\n" * 4, "--missing=-99")
    assert predicted(bnc, "x,z\nNA,NA\n-99,NA\n1,NA\n1,EU\n")[0] == ["gap", "gap", "na", "one"]


@pytest.mark.parametrize("remembered", ["cp1250", "latin-1", "gbk", "mac-roman"])
@pytest.mark.parametrize("now", ["utf-8", "utf-8-sig", "utf-16", None])
def test_a_remembered_encoding_spoils_no_other(remembered, now, bnc):
    fit(
        bnc, "x,y\n" + "\xe9\xe9,0\n\xfc\xfc,1\n" * 4, "--encoding", remembered, encoding=remembered
    )
    classes, err = predicted(bnc, "x\n\xfc\xfc\n\xe9\xe9\n", encoding=now or remembered)
    assert (classes, "summed out" in err) == (["1", "0"], False)


def test_a_remembered_encoding_spoils_no_column_that_is_just_kept(bnc):
    fit(bnc, PLAIN, "--encoding", "latin-1")
    assert predicted(bnc, "who,x\nZo\xeb,a\n", "--keep", "who")[0] == ["Zo\xeb"]


def test_one_remembered_option_can_go_while_another_stays(bnc):
    text = "x,y\n" + "\u0142,0\n\u0105,1\n" * 4
    fit(bnc, "by,me\n" + text, "--encoding", "cp1250", "--skip", 1, encoding="cp1250")
    assert predicted(bnc, "x\n\u0105\n\u0142\n", encoding="cp1250")[0] == ["1", "0"]


@pytest.mark.parametrize("trained", [[], ["--encoding", "utf-8"], ["--encoding", "UTF16"]])
def test_a_file_that_is_not_unicode_is_refused_unless_training_named_a_code_page(trained, bnc):
    fit(bnc, PLAIN, *trained, encoding=(trained or ["utf-8"])[-1])
    text = "id,x\nJos\xe9,a\n"
    Path("new").write_text(text, "cp1252")
    status, _, err = bnc("predict", "m", "new")
    assert (status, err.count("\n"), "--encoding cp1252" in err) == (2, 1, True)
    cured = predicted(bnc, text, "--keep", "id", "--encoding", "cp1252", encoding="cp1252")
    assert cured[0] == ["Jos\xe9"]


def test_a_remembered_code_page_does_not_garble_a_file_of_utf_8_with_one_bad_byte(bnc):
    fit(bnc, PLAIN, "--encoding", "latin-1")
    Path("new").write_bytes("id,x\nZo\xeb,a\n".encode() + b"Jos\xe9,a\n")
    assert "error: new: line 3 is not utf-8 text" in bnc("predict", "m", "new")[2]


def test_a_first_row_with_a_new_value_is_not_taken_for_a_header(bnc):
    fit(bnc, "x,1,a\n3,2,b\n" * 4, "--no-header", target=3)
    assert len(predicted(bnc, "1,2,a\nx,1,a\n3,2,b\n")[0]) == 3


@pytest.mark.parametrize(
    ("training", "options", "encoding"),
    [
        ("x,y\n", ["--encoding", "latin-1"], "latin-1"),
        ("by\nme\nx,y\n", ["--skip", 2], "utf-8"),
        ("x,y\n", ["--missing=-99"], "utf-8"),
    ],
)
def test_a_test_file_is_helped_by_the_options_and_not_bound(training, options, encoding, bnc):
    Path("t").write_text(training + "\xfc,0\n\xf6,1\n" * 4, encoding)
    Path("new").write_text("x;y\n\xfc;0\n\xf6;1\n\xfc;NA\n", "utf-8")
    out = bnc("evaluate", "t", "--target", "y", "--test", "new", "--json", *options)[1]
    assert json.loads(out)["results"]["cll"]["confusion"] == [[1, 0], [0, 1]]


@pytest.mark.parametrize(("a", "b", "new"), [("1,5", "2,5", "offen"), ("+a", "b", "+c")])
def test_a_new_label_is_named_by_its_line_and_spoils_no_other(a, b, new, bnc):
    fit(bnc, "x;y\n" + f"p;{a}\nq;{b}\n" * 4)
    Path("new").write_text(f"x;y\np;{a}\nq;{b}\nq;{new}\n")
    Path("p").write_text(bnc("predict", "m", "new", "--keep", "y")[1])
    _, out, err = bnc("score", "p", "--true", "y", "--predicted", "predicted", "--json")
    assert (json.loads(out)["measures"]["acc"], new in json.loads(out)["classes"]) == (2 / 3, True)
    for notes in (err, bnc("evaluate", "t", "--target", "y", "--test", "new")[2]):
        assert f"line 4 has the class {new!r}" in notes


def test_in_score_a_class_of_the_model_that_is_in_no_row_keeps_its_place(bnc):
    Path("p").write_text("y,predicted,p(1),p(2),p(3)\n1,1,1,0,0\n3,1,1,0,0\n")
    found = json.loads(bnc("score", "p", "--true", "y", "--predicted", "predicted", "--json")[1])
    assert (found["classes"], found["measures"]["mae"]) == ([1, 2, 3], 1)


def test_an_error_names_the_remembered_option_that_led_to_it(bnc):
    fit(bnc, "by,me\n" + PLAIN, "--skip", 1)
    Path("new").write_text("z,w\na,1\nb,1\n")
    status, _, err = bnc("predict", "m", "new")
    assert status == 2
    assert "no column 'x', only 'a', '1'. It was read with --separator comma --skip 1" in err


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
    status, _, err = bnc("fit", "t", "--target", "y", "-o", "m")
    assert (status, f"line {line} seems to be a second header" in err) == (
        (2, True) if line else (0, False)
    )


def test_a_total_is_refused_with_its_line_unless_the_order_names_its_class(bnc):
    Path("t").write_text("q,r,y\n" + "a,1,0\nb,2,1\n" * 4 + "Total,12,4\n")
    words = ["fit", "t", "--target", "y", "-o", "m", "--order"]
    assert "line 10 seems to be" in bnc(*words, "0,1")[2]
    assert bnc(*words, "0,1,4")[0] == 0


def test_the_advice_about_a_file_of_costs_works(bnc):
    Path("c.csv").write_text('predicted,0,1\n0,$0,"$20,000"\n1,$500,$0\n')
    Path("t").write_text(PLAIN)
    words = ["fit", "t", "--target", "y", "-o", "m", "--decision", "c.csv"]
    assert "give --decimal point" in bnc(*words)[2]
    assert bnc(*words, "--decimal", "point")[0] == 0
    assert load("m").decision == {"0": {"0": 0, "1": 20_000}, "1": {"0": 500, "1": 0}}
    Path("c.csv").write_text("predicted,1\n0,2.5\n")
    assert bnc(*words, "--decimal", "comma")[0] == 0  # which is about the table
    assert load("m").decision["0"]["1"] == 2.5


def test_a_byte_of_no_encoding_is_told_of_in_a_user_s_words(bnc):
    Path("t").write_bytes(b"x,y\n\xe9,0\n\x81,1\n")
    err = bnc("fit", "t", "--target", "y", "-o", "m", "--encoding", "cp1252")[2]
    assert "line 3 is not cp1252 text; give another --encoding" in err


def test_whole_numbers_too_long_for_floats_stay_apart(bnc):
    rows = "".join(f"{2**60 + i},{2**61 + i % 2}\n" for i in range(4))
    fit(bnc, "x,y\n" + rows * 5)
    assert predicted(bnc, f"x\n{2**60 + 3}\n{2**60}\n")[0] == [str(2**61 + 1), str(2**61)]


def test_a_date_of_arff_is_known_again_in_another_spelling(bnc):
    header = '@relation r\n@attribute d date "dd/MM/yyyy"\n@attribute y {a,b}\n@data\n'
    fit(bnc, header + "3/4/2001,a\n03/04/2001,a\n04/03/2001,b\n" * 4)
    assert load("m")._fitted.variables[0].values == ("04/03/2001", "3/4/2001")
    classes, err = predicted(bnc, header + "03/4/2001,?\n4/3/2001,?\n")
    assert (classes, "summed out" in err) == (["a", "b"], False)


@pytest.mark.parametrize(("platform", "status"), [("win32", 141), ("linux", 2)])
def test_on_windows_a_closed_pipe_is_an_invalid_argument(platform, status, bnc, monkeypatch):
    def closed(_):
        monkeypatch.setattr("sys.platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("bnc_tools.cli.arguments._publish", closed)
    assert bnc("vectors")[0] == status
