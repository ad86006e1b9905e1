"""True and predicted labels match in any spelling. Those that do not are refused or warned of."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from bnc_tools import BNClassifier, im_score, im_scorer
from test_properties import close
from tests.helpers import (
    MISMATCH,
    REPLIES,
    SCORE,
    TEST_ON_B,
    naming,
    right_mostly,
    success,
    write_predictions,
)


@pytest.mark.parametrize("swap", [1, -1])
def test_probabilities_in_place_of_labels_are_refused(swap):
    with pytest.raises(ValueError, match="probabilities"):
        im_score(*[[0, 1, 1, 0], [0.1, 0.9, 0.8, 0.2]][::swap])


@pytest.mark.filterwarnings("error", "ignore:.*not match")
def test_classes_that_are_fractions_are_not_taken_for_probabilities():
    assert im_score([0.5, 1, 1.5], [0.5, 2.5, 1]) < 0 < im_score([0.5, 1, 1.5], [1, 1, 1])


def test_labels_are_scored_in_any_spelling():
    X = {"v": ["a", "b"] * 5}
    for trained, asked in [([False, True], ["FALSE", "TRUE"]), (["007", "012"], [7, 12])]:
        assert BNClassifier().fit(X, trained * 5).score(X, asked * 5) == 1
    apart = BNClassifier().fit(X, ["007", "7"] * 5)
    assert apart.score(X, ["007"] * 10) == 0.5


@pytest.mark.parametrize("true", ["0110", "nyyn"])
def test_probabilities_in_place_of_labels_are_refused_by_the_command(true, bnc):
    rows = [f"{y},{p}" for y, p in zip(true, [0.1, 0.9, 0.8, 0.2], strict=True)]
    Path("p").write_text("\n".join(["t,p", *rows]))
    status, _, err = bnc("score", "p", "--true", "t", "--predicted", "p")
    assert (status, "probabilities" in err) == (2, True)


def test_score_knows_a_label_in_another_spelling(bnc):
    for rows in [
        "TRUE,True\nFALSE,False",
        "007,7\n012,12",
        "l\xe9ger,le\u0301ger\na,a",
        "1,TRUE\n0,false",
    ]:
        Path("s").write_text(f"t,p\n{rows}\n", "utf-8")
        result = json.loads(bnc("score", "s", "--true", "t", "--predicted", "p", "--json")[1])
        assert result["confusion"] == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda t, p: (REPLIES[t % 2], np.char.lower(REPLIES[p % 2])),
        lambda t, p: (REPLIES[t], np.where((p == 0) & (t == 0), "yes", REPLIES[p])),
        lambda t, p: (REPLIES[t], np.take(list("YNMV"), p)),
        lambda t, p: (t + 1, p),
    ],
)
def test_labels_that_plainly_do_not_match_are_refused(spoil, bnc):
    write_predictions(*spoil(*right_mostly(4)))
    status, out, err = bnc(*SCORE)
    assert (status, out, "Spell" in err) == (2, "", True)


def test_rare_classes_on_one_side_alone_and_a_test_file_of_one_class_are_no_mismatch(bnc):
    common = [2, 3, 4] * 19
    write_predictions([*common, 2, 5], [*common, 1, 4])
    assert MISMATCH not in success(bnc, *SCORE)[0]
    Path("a.csv").write_text("x,y\n" + "0,neg\n1,pos\n" * 100)
    Path("b.csv").write_text("x,y\n" + "1,pos\n" * 100)
    assert MISMATCH not in success(bnc, *TEST_ON_B)[0]


def test_each_function_that_compares_labels_refuses_or_warns():
    y, x = right_mostly(2)
    model = BNClassifier("im").fit(x[:, None], REPLIES[y])
    lower = np.char.lower(REPLIES[y])
    for compare in (
        lambda: model.score(x[:, None], lower),
        lambda: im_scorer("nominal")(model, x[:, None], lower),
    ):
        with pytest.raises(ValueError, match="nearly the same"):
            compare()
    with pytest.raises(ValueError, match=MISMATCH):
        im_score(y + 1, x)
    with pytest.warns(UserWarning, match=naming(MISMATCH, "'Nope'", "'No'")):
        im_score(REPLIES[y], np.take(["Yes", "Nope"], x))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_labels_that_match_nothing_are_refused():
    for predicted in (["Dog", "Pig", "Cat"], ["chien", "porc", "chat"]):
        with pytest.raises(ValueError, match="Spell"):
            im_score(["cat", "dog", "pig"], predicted)
    assert im_score([0], [1]) == close(math.log(2))  # as in leave-one-out


def test_labels_that_match_in_part_and_are_right_less_often_than_chance_are_refused():
    for true, predicted in [([1, 2, 3], [0, 1, 2]), (["cat", "dog", "pig"], ["dog", "cat", "hog"])]:
        with pytest.raises(ValueError, match=MISMATCH):
            im_score(true * 20, predicted * 20)
    assert im_score([1, 2, 3] * 20, [0, 1, 2] * 20, labels=range(4)) == close(math.log(2 / 3))
    with pytest.warns(UserWarning, match="may not match"):  # as a weak classifier on a small fold
        assert im_score([1, 2, 3], [0, 1, 2]) == close(math.log(2 / 3))
