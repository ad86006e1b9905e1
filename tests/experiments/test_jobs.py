"""Jobs resume, run anywhere, and are never taken for those of other code, settings or data."""

import dataclasses
import functools
import os
import subprocess
import sys

import numpy as np
import pytest
from dask.distributed import LocalCluster

import bnc_ref
from experiments import trials
from experiments.fingerprint import fingerprint
from experiments.jobs import OtherCodeError, Runner
from experiments.user_loss import Loss
from tests.conftest import ROOT
from tests.experiments.test_compare import KAPPA
from tests.experiments.test_reproduce import SMALL


def test_an_interrupted_run_resumes_with_no_finished_job_lost(tmp_path):
    log = tmp_path / "calls"

    def trial(database, repeat, fold):
        with log.open("a") as file:
            file.write(str(fold))
        if log.read_text() == "012":
            raise KeyboardInterrupt
        return {"learner": {"fold": fold}}

    with pytest.raises(KeyboardInterrupt):
        Runner(tmp_path, n_jobs=1).run(trial, [SMALL], 1)
    results = Runner(tmp_path, n_jobs=1).run(trial, [SMALL], 1)
    assert log.read_text() == "012234"
    assert results == {"small": [{"learner": {"fold": k}} for k in range(5)]}


def by_closure(value):
    return lambda database, repeat, fold: {"learner": {"value": int(np.sum(value))}}


def by_default(value):
    return lambda database, repeat, fold, value=value: {"learner": {"value": value}}


def by_partial(value):
    return functools.partial(by_default(0), value=value)


def by_array(value):
    return by_closure(np.eye(2000, 1, -1000) * value)  # the change is not in its repr


def by_inner_function(value):
    inner = by_closure(value)
    return lambda *job: inner(*job)


def by_code(value):
    return eval(f"lambda database, repeat, fold: {{'learner': {{'value': {value}}}}}")


def by_global(value):
    return eval("lambda database, repeat, fold: {'learner': {'value': VALUE}}", {"VALUE": value})


@dataclasses.dataclass
class ByObject:
    value: int

    def __call__(self, database, repeat, fold):
        return {"learner": {"value": self.value}}


def by_method(value):
    return ByObject(value).__call__


FACTORIES = [
    by_closure,
    by_default,
    by_partial,
    by_array,
    by_inner_function,
    by_code,
    by_global,
    ByObject,
    by_method,
]


@pytest.mark.parametrize("factory", FACTORIES)
def test_trials_from_one_factory_keep_their_results_apart_and_reuse_their_own(factory, tmp_path):
    for value in (1, 2, 1):
        results = Runner(tmp_path, n_jobs=1).run(factory(value), [SMALL], 1)
        assert results["small"][0] == {"learner": {"value": value}}
    assert len(list(tmp_path.rglob("*.json"))) == 10


@pytest.mark.parametrize(
    "change",
    [
        {"rows": SMALL.rows[::-1]},
        {"rows": SMALL.rows.reshape(400, 3)},
        {"cardinalities": (3, 3, 3, 3, 3, 5)},
        {"number": 22},
    ],
)
def test_other_data_under_the_same_name_is_not_done(change, tmp_path):
    other = dataclasses.replace(SMALL, **change)
    for database in (SMALL, other):
        Runner(tmp_path, n_jobs=1).run(by_closure(1), [database], 1)
    assert len(list(tmp_path.rglob("*.json"))) == 10
    with pytest.raises(ValueError, match="the same name"):
        Runner(tmp_path, n_jobs=1).run(by_closure(1), [SMALL, other], 1)


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (bnc_ref, "theta", lambda *counts: 0.5),
        (bnc_ref.search, "TOLERANCE", 1e-6),
        (bnc_ref.Network, "predict", lambda self, X: 0),
        (np, "__version__", "0.1"),
    ],
)
def test_a_change_deep_in_the_reference_is_other_code(owner, name, value, monkeypatch):
    before = fingerprint(trials.hill_climbing)
    monkeypatch.setattr(owner, name, value)
    assert fingerprint(trials.hill_climbing) != before


def test_a_fingerprint_is_the_same_in_any_process_and_after_use():
    script = (
        "from experiments import fingerprint, rivals, trials\n"
        "from tests.experiments.test_reproduce import SMALL\n"
        "both = trials.hill_climbing, rivals.estimator\n"
        "print(fingerprint.fingerprint(both))\n"
        "[trial(SMALL, 0, 0) for trial in both]\n"
        "print(fingerprint.fingerprint(both))\n"
    )
    printed = []
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed += subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT, env=env
        ).split()
    assert (len(printed), len(set(printed))) == (4, 1)


def test_a_worker_with_other_code_refuses_the_job(tmp_path, monkeypatch):
    monkeypatch.setattr(bnc_ref, "CLASS_TOLERANCE", 0.5)  # which the workers do not see
    with pytest.raises(OtherCodeError):
        Runner(tmp_path, n_jobs=2).run(trials.defaults, [SMALL], 1)
    assert not list(tmp_path.rglob("*.json"))


def test_a_dask_cluster_gives_the_same_numbers_as_a_serial_run(tmp_path):
    both = [trials.hill_climbing, trials.by_loss("kappa", Loss.named(KAPPA))]
    serial = [Runner(tmp_path / "serial", n_jobs=1).run(trial, [SMALL], 1) for trial in both]
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        runner = Runner(tmp_path / "dask", scheduler=cluster.scheduler_address)
        assert [runner.run(trial, [SMALL], 1) for trial in both] == serial
        assert sum(entry[2] == "memory" for entry in cluster.scheduler.transition_log) >= 10
