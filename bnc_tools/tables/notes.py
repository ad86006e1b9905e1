"""Warnings that point at the user's own line."""

import sys
import warnings


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("bnc_tools."):
        frame = frame.f_back
        level = level + 1
    warnings.warn(message, category, stacklevel=level)
