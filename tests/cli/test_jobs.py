"""Tasks in several processes: their order, their errors, and every way to end."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

from bnc_tools.cli.jobs import in_processes
from tests.helpers import EVALUATE_BY_IM, ROOT, naming, success, visits
from tests.porting.helpers import alive


def test_results_and_errors_come_in_the_order_of_the_tasks():
    slow = "__import__('time').sleep(0.5) or 'first'"
    results = in_processes(eval, [slow, "2", "3", "1 / 0", "5"], 2)
    assert [next(results) for _ in range(3)] == ["first", 2, 3]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(OSError, match=naming("worker", "--jobs")):
        list(in_processes(os._exit, [1, 1, 1], 2))


def test_nor_is_one_that_dies_while_it_sends_its_result():
    """This is where `ProcessPoolExecutor` waits for ever."""
    half_a_reply = (
        "global os; import os, multiprocessing.connection as c\n"
        "c.Connection._send_bytes = lambda pipe, _: (pipe._send(b'\\0\\1\\0\\0ab'), os._exit(1))"
    )
    with pytest.raises(OSError, match=naming("worker", "--jobs")):
        list(in_processes(exec, [half_a_reply], 2))


@pytest.mark.parametrize(("given", "expected"), [({}, "4"), ({"OMP_NUM_THREADS": "3"}, None)])
def test_each_worker_gets_its_share_of_the_threads_unless_the_user_chose(
    given, expected, monkeypatch
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(9), raising=False)
    for name in [name for name in os.environ if name.endswith("_THREADS")]:
        monkeypatch.delenv(name)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert list(in_processes(os.getenv, ["OPENBLAS_NUM_THREADS"] * 2, 5)) == [expected] * 2
    assert "OPENBLAS_NUM_THREADS" not in os.environ


def test_stopping_early_ends_the_workers_though_large_tasks_wait():
    others = set(multiprocessing.active_children())
    larger_than_a_pipe = "__import__('time').sleep(600)  # " + "x" * 10**6
    results = in_processes(eval, ["1"] + [larger_than_a_pipe] * 5, 2)
    assert next(results) == 1
    results.close()
    assert set(multiprocessing.active_children()) <= others


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_worker_outlives_the_command(how, tmp_path, need):
    need("ps")
    rows = np.random.default_rng(0).choice(3, (3000, 80))
    np.savetxt(tmp_path / "t.csv", rows, "%d", ",")
    words = ["evaluate", tmp_path / "t.csv", "--no-header", "--target", "80", "--jobs", "2"]
    as_on_a_terminal = (  # tests that run in the background inherit a Ctrl-C that is ignored
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from bnc_tools.cli import main; raise SystemExit(main())"
    )
    command = [sys.executable, "-c", as_on_a_terminal, *words]
    run = subprocess.Popen(command, cwd=ROOT, start_new_session=True)
    try:
        family = []
        while len(family) < 4 and run.poll() is None:  # with multiprocessing's own helper
            listing = ["ps", "-o", "pid=", "-s", str(run.pid)]
            family = subprocess.run(listing, capture_output=True, text=True).stdout.split()
        if how == "kill":
            run.kill()
        else:
            os.killpg(run.pid, signal.SIGINT)
        assert run.wait(60) == (130 if how == "ctrl-c" else -signal.SIGKILL)
        for _ in range(600):
            if not any(map(alive, family)):
                break
            time.sleep(0.1)
        assert not any(map(alive, family))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)


def test_jobs_change_neither_the_output_nor_the_notes(bnc):
    table = visits().assign(constant=1, rare=lambda t: np.arange(len(t)) == 5)
    table.to_csv("t.csv", index=False)
    words = [*EVALUATE_BY_IM, "--measure", "acc,im", "--group", "patient_id"]
    alone = success(bnc, *words)
    assert "left out 'constant'" in alone[1]
    assert success(bnc, *words, "--jobs", 2) == alone
