"""Rows that belong together are seen by evidence, and independent rows are let through."""

import json

import numpy as np
import pandas as pd
import pytest

from bnc_tools.classifier import preparation
from bnc_tools.evaluation import leaks
from bnc_tools.tables import files
from bnc_tools.tables.columns import Dialect
from tests.helpers import BETTER, EVALUATE, naming, noise, refusal, visits, write

TEST = ["evaluate", "a.csv", "--target", "y", "--measure", "im", "--start", "naive_bayes"]
TEST += ["--test", "b.csv"]


def signs(X, y):
    return leaks.within(preparation.prepare(X, y, None, "nominal", []), [])


def found(y, **columns):
    X = {name: np.array(list(map(str, cells))) for name, cells in columns.items()}
    return [sign.column for sign in signs(X, y)]


@pytest.mark.parametrize("name_of", [lambda k: k, lambda k: f"Dr {k}"])
@pytest.mark.parametrize("n_visits", [2, 8])
def test_people_are_seen_whatever_the_column_is_called(name_of, n_visits):
    rng = np.random.default_rng(0)
    person = np.arange(120).repeat(n_visits)
    y = rng.integers(3, size=120)[person]
    y = np.where(rng.random(len(y)) < 0.85, y, rng.integers(3, size=len(y)))
    assert found(y, who=map(name_of, person), day=rng.integers(60, size=len(y))) == ["who"]


def test_people_are_seen_though_the_cases_are_numbered_first():
    person = np.arange(100).repeat(5)
    assert found(person < 50, who=[f"P{k:03}" for k in person]) == ["who"]


def test_row_numbers_in_both_files_are_no_people_and_groups_match_in_any_spelling(bnc):
    rng = np.random.default_rng(0)
    for name, kind in (("a.csv", int), ("b.csv", float)):
        table = pd.DataFrame(rng.integers(5, size=(300, 3)), columns=["x", "site", "y"])
        table.astype({"site": kind}).assign(id=range(300)).to_csv(name, index=False)
    assert bnc(*TEST)[0] == 0
    assert naming(5, "groups", "training").search(refusal(bnc, *TEST, "--group", "site"))


def test_a_measurement_that_decides_the_class_is_no_person():
    age = np.random.default_rng(0).integers(5, 150, size=900)
    assert found(age // 30, age=age, with_comma=[f"{k},5" for k in age]) == []


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.9, 0.1], [0.2] * 5])
def test_chance_is_seldom_taken_for_people(shares):
    rng = np.random.default_rng(0)
    y = rng.choice(len(shares), (500, 60), p=shares)
    assert sum(len(found(own, pair=np.arange(60) // 2)) for own in y) <= 2


def test_no_real_table_of_independent_rows_has_people(data_folder):
    paths = sorted(data_folder.glob("ordinal/*.csv"))
    assert len(paths) == 14
    for path in paths:
        columns = files.read(path.name, path.read_bytes(), Dialect()).columns
        y = columns.pop("class").cells
        assert signs(columns, y) == [], path.name


def test_a_test_file_is_checked_alone_and_beside_the_training_file(bnc):
    def command(train, test):
        for table, name in ((train, "a.csv"), (test, "b.csv")):
            table.rename(columns={"patient_id": "who"}).to_csv(name, index=False)
        return [*TEST, "--ignore", "who"]

    table = visits(100)
    said = refusal(bnc, *command(table[::6], visits(100, seed=1)))
    assert naming("'who'", "test table", "100 values", "--group who").search(said)
    said = refusal(bnc, *command(table[::6], table[1::6]))
    assert naming("'who'", "two tables", "100 values").search(said)
    status, _, err = bnc(*command(table[::6], visits(100, seed=1)[::6]))
    assert (status, "'who'" in err) == (0, False)


@pytest.mark.parametrize(("n_states", "n_copied", "told"), [(50, 30, 30), (50, 0, 0), (2, 0, 0)])
def test_test_rows_that_repeat_training_rows_are_counted(n_states, n_copied, told, bnc):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(n_states, size=(500, 4)), columns=list("abcd"))
    table["y"] = rng.integers(2, size=500)
    table[:300].to_csv("a.csv", index=False)
    table[300 - n_copied :].astype(float).to_csv("b.csv", index=False)
    if told:
        assert naming(told, "230 test rows").search(refusal(bnc, *TEST))
    else:
        assert bnc(*TEST)[0] == 0


def walks(seed):
    """730 days of three random walks, and a class that is cut from a fourth."""
    a, b, c, d = np.random.default_rng(seed).normal(size=(4, 730)).cumsum(axis=1)
    days = pd.date_range("2021-01-01", periods=730)
    return pd.DataFrame({"day": days, "a": a, "b": b, "c": c, "y": (d > np.median(d)) * 1})


@pytest.mark.parametrize("options", [[], ["--ignore", "day"]])
def test_rows_in_time_order_stop_an_evaluation_in_any_order(options, bnc):
    table = walks(0)
    table.sample(frac=1, random_state=0).to_csv("t.csv", index=False)
    words = ["evaluate", "t.csv", "--target", "y", "--max-parents", 0, *options]
    status, _, err = bnc(*words)
    assert status == 2 and all(part in err for part in ("'day'", "--test", "--independent"))
    assert bnc(*words, "--independent", "--folds", 2)[0] == 0
    table[:500].to_csv("t.csv", index=False)
    table[500:].to_csv("later.csv", index=False)
    assert bnc(*words, "--test", "later.csv")[0] == 0


def test_dates_whose_classes_are_drawn_afresh_are_no_sign():
    for seed in range(20):
        y = np.random.default_rng(seed).integers(2, size=730)
        assert signs(walks(seed).drop(columns="y"), y) == []


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("name", "expected"),
    [("taxis", []), ("taxis_2", []), ("seattle_weather", ["time"]), ("bacteria", ["named"]),
     ("respiratory", ["named"]), ("teachingratings", ["people"])],
)  # fmt: skip
def test_everyday_tables_have_people_only_where_they_do(name, expected, data_folder):
    target = json.loads((data_folder / "everyday" / "index.json").read_text())[name]["target"]
    table = pd.read_csv(data_folder / "everyday" / f"{name}.csv").dropna(subset=target)
    assert [sign.kind for sign in signs(table.drop(columns=target), table[target])] == expected


def test_repeated_people_stop_an_evaluation_before_any_work(bnc, monkeypatch):
    patients = noise(100).assign(patient_id=range(100))
    write(patients.loc[patients.index.repeat(6)].assign(pulse=np.arange(600) % 7))
    with monkeypatch.context() as patch:
        patch.delattr("bnc_tools.evaluation.validation.validate")
        said = refusal(bnc, *EVALUATE)
    assert "--group patient_id" in said and "--independent" in said
    status, out, _ = bnc(*EVALUATE, "--group", "patient_id")
    assert (status, BETTER in out) == (0, False)
    assert bnc(*EVALUATE, "--independent", "--max-parents", 0)[0] == 0


@pytest.mark.parametrize(
    ("name", "flag"), [("PATIENTID", "PATIENTID"), ("Case ID", "'Case ID'"), ("paid", None)]
)
def test_a_few_people_are_seen_by_their_column_s_name(name, flag, bnc):
    write(noise(120).assign(**{name: np.arange(120) % 12}))
    words = [*EVALUATE, "--max-parents", 0]
    if flag:
        assert naming(repr(name), 12, f"--group {flag}").search(refusal(bnc, *words))
    else:
        assert bnc(*words)[0] == 0


def test_people_are_seen_among_copies_of_rows_too(bnc):
    write(visits())  # a patient's visits differ in the pulse alone, which has three values
    status, _, err = bnc(*EVALUATE)
    assert status == 2
    assert "copies" in err and "--group patient_id" in err


def test_people_are_no_mere_copies_where_one_measurement_differs(bnc):
    patients = noise(100).assign(who=[f"p{i}" for i in range(100)])
    write(patients.loc[patients.index.repeat(6)].assign(dose=np.arange(600) / 7))
    assert "--group who" in refusal(bnc, *EVALUATE)


def test_a_test_table_that_overlaps_training_stops_an_evaluation(bnc):
    write(noise(300)[:200])
    write(noise(300)[:100], "half.csv")
    write(noise(300)[200:], "new.csv")
    words = [*EVALUATE[:4], "--test"]
    said = refusal(bnc, *words, "half.csv")
    assert naming(100, "100 test rows", "--group", "--independent").search(said)
    assert bnc(*words, "half.csv", "--independent")[0] == 0 == bnc(*words, "new.csv")[0]
