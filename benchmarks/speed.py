"""Times whole programs as built by gcc, by gcc's and clang's own parallelizers, and by bpar.

All get -O3 -march=native and the same cores. Runs alternate, and each build's best counts. bpar's
time includes starting MPI. A build whose numbers are more than 1e-4 from gcc's is wrong.
"""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from support.commands import ROOT, Command, Fault, core_count, run, succeed
from support.translation import Toolchain
from tables import print_heading, print_row

FLAGS = ["-O3", "-march=native"]
POLLY = ["-polly", "-polly-parallel", "-polly-vectorizer=stripmine"]
COLUMNS = ["gcc", "gcc autopar", "Polly", "bpar"]
FAILED = math.inf


def compilers(cores: int) -> dict[str, Command]:
    polly = [word for option in POLLY for word in ("-mllvm", option)]
    return {
        "gcc": ["gcc"],
        "gcc autopar": ["gcc", f"-ftree-parallelize-loops={cores}"],
        "Polly": ["clang-19", *polly, "-lgomp"],
    }


def build_all(tools: Toolchain, source: Path, cores: int, folder: Path) -> dict[str, Command]:
    """Returns the command that runs each build."""
    commands: dict[str, Command] = {}
    for name, compiler in compilers(cores).items():
        succeed([*compiler, *FLAGS, source, "-o", folder / name, "-lm"])
        commands[name] = [folder / name]
    output, program = folder / "out.c", folder / "bpar"
    succeed([tools.bpar, source, "-o", output])
    succeed(["mpicc", *FLAGS, tools.headers, output, "-o", program, tools.library, "-lm"])
    launcher = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-n", str(cores)]
    return commands | {"bpar": [*launcher, program]}


def is_close(word: bytes, expected: bytes) -> bool:
    try:
        return math.isclose(float(word), float(expected), rel_tol=1e-4)
    except ValueError:
        return word == expected


def best_seconds(commands: dict[str, Command], cores: int, runs: int) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in commands}
    expected: list[bytes] = []
    for name, command in list(commands.items()) * runs:
        start = time.perf_counter()
        done = run(command, {"OMP_NUM_THREADS": str(cores)}, seconds=300)
        seconds, words = time.perf_counter() - start, done.stdout.split()
        expected = words if name == "gcc" else expected
        is_right = len(words) == len(expected) and all(map(is_close, words, expected))
        times[name].append(seconds if is_right and done.returncode == 0 else FAILED)
    return {name: FAILED if FAILED in each else min(each) for name, each in times.items()}


def measure(tools: Toolchain, source: Path, cores: int, runs: int) -> tuple[float, float]:
    """Prints a row, and returns how many times as fast bpar is as gcc and as the fastest peer."""
    with tempfile.TemporaryDirectory() as folder:
        best = best_seconds(build_all(tools, source, cores, Path(folder)), cores, runs)
    if FAILED in (best["gcc"], best["bpar"]):
        raise Fault(f"{source.name}: the build by gcc or by bpar failed, or they disagree")
    peer = min(seconds for name, seconds in best.items() if name != "bpar")
    ratios = best["gcc"] / best["bpar"], peer / best["bpar"]
    cells = ["wrong" if best[name] == FAILED else f"{best[name]:.2f}" for name in COLUMNS]
    print_row(source.stem, *cells, *(f"{ratio:.2f}x" for ratio in ratios))
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="default: samples/workloads/*.c")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--cores", type=int, default=core_count())
    parser.add_argument("--runs", type=int, default=2)
    options = parser.parse_args()
    sources = options.sources or sorted(ROOT.glob("samples/workloads/*.c"))
    print(f"Seconds on {options.cores} cores, best of {options.runs}.\n")
    print_heading("program", *COLUMNS, "over gcc", "over the fastest peer")
    rows = [measure(Toolchain(options.build), c, options.cores, options.runs) for c in sources]
    means = (f"{geometric_mean(column):.2f}x" for column in zip(*rows, strict=True))
    print_row("geometric mean", *[""] * len(COLUMNS), *means)


if __name__ == "__main__":
    try:
        main()
    except Fault as fault:
        sys.exit(str(fault))
