"""What a learner is given, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from bnc_ref import search
from bnc_tools.classifier.held_out import Coded
from bnc_tools.classifier.structure import Rules


@dataclass(frozen=True)
class Problem:
    """A learner need not use every field."""

    coded: Coded
    ordinal: bool
    rules: Rules  # which the graph must keep
    starts: list[search.Graph]
    start_names: list[str]
    measure: str
    alphas: list[float]  # none, unless the measure is IM_alpha
    folds: int
    tune: bool  # whether the model will have tuned tables
    seed: int


class Found(NamedTuple):
    graph: search.Graph
    alpha: float | None = None  # the one that Algorithm 1 chose
