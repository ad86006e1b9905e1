"""The largest table that a fit takes, and a warning of one that is large enough to be slow."""

from bnc_tools.classifier import learners
from bnc_tools.classifier.parameters import Settings
from bnc_tools.tables.notes import warn

MAX_COLUMNS = 499
MAX_ROWS_TIMES_CLASSES = 2**25
_LARGE = 4 * 10**9  # rows x classes x the moves of a step x climbs


class SlowFitWarning(UserWarning):
    """A fit is large enough to take minutes."""


def check(n_rows: int, n_columns: int, n_classes: int = 2) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"there are {n_columns} columns, and the limit is {MAX_COLUMNS}")
    if n_rows * n_classes > MAX_ROWS_TIMES_CLASSES:
        raise ValueError(f"a fit takes rows x classes up to 2^25, not {n_rows} x {n_classes}")


def warn_if_large(fits: list[Settings], n_rows: int, n_columns: int, n_classes: int) -> None:
    """One warning for all these fits of a table, with the options that would shorten them."""
    settings = fits[0]
    limit = n_columns if settings.max_candidates is None else settings.max_candidates
    parents = 0 if settings.max_parents == 0 else min(limit, n_columns)
    climbs = sum(_climbs(fit, n_classes) for fit in fits)
    if n_rows * n_classes * n_columns * (parents + 2) * climbs < _LARGE:
        return
    options = {}  # the flag, and the estimator's argument
    if parents > 16:
        options["--max-candidates 8"] = "max_candidates=8"
    if any(len(fit.grid(n_classes)) > 1 for fit in fits):
        options[f"--alpha {n_classes}"] = f"alpha={n_classes}"
    if len(settings.starts) > 1:
        options["--start naive_bayes"] = "start='naive_bayes'"
    if settings.learner is learners.ABC_MINER:
        options["--search hill_climb"] = "search='hill_climb'"
    advice = "Only fewer rows, columns or classes would shorten it much."
    if options:
        advice = (
            f"To shorten it, give {' '.join(options)} (in Python, {', '.join(options.values())})."
        )
    warn(
        f"learning from {n_rows} rows, {n_columns} columns and {n_classes} classes "
        f"may take minutes or hours. {advice}",
        SlowFitWarning,
    )


def _climbs(settings: Settings, n_classes: int) -> int:
    n_searches = (len(settings.starts) or 1) * (len(settings.grid(n_classes)) or 1)
    return settings.learner.cost * n_searches
