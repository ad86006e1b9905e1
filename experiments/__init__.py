"""The scripts behind every published figure. Run them from the repository's root.

Each file here is a command, such as `python -m experiments.reproduce`. The folders do the work:

papers/      both papers' experiments: `reproduce`, `table_24` and `compare`
benchmarks/  speed and memory: `benchmark`
estimator/   the estimator on real tables and on noise: `defaults`, `everyday`, `noise`, `intervals`
jobs/        running trials in parallel, and reusing those that are finished
"""
