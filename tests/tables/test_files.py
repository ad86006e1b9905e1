"""A file's encoding and outer form, and how the training file's dialect helps with new rows."""

import re
from pathlib import Path

import pytest

from bnc_tools import load
from bnc_tools.tables import delimited
from tests.helpers import (
    PLAIN,
    SUMMED_OUT,
    TOWNS,
    TOWNS_AS_READ,
    fit_file,
    naming,
    predict_file,
    read_file,
    refusal,
)

FORMS = {
    "crlf": TOWNS.replace("\n", "\r\n"),
    "cr, no last line end": TOWNS.replace("\n", "\r")[:-1],
    "bom": TOWNS.encode("utf-8-sig"),
    "utf-16": TOWNS.encode("utf-16"),
    "utf-16 without a bom": TOWNS.encode("utf-16-be"),
    "utf-32": TOWNS.encode("utf-32"),
    "utf-32 without a bom": TOWNS.encode("utf-32-le"),
    "many blank lines at the end": TOWNS + "\n" * 80_000,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_encoding_and_line_end_gives_the_same_table_and_notes(form):
    assert read_file(FORMS[form]) == (TOWNS_AS_READ, read_file(TOWNS)[1])


def test_empty_rows_at_the_end_are_left_out_with_a_note():
    columns, notes = read_file(TOWNS + ",,\n" * 3)
    assert columns == TOWNS_AS_READ
    assert naming("3 empty", "line 4").search(notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n", "no rows"),
        ("\n\n", "file is empty"),
        (b"PK\x03\x04\x14\0\0\0", r"\.xlsx.* CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", r"\.xls\b.* CSV"),
        (TOWNS.encode() + b"K\xf6ln,1,a\n", "line 5 .*utf-8"),
        (TOWNS.encode("cp1252"), "line 2 .*utf-8.* --encoding cp1252"),
        ("y\n\u0434\u0430\n".encode("cp1251"), "line 2 .*utf-8.* --encoding"),
        (TOWNS + "a\0,1,a\n", "line 5 .*NUL"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_file_that_is_no_table_of_text_gets_its_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_file(content)


@pytest.mark.parametrize("remembered", ["cp1250", "latin-1", "gbk", "mac-roman"])
@pytest.mark.parametrize("now", ["utf-8", "utf-8-sig", "utf-16", None])
def test_a_remembered_encoding_spoils_no_other(remembered, now, bnc):
    fit_file(
        bnc, "x,y\n" + "\xe9\xe9,0\n\xfc\xfc,1\n" * 4, "--encoding", remembered, encoding=remembered
    )
    classes, err = predict_file(bnc, "x\n\xfc\xfc\n\xe9\xe9\n", encoding=now or remembered)
    assert (classes, SUMMED_OUT in err) == (["1", "0"], False)


def test_a_remembered_encoding_spoils_no_column_that_is_just_kept(bnc):
    fit_file(bnc, PLAIN, "--encoding", "latin-1")
    assert predict_file(bnc, "who,x\nZo\xeb,a\n", "--keep", "who")[0] == ["Zo\xeb"]


def test_one_remembered_option_can_go_while_another_stays(bnc):
    text = "x,y\n" + "\u0142,0\n\u0105,1\n" * 4
    fit_file(bnc, "by,me\n" + text, "--encoding", "cp1250", "--skip", 1, encoding="cp1250")
    assert predict_file(bnc, "x\n\u0105\n\u0142\n", encoding="cp1250")[0] == ["1", "0"]


@pytest.mark.parametrize("trained", [[], ["--encoding", "utf-8"], ["--encoding", "UTF16"]])
def test_a_file_that_is_not_unicode_is_refused_unless_training_named_a_code_page(trained, bnc):
    fit_file(bnc, PLAIN, *trained, encoding=(trained or ["utf-8"])[-1])
    text = "id,x\nJos\xe9,a\n"
    Path("new").write_text(text, "cp1252")
    status, _, err = bnc("predict", "m", "new")
    assert (status, err.count("\n"), "--encoding cp1252" in err) == (2, 1, True)
    cured = predict_file(bnc, text, "--keep", "id", "--encoding", "cp1252", encoding="cp1252")
    assert cured[0] == ["Jos\xe9"]


def test_a_remembered_code_page_does_not_garble_a_file_of_utf_8_with_one_bad_byte(bnc):
    fit_file(bnc, PLAIN, "--encoding", "latin-1")
    Path("new").write_bytes("id,x\nZo\xeb,a\n".encode() + b"Jos\xe9,a\n")
    assert naming("new", "line 3", "utf-8").search(refusal(bnc, "predict", "m", "new"))


def test_a_first_row_with_a_new_value_is_not_taken_for_a_header(bnc):
    fit_file(bnc, "x,1,a\n3,2,b\n" * 4, "--no-header", target=3)
    assert len(predict_file(bnc, "1,2,a\nx,1,a\n3,2,b\n")[0]) == 3


def test_a_byte_of_no_encoding_is_told_of_in_a_user_s_words(bnc):
    Path("t").write_bytes(b"x,y\n\xe9,0\n\x81,1\n")
    said = refusal(bnc, "fit", "t", "--target", "y", "-o", "m", "--encoding", "cp1252")
    assert naming("line 3", "cp1252", "--encoding").search(said)


def test_a_remembered_option_loses_no_row(bnc):
    fit_file(bnc, "title\n" + PLAIN[4:], "--no-header", "--skip", 1, target=2)
    assert (
        predict_file(bnc, "a,0\nb,0\n")[0]
        == ["0", "1"]
        == predict_file(bnc, "title\na,0\nb,0\n")[0]
    )
    fit_file(bnc, PLAIN, "--encoding", "utf-16", encoding="utf-16")
    assert predict_file(bnc, "x\na\nb\n")[0] == ["0", "1"]


@pytest.mark.parametrize(
    ("text", "options", "encoding"),
    [
        ("x;y\n1,234;a\n1234;b\n", ["--decimal", "comma"], "utf-8"),
        ("x,y\n\u0142,a\n\u0105,b\n", ["--encoding", "cp1250"], "cp1250"),
        ("x,y\n-99,a\n1,b\n", ["--missing=-99"], "utf-8"),
        ("by,me\nx,y\np,a\nq,b\n", ["--skip", 1], "utf-8"),
        ("x;y;z,w\np;a;1,k\nq;b;1,k\n", ["--separator", "semicolon"], "utf-8"),
    ],
)
def test_predict_reads_as_fit_was_told_to(text, options, encoding, bnc):
    rows = "".join(text.splitlines(True)[-2:])
    fit_file(bnc, text + rows * 4, *options, encoding=encoding)
    classes, err = predict_file(bnc, text, encoding=encoding)
    assert (classes, SUMMED_OUT in err) == (["a", "b"], False)


def test_a_file_in_another_layout_is_still_read(bnc):
    fit_file(bnc, "by;me\n" + PLAIN.replace(",", ";"), "--skip", 1)
    assert predict_file(bnc, "x,z\na,1\nb,1\n") == (["0", "1"], "")
    fit_file(bnc, PLAIN[4:], "--no-header", target=2)
    assert predict_file(bnc, "b,0\n")[0] == ["1"]
    assert predict_file(bnc, "1,z\nb,0\n", "--header")[0] == ["1"]


@pytest.mark.parametrize("n_titles", [0, 1, 2, 5])
def test_the_header_is_found_under_more_titles_or_fewer_than_in_training(n_titles, bnc):
    fit_file(bnc, '"Trial" 7,May\nby,me\n' + PLAIN, "--skip", 2)
    classes, err = predict_file(bnc, '"Trial" 8,June\n' * n_titles + "x,z\nb,1\na,1\n")
    assert classes == ["1", "0"]
    assert re.findall(r"--skip (\d+)", err) == ([str(n_titles)] if n_titles else [])


def test_a_file_is_read_once_whatever_the_model_remembers(bnc, monkeypatch):
    fit_file(bnc, "by;me\n" + PLAIN.replace(",", ";"), "--skip", 1, "--encoding", "cp1250")
    calls = []
    own = delimited.parse
    monkeypatch.setattr(delimited, "parse", lambda *given: calls.append(1) or own(*given))
    assert (predict_file(bnc, "z,x\n1,a\n")[0], calls) == (["0"], [1])


def test_two_unnamed_index_levels_are_row_names(bnc):
    err = fit_file(
        bnc, ",,x,y\n" + "".join(f"g{i % 2},{i % 3},{'ab'[i % 2]},{i % 2}\n" for i in range(9))
    )
    assert naming("2 columns", "row names").search(err) and "9 rows" in err
    assert load("m").feature_names_in_.tolist() == ["x"]
