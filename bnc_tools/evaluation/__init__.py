"""How well a classifier does on rows that it has not seen. It calls the estimator as a user does.

This folder knows no flag and prints nothing. From the first step to the last:

validation.py  answers for held-out rows, by each classifier and by the baselines
results.py     measures, differences and key factors of those answers
intervals.py   how sure an IM is
leaks.py       signs that the rows are not independent
"""
