"""The paper's protocol with `learn`'s defaults on the 14 UCI sets, beside Table 24."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from bnc_ref import measures
from experiments.jobs.runner import Runner
from experiments.papers import data, trials
from experiments.papers.tables import PRINTED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10, help="of 5-fold cross-validation")
    repeats, databases = parser.parse_args().repeats, data.uci()
    with tempfile.TemporaryDirectory() as folder:
        results = Runner(Path(folder)).run(trials.DEFAULTS, databases, repeats)
    rows = {
        d.name: [
            100 * measures.acc([fold["im_alpha"].confusion for fold in results[d.name]]).mean(),
            PRINTED["24"][str(d.number)][trials.SEVEN.index("im_alpha")],
        ]
        for d in databases
    }
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print(f"{'accuracy, %':14}{'ours':>8}{'Table 24':>10}")
    for name, (ours, paper) in rows.items():
        print(f"{name:14}{ours:8.2f}{paper:10.2f}")


if __name__ == "__main__":
    main()
