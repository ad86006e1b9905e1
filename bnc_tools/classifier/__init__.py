"""The estimator, its inference, storage and export. Imports the reference and tables/.

`estimator.py` is the public face, and `fitting.py` has the steps of a fit in their order.
The ways to learn a graph are listed in `learners.py`, which says how to add one.
"""
