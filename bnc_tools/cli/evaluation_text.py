"""The report of `bnc evaluate` in words, from the facts that its JSON has."""

from typing import Any

from bnc_tools.classifier.export import columns
from bnc_tools.classifier.variables import distinct
from bnc_tools.cli import report
from bnc_tools.cli.trials import BASELINES

_UNTUNED = "The tables are not tuned. --tune usually gives a better IM and log loss."


def heading(facts: dict[str, Any]) -> list[str]:
    """What was predicted, how it was tested, and by what model."""
    rows = f"{facts['rows']} rows"
    if facts["groups"]:
        rows += f" in {facts['groups']} groups by {_name(facts['group'])}"
    if facts["test"] is None:
        rows += f", {facts['folds']}-fold cross-validation"
    else:
        rows += f" of {_name(facts['test'])}, after learning from {facts['training_rows']} others"
    tables = "tuned" if facts["tuned"] else "not tuned"
    settings = f"Tables: {tables}. Decision rule: {_name(facts['decision'])}."
    return [
        f"{rows}. Target: {_name(facts['target'])}.",
        f"{settings} Settings: {_name(facts['settings'])}",
    ]


def text(facts: dict[str, Any], classes: list[Any], ordinal: bool) -> str:
    titles = {name: f"by {name}" for name in facts["results"]} | BASELINES
    results = {titles[name]: own for name, own in (facts["results"] | facts["baselines"]).items()}
    table = [["", "IM", "95% interval", "accuracy", "log loss", "AUC"]]
    for title, own in results.items():
        im = report.number(own["measures"]["im"])
        others = map(report.number, (own["measures"]["acc"], own["log_loss"], own["auc"]))
        table.append([title, im, report.between(own["im_interval"]), *others])
    verdicts = [report.verdict(gap, titles) for gap in facts["differences"]]
    draws = "groups" if facts["groups"] else "rows"
    parts = [
        "\n".join(heading(facts)),
        "\n".join([f"Lower IM is better. The {draws} are taken to be independent.", *verdicts]),
        "\n".join([*facts["warnings"], *([] if facts["tuned"] else [_UNTUNED])]),
        columns(table),
    ]
    for name, own in facts["results"].items():
        parts.append(f"{titles[name]}\n{report.matrix(own, classes)}")
        parts.append(_key_factors(own["key_factors"][:10], facts["folds"]))
    parts.append(report.all_measures(results, ordinal, facts["alpha"]))
    return "\n\n".join(filter(None, parts))


def mattered(factor: dict[str, Any], n_folds: int | None) -> str:
    if n_folds is None:
        return "yes" if factor["folds_mattered"] else "no"
    return f"{factor['folds_mattered']} of {n_folds}"


def where_it_mattered(n_folds: int | None) -> str:
    return "mattered on the test rows" if n_folds is None else "folds where it mattered"


def _key_factors(factors: list[dict[str, Any]], n_folds: int | None) -> str:
    rows = [[_name(f["column"]), f"{f['importance']:.4f}", mattered(f, n_folds)] for f in factors]
    header = ["key factor", "nats", where_it_mattered(n_folds)]
    return columns([header, *rows], "<", "  ") if rows else ""


def _name(text: str) -> str:
    return distinct([text])[0]
