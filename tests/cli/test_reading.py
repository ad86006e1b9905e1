"""A model remembers how its table was read, and no command loses data or runs text."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier, load
from bnc_tools.tables import delimited
from tests.conftest import ROOT

PLAIN = "x,y\n" + "a,0\nb,1\n" * 4


def predicted(bnc, text, *options, encoding="utf-8"):
    Path("new").write_bytes(text.encode(encoding))
    status, out, err = bnc("predict", "m", "new", *options)
    assert status == 0, err
    return [row[0] for row in csv.reader(io.StringIO(out))][1:], err


def fit(bnc, text, *options, encoding="utf-8", target="y"):
    Path("t").write_bytes(text.encode(encoding))
    status, _, err = bnc("fit", "t", "--target", target, "-o", "m", *options)
    assert status == 0, err
    return err


def test_a_row_alone_has_the_numbers_that_it_had_in_its_file(bnc):
    fit(bnc, "pay\tdose\ty\n" + "59.506\t2,5\thigh\n60\t3\tlow\n59.506\t3\thigh\n" * 4)
    classes, err = predicted(bnc, "pay\tdose\n59.506\t3\n")
    assert (classes, "as in training is 59506" in err) == (["high"], True)
    assert predicted(bnc, "pay\tdose\n59.506\t3\n", "--decimal", "point")[0] == ["low"]
    classes, err = predicted(bnc, "pay\tdose\n59506\t2.5\n60.000\t3\n")
    assert (classes, "another decimal mark" in err) == (["high", "low"], True)


def test_a_file_with_another_separator_does_not_inherit_the_decimal_mark(bnc):
    fit(bnc, "x,y\n" + "1.125,low\n1125,high\n" * 4)
    Path("new").write_text("x;id\n1,125;a\n")
    assert "--decimal" in bnc("predict", "m", "new")[2]
    fit(bnc, "x;y\n" + "1,125;low\n1125;high\n" * 4, "--decimal", "comma")
    assert predicted(bnc, "x,id\n1.125,a\n")[0] == ["low"]


def test_a_remembered_option_loses_no_row(bnc):
    fit(bnc, "title\n" + PLAIN[4:], "--no-header", "--skip", 1, target=2)
    assert predicted(bnc, "a,0\nb,0\n")[0] == ["0", "1"] == predicted(bnc, "title\na,0\nb,0\n")[0]
    fit(bnc, PLAIN, "--encoding", "utf-16", encoding="utf-16")
    assert predicted(bnc, "x\na\nb\n")[0] == ["0", "1"]


@pytest.mark.parametrize("cells", [["3:00:00", "1 day, 3:00:00"], ["PT3H", "P1DT3H"]])
def test_durations_in_a_file_are_durations(cells, bnc):
    fit(bnc, "x;y\n" + f"{cells[0]};0\n{cells[1]};1\n" * 4)
    assert load("m")._fitted.variables[0].values == (3 * 3600, 27 * 3600)


def test_each_column_keeps_its_own_decimal_mark(bnc):
    fit(bnc, "a;b;y\n" + "1,234;2.5;low\n1234;2.5;high\n0,5;3;low\n" * 4)
    assert predicted(bnc, "a;b\n1,234;2.5\n")[0] == ["low"]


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
    fit(bnc, text + rows * 4, *options, encoding=encoding)
    classes, err = predicted(bnc, text, encoding=encoding)
    assert (classes, "summed out" in err) == (["a", "b"], False)


def test_a_file_in_another_layout_is_still_read(bnc):
    fit(bnc, "by;me\n" + PLAIN.replace(",", ";"), "--skip", 1)
    assert predicted(bnc, "x,z\na,1\nb,1\n") == (["0", "1"], "")
    fit(bnc, PLAIN[4:], "--no-header", target=2)
    assert predicted(bnc, "b,0\n")[0] == ["1"]
    assert predicted(bnc, "1,z\nb,0\n", "--header")[0] == ["1"]


def test_a_gap_as_the_training_file_spelled_it_is_a_gap_in_python_too(bnc):
    fit(bnc, "x,y\n" + "a,0\nb,0\n?,1\n" * 4)
    assert load("m").predict({"x": ["?", None]}).tolist() == [1, 1]


@pytest.mark.filterwarnings("ignore:column")
@pytest.mark.parametrize("trained_on_a_file", [True, False])
@pytest.mark.parametrize("cell", ["35,5", "35.5", " 35,5 $", "1.035,5", "NA", "-", "-999", "TRUE"])
def test_a_cell_means_the_same_to_the_command_and_to_the_loaded_model(cell, trained_on_a_file, bnc):
    x = [1, 35.5, 1035.5, None] * 6
    table = pd.DataFrame({"x": x, "y": [0, 1, 2, 3] * 6})
    if trained_on_a_file:
        fit(bnc, table.to_csv(index=False, sep=";", decimal=",", na_rep="-999"), "--missing=-999")
    else:
        BNClassifier().fit(table[["x"]], table["y"]).save("m")
    Path("new").write_text(f"x;z\n{cell};a\n")
    printed = bnc("predict", "m", "new")[1].splitlines()[1].split(",")
    assert list(map(float, printed[1:])) == load("m").predict_proba({"x": [cell]})[0].tolist()
    if cell != "-999" or trained_on_a_file:
        expected = 0 if cell == "TRUE" else 2 if cell == "1.035,5" else 1 if "35" in cell else 3
        assert printed[0] == str(expected)


def test_a_word_among_numbers_is_refused_on_both_routes(bnc):
    fit(bnc, "x,y\n" + "1,a\n2,b\n" * 4)
    Path("new").write_text("x\n1\nabout 2\n")
    cause = "holds 'about 2' in column 'x', which is not a number"
    assert f"new: line 3 {cause}" in bnc("predict", "m", "new")[2]
    with pytest.raises(ValueError, match=f"row 1 {cause}"):
        load("m").predict({"x": [1, "about 2"]})


@pytest.mark.parametrize("n_titles", [0, 1, 2, 5])
def test_the_header_is_found_under_more_titles_or_fewer_than_in_training(n_titles, bnc):
    fit(bnc, '"Trial" 7,May\nby,me\n' + PLAIN, "--skip", 2)
    classes, err = predicted(bnc, '"Trial" 8,June\n' * n_titles + "x,z\nb,1\na,1\n")
    assert (classes, f"--skip {n_titles}" in err) == (["1", "0"], n_titles > 0)


def test_without_a_header_a_line_that_could_be_a_row_is_not_skipped_unasked(bnc):
    rows = "1,u,0\n2,v,1\n" * 4
    fit(bnc, "by,me\n" + rows, "--no-header", "--skip", 1, target=3)
    assert len(predicted(bnc, "by,me\n" + rows)[0]) == 8 == len(predicted(bnc, rows)[0])
    Path("new").write_text("a,a,y\n" + rows)
    status, _, err = bnc("predict", "m", "new")
    assert (status, "give --skip 1" in err, "line 1 holds 'a'" in err) == (2, True, True)
    assert len(predicted(bnc, "a,a,y\n" + rows, "--skip", 1)[0]) == 8


def test_a_file_is_read_once_whatever_the_model_remembers(bnc, monkeypatch):
    fit(bnc, "by;me\n" + PLAIN.replace(",", ";"), "--skip", 1, "--encoding", "cp1250")
    calls = []
    own = delimited.parse
    monkeypatch.setattr(delimited, "parse", lambda *given: calls.append(1) or own(*given))
    assert (predicted(bnc, "z,x\n1,a\n")[0], calls) == (["0"], [1])


def test_two_unnamed_index_levels_are_row_names(bnc):
    err = fit(
        bnc, ",,x,y\n" + "".join(f"g{i % 2},{i % 3},{'ab'[i % 2]},{i % 2}\n" for i in range(9))
    )
    assert "first 2 columns have no name" in err and "9 rows" in err
    assert load("m").feature_names_in_.tolist() == ["x"]


def test_score_knows_a_label_in_another_spelling(bnc):
    for rows in [
        "TRUE,True\nFALSE,False",
        "007,7\n012,12",
        "l\xe9ger,le\u0301ger\na,a",
        "1,TRUE\n0,false",
    ]:
        Path("s").write_text(f"t,p\n{rows}\n", "utf-8")
        result = json.loads(bnc("score", "s", "--true", "t", "--predicted", "p", "--json")[1])
        assert result["confusion"] == [[1, 0], [0, 1]]


def test_control_characters_in_a_label_stay_in_one_cell_of_text(bnc):
    labels = ["a\r=1+1", "\x1b[31mred", "b\n=2"]
    BNClassifier(class_order=labels).fit({"x": list("pqr") * 4}, labels * 4).save("m")
    Path("new").write_text("x\np\nq\nr\n")
    out = bnc("predict", "m", "new")[1]
    rows = list(csv.reader(io.StringIO(out, newline="")))
    assert [row[0] for row in rows] == ["predicted", "a\r=1+1", "\\x1b[31mred", "b\n=2"]
    assert "\x1b" not in out and np.shape(rows) == (4, 4)


def shell(command, folder):
    (folder / "t.csv").write_text(PLAIN)
    command = command.replace("bnc", f"{sys.executable} -m bnc_tools")
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    "command",
    [
        "bnc fit - --target y -o t.csv < t.csv",
        "head -n 6 t.csv | bnc fit - --target y -o t.csv",
        "cat t.csv | bnc fit /dev/stdin --target y -o t.csv",
    ],
)
def test_a_table_is_never_replaced_by_its_model(command, tmp_path):
    assert "a file of another kind" in shell(command, tmp_path).stderr
    assert (tmp_path / "t.csv").read_text() == PLAIN


@pytest.mark.parametrize("closed", [">&-", "2>&-", ">&- 2>&- <&-", "2>/dev/full"])
def test_a_closed_stream_costs_no_model(closed, tmp_path):
    done = shell(
        f"bnc fit t.csv --target y -o m {closed} && bnc predict m t.csv {closed}", tmp_path
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert load(tmp_path / "m").n_features_in_ == 1


def test_a_full_disk_or_closed_input_gets_one_line(tmp_path):
    for command in ("bnc vectors >/dev/full", "bnc fit - --target y -o m <&-"):
        done = shell(command, tmp_path)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_folder_that_cannot_be_written_is_found_before_the_table_is_read(bnc):
    status, _, err = bnc("fit", "absent.csv", "--target", "y", "-o", "/proc/m.json")
    assert (status, err.startswith("bnc: error: cannot write /proc/m.json: ")) == (2, True)


@pytest.mark.parametrize(
    ("gap", "form"),
    [
        ("-999.0", {}),
        ("-9.99e2", {}),
        ("-999,0", {"sep": ";", "decimal": ","}),
        ("-999.0", {"sep": ";", "decimal": ","}),
    ],
)
def test_a_code_for_a_gap_counts_in_any_spelling_on_every_route(gap, form, bnc):
    x = np.arange(120) / 4 + 0.1
    clean = pd.DataFrame({"x": np.where(np.arange(120) % 6, x, np.nan), "y": (x > 15) * 1})
    clean.to_csv("clean.csv", index=False, **form)
    clean.to_csv("coded.csv", index=False, na_rep=gap, **form)
    for name in ("clean", "coded"):
        assert bnc("fit", f"{name}.csv", "--target", "y", "--missing=-999", "-o", name)[0] == 0
    assert bnc("show", "coded")[1] == bnc("show", "clean")[1]
    assert bnc("predict", "coded", "coded.csv")[1] == bnc("predict", "coded", "clean.csv")[1]
    model = load("coded")
    assert model.predict_proba(clean.fillna(-999)).tolist() == model.predict_proba(clean).tolist()


def test_a_code_for_a_gap_takes_neither_false_nor_a_thousand(bnc):
    Path("t.csv").write_text("a;b;y\n" + "False;1.000;p\nTrue;2.000,5;q\n0.0;0;q\n" * 4)
    _, _, err = bnc("fit", "t.csv", "--target", "y", "--missing", "0,1", "-o", "m")
    assert "read as missing: 4 x '0.0', 4 x '0'\n" in err


def test_advice_to_delete_a_row_names_all_its_lines(bnc):
    rows = "".join(f"{'pq'[i % 2]},{'ab'[i % 2]}\n" for i in range(20))
    Path("t.csv").write_text(f'x,y\n"Which\nof these?","And\nthen?"\n{rows}')
    err = bnc("fit", "t.csv", "--target", "y", "-o", "m")[2]
    assert "lines 2 to 4" in err and "Delete those lines" in err


def test_ticked_boxes_beside_decimal_points_are_refused_with_a_remedy_that_works(bnc):
    text = "boxes,w,y\n" + '"1,10",0.5,a\n"1,1",1.5,b\n2,2.5,a\n' * 4
    Path("t.csv").write_text(text)
    status, _, err = bnc("fit", "t.csv", "--target", "y", "-o", "m")
    assert (status, "'1,10' in column 'boxes'" in err, "--decimal point" in err) == (2, True, True)
    fit(bnc, text, "--decimal", "point")
    assert load("m")._fitted.variables[0].values == ("1,1", "1,10", "2")
    assert "boxes" not in fit(bnc, "boxes,w,y\n" + '"1,7","0,5",a\n2,"1,5",b\n' * 4)
