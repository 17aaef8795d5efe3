"""Every component writes a BPAR_TRACE timeline in which each rank's transfers show."""

import os
import tempfile
import unittest
from pathlib import Path

from support.commands import ROOT, on_ranks, run
from support.timeline import read_slices

RANKS = 2
BUILD, SAMPLES = Path(os.environ["BUILD"]), ROOT / "samples"


class Timelines(unittest.TestCase):
    def check(self, program, *arguments):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        done = run(on_ranks(RANKS, BUILD / program, *arguments), {"BPAR_TRACE": "t.json"}, folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        slices = read_slices(folder / "t.json", RANKS)
        self.assertEqual({event["tid"] for event in slices if event["cat"] == "transfer"}, {1, 2})

    def test_a_program_on_the_api(self):
        self.check("tests/api/life")

    def test_the_dataflow_machine(self):
        self.check("dataflow/buran", "run", SAMPLES / "dataflow/stencil.dfl", "--set", "size=20")

    def test_the_networks(self):
        self.check("nnet/bpar-nnet", "infer", SAMPLES / "nnet/xor.edges", SAMPLES / "nnet/bits.csv")

    def test_the_memories(self):
        self.check("sdm/bpar-sdm", "experiment", "--stored", "200", "--steps", "1")


if __name__ == "__main__":
    unittest.main()
