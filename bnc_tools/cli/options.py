"""From a command's options to a dialect, a class order, a decision rule and an estimator."""

import csv
import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bnc_tools.classifier import decisions, learners
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.tables import delimited, files, values
from bnc_tools.tables.labels import Label


def words(*lists: str | None) -> list[str]:
    """Of an option's comma-separated lists. A word with a comma goes in double quotes."""
    rows = csv.reader("\n".join(filter(None, lists)).splitlines(), skipinitialspace=True)
    return [word.strip() for row in rows for word in row if word.strip()]


def dialect(args: Namespace) -> files.DialectOptions:
    """Those that the user gave."""
    given = files.DialectOptions()
    if vars(args).get("has_header"):
        given["header"] = True
    elif not args.header:
        given["header"] = False
    if args.separator is not None:
        given["separator"] = delimited.SEPARATORS.get(args.separator, args.separator)
    if args.decimal is not None:
        given["decimal"] = "." if args.decimal == "point" else ","
    if args.encoding is not None:
        given["encoding"] = args.encoding
    if args.missing is not None:
        given["missing"] = words(*args.missing)
    if args.skip is not None:
        given["skip"] = args.skip
    return given


def class_order(args: Namespace, y: list[Label]) -> list[Label] | str | None:
    if args.nominal and args.order is not None:
        raise ValueError("--order and --nominal contradict each other")
    if args.order is None:
        return "nominal" if args.nominal else None
    given = words(args.order)
    if isinstance(y[0], str) or not all(map(values.is_numeral, given)):
        return [*given]
    return [int(x) if x % 1 == 0 and type(y[0]) is int else x for x in map(float, given)]


def classifier(args: Namespace, measure: str, order: list[Label] | str | None) -> BNClassifier:
    model = BNClassifier(
        measure,
        class_order=order,
        search=args.search,
        required=args.require,
        forbidden=args.forbid,
        max_parents=args.max_parents,
        max_candidates=args.max_candidates,
        random_state=args.seed,
        tune=args.tune,
    )
    if args.start is not None:
        if not learners.BY_SEARCH[args.search].starts:
            raise ValueError(f"--start is for hill climbing, and not for --search {args.search}")
        model.set_params(start=tuple(words(args.start)))
    if args.alpha is not None:
        if "im_alpha" not in words(args.measure):
            raise ValueError(f"--alpha is for im_alpha, and not for --measure {args.measure}")
        model.set_params(alpha=_alphas(args.alpha) if measure == "im_alpha" else None)
    return model


def as_flags(args: Namespace) -> str:
    """The options that chose the model, for a report."""
    flags = [f"--measure {args.measure}", *["--tune"] * args.tune]
    if args.search != "hill_climb":
        flags.append(f"--search {args.search}")
    for name in ("start", "alpha", "max_parents", "max_candidates"):
        if vars(args)[name] is not None:
            flags.append(f"--{name.replace('_', '-')} {vars(args)[name]}")
    flags += [f"--require {parent} {child}" for parent, child in args.require]
    flags += [f"--forbid {parent} {child}" for parent, child in args.forbid]
    flags += [f"--ignore {names}" for names in args.ignore]
    return " ".join([*flags, f"--seed {args.seed}"])


def _alphas(text: str) -> list[float]:
    if not (given := words(text)) or not all(map(values.is_numeral, given)):
        raise ValueError(f"--alpha must be numbers of at least 1, such as 2,4.5; not {text!r}")
    return [int(x) if x.is_integer() else x for x in map(float, given)]


def decision(args: Namespace) -> decisions.Decision:
    """A rule's name, or the costs in the file of that name. The options that say how to read a
    table apply to that file too, if it cannot be read without them."""
    path: str = args.decision
    if path in decisions.RULES:
        return path
    if not Path(path).exists():
        raise ValueError(f"--decision must be {', '.join(decisions.RULES)} or a file; not {path!r}")
    raw = files.load(path)
    plain = files.Dialect(skip=0, missing=())
    given = files.Dialect(**dialect(args))
    attempts = [
        plain,
        replace(plain, separator=given.separator),
        replace(plain, decimal=given.decimal),
        replace(plain, encoding=given.encoding),
        replace(plain, separator=given.separator, decimal=given.decimal, encoding=given.encoding),
    ]
    for attempt in dict.fromkeys(attempts):
        try:
            return _costs(files.read(path, attempt, _ignore, raw))
        except ValueError as error:
            cause = str(error)
    if "--decimal" in cause:
        cause += ", or write the costs without thousands separators"
    raise ValueError(re.sub(r"; [^;]*--(skip|no-header)[^;]*$", "", cause))  # those do not apply


def _ignore(note: str) -> None:
    pass


def _costs(table: files.Table) -> decisions.Costs:
    if not table.matches("predicted"):
        raise ValueError(
            f"{table.path} must have a column 'predicted', and one for each true class"
        )
    rows = table.cells.pop(table.find("predicted"))
    if len(set(rows)) < len(rows):
        raise ValueError(f"{table.path} has two rows for one predicted class")
    costs = {true: table.numbers(true).tolist() for true in table.cells}
    return {x: {y: costs[y][i] for y in costs if table.cells[y][i]} for i, x in enumerate(rows)}
