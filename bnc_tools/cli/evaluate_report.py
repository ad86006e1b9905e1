"""The report of `bnc evaluate`, in words and as JSON."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from bnc_tools.classifier.export import HIDING, columns
from bnc_tools.classifier.variables import distinct
from bnc_tools.cli import report, verdicts
from bnc_tools.cli.report import Facts
from bnc_tools.evaluation.results import Comparison, Evaluation, KeyFactor

NO_KEY_FACTOR = "No column is clearly a key factor."
_UNTUNED = "The tables are not tuned. --tune usually gives a better IM and log loss."


@dataclass(frozen=True)
class Setup:
    """How the evaluation was made, and what to beware of. Each field is a key of the JSON."""

    folds: int | None
    test: str | None
    training_rows: int | None
    group: str | None
    groups: int | None
    target: str
    tuned: bool
    decision: str
    settings: str
    warnings: list[str]


def facts(found: Evaluation, setup: Setup) -> Facts:
    comparison = found.comparison

    def of_learner(name: str) -> Facts:
        own = {"log_loss": found.log_loss[name], "auc": found.auc[name]}
        return {**report.facts(comparison, name), **own}

    return {
        "results": {
            name: of_learner(name) | {"key_factors": list(map(asdict, found.key_factors[name]))}
            for name in comparison.models
        },
        "differences": list(map(asdict, comparison.differences)),
        "baselines": {name: of_learner(name) for name in comparison.baselines},
        **asdict(setup),
    }


def heading(n_rows: int, setup: Setup) -> list[str]:
    """What was predicted, how it was tested, and by what model."""
    rows = f"{n_rows} rows"
    if setup.group is not None:
        rows += f" in {setup.groups} group{'s' * (setup.groups != 1)} by {_name(setup.group)}"
    if setup.test is None:
        rows += f", {setup.folds}-fold cross-validation"
    else:
        rows += f" of {_name(setup.test)}, after learning from {setup.training_rows} others"
    tables = "tuned" if setup.tuned else "not tuned"
    settings = f"Tables: {tables}. Decision rule: {_name(setup.decision)}."
    return [
        f"{rows}. Target: {_name(setup.target)}.",
        f"{settings} Settings: {_name(setup.settings)}",
    ]


def text(found: Evaluation, setup: Setup, doubted: Collection[str]) -> str:
    """The models that are `doubted` may have other labels than the true ones."""
    comparison = found.comparison
    titles = {name: f"by {name}" for name in comparison.models}
    titles |= verdicts.baseline_titles(comparison)
    summaries = {title: comparison.summaries[name] for name, title in titles.items()}
    table = [["", "IM", "95% interval", "accuracy", "log loss", "AUC"]]
    for name, title in titles.items():
        own = comparison.summaries[name].measures
        interval = report.between(comparison.im_intervals[name])
        others = map(report.number, (own["acc"], found.log_loss[name], found.auc[name]))
        table.append([title, report.number(own["im"]), interval, *others])
    sentences = verdicts.sentences(comparison, titles, doubted)
    draws = "groups" if setup.groups else "rows"
    parts = [
        "\n".join(heading(comparison.n_rows, setup)),
        "\n".join([f"Lower IM is better. The {draws} are taken to be independent.", *sentences]),
        "\n".join([*setup.warnings, *([] if setup.tuned else [_UNTUNED])]),
        columns(table),
    ]
    for name in comparison.models:
        matrix = report.matrix(comparison.summaries[name], comparison.classes)
        parts.append(f"{titles[name]}\n{matrix}")
        parts.append(_key_factors(found.key_factors[name][:10], setup.folds))
    parts.append(report.all_measures(summaries, comparison.ordinal, comparison.alpha))
    return "\n\n".join(filter(None, parts))


def of_neglected(comparison: Comparison, decision: str) -> list[str]:
    """A warning for each class that a model almost never predicts."""
    found = []
    for name in comparison.models:
        summary = comparison.summaries[name]
        by = f"By {name}, the" if len(comparison.models) > 1 else "The"
        for k in summary.neglected():
            found.append(
                f"{by} class {report.names(comparison.classes)[k]} is almost never predicted: "
                f"{summary.confusion[k, k]} of its {summary.confusion[:, k].sum()} rows are found."
            )
    if found and decision != "balanced":
        found.append("--decision balanced finds more such rows, at a cost in IM and precision.")
    return found


def mattered(factor: KeyFactor, n_folds: int | None) -> str:
    if n_folds is None:
        return "yes" if factor.folds_mattered else "no"
    return f"{factor.folds_mattered} of {n_folds}"


def where_it_mattered(n_folds: int | None) -> str:
    return "mattered on the test rows" if n_folds is None else "folds where it mattered"


def _key_factors(factors: list[KeyFactor], n_folds: int | None) -> str:
    rows = [[_name(f.column), f"{f.importance:.4f}", mattered(f, n_folds)] for f in factors]
    header = ["key factor", "nats", where_it_mattered(n_folds)]
    return columns([header, *rows], "<", "  ") if rows else f"  {NO_KEY_FACTOR} {HIDING}"


def _name(text: str) -> str:
    return distinct([text])[0]
