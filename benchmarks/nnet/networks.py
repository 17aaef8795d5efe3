"""Generates the networks and inputs that are timed. Each is seeded, and is written once."""

import itertools
import math
import random
from array import array
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from nnet.formats import BATCH, Tensor, node, npy, onnx_model, value_info

WIDTH = 1024
FAN_IN = 32

# Source, target and weight, with neurons counted from 1 in each layer.
Layer = list[tuple[int, int, float]]
Generator = Callable[[int], Iterator[Layer]]


def radix_net(depth: int) -> Iterator[Layer]:
    """The Graph Challenge's topology, with each layer's neurons relabelled at random.

    64 groups of 16 neurons. Group g reads groups g and g + 2^k, where k cycles from 0 to 5.
    """
    rng = random.Random(1)
    names = (rng.sample(range(1, WIDTH + 1), WIDTH) for _ in range(depth + 1))
    for index, (sources, targets) in enumerate(itertools.pairwise(names)):
        yield sorted(
            (sources[member + (target + shift) % 64], targets[target], 0.0625)
            for target in range(WIDTH)
            for shift in (0, 1 << index % 6)
            for member in range(0, WIDTH, 64)
        )


def pruned_net(depth: int) -> Iterator[Layer]:
    """What pruning by magnitude leaves: important neurons keep many connections, in and out.

    The weights are scaled so that samples neither die nor all saturate.
    """
    rng = random.Random(2)
    importance = ([rng.lognormvariate(0, 0.6) for _ in range(WIDTH)] for _ in range(depth + 1))
    for sources, targets in itertools.pairwise(importance):
        edges: set[tuple[int, int]] = set()
        while missing := WIDTH * FAN_IN - len(edges):
            ends = (
                rng.choices(range(1, WIDTH + 1), side, k=missing) for side in (sources, targets)
            )
            edges.update(zip(*ends, strict=True))
        yield [(*edge, rng.gauss(0, math.sqrt(2.2 / FAN_IN))) for edge in sorted(edges)]


def write_layers(work: Path, generator: Generator, depth: int) -> Path:
    folder = work / f"{generator.__name__}_{depth}"
    if not (folder / f"n{WIDTH}-l{depth}.tsv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for number, layer in enumerate(generator(depth), 1):
            text = "".join(f"{row}\t{column}\t{weight:.4g}\n" for row, column, weight in layer)
            (folder / f"n{WIDTH}-l{number}.tsv").write_text(text)
    return folder


def uniform(rng: random.Random, count: int, low: float, high: float) -> Sequence[float]:
    return array("f", (low + (high - low) * rng.random() for _ in range(count)))


def write_inputs(work: Path, rows: int, width: int, high: float) -> Path:
    path = work / f"inputs_{rows}x{width}_{high}.npy"
    if not path.exists():
        # The rows repeat after the first two thousand.
        data = Tensor([], uniform(random.Random(3), min(rows, 2000) * width, 0, high)).data()
        path.write_bytes(npy([rows, width], (data * (rows // 2000 + 1))[: 4 * rows * width]))
    return path


def write_csv(work: Path, rows: int, width: int) -> Path:
    """Numbers of six decimals. The rows repeat after the first thousand."""
    path = work / f"inputs_{rows}x{width}.csv"
    if not path.exists():
        rng = random.Random(5)
        lines = (",".join(f"{x:.6f}" for x in uniform(rng, width, 0, 1)) for _ in range(1000))
        with path.open("w") as file:
            file.writelines(f"{line}\n" for line in itertools.islice(itertools.cycle(lines), rows))
    return path


def write_perceptron(work: Path, sizes: Sequence[int], activation: str) -> Path:
    """Gemm and an activation for each layer, and a softmax at the end, as PyTorch exports them."""
    path = work / f"{activation}_{'-'.join(map(str, sizes))}.onnx"
    if path.exists():
        return path
    rng = random.Random(4)
    nodes, constants, last = [], {}, len(sizes) - 2
    for i, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
        bound = math.sqrt(6 / inputs)
        constants[f"w{i}"] = Tensor(
            [outputs, inputs], uniform(rng, inputs * outputs, -bound, bound)
        )
        constants[f"b{i}"] = Tensor([outputs], uniform(rng, outputs, -0.1, 0.1))
        nodes.append(node("Gemm", f"x{i} w{i} b{i}", f"z{i}", transB=1))
        nodes.append(node("Softmax" if i == last else activation, f"z{i}", f"x{i + 1}"))
    output = value_info(f"x{last + 1}", [BATCH, sizes[-1]])
    path.write_bytes(onnx_model(nodes, {"x0": [BATCH, sizes[0]]}, constants, [output]))
    return path
