"""What the docs point at exists."""

import re
from functools import reduce

import pytest

import bnc_ref
from tests.helpers import ROOT

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("experiments/*/*.md")),
]
SOURCES = [*ROOT.glob("test_*.py"), *ROOT.glob("tests/reference/*.py")]
TESTS = re.findall(r"def (test_\w+)", "".join(path.read_text("utf-8") for path in SOURCES))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_tests_exist(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    assert set(re.findall(r"`(test_\w+)`", text)) <= set(TESTS)


def test_the_readme_s_map_names_real_functions_and_tests():
    table = PAGES[0].read_text("utf-8").split("| Paper | Code | Tests |")[1].split("\n\n")[0]
    spec = re.findall(r"def (test_\w+)", "".join(p.read_text("utf-8") for p in SOURCES[:2]))
    rows = [line.split("|") for line in table.splitlines() if line.startswith("| ")]
    assert len(rows) > 20
    for _, _, code, tests, _ in rows:
        for name in re.findall(r"`([\w.]+)`", code):
            assert reduce(getattr, name.split("."), bnc_ref), name
        for name in re.findall(r"`(\w+)`", tests):
            assert any(name in test for test in spec), name


def test_the_pages_that_the_code_names_exist():
    paths = [*ROOT.glob("*.py"), *ROOT.glob("bnc_tools/**/*.*"), *ROOT.glob("experiments/**/*.py")]
    texts = [path.read_text("utf-8") for path in paths if path.suffix in (".py", ".json")]
    named = set(re.findall(r"(?:docs|experiments)/[\w/-]+\.md", "".join(texts)))
    assert "docs/spec.md" in named
    assert [name for name in named if not (ROOT / name).exists()] == []
