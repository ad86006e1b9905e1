"""A report's verdicts are no surer than their evidence."""

import json
import math
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from test_properties import close
from tests.helpers import (
    BETTER,
    EVALUATE,
    SCORE,
    WORSE,
    naming,
    noise,
    success,
    write,
    write_predictions,
)


def test_the_text_leads_with_the_verdict_and_the_class_that_is_never_found(bnc, survey_csv):
    lead = bnc(*EVALUATE)[1].split("95% interval")[0]
    assert re.search(r"IM by cll .* largest class.* \S+ \(\S+ to \S+\)", lead)
    assert re.search(rf"class 2 .*never predicted.* \d .* {sum(survey_csv[1] == 2)} rows", lead)
    assert "--decision balanced" in lead
    assert "never predicted" not in success(bnc, *EVALUATE, "--decision", "balanced")[0]


@pytest.mark.usefixtures("survey_csv")
def test_the_text_and_the_picture_name_the_target_the_settings_and_the_rule(bnc, monkeypatch):
    monkeypatch.setitem(pytest.importorskip("matplotlib").rcParams, "svg.fonttype", "none")
    out = bnc(*EVALUATE, "--max-parents", 1, "--decision", "im", "--plot", "p.svg")[1]
    for words in (out, " ".join(ElementTree.parse("p.svg").getroot().itertext())):
        for part in ("Target: y", "--measure cll --max-parents 1", "Decision rule: im"):
            assert part in words


SIZES = [260, 170, 200, 190, 180]


def test_always_answering_the_middle_class_is_no_gain(bnc):
    write_predictions(np.repeat(range(5), SIZES), 2)
    out = bnc(*SCORE)[1]
    assert naming("best constant", 2, "largest class", 0).search(out)
    assert BETTER not in out
    assert naming("lower than", "largest class", "not", "best constant").search(out)
    found = json.loads(bnc(*SCORE, "--json")[1])
    assert [gap["minus"] for gap in found["differences"]] == ["largest_class", "best_constant"]
    by_hand = 0.44 * math.log(3) + 0.36 * math.log(2)
    assert found["baselines"]["best_constant"]["measures"]["im"] == close(by_hand)


def test_a_model_that_is_reliably_wrong_is_never_better(bnc):
    write(pd.concat([noise(40).assign(y=label) for label in "pqr"]))
    out = bnc(*EVALUATE[:4], "--measure", "im", "--no-tune")[1]
    assert naming("by im", "lower than", "largest class", "no gain").search(out)
    assert naming("right", "chance", 40).search(out) and BETTER not in out
    out = bnc(*EVALUATE[:4])[1]  # nor is a baseline
    assert naming("higher than", "chance").search(out) and WORSE not in out


def test_always_answering_the_far_end_is_worse_than_the_best_constant(bnc):
    write_predictions(np.repeat(range(5), SIZES), 4)
    assert naming(WORSE, "best constant").search(bnc(*SCORE)[1])
