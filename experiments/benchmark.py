"""Speed and memory, as ratios within one run on one core. It needs Linux, and about half an hour.

The part "weka" needs BNC_DATA and Debian's weka package.
Short times are the best of several, and memory is the peak of the whole process.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from experiments.benchmarks import reference, routes, tools, tricks, wide


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "weka": lambda: reference.weka(args.weka),
        "tricks": tricks.gains,
        **{part.__name__: part for part in reference.PARTS},
        **{part.__name__: part for part in tools.PARTS},
        "routes": routes.routes,
        "wide": wide.wide,
        "tuning": wide.tuning_memory,
        "letters": lambda: wide.letters(args.letters),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=" ".join(parts))
    parser.add_argument("--weka", default="/usr/share/java/weka.jar", help="the jar (Debian's)")
    parser.add_argument(
        "--letters", type=Path, metavar="FILE", help="UCI's letter data, in place of ours"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")
    if args.letters and not args.letters.is_file():
        parser.error(f"there is no file {args.letters}")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # children inherit it
    for name in args.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
