"""Names that stay apart in any format, and aligned tables."""

from hypothesis import given
from hypothesis import strategies as st

from bnc_tools.tables.printing import aligned, distinct


@given(st.lists(st.text("ab' \t\n\x00", max_size=4)))
def test_names_stay_apart_though_white_space_is_folded(names):
    printed = distinct(names)
    assert len({" ".join(name.split()) for name in printed}) == len(names)
    assert all(name and name.isprintable() for name in printed)


def test_plain_names_are_unchanged():
    assert distinct(["age", "blood group", "größe"]) == ["age", "blood group", "größe"]


def test_the_first_column_goes_left_and_the_others_right():
    table = aligned([["class", "rows"], ["a", 7], ["bb", 120]], indent="  ")
    assert table.splitlines() == ["  class  rows", "  a         7", "  bb      120"]
