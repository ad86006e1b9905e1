"""No verdict flatters."""

import json

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier
from bnc_tools.classifier import held_out, preparation
from tests.defaults.helpers import EVALUATE, by_any_measure, noise, refusal, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
    coded = preparation.prepare(table.drop(columns="class"), table["class"], None, None, [])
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
