"""The help, and words that the parser refuses. A bad value of an option is in test_init.py."""

import pytest

import bnc_ref
from tests.helpers import naming


@pytest.mark.parametrize(
    "command",
    ["demo", "fit", "predict", "show", "evaluate", "score", "oracle", "vectors", "schema", "check"],
)
def test_each_command_has_its_help(command, bnc):
    status, out, _ = bnc(command, "--help")
    assert status == 0 and out.startswith(f"usage: bnc {command} ")
    assert naming(command).search(bnc("--help")[1])


def test_the_help_gives_the_limits_of_the_default_search(bnc):
    words = " ".join(bnc("fit", "--help")[1].split())
    of_option = {part.split()[0]: part for part in words.split(" --")}
    assert naming(3).search(of_option["max-parents"])
    assert naming(8, "cll").search(of_option["max-candidates"])


def test_the_version_is_the_reference_s(bnc):
    assert bnc("--version")[:2] == (0, f"bnc-ref {bnc_ref.__version__}\n")


def test_a_shortened_option_is_not_guessed(bnc):
    status, _, err = bnc("fit", "t.csv", "--target", "y", "-o", "m", "--nom")
    assert status == 2 and "--nom" in err
