"""The edits that take each trick out of the fast search."""

import subprocess
import sys

import pytest

import bnc_ref
from experiments.benchmarks import tricks
from tests.helpers import SMALL


@pytest.mark.parametrize("trick", tricks.TRICKS)
def test_a_trick_of_the_scorer_can_be_taken_out_and_changes_no_answer(trick, tmp_path):
    tricks.copy_without(trick, tmp_path)
    learn = "bnc_ref.learn(bnc_ref.datasets.artificial(21)[:200, 14:]).trace"
    command = [sys.executable, "-c", f"import bnc_ref; print(bnc_ref.__file__, {learn})"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed == f"{tmp_path / 'bnc_ref.py'} {bnc_ref.learn(SMALL.rows).trace}\n"
