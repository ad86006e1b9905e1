"""The estimator. Imports the reference and tables/.

estimator.py   `BNClassifier`, which checks its parameters.py, and then fits in three steps:
encoding.py    1. from the table of preparation.py to codes, by the states of variables.py
searches.py    2. from codes to a graph, by the reference or cll_search.py, within structure.py.
                  links.py then joins the columns that say the same, by dependence.py
fitting.py     3. from the graph to a model. tuning.py chooses how smoothing.py makes its tables

model.py       from new rows to codes
inference.py   from codes to probabilities, by the tables of network.py
decisions.py   from probabilities to classes

key_factors.py, export.py and storage.py describe a model, and keep it. held_out.py has the folds,
and factors.py the held-out factors that a search and tuning go by. scoring.py has IM as a metric.
"""
