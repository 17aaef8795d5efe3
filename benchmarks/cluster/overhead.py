"""Measures what the runtime itself costs: the time of a plan and of a launch, and memory."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from support.commands import ROOT, Fault, core_count, succeed
from support.translation import Toolchain
from tables import print_heading, print_row

HERE = Path(__file__).resolve().parent
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def print_planning(tools: Toolchain) -> None:
    print_heading("ranks", "first plan, µs", "repeated plan, µs")
    for ranks in (4, 16, 64, 256, 4096):
        print_row(ranks, *succeed([tools.build / "benchmarks/planning", str(ranks)]).split())


def print_launches(tools: Toolchain, folder: Path) -> None:
    output, program, stats = folder / "out.c", folder / "steps", folder / "stats.json"
    succeed([tools.bpar, HERE / "steps.c", "-o", output])
    succeed(["mpicc", "-O2", tools.headers, output, tools.library, "-lm", "-o", program])
    settings = {**AS_ROOT, "BPAR_DISTRIBUTE": "always", "BPAR_STATS": str(stats)}
    ranks = min(2, core_count())
    print(f"\nOn {ranks} ranks:\n")
    print_heading("steps", "queued step, µs", "awaited step, µs", "peak memory, MB")
    for steps in (10_000, 100_000, 1_000_000):
        times = succeed(["mpirun", "-n", str(ranks), program, str(steps)], settings).split()[:2]
        peak = max(rank["peak_rss_bytes"] for rank in json.loads(stats.read_text())["ranks"])
        print_row(f"{steps:,}", *times, f"{peak / 1e6:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    tools = Toolchain(parser.parse_args().build.resolve())
    print_planning(tools)
    with tempfile.TemporaryDirectory() as folder:
        print_launches(tools, Path(folder))


if __name__ == "__main__":
    try:
        main()
    except Fault as fault:
        sys.exit(str(fault))
