"""The parts of `make benchmark`. benchmark.md has their figures."""
