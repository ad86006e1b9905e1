"""From a user's file or frame to columns of values. Imports no other part of the project.

files.py, frames.py   a file, by way of delimited.py or arff.py, or a frame, as columns
columns.py            a column: its cells as they were given, and where they come from
schema.py             how a column's cells become text, numbers or gaps
values.py             when two values are the same
labels.py             class labels, and their order
writing.py            the one way to write a file
"""

import logging
import sys
import warnings

LOGGER = logging.getLogger("bnc_tools")  # gets each step of a fit, at the level DEBUG


def warn(message: str | Warning, category: type[Warning] = UserWarning) -> None:
    """A warning that points at the user's own line. `bnc` prints each one as a note."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("bnc_tools."):
        frame = frame.f_back
        level = level + 1
    warnings.warn(message, category, stacklevel=level)
