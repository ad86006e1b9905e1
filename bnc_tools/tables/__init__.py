"""From a user's file or frame to columns of values. Imports no other folder of the project.

files.py, frames.py   1. a file, by way of delimited.py or arff.py, or a frame, as the cells of
                         columns.py
guessing.py           2. what each column's cells mean, as a schema
schema.py             3. how a schema reads them, by numerals.py and times.py, as typed columns

values.py     when two values are the same
labels.py     class labels and their order; targets.py reads them from a file
pairing.py    true labels beside predicted ones
printing.py   names and tables as text; writing.py is the one way to write a file
"""
