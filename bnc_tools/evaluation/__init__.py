"""How well a classifier does on rows that it has not seen. Imports classifier/ and tables/.

This folder knows no flag and prints nothing. From the first step to the last:

tasks.py       rows to learn from, rows to answer, and a model's answers for them
baselines.py   the simple answers that a model is set beside, and how to add one
validation.py  cross-validation and a test table: makes the tasks, and pools their answers
results.py     measures, differences and key factors of those answers
intervals.py   how sure an IM is
leaks.py       signs that the rows are not independent
"""
