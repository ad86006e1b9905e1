"""Everything that a fit finds."""

from dataclasses import dataclass

from bnc_ref import Network
from bnc_tools.classifier.variables import Variable
from bnc_tools.tables.labels import Label
from bnc_tools.tables.reading import Reading


@dataclass(frozen=True)
class Model:
    columns: list[str]  # all of X
    named: bool  # False if those names are ours: x0, x1, ...
    variables: list[Variable]  # the columns in use: the network's features
    left_out: dict[str, str]  # the others, each with the reason
    target: str
    classes: list[Label]  # in the order of the network's codes
    ordinal: bool
    network: Network
    measure: str
    alpha: float | None
    importances: list[float]  # of each variable
    reading: Reading | None = None  # how `bnc fit` read its file
    im_costs: list[list[float]] | None = None  # of the decision that minimises IM
    nearest_numbers: bool = False  # a new number goes by the nearest known one

    @property
    def nodes(self) -> list[str]:
        return [*(variable.name for variable in self.variables), self.target]
