"""The command that runs both papers' experiments."""

import re
import sys
from dataclasses import replace

from experiments import reproduce
from experiments.papers import data


def test_the_quick_mode_writes_every_table_and_picture(tmp_path, monkeypatch):
    """On a corner of each of its databases, since the whole ones take minutes."""

    def corners(databases):
        return [
            replace(d, rows=d.rows[::8, -4:], cardinalities=d.cardinalities[-4:]) for d in databases
        ]

    artificial, real = data.protocol((9, 21))
    monkeypatch.setattr(data, "protocol", lambda few: (corners(artificial), corners(real[:1])))
    monkeypatch.setattr(sys, "argv", ["", "--quick", "--jobs", "1", "--out", str(tmp_path)])
    reproduce.main()
    text = (tmp_path / "tables.md").read_text("utf-8")
    assert {"15", "16", "18", "19", "33", "42", "43"} <= set(re.findall(r"### Table (\d+)", text))
    assert re.search(r"_09 \| \d\d\.\d\d \(70\.70\)", text)
    assert {"8", "9", "10"} <= set(re.findall(r"### Fig. (\d+)", text))
    assert "## ABC-Miner" in text and "nan" not in text
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "section_5.png",
        "minority.png",
        "fig_9.png",
    }
