"""How often the 95% intervals of `bnc evaluate` hold a truth that is known.

experiments/estimator/intervals.md is its output.
"""

import argparse

from experiments.estimator import coverage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=500, help="for each setting (500)")
    print(coverage.page(parser.parse_args().draws))


if __name__ == "__main__":
    main()
