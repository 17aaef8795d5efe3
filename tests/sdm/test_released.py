"""Stores that version 0.1.0 wrote, in format 1. They must open whole in every later version.

Each was made by `fill` below. Never make them again: a new format gets new files beside these.
"""

import shutil
import unittest
from pathlib import Path

from sdm.stores import StoreCase, sdm, text

RELEASED = Path(__file__).parent / "released"
LENGTH, HEAVY = 64, 30_000
SPARSE = [sorted((7 * i + step * (2 * i + 1)) % LENGTH for step in range(8)) for i in range(6)]
DENSE = [[bit for bit in range(LENGTH) if (bit & i).bit_count() % 2] for i in (1, 2, 4, 8, 16, 32)]
DESIGNS = {
    "cs": (SPARSE, "--cells 4000"),
    "jaeckel-sparse": (SPARSE, "--design jaeckel --cells 4000"),
    "jaeckel-dense": (DENSE, "--design jaeckel --cells 1100"),
    "kanerva-sparse": (SPARSE, "--design kanerva --cells 1100"),
    "kanerva-dense": (DENSE, "--design kanerva --cells 1100"),
}


class Released(StoreCase):
    def fill(self, vectors, options):
        """Makes a snapshot with narrow and wide cells, and then a journal."""
        self.create(*options.split(), "--seed", 9, length=LENGTH, ones=8 * (vectors is SPARSE))
        self.write(vectors[:1] * HEAVY + vectors[1:3])
        self.write(vectors[3:4])
        self.write(vectors[4:5], "--weight", 3)

    def test_they_open_whole_and_take_more(self):
        for name, (vectors, options) in DESIGNS.items():
            with self.subTest(name):
                self.fill(vectors, options)
                info, raw = sdm("info", "--check", self.store), self.read(vectors, "--raw")
                shutil.copyfile(RELEASED / f"{name}.sdm", self.store)
                self.assertEqual(sdm("info", "--check", self.store), info)
                self.assertEqual(self.read(vectors, "--raw"), raw)
                self.assertEqual(self.read(vectors), text(vectors[:5]) + "\n")
                self.write(vectors[5:])
                self.assertEqual(self.read(vectors), text(vectors))

    def test_they_open_on_ranks(self):
        shutil.copyfile(RELEASED / "cs.sdm", self.store)
        self.assertEqual(self.read(SPARSE, ranks=3), text(SPARSE[:5]) + "\n")


if __name__ == "__main__":
    unittest.main()
