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
        assert (found["measures"]["acc"], found["rows"]) == (1, fitted.network.counts[-1].sum())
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
def test_probabilities_in_place_of_labels_get_a_note(true, bnc):
    rows = [f"{y},{p}" for y, p in zip(true, [0.1, 0.9, 0.8, 0.2], strict=True)]
    Path("p").write_text("\n".join(["t,p", *rows]))
    assert "probabilities" in bnc("score", "p", "--true", "t", "--predicted", "p")[2]


def test_remembered_gaps_add_to_the_usual_ones_but_a_state_stays_a_state(bnc):
    fit(bnc, "x,z,y\n" + "-99,NA,gap\n1,EU,one\n2,EU,two\n1,NA,na\n" * 4, "--missing=-99")
    assert predicted(bnc, "x,z\nNA,NA\n-99,NA\n1,NA\n1,EU\n")[0] == ["gap", "gap", "na", "one"]


@pytest.mark.parametrize("remembered", ["cp1250", "latin-1", "gbk", "utf-7"])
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


def test_an_error_names_the_remembered_option_that_led_to_it(bnc):
    fit(bnc, "by,me\n" + PLAIN, "--skip", 1)
    Path("new").write_text("z,w\na,1\nb,1\n")
    status, _, err = bnc("predict", "m", "new")
    assert status == 2
    assert "with --skip 1" in err
    assert "has no column 'x', only 'z', 'w'" in err


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("id,q,y\n,Response,Response\n" + "1,a,no\n2,b,yes\n" * 4, 2),
        ("q,r,y\n" + "a,b,no\nb,a,yes\n" * 4 + "Total,All,Both\n", 10),
        ("q,r,y\n" + "a,b,no\nb,a,yes\n" * 4 + "a,a,rare\n", None),
    ],
)
def test_a_row_that_is_no_data_is_named_but_a_rare_class_is_not(text, line, bnc):
    err = fit(bnc, text)
    assert f"line {line} may be no data" in err if line else "no data" not in err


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
    err = bnc("fit", "t", "--target", "y", "-o", "m")[2]
    assert "line 3 is not Windows-1252 text; give --encoding" in err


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
