"""The README's claims. Its example is a doctest, and test_packaging.py tries the copies."""

import json
import math
import re
import shlex
import shutil
import sys
import textwrap

import numpy as np
import pytest

import test_properties
from bnc_ref import measures
from experiments.papers.data import OWN_PROBLEMS
from tests.helpers import FOUR, ROOT, copy, run


def page(name):
    return (ROOT / name).read_text("utf-8")


README = " ".join(page("README.md").split())


def rows_under(heading, name):
    """The cells of the first table from this heading on, by the first cell of each row."""
    text = page(name)
    table = re.search(r"^\|.*?\n\n", text[text.index(heading) :], re.MULTILINE | re.DOTALL)[0]
    rows = [line.strip("| ").split(" | ") for line in table.strip().splitlines()]
    return {row[0]: row[1:] for row in rows[2:]}


def test_its_two_formulas_are_the_measures():
    c = np.array([[50, 3, 1], [7, 20, 4], [2, 6, 9]])
    es = sum(c[x, y] / c.sum() * math.log(1 + abs(x - y)) for x in range(3) for y in range(3))
    assert "IM = -MI + ES, where ES = Σ P(x, y) log(1 + |x - y|)" in README
    assert measures.im(c) == pytest.approx(-measures.mi(c) + es)
    assert "IM_α = IM - log(α) ACC" in README
    assert measures.im_alpha(c, 9) == pytest.approx(measures.im(c) - math.log(9) * 79 / 102)


def test_its_make_targets_exist():
    targets = re.search(r"^\.PHONY: (.*)", page("Makefile"), re.MULTILINE)[1].split()
    named = set(re.findall(r"(?:`|^    )make (\w+)", page("README.md"), re.MULTILINE))
    assert {"demo", "test", "spec"} <= named <= set(targets)


def test_its_import_line_and_its_advice_on_ruff_work_for_a_vendored_copy(tmp_path):
    copy(FOUR, tmp_path / "yourapp" / "bnc")
    line = re.search(r"`(from yourapp.*?)`", README)[1]
    use = "; print(bnc_ref.search is search, bnc_ref.measures is measures, len(datasets.FIG_7))"
    assert run(sys.executable, "-c", line + use, cwd=tmp_path) == "True True 20\n"

    lint = (sys.executable, "-m", "ruff", "check", "--select", "E501")
    with pytest.raises(AssertionError, match="E501"):
        run(*lint, cwd=tmp_path)
    setting = re.search(r"`(extend-exclude.*?)`", README)[1]
    (tmp_path / "ruff.toml").write_text(setting.replace("FOLDER", "yourapp/bnc"))
    run(*lint, cwd=tmp_path)


def test_the_deep_profile_tries_as_many_more_cases_as_it_says(monkeypatch):
    def cases(profile):
        seen = []
        monkeypatch.setenv("HYPOTHESIS_PROFILE", profile)

        @test_properties.for_all(test_properties.seeds)
        def collect(seed):
            seen.append(seed)

        collect()
        return len(seen)

    assert f"tries {cases('deep') // cases('')} times as many" in README


def test_its_commands_run_on_the_car_data(bnc, data_folder):
    for name in ("car.csv", "new_cars.csv"):
        shutil.copy(data_folder / "ordinal" / "car.csv", name)
    fit, predict = re.findall(r"^    bnc (.*)", page("README.md"), re.MULTILINE)
    assert bnc(*shlex.split(fit))[0] == 0
    status, out, _ = bnc(*shlex.split(predict))
    assert (status, len(out.splitlines())) == (0, 1 + 1728)


def test_the_manual_shows_what_show_and_evaluate_print(bnc, data_folder):
    shutil.copy(data_folder / "ordinal" / "car.csv", "car.csv")
    bnc(*shlex.split(re.search(r"^    bnc (fit .*)", page("README.md"), re.MULTILINE)[1]))
    pattern = r"^    \$ bnc (.*?)\n(.*?)^ +\.\.\.$"
    examples = re.findall(pattern, page("docs/real-tables.md"), re.MULTILINE | re.DOTALL)
    assert len(examples) == 2
    for command, shown in examples:
        assert bnc(*shlex.split(command))[1].startswith(textwrap.dedent(shown))


def test_its_accuracies_are_means_over_the_14_uci_rows_of_table_24():
    rows = rows_under("### Table 24", "experiments/papers/tables.md")
    uci = [cells[1] for name, cells in rows.items() if name not in (*OWN_PROBLEMS, "**mean**")]
    ours, printed = np.mean([list(map(float, re.findall(r"[\d.]+", c))) for c in uci], axis=0)
    assert f"{len(uci)} UCI sets, `learn` is {ours:.1f}% accurate" in README
    assert f"rows for those sets is {printed:.1f}%" in README


def test_the_means_that_the_results_take_of_table_15_are_those_of_its_rows():
    rows = json.loads(page("experiments/papers/printed.json"))["15"]
    _, im_alpha, *_, acc = np.mean([row for k, row in rows.items() if k != "12"], axis=0)
    assert f"same 22 databases are {im_alpha:.2f} and {acc:.2f}" in page("docs/results.md")


def test_its_figures_for_the_estimator_are_those_of_make_defaults():
    means = rows_under("| IM, nats", "experiments/estimator/defaults.md")["**mean**"]
    _, defaults, by_im, forest, forest_by_im, boosting = means
    assert f"mean IM {defaults} nats against {forest} and {boosting} " in README
    assert f"it scores {by_im}, and a forest with the same rule ties, at {forest_by_im}" in README


def test_its_rounded_figures_are_those_of_the_results():
    results = page("docs/results.md")
    times = int(re.search(r"`learn` is (\d+) times as fast", results)[1])
    assert f"about {round(times, -1)} times as fast" in README
    caught = float(re.search(r"as a vendored copy has them \| ([\d.]+)%", results)[1])
    assert f"catch about {caught:.0f}%" in README
