"""A job's key changes with the code and the values that it depends on, and with no others."""

import dataclasses
import shutil
import subprocess
import sys

import pytest

from experiments.jobs import keys
from experiments.jobs.trial import Trial
from experiments.jobs.user_loss import Loss
from experiments.papers import rivals, toolkit, trials
from tests.helpers import ROOT, SMALL


def test_an_interrupted_run_of_another_text_or_other_values_is_not_resumed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    found = []
    for comment, weight in [("", 1), ("# edited", 1), ("", 2), ("", 1)]:
        (tmp_path / "mine.py").write_text(f"mine = lambda c: int(open('w').read())  {comment}")
        (tmp_path / "w").write_text(str(weight))
        found.append(keys.of_trial(trials.by_loss("mine", Loss.named("mine.py:mine"))))
    assert (len(set(found)), found[0]) == (3, found[3])


def test_an_edit_reruns_just_the_trials_that_use_the_file(tmp_path):
    for name in keys.REFERENCE:
        shutil.copy(ROOT / name, tmp_path)
    for name in ("bnc_tools", "experiments"):
        shutil.copytree(ROOT / name, tmp_path / name)
    script = (
        "from experiments.jobs import keys; from experiments.papers import toolkit, trials\n"
        "print(*map(keys.of_trial, (trials.HILL_CLIMBING, toolkit.ESTIMATOR)))"
    )
    before = [keys.of_trial(trials.HILL_CLIMBING), keys.of_trial(toolkit.ESTIMATOR)]
    for edited, are_same in [
        ("experiments/papers/tables.py", [True, True]),
        ("bnc_tools/classifier/variables.py", [True, False]),
        ("search.py", [False, False]),
    ]:
        with (tmp_path / edited).open("a") as file:
            file.write("EDITED = True\n")
        after = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
        assert [a == b for a, b in zip(before, after.split(), strict=True)] == are_same
        before = after.split()


@pytest.mark.parametrize(
    "trial",
    [trials.DEFAULTS, trials.ANT_COLONIES, rivals.RIVALS, toolkit.TUNED_ESTIMATOR],
    ids=lambda trial: trial.function.__name__,
)
def test_a_trial_runs_no_file_of_ours_but_its_sources(trial):
    split = dataclasses.replace(SMALL, rows=SMALL.rows[::4, 3:], cardinalities=(3, 3, 4)).split(
        0, 0
    )
    files = set()
    sys.setprofile(lambda frame, event, _: files.add(frame.f_code.co_filename))
    try:
        trial.function(split)
    finally:
        sys.setprofile(None)
    ours = {file for file in files if file.startswith(str(ROOT)) and "site-packages" not in file}
    assert str(ROOT / "bnc_ref.py") in ours
    assert ours - {__file__} <= {str(ROOT / name) for name in keys.source_files(trial)}


def test_other_settings_or_libraries_are_another_trial(monkeypatch):
    found = {keys.of_trial(Trial(trials.defaults, (), settings=(k,))) for k in (1, 2, 1)}
    monkeypatch.setattr(keys, "version", lambda library: "0.1")
    assert len({*found, keys.of_trial(Trial(trials.defaults, (), settings=(1,)))}) == 3
