"""The parts of the benchmark that time wide tables and many classes."""

import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np

from bnc_ref import search
from bnc_tools import BNClassifier
from bnc_tools.classifier import encoding, estimator, factors, preparation, tuning
from experiments.benchmarks import workloads
from experiments.benchmarks.workloads import seconds


def wide() -> None:
    """Every column is informative. With gaps, a tenth of the cells are empty, in training and in
    the rows to explain. There they are summed out."""
    warnings.simplefilter("ignore", UserWarning)
    for title, share in (("without gaps", 0), ("with gaps", 0.1)):
        narrow, broad = (_times(n_columns, share) for n_columns in (40, 400))
        for what in narrow:
            print(f"{what}, 400 / 40 columns, {title}: {broad[what] / narrow[what]:.0f} ", end="")
            print(f"({broad[what]:.2f} / {narrow[what]:.3f} s)", flush=True)


def _times(n_columns: int, share_of_gaps: float) -> dict[str, float]:
    X, y = workloads.informative(2000, n_columns)
    X = np.where(np.random.default_rng(0).random(X.shape) < share_of_gaps, np.nan, X)
    repeats = 3 if n_columns < 100 else 1
    classifier = workloads.by_the_paper(max_candidates=8)
    by_eq_2 = BNClassifier("cll", tune=True, max_candidates=8)
    times = {
        "A whole fit by im_alpha": seconds(partial(classifier.fit, X, y), repeats),
        "A whole fit by cll, tuned": seconds(partial(by_eq_2.fit, X, y), repeats),
    }
    model = estimator.fitted_model(classifier)
    return times | {
        "Importances": seconds(workloads.importances(model, X, y), 3),
        "Explaining one row": seconds(partial(classifier.explain, X[:1], what_if=True), 3),
        "Explaining 100 rows": seconds(partial(classifier.explain, X[:100], what_if=True), repeats),
    }


def tuning_memory() -> None:
    """At the largest size: 2^17 rows x classes to judge by, and tables of 2^15 cells."""
    peaks = []
    for n in (10, 30):
        r = [16] * n + [10]
        data = np.random.default_rng(0).integers(r, size=(13_000, n + 1))
        graph = search.check_graph([*([*range(max(i - 2, 0), i), n] for i in range(n)), []])
        coded = encoding.encode(preparation.prepare(data[:, :-1], data[:, -1], None, None, []), 16)
        tracemalloc.start()
        judge = factors.Judge(coded, 0.5, seed=0)
        tuning.tune(judge, factors.of_graph(judge, graph, tune=True, links={}))
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    print(f"Tuning, for a further column: {(peaks[1] - peaks[0]) / 20:.1f} MB ", end="")
    print(f"({peaks[0]:.0f} MB at 10 columns, {peaks[1]:.0f} MB at 30)")


def letters(path: Path | None) -> None:
    """The file has no header, and the class first, as UCI's letter-recognition.data has."""
    from sklearn.ensemble import RandomForestClassifier
    from threadpoolctl import threadpool_limits

    table = np.loadtxt(path, str, delimiter=",") if path else workloads.letters()
    X = table[:, 1:].astype(int)
    y = table[:, 0]
    network = BNClassifier("cll", class_order="nominal", tune=True, decision="im")
    forest = RandomForestClassifier(200, random_state=0)
    with threadpool_limits(1):
        ours, theirs = (seconds(partial(model.fit, X, y), 2) for model in (network, forest))
        print(f"20,000 letters, cll / forest: {ours / theirs:.1f} ({ours:.1f} / {theirs:.1f} s)")
        for name, model in (("cll", network), ("forest", forest)):
            accuracy = model.fit(X[:16_000], y[:16_000]).score(X[16_000:], y[16_000:])
            print(f"  accuracy of {name} on the last 4,000, from the others: {accuracy:.3f}")
