"""Jobs resume, run anywhere, and are never taken for those of other code, settings or data."""

import dataclasses
import sys

import pytest
from dask.distributed import LocalCluster

from experiments.jobs import keys
from experiments.jobs import trial as job
from experiments.jobs.runner import OtherCodeError, Runner
from experiments.jobs.trial import Trial
from experiments.jobs.user_loss import Loss, LossError
from experiments.papers import trials
from tests.helpers import SMALL


def logged(split, log, stop=None):
    """Adds a mark to the log, and raises `stop` at the third. Its result is the log's length."""
    with log.open("a") as file:
        file.write(".")
    if stop and log.read_text() == "...":
        raise stop
    return {"learner": job.Tested([[len(log.read_text())]])}


def marks(results):
    return [fold["learner"].confusion[0][0] for fold in results["small"]]


def test_an_interrupted_run_resumes_and_a_finished_one_is_reused(tmp_path):
    trial = Trial(logged, (), settings=(tmp_path / "log", KeyboardInterrupt))
    runner = Runner(tmp_path, n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        runner.run(trial, [SMALL], 1)
    assert marks(runner.run(trial, [SMALL], 1)) == [1, 2, 4, 5, 6]
    assert marks(runner.run(trial, [SMALL], 1)) == [1, 2, 4, 5, 6]


@pytest.mark.parametrize(
    ("stop", "resumed"), [(KeyboardInterrupt, [1, 2, 4, 5, 6]), (LossError, [4, 5, 6, 7, 8])]
)
def test_a_loss_s_jobs_outlive_an_interruption_alone(stop, resumed, tmp_path, capsys):
    trial = Trial(logged, (), settings=(tmp_path / "log", stop))
    runner = Runner(tmp_path, n_jobs=1)
    with pytest.raises(stop):
        runner.run_afresh(trial, [SMALL], 1)
    assert marks(runner.run_afresh(trial, [SMALL], 1)) == resumed
    assert (" 2 jobs" in capsys.readouterr().err) == (stop is KeyboardInterrupt)
    assert list((tmp_path / "jobs").iterdir()) == []
    assert min(marks(runner.run_afresh(trial, [SMALL], 1))) == max(resumed) + 1


@pytest.mark.parametrize(
    "change",
    [
        {"rows": SMALL.rows[::-1]},
        {"rows": SMALL.rows.reshape(400, 3)},
        {"cardinalities": (3, 3, 3, 3, 3, 5)},
    ],
)
def test_other_data_under_the_same_name_is_not_done(change, tmp_path):
    other = dataclasses.replace(SMALL, **change)
    trial = Trial(logged, (), settings=(tmp_path / "log",))
    runner = Runner(tmp_path, n_jobs=1)
    runner.run(trial, [SMALL], 1)
    assert marks(runner.run(trial, [other], 1)) == [6, 7, 8, 9, 10]
    with pytest.raises(ValueError, match="the same name"):
        runner.run(trial, [SMALL, other], 1)


def test_a_worker_with_other_code_refuses_the_job(tmp_path, monkeypatch):
    monkeypatch.setitem(keys._TEXTS, "search.py", "")  # which the workers do not see
    with pytest.raises(OtherCodeError):
        Runner(tmp_path, n_jobs=2).run(trials.DEFAULTS, [SMALL], 1)
    assert not list(tmp_path.rglob("*.json"))


def test_a_cluster_gives_a_serial_run_s_numbers_and_sees_an_edited_helper(tmp_path, monkeypatch):
    """No sample matrix has 160 rows, so only the jobs can show the edit."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(
        "import sign_of_loss\n"
        "def mine(c): return -c.trace() * (sign_of_loss.SIGN if c.sum() == 160 else 1)"
    )
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    found = []
    with LocalCluster(n_workers=1, **options) as cluster:
        runner = Runner(tmp_path / "dask", scheduler=cluster.scheduler_address)
        for sign in (1, -1):
            (tmp_path / "sign_of_loss.py").write_text(f"SIGN = {sign}")
            trial = trials.by_loss("mine", Loss.named(f"{tmp_path / 'mine.py'}:mine"))
            found.append(runner.run_afresh(trial, [SMALL], 1))
            assert found[-1] == Runner(tmp_path / "serial", n_jobs=1).run_afresh(trial, [SMALL], 1)
            del sys.modules["sign_of_loss"]  # as in a new command
        assert sum(entry[2] == "memory" for entry in cluster.scheduler.transition_log) >= 10
    assert found[0] != found[1]
