"""Whether key factors and verdicts vanish on noise, and what noise costs the probabilities.

Each table's columns and classes are all drawn independently. It takes a few minutes on two cores.
"""

import argparse
import contextlib
import io
import itertools
import tempfile
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from bnc_tools import BNClassifier, cli
from bnc_tools.cli.report import NO_KEY_FACTOR

SHAPES = list(itertools.product([80, 300, 1000], [2, 3, 5], [10, 31]))  # rows, classes, columns


def one_table(
    n_rows: int, n_classes: int, n_columns: int, seed: int, evaluate: bool
) -> dict[str, float]:
    """Two columns are measurements, one is 30 towns, and the others have 2 to 5 states."""
    warnings.simplefilter("ignore", UserWarning)
    rng = np.random.default_rng([seed, n_rows, n_classes, n_columns])
    n = n_rows + 2000  # the others are to test on
    X = pd.DataFrame({f"x{i}": rng.integers(2 + i % 4, size=n) for i in range(n_columns - 3)})
    X = X.assign(a=rng.normal(size=n), b=rng.exponential(size=n))
    X["town"] = [f"town {k}" for k in rng.integers(30, size=n)]
    y = rng.integers(n_classes, size=n)

    model = BNClassifier().fit(X[:n_rows], y[:n_rows])
    of_true_class = model.predict_proba(X[n_rows:])[range(2000), y[n_rows:]]
    found = {
        "fits with a key factor": model.feature_importances_.any(),
        "log loss above guessing": -np.log(of_true_class * n_classes).mean(),
    }
    if evaluate:
        out = io.StringIO()
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(out):
            X.assign(y=y)[:n_rows].to_csv(f"{folder}/t.csv", index=False)
            with contextlib.redirect_stderr(io.StringIO()):
                assert cli.main(["evaluate", f"{folder}/t.csv", "--target", "y"]) == 0
        found["evaluations with a key factor"] = NO_KEY_FACTOR not in out.getvalue()
        found["evaluations that say better"] = "is better than" in out.getvalue()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--draws", type=int, default=6, help="of each shape; half are evaluated (6)"
    )
    seeds = range(parser.parse_args().draws)
    jobs = (delayed(one_table)(*shape, seed, seed % 2 == 0) for shape in SHAPES for seed in seeds)
    found = pd.DataFrame(Parallel(-1)(jobs)).astype(float)
    print(f"Mean log loss above guessing: {found.pop('log loss above guessing').mean():.3f}")
    for name, column in found.items():
        print(f"{name.capitalize()}: {column.sum():.0f} of {column.count()}")


if __name__ == "__main__":
    main()
