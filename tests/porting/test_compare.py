"""Each kind of wrong reply gets its verdict."""

import numpy as np
import pytest

from bnc_tools import check_port
from bnc_tools.porting import oracle

pytestmark = pytest.mark.usefixtures("few_vectors")


def raises(request):
    raise KeyError("oops")


def dodges(request):
    return {"unsupported": True} if request.get("alpha") == 1e300 else oracle.draft(request)


def with_mi(value):
    def port(request):
        reply = oracle.draft(request)
        if "mi" in reply.get("result", ()):
            reply["result"]["mi"] = value(reply["result"]["mi"])
        return reply

    return port


@pytest.mark.parametrize(
    ("port", "verdict"),
    [
        (lambda _: {"unsupported": True}, "supports no operation"),
        (lambda _: {"error": "no"}, "refused a valid request"),
        (lambda _: {"too_large": "all"}, "refused a valid request"),  # as the case is small
        (lambda _: {"result": {}}, "is missing"),
        (lambda _: {"result": [], "error": "no"}, "printed rubbish"),
        (lambda _: None, "printed rubbish"),
        (lambda _: object(), "printed rubbish"),
        (raises, "crashed(.|\n)*KeyError"),
        (dodges, "inconsistent on measures"),
        (with_mi(lambda _: np.float64("nan")), "result.mi is NaN"),
        (with_mi(lambda mi: mi + 2e-10), "result.mi is"),
        (with_mi(str), 'result.mi is "'),
        (with_mi(lambda _: 10**400), "result.mi is 1000"),
    ],
)
def test_a_wrong_python_port_fails_with_a_verdict(port, verdict):
    with pytest.raises(AssertionError, match=verdict):
        check_port(port, random=0)
