"""How the tools speak beside their results: by warnings, and by a log of each step."""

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
