"""Checks that translated programs behave as gcc's builds of them do, and add no warning.

A program's first line is `// expect: distributed` if it must also give work to a rank other than 0,
and otherwise `// expect: same-output`. NAME.stdin beside NAME.c is its input. Workloads have no
such line: they run at the sizes below, and must be distributed.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

from support.commands import ROOT, Fault
from support.tap import report
from support.translation import Program, Toolchain, Translation, shared_work

RUNS = ((1, "always"), (2, "always"), (3, "always"), (5, "always"), (2, "auto"))

SMALL_SIZES = {
    "alignment": "701",
    "conjugate_gradient": "13 9",
    "gauss": "157",
    "heat3d": "43 7",
    "kmeans": "1501 4",
    "laplace2d": "211 57",
    "lattice_boltzmann": "23 9",
    "line_sweeps": "203 3",
    "mandelbrot": "131",
    "matmul": "149",
    "maxwell2d": "5",
    "molecular_dynamics": "4 53",
    "nbody": "331 3",
    "option_prices": "101 67",
    "pagerank": "5003 7",
    "periodogram": "89 307",
    "seismic_wave": "71 31",
    "shortest_paths": "139",
    "smooth1d": "50021 47",
    "stereo_depth": "131 13",
    "tomography": "67 29",
    "viterbi": "53 71",
}


def must_distribute(source: Path) -> bool:
    if source.parent.name == "workloads":
        return True
    first_line = source.read_bytes().partition(b"\n")[0].strip()
    if first_line not in (b"// expect: distributed", b"// expect: same-output"):
        raise Fault("the first line must be `// expect: distributed` or `// expect: same-output`")
    return first_line.endswith(b"distributed")


def program_of(source: Path) -> Program:
    if source.parent.name == "workloads":
        return Program([source], arguments=SMALL_SIZES[source.stem].split())
    stdin = source.with_suffix(".stdin")
    return Program([source], stdin=stdin.read_bytes() if stdin.exists() else b"")


def check(tools: Toolchain, source: Path, folder: Path) -> str:
    distributed = must_distribute(source)
    translation = Translation(tools, program_of(source), folder)
    translation.build()
    stats = {run: translation.check_run(run[0], BPAR_DISTRIBUTE=run[1]) for run in RUNS}
    translation.check_warnings()
    for (ranks, mode), counters in stats.items():
        if distributed and mode == "always" and ranks > 1 and not shared_work(counters):
            raise Fault(f"right, but all work stayed on rank 0 of {ranks}")
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="C files, or folders of them")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    options = parser.parse_args()
    paths = [path.resolve() for path in options.paths]
    sources = [c for path in paths for c in (sorted(path.glob("*.c")) if path.is_dir() else [path])]
    tools = Toolchain(options.build)
    return report({source.name: partial(check, tools, source) for source in sources})


if __name__ == "__main__":
    sys.exit(main())
