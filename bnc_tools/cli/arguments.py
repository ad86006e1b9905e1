"""The arguments of each `bnc` command."""

import argparse
from collections.abc import Callable
from typing import NoReturn

import bnc_ref
from bnc_tools.classifier import export, parameters
from bnc_tools.cli import commands, evaluate, ports
from bnc_tools.cli.terminal import note
from bnc_tools.porting import cases, check
from bnc_tools.tables import delimited

_Add = Callable[..., argparse.Action]  # adds an argument to a command


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        note(f"error: {message} (see {self.prog} --help)")
        raise SystemExit(2)


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="bnc", description="Bayesian network classifiers for rare, ordered classes.")
    top.add_argument("--version", action="version", version=f"bnc-ref {bnc_ref.__version__}")
    subparsers = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int | None], about: str) -> _Add:
        sub = subparsers.add_parser(name, help=about, description=about, allow_abbrev=False)
        sub.set_defaults(run=run)
        return sub.add_argument

    command("demo", commands.demo, "learn an imbalanced database by ACC and by IM_alpha")

    add = command("fit", commands.fit, "learn a model from a table")
    add("-o", "--output", required=True, metavar="MODEL", help="the JSON file to write")
    add("--measure", help="what to learn by (cll): " + _MEASURES)
    _learning(add)

    add = command("predict", commands.predict, "print each row's class and probabilities as CSV")
    add("model", metavar="MODEL")
    add("--what-if", action="store_true", help="treat every gap and absent column as not known")
    add("--decision", metavar="RULE", help="instead of the model's: " + _DECISIONS)
    add("--why", action="store_true", help="add the main reasons for each prediction")
    add("--keep", action="append", default=[], metavar="A,B", help="columns to carry along")
    add("--header", dest="has_header", action="store_true", help="if the training file had none")
    _reading(add)

    add = command("evaluate", evaluate.run, "cross-validate on a table, or test on another")
    add("--measure", metavar="A,B", help="to compare (cll): " + _MEASURES)
    add("--folds", type=int, metavar="K", help="(5)")
    add("--test", metavar="FILE", help="instead of folds: learn from all rows, and test on these")
    add("--jobs", type=int, default=1, metavar="N", help="processes to run the folds in (1)")
    add("--plot", metavar="FILE", help="also draw the result, as PNG, SVG or PDF; needs matplotlib")
    add("--json", action="store_true", help="print JSON")
    _learning(add)

    add = command("show", commands.show, "print a model's graph and key factors")
    add("model", metavar="MODEL")
    add("--format", choices=export.FORMATS, default="text")

    add = command("score", commands.score, "print the measures of any classifier's predictions")
    add("--true", required=True, metavar="COL")
    add("--predicted", required=True, metavar="COL")
    add("--alpha", type=float, help="for IM_alpha (the number of classes)")
    add("--json", action="store_true", help="print JSON")
    _ordering(add)
    _reading(add)

    command("oracle", ports.serve, "answer JSON requests")
    command("vectors", lambda _: _publish("vectors.json"), "print the test vectors")
    command("schema", lambda _: _publish("schema.json"), "print the protocol's JSON Schema")

    add = command("check", ports.check, "check a port: bnc check -- COMMAND")
    add("port", nargs="+", metavar="COMMAND")
    add("--random", type=int, default=200, metavar="N", help="tiny cases of each op (200)")
    add("--seed", type=int, default=0, help="of the generated cases (0)")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each reply (10)")
    add("--sizes", choices=check.SIZES, default="most", help="most: as far as the port can go")
    add("--op", action="append", metavar="A,B", help="check just these operations")
    add("--valid-only", action="store_true", help="send no invalid request")
    add("--replay", metavar="FILE", help="check just the requests that a failure saved")
    add("--minutes", type=float, default=0, metavar="N", help="then go on with fresh cases")
    add("--json", action="store_true", help="print JSON")
    add("--data", dest="file", metavar="FILE", help="check on this table too; needs --target")
    add("--target", metavar="COL", help="its class")
    _columns(add)
    _dialect(add)
    return top


_DECISIONS = "likeliest, im, balanced, or a CSV file of costs"
_MAX_PARENTS = "of a node, not counting the class (3, but no limit for the paper's hill climbing)"
_MAX_CANDIDATES = "a column's possible parents: its K best (8 for cll, and all for other measures)"
_MEASURES = ", ".join(parameters.MEASURES)


def _publish(name: str) -> None:
    print(cases.published(name), end="")


def _learning(add: _Add) -> None:
    add("--target", required=True, metavar="COL", help="the column to predict")
    _columns(add)
    add("--group", metavar="COL", help="rows with the same value there stay in one fold")
    add("--independent", action="store_true", help="all rows are separate cases, even copies")
    add("--tune", action=argparse.BooleanOptionalAction, default=True, help="smooth the tables")
    add("--decision", default="likeliest", metavar="RULE", help=_DECISIONS)
    add("--search", choices=parameters.SEARCHES, default="hill_climb")
    arc = {"nargs": 2, "action": "append", "default": [], "metavar": ("PARENT", "CHILD")}
    add("--require", **arc, help="an arc that the graph must have; may be repeated")
    add("--forbid", **arc, help="an arc that it must not have; may be repeated")
    add("--max-parents", type=int, metavar="K", help=_MAX_PARENTS)
    add("--max-candidates", type=int, metavar="K", help=_MAX_CANDIDATES)
    add("--alpha", metavar="A,B", help="for im_alpha, instead of Algorithm 1's grid")
    add("--start", metavar="A,B", help="where to climb from: empty, naive_bayes, tan, bic")
    add("--seed", type=int, default=0, help="of the folds and the ants (0)")
    _reading(add)


def _columns(add: _Add) -> None:
    _ordering(add)
    lists = {"action": "append", "default": [], "metavar": "A,B"}
    add("--ignore", **lists, help="columns to leave out")
    add("--text", **lists, help="columns to read as text, though they look like numbers or dates")


def _ordering(add: _Add) -> None:
    add("--order", metavar="LOW,...,HIGH", help="the classes in order (numbers order themselves)")
    add("--nominal", action="store_true", help="the classes have no order")


def _reading(add: _Add) -> None:
    add("file", metavar="FILE", help="CSV, TSV or ARFF; - is standard input")
    _dialect(add)


def _dialect(add: _Add) -> None:
    add("--no-header", dest="header", action="store_false", help="columns go by number, from 1")
    add("--skip", type=int, metavar="N", help="lines before the table, instead of guessing titles")
    names = delimited.SEPARATORS
    add("--separator", choices=[*names, *names.values()], metavar="{" + ",".join(names) + "}")
    add("--decimal", choices=("point", "comma"))
    add("--encoding", help="of a file that is not Unicode, such as cp1252")
    add(
        "--missing",
        action="append",
        metavar="A,B",
        help="the spellings of a gap, instead of the usual ones",
    )
