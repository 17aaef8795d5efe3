"""Reproduces the table of the Buran paper on the tick model, and draws its E and U curves."""

import argparse
import csv
import json
import math
import statistics
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from dataflow.fit import fit
from support.commands import ROOT, Command, succeed
from tables import print_heading, print_row

NETWORKS = {
    "uniform": [20] * 20,
    "falling": [*range(20, 0, -1)],
    "valley": [*range(20, 10, -1), *range(11, 21)],
}
FITTED_ON = "uniform"
SAMPLES = (1, 10, 100)
CORES = (1, 2, 4, 8, 16, 32, 64, 128)
MOST_MEDIAN_ERROR = 0.10

# For a network and a number of samples, the ticks on each number of cores.
Table = dict[tuple[str, int], list[int]]


def published() -> Table:
    lines = Path(__file__).with_name("published.csv").read_text().splitlines()
    return {(name, int(n)): [*map(int, ticks)] for name, n, *ticks in csv.reader(lines[2:])}


def tokens(layers: list[int], samples: int) -> Iterator[str]:
    """Ticks do not depend on the values."""
    size = [0, *layers, 0]
    neurons = [(n, j) for n in range(2, len(layers) + 1) for j in range(1, size[n] + 1)]
    for d in range(1, samples + 1):
        for i in range(1, size[1] + 1):
            yield f"send 1 to Multiply.signal {{{d}, 0, 2, 0, {i}}} <<{size[2]}>>;\n"
    for n, j in neurons:
        for i in range(1, size[n - 1] + 1):
            yield f"send 1 to Multiply.weight {{[0], [{size[n + 1]}], {n}, [{j}], {i}}} <<inf>>;\n"
    for d in range(1, samples + 1):
        for n, j in neurons:
            yield f"send <fsum> 1 to Activate {{{d}, [0], {n}, 0, {j}}} <<{size[n - 1]}>>;\n"


def simulate(buran: Path, network: str, samples: int, options: Command = ()) -> list[int]:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(tokens(NETWORKS[network], samples))
        file.flush()
        program = ROOT / "samples/dataflow/perceptron.dfl"
        cores = ",".join(map(str, CORES))
        arguments = ["--tokens", file.name, "--cores", cores, "--json", *options]
        reports = succeed([buran, "simulate", program, *arguments], seconds=600)
    return [json.loads(report)["ticks"] for report in reports.splitlines()]


def refit(buran: Path) -> str:
    """Returns a timing file. It never sees the other two networks."""
    paper = published()
    settings = [line.split(";")[0] for line in succeed([buran, "timing"]).splitlines()]
    constants = dict(line.split(" = ") for line in settings if " = " in line)
    fixed = "".join(f"{name} = {constants.pop(name)};\n" for name in ("version", "module_cores"))

    def timing(values: list[float]) -> str:
        return fixed + "".join(f"{n} = {v:.2f};\n" for n, v in zip(constants, values, strict=True))

    def errors(values: list[float], batches: tuple[int, ...]) -> list[float]:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(timing(values))
            file.flush()
            rows = {n: simulate(buran, FITTED_ON, n, ["--timing", file.name]) for n in {*batches}}
        pairs = [pair for n in batches for pair in zip(rows[n], paper[FITTED_ON, n], strict=True)]
        return [math.log(ours / theirs) for ours, theirs in pairs]

    # Ten samples respond to the constants much as a hundred do, in a tenth of the time.
    exact, rough = partial(errors, batches=SAMPLES), partial(errors, batches=(1, 10, 10))
    return timing(fit(exact, rough, [*map(float, constants.values())]))


def efficiency(table: Table, network: str, samples: int) -> list[float]:
    alone = table[network, 1][0] * samples
    return [alone / (t * cores) for t, cores in zip(table[network, samples], CORES, strict=True)]


def batch_gain(table: Table, network: str, samples: int) -> list[float]:
    pairs = zip(table[network, 1], table[network, samples], strict=True)
    return [samples * one / all_ for one, all_ in pairs]


def curves(ours: Table, paper: Table) -> Iterator[str]:
    """The arguments of draw_curves."""
    for title, measure in (("Efficiency E", efficiency), ("Batch gain U", batch_gain)):
        for network in NETWORKS:
            yield f"{title}, {network}"
            for n in SAMPLES:
                for table in (ours, paper):
                    yield from map(str, measure(table, network, n))


def print_errors(ours: Table, paper: Table) -> float:
    """Returns the median error on the networks that were not fitted."""
    errors: dict[bool, list[float]] = {True: [], False: []}
    print_heading("network", "samples", *map(str, CORES))
    for (network, samples), ticks in ours.items():
        row = [t / theirs - 1 for t, theirs in zip(ticks, paper[network, samples], strict=True)]
        print_row(network, samples, *(f"{t} ({e:+.0%})" for t, e in zip(ticks, row, strict=True)))
        errors[network == FITTED_ON] += map(abs, row)
    print()
    for fitted, cells in errors.items():
        print(
            f"{FITTED_ON if fitted else 'the others'}: median error {statistics.median(cells):.1%},"
            f" mean {statistics.mean(cells):.1%}, worst {max(cells):.1%}"
        )
    return statistics.median(errors[False])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--fit", action="store_true", help="print constants fitted on uniform")
    options = parser.parse_args()
    buran, picture = options.build / "dataflow/buran", options.build / "dataflow-curves.svg"
    if options.fit:
        print(refit(buran), end="")
        return 0
    paper = published()
    ours = {cell: simulate(buran, *cell) for cell in paper}
    median = print_errors(ours, paper)
    draw = options.build / "benchmarks/dataflow/draw_curves"
    picture.write_text(succeed([draw, *curves(ours, paper)]))
    print(f"The curves are in {picture}")
    return int(median > MOST_MEDIAN_ERROR)


if __name__ == "__main__":
    sys.exit(main())
