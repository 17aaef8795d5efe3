"""Runs bpar-sdm on stores and files that a test makes."""

import os
import random
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from support.commands import Command, on_ranks, run, succeed

Vectors = Sequence[Sequence[int]]


def text(vectors: Vectors, separator: str = " ", end: str = "\n") -> str:
    return "".join(separator.join(map(str, vector)) + end for vector in vectors)


def draw(count: int, seed: int = 0, length: int = 600, ones: int = 16) -> list[list[int]]:
    source = random.Random(seed)
    return [sorted(source.sample(range(length), ones)) for _ in range(count)]


def command(*words: object, ranks: int = 0) -> Command:
    alone = [os.environ["BPAR_SDM"], *map(str, words)]
    return on_ranks(ranks, *alone) if ranks else alone


def sdm(*words: object, ranks: int = 0) -> str:
    return succeed(command(*words, ranks=ranks))


class StoreCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.store = self.folder / "store"

    def create(self, *options: object, length: int = 600, ones: int = 16) -> None:
        self.store.unlink(missing_ok=True)
        sdm("create", self.store, "--length", length, "--ones", ones, *options)

    def file(self, name: str, content: Vectors | str | bytes) -> Path:
        if not isinstance(content, str | bytes):
            content = text(content)
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write(self, vectors: Vectors, *options: object, ranks: int = 0) -> None:
        sdm("write", self.store, self.file("vectors", vectors), *options, ranks=ranks)

    def read(self, cues: Vectors, *options: object, ranks: int = 0) -> str:
        return sdm("read", self.store, self.file("cues", cues), *options, ranks=ranks)

    def writes(self) -> int:
        return int(sdm("info", "--check", self.store).split("writes:")[1])

    def assert_fails(self, cause: str, failing: Command) -> None:
        """The cause is a regular expression. No file may change."""
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        done = run(failing, folder=self.folder)
        self.assertRegex(done.stderr.decode(errors="replace"), f"bpar-sdm: error: .*{cause}")
        self.assertEqual(done.stderr.count(b"bpar-sdm: error"), 1)
        self.assertNotIn(b"Sanitizer", done.stderr)
        self.assertIn(done.returncode, (1, 2))
        self.assertEqual(done.stdout, b"")
        self.assertTrue(before == {path: path.read_bytes() for path in self.folder.iterdir()})

    def assert_refused(self, cause: str, *words: object, ranks: int = 0) -> None:
        self.assert_fails(cause, command(*words, ranks=ranks))
