"""Optional tools on top of the reference. The names below are public; the modules are not.

Each is imported when it is first used, so that the estimator and the checker load apart.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["BNClassifier", "Report", "check_port", "im_score", "im_scorer", "load"]

if TYPE_CHECKING:
    from bnc_tools.classifier.estimator import BNClassifier, load
    from bnc_tools.classifier.scoring import im_score, im_scorer
    from bnc_tools.porting.check import check_port
    from bnc_tools.porting.report import Report
else:
    _MODULES = {
        "BNClassifier": "classifier.estimator",
        "load": "classifier.estimator",
        "im_score": "classifier.scoring",
        "im_scorer": "classifier.scoring",
        "check_port": "porting.check",
        "Report": "porting.report",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
