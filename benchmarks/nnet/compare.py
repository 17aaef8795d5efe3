"""Times bpar-nnet beside METIS, SuiteSparse:GraphBLAS and ONNX Runtime."""

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nnet import metis, networks
from support.commands import Command, Fault, core_count, succeed
from tables import print_heading, print_row

HERE = Path(__file__).resolve().parent
GENERATORS = {"radix": networks.radix_net, "pruned": networks.pruned_net}
PERCEPTRONS = [
    ([784, 128, 64, 10], "Relu"),
    ([784, 512, 512, 10], "Tanh"),
    ([784, 1024, 1024, 1024, 10], "Relu"),
    ([2048, 4096, 1000], "Relu"),
]
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}

Measurement = dict[str, Any]


def measure(command: Command, **environment: str) -> Measurement:
    result: Measurement = json.loads(succeed(command, {**AS_ROOT, **environment}, seconds=900))
    return result


def best_of_both(ours: Command, theirs: Command, rounds: int) -> tuple[Measurement, Measurement]:
    """The two take turns, so that both meet the same noise."""
    pairs = [(measure(ours), measure(theirs)) for _ in range(rounds)]
    first, second = (min(side, key=lambda m: m["seconds"]) for side in zip(*pairs, strict=True))
    if not math.isclose(first["squares"], second["squares"], rel_tol=1e-3):
        raise Fault(f"the outputs differ: {first} and {second}")
    return first, second


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    succeed(command, AS_ROOT)
    return time.perf_counter() - start


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.nnet = options.build / "nnet/bpar-nnet"
        self.programs = options.build / "benchmarks/nnet"
        self.work = self.programs / "files"
        self.work.mkdir(exist_ok=True)
        self.mpirun = ["mpirun", "-n", str(options.ranks)]

    def layers(self, name: str, depth: int = 0) -> Path:
        return networks.write_layers(self.work, GENERATORS[name], depth or self.options.depth)

    def engine(self, model: Path, inputs: Path, batch: int, *mapping: Path) -> Command:
        return [*self.mpirun, self.programs / "time_engine", model, inputs, str(batch), *mapping]

    def map(self, model: Path, parts: int, *more: str | Path) -> Measurement:
        return measure([self.nnet, "map", model, "--parts", str(parts), "--json", *more])

    def mapper(self) -> None:
        print_heading(
            "network", "parts", "gamma", "K_all", "s", "METIS gamma", "K_all", "s", "ratio"
        )
        for name in self.options.networks:
            graph = metis.Graph(self.layers(name), self.options.depth)
            for parts in self.options.parts:
                ours = self.map(self.layers(name), parts)
                theirs = graph.partition(parts, self.options.limit)
                cells = ["", "", f"over {self.options.limit:g}", ""]
                if theirs:
                    cells = [f"{theirs.gamma:.3f}", f"{theirs.k_all:.3f}", f"{theirs.seconds:.1f}"]
                    cells.append(f"{theirs.seconds / ours['seconds']:.0f}")
                own = (f"{ours[key]:.3f}" for key in ("gamma", "k_all", "seconds"))
                print_row(name, parts, *own, *cells)

    def growth(self) -> None:
        depths = [self.options.depth // 4, self.options.depth // 2, self.options.depth]
        print_heading("ns for an edge, 16 parts", *(f"{depth} layers" for depth in depths))
        for name in self.options.networks:
            reports = [self.map(self.layers(name, depth), 16) for depth in depths]
            print_row(name, *(f"{1e9 * r['seconds'] / r['connections']:.0f}" for r in reports))

    def sparse_problems(self) -> dict[str, tuple[Path, Path]]:
        problems = {
            "pruned": (self.layers("pruned", 30), networks.write_inputs(self.work, 1200, 1024, 8))
        }
        if folder := self.options.challenge:
            problems["Graph Challenge"] = (folder, next(folder.glob("sparse-images-*")))
        return problems

    def sparse(self) -> None:
        print_heading("10^9 edges x inputs / s", "bpar-nnet", "GraphBLAS", "ratio")
        for name, (model, inputs) in self.sparse_problems().items():
            peer = [self.programs / "time_graphblas", model, inputs]
            ours, theirs = best_of_both(self.engine(model, inputs, 2048), peer, self.options.rounds)
            work = ours["rows"] * ours["connections"] / 1e9
            rates = [work / side["seconds"] for side in (ours, theirs)]
            print_row(name, *(f"{rate:.1f}" for rate in rates), f"{rates[0] / rates[1]:.1f}")

    def dense(self) -> None:
        print_heading("microseconds for a row", "batch", "bpar-nnet", "ONNX Runtime", "ratio")
        for sizes, activation in PERCEPTRONS:
            model = networks.write_perceptron(self.work, sizes, activation)
            for batch in self.options.batches:
                inputs = networks.write_inputs(self.work, max(batch, 128), sizes[0], 1)
                peer = [
                    self.options.python,
                    HERE / "time_onnxruntime.py",
                    model,
                    inputs,
                    str(batch),
                ]
                sides = best_of_both(self.engine(model, inputs, batch), peer, self.options.rounds)
                times = [1e6 * side["seconds"] / side["rows"] for side in sides]
                cells = (f"{figure:.2f}" for figure in [*times, times[1] / times[0]])
                print_row(model.stem.replace("_", " "), batch, *cells)

    def kernels(self) -> None:
        print_heading("kernels", "microseconds for a row")
        sizes, activation = PERCEPTRONS[1]
        model = networks.write_perceptron(self.work, sizes, activation)
        command = self.engine(model, networks.write_inputs(self.work, 1024, sizes[0], 1), 1024)
        for name in "avx512", "avx2", "portable":
            runs = (measure(command, BPAR_NNET_KERNELS=name) for _ in range(self.options.rounds))
            print_row(name, f"{min(1e6 * run['seconds'] / run['rows'] for run in runs):.1f}")

    def commands(self) -> None:
        print_heading("seconds for the command", "rows", "alone", f"{self.options.ranks} ranks")
        sizes, activation = PERCEPTRONS[0]
        model = networks.write_perceptron(self.work, sizes, activation)
        for rows in 10, 10_000, 100_000:
            for inputs in (
                networks.write_csv(self.work, rows, sizes[0]),
                networks.write_inputs(self.work, rows, sizes[0], 1),
            ):
                words = [self.nnet, "infer", model, inputs, "--output", "/dev/null"]
                seconds = (
                    min(wall_seconds([*launcher, *words]) for _ in range(self.options.rounds))
                    for launcher in ([], self.mpirun)
                )
                print_row(inputs.suffix, f"{rows:,}", *(f"{figure:.3f}" for figure in seconds))

    def bytes_sent(self, model: Path, inputs: Path, mapping: Path) -> int:
        stats = self.work / "stats.json"
        command = [*self.mpirun, self.nnet, "infer", model, inputs, "--mapping", mapping]
        succeed([*command, "--categories"], {**AS_ROOT, "BPAR_STATS": str(stats)})
        return sum(rank["cyclic_bytes_sent"] for rank in json.loads(stats.read_text())["ranks"])

    def placement(self) -> None:
        print_heading("neurons split", "placement", "gamma", "MB sent", "s")
        inputs, saved = networks.write_inputs(self.work, 1200, 1024, 8), self.work / "mapping"
        for name in self.options.networks:
            model = self.layers(name, 30)
            for method in "time-steps", "round-robin":
                report = self.map(model, self.options.ranks, "--method", method, "-o", saved)
                sent = self.bytes_sent(model, inputs, saved)
                runs = (
                    measure(self.engine(model, inputs, 2048, saved))
                    for _ in range(self.options.rounds)
                )
                seconds = min(run["seconds"] for run in runs)
                print_row(
                    name, method, f"{report['gamma']:.3f}", f"{sent / 1e6:.1f}", f"{seconds:.4f}"
                )


TABLES: dict[str, Callable[[Comparison], None]] = {
    table.__name__: table
    for table in (
        Comparison.mapper,
        Comparison.growth,
        Comparison.sparse,
        Comparison.dense,
        Comparison.kernels,
        Comparison.commands,
        Comparison.placement,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--challenge", type=Path, help="a folder of the Graph Challenge's files")
    parser.add_argument("--python", default=sys.executable, help="one that has onnxruntime")
    parser.add_argument("--networks", nargs="+", choices=GENERATORS, default=list(GENERATORS))
    parser.add_argument("--depth", type=int, default=120)
    parser.add_argument("--parts", type=int, nargs="+", default=[4, 16, 64])
    parser.add_argument("--limit", type=int, default=120, help="seconds that METIS may take")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 1024])
    parser.add_argument("--ranks", type=int, default=core_count())
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    comparison = Comparison(options)
    for name in options.tables:
        TABLES[name](comparison)
        print()


if __name__ == "__main__":
    main()
