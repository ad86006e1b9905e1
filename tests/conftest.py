import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import Phase, settings

from bnc_tools import cli
from experiments.papers import data

ROOT = Path(__file__).parents[1]

if "MUTANT_UNDER_TEST" in os.environ:  # mutmut only asks whether a test fails, so do not shrink
    settings.register_profile("mutation", phases=[Phase.generate])
    settings.load_profile("mutation")


def pytest_collection_finish():
    """The libraries that the tests import are here to stay, so spare the collector their search."""
    gc.freeze()


@pytest.fixture(scope="session")
def authors_zip():
    if not os.environ.get("BNC_DATA"):
        pytest.skip("BNC_DATA is unset")
    return data.archive() or pytest.skip("BNC_DATA has no demo.zip")


@pytest.fixture(scope="session")
def data_folder():
    """With the further data sets of experiments/papers/data.py."""
    if not os.environ.get("BNC_DATA"):
        pytest.skip("BNC_DATA is unset")
    if data.archive() and not Path(os.environ["BNC_DATA"], "paper").is_dir():
        pytest.skip("BNC_DATA has just the authors' zip")
    return Path(os.environ["BNC_DATA"]).resolve()  # the fixture bnc changes the folder


@pytest.fixture(scope="session")
def need():
    """Skip where a program is not installed; in CI, fail."""

    def check(program):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")

    return check


@pytest.fixture
def bnc(capsys, tmp_path, monkeypatch):
    """Run a command in a scratch folder, and give (exit status, output, error output)."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = cli.main(list(map(str, words)))
        except SystemExit as leaving:
            status = leaving.code
        return status, *capsys.readouterr()

    return run
