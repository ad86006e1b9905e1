"""`bnc score`: the measures of any classifier's predictions, beside the constant answers."""

from argparse import Namespace
from dataclasses import asdict, replace

from bnc_tools.cli import doubts, inputs, options, report, sheets, verdicts
from bnc_tools.cli.report import Facts
from bnc_tools.cli.terminal import note
from bnc_tools.evaluation import results
from bnc_tools.evaluation.results import Comparison
from bnc_tools.tables import labels


def run(args: Namespace) -> None:
    paired = _read(args)
    alpha = len(paired.classes) if args.alpha is None else args.alpha
    comparison = results.of_predictions(paired, alpha)
    of_labels = paired.mismatch or verdicts.of_mixed_up(comparison, "predicted")
    warnings = [of_labels] if of_labels else []
    if args.json:
        for warning in warnings:
            note(warning)
        report.print_json(comparison, _facts(comparison, warnings), args.nominal)
    else:
        print(_text(comparison, warnings))


def _read(args: Namespace) -> labels.Paired:
    table = inputs.read_table(args)
    names = [table.find(args.true), table.find(args.predicted)]
    all_true, predicted = sheets.read_labels(table, names, options.words(args.order))
    rows, true = inputs.with_target(table, all_true, args.true)
    if lacking := [i for i in rows if predicted[i] is None]:
        raise ValueError(f"{args.file}: line {table.lines[lacking[0]]} has no prediction")
    table = table.select(list(table.cells), rows)
    listed = sheets.listed_classes(table, names[1])
    if listed:
        stray = doubts.of_new_classes(table, true, listed)
    else:
        stray = doubts.of_stray_rows(table.select(names, range(len(rows))), true)
    for sentence in stray:
        note(sentence)

    paired = labels.pair(true, [predicted[i] for i in rows], options.class_order(args, true))
    if len(paired.classes) < 2:
        raise ValueError(f"the only class is {paired.classes[0]!r}; name the others with --order")
    if paired.ordinal and args.order is None and len(listed) > len(paired.classes):
        note("some of the model's classes are in no row; give --order, to keep their places")
    is_the_model_s = bool(listed) and not stray  # every true label is one of its classes
    return replace(paired, mismatch=None) if is_the_model_s else paired


def _facts(comparison: Comparison, warnings: list[str]) -> Facts:
    return report.facts(comparison, "predicted") | {
        "baselines": {name: report.facts(comparison, name) for name in comparison.baselines},
        "differences": list(map(asdict, comparison.differences)),
        "warnings": warnings,
    }


def _text(comparison: Comparison, warnings: list[str]) -> str:
    own = comparison.summaries["predicted"]
    baselines = verdicts.baseline_titles(comparison)
    titles = {"predicted": "of the predictions", **baselines}
    im = report.number(own.measures["im"])
    interval = report.between(comparison.im_intervals["predicted"])
    lead = [
        "Lower IM is better. The rows are taken to be independent.",
        f"IM, with its 95% interval, is {im} ({interval}).",
        *verdicts.sentences(comparison, titles, doubted=comparison.models if warnings else ()),
        *warnings,
    ]
    summaries = {"value": own} | {t: comparison.summaries[name] for name, t in baselines.items()}
    parts = [
        f"{comparison.n_rows} rows",
        "\n".join(lead),
        f"value\n{report.matrix(own, comparison.classes)}",
        report.all_measures(summaries, comparison.ordinal, comparison.alpha),
    ]
    return "\n\n".join(parts)
