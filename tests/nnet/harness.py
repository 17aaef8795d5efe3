"""Runs bpar-nnet on files that a test writes."""

import math
import os
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from support.commands import Command, on_ranks, run, succeed

Matrix = Sequence[Sequence[float]]


def csv(rows: Matrix) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def command(*words: str | Path, ranks: int = 0) -> Command:
    alone = [os.environ["BPAR_NNET"], *words]
    return on_ranks(ranks, *alone) if ranks else alone


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def infer(self, *words: str | Path, ranks: int = 0) -> Matrix:
        lines = succeed(command("infer", *words, ranks=ranks)).splitlines()
        return [[float(cell) for cell in line.split(",")] for line in lines]

    def assert_close(self, found: Matrix, expected: Matrix) -> None:
        self.assertEqual([len(row) for row in found], [len(row) for row in expected])
        for ours, theirs in zip(found, expected, strict=True):
            for a, b in zip(ours, theirs, strict=True):
                self.assertTrue(math.isclose(a, b, rel_tol=2e-5, abs_tol=2e-6), (ours, theirs))

    def assert_refused(self, cause: str, *words: str | Path, ranks: int = 0) -> None:
        """The cause is a regular expression."""
        done = run(command(*words, ranks=ranks))
        self.assertRegex(done.stderr.decode(errors="replace"), f"bpar-nnet: error: .*{cause}")
        self.assertEqual(done.stderr.count(b"bpar-nnet: error"), 1)
        self.assertNotIn(b"Sanitizer", done.stderr)
        self.assertIn(done.returncode, (1, 2))
        self.assertEqual(done.stdout, b"")
