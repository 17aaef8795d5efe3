"""Times buran beside oneTBB and OpenMP on perceptrons, and measures its memory on a stream.

Times are of whole processes that write every output to a file, so buran's include compiling the
program and starting MPI. A slower engine is given fewer samples. Fails if a target is missed.
"""

import argparse
import json
import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dataflow.paper import tokens
from support.commands import ROOT, Command, Fault, succeed
from tables import print_heading, print_row

HERE = Path(__file__).parent
STREAM = ROOT / "samples/dataflow/stream.dfl"
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
PEERS = {
    "OpenMP tasks": ["gcc", "-fopenmp", str(HERE / "openmp_tasks.c"), "-lm"],
    "oneTBB join": ["g++", str(HERE / "tbb_join.cpp"), "-ltbb"],
}
# Millions of products in a run, on one core and on two.
WORK = {"buran": (250, 250), "OpenMP tasks": (20, 4), "oneTBB join": (3, 2)}


class Network(NamedTuple):
    width: int
    layers: int
    work_factor: int = 1  # for buran, which runs wide layers faster

    def products(self) -> int:
        return self.width**2 * (self.layers - 1)


NARROW, WIDE = Network(20, 20), Network(256, 20, work_factor=4)
FILE_LAYERS = [8, 8, 8, 4]


def launcher(cores: int) -> list[str]:
    return ["mpirun", "-n", str(cores)] if cores > 1 else []


class Bench(NamedTuple):
    buran: Path
    folder: Path

    def command(self, engine: str, cores: int, network: Network, samples: int) -> Command:
        sizes = {"width": network.width, "layers": network.layers, "samples": samples}
        if engine in PEERS:
            return [
                "env",
                f"OMP_NUM_THREADS={cores}",
                self.folder / engine,
                *map(str, sizes.values()),
            ]
        settings = [f"--set={name}={value}" for name, value in sizes.items()]
        return [*launcher(cores), self.buran, "run", STREAM, *settings]

    def rate(self, engine: str, cores: int, network: Network) -> float:
        """In millions of products a second."""
        work = WORK[engine][cores - 1] * (1 if engine in PEERS else network.work_factor)
        samples = math.ceil(work * 1e6 / network.products())
        command = self.command(engine, cores, network, samples)
        output = self.folder / "output"
        if engine in PEERS:
            command = ["sh", "-c", '"$@" >"$0"', output, *command]
        else:
            command = [*command, "--output", output]
        start = time.perf_counter()
        succeed(command, AS_ROOT)
        return samples * network.products() / (time.perf_counter() - start) / 1e6

    def check_agreement(self, network: Network) -> None:
        def outputs(engine: str, cores: int) -> list[float]:
            text = succeed(self.command(engine, cores, network, 2), AS_ROOT)
            return [float(cell) for line in text.splitlines() for cell in line.split(",")]

        ours = outputs("buran", 2)
        for peer in PEERS:
            if math.dist(ours, outputs(peer, 1)) > 1e-9 or not any(ours[2::3]):
                raise Fault(f"buran and {peer} disagree")

    def peak_megabytes(self, command: Command) -> float:
        """Of the largest rank."""
        stats = self.folder / "stats.json"
        settings = AS_ROOT | {"BPAR_STATS": str(stats)}
        succeed([*command, "--output", self.folder / "output"], settings)
        return max(float(r["peak_rss_bytes"]) for r in json.loads(stats.read_text())["ranks"]) / 1e6

    def host_stream(self, cores: int, samples: int) -> Command:
        return self.command("buran", cores, NARROW, samples)

    def file_stream(self, cores: int, samples: int) -> Command:
        """The paper's program, which has no priority line, with room for the sample's number."""
        program, file = self.folder / "perceptron.dfl", self.folder / f"{samples}.tokens"
        text = (ROOT / "samples/dataflow/perceptron.dfl").read_text()
        program.write_text(text.replace("sample: word", "sample: dword"))
        if not file.exists():
            with file.open("w") as stream:
                stream.writelines(tokens(FILE_LAYERS, samples))
        return [*launcher(cores), self.buran, "run", program, "--tokens", file]


def meets(what: str, value: float, low: float = 0, high: float = math.inf) -> bool:
    met = low <= value <= high
    target = f"at least {low}" if low else f"at most {high}"
    print(f"{what}: {value:.2f} ({target}{'' if met else '; MISSED'})")
    return met


def compare(bench: Bench, network: Network, repeats: int) -> bool:
    bench.check_agreement(network)
    best = {(engine, cores): 0.0 for engine in WORK for cores in (1, 2)}
    for _ in range(repeats):
        for engine, cores in best:
            best[engine, cores] = max(best[engine, cores], bench.rate(engine, cores, network))
    print(f"\n{network.layers} layers of {network.width}, in million products a second\n")
    print_heading("engine", "1 core", "2 cores")
    for engine in WORK:
        print_row(engine, f"{best[engine, 1]:.1f}", f"{best[engine, 2]:.1f}")
    print()
    ours = best["buran", 1]
    results = [meets("buran on one rank", ours, 50)]
    for peer, lead in (("oneTBB join", 10), ("OpenMP tasks", 2)):
        results += [meets(f"against {peer}", ours / max(best[peer, 1], best[peer, 2]), lead)]
    if network == WIDE:
        results += [meets("two ranks against one", best["buran", 2] / ours, 1.5)]
    return all(results)


def check_memory(bench: Bench) -> bool:
    print("\nPeak memory of a rank, in MB\n")
    print_heading("samples from", "ranks", "1,000 samples", "100,000")
    ratios = []
    for source, stream in (("the host section", bench.host_stream), ("a file", bench.file_stream)):
        for cores in (1, 2):
            few, many = (bench.peak_megabytes(stream(cores, n)) for n in (1000, 100_000))
            print_row(source, cores, f"{few:.1f}", f"{many:.1f}")
            ratios += [many / few]
    print()
    return meets("the largest ratio", max(ratios), high=1.1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--repeats", type=int, default=3, help="the best of so many runs counts")
    parser.add_argument("--only", choices=("narrow", "wide", "memory"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build / "dataflow/buran", Path(folder))
        for name, command in PEERS.items():
            flags = ["-O3", "-march=native", "-ffp-contract=off"]
            succeed([*command, *flags, "-o", bench.folder / name])
        parts: dict[str, Callable[[], bool]] = {
            "narrow": lambda: compare(bench, NARROW, options.repeats),
            "wide": lambda: compare(bench, WIDE, options.repeats),
            "memory": lambda: check_memory(bench),
        }
        results = [part() for name, part in parts.items() if options.only in (None, name)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
