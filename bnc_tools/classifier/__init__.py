"""The estimator, with its inference, storage and exports. Imports the reference and tables."""
