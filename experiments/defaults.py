"""The estimator beside a forest, gradient boosting and logistic regression.

experiments/estimator/defaults.md is its output. It takes 15 to 40 minutes on two cores.
"""

import argparse

from experiments.estimator import peers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="of 5-fold cross-validation (3)")
    print(peers.page(parser.parse_args().repeats))


if __name__ == "__main__":
    main()
