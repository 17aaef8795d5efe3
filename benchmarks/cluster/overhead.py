"""Measures what the runtime itself costs: plans, launches, memory, and fine interleaving."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from support.commands import ROOT, Command, Fault, core_count, succeed
from support.translation import Toolchain
from tables import print_heading, print_row

HERE = Path(__file__).resolve().parent
FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
RANKS = min(2, core_count())
INTERLEAVED = [
    "160 million nests of 24 iterations",
    "800,000 nests of 2,000",
    "14 million nests on random rows",
    "tiny nests between long ones",
    "nests on short-lived arrays",
    "random updates of a distributed array",
    "a two-cycle loop that reads elements, and holds a rare nest",
    "100 edits between short stencils",
    "100,000 edits between long stencils",
    "a recurrence between stencils",
]

FINELY_PLACED = [
    "stencil",
    "transposition",
    "product",
    "elimination",
    "wavefront",
    "stencil and serial edits",
]
SIDES_IN_BLOCKS = (11, 22, 45)


def print_planning(tools: Toolchain) -> None:
    print_heading("ranks", "first plan, µs", "repeated plan, µs")
    for ranks in (4, 16, 64, 256, 4096):
        print_row(ranks, *succeed([tools.build / "benchmarks/planning", str(ranks)]).split())


def build(tools: Toolchain, name: str, folder: Path) -> Command:
    output, program = folder / "out.c", folder / name
    succeed([tools.bpar, HERE / f"{name}.c", "-o", output])
    succeed(["mpicc", *FLAGS, tools.headers, output, tools.library, "-lm", "-o", program])
    return ["mpirun", "--allow-run-as-root", "-n", str(RANKS), program]


def print_launches(tools: Toolchain, folder: Path) -> None:
    job, stats = build(tools, "steps", folder), folder / "stats.json"
    always = {"BPAR_DISTRIBUTE": "always"}
    print(f"\nOn {RANKS} ranks:\n")
    print_heading("steps", "queued step, µs", "awaited step, µs", "peak memory, MB")
    for steps in (10_000, 100_000, 1_000_000):
        times = succeed([*job, str(steps)], always).split()[:2]
        succeed([*job, str(steps)], always | {"BPAR_STATS": str(stats)})
        peak = max(rank["peak_rss_bytes"] for rank in json.loads(stats.read_text())["ranks"])
        print_row(f"{steps:,}", *times, f"{peak / 1e6:.1f}")


def microseconds_per_block(job: Command, kind: int, side: int) -> float:
    if FINELY_PLACED[kind - 1] == "wavefront":  # only its rows can be dealt out
        rows, columns, place = side * side, 16, "d=1"
    else:
        rows, columns, place = 2 * side, 2 * side, "d=2,2 s=1,1"
    places = "; ".join(f"{name} {place}" for name in "abc")
    command = [*job, *map(str, (kind, rows, columns, 4))]
    output = succeed(command, {"BPAR_DISTRIBUTE": "always", "BPAR_PLACE": places})
    return float(output.split()[0]) / side**2


def print_blocks(tools: Toolchain, folder: Path, runs: int) -> None:
    job = build(tools, "blocks", folder)
    print(f"\nMicroseconds for a block in a round, on {RANKS} ranks, best of {runs}:\n")
    print_heading("loop", *(f"{side**2:,} blocks" for side in SIDES_IN_BLOCKS))
    for kind, title in enumerate(FINELY_PLACED, 1):
        best = (
            min(microseconds_per_block(job, kind, side) for _ in range(runs))
            for side in SIDES_IN_BLOCKS
        )
        print_row(title, *(f"{time:.1f}" for time in best))


def print_interleaved(tools: Toolchain, folder: Path, runs: int) -> None:
    jobs = [[folder / "serial"], build(tools, "interleaved", folder)]
    succeed(["gcc", *FLAGS, HERE / "interleaved.c", "-o", *jobs[0]])
    print(f"\nSeconds on {RANKS} ranks, best of {runs}:\n")
    print_heading("program", "gcc", "bpar", "bpar's time over gcc's")
    for number, title in enumerate(INTERLEAVED, 1):
        results = [succeed([*job, str(number)]).split() for job in jobs * runs]
        if len({checksum for _, checksum in results}) > 1:
            raise Fault(f"the checksums of '{title}' differ: {results}")
        gcc, bpar = (min(float(seconds) for seconds, _ in results[side::2]) for side in (0, 1))
        print_row(title, f"{gcc:.2f}", f"{bpar:.2f}", f"{bpar / gcc:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    tools = Toolchain(options.build.resolve())
    print_planning(tools)
    with tempfile.TemporaryDirectory() as folder:
        print_launches(tools, Path(folder))
        print_blocks(tools, Path(folder), options.runs)
        print_interleaved(tools, Path(folder), options.runs)


if __name__ == "__main__":
    try:
        main()
    except Fault as fault:
        sys.exit(str(fault))
