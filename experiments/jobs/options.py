"""What the commands that run trials share: their options, and their way to end on an error."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from experiments.jobs.runner import OtherCodeError
from experiments.jobs.user_loss import LossError


def processes(text: str) -> int:
    """As joblib counts them: -1 is one for each core."""
    if int(text) == 0:
        raise argparse.ArgumentTypeError("give 1 or more, or -1 for one process for each core")
    return int(text)


def add(parser: argparse.ArgumentParser) -> None:
    """For `Runner(args.out, args.jobs, args.scheduler)`."""
    parser.add_argument("--quick", action="store_true", help="a few small databases, one repeat")
    parser.add_argument(
        "--out", metavar="FOLDER", type=Path, default=Path("results"), help="by default, results"
    )
    parser.add_argument("--jobs", type=processes, default=-1, help="processes (one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")


@contextmanager
def plain_errors(parser: argparse.ArgumentParser) -> Iterator[None]:
    """End the command with one line, and no traceback."""
    try:
        yield
    except KeyboardInterrupt:
        parser.exit(130, "\nInterrupted. Finished jobs are kept; run it again to go on.\n")
    except (OSError, OtherCodeError, LossError) as error:
        parser.exit(2, f"error: {error}\n")
