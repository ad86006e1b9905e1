"""`main`, in `__init__.py`: one line for each mistake, whatever becomes of the streams."""

import errno
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bnc_tools import load
from tests.helpers import FIT, ROOT, shell, write


@pytest.mark.usefixtures("patients_csv")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "required: COMMAND"),
        ("fit t.csv -o m", "required: --target"),
        ("fit no.csv --target y -o m", "no.csv: No such file"),
        ("fit . --target y -o m", "Is a directory"),
        ("fit t.csv --target y -o m", "no column 'y'.* 'age', 'smoker'"),
        ("fit t.csv --target 4 -o m", "--no-header"),
        ("fit t.csv --target age -o m", "continuous"),
        ("fit t.csv --target smoker -o t.csv", "write t.csv: .* another kind"),
        ("fit t.csv --target smoker -o no/m", "write no/m: .* no folder"),
        ("fit t.csv --target smoker -o .", r"write \.: .* regular file"),
        ("fit t.csv --target smoker -o m --order no,maybe", "lacks 'yes'"),
        ("fit t.csv --target smoker -o m --order no,yes --nominal", "--order .* --nominal"),
        ("fit t.csv --target smoker -o m --encoding klingon", "encoding .*'klingon'"),
        ("fit t.csv --target smoker -o m --seed -1", "seed .*-1"),
        ("fit t.csv --target smoker -o m --alpha two", "--alpha .*'two'"),
        ("fit t.csv --target smoker -o m --alpha ''", "--alpha .* not ''"),
        ("fit t.csv --target smoker -o m --alpha 0.5", "alpha .* 1, not 0.5"),
        ("fit t.csv --target smoker -o m --alpha 2 --measure acc", "--alpha .* --measure acc"),
        ("fit t.csv --target smoker -o m --start full", "start .*'full'"),
        ("fit t.csv --target smoker -o m --start ''", "start .* at least one"),
        ("fit t.csv --target smoker -o m --start tan --search abc_miner", "start .*ABC-Miner"),
        ("fit t.csv --target smoker -o m --max-candidates -1", "max_candidates .* -1"),
        ("evaluate t.csv --target smoker --max-candidates -9", "max_candidates .* -9"),
        ("evaluate t.csv --target smoker --start ''", "start .* at least one"),
        ("evaluate t.csv --target smoker --measure acc,auc", "not 'auc'"),
        ("evaluate t.csv --target smoker --measure ''", "--measure .* no measure"),
        ("evaluate t.csv --target smoker --folds 1", "folds .* not 1"),
        ("predict t.csv t.csv", "t.csv .* no model"),
        ("show no.json", "No such file"),
        ("score t.csv --true smoker --predicted smoker --alpha 0", "alpha .* not 0"),
    ],
)
def test_a_mistake_gets_one_line(command, cause, bnc):
    status, out, err = bnc(*shlex.split(command))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert re.search(cause, err)


@pytest.mark.parametrize(("platform", "status"), [("win32", 141), ("linux", 2)])
def test_on_windows_a_closed_pipe_is_an_invalid_argument(platform, status, bnc, monkeypatch):
    def closed(_):
        monkeypatch.setattr("sys.platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("bnc_tools.cli.arguments._publish", closed)
    assert bnc("vectors")[0] == status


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
