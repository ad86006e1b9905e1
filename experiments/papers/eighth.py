"""A user's loss as an eighth learner and an eighth judge, beside the paper's seven."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bnc_tools.tables.arrays import Floats
from experiments.jobs.runner import Runner
from experiments.jobs.trial import Database
from experiments.jobs.user_loss import Loss, LossError
from experiments.papers import stats, tables, trials
from experiments.papers.study import Quantity, Study, sign
from experiments.papers.trials import SEVEN, STARTS

_OVERALL = "all databases, both starts"


@dataclass(frozen=True)
class Standings:
    """Eight learners on some databases. Each measure is both a learner and a judge.

    For each judge, `means` and `losses` have a row for each database and a column for each
    learner. Losses are the means, negated where higher is better.
    """

    study: Study
    means: dict[str, Floats]
    losses: dict[str, Floats]

    @property
    def names(self) -> list[str]:
        """The seven, and then the new one."""
        return list(self.means)


def compare(
    loss: Loss,
    artificial: Sequence[Database],
    real: Sequence[Database],
    runner: Runner,
    repeats: int,
) -> dict[str, Standings]:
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

    seven = runner.run(trials.HILL_CLIMBING, databases, repeats)
    own = runner.run_afresh(trials.by_loss(loss.name, loss), databases, repeats)
    results = Study(databases, seven).joined(own).results

    parts = {_OVERALL: _judged(Study(databases, results), STARTS, loss)}
    for kind, some in (("artificial", artificial), ("real", real)):
        for start in STARTS if some else ():
            parts[f"{kind} databases, from {start}"] = _judged(Study(some, results), [start], loss)
    return parts


def _judged(study: Study, starts: Sequence[str], loss: Loss) -> Standings:
    """Several starts are averaged, so that the tests count each database once."""
    judges: dict[str, Quantity] = {name: name for name in SEVEN}
    judges[loss.name] = loss
    means = {}
    losses = {}
    for name, judge in judges.items():
        by_start = [study.means(judge, [f"{s}/{learner}" for learner in judges]) for s in starts]
        means[name] = np.mean(by_start, axis=0)
        losses[name] = sign(judge) * means[name]
    return Standings(study, means, losses)


def as_json(parts: dict[str, Standings]) -> dict[str, object]:
    """The facts of all databases together, with those of the other parts under "parts"."""
    facts = {title: _facts(standings) for title, standings in parts.items()}
    overall = facts.pop(_OVERALL)
    return {"loss": parts[_OVERALL].names[-1], **overall, "parts": facts}


def _facts(standings: Standings) -> dict[str, object]:
    names = standings.names
    databases = [database.name for database in standings.study.databases]
    losses = standings.losses

    def by_learner(values: Floats) -> dict[str, float]:
        return dict(zip(names, values.tolist(), strict=True))

    def against_each(own: Floats) -> dict[str, object]:
        duels = [stats.wilcoxon(own[:, -1], other) for other in own.T[:-1]]
        return {name: duel._asdict() for name, duel in zip(names[:-1], duels, strict=True)}

    return {
        "databases": databases,
        "folds": standings.study.n_folds,
        "critical_difference": stats.critical_difference(len(databases), len(names)),
        "means": {judge: by_learner(own.mean(axis=0)) for judge, own in standings.means.items()},
        "mean_ranks": {judge: by_learner(stats.mean_ranks(own)) for judge, own in losses.items()},
        "friedman_p": {judge: stats.friedman_p(own) for judge, own in losses.items()},
        "nemenyi": {
            judge: [[names[i], names[j]] for i, j in stats.nemenyi(own)]
            for judge, own in losses.items()
        },
        "wilcoxon": {judge: against_each(own) for judge, own in losses.items()},
    }


def as_markdown(parts: dict[str, Standings]) -> str:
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
    for title, standings in parts.items():
        names = standings.names
        rows = []
        for judge, means in standings.means.items():
            better = "lower" if judge == own or sign(judge) > 0 else "higher"
            rows.append([judge, better, *(f"{mean:#.4g}" for mean in means.mean(axis=0))])
        blocks += [
            f"## {title.capitalize()}",
            str(standings.study),
            "### Means",
            tables.markdown(["judged by", "better", *names], rows),
            tables.tests(standings.losses, names, [(own, other) for other in SEVEN]),
        ]
    return "\n\n".join(blocks)
