"""What `bnc fit`, `predict`, `show`, `score` and `demo` do."""

import sys
from argparse import Namespace

import bnc_ref
from bnc_ref import datasets, measures, search
from bnc_tools.classifier import estimator, export, storage
from bnc_tools.classifier.model import Model
from bnc_tools.cli import doubts, inputs, report, sheets
from bnc_tools.cli.terminal import note, progress
from bnc_tools.evaluation import leaks, results, validation
from bnc_tools.tables import files, pairing, targets, values, writing
from bnc_tools.tables.arrays import Floats
from bnc_tools.tables.columns import Column

_DEMO_DATABASE = 20
_DEMO_ROWS = 1600  # to learn from


def fit(args: Namespace) -> None:
    writing.writable(args.output, storage.START)
    training = inputs.training(args)
    table = training.table
    classifier = inputs.classifier(args, args.measure)
    classifier.set_params(
        class_order=training.order, decision=inputs.decision(args), **training.arcs
    )
    if args.group is None and not args.independent:
        for sign in leaks.within(table, training.others.values())[:1]:
            note(doubts.of_sign(sign, "the model may be too sure"))
    _, y, groups = validation.Rows.of(table)
    with progress("learning"):
        classifier.fit({column.name: column for column in table.columns}, y, groups)
        classifier.save(args.output)
    counts = ", ".join(f"{label!r}: {y.count(label)}" for label in table.classes)
    note(f"saved {args.output}: {len(y)} rows, {len(classifier.arcs_)} arcs; classes {counts}")


def predict(args: Namespace) -> None:
    classifier = estimator.load(args.model)
    if args.decision is not None:
        classifier.set_params(decision=inputs.decision(args))
    model = estimator.fitted_model(classifier)
    to_keep = inputs.words(*args.keep)
    try:
        table, given = inputs.new_rows(
            args.file, inputs.dialect(args), model, args.what_if, to_keep
        )
        n_rows = len(table.source.lines)
    except files.NoRowsError:
        if not args.what_if or args.keep:
            raise
        given = {}  # one row, of which nothing is known
        n_rows = 1
    kept = dict(_kept(table, table.find(name), model) for name in to_keep)

    X: object = given or {model.columns[0]: [None] * n_rows}
    names = list(sheets.class_names(model.classes).values())
    with progress(f"predicting {n_rows} rows"):
        codes = model.codes(X, args.what_if)
        posterior = model.posterior(codes)
        predicted = model.decide(posterior, classifier.decision)
        columns: dict[str, list[str] | Floats] = {"predicted": [names[k] for k in predicted]}
        columns |= {f"p({name})": own for name, own in zip(names, posterior.T, strict=True)}
        if args.why:
            cells = [given[name].cells if name in given else [] for name in model.nodes[:-1]]
            columns["why"] = _reasons(model.nodes, cells, model.changes(codes, classifier.decision))
    if twice := [name for name in kept if name in columns]:
        raise ValueError(f"--keep names {twice[0]!r}, which the output has already; rename it")
    of_predicted = posterior[range(n_rows), predicted]
    if others := int((of_predicted < posterior.max(axis=1) - 1e-8).sum()):
        decision = classifier.decision
        rule = f"the decision rule {decision!r}" if isinstance(decision, str) else "the costs"
        note(f"in {others} of {n_rows} rows, {rule} chose a class that is not the likeliest")
    sheets.write(sys.stdout, kept | columns)


def _kept(table: files.Table, column: Column, model: Model) -> tuple[str, list[str]]:
    """A kept column's name and cells. The target's are spelled as the predictions are."""
    if table.matches(model.target) != [column.name]:
        return column.name, table.as_written(column)
    try:
        true = targets.read_classes(column, model.classes, model.dialect)
    except ValueError:  # the predictions do not need that column
        return column.name, column.cells
    names = sheets.class_names(model.classes)
    return column.name, [
        "" if label is None else names.get(label, values.text(label)) for label in true
    ]


def _reasons(names: list[str], cells: list[list[str]], changes: Floats) -> list[str]:
    """For each row, up to three values that add the most to its class's probability."""
    return [
        "; ".join(
            f"{names[i]} = {cells[i][row] or '(missing)'} ({-change[i]:+.2f})"
            for i in change.argsort(kind="stable")[:3]
            if change[i] <= -0.005
        )
        for row, change in enumerate(changes)
    ]


def show(args: Namespace) -> None:
    print(estimator.load(args.model).export(args.format), end="")


def score(args: Namespace) -> None:
    paired = _paired(args)
    alpha = len(paired.classes) if args.alpha is None else args.alpha
    comparison = results.of_predictions(paired, alpha)
    of_labels = paired.mismatch or report.doubt(comparison, "predicted", may_be_mixed_up=True)
    warnings = [of_labels] if of_labels else []
    if args.json:
        for warning in warnings:
            note(warning)
        report.print_json(comparison, report.score_facts(comparison, warnings), args.nominal)
    else:
        print(report.score_text(comparison, warnings))


def _paired(args: Namespace) -> pairing.Paired:
    table = inputs.read_table(args.file, inputs.dialect(args))
    columns = [table.find(args.true), table.find(args.predicted)]
    listed = sheets.listed_classes(table, columns[1])
    all_true, all_predicted = sheets.read_labels(table, columns, inputs.words(args.order))
    if not listed and args.order is None:
        doubts.check_gaps_of_target(columns[0], all_true)
    table, true = inputs.with_target(table, all_true, args.true)
    predicted = [x for x, y in zip(all_predicted, all_true, strict=True) if y is not None]
    if None in predicted:
        line = table.source.lines[predicted.index(None), 0]
        raise ValueError(f"{args.file}: line {line} has no prediction")
    both = table._replace(columns={column.name: table.columns[column.name] for column in columns})
    doubts.check_classes(both, true, [*listed, *inputs.words(args.order)], args.nominal)
    if listed:
        doubts.warn_of_new_classes(table.source, true, listed)

    order = inputs.class_order(args, true)
    paired = pairing.pair(true, predicted, order, listed if args.order is None else ())
    if len(paired.classes) < 2:
        raise ValueError(f"the only class is {paired.classes[0]!r}; name the others with --order")
    return paired


def demo(_: Namespace) -> None:
    """The paper's point in seconds: one imbalanced database, learned by ACC and by IM_alpha."""
    data = datasets.artificial(_DEMO_DATABASE)
    train = data[:_DEMO_ROWS]
    test = data[_DEMO_ROWS:]
    sizes = datasets.TABLE_14[_DEMO_DATABASE][1]
    print(
        f"Database {_DEMO_DATABASE} of Table 14: 19 features, and 4 ordered classes of about "
        f"{'/'.join(map(str, sizes))}%.\n{len(train)} rows to learn from, starting at the empty "
        f"graph, and {len(test)} to test on.\nThis is one draw; docs/results.md has the averages.\n"
    )
    names = [*(f"x{i}" for i in range(1, 20)), "class"]
    summaries = {}
    for measure in ("acc", "im_alpha"):
        learned = bnc_ref.learn(train, measure=measure, start="empty")
        confusion = measures.confusion_matrix(test[:, -1], learned.network.predict(test[:, :-1]), 4)
        summaries[f"by {measure}"] = results.summary(confusion, ordinal=True, alpha=4)
        chosen = f" (Algorithm 1 chose alpha = {learned.alpha})" if learned.alpha else ""
        outline = export.outline(search.arcs(learned.graph), names)
        print(f"The graph learned by {measure}{chosen}\n{outline}\n")
    for title, summary in summaries.items():
        print(f"{title}\n{report.matrix(summary, range(4))}\n")
    print(report.all_measures(summaries, ordinal=True, alpha=4))
