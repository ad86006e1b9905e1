"""The fixtures that tests share. Other shared code is in helpers.py."""

import gc
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, settings

from bnc_tools import BNClassifier, cli
from experiments.papers import data
from tests.helpers import THREE_DATABASES, patients, survey, write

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


@pytest.fixture
def patients_csv(bnc):
    """`patients` as t.csv in the scratch folder, with the target severity."""
    X, y = patients()
    write(X.assign(severity=y))


@pytest.fixture
def survey_csv(bnc):
    """A table as t.csv in the scratch folder, and as (X, y). It has one weak measurement, so that
    the rare class is never the likeliest, and one of noise."""
    X, y = survey(900, 0)
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"risk": (X["p"] + rng.normal(size=900)).round(), "noise": rng.choice(4, 900)})
    write(X.assign(y=y))
    return X, y


@pytest.fixture(scope="session")
def tuned_model():
    """A model of `survey(1000, 0)`. A test that changes it must take a copy."""
    return BNClassifier("im_alpha").fit(*survey(1000, 0))


@pytest.fixture(scope="session")
def results_folder(tmp_path_factory):
    """Where `compare` keeps its jobs, so that the tests share those of the paper's seven."""
    return tmp_path_factory.mktemp("results")


@pytest.fixture
def compare(results_folder, tmp_path, monkeypatch, capsys):
    """Run experiments.compare on THREE_DATABASES, with mine.py of the given text, and give
    (exit status, output, error output)."""
    from experiments.compare import main  # slow to import, and few tests need it

    monkeypatch.setattr(data, "protocol", lambda few: (THREE_DATABASES[:2], THREE_DATABASES[2:]))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)

    def run(text, *words, loss="mine.py:mine"):
        (tmp_path / "mine.py").write_text(text, "utf-8")
        try:
            main(["--loss", loss, "--quick", "--jobs", "1", "--out", str(results_folder), *words])
        except SystemExit as leaving:
            return leaving.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run
