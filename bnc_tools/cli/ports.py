"""`bnc check`."""

import argparse
import signal

from bnc_tools.cli.terminal import progress
from bnc_tools.porting.check import check_port


def check(args: argparse.Namespace) -> int:
    for name in ("SIGTERM", "SIGHUP"):  # leave as for Ctrl-C, so that the port is ended too
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        with progress("checking"):
            report = check_port(args.port, random=args.random, seed=args.seed, timeout=args.timeout)
    except AssertionError as failure:
        print(failure)
        return 1
    print(f"{report}\n\nOK: {report.passed.total()} passed, {report.skipped.total()} skipped.")
    return 0
