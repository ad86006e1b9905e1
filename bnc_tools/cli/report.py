"""The reports of `bnc evaluate`, `score` and `demo`, in words and as JSON.
Their verdicts are no surer than their evidence."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import TypeAlias

from bnc_ref import measures
from bnc_tools.classifier.export import repeated
from bnc_tools.cli.terminal import note
from bnc_tools.evaluation.intervals import Interval
from bnc_tools.evaluation.results import Comparison, Difference, Evaluation, KeyFactor, Summary
from bnc_tools.tables import labels, pairing, values
from bnc_tools.tables.labels import Label
from bnc_tools.tables.printing import aligned, distinct

Facts: TypeAlias = dict[str, object]  # a JSON object

NO_KEY_FACTOR = "No column is clearly a key factor."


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


# Whole reports


def evaluation_facts(found: Evaluation, setup: Setup) -> Facts:
    comparison = found.comparison

    def of_learner(name: str) -> Facts:
        own = {"log_loss": found.log_loss[name], "auc": found.auc[name]}
        return {**_facts(comparison, name), **own}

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
    elif setup.groups:
        rows += f" in {setup.groups} groups of copies"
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


def evaluation_text(found: Evaluation, setup: Setup, doubted: Collection[str]) -> str:
    """The models that are `doubted` have a warning that a gain is none."""
    comparison = found.comparison
    titles = {name: f"by {name}" for name in comparison.models}
    titles |= _baseline_titles(comparison)
    summaries = {title: comparison.summaries[name] for name, title in titles.items()}
    table = [["", "IM", "95% interval", "accuracy", "log loss", "AUC"]]
    for name, title in titles.items():
        own = comparison.summaries[name].measures
        interval = _between(comparison.im_intervals[name])
        others = map(number, (own["acc"], found.log_loss[name], found.auc[name]))
        table.append([title, number(own["im"]), interval, *others])
    sentences = _sentences(comparison, titles, doubted)
    draws = "groups" if setup.groups else "rows"
    parts = [
        "\n".join(heading(comparison.n_rows, setup)),
        "\n".join([f"Lower IM is better. The {draws} are taken to be independent.", *sentences]),
        "\n".join(setup.warnings),
        aligned(table),
    ]
    for name in comparison.models:
        confusion = matrix(comparison.summaries[name], comparison.classes)
        parts.append(f"{titles[name]}\n{confusion}")
        parts.append(_key_factors(found.key_factors[name][:10], setup.folds))
    parts.append(all_measures(summaries, comparison.ordinal, comparison.alpha))
    return "\n\n".join(filter(None, parts))


def score_facts(comparison: Comparison, warnings: list[str]) -> Facts:
    return _facts(comparison, "predicted") | {
        "baselines": {name: _facts(comparison, name) for name in comparison.baselines},
        "differences": list(map(asdict, comparison.differences)),
        "warnings": warnings,
    }


def score_text(comparison: Comparison, warnings: list[str]) -> str:
    own = comparison.summaries["predicted"]
    baselines = _baseline_titles(comparison)
    titles = {"predicted": "of the predictions", **baselines}
    im = number(own.measures["im"])
    interval = _between(comparison.im_intervals["predicted"])
    lead = [
        "Lower IM is better. The rows are taken to be independent.",
        f"IM, with its 95% interval, is {im} ({interval}).",
        *_sentences(comparison, titles, doubted=comparison.models if warnings else ()),
        *warnings,
    ]
    summaries = {"value": own} | {t: comparison.summaries[name] for name, t in baselines.items()}
    parts = [
        f"{comparison.n_rows} rows",
        "\n".join(lead),
        f"value\n{matrix(own, comparison.classes)}",
        all_measures(summaries, comparison.ordinal, comparison.alpha),
    ]
    return "\n\n".join(parts)


def print_json(comparison: Comparison, more: Facts, asked_for_nominal: bool) -> None:
    if not comparison.ordinal and not asked_for_nominal:
        note(labels.NOMINAL)
    first = {
        "classes": comparison.classes,
        "ordinal": comparison.ordinal,
        "alpha": comparison.alpha,
        "rows": comparison.n_rows,
    }
    print(json.dumps(first | more))


# Verdicts


def _baseline_titles(comparison: Comparison) -> dict[str, str]:
    """The titles of the baselines to show. The best constant has none if it is the largest
    class."""
    titles = {
        name: name.replace("_", " ").replace("bayes", "Bayes") for name in comparison.baselines
    }
    if comparison.answer_of("best_constant") == comparison.answer_of("largest_class"):
        del titles["best_constant"]
    return titles


def _sentences(
    comparison: Comparison, titles: dict[str, str], doubted: Collection[str]
) -> list[str]:
    """The verdicts on the learners that have titles. A `doubted` one is never called better."""
    named = names(comparison.classes)
    best = named[comparison.answer_of("best_constant")]
    largest = named[comparison.answer_of("largest_class")]
    if "best_constant" in titles:
        first = f"The best constant answer is {best}, and the largest class is {largest}."
    else:
        first = f"The best constant answer is the largest class, {largest}."
    shown = [gap for gap in comparison.differences if gap.minus in titles]
    return [first, *(_sentence(gap, comparison, titles, gap.of in doubted) for gap in shown)]


def _sentence(
    gap: Difference, comparison: Comparison, titles: dict[str, str], is_doubted: bool
) -> str:
    own = f"IM {titles[gap.of]}"
    other = titles[gap.minus]
    if gap.im_interval is None:
        return f"{own} differs from {other} by {number(gap.im)}, with no interval."
    against = f"{other}: {number(gap.im)} ({_between(gap.im_interval)})"
    if gap.is_loss and comparison.summaries[gap.minus].is_below_chance():
        return f"{own} is higher than {against}, which is right less often than chance."
    if not gap.is_gain:
        return (
            f"{own} is {'worse than' if gap.is_loss else 'not clearly different from'} {against}."
        )
    if is_doubted:
        return f"{own} is lower than {against}, but that is no gain, for the reason below."
    if not comparison.beats_every_constant(gap.of):
        return f"{own} is lower than {against}, but it does not clearly beat the best constant."
    return f"{own} is better than {against}."


def doubt(comparison: Comparison, model: str, may_be_mixed_up: bool) -> str | None:
    """A warning, if the matrix of a seeming gain shows that it is none."""
    summary = comparison.summaries[model]
    if not comparison.beats_every_constant(model):
        return None
    if not may_be_mixed_up or not (pair := summary.mixed_up()):
        if not summary.is_below_chance():
            return None
        by_chance = pairing.right_by_chance(summary.confusion)
        return (
            f"Just {summary.confusion.trace()} rows are right, where chance gives {by_chance:.0f}. "
            "IM rewards answers that are reliably wrong too."
        )
    x, y = pair
    c = summary.confusion
    named = names(comparison.classes)
    return (
        f"The labels may not match: {c[x].sum()} rows are predicted to be {named[x]}, but "
        f"{c[x, y]} of them are truly {named[y]}, and {c[x, x]} truly {named[x]}. IM does not see "
        "which label is which. Check that both are spelled and numbered alike."
    )


def of_neglected(evaluation: Evaluation, decision: str) -> list[str]:
    """A warning for each class that a model almost never predicts, if it has learned anything."""
    comparison = evaluation.comparison
    found = []
    for name in comparison.models:
        if not evaluation.key_factors[name] and not comparison.beats_every_constant(name):
            continue
        summary = comparison.summaries[name]
        by = f"By {name}, the" if len(comparison.models) > 1 else "The"
        for k in summary.neglected():
            found.append(
                f"{by} class {names(comparison.classes)[k]} is almost never predicted: "
                f"{summary.confusion[k, k]} of its {summary.confusion[:, k].sum()} rows are found."
            )
    if found and decision != "balanced":
        found.append("--decision balanced finds more such rows, at a cost in IM and precision.")
    return found


# Parts


def _facts(comparison: Comparison, learner: str) -> Facts:
    summary = comparison.summaries[learner]
    return {
        "confusion": summary.confusion.tolist(),
        "recall": summary.recall,
        "precision": summary.precision,
        "measures": summary.measures,
        "im_interval": comparison.im_intervals[learner],
    }


def _between(interval: Interval | None) -> str:
    return "-" if interval is None else f"{number(interval.low)} to {number(interval.high)}"


def matrix(summary: Summary, classes: Sequence[Label]) -> str:
    rows = zip(names(classes), summary.confusion.tolist(), summary.precision, strict=True)
    table = [["predicted \\ true", *names(classes), "precision"]]
    table += [[name, *row, number(precision)] for name, row, precision in rows]
    return aligned([*table, ["recall", *map(number, summary.recall), ""]], "<", "  ")


def all_measures(summaries: dict[str, Summary], ordinal: bool, alpha: float) -> str:
    """A table of every measure, with a column for each title."""
    table = [["measure", "better", *summaries]]
    for name in measures.NAMES:
        title = f"im_alpha, alpha = {alpha:g}" if name == "im_alpha" else name
        cells = [number(summary.measures[name]) for summary in summaries.values()]
        table.append([title, "higher" if measures.HIGHER_IS_BETTER[name] else "lower", *cells])
    return aligned(table, "<<") + ("" if ordinal else f"\n\n{labels.NOMINAL}")


def names(classes: Sequence[Label]) -> list[str]:
    return distinct([values.text(label) for label in classes])


def number(value: float | None) -> str:
    return "-" if value is None else f"{round(value, 3) + 0.0:.3f}"


def mattered(factor: KeyFactor, n_folds: int | None) -> str:
    if n_folds is None:
        return "yes" if factor.folds_mattered else "no"
    return f"{factor.folds_mattered} of {n_folds}"


def where_it_mattered(n_folds: int | None) -> str:
    return "mattered on the test rows" if n_folds is None else "folds where it mattered"


def _key_factors(factors: list[KeyFactor], n_folds: int | None) -> str:
    rows = [[_name(f.column), f"{f.importance:.4f}", mattered(f, n_folds)] for f in factors]
    header = ["key factor", "nats", where_it_mattered(n_folds)]
    repeats = {other: f.column for f in factors for other in f.repeated_by}
    table = aligned([header, *rows], "<", "  ") if rows else f"  {NO_KEY_FACTOR}"
    return "\n".join([table, *repeated(repeats)])


def _name(text: str) -> str:
    return distinct([text])[0]
