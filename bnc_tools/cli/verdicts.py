"""Differences in IM, in words that are no surer than their evidence."""

from collections.abc import Collection

from bnc_tools.cli import report
from bnc_tools.evaluation.baselines import BASELINES
from bnc_tools.evaluation.results import Comparison, Difference


def baseline_titles(comparison: Comparison) -> dict[str, str]:
    """Those to show. The best constant is left out where it is the largest class."""
    titles = {name: BASELINES[name].title for name in comparison.baselines}
    if comparison.answer_of("best_constant") == comparison.answer_of("largest_class"):
        del titles["best_constant"]
    return titles


def sentences(
    comparison: Comparison, titles: dict[str, str], doubted: Collection[str]
) -> list[str]:
    """For the learners that have titles. Those that are `doubted` may have the wrong labels."""
    names = report.names(comparison.classes)
    best = names[comparison.answer_of("best_constant")]
    largest = names[comparison.answer_of("largest_class")]
    if "best_constant" in titles:
        first = f"The best constant answer is {best}, and the largest class is {largest}."
    else:
        first = f"The best constant answer is the largest class, {largest}."
    shown = [gap for gap in comparison.differences if gap.minus in titles]
    return [first, *(_sentence(gap, comparison, titles, gap.of in doubted) for gap in shown)]


def _sentence(gap: Difference, comparison: Comparison, titles: dict[str, str], doubt: bool) -> str:
    own = f"IM {titles[gap.of]}"
    other = titles[gap.minus]
    if gap.im_interval is None:
        return f"{own} differs from {other} by {report.number(gap.im)}, with no interval."
    against = f"{other}: {report.number(gap.im)} ({report.between(gap.im_interval)})"
    if not gap.is_gain:
        return (
            f"{own} is {'worse than' if gap.is_loss else 'not clearly different from'} {against}."
        )
    if doubt:
        return f"{own} is lower than {against}, but that is no gain if the labels do not match."
    if not comparison.beats_every_constant(gap.of):
        return f"{own} is lower than {against}, but it does not clearly beat the best constant."
    return f"{own} is better than {against}."


def of_mixed_up(comparison: Comparison, model: str) -> str | None:
    """A warning, if the matrix of a seeming gain shows that the labels may not match."""
    summary = comparison.summaries[model]
    if not comparison.beats_every_constant(model) or not (pair := summary.mixed_up()):
        return None
    x, y = pair
    c = summary.confusion
    names = report.names(comparison.classes)
    return (
        f"The labels may not match: {c[x].sum()} rows are predicted to be {names[x]}, but "
        f"{c[x, y]} of them are truly {names[y]}, and {c[x, x]} truly {names[x]}. IM does not see "
        "which label is which. Check that both are spelled and numbered alike."
    )
