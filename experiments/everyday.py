"""The estimator on everyday tables, with whole rows, rows with gaps, and what-if queries.

experiments/estimator/everyday.md is its output. It takes a few minutes on two cores.
"""

import argparse

from experiments.estimator import partly_known


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the tables in BNC_DATA/everyday (all)")
    print(partly_known.page(parser.parse_args().names))


if __name__ == "__main__":
    main()
