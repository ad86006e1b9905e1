"""A user's loss is loaded from its file, or refused with the cause."""

import re

import pytest

from tests.helpers import ROOT, naming


def test_a_loss_may_use_a_distribution_of_scipy(compare):
    status, _, _ = compare(
        "from scipy.stats import norm\nz = norm.ppf(0.9)\nmine = lambda c: -z * c.trace()"
    )
    assert status == 0


def test_a_helper_that_another_module_hides_is_refused(compare, tmp_path):
    (tmp_path / "measures.py").write_text("def mae(c): return 42")
    status, _, err = compare("import measures\nmine = lambda c: measures.mae(c)")
    assert status == 2
    assert naming(ROOT / "measures.py", "hides", "measures.py").search(err)


@pytest.mark.parametrize(
    ("text", "loss", "cause"),
    [
        ("", "mine.py", "--loss takes FILE.py:NAME"),
        ("", "absent.py:mine", "absent.py: No such file"),
        ("mine = 3", "mine.py:mine", "mine.py .* function mine"),
        ("def mine(c)", "mine.py:mine", "running mine.py raised SyntaxError"),
        ("open('costs.csv')", "mine.py:mine", "raised FileNotFoundError.*costs.csv"),
        ("acc = lambda c: 0", "mine.py:acc", "acc .* seven"),
        ("mine = lambda c: c[3, 3]", "mine.py:mine", r"raised IndexError.* \[\[200, 0\]"),
        ("mine = lambda c: c.diagonal()", "mine.py:mine", "finite number.* array"),
        ("mine = lambda c: float('nan')", "mine.py:mine", "finite number.* nan"),
        ("mine = lambda c: None if c.sum() == 80 else 0", "mine.py:mine", "finite number.* None"),
        (
            "from random import random\nmine = lambda c: random()",
            "mine.py:mine",
            "different values",
        ),
    ],
)
def test_a_loss_that_cannot_be_used_gets_one_line_with_the_cause(compare, text, loss, cause):
    status, out, err = compare(text, loss=loss)
    assert (status, out) == (2, "")
    assert re.search(f"^error: .*{cause}.*\n\\Z", err, re.MULTILINE)
