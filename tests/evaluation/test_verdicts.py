"""Nothing is called better unless it beats the best constant, with labels that match."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from bnc_ref import measures
from bnc_tools import BNClassifier, im_score, im_scorer
from bnc_tools.evaluation import validation
from test_properties import close, for_all

SCORE = ["score", "p.csv", "--true", "t", "--predicted", "p"]
SIZES = [260, 170, 200, 190, 180]
TEST = ["evaluate", "a.csv", "--target", "y", "--measure", "im", "--test", "b.csv"]


def save(true, predicted):
    pd.DataFrame({"t": true, "p": predicted}).to_csv("p.csv", index=False)


@for_all(st.lists(st.integers(0, 9), min_size=2, max_size=7).filter(any), st.booleans())
def test_no_constant_has_a_lower_im_than_the_best_one(sizes, ordinal):
    ims = [measures.im(np.outer(answer, sizes), ordinal=ordinal) for answer in np.eye(len(sizes))]
    best = validation.constants(np.array(sizes), ordinal)["best_constant"]
    assert ims[best] == close(min(ims))
    assert ordinal or best == np.argmax(sizes)


def test_always_answering_the_middle_class_is_no_gain(bnc):
    save(np.repeat(range(5), SIZES), 2)
    out = bnc(*SCORE)[1]
    assert "The best constant answer is 2, and the largest class is 0." in out
    assert ("better than" in out, "does not clearly beat the best constant" in out) == (False, True)
    found = json.loads(bnc(*SCORE, "--json")[1])
    assert [gap["minus"] for gap in found["differences"]] == ["largest_class", "best_constant"]
    by_hand = 0.44 * math.log(3) + 0.36 * math.log(2)
    assert found["baselines"]["best_constant"]["measures"]["im"] == close(by_hand)


def test_the_best_constant_is_chosen_on_the_training_rows(bnc):
    pd.DataFrame({"x": [0, 1] * 500, "y": np.repeat(range(5), SIZES)}).to_csv("a.csv", index=False)
    Path("b.csv").write_text("x,y\n" + "0,4\n1,4\n1,3\n" * 9)
    found = json.loads(bnc(*TEST, "--measure", "im,acc", "--json")[1])
    assert np.sum(found["baselines"]["best_constant"]["confusion"][2]) == 27
    assert [(gap["of"], gap["minus"]) for gap in found["differences"]] == [
        ("im", "acc"),
        *((of, minus) for of in ("im", "acc") for minus in validation.BASELINES),
    ]


def right_mostly(m, n=500):
    rng = np.random.default_rng(0)
    true = rng.integers(m, size=n)
    return true, np.where(rng.random(n) < 0.8, true, rng.integers(m, size=n))


WORDS = np.array(["Yes", "No", "Maybe", "Never"])
MISMATCHES = {
    "from 0, and never 0": lambda t, p: (t + 1, p.clip(1)),
    "swapped": lambda t, p: (t % 2, 1 - p % 2),
    "encoded in another order": lambda t, p: (WORDS[t], WORDS[(p + 1) % 4]),
    "two of four swapped": lambda t, p: (WORDS[t], WORDS[[1, 0, 2, 3]][p]),
}


@pytest.mark.parametrize("spoil", MISMATCHES.values(), ids=MISMATCHES)
def test_labels_that_do_not_match_are_never_better(spoil, bnc):
    save(*spoil(*right_mostly(4)))
    out = bnc(*SCORE)[1]
    assert ("better than" in out, "The labels may not match" in out) == (False, True)
    _, out, err = bnc(*SCORE, "--json")
    assert json.loads(out)["warnings"][0] in err


@pytest.mark.parametrize(
    "spoil",
    [
        lambda t, p: (WORDS[t % 2], np.char.lower(WORDS[p % 2])),
        lambda t, p: (WORDS[t], np.where((p == 0) & (t == 0), "yes", WORDS[p])),
        lambda t, p: (WORDS[t], np.take(list("YNMV"), p)),
        lambda t, p: (t + 1, p),
    ],
)
def test_labels_that_plainly_do_not_match_are_refused(spoil, bnc):
    save(*spoil(*right_mostly(4)))
    status, out, err = bnc(*SCORE)
    assert (status, out, "Spell" in err) == (2, "", True)


@pytest.mark.parametrize("m", [2, 4, 20])
def test_labels_that_match_get_no_such_warning(m, bnc):
    true, predicted = right_mostly(m)
    save(true, np.append(predicted[:-1], m))  # a class that happens to be in no true row
    out = bnc(*SCORE)[1]
    assert ("better than largest class" in out, "not match" in out) == (True, False)


def test_two_swapped_labels_of_many_are_seen(bnc):
    true = np.arange(800) % 8
    save(true, np.take([1, 0, 2, 3, 4, 5, 6, 7], true))
    assert "100 rows are predicted to be 0, but 100 of them are truly 1" in bnc(*SCORE)[1]


def test_rare_classes_on_one_side_alone_and_a_test_file_of_one_class_are_no_mismatch(bnc):
    common = [2, 3, 4] * 19
    save([*common, 2, 5], [*common, 1, 4])
    assert "not match" not in bnc(*SCORE)[1]
    Path("a.csv").write_text("x,y\n" + "0,neg\n1,pos\n" * 100)
    Path("b.csv").write_text("x,y\n" + "1,pos\n" * 100)
    assert "not match" not in bnc(*TEST)[1]


@pytest.mark.parametrize("names", [["yes", "no"], ["Y", "N"], ["No", "Yes"]])
def test_a_test_file_with_other_labels_is_never_better(names, bnc):
    y, x = right_mostly(2)
    pd.DataFrame({"x": x, "y": WORDS[y]}).to_csv("a.csv", index=False)
    pd.DataFrame({"x": x, "y": np.take(names, y)}).to_csv("b.csv", index=False)
    status, out, err = bnc(*TEST)
    said = "labels may not match" in out if names[0] == "No" else "labels do not match" in err
    assert (status, "better than" in out, said) == (0 if names[0] == "No" else 2, False, True)


def test_each_function_that_compares_labels_refuses_or_warns():
    y, x = right_mostly(2)
    model = BNClassifier("im").fit(x[:, None], WORDS[y])
    lower = np.char.lower(WORDS[y])
    for compare in (
        lambda: model.score(x[:, None], lower),
        lambda: im_scorer("nominal")(model, x[:, None], lower),
    ):
        with pytest.raises(ValueError, match="nearly the same"):
            compare()
    with pytest.raises(ValueError, match="the labels do not match"):
        im_score(y + 1, x)
    with pytest.warns(UserWarning, match="The labels may not match"):
        im_score(WORDS[y], np.take(["Yes", "Nope"], x))


def test_a_test_file_of_one_group_has_a_result_and_no_interval(bnc):
    y, x = right_mostly(2)
    table = pd.DataFrame({"x": x, "y": y, "site": np.arange(500) // 50})
    table[:450].to_csv("a.csv", index=False)
    table[450:].to_csv("b.csv", index=False)
    status, out, _ = bnc(*TEST, "--group", "site", "--plot", "p.png")
    assert (status, "better than" in out, "all of one group" in out) == (0, False, True)
    result = json.loads(bnc(*TEST, "--group", "site", "--json")[1])["results"]["im"]
    assert (result["im_interval"], result["measures"]["acc"]) == (None, np.mean(x[450:] == y[450:]))


def test_a_column_whose_words_are_new_is_named_with_its_rows(bnc):
    y, x = right_mostly(2)
    pd.DataFrame({"smokes": WORDS[x], "y": y}).to_csv("a.csv", index=False)
    pd.DataFrame({"smokes": np.take(["Y", "No"], x), "y": y}).to_csv("b.csv", index=False)
    assert f"'smokes' in {sum(x == 0)} of the 500 rows" in bnc(*TEST)[2]
