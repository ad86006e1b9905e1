"""Speed and memory, as ratios within one run on one core. Needs Linux, BNC_DATA, Java and Weka."""

import argparse
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import bnc_ref
from bnc_ref import datasets, search
from bnc_tools import BNClassifier, cli, im_score
from experiments import data, tricks

WEKA = (
    "weka.classifiers.bayes.BayesNet -t {} -no-cv -D "
    "-Q weka.classifiers.bayes.net.search.global.HillClimber -- -P 100000 -R -S k-Fold-CV -Q "
    "-E weka.classifiers.bayes.net.estimate.SimpleEstimator -- -A 0.5"
)


def seconds(work: Callable[[], Any], repeats: int = 5) -> float:
    return min(timeit.repeat(work, "gc.enable()", number=1, repeat=repeats))


def sample(n_rows: int, n_variables: int = 20) -> Any:
    """Rows drawn from Fig. 7's network fitted to Database 14. Further variables are the features
    of other such rows, so they depend on each other and not on the class."""
    network = bnc_ref.fit(datasets.FIG_7, datasets.artificial(14), pseudocount=0.5)
    rng, blocks = np.random.default_rng(0), []
    for _ in range(n_variables // 19 + 1):
        rows = np.zeros((n_rows, 20), dtype=np.int64)
        for node in (0, 1, 2, 3, 4, 5, 7, 6, 8, 9, 10, 13, 14, 15, 16, 17, 19, 11, 12, 18):
            parents, u = rows[:, list(network.graph[node])], rng.random(n_rows)
            for state in range(network.cardinalities[node] - 1):
                u -= network.theta(node, np.column_stack([parents, np.full(n_rows, state)]))
                rows[:, node] += u > 0
        blocks.append(rows)
    features = np.hstack([block[:, :-1] for block in blocks])
    return np.column_stack([features[:, : n_variables - 1], blocks[0][:, -1]])


def weka(jar: str) -> None:
    data.folder("paper")
    database = next(d for d in data.artificial() if d.number == 3)
    states = [",".join(map(str, range(r))) for r in database.cardinalities]
    header = ["@relation r", *(f"@attribute x{i} {{{s}}}" for i, s in enumerate(states)), "@data"]
    with tempfile.TemporaryDirectory() as folder:
        arff = Path(folder) / "data.arff"
        np.savetxt(arff, database.rows, "%d", ",", header="\n".join(header), comments="")
        command = ["java", "-cp", jar, *(word.format(arff) for word in WEKA.split())]
        printed = subprocess.check_output(command, text=True)
    theirs = float(re.findall(r"build model: ([\d.]+)", printed)[0])
    learn = partial(bnc_ref.learn, database.rows, folds=np.arange(2000) // 200, pseudocount=0.5)
    acc, im, wrapper = (seconds(partial(learn, measure=m), 25) for m in ("acc", "im", "im_alpha"))
    print(f"Weka / learn: {theirs / acc:.0f} ({theirs:.1f} s / {acc:.3f} s)")
    print(f"Algorithm 1 / one IM search: {wrapper / im:.2f} ({wrapper:.3f} s / {im:.3f} s)")


def growth() -> None:
    each = []
    for n_rows in (2000, 20_000):
        learn = partial(bnc_ref.learn, sample(n_rows), measure="im")
        each.append(1e6 * seconds(learn, 3) / sum(step.n_scored for step in learn().trace))
    small, large = each
    print(f"A neighbour, 20,000 / 2,000 rows: {large / small:.1f} ({large:.0f} / {small:.0f} us)")


def width() -> None:
    each = []
    for n in (100, 300):
        elapsed, peak, candidates = _alone(_candidates, sample(2000, n))
        each.append(1e6 * elapsed / candidates)
    print(f"A candidate, 300 / 100 variables: {each[1] / each[0]:.2f} ", end="")
    print(f"({each[1]:.0f} / {each[0]:.0f} us), in {peak:.0f} MiB")


def _candidates(rows: Any) -> int:
    return sum(step.n_scored for step in bnc_ref.learn(rows, measure="im", folds=10).trace)


def tools() -> None:
    from sklearn.metrics import confusion_matrix

    rows, rng = sample(22_000, 31), np.random.default_rng(0)
    X, y = rows[:, :-1] + rng.normal(0, 0.3, (22_000, 30)), rows[:, -1]
    models = [BNClassifier(tune=tune) for tune in (False, True)]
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


def prediction() -> None:
    from sklearn.naive_bayes import CategoricalNB

    rows = sample(10**6)
    x, train = np.ascontiguousarray(rows[:, :-1]), rows[:2000]
    peer = seconds(partial(CategoricalNB().fit(train[:, :-1], train[:, -1]).predict, x))
    networks = {
        "naive Bayes": bnc_ref.fit(search.naive_bayes(20), train, pseudocount=1),
        "a learned graph": bnc_ref.learn(train).network,
    }
    for name, network in networks.items():
        ours = seconds(partial(network.predict, x))
        print(
            f"A million rows, {name} / CategoricalNB: {ours / peer:.2f} ({ours:.2f} / {peer:.2f} s)"
        )


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, float, Any]:
    began, result = time.perf_counter(), work(*arguments)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return time.perf_counter() - began, int(peak) / 1024, result if type(result) is int else None


def _alone(work: Callable[..., Any], *arguments: Any) -> tuple[float, float, Any]:
    """(seconds, peak MiB, the result if it is a number) of a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_timed, work, *arguments).result()


def memory() -> None:
    for shape in ((200_000, 20), (2000, 200)):
        elapsed, peak, _ = _alone(bnc_ref.learn, sample(*shape))
        print(f"learn, {shape[0]} x {shape[1]}: {peak:.0f} MiB ({elapsed:.0f} s)")


def fit() -> None:
    """Of the 20 features, every other one is noisy numbers, the rest are text; 2% are gaps."""
    times = []
    for n_rows in (10_000, 100_000):
        rows, rng = sample(n_rows, 21), np.random.default_rng(0)
        cells = np.array(["red", "green", "blue", "grey"], dtype=object)[rows]
        cells[:, :-1:2] = (rows[:, :-1:2] + rng.normal(0, 0.3, (n_rows, 10))).round(4)
        cells[:, :-1][rng.random((n_rows, 20)) < 0.02], cells[:, -1] = "", rows[:, -1]
        with tempfile.TemporaryDirectory() as folder:
            header = ",".join([*(f"x{i}" for i in range(20)), "y"])
            np.savetxt(f"{folder}/t.csv", cells, "%s", ",", header=header, comments="")
            words = ["fit", f"{folder}/t.csv", "--target", "y", "-o", f"{folder}/m.json"]
            elapsed, peak, _ = _alone(cli.main, words)
        times.append(elapsed)
        print(f"bnc fit, {n_rows} rows: {peak:.0f} MiB ({elapsed:.1f} s)")
    print(f"bnc fit, 100,000 / 10,000 rows: {times[1] / times[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help="weka tricks growth width prediction memory fit tools"
    )
    parser.add_argument("--weka", default="/usr/share/java/weka.jar", help="the jar (Debian's)")
    args = parser.parse_args()
    parts: dict[str, Callable[[], None]] = {"weka": partial(weka, args.weka)}
    parts["tricks"] = lambda: tricks.gains(sample(2000), sample(2000, 50))
    parts |= {part.__name__: part for part in (growth, width, prediction, memory, fit, tools)}
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # children inherit it
    for name in args.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
