"""Optional tools on top of the reference. The names below are public; the modules are not."""

from bnc_tools.check import Report, check_port
from bnc_tools.estimator import BNClassifier, load
from bnc_tools.labels import im_scorer

__all__ = ["BNClassifier", "Report", "check_port", "im_scorer", "load"]
