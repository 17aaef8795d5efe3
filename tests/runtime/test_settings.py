"""BPAR_PLACE and BPAR_SERIAL change where a program's work runs, and never its result."""

import os
import tempfile
import unittest
from pathlib import Path

from support.commands import ROOT, on_ranks, run
from support.translation import Program, Toolchain, Translation

RANKS = 3
SIDE = 18
STEPS = 4


class Settings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        source = ROOT / "samples/workloads/heat3d.c"
        lines = source.read_text().splitlines()
        first = next(number for number, text in enumerate(lines, 1) if "for (int i = 1" in text)
        cls.stencil = f"heat3d.c:{first}"
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        program = Program([source], [str(SIDE), str(STEPS // 2)])
        cls.translation = Translation(Toolchain(Path(os.environ["BUILD"])), program, folder)
        cls.translation.build()

    def iterations(self, **settings):
        stats = self.translation.check_run(RANKS, BPAR_DISTRIBUTE="always", **settings)
        return [rank["iterations"] for rank in stats]

    def errors(self, **settings):
        command = on_ranks(RANKS, self.translation.parallel, *self.translation.program.arguments)
        done = run(command, {"BPAR_DISTRIBUTE": "always", **settings})
        return done.returncode, done.stderr.decode()

    def test_a_skewed_placement_decides_each_ranks_iterations(self):
        expected = [0] * RANKS
        for i in range(SIDE):
            for j in range(SIDE):
                inside = 0 < i < SIDE - 1 and 0 < j < SIDE - 1
                expected[(i // 5 + j // 7 * 2 + 1) % RANKS] += SIDE + inside * STEPS * (SIDE - 2)
        places = "; ".join(f"{name} d=5,7 s=1,2 s0=1" for name in ("a", "b", "from", "to"))
        found = self.iterations(BPAR_PLACE=places)
        # The final sum has one iteration for each plane, wherever that runs.
        self.assertEqual(sum(found), sum(expected) + SIDE)
        for rank in range(RANKS):
            self.assertIn(found[rank] - expected[rank], range(SIDE + 1))

    def test_a_placement_can_name_one_rank(self):
        found = self.iterations(BPAR_PLACE="a d=1 s=0 s0=2; b d=1 s=0 s0=2")
        self.assertEqual(found[:2], [0, 0])

    def test_a_nest_that_is_kept_serial_is_not_launched(self):
        without = sum(self.iterations(BPAR_SERIAL=self.stencil))
        self.assertEqual(sum(self.iterations()) - without, STEPS * (SIDE - 2) ** 3)

    def test_bad_settings_are_fatal_and_name_their_cause(self):
        for name, value, cause in (
            ("BPAR_PLACE", "a d=0", "a: "),
            ("BPAR_PLACE", "a d=2,2 s=1", "a: d has 2 numbers, but s has 1"),
            ("BPAR_PLACE", "a d=two", "'two' is not a whole number"),
            ("BPAR_SERIAL", "heat3d.c:1", "no parallel nest starts at 'heat3d.c:1'"),
            ("BPAR_DISTRIBUTE", "often", "'often' is not auto, always or never"),
        ):
            with self.subTest(value):
                status, errors = self.errors(**{name: value})
                self.assertNotEqual(status, 0)
                self.assertIn(f"{name}: {cause}", errors)

    def test_an_unknown_array_gets_a_warning(self):
        status, errors = self.errors(BPAR_PLACE="c d=4")
        self.assertEqual(status, 0)
        self.assertIn("no nest was launched with an array 'c'", errors)


class FinePlacements(unittest.TestCase):
    def test_a_product_in_many_blocks_sends_each_element_to_a_rank_once(self):
        side = 80
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        program = Program([ROOT / "samples/workloads/matmul.c"], [str(side)])
        translation = Translation(Toolchain(Path(os.environ["BUILD"])), program, folder)
        translation.build()
        places = "; ".join(f"{name} d=2,2 s=1,1" for name in "abc")
        for ranks in (3, 5):
            stats = translation.check_run(ranks, BPAR_DISTRIBUTE="always", BPAR_PLACE=places)
            # Every rank has blocks in all rows and columns, and so needs three whole matrices.
            sent = sum(rank["kernel_bytes_sent"] for rank in stats)
            # The final sum moves less than one more.
            self.assertEqual(sent // (8 * side * side), 3 * (ranks - 1))


if __name__ == "__main__":
    unittest.main()
