import subprocess
from pathlib import Path

from bnc_tools.porting import protocol, swarm


def small_requests(count):
    """The small random cases of every operation, as a port reads them."""
    for turn in swarm.small_rounds(count, 0, protocol.ALL_OPERATIONS):
        yield protocol.parse(protocol.dumps(next(turn.cases()).request))


def rust_port(folder, edits=()):
    """The command of the tuned port, built with each (old, new) replaced."""
    source = Path(__file__).with_name("port.rs").read_text("utf-8")
    for old, new in edits:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    (folder / "port.rs").write_text(source, "utf-8")
    subprocess.run(
        ["rustc", "-O", "-Awarnings", "--edition=2021", "port.rs"], cwd=folder, check=True
    )
    return [str(folder / "port")]
