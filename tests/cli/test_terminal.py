"""Progress on a terminal."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from bnc_ref import datasets
from tests.helpers import ROOT


@pytest.mark.parametrize(
    ("words", "stage"),
    [(["fit", "-o", "m"], b"learning"), (["evaluate", "--folds", "2"], b"fold 2/2, im_alpha")],
)
def test_progress_shows_on_a_terminal(words, stage, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pty = pytest.importorskip("pty")
    header = ",".join("abcdefghijklmnopqrsy")
    np.savetxt("big.csv", datasets.artificial(8)[:400], "%d", ",", header=header, comments="")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "bnc_tools", *words, "big.csv", "--target", "y"]
    command += ["--measure", "im_alpha"]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env), suppress(OSError):
        os.close(theirs)
        shown = b""
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    line = rb"\d s %s: start \w+, alpha \d+, step \d+, score -?\d\.\d+, search \d+/36" % stage
    assert re.search(line + rb"(.|\n)*\x1b\[K(bnc: saved|400 rows)", shown)
