"""Optional tools on top of the reference. The names below are public; the modules are not."""

from bnc_tools.classifier.estimator import BNClassifier, load
from bnc_tools.classifier.scoring import im_score, im_scorer
from bnc_tools.porting.check import check_port
from bnc_tools.porting.report import Report

__all__ = ["BNClassifier", "Report", "check_port", "im_score", "im_scorer", "load"]
