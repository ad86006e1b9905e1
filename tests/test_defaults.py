"""Under default settings the tools give the right result, or refuse. Beside each refusal stands the
ordinary input nearest to it, which must still run."""

import csv
import io
import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import log_loss
from sklearn.naive_bayes import CategoricalNB

from bnc_tools import BNClassifier, im_score, load
from bnc_tools.classifier import encoding, held_out, parameters
from test_properties import close
from tests.classifier.test_estimator import PAPER
from tests.conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FIT = ["fit", "t.csv", "--target", "y", "-o", "m"]
EVALUATE = ["evaluate", "t.csv", "--target", "y", "--folds", 3]
by_any_measure = pytest.mark.parametrize("params", [{}, PAPER], ids=["defaults", "paper"])


def write(table, name="t.csv"):
    pd.DataFrame(table).to_csv(name, index=False)


def refusal(bnc, *words):
    status, out, err = bnc(*words)
    assert (status, out) == (2, ""), err
    return err.splitlines()[-1]


# The defaults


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


@by_any_measure
def test_the_pseudocount_is_obeyed(params):
    """Each class has 10 rows, all of one value. Plain counts give (10 + a) / (10 + 2a)."""
    X, y = [["p"], ["q"]] * 10, [0, 1] * 10
    tiny, huge = (
        BNClassifier(pseudocount=a, **params).fit(X, y).predict_proba([["p"]])[0, 0]
        for a in (1e-99, 1e5)
    )
    assert (tiny, huge) == (close(1, 0.01), close(0.5, 0.01))


def test_the_paper_s_search_finds_a_parity_of_three_columns():
    X = np.random.default_rng(0).integers(2, size=(1000, 5))
    y = X[:, :3].sum(axis=1) % 2
    assert BNClassifier("im_alpha").fit(X[:500], y[:500]).score(X[500:], y[500:]) == 1


# Probabilities


def test_columns_that_say_the_same_give_no_false_certainty():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=2300)
    X = (y + rng.normal(0, 1, 2300))[:, None] + rng.normal(0, 0.3, (2300, 12))
    posterior = BNClassifier().fit(X[:300], y[:300]).predict_proba(X[300:])
    assert log_loss(y[300:], posterior) < 0.95 < math.log(3)
    assert (posterior.max(axis=1) > 0.99).mean() < 0.01


def test_where_naive_bayes_is_true_the_defaults_are_within_a_point_of_it():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=5300)
    X = rng.binomial(9, (0.4 + 0.1 * y)[:, None], (5300, 8))
    ours, peer = (
        model.fit(X[:300], y[:300]).score(X[300:], y[300:])
        for model in (BNClassifier(), CategoricalNB(min_categories=10))
    )
    assert ours > peer - 0.01


@by_any_measure
@pytest.mark.parametrize("kind", [str, float])
def test_a_gap_seen_once_is_no_evidence_but_a_value_of_six_rows_is(kind, params):
    rng = np.random.default_rng(0)
    ill = np.arange(1000) % 20 == 1
    X = pd.DataFrame(rng.integers(3, size=(1000, 6))).astype(kind)
    X.iloc[0] = None
    X.iloc[np.flatnonzero(ill)[:6], 0] = kind(7)
    arcs = [("class", f"x{i}") for i in range(6)]
    model = BNClassifier(required=arcs, max_parents=0, **params).fit(X, ill)
    assert model.predict_proba(X[:1])[0, 1] == close(0.05, 0.005)
    assert model.predict_proba([[kind(7)] + [None] * 5])[0, 1] > 0.2


@by_any_measure
def test_a_number_seen_once_goes_by_its_neighbour_and_is_not_stored(params, tmp_path):
    rng = np.random.default_rng(0)
    ill = np.arange(1000) % 20 == 1
    X = rng.integers(4, size=(1000, 6))
    X[1] = -98765
    arcs = [("class", f"x{i}") for i in range(6)]
    model = BNClassifier(required=arcs, max_parents=0, **params).fit(X, ill)
    odd, lowest = model.predict_proba([[-98765] * 6, [0] * 6])[:, 1]
    assert (odd, odd < 0.3) == (lowest, True)
    model.save(tmp_path / "m")
    assert "98765" not in (tmp_path / "m").read_text()


@pytest.mark.parametrize("groups", [None, np.tile(range(200), 3)], ids=["copies", "groups"])
def test_the_rows_of_a_group_count_once_toward_rarity(groups):
    notes = [*(f"secret {i}" for i in range(10)), *["late"] * 6, *["none"] * 184]
    table = pd.concat([noise(200).assign(note=notes)] * 3, ignore_index=True)
    model = BNClassifier(required=[("y", "note")])
    text = model.fit(table.drop(columns="y"), table["y"], groups).export("xmlbif")
    assert ("secret" in text, "late" in text) == (False, True)


@by_any_measure
@pytest.mark.parametrize(
    "decision", ["likeliest", "im", "balanced", {"none": {"low": 0, "high": 0}}]
)
def test_a_class_without_rows_is_never_predicted_and_keeps_its_place(decision, params):
    order = ["none", "low", "high"]
    y = pd.Series(pd.Categorical(["low", "high"] * 30, order, ordered=True))
    X = np.tile([[0] * 8, [1] * 8], (30, 1))
    arcs = [("class", f"x{i}") for i in range(8)]
    model = BNClassifier(decision=decision, required=arcs, max_parents=0, **params).fit(X, y)
    torn = [[0, 1] * 4]  # as unlike the one class as the other
    assert (model.class_order_, model.predict(torn)[0] != "none") == (order, True)
    posterior = model.predict_proba(torn)[0]
    assert (posterior.sum(), posterior[2] <= 0.5 / 61.5) == (close(1), True)


@by_any_measure
def test_a_new_number_goes_by_its_neighbour(params, tmp_path):
    visits = np.arange(120)[:, None] % 6
    BNClassifier(**params).fit(visits, visits[:, 0] >= 3).save(tmp_path / "m")
    model = load(tmp_path / "m")
    nearest = model.predict_proba([[5], [0], [2], [2], [3], [5]])
    assert model.predict_proba([[6], [-5], [2.4], [2.5], [2.6], [1e300]]) == close(nearest)
    assert model.predict([[6]]).tolist() == [True]


@by_any_measure
def test_other_capitals_go_by_their_match_if_there_is_just_one(params):
    model = BNClassifier(**params).fit({"v": ["yes", "no"] * 10}, [1, 0] * 10)
    assert model.predict({"v": ["Yes", "NO", "YES"]}).tolist() == [1, 0, 1]
    model = BNClassifier(**params).fit({"v": ["AA", "Aa", "aa"] * 10}, [0, 1, 2] * 10)
    assert model.predict({"v": ["AA", "Aa", "aa"]}).tolist() == [0, 1, 2]
    assert model.predict_proba({"v": ["aA"]})[0] == close([1 / 3] * 3)


# Verdicts


def noise(n_rows, n_classes=3):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(8, size=(n_rows, 6)), columns=list("abcdef"))
    return table.assign(y=rng.integers(n_classes, size=n_rows))


def test_copies_stay_in_one_fold_unless_they_are_separate_cases(bnc):
    write(pd.concat([noise(150)] * 3).assign(row=range(450)))
    out = bnc(*EVALUATE)[1]
    assert ("450 rows in 150 groups of copies" in out, "better than" in out) == (True, False)
    out = bnc(*EVALUATE, "--independent")[1]
    assert (out.startswith("450 rows, 3-fold"), "better than largest" in out) == (True, True)


def test_so_do_those_of_a_rare_class_that_was_oversampled(bnc):
    table = noise(900).assign(y=np.arange(900) < 25)
    write(pd.concat([table, *[table[:25]] * 3]))
    out = bnc(*EVALUATE)[1]
    assert ("groups of copies" in out, "better than" in out) == (True, False)


@by_any_measure
def test_copies_stay_in_one_of_a_fit_s_own_folds(params, monkeypatch):
    seen = []
    own = held_out.draw
    monkeypatch.setattr(held_out, "draw", lambda *given: seen.append(own(*given)) or seen[-1])
    table = pd.concat([noise(60)] * 3, ignore_index=True)
    for groups, are_together in [(None, True), (range(180), False)]:
        seen.clear()
        BNClassifier(**params).fit(table.drop(columns="y"), table["y"], groups)
        assert {not np.ptp(fold.reshape(3, 60), axis=0).any() for fold in seen} == {are_together}


@pytest.mark.parametrize("name", ["lev", "era", "swd", "esl", "winequality_red"])
def test_rows_that_repeat_by_nature_keep_their_folds(name, data_folder):
    table = pd.read_csv(data_folder / "ordinal" / f"{name}.csv")
    settings = parameters.check(BNClassifier().get_params())
    coded = encoding.encode(table.drop(columns="class"), table["class"], None, settings)
    assert (coded.groups is not None) == (name == "winequality_red")


def test_repeated_people_stop_an_evaluation_before_any_work(bnc, monkeypatch):
    patients = noise(100).assign(patient_id=range(100))
    write(patients.loc[patients.index.repeat(6)].assign(pulse=np.arange(600) % 7))
    with monkeypatch.context() as patch:
        patch.delattr("bnc_tools.evaluation.validation.validate")
        said = refusal(bnc, *EVALUATE)
    assert "--group patient_id" in said and "--independent" in said
    status, out, _ = bnc(*EVALUATE, "--group", "patient_id")
    assert (status, "better than" in out) == (0, False)
    assert bnc(*EVALUATE, "--independent", "--max-parents", 0)[0] == 0


@pytest.mark.parametrize(
    ("name", "flag"), [("PATIENTID", "PATIENTID"), ("Case ID", "'Case ID'"), ("paid", None)]
)
def test_a_few_people_are_seen_by_their_column_s_name(name, flag, bnc):
    write(noise(120).assign(**{name: np.arange(120) % 12}))
    status, _, err = bnc(*EVALUATE, "--max-parents", 0)
    assert (status, f"give --group {flag}." in err) == ((2, True) if flag else (0, False))


def test_people_are_no_mere_copies_where_one_measurement_differs(bnc):
    patients = noise(100).assign(who=[f"p{i}" for i in range(100)])
    write(patients.loc[patients.index.repeat(6)].assign(dose=np.arange(600) / 7))
    assert "--group who" in refusal(bnc, *EVALUATE)


def test_a_test_table_that_overlaps_training_stops_it_too(bnc):
    write(noise(300)[:200])
    write(noise(300)[:100], "half.csv")
    write(noise(300)[200:], "new.csv")
    words = [*EVALUATE[:4], "--test"]
    said = refusal(bnc, *words, "half.csv")
    assert all(part in said for part in ("100 of the 100 test rows", "--group", "--independent"))
    assert bnc(*words, "half.csv", "--independent")[0] == 0 == bnc(*words, "new.csv")[0]


def test_a_model_that_is_reliably_wrong_is_never_better(bnc):
    write(pd.concat([noise(40).assign(y=label) for label in "pqr"]))
    out = bnc(*EVALUATE[:4], "--measure", "im", "--no-tune")[1]
    assert "IM by im is lower than largest class" in out
    assert ("better than" in out, "where chance gives 40" in out) == (False, True)
    out = bnc(*EVALUATE[:4])[1]  # nor is a baseline
    assert ("worse than" in out, "which is right less often than chance" in out) == (False, True)


def test_no_ordinary_table_is_refused(bnc, data_folder):
    """The refusals all come before the search, so a short one does."""
    index = json.loads((data_folder / "raw" / "index.json").read_text())
    tables = [[path, "--target", "class"] for path in data_folder.glob("ordinal/*.csv")]
    for name, entry in index.items():
        header = ["--no-header"] * (not entry["header"])
        tables.append([data_folder / "raw" / name, "--target", entry["target"], *header])
    assert len(tables) == 23
    for words in tables:
        status, _, err = bnc("evaluate", *words, "--folds", 2, "--max-parents", 0, "--no-tune")
        assert status == 0, err


# What is stored, and what is overwritten


@by_any_measure
def test_no_personal_value_is_stored_or_exported(params, tmp_path):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=120)
    emails = [f"secret{i // 2}@example.org" for i in range(120)]
    X = {
        "x": y,
        "email": emails,
        "comment": ["secret"] * 2 + ["fine", "late"] * 59,
        "street": [f"secret {i % 30}" for i in range(120)],
        "pay": 77700 + np.arange(120) % 4,
    }
    no_arcs = [arc for name in (*X, "class") for arc in ((name, "pay"), ("pay", name))]
    model = BNClassifier(required=[("class", "comment")], forbidden=no_arcs, **params).fit(X, y)
    model.save(tmp_path / "m")
    texts = [(tmp_path / "m").read_text(), *map(model.export, ("text", "dot", "xmlbif"))]
    assert not any("secret" in text or "7770" in text for text in texts)
    assert ("late" in texts[0], load(tmp_path / "m").score(X, y)) == (True, 1)


def test_an_output_replaces_only_a_file_of_its_own_kind_that_is_not_read_only(bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    for name, text in [("test.csv", "x\n0\n"), ("other.json", '{"a": 1}'), ("p.svg", "notes")]:
        Path(name).write_text(text)
        words = [*EVALUATE, "--plot", name] if name == "p.svg" else [*FIT[:-1], name]
        assert "a file of another kind" in refusal(bnc, *words)
        assert Path(name).read_text() == text
    Path("m").touch()
    assert bnc(*FIT)[0] == 0
    Path("m").write_text(json.dumps(json.loads(Path("m").read_text()), indent=2), "utf-8-sig")
    assert bnc(*FIT)[0] == 0
    with pytest.raises(FileExistsError, match="another kind"):
        load("m").save("t.csv")
    Path("m").chmod(0o444)
    assert "read-only" in refusal(bnc, *FIT)
    with pytest.raises(PermissionError, match="read-only"):
        load("m").save("m")


def test_an_odd_path_gets_one_line(bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    os.symlink("loop", "loop")
    commands = [[*FIT[:-1], "models/"], [*FIT[:-1], "loop"], ["show", "loop"]]
    bnc(*FIT)
    for depth in (700, 100_000):
        nested = "[" * depth + "]" * depth
        Path(f"m{depth}").write_text(Path("m").read_text().replace('"likeliest"', nested))
        commands.append(["show", f"m{depth}"])
    for words in commands:
        status, _, err = bnc(*words)
        assert (status, err.count("\n")) == (2, 1), err
    assert not Path("models").exists()


@pytest.mark.parametrize("module", ["numpy", "bnc_tools.cli.arguments"])
def test_ctrl_c_during_start_up_gives_no_traceback(module):
    code = (
        "import os, runpy, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def interrupt(event, args):\n"
        f"    if event == 'import' and args[0] == {module!r}:\n"
        "        os.kill(os.getpid(), signal.SIGINT)\n"
        "sys.addaudithook(interrupt)\n"
        "runpy.run_module('bnc_tools', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", code, "demo"], cwd=ROOT, capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


# What does not line up. Shuffled indexes are in classifier/test_odd_calls.py.


def test_names_count_wherever_the_input_has_them():
    X = pd.DataFrame({"a": [0, 1] * 10, "b": [1, 0] * 10})
    model = BNClassifier().fit(X, X["a"])
    swapped = X[["b", "a"]][:2]
    for rows in (
        list(swapped.itertuples()),
        swapped.itertuples(),
        [row for _, row in swapped.iterrows()],
    ):
        assert model.predict(rows).tolist() == [0, 1]
    assert model.predict(swapped.to_numpy()).tolist() == [1, 0]
    with pytest.raises(ValueError, match="lacks the column"):
        model.predict(X.set_axis([2019, 2020], axis=1))


def test_shuffled_groups_are_refused_whatever_the_index_of_y():
    X = pd.DataFrame({"a": [0, 1] * 10}, index=range(100, 120))
    groups = pd.Series(range(20), index=X.index) // 2
    y = X["a"].reset_index(drop=True)
    assert BNClassifier().fit(X, y, groups).score(X, y) == 1
    with pytest.raises(ValueError, match="indexes of X and groups"):
        BNClassifier().fit(X, y, groups[::-1])


def test_indexes_out_of_step_are_refused_though_one_label_differs():
    X = pd.DataFrame({"x": np.random.default_rng(0).integers(18, 90, 300)})
    y = X["x"] > 50
    with pytest.raises(ValueError, match="different orders"):
        BNClassifier().fit(X.sort_values("x")[1:], y[1:])
    for rows in (X.index.drop([3, 9]), X.sample(285, random_state=0).index):  # as a scaler resets
        reset = X.loc[rows].reset_index(drop=True)
        assert BNClassifier().fit(reset, y[rows]).score(X, y) == 1


def test_a_misspelt_column_is_not_summed_out(bnc):
    write({"helmet": ["yes", "no"] * 9, "speed": [1, 2, 3] * 6, "y": [0, 1] * 9})
    bnc(*FIT)
    write({"helmit": ["no"]}, "q.csv")
    words = ["predict", "m", "q.csv", "--what-if"]
    assert "no column 'helmit', and the table lacks 'helmet'" in refusal(bnc, *words)
    assert bnc(*words, "--keep", "helmit")[1].startswith("helmit,predicted")
    with pytest.raises(ValueError, match="no column 'helmit'"):
        load("m").predict([{"helmit": "no"}], what_if=True)
    whole = [{"helmet": "no", "speed": None, "id": 7}]
    assert load("m").predict(whole, what_if=True).tolist() == [1]


def test_labels_that_match_nothing_are_refused():
    for predicted in (["Dog", "Pig", "Cat"], ["chien", "porc", "chat"]):
        with pytest.raises(ValueError, match="Spell"):
            im_score(["cat", "dog", "pig"], predicted)
    assert im_score([0], [1]) == close(math.log(2))  # as in leave-one-out


def test_so_are_labels_that_match_in_part_and_are_clearly_right_less_often_than_chance():
    for true, predicted in [([1, 2, 3], [0, 1, 2]), (["cat", "dog", "pig"], ["dog", "cat", "hog"])]:
        with pytest.raises(ValueError, match="the labels do not match"):
            im_score(true * 20, predicted * 20)
    assert im_score([1, 2, 3] * 20, [0, 1, 2] * 20, labels=range(4)) == close(math.log(2 / 3))
    with pytest.warns(UserWarning, match="may not match"):  # as a weak classifier on a small fold
        assert im_score([1, 2, 3], [0, 1, 2]) == close(math.log(2 / 3))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: y,
        lambda y: pa.chunked_array([y]),
        lambda y: pd.Series(y, dtype=pd.ArrowDtype(y.type)),
    ],
)
@pytest.mark.parametrize("ordered", [True, False])
def test_an_order_in_arrow_counts_as_one_in_pandas(ordered, wrap):
    order = ["low", "medium", "high"]
    y = wrap(pa.DictionaryArray.from_arrays([2, 0, 1] * 5, order, ordered=ordered))
    model = BNClassifier().fit([[2], [0], [1]] * 5, y)
    assert model.class_order_ == (order if ordered else None)
    assert im_score(y, ["medium"] * 15) == close(2 / 3 * math.log(2) * ordered)


# Cells. A total, ticked boxes and code pages are in cli/ and tables/.

AGES = (18 + np.arange(300) % 70).tolist()
CLASSES = [int(age > 50) for age in AGES]


@pytest.mark.parametrize(
    ("column", "odd"),
    [(AGES, "01.08"), ([age % 6 for age in AGES], "two"), ([f"{k} days" for k in AGES], "long")],
)
def test_one_odd_cell_among_numbers_is_refused(column, odd, bnc):
    write({"age": [*column, odd], "y": [*CLASSES, 0]})
    assert f"line 302 holds {odd!r} in column 'age'" in refusal(bnc, *FIT)
    assert bnc(*FIT, "--missing", odd)[0] == 0


def test_one_leading_zero_leaves_numbers_as_they_are_and_many_make_codes(bnc):
    for cells, is_text in [([*AGES, "08"], False), ([f"{k:03}" for k in [*AGES, 8]], True)]:
        write({"age": cells, "y": [*CLASSES, 0]})
        bnc(*FIT)
        assert load("m")._fitted.variables[0].schema.is_text == is_text


@pytest.mark.parametrize("column", [AGES, [age % 6 for age in AGES]])
def test_one_odd_cell_is_refused_in_python_too(column):
    with pytest.raises(ValueError, match=r"row 300 holds '\?' in column 'age'"):
        BNClassifier().fit({"age": [*column, "?"]}, [*CLASSES, 0])


def test_one_string_leaves_python_s_numbers_as_they_are_and_one_number_its_strings():
    def is_text(cells):
        return BNClassifier().fit({"age": cells}, [*CLASSES, 0])._fitted.variables[0].schema.is_text

    assert (is_text([*AGES, "44"]), is_text([*map(str, AGES), 44])) == (False, True)
    with pytest.raises(ValueError, match=r"row 300 holds '01\.08' in column 'age'"):
        is_text([*AGES, "01.08"])


@pytest.mark.parametrize("stray", ["x", "7"])
def test_a_stray_cell_is_no_column_that_later_files_must_have(stray, bnc):
    rows = [
        f"{age},{y},{stray * (i == 9)}\n"
        for i, (age, y) in enumerate(zip(AGES, CLASSES, strict=True))
    ]
    Path("t.csv").write_text("age,y,\n" + "".join(rows))
    assert "left out 'column 3'" in bnc(*FIT)[2]
    write({"age": [70]}, "q.csv")
    assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")


def test_a_class_that_looks_like_a_gap_is_asked_about(bnc):
    write({"x": list("pqrs") * 10, "y": ["EU", "NA", "SA", "AS"] * 10})
    said = refusal(bnc, *FIT)
    assert all(
        part in said for part in ("line 3 holds 'NA'", "10 of the 40", "--order", "--missing")
    )
    assert "holds 'NA'" in refusal(bnc, "score", "t.csv", "--true", "y", "--predicted", "y")
    for flags, n_rows in [("--order=EU,NA,SA,AS", 40), ("--missing=", 40), ("--missing=NA", 30)]:
        assert f"saved m: {n_rows} rows" in bnc(*FIT, flags)[2]
    for labels in (["1", "NA", "2", "3"], ["EU", "?", "SA", "AS"]):  # plainly gaps
        write({"x": list("pqrs") * 10, "y": labels * 10})
        assert "saved m: 30 rows" in bnc(*FIT)[2]


@pytest.mark.parametrize("twin", ["Yes", "yes.", "\uff59\uff45\uff53"])
def test_classes_that_differ_in_case_are_refused_unless_the_order_names_both(twin, bnc):
    y = ["yes"] * 30 + [twin] * 30 + ["no"] * 40
    X = {"x": [0, 1] * 50}
    write(X | {"y": y})
    assert "nearly the same" in refusal(bnc, *FIT)
    with pytest.raises(ValueError, match="nearly the same"):
        BNClassifier(class_order="nominal").fit(X, y)
    assert bnc(*FIT, "--order", f"no,yes,{twin}")[0] == 0
    assert load("m").score(X, y) == 0.4


def test_one_word_among_numbered_classes_does_not_take_their_order(bnc):
    write({"x": [0, 1, 2] * 20, "y": [1, 2, 3] * 10 + ["two", 2, 3] + [1, 2, 3] * 9})
    for words in (FIT, EVALUATE):
        assert "line 32 has the class 'two', which is a word among" in refusal(bnc, *words)
    assert bnc(*FIT, "--nominal")[0] == 0


@pytest.mark.parametrize(
    ("odd", "why"),
    [(22, "far from"), (-999, "far from"), (2.5, "a fraction"), (5, None), (0, None)],
)
def test_one_odd_number_adds_no_class_but_a_rare_class_stays(odd, why, bnc):
    X = {"x": [0, 1, 2] * 20}
    y = [1, 2, 3] * 10 + [odd, 2, 3] + [1, 2, 3] * 9
    write(X | {"y": y}, "test.csv")
    write(X | {"y": [1, 2, 3] * 20})
    for words in (
        ["fit", "test.csv", *FIT[2:]],
        [*EVALUATE[:4], "--independent", "--test", "test.csv"],
        ["score", "test.csv", "--true", "y", "--predicted", "y"],
    ):
        status, _, err = bnc(*words)
        assert (status, f"line 32 has the class {odd}, which is {why}" in err) == (
            (2, True) if why else (0, False)
        )
    if why:
        with pytest.raises(ValueError, match=f"row 30 has the class {odd}, which is {why}"):
            BNClassifier().fit(X, y)
    assert len(BNClassifier(class_order=sorted(set(y)) if why else None).fit(X, y).classes_) == 4


def test_two_odd_numbers_do_not_hide_each_other():
    with pytest.raises(ValueError, match="the class 33, which is far from"):
        BNClassifier().fit({"x": [0, 1] * 31}, [1, 2, 3] * 20 + [22, 33])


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
    status, _, err = bnc(*FIT)
    assert (status, f"t.csv: line {line} " in err) == ((2, True) if line else (0, False))


@pytest.mark.parametrize(
    ("cells", "is_clear"),
    [(["5%", "0.05"], False), (["$5", "\u20ac6"], False), (["5%", "0"], True), (["$5", "6"], True)],
)
def test_two_ways_to_write_a_number_are_refused(cells, is_clear, bnc):
    write({"x": cells * 9, "y": [0, 1] * 9})
    status, _, err = bnc(*FIT)
    assert (status, "write all in one unit" in err) == ((0, False) if is_clear else (2, True))


@pytest.mark.parametrize(
    ("trained", "later", "is_clear"),
    [
        (["5%", "60%"], "0.6", False),
        (["0.05", "0.6"], "60%", False),
        (["$5", "$60"], "\u20ac60", False),
        (["5%", "60%"], "60", False),
        (["0.05", "1.2"], "60%", False),
        (["5%", "60%"], "60 %", True),
        (["$0.1", "$0.6"], "0.6", True),
    ],
)
def test_nor_may_later_rows_write_it_in_another_way(trained, later, is_clear, bnc):
    write({"x": trained * 9, "y": [0, 1] * 9})
    write({"x": [later]}, "q.csv")
    bnc(*FIT)
    if is_clear:
        assert bnc("predict", "m", "q.csv")[1].splitlines()[1].startswith("1,")
        assert load("m").predict({"x": [later]}).tolist() == [1]
    else:
        assert "but training had that column" in refusal(bnc, "predict", "m", "q.csv")
        with pytest.raises(ValueError, match="but training had that column"):
            load("m").predict({"x": [later]})


def test_measurements_as_python_s_strings_are_not_left_out_as_an_id():
    x = np.random.default_rng(0).normal(size=200).round(3)
    model = BNClassifier().fit({"x": list(map(str, x))}, x > 0)
    assert model.predict({"x": ["1.2345", -1.2345]}).tolist() == [True, False]


def test_a_space_in_a_quoted_cell_is_kept(bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    bnc(*FIT)
    Path("q.csv").write_text('x,note\n0,5" nail \n0,"one \ntwo ""2"" \nthree" \n"1 "," a "\n')
    rows = list(csv.reader(io.StringIO(bnc("predict", "m", "q.csv", "--keep", "note")[1])))
    assert [row[0] for row in rows[1:]] == ['5" nail', 'one \ntwo "2" \nthree', " a "]
    assert rows[3][1] == "1"
