"""`bnc check` and `bnc oracle`. Their tests are with the checker's, in tests/porting."""

import argparse
import json
import signal
import sys

from bnc_tools.classifier import encoding
from bnc_tools.classifier.estimator import BNClassifier
from bnc_tools.cli import inputs
from bnc_tools.cli.terminal import progress
from bnc_tools.porting import oracle
from bnc_tools.porting import report as reports
from bnc_tools.porting.check import PortError, check_port
from bnc_tools.tables.arrays import Ints


def serve(_: argparse.Namespace) -> None:
    oracle.serve(sys.stdin.buffer if sys.stdin else [], sys.stdout)


def check(args: argparse.Namespace) -> int:
    for name in ("SIGTERM", "SIGHUP"):  # leave as for Ctrl-C, so that the port is ended too
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    names = ("random", "seed", "timeout", "sizes", "replay", "minutes", "valid_only")
    given = {name: vars(args)[name] for name in names}
    given |= {"ops": args.op and inputs.words(*args.op), "data": _codes(args)}
    try:
        with progress("checking"):
            report = check_port(args.port, **given)
    except PortError as error:
        report = error.report
    if args.json:
        print(json.dumps(report.to_json(), indent=2))
    elif report.failure:
        print(report)
    else:
        counts = f"{report.passed.total()} passed, {report.skipped.total()} skipped"
        if report.large:
            counts += f", and {report.large.total()} large cases passed"
        if len(report.seeds) > 1:
            counts += f", with {len(report.seeds)} seeds"
        print(f"{reports.operations(report)}\n\nOK: {counts}.\n\n{reports.size_table(report)}")
    return 1 if report.failure else 0


def _codes(args: argparse.Namespace) -> Ints | None:
    """The user's table, coded as `bnc fit` codes it."""
    if (args.file is None) != (args.target is None):
        raise ValueError("--data and --target go together")
    if args.file is None:
        return None
    return encoding.encode(inputs.training(args).table, BNClassifier().max_states).data
