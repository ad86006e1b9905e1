"""Numbers as people write them."""

import math

import pytest
from hypothesis import strategies as st

from bnc_tools.tables import numerals
from test_properties import for_all


@pytest.mark.parametrize(
    ("cell", "number", "unit"),
    [
        ("72.5 kg", 72.5, "kg"), ("72.5kg", 72.5, "kg"), ("1248 CC", 1248, "CC"),
        ("\xa548927", 48927, "\xa5"), ("\u20b91,200.5", 1200.5, "\u20b9"), ("US$ 5", 5, "US$"),
        ("Rs1366850", 1366850, "Rs"), ("-3 \xb0C", -3, "\xb0C"), ("90 km/h", 90, "km/h"),
        ("2 years", 2, "year"), ("5 ms", 5, "ms"), ("1e3", 1000, None), ("$-5", -5, "$"),
        ("(12.50)", -12.5, None), ("($12.50)", -12.5, "$"), ("$(12.50)", -12.5, "$"),
        ("$-", 0, "$"), (" $ -  ", 0, "$"), ("- \u20ac", 0, "\u20ac"),
    ],
)  # fmt: skip
def test_a_number_and_its_unit(cell, number, unit):
    by_mark, units, _ = numerals.read([cell])
    assert (by_mark["."][0], units.get(0)) == (number, unit)


@pytest.mark.parametrize(
    "cell",
    ["V57", "90+", "<2", "\u22655", "town 5", "(12", "12)", "--5", "-", "5 kg net", "1-2", "."],
)
def test_a_code_or_a_bound_is_no_number(cell):
    assert all(math.isnan(x[0]) for x in numerals.read([cell]).by_mark.values())


@for_all(st.from_regex(r"-?[0-9]{1,5}([.,][0-9]{1,4})?", fullmatch=True))
def test_a_plain_number_is_read_at_once_as_it_is_one_by_one(cell):
    at_once, one_by_one = (numerals.read([own]).by_mark for own in (cell, cell + " "))
    assert repr(at_once) == repr(one_by_one)
