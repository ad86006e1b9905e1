"""Both papers' experiments. Writes tables.md and the pictures; run it again to resume."""

import argparse
import os
import time
from pathlib import Path

from experiments import data, figures, rare, rivals, tables, trials
from experiments.jobs import Runner
from experiments.tables import Study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few small databases, one repeat")
    parser.add_argument("--out", type=Path, default=Path("results"), help="the folder (results)")
    parser.add_argument("--jobs", type=int, default=-1, help="processes (one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    args = parser.parse_args()
    try:
        reproduce(Runner(args.out, args.jobs, args.scheduler), args.quick)
    except KeyboardInterrupt:
        raise SystemExit("Interrupted. Finished jobs are kept; run it again to go on.") from None


def reproduce(runner: Runner, quick: bool) -> None:
    artificial, real = data.artificial(), data.real() if os.environ.get("BNC_DATA") else []
    many, few = (1, 1) if quick else (10, 2)  # repeats: the paper's, and for the dearer learners
    if quick:
        artificial = [d for d in artificial if d.number in (9, 21)]
        real = [d for d in real if d.name in ("cleve", "corral", "glass2")]
    own = [d for d in real if d.name in data.OWN_PROBLEMS]
    uci = [d for d in real if d.name not in data.OWN_PROBLEMS]
    runner.folder.mkdir(parents=True, exist_ok=True)
    figures.section_5(runner.folder / "section_5.png")

    began = time.monotonic()
    first = Study(artificial, runner.run(trials.hill_climbing, artificial, many))
    print(f"Sect. 6.1 took {(time.monotonic() - began) / 60:.1f} minutes in this run.", flush=True)
    figures.minority(first, runner.folder / "minority.png")
    parts = {"Sect. 6.1": tables.hill_climbing(first, "empty", tables.ARTIFICIAL_TABLES)}

    def with_rivals(study: Study) -> Study:
        for trial in (rivals.rivals, rivals.estimator):
            study = study.joined(runner.run(trial, study.databases, few))
        return study

    if real:
        second = Study(real, runner.run(trials.hill_climbing, real, many))
        parts["Sect. 6.2"] = tables.hill_climbing(second, "naive_bayes", tables.REAL_TABLES)
    parts["Sect. 6.3, artificial databases"] = tables.rivals(with_rivals(first), 33)
    if real:
        second = with_rivals(second)
        parts["Sect. 6.3, real databases"] = tables.rivals(second, 34)
    if own:
        tuned = Study(own, runner.run(rivals.tuned_estimator, own, few))
        parts["Sect. 6.3, rare classes"] = rare.classes(tuned.joined(second.results))
    databases = uci or artificial[: 1 if quick else 2]
    ants = Study(databases, runner.run(trials.ant_colonies, databases, few))
    parts["ABC-Miner"] = tables.ant_colonies(ants.joined((second if real else first).results))

    source = (
        "the authors' data" if real else "generated databases, whose tables are not the authors'"
    )
    text = (
        f"# Tables\n\nWritten by `make reproduce`, on {source}.\nColumns are learners; "
        "a measure's name stands for the network learned by it. The paper's value is in\n"
        "brackets, and its mean is over the same databases.\n"
    ) + "".join(f"\n## {title}\n\n{body}\n" for title, body in parts.items())
    (runner.folder / "tables.md").write_text(text, "utf-8")
    print(f"Wrote {runner.folder / 'tables.md'} and the pictures beside it.")


if __name__ == "__main__":
    main()
