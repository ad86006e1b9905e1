"""What is stored, and what is overwritten."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bnc_tools import BNClassifier, load
from tests.conftest import ROOT
from tests.defaults.helpers import EVALUATE, FIT, by_any_measure, refusal, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
