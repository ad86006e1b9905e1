"""The parts of the benchmark that time the estimator and the command line."""

import os
import tempfile
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np

import bnc_ref
from bnc_tools import BNClassifier, cli, im_score
from bnc_tools.classifier import estimator, structure
from bnc_tools.tables import files, guessing
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.columns import Dialect
from experiments.benchmarks import workloads
from experiments.benchmarks.workloads import alone, by_the_paper, sample, seconds, write_table
from experiments.papers import data


def _read(path: str) -> None:
    """From a file to the value of each of its cells."""
    columns = files.read(path, files.load(path), Dialect()).columns.values()
    guessing.typed(columns)


def reading() -> None:
    """100,000 rows. With more decimals, fewer cells repeat."""
    import pandas

    for decimals in (1, 4, 8):
        with tempfile.TemporaryDirectory() as folder:
            write_table(path := f"{folder}/t.csv", 100_000, decimals)
            ours, peer = (seconds(partial(read, path), 3) for read in (_read, pandas.read_csv))
            tracemalloc.start()
            _read(path)
            memory = tracemalloc.get_traced_memory()[1] / os.path.getsize(path)
            tracemalloc.stop()
        print(f"Reading numbers of {decimals} decimals, time / pandas': {ours / peer:.0f} ", end="")
        print(f"({ours:.2f} / {peer:.2f} s); memory / the file's size: {memory:.0f}")


def fit() -> None:
    times = []
    for n_rows in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            write_table(f"{folder}/t.csv", n_rows)
            words = ["fit", f"{folder}/t.csv", "--target", "y", "-o", f"{folder}/m.json"]
            run = alone(cli.main, words)
        times.append(run.seconds)
        print(f"bnc fit, {n_rows} rows: {run.peak:.0f} MiB ({run.seconds:.1f} s)")
    print(f"bnc fit, 100,000 / 10,000 rows: {times[1] / times[0]:.1f}")


def durations() -> None:
    """What a user waits for with the estimator's defaults, beside scikit-learn's boosting."""
    from sklearn.datasets import make_classification
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    coded = {f"2,000 x {n}, 4 classes": sample(2000, n + 1) for n in (20, 100, 200)}
    coded["20,000 x 16, 26 classes"] = np.roll(workloads.letters(), -1, axis=1)
    tables = {name: (rows[:, :-1], rows[:, -1]) for name, rows in coded.items()}
    for m in (2, 4):
        own = make_classification(
            2000, 200, n_informative=20, n_redundant=20, n_classes=m, random_state=0
        )
        tables[f"2,000 x 200 measurements, {m} classes"] = own
    for name, table in tables.items():
        with threadpool_limits(1):
            models = BNClassifier(), HistGradientBoostingClassifier(random_state=0)
            ours, peer = (seconds(partial(model.fit, *table), 2) for model in models)
        print(f"A default fit / boosting, {name}: {ours / peer:.1f} ({ours:.1f} / {peer:.1f} s)")


def tools() -> None:
    from sklearn.metrics import confusion_matrix

    rows, rng = sample(22_000, 31), np.random.default_rng(0)
    X, y = rows[:, :-1] + rng.normal(0, 0.3, (22_000, 30)), rows[:, -1]
    models = [by_the_paper(tune=tune) for tune in (False, True)]
    plain, tuned = (seconds(partial(model.fit, X[:2000, :19], y[:2000]), 1) for model in models)
    print(f"fit, tuned / not: {tuned / plain:.2f} ({tuned:.1f} / {plain:.1f} s)")
    plain, tuned = (seconds(partial(model.predict, X[2000:, :19]), 3) for model in models)
    print(f"predict, tuned / not: {tuned / plain:.2f} ({tuned:.2f} / {plain:.2f} s)")
    for labels in (np.arange(4), np.array(["none", "mild", "severe", "fatal"])):
        true, predicted = rng.choice(labels, (2, 10**6))
        ours, peer = (
            seconds(partial(f, true, predicted, labels=labels), 3)
            for f in (im_score, confusion_matrix)
        )
        print(f"im_score / confusion_matrix, labels such as {labels[1]}: {ours / peer:.2f}")


def bic() -> None:
    """Few rows of coin flips give BIC many arcs to find."""
    times = []
    for n in (50, 100, 200):
        rows = np.random.default_rng(0).integers(2, size=(50, n + 1))
        rules = structure.Rules([f"x{i}" for i in range(n + 1)], [], [], None)
        empty = bnc_ref.search.empty_graph(n + 1)
        start = partial(structure.by_bic, empty, rows, [2] * (n + 1), rules)
        times.append(seconds(start, 3))
    a, b, c = times
    print(f"The BIC start, 100 / 50 and 200 / 100 columns: {b / a:.1f}, {c / b:.1f} ", end="")
    print(f"({a:.2f}, {b:.2f}, {c:.2f} s)")


def gaps() -> None:
    rows = sample(22_000, 31)
    X, y = rows[:, :-1].astype(float), rows[:, -1]
    holed = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    for start in ("naive_bayes", "tan"):
        predict = partial(by_the_paper(start=start).fit(X[:2000], y[:2000]).predict, what_if=True)
        slow, fast = (seconds(partial(predict, table[2000:])) for table in (holed, X))
        print(f"predict from the start {start}, 10% gaps / none: {slow / fast:.0f} ", end="")
        print(f"({slow:.2f} / {fast:.3f} s)")


def importances() -> None:
    for n_towns, m in ((10_000, 4), (12_000, 100)):
        X, y = workloads.towns(n_towns, m)
        model = estimator.fitted_model(by_the_paper(measure="im", start="naive_bayes").fit(X, y))
        rows = workloads.training_codes(model, X, y)
        search = seconds(partial(bnc_ref.learn, rows, measure="im", folds=10, pseudocount=0.5), 2)
        own = seconds(workloads.importances(model, X, y), 2)
        print(f"Importances / one search, {n_towns} towns and {m} classes: ", end="")
        print(f"{own / search:.2f} ({own:.2f} / {search:.2f} s)")


def candidates() -> None:
    """The growth of max_candidates=8, and its IM on held-out rows."""
    times = {}
    for n, limits in ((40, (8, None)), (100, (8, None)), (400, (8,))):
        rows = sample(22_000, n + 1)
        for k in limits:
            times[n, k], im = _fit_and_test(k, rows[:2000], rows[2000:])
            print(f"max_candidates={k}, {n} columns: IM {im:.3f} ({times[n, k]:.1f} s)")
    print(f"max_candidates=8, 400 / 40 columns: {times[400, 8] / times[40, 8]:.0f}")
    if os.environ.get("BNC_DATA"):
        wide = [d for d in data.real() if len(d.cardinalities) > 10]  # where 8 is a limit
        splits = [database.split(0, fold) for database in wide for fold in range(5)]
        for k in (8, None):
            found = [_fit_and_test(k, split.train, split.test)[1] for split in splits]
            print(f"max_candidates={k}, {len(wide)} real databases: IM {np.mean(found):.3f}")


def _fit_and_test(k: int | None, train: Ints, test: Ints) -> tuple[float, float]:
    labels, began = range(max(train[:, -1].max(), test[:, -1].max()) + 1), time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # constant columns, and unseen values
        model = by_the_paper(max_candidates=k).fit(train[:, :-1], train[:, -1])
        elapsed = time.perf_counter() - began
        return elapsed, im_score(test[:, -1], model.predict(test[:, :-1]), labels=labels)


PARTS = (reading, fit, durations, tools, bic, gaps, importances, candidates)
