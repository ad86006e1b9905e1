"""Set a loss of your own beside the paper's seven measures, by the protocol of Sect. 6.1 and 6.2.

It prints the comparison, and saves it in the folder. Run it again to resume.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments import data, jobs, stats, tables, trials
from experiments.data import Database
from experiments.tables import Quantity, Study
from experiments.trials import SEVEN, STARTS
from experiments.user_loss import Loss, LossError

_QUICK = (1, 2, 3, 9, 10, 17, 19, 21)  # of Table 14: few and many rows, classes and rare classes
_OVERALL = "all databases, both starts"


@dataclass(frozen=True)
class Comparison:
    """Eight learners on some databases. Each measure is both a learner and a judge.

    For each judge, `means` and `losses` have a row for each database and a column for each
    learner. Losses are the means, negated where higher is better.
    """

    study: Study
    means: dict[str, Any]
    losses: dict[str, Any]

    @property
    def names(self) -> list[str]:
        """The seven, and then the new one."""
        return list(self.means)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m experiments.compare", description=__doc__)
    parser.add_argument(
        "--loss",
        metavar="FILE.py:NAME",
        required=True,
        help="a function of one confusion matrix, whose rows are predicted; lower is better",
    )
    parser.add_argument("--json", action="store_true", help="JSON instead of Markdown")
    jobs.add_arguments(parser)
    args = parser.parse_args(argv)

    with jobs.plain_errors(parser, LossError):
        loss = Loss.named(args.loss)
        artificial, real = data.protocol(_QUICK if args.quick else None)
        runner = jobs.Runner(args.out, args.jobs, args.scheduler)
        parts = compare(loss, artificial, real, runner, repeats=1 if args.quick else 10)
        text = json.dumps(as_json(parts), indent=1) if args.json else as_markdown(parts)
        stem = f"compare-{loss.name}{'-quick' if args.quick else ''}"
        file = args.out / f"{stem}.{'json' if args.json else 'md'}"
        file.write_text(f"{text}\n", "utf-8")
    print(text)
    print(f"Wrote {file}.", file=sys.stderr)


def compare(
    loss: Loss,
    artificial: Sequence[Database],
    real: Sequence[Database],
    runner: jobs.Runner,
    repeats: int,
) -> dict[str, Comparison]:
    """First all databases together, and then each kind from each start, as the paper has them."""
    if loss.name in SEVEN:
        raise LossError(f"{loss.name} is one of the paper's seven; give your loss another name")
    databases = [*artificial, *real]
    if loss.seems_upside_down():
        print(
            f"Warning: {loss.name} is higher for a perfect classifier than for one with errors. "
            "A loss is minimised, so negate a measure for which higher is better.",
            file=sys.stderr,
        )

    own = runner.run(trials.by_loss(loss.name, loss), databases, repeats)
    seven = runner.run(trials.hill_climbing, databases, repeats)
    results = Study(databases, seven).joined(own).results

    parts = {_OVERALL: _judged(Study(databases, results), STARTS, loss)}
    for kind, some in (("artificial", artificial), ("real", real)):
        for start in STARTS if some else ():
            parts[f"{kind} databases, from {start}"] = _judged(Study(some, results), [start], loss)
    return parts


def _judged(study: Study, starts: Sequence[str], loss: Loss) -> Comparison:
    """Several starts are averaged, so that the tests count each database once."""
    judges: dict[str, Quantity] = {name: name for name in SEVEN}
    judges[loss.name] = loss
    means = {}
    losses = {}
    for name, judge in judges.items():
        by_start = [study.means(judge, [f"{s}/{learner}" for learner in judges]) for s in starts]
        means[name] = np.mean(by_start, axis=0)
        losses[name] = tables.sign(judge) * means[name]
    return Comparison(study, means, losses)


def as_json(parts: dict[str, Comparison]) -> dict[str, Any]:
    """The facts of all databases together, with those of the other parts under "parts"."""
    facts = {title: _facts(comparison) for title, comparison in parts.items()}
    overall = facts.pop(_OVERALL)
    return {"loss": parts[_OVERALL].names[-1], **overall, "parts": facts}


def _facts(comparison: Comparison) -> dict[str, Any]:
    names = comparison.names
    databases = [database.name for database in comparison.study.databases]
    facts: dict[str, Any] = {
        "databases": databases,
        "folds": comparison.study.n_folds,
        "critical_difference": stats.critical_difference(len(databases), len(names)),
    }
    for judge, losses in comparison.losses.items():
        wilcoxon = {}
        for k, other in enumerate(names[:-1]):
            won, lost, p = stats.wilcoxon(losses[:, -1], losses[:, k])
            wilcoxon[other] = {"won": won, "lost": lost, "p": p}
        of_judge = {
            "means": dict(zip(names, comparison.means[judge].mean(axis=0).tolist(), strict=True)),
            "mean_ranks": dict(zip(names, stats.mean_ranks(losses).tolist(), strict=True)),
            "friedman_p": stats.friedman_p(losses),
            "nemenyi": [[names[i], names[j]] for i, j in stats.nemenyi(losses)],
            "wilcoxon": wilcoxon,
        }
        for key, value in of_judge.items():
            facts.setdefault(key, {})[judge] = value
    return facts


def as_markdown(parts: dict[str, Comparison]) -> str:
    overall = parts[_OVERALL]
    own = overall.names[-1]
    databases = ", ".join(database.name for database in overall.study.databases)
    blocks = [
        f"# `{own}` beside the paper's seven measures",
        "Written by `python -m experiments.compare`. A column is the network learned by that "
        "measure, and a row is the measure that judges it on the test folds. Accuracy is in "
        "percent. MI, IM and IM_alpha are in bits, and IM_alpha is taken at the alpha that "
        "Algorithm 1 chose on each fold.",
        "The tests take the databases to be independent, though the artificial ones share one "
        "graph. Wilcoxon's p is not corrected for the number of comparisons. With few databases, "
        "the tests miss all but large differences.",
        f"The databases are {databases}.",
    ]
    for title, comparison in parts.items():
        names = comparison.names
        rows = []
        for judge, means in comparison.means.items():
            better = "lower" if judge == own or tables.sign(judge) > 0 else "higher"
            rows.append([judge, better, *(f"{mean:#.4g}" for mean in means.mean(axis=0))])
        blocks += [
            f"## {title.capitalize()}",
            str(comparison.study),
            "### Means",
            tables.markdown(["judged by", "better", *names], rows),
            tables.tests(comparison.losses, names, [(own, other) for other in SEVEN]),
        ]
    return "\n\n".join(blocks)


if __name__ == "__main__":
    main()
