"""BNC_DATA: the authors' zip by each route, and what is said when it is missing or wrong."""

import io
import json
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from experiments.papers import authors, data


def matlab():
    """Variables by rows, in cells, with codes from 1. The class is the first variable."""
    train, test = np.array([[2, 1], [1, 3], [2, 2]], object), np.array([[1], [1], [1]], object)
    savemat(file := io.BytesIO(), {"mytrain_data": train, "mytest_data": test, "CLASS": 1})
    return file.getvalue()


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("given", ["packed/demo.zip", "packed", "demo (1).zip", "unpacked"])
def test_the_zip_may_be_named_or_lie_in_a_folder_or_be_unpacked(given, tmp_path, monkeypatch):
    (tmp_path / "packed").mkdir()
    for name in ("packed/demo.zip", "demo (1).zip"):
        write_zip(tmp_path / name, {"DBs/cardb/cardbp0f0.mat": matlab()})
    with zipfile.ZipFile(tmp_path / "demo (1).zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    monkeypatch.setenv("BNC_DATA", str(tmp_path / given))
    (car,) = data.load("car")
    assert car.rows.tolist() == [[0, 1, 1], [2, 1, 0], [0, 0, 0]]
    assert (car.number, car.cardinalities) == (5, (3, 2, 2))


WRONG = {
    "does not exist": lambda path: None,
    "has no demo.zip": lambda path: path.mkdir(),
    "not a zip file": lambda path: path.write_text("<!DOCTYPE html>"),  # the page about the file
    "DBs/cardb": lambda path: write_zip(path, {"README.md": ""}),
    "truncated": lambda path: write_zip(path, {"DBs/cardb/a.mat": b""}),
    "mytrain_data": lambda path: write_zip(path, {"DBs/cardb/a.mat": matlab()[:128]}),
}


@pytest.mark.parametrize("cause", WRONG)
def test_a_missing_or_wrong_file_is_told_with_where_it_comes_from(cause, tmp_path, monkeypatch):
    WRONG[cause](path := tmp_path / "demo.zip")
    monkeypatch.setenv("BNC_DATA", str(path))
    with pytest.raises(SystemExit, match=cause) as error:
        data.load("car")
    assert "github.com/halbersb/Information-measure" in str(error.value)


def test_the_zip_holds_the_rows_of_the_csv_files(authors_zip, data_folder):
    index = json.loads((data_folder / "paper" / "index.json").read_text())
    assert {*index, *data.OWN_PROBLEMS} == {*authors.TABLE_14, *authors.TABLE_23}
    for database, entry in zip(data.load(*index), index.values(), strict=True):
        rows = np.loadtxt(data_folder / "paper" / f"{database.name}.csv", delimiter=",", skiprows=1)
        assert np.array_equal(database.rows, rows)
        assert database.number == entry["database"]
        assert list(database.cardinalities) == entry["cardinalities"]


def test_the_three_own_problems_are_as_results_md_says(authors_zip):
    als, missed, motorcycle = (d.rows for d in data.load(*data.OWN_PROBLEMS))
    assert np.bincount(als[:, -1]).tolist() == [3, 40, 129, 768, 1591]
    assert (len(missed), motorcycle.shape[1]) == (10_050, 18)
