"""A file appears whole or not at all, and replaces only a file of its own kind."""

import json
import os
from pathlib import Path

import pytest

from bnc_tools import load
from tests.helpers import (
    EVALUATE,
    FIT,
    PLAIN,
    VERSION_1,
    fitted,
    naming,
    noise,
    refusal,
    shell,
    success,
    write,
)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("no space left")

    (tmp_path / "m.json").write_text(VERSION_1.read_text())
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        fitted().save(tmp_path / "m.json")
    left = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert left == {"m.json": VERSION_1.read_text()}


def test_a_dash_is_no_name_for_a_model(bnc):
    write(noise(30))
    assert "standard output" in refusal(bnc, *FIT[:-1], "-")
    assert os.listdir() == ["t.csv"]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_saving_over_another_user_s_model_keeps_its_owner(bnc):
    write(noise(30))
    bnc(*FIT)
    os.chown("m", 1234, 4321)
    success(bnc, *FIT)
    assert (os.stat("m").st_uid, os.stat("m").st_gid) == (1234, 4321)


@pytest.mark.parametrize(
    "command",
    [
        "bnc fit - --target y -o t.csv < t.csv",
        "head -n 6 t.csv | bnc fit - --target y -o t.csv",
        "cat t.csv | bnc fit /dev/stdin --target y -o t.csv",
    ],
)
def test_a_table_is_never_replaced_by_its_model(command, tmp_path):
    done = shell(command, tmp_path)
    assert done.returncode == 2
    assert naming("t.csv", "another kind").search(done.stderr)
    assert (tmp_path / "t.csv").read_text() == PLAIN


def test_a_folder_that_cannot_be_written_is_found_before_the_table_is_read(bnc):
    assert "/proc/m.json" in refusal(
        bnc, "fit", "absent.csv", "--target", "y", "-o", "/proc/m.json"
    )


def test_an_output_replaces_only_a_file_of_its_own_kind_that_is_not_read_only(bnc):
    write({"x": [0, 1] * 9, "y": [0, 1] * 9})
    for name, text in [("test.csv", "x\n0\n"), ("other.json", '{"a": 1}'), ("p.svg", "notes")]:
        Path(name).write_text(text)
        words = [*EVALUATE, "--plot", name] if name == "p.svg" else [*FIT[:-1], name]
        assert naming(name, "another kind").search(refusal(bnc, *words))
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
