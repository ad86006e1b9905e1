"""`bnc evaluate`: a cross-validated result beside two baselines, and how sure it is."""

import itertools
from argparse import Namespace
from typing import Any

import numpy as np

from bnc_ref import datasets, measures
from bnc_tools.classifier import variables
from bnc_tools.classifier.export import columns
from bnc_tools.cli import inputs, plot, report
from bnc_tools.cli.folds import BASELINES, HeldOut, cross_validate
from bnc_tools.tables import labels


def evaluate(args: Namespace) -> None:
    if not (names := list(dict.fromkeys(inputs.words(args.measure)))):
        raise ValueError("--measure names no measure")
    for measure in names:
        measures.bounds(measure, 2)  # checks the name before any work
    if args.plot:
        plot.check(args.plot, args.file)
    X, y, order, _ = inputs.training_table(args)
    classes, ordinal = labels.order(y, order)
    true, m = labels.encode(y, classes), len(classes)
    folds = datasets.stratified_folds(true, args.folds, seed=args.seed)
    found = cross_validate(args, names, X, y, order, folds)

    results, draws = dict[str, Any](), _bootstrap(true, found, m, ordinal, args.seed)
    for name, own in found.items():
        result = report.summary(measures.confusion_matrix(true, own.predicted, m), ordinal, m)
        result["im_interval"] = _interval(result["measures"]["im"], draws[name])
        results[name] = result | _of_posteriors(own.posterior, true, folds)
    for name in names:
        results[name]["key_factors"] = _key_factors(found[name], args.folds)
    differences = []
    for a, b in itertools.combinations(found, 2):
        if a in names:
            gap = results[a]["measures"]["im"] - results[b]["measures"]["im"]
            interval = _interval(gap, draws[a] - draws[b])
            differences.append({"of": a, "minus": b, "im": gap, "im_interval": interval})
    facts: dict[str, Any] = {"alpha": m, "rows": len(y), "folds": args.folds}
    facts |= {"results": {name: results[name] for name in names}, "differences": differences}
    facts |= {"baselines": {name: results[name] for name in BASELINES}}
    facts["warnings"] = _neglected(facts["results"], classes, args.decision)
    try:  # the picture first, since a reader of the text may stop early
        if args.plot:
            plot.draw(args.plot, names[0], facts, found[names[0]].posterior, true, classes)
    finally:
        report.show(args, _text(facts, classes, ordinal), classes, ordinal, facts)


def _key_factors(own: HeldOut, n_folds: int) -> list[dict[str, Any]]:
    found = [
        {
            "column": name,
            "importance": sum(importance for importance, _ in by_fold) / n_folds,
            "folds_used": len(by_fold),
            "folds_mattered": sum(mattered for _, mattered in by_fold),
        }
        for name, by_fold in own.factors.items()
    ]
    return sorted(found, key=lambda factor: -factor["importance"])


def _of_posteriors(posterior: Any, true: Any, folds: Any) -> dict[str, float | None]:
    """AUC is the mean over the folds, since probabilities from two models do not rank together."""
    parts = [folds == k for k in np.unique(folds)]
    aucs = [measures.auc(true[rows], posterior[rows]) for rows in parts if np.ptp(true[rows])]
    log_loss = -np.log(posterior[range(len(true)), true].clip(1e-15)).mean()
    return {"log_loss": float(log_loss), "auc": float(np.mean(aucs)) if aucs else None}


def _bootstrap(true: Any, found: dict[str, HeldOut], m: int, ordinal: bool, seed: int) -> Any:
    """Each learner's IM on 1,000 resamplings of the rows, the same for all learners."""
    cells = np.array([own.predicted * m + true for own in found.values()])
    kinds, rows = np.unique(cells, axis=1, return_counts=True)
    times = np.random.default_rng(seed).multinomial(len(true), rows / len(true), 1000)
    matrices = ([np.bincount(kind, n, m * m).reshape(m, m) for n in times] for kind in kinds)
    return dict(zip(found, (measures.im(own, ordinal=ordinal) for own in matrices), strict=True))


def _interval(value: float, draws: Any) -> list[float]:
    """For 95%. It is centred on the value, since resampling inflates mutual information."""
    return list((value + np.quantile(draws - draws.mean(), [0.025, 0.975])).tolist())


def _neglected(results: dict[str, Any], classes: list[Any], decision: str) -> list[str]:
    """A class is almost never predicted if that happens under a fifth as often as it is true."""
    found = []
    for measure, result in results.items():
        confusion, by = (
            np.array(result["confusion"]),
            f"By {measure}, the" if len(results) > 1 else "The",
        )
        for k in np.flatnonzero(5 * confusion.sum(axis=1) < confusion.sum(axis=0)):
            found.append(
                f"{by} class {report.names(classes)[k]} is almost never predicted: "
                f"{confusion[k, k]} of its {confusion[:, k].sum()} rows are found."
            )
    if found and decision != "balanced":
        found.append("--decision balanced finds more such rows, at a cost in IM and precision.")
    return found


def _text(facts: dict[str, Any], classes: list[Any], ordinal: bool) -> str:
    titles = {name: f"by {name}" for name in facts["results"]} | BASELINES
    results = {titles[name]: own for name, own in (facts["results"] | facts["baselines"]).items()}

    def between(interval: list[float]) -> str:
        return " to ".join(map(report.number, interval))

    table = [["", "IM", "95% interval", "accuracy", "log loss", "AUC"]]
    for title, own in results.items():
        others = map(report.number, (own["measures"]["acc"], own["log_loss"], own["auc"]))
        table.append(
            [title, report.number(own["measures"]["im"]), between(own["im_interval"]), *others]
        )
    verdicts = []
    for gap in facts["differences"]:
        low, high = gap["im_interval"]
        word = (
            "better than" if high < 0 else "worse than" if low > 0 else "not clearly different from"
        )
        verdicts.append(
            f"IM {titles[gap['of']]} is {word} {titles[gap['minus']]}: "
            f"{report.number(gap['im'])} ({between(gap['im_interval'])})."
        )
    head = f"{facts['rows']} rows, {facts['folds']}-fold cross-validation. Lower IM is better."
    parts = [head, "\n".join(verdicts), "\n".join(facts["warnings"]), columns(table)]
    for name, own in facts["results"].items():
        rows = [
            [
                *variables.distinct([f["column"]]),
                f"{f['importance']:.4f}",
                f"{f['folds_mattered']} of {facts['folds']}",
            ]
            for f in own["key_factors"][:10]
        ]
        factors = columns([["key factor", "nats", "folds where it mattered"], *rows], "<", "  ")
        parts += [f"{titles[name]}\n{report.matrix(own, classes)}", factors if rows else ""]
    return "\n\n".join(
        filter(None, [*parts, report.all_measures(results, ordinal, facts["alpha"])])
    )
