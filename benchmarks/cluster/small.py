"""Times the corpus, and the workloads at their tests' sizes, under `auto` and as gcc builds them.

A program's time runs from main to its exit, so MPI's start is left out.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from same_behaviour import program_of
from support.commands import ROOT, Command, Fault, core_count, succeed
from support.translation import Program, Toolchain, observe
from tables import print_heading, print_row

HERE = Path(__file__).resolve().parent
FLAGS: Command = ["-O3", "-march=native", HERE / "timed_main.c", "-Wl,--wrap=main"]
RANKS = min(2, core_count())


def build(tools: Toolchain, source: Path, folder: Path) -> list[Command]:
    """Returns the commands that run gcc's build and bpar's."""
    serial, parallel, output = (folder / f"{source.stem}{end}" for end in ("", "_mpi", "_mpi.c"))
    if not parallel.exists():
        succeed(["gcc", *FLAGS, source, "-o", serial, "-lm"])
        succeed([tools.bpar, source, "-o", output])
        succeed(["mpicc", *FLAGS, tools.headers, output, tools.library, "-o", parallel, "-lm"])
    return [[serial], ["mpirun", "--allow-run-as-root", "-n", str(RANKS), parallel]]


def milliseconds(program: Program, command: Command) -> float:
    found = re.search(rb"main took (\S+)", observe(program, command, {}).errors)
    if not found:
        raise Fault(f"{command[-1]} did not reach its exit handlers")
    return 1e3 * float(found[1])


def print_table(jobs: dict[Path, list[Command]], runs: int) -> None:
    print(f"Milliseconds on {RANKS} ranks, best of {runs}:\n")
    print_heading("program", "gcc", "bpar", "bpar's time over gcc's")
    ratios = []
    for source, commands in jobs.items():
        times = [milliseconds(program_of(source), command) for command in commands * runs]
        gcc, bpar = min(times[0::2]), min(times[1::2])
        ratios.append(bpar / gcc)
        print_row(source.stem, f"{gcc:.3f}", f"{bpar:.3f}", f"{bpar / gcc:.2f}")
    print_row("geometric mean", "", "", f"{geometric_mean(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the builds for next time")
    parser.add_argument("--runs", type=int, default=3, help="0 only builds")
    options = parser.parse_args()
    sources = [source.resolve() for source in options.sources] or sorted(
        [*ROOT.glob("samples/workloads/*.c"), *ROOT.glob("tests/corpus/*.c")]
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        jobs = {source: build(Toolchain(options.build), source, folder) for source in sources}
        if options.runs:
            print_table(jobs, options.runs)


if __name__ == "__main__":
    try:
        main()
    except Fault as fault:
        sys.exit(str(fault))
