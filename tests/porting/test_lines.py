"""The odd lines of text catch misreadings of section 9 of the specification."""

import json
import re
from contextlib import closing

import pytest

from bnc_tools.porting import lines
from bnc_tools.porting.process import Process
from tests.porting.helpers import VECTORS
from tests.porting.planted import about, patches, plain_port


@pytest.mark.parametrize("name", patches("lines"))
def test_a_misreading_of_the_protocol_is_caught_by_its_line(name, tmp_path, need):
    need("node")
    patch = patches("lines")[name]
    with closing(Process(plain_port(tmp_path, patch), timeout=3)) as port:
        fault = lines.first_fault(port, VECTORS["orientation"], says_unsupported=True)
    assert fault.line.name == about(patch)["Line"]


def test_a_mishandled_line_is_shown_as_it_was_sent(bnc, tmp_path, need, no_tiny_cases, few_vectors):
    need("node")
    port = plain_port(tmp_path, patches("lines")["crash-on-null"])
    status, out, _ = bnc("check", "--json", "--random", 1, "--", *port)
    failure = json.loads(out)["failure"]
    assert (status, failure["verdict"], failure["case"]) == (1, "crashed", "null for a request")
    assert re.search(r'section 9\.(.|\n)*\n"null\\n"\n', failure["text"])
