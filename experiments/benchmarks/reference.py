"""The parts of the benchmark that time the four modules."""

import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import bnc_ref
from bnc_ref import measures, search
from bnc_tools.tables.arrays import Ints
from experiments.benchmarks.workloads import alone, sample, seconds
from experiments.papers import data

WEKA = (
    "weka.classifiers.bayes.BayesNet -t {} -no-cv -D "
    "-Q weka.classifiers.bayes.net.search.global.HillClimber -- -P 100000 -R -S k-Fold-CV -Q "
    "-E weka.classifiers.bayes.net.estimate.SimpleEstimator -- -A 0.5"
)


def weka(jar: str) -> None:
    (database,) = data.load("artificial_03")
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


def public() -> None:
    rows = sample(2000)

    def climb() -> search.Graph:
        scorer = bnc_ref.Scorer(rows, folds=4)
        return search.hill_climb(
            search.naive_bayes(20),
            lambda graphs: measures.im(scorer.confusions(graphs)),
            score_moves=lambda graph, moves: measures.im(scorer.after(graph, moves)),
            neighborhood=search.candidates,
        ).graph

    learn = partial(bnc_ref.learn, rows, measure="im")
    if climb() != learn().graph:
        raise ValueError("the two climbs end at different graphs")
    own, ours = seconds(climb, 10), seconds(learn, 10)
    print(f"A climb from public names / learn: {own / ours:.2f} ({own:.3f} / {ours:.3f} s)")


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
        run = alone(_candidates, sample(2000, n))
        each.append(1e6 * run.seconds / run.result)
    print(f"A candidate, 300 / 100 variables: {each[1] / each[0]:.2f} ", end="")
    print(f"({each[1]:.0f} / {each[0]:.0f} us), in {run.peak:.0f} MiB")


def _candidates(rows: Ints) -> int:
    return sum(step.n_scored for step in bnc_ref.learn(rows, measure="im", folds=10).trace)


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


def one_row() -> None:
    """A network's first prediction sorts its counts. The times are those of later ones."""
    from sklearn.naive_bayes import CategoricalNB

    rows = sample(200_000)
    x, train = rows[:1, :-1], rows[:2000]
    peer = seconds(partial(CategoricalNB().fit(train[:, :-1], train[:, -1]).predict, x), 200)
    ours = seconds(partial(bnc_ref.fit(search.naive_bayes(20), train).predict, x), 200)
    print(f"One row, naive Bayes / CategoricalNB: {ours / peer:.2f} ", end="")
    print(f"({1000 * ours:.2f} / {1000 * peer:.2f} ms)")

    wide = [[*range(max(0, i - 9), i), 19] for i in range(19)] + [[]]  # so that few rows agree
    small, large = (seconds(partial(bnc_ref.fit(wide, r).predict, x), 200) for r in (train, rows))
    print(f"One row, a model of 200,000 / 2,000 rows: {large / small:.2f} ", end="")
    print(f"({1000 * large:.2f} / {1000 * small:.2f} ms)")


def memory() -> None:
    for shape in ((200_000, 20), (2000, 200)):
        run = alone(bnc_ref.learn, sample(*shape))
        print(f"learn, {shape[0]} x {shape[1]}: {run.peak:.0f} MiB ({run.seconds:.0f} s)")


PARTS = (public, growth, width, prediction, one_row, memory)
