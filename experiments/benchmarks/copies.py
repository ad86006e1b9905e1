"""Time two copies of the four modules on the same work, each in new processes, in turn."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.benchmarks.workloads import sample

ROOT = Path(__file__).parents[2]


class Work(NamedTuple):
    """An expression in `rows`, which are drawn from Fig. 7's network."""

    n_rows: int
    n_variables: int
    expression: str


WORK = {
    "learn": Work(2000, 20, "bnc_ref.learn(rows).graph"),
    "learn, 20,000 rows": Work(20_000, 20, "bnc_ref.learn(rows).graph"),
    "one IM search on 50 variables": Work(
        2000, 50, "bnc_ref.learn(rows, measure='im', folds=10).graph"
    ),
    "learn_abc_miner": Work(2000, 20, "bnc_ref.learn_abc_miner(rows, iterations=10).graph"),
    "predict 200,000 rows": Work(
        200_000, 20, "bnc_ref.fit(bnc_ref.datasets.FIG_7, rows[:2000]).predict(rows[:, :-1]).sum()"
    ),
}
_PROGRAM = """
import sys, time, numpy, bnc_ref
rows = numpy.load(sys.argv[1])
began = time.process_time()
answer = {}
print(time.process_time() - began, answer)
"""


class Times(NamedTuple):
    """The best time of each copy, in seconds."""

    first: float
    second: float

    @property
    def ratio(self) -> float:
        return self.first / self.second


def compare(first: Path, second: Path, name: str, repeats: int) -> Times:
    """It is an error if the two copies give different answers."""
    work = WORK[name]
    times: dict[Path, list[float]] = {first: [], second: []}
    answers = set()
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "rows.npy"
        np.save(table, sample(work.n_rows, work.n_variables))
        command = [sys.executable, "-c", _PROGRAM.format(work.expression), str(table)]
        for folder in [first, second] * repeats:
            printed = subprocess.check_output(command, cwd=folder, text=True)
            seconds, answer = printed.split(maxsplit=1)
            times[folder].append(float(seconds))
            answers.add(answer)
    if len(answers) > 1:
        raise ValueError(f"{name}: the two copies give different answers: {answers}")
    return Times(min(times[first]), min(times[second]))
