"""The command that sets `learn` beside Table 24."""

import subprocess
import sys

from tests.helpers import ROOT


def test_learn_s_defaults_reach_the_accuracy_of_table_24(authors_zip):
    command = [sys.executable, "-m", "experiments.table_24", "--repeats", "1"]
    _, *rows, mean = map(
        str.split, subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    )
    assert (len(rows), mean[2]) == (14, "84.50")
    assert float(mean[1]) >= 84
