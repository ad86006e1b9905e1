"""The experiments of both papers: their data, their trials, and the tables and figures."""
