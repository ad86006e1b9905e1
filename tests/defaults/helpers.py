import numpy as np
import pandas as pd
import pytest

from tests.classifier.test_estimator import PAPER

FIT = ["fit", "t.csv", "--target", "y", "-o", "m"]
EVALUATE = ["evaluate", "t.csv", "--target", "y", "--folds", 3]
by_any_measure = pytest.mark.parametrize("params", [{}, PAPER], ids=["defaults", "paper"])


def write(table, name="t.csv"):
    pd.DataFrame(table).to_csv(name, index=False)


def refusal(bnc, *words):
    status, out, err = bnc(*words)
    assert (status, out) == (2, ""), err
    return err.splitlines()[-1]


def noise(n_rows, n_classes=3):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(8, size=(n_rows, 6)), columns=list("abcdef"))
    return table.assign(y=rng.integers(n_classes, size=n_rows))
