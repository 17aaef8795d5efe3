"""Runs translated programs over TCP, on hosts that are network namespaces joined by a bridge.

The hosts have no route to anything else. Making them needs root's rights; without, this skips.
"""

import argparse
import os
import shlex
import signal
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from same_behaviour import program_of
from support.commands import ROOT, Command, Fault, on_ranks, run, succeed
from support.tap import report
from support.translation import Toolchain, Translation

NETWORK = f"bpar{os.getpid()}"
ADDRESSES = ["10.0.0.1", "10.0.0.2", "10.0.0.3"]
# The second host's ranks reach each other through memory, and the rest over TCP.
SLOTS = [1, 2, 1]
ENTER_HOST = Path(__file__).resolve().with_name("enter_host")
PROGRAMS = ["heat3d", "matmul", "shortest_paths", "conjugate_gradient"]


def ip(namespace: str, words: str) -> None:
    succeed(["ip", "-n", f"{NETWORK}-{namespace}", *words.split()])


def add_namespace(name: str, cleanup: ExitStack) -> None:
    succeed(["ip", "netns", "add", f"{NETWORK}-{name}"])
    cleanup.callback(run, ["ip", "netns", "delete", f"{NETWORK}-{name}"])


def add_host(address: str, port: str, cleanup: ExitStack) -> None:
    add_namespace(address, cleanup)
    ip("switch", f"link add {port} type veth peer name eth0 netns {NETWORK}-{address}")
    ip("switch", f"link set {port} master switch up")
    ip(address, f"address add {address}/24 dev eth0")
    ip(address, "link set eth0 up")
    ip(address, "link set lo up")


def make_network(cleanup: ExitStack) -> None:
    add_namespace("switch", cleanup)
    ip("switch", "link add switch up type bridge")
    for number, address in enumerate(ADDRESSES):
        add_host(address, f"port{number}", cleanup)
    on_host(ADDRESSES[0], "true")


def on_host(address: str, command: str) -> str:
    return succeed([ENTER_HOST, address, command], {"NETWORK": NETWORK})


def bytes_received(address: str) -> int:
    return int(on_host(address, "cat /sys/class/net/eth0/statistics/rx_bytes"))


def across_hosts(program: Path) -> Command:
    hosts = ",".join(f"{address}:{slots}" for address, slots in zip(ADDRESSES, SLOTS, strict=True))
    agent = ["--mca", "plm_rsh_agent", shlex.quote(str(ENTER_HOST))]
    job = on_ranks(sum(SLOTS), "--host", hosts, *agent, program)
    return ["ip", "netns", "exec", f"{NETWORK}-{ADDRESSES[0]}", *job]


def check(tools: Toolchain, name: str, folder: Path) -> str:
    translation = Translation(tools, program_of(ROOT / f"samples/workloads/{name}.c"), folder)
    translation.build()
    settings = {"BPAR_DISTRIBUTE": "always", "NETWORK": NETWORK}
    before = sum(map(bytes_received, ADDRESSES))
    ranks = translation.check_command(across_hosts(translation.parallel), "3 hosts", settings)
    carried = sum(map(bytes_received, ADDRESSES)) - before
    if not ranks or not all(rank["iterations"] for rank in ranks):
        raise Fault("a rank did no work")
    # The first and the last rank have a host each, so all that they send crosses the network.
    if carried < ranks[0]["bytes_sent"] + ranks[-1]["bytes_sent"]:
        raise Fault(f"only {carried} bytes crossed the network")
    return f"{carried} bytes crossed the network"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    tools = Toolchain(parser.parse_args().build)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))  # so that the hosts are removed
    with ExitStack() as cleanup:
        try:
            make_network(cleanup)
        except Fault as fault:
            print(f"1..0 # SKIP cannot make network namespaces: {str(fault).splitlines()[0]}")
            return 0
        return report({name: partial(check, tools, name) for name in PROGRAMS}, jobs=1)


if __name__ == "__main__":
    sys.exit(main())
