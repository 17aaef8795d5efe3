"""Simulates a cluster with SimGrid's SMPI, and compares bpar's programs with direct MPI ones.

Every rank's computation really runs, and is timed on this machine's core. Only the network, and the
ranks' running at the same time, are simulated.
"""

import argparse
import os
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support.commands import ROOT, Fault, succeed
from support.translation import Toolchain
from tables import print_heading, print_row

HERE = Path(__file__).resolve().parent
SMPICC = ["smpicc", "-DSMPI_NO_OVERRIDE_MALLOC", f"-I{ROOT}/runtime/include"]
SETTINGS = {
    "smpi/host-speed": "1Gf",
    # By default each failed MPI_Test costs 100 us more than the last, to shorten simulations.
    "smpi/test": "2e-6",
    "smpi/iprobe": "2e-6",
    "smpi/grow-injected-times": "no",
    "contexts/stack-size": "8192",
}
# Each rank is a copy of the program, loaded into one process with its own thread-local variables.
ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=65536"}


@dataclass(frozen=True)
class Problem:
    """Its work is the cube of its side. Weak scaling keeps each rank's share of its arrays."""

    name: str
    strong_side: int
    side_per_rank: int
    dimensions: int
    other_arguments: tuple[str, ...]
    flags: tuple[str, ...]
    libraries: tuple[str, ...] = ()

    def side(self, scaling: str, ranks: int) -> int:
        weak_side = 16 * round(self.side_per_rank * float(ranks ** (1 / self.dimensions)) / 16)
        return weak_side if scaling == "weak" else self.strong_side


# Fused multiply-adds would change heat3d's checksum. matmul's arithmetic is exact either way.
PROBLEMS = {
    "heat3d": Problem("heat3d", 400, 100, 3, ("12",), ("-ffp-contract=off",)),
    "matmul": Problem("matmul", 2560, 160, 2, (), (), ("openblas",)),
}


def build(tools: Toolchain, problem: Problem, folder: Path) -> None:
    compiler = [*SMPICC, "-O3", "-march=native", *problem.flags]
    found = [succeed(["pkg-config", "--cflags", "--libs", name]) for name in problem.libraries]
    direct = HERE / f"{problem.name}_direct.c"
    succeed([*compiler, direct, "-o", folder / "direct", *" ".join(found).split()])
    succeed([tools.bpar, HERE / f"{problem.name}.c", "-o", folder / "out.c"])
    renames = ["-Dmain=users_main", "-Dbpar_start=start_later"]
    succeed([*compiler, *renames, f"-I{HERE}", "-c", folder / "out.c", "-o", folder / "out.o"])
    runtime = tools.build.resolve() / "benchmarks/libbpar-simulated.a"
    succeed([*SMPICC, HERE / "simulated_main.c", folder / "out.o", runtime, "-o", folder / "bpar"])


def simulate(program: Path, ranks: int, arguments: tuple[str, ...]) -> tuple[float, int]:
    """Returns the simulated seconds and the checksum."""
    options = [f"--cfg={name}:{value}" for name, value in SETTINGS.items()]
    platform = ["-platform", str(HERE / "platform.xml"), "-np", str(ranks)]
    command = ["smpirun", *platform, *options, "--log=root.thresh:error", str(program), *arguments]
    seconds, checksum = succeed(command, ENVIRONMENT, seconds=1800).split()
    return float(seconds), int(checksum)


@cache
def best_seconds(folder: Path, ranks: int, arguments: tuple[str, ...], runs: int) -> list[float]:
    """bpar's and the direct version's. The two scalings may share a row."""
    results = [simulate(folder / name, ranks, arguments) for name in ("bpar", "direct") * runs]
    if len({checksum for _, checksum in results}) > 1:
        raise Fault(f"the checksums differ on {ranks} ranks: {results}")
    return [min(seconds for seconds, _ in results[side::2]) for side in (0, 1)]


def print_table(problem: Problem, scaling: str, folder: Path, options: argparse.Namespace) -> None:
    print(f"\n{problem.name}, {scaling} scaling, simulated, best of {options.runs}:\n")
    speeds = ["bpar, efficiency", "direct, efficiency", "bpar's speed over direct"]
    print_heading("ranks", "side", "bpar, ms", "direct, ms", *speeds)
    first_rates: list[float] = []
    for ranks in options.ranks:
        side = problem.side(scaling, ranks)
        times = best_seconds(folder, ranks, (str(side), *problem.other_arguments), options.runs)
        rates = [side**3 / ranks / seconds for seconds in times]
        first_rates = first_rates or rates
        shares = (f"{rate / first:.0%}" for rate, first in zip(rates, first_rates, strict=True))
        milliseconds = (f"{seconds * 1e3:.1f}" for seconds in times)
        print_row(ranks, side, *milliseconds, *shares, f"{rates[0] / rates[1]:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument(
        "--scalings", nargs="+", choices=["weak", "strong"], default=["weak", "strong"]
    )
    parser.add_argument("--ranks", nargs="+", type=int, default=[4, 16, 64, 256])
    parser.add_argument("--runs", type=int, default=2)
    options = parser.parse_args()
    tools = Toolchain(options.build.resolve())
    for name in options.problems:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)  # smpirun leaves files where it runs
            build(tools, PROBLEMS[name], Path(folder))
            for scaling in options.scalings:
                print_table(PROBLEMS[name], scaling, Path(folder), options)


if __name__ == "__main__":
    try:
        main()
    except Fault as fault:
        sys.exit(str(fault))
