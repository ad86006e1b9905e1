"""Set a loss of your own beside the paper's seven measures, by the protocol of Sect. 6.1 and 6.2.

It prints the comparison, and saves it in the folder. Run it again to resume.
"""

import argparse
import json
import sys
from collections.abc import Sequence

from experiments.jobs import options
from experiments.jobs.runner import Runner
from experiments.jobs.user_loss import Loss
from experiments.papers import data, eighth

_QUICK = (1, 2, 3, 9, 10, 17, 19, 21)  # of Table 14: few and many rows, classes and rare classes


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m experiments.compare", description=__doc__)
    parser.add_argument(
        "--loss",
        metavar="FILE.py:NAME",
        required=True,
        help="a function of one confusion matrix, whose rows are predicted; lower is better",
    )
    parser.add_argument("--json", action="store_true", help="JSON instead of Markdown")
    options.add(parser)
    args = parser.parse_args(argv)

    with options.plain_errors(parser):
        loss = Loss.named(args.loss)
        artificial, real = data.protocol(_QUICK if args.quick else None)
        runner = Runner(args.out, args.jobs, args.scheduler)
        parts = eighth.compare(loss, artificial, real, runner, repeats=1 if args.quick else 10)
        text = (
            json.dumps(eighth.as_json(parts), indent=1) if args.json else eighth.as_markdown(parts)
        )
        stem = f"compare-{loss.name}{'-quick' if args.quick else ''}"
        file = args.out / f"{stem}.{'json' if args.json else 'md'}"
        file.write_text(f"{text}\n", "utf-8")
    print(text)
    print(f"Wrote {file}.", file=sys.stderr)


if __name__ == "__main__":
    main()
