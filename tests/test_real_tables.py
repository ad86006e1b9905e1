"""The real tables of BNC_DATA are taken as they are, from reading to evaluating."""

import json
import sys

import pandas as pd
import pytest

from bnc_tools import BNClassifier
from bnc_tools.classifier import preparation
from tests.helpers import success


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_all_everyday_tables_are_taken_from_pandas_and_from_their_files(
    data_folder, bnc, monkeypatch
):
    """Every refusal comes before the search, so the files stop there."""
    index = json.loads((data_folder / "everyday" / "index.json").read_text())
    as_text = {"cars93_miss": "Cylinders", "car_selling_price": "Mileage", "hawks": "CaptureTime"}
    as_text["dc_wikia_data"] = "FIRST APPEARANCE"
    monkeypatch.setattr(BNClassifier, "fit", lambda *_: sys.exit(0))
    assert len(index) == 126
    for name, entry in index.items():
        path, target = data_folder / "everyday" / f"{name}.csv", entry["target"]
        table = pd.read_csv(path).dropna(subset=target)
        assert preparation.prepare(table.drop(columns=target), table[target], None, None, []).used
        status, _, err = bnc(
            "fit", path, "--target", target, "-o", "m", "--text", as_text.get(name, "")
        )
        assert status == 0, err


def test_every_raw_file_gives_the_rows_and_classes_of_its_index(bnc, data_folder):
    index = json.loads((data_folder / "raw" / "index.json").read_text())
    assert len(index) == 9
    for name, entry in index.items():
        file = [data_folder / "raw" / name, *["--no-header"] * (not entry["header"])]
        status, _, err = bnc(
            "fit", *file, "--target", entry["target"], "--measure", "im", "-o", "m"
        )
        assert status == 0, err
        counts = [f"{label}: {count}" for label, count in entry["class_counts"].items()]
        assert sorted(err.split("classes ")[-1].strip().replace("'", "").split(", ")) == sorted(
            counts
        )
        assert len(bnc("predict", "m", *file)[1].splitlines()) == entry["rows"] + 1


def test_no_ordinary_table_is_refused(bnc, data_folder):
    """The refusals all come before the search, so a short one does."""
    index = json.loads((data_folder / "raw" / "index.json").read_text())
    tables = [[path, "--target", "class"] for path in data_folder.glob("ordinal/*.csv")]
    for name, entry in index.items():
        header = ["--no-header"] * (not entry["header"])
        tables.append([data_folder / "raw" / name, "--target", entry["target"], *header])
    assert len(tables) == 23
    for words in tables:
        success(bnc, "evaluate", *words, "--folds", 2, "--max-parents", 0, "--no-tune")
