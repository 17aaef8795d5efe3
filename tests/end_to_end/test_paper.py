"""The source paper's two loops move what --explain says that they move, and no more."""

import os
import tempfile
import unittest
from pathlib import Path

from support.commands import ROOT, run
from support.translation import Program, Toolchain, Translation

TOOLS = Toolchain(Path(os.environ["BUILD"]))
SAMPLES = ROOT / "samples/paper"
RANK_COUNTS = (3, 4, 7)


class Paper(unittest.TestCase):
    def remarks_on(self, name, statement):
        """Those at the first line that holds the statement."""
        lines = (SAMPLES / name).read_text().splitlines()
        line = next(number for number, text in enumerate(lines, 1) if statement in text)
        done = run([TOOLS.bpar, "--explain", SAMPLES / name])
        self.assertEqual(done.returncode, 0, done.stderr)
        remarks = (done.stdout + done.stderr).decode().splitlines()
        return "\n".join(remark for remark in remarks if f"{name}:{line}:" in remark)

    def counters(self, name):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        translation = Translation(TOOLS, Program([SAMPLES / name]), folder)
        translation.build()
        return {p: translation.check_run(p, BPAR_DISTRIBUTE="always") for p in RANK_COUNTS}

    def test_the_average_is_explained(self):
        remarks = self.remarks_on("average.c", "for (int j = 1;")
        self.assertRegex(remarks, r"'x': .*2 cyclic transfers")
        self.assertIn("by +1, moving 1 element across each block boundary", remarks)
        self.assertIn("by -1, moving 1 element across each block boundary", remarks)
        self.assertRegex(remarks, r"'y': .*no transfer")

    def test_the_average_moves_one_element_each_way_across_each_boundary(self):
        for ranks, stats in self.counters("average.c").items():
            self.assertEqual([rank["cyclic_transfers"] for rank in stats], [2] * ranks)
            sent = [rank["cyclic_bytes_sent"] for rank in stats]
            self.assertEqual(sent, [8, *[16] * (ranks - 2), 8])

    def test_the_recurrence_is_explained(self):
        first = self.remarks_on("recurrence.c", "a[i] = b[i + 2];")
        self.assertRegex(first, r"'a': .*offset 0; no transfer")
        self.assertRegex(first, r"'b': .*offset -2; no transfer")
        second = self.remarks_on("recurrence.c", "c[i] = c[i - 1];")
        self.assertRegex(second, r"serial: .*recurrence")

    def test_the_aligned_statement_moves_nothing(self):
        for ranks, stats in self.counters("recurrence.c").items():
            self.assertEqual([rank["cyclic_bytes_sent"] for rank in stats], [0] * ranks)
            self.assertTrue(all(rank["iterations"] > 0 for rank in stats))


if __name__ == "__main__":
    unittest.main()
