"""Both papers' experiments. Writes tables.md and the pictures; run it again to resume."""

import argparse
import time

from experiments.jobs import options
from experiments.jobs.runner import Runner
from experiments.papers import data, figures, rare, rivals, tables, toolkit, trends, trials
from experiments.papers.study import Study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    options.add(parser)
    args = parser.parse_args()
    with options.plain_errors(parser):
        reproduce(Runner(args.out, args.jobs, args.scheduler), args.quick)


def reproduce(runner: Runner, quick: bool) -> None:
    artificial, real = data.protocol((9, 21) if quick else None)
    repeats = 1 if quick else 10  # as in the paper
    few = 1 if quick else 2  # for the learners that cost more
    own = [d for d in real if d.name in data.OWN_PROBLEMS]
    uci = [d for d in real if d.name not in data.OWN_PROBLEMS]
    runner.folder.mkdir(parents=True, exist_ok=True)
    figures.section_5(runner.folder / "section_5.png")

    began = time.monotonic()
    first = Study(artificial, runner.run(trials.HILL_CLIMBING, artificial, repeats))
    print(f"Sect. 6.1 took {(time.monotonic() - began) / 60:.1f} minutes in this run.", flush=True)
    figures.minority(first, runner.folder / "minority.png")
    figures.fig_9(first, runner.folder / "fig_9.png")
    parts = {"Sect. 6.1": tables.hill_climbing(first, "empty", tables.ARTIFICIAL_TABLES)}
    parts["Sect. 6.1, Figs. 8 to 10"] = trends.artificial(first)
    for database in artificial:
        if database.number == 22:
            parts["Sect. 6.1, Table 22"] = rare.table_22(first, database)

    def with_rivals(study: Study) -> Study:
        for trial in (rivals.RIVALS, toolkit.ESTIMATOR):
            study = study.joined(runner.run(trial, study.databases, few))
        return study

    if real:
        second = Study(real, runner.run(trials.HILL_CLIMBING, real, repeats))
        parts["Sect. 6.2"] = tables.hill_climbing(second, "naive_bayes", tables.REAL_TABLES)
        parts["Sect. 6.2, Figs. 11 and 12"] = trends.real(second)
    parts["Sect. 6.3, artificial databases"] = tables.rivals(with_rivals(first), 33)
    if real:
        second = with_rivals(second)
        parts["Sect. 6.3, real databases"] = tables.rivals(second, 34)
    if own:
        tuned = Study(own, runner.run(toolkit.TUNED_ESTIMATOR, own, few))
        parts["Sect. 6.3, rare classes"] = rare.classes(tuned.joined(second.results))
    databases = uci or artificial[: 1 if quick else 2]
    ants = Study(databases, runner.run(trials.ANT_COLONIES, databases, few))
    parts["ABC-Miner"] = tables.ant_colonies(ants.joined((second if real else first).results))

    source = (
        "the authors' data" if real else "generated databases, whose tables are not the authors'"
    )
    text = (
        f"# Tables\n\nWritten by `make reproduce`, on {source}.\nColumns are learners; "
        "a measure's name stands for the network learned by it. The paper's value is in\n"
        "brackets. In a row of means, it is the mean that we took of its rows for the same\n"
        "databases, which need not be the average that it prints.\n"
    ) + "".join(f"\n## {title}\n\n{body}\n" for title, body in parts.items())
    (runner.folder / "tables.md").write_text(text, "utf-8")
    print(f"Wrote {runner.folder / 'tables.md'} and the pictures beside it.")


if __name__ == "__main__":
    main()
