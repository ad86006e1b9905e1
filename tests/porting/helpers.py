from bnc_tools.porting import protocol, swarm


def small_requests(count):
    """The small random cases of every operation, as a port reads them."""
    for turn in swarm.small_rounds(count, 0, protocol.ALL_OPERATIONS):
        yield protocol.parse(protocol.dumps(next(turn.cases()).request))
