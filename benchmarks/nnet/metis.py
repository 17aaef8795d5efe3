"""Partitions a folder of layers with gpmetis, with one balance constraint for each layer."""

import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from nnet.networks import WIDTH
from support.commands import Fault


@dataclass
class Partition:
    gamma: float
    k_all: float
    seconds: float  # of processor time, as gpmetis reports them, without reading and writing


class Graph:
    def __init__(self, folder: Path, depth: int) -> None:
        self.steps = depth + 1
        self.neighbours: list[list[int]] = [[] for _ in range(self.steps * WIDTH)]
        self.loads = [1] * len(self.neighbours)
        self.path = folder / "metis.graph"
        for step in range(1, self.steps):
            words = (folder / f"n{WIDTH}-l{step}.tsv").read_text().split()
            for row, column in zip(words[::3], words[1::3], strict=True):
                source, target = (step - 1) * WIDTH + int(row) - 1, step * WIDTH + int(column) - 1
                self.neighbours[source].append(target)
                self.neighbours[target].append(source)
                self.loads[target] += 1
        self.edges = sum(self.loads) - len(self.loads)
        if not self.path.exists():
            lines = map(self.line, range(len(self.loads)))
            self.path.write_text(
                f"{len(self.loads)} {self.edges} 010 {self.steps}\n{''.join(lines)}"
            )

    def line(self, vertex: int) -> str:
        step = vertex // WIDTH
        weights = f"{'0 ' * step}{self.loads[vertex]} {'0 ' * (self.steps - 1 - step)}"
        return f"{weights}{' '.join(str(other + 1) for other in self.neighbours[vertex])}\n"

    def k_all(self, owners: list[int], parts: int) -> float:
        loads = [[0] * parts for _ in range(self.steps)]
        for vertex, part in enumerate(owners):
            loads[vertex // WIDTH][part] += self.loads[vertex]
        imbalances = (sum(abs(load / sum(step) - 1 / parts) for load in step) for step in loads)
        return sum(imbalances) / self.steps

    def partition(self, parts: int, limit: int) -> Partition | None:
        """None if it takes more seconds of processor time than the limit."""
        command = ["prlimit", f"--cpu={limit}", "gpmetis", str(self.path), str(parts)]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode == -signal.SIGKILL:
            return None
        found = re.search(r"Edgecut: (\d+).*Partitioning:\s*([\d.]+)", done.stdout.decode(), re.S)
        if not found:
            raise Fault(f"gpmetis failed: {done.stdout.decode()[-500:]}")
        owners = list(map(int, Path(f"{self.path}.part.{parts}").read_text().split()))
        return Partition(int(found[1]) / self.edges, self.k_all(owners, parts), float(found[2]))
