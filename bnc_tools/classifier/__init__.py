"""The estimator. Imports the reference and tables/.

estimator.py   `BNClassifier`, which checks its parameters.py, and then fits in three steps:
encoding.py    1. from a table to codes, by the states of variables.py
searches.py    2. from codes to a graph, by the reference or likelihood.py, within structure.py
fitting.py     3. from the graph to a model, whose tables are plain counts or tuned.py

model.py       from new rows to codes
inference.py   from codes to probabilities
decisions.py   from probabilities to classes

key_factors.py, export.py and storage.py describe a model, and keep it. held_out.py has the folds.
"""
