import json

from bnc_tools.porting import cases, protocol, swarm

_FILE = json.loads(cases.published("vectors.json"))
FIRST_VECTORS = {v["id"]: v for v in _FILE["vectors"][:119] + _FILE["optional_vectors"][:17]}


def small_requests(count):
    """The small random cases of every operation, as a port reads them."""
    for turn in swarm.small_rounds(count, 0, protocol.ALL_OPERATIONS):
        yield protocol.parse(protocol.dumps(next(turn.cases()).request))
