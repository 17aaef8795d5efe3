"""BPAR_STATS and BPAR_TRACE say where a translated program's time went."""

import os
import tempfile
import unittest
from pathlib import Path

from support.timeline import read_slices
from support.translation import Program, Toolchain, Translation

RANKS = 3
ACTIVITIES = ("serial", "planning", "computing", "transfer", "waiting")
NAME = 'wärme "<1>\\.c'
FILL, WAIT, AVERAGE = 7, 9, 10  # lines
SOURCE = """#include <stdio.h>
#include <time.h>
enum { N = 90000 };
static double x[N], y[N];
int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = i % 7;
    for (time_t start = time(NULL), turns = 0; turns < 2000000 && time(NULL) >= start; turns++);
    for (int i = 1; i < N - 1; i++)
        y[i] = x[i - 1] + x[i + 1];
    return fwrite(y, sizeof y, 1, stdout) != 1;
}
"""


class Profile(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (folder / NAME).write_text(SOURCE)
        tools, trace = Toolchain(Path(os.environ["BUILD"])), folder / "trace.json"
        translation = Translation(tools, Program([folder / NAME]), folder)
        translation.build()
        cls.ranks = translation.check_run(RANKS, BPAR_DISTRIBUTE="always", BPAR_TRACE=str(trace))
        cls.events = read_slices(trace, RANKS)

    def regions(self, rank):
        return {region["line"]: region for region in self.ranks[rank]["regions"]}

    def test_every_rank_computes_in_both_regions(self):
        for rank in range(RANKS):
            regions = self.regions(rank)
            self.assertEqual(
                list(regions), [0, FILL, AVERAGE] if rank else [0, FILL, WAIT, AVERAGE]
            )
            self.assertEqual((regions[0]["file"], regions[0]["computing_seconds"]), ("", 0))
            for line in (FILL, AVERAGE):
                self.assertEqual(Path(regions[line]["file"]).name, NAME)
                self.assertGreater(regions[line]["computing_seconds"], 0)
            self.assertGreater(regions[AVERAGE]["transfer_seconds"], 0)

    def test_regions_add_up_to_the_ranks_times(self):
        for rank in self.ranks:
            for key in (f"{activity}_seconds" for activity in ACTIVITIES):
                self.assertAlmostEqual(sum(region[key] for region in rank["regions"]), rank[key])

    def test_a_serial_loop_has_a_region_of_its_own(self):
        # A clock cannot be read two million times in a millisecond.
        self.assertGreater(self.regions(0)[WAIT]["serial_seconds"], 1e-3)

    def test_the_timeline_shows_the_placement_and_the_kernels(self):
        chains = [event for event in self.events if event["name"] == "chain" and event["tid"] == 1]
        self.assertEqual(chains[0]["args"]["d"][0], 90000 // RANKS)
        kernels = [event for event in self.events if event["name"].endswith(f"{NAME}:{AVERAGE}")]
        self.assertEqual({event["tid"] for event in kernels}, {1, 2, 3})

    def test_the_timeline_holds_every_byte(self):
        for rank in self.ranks:
            sent = sum(
                event["args"].get("sent", 0)
                for event in self.events
                if event["tid"] == rank["rank"] + 1
                and event["name"] in ("cyclic transfer", "end exchange")
            )
            self.assertEqual(sent, rank["cyclic_bytes_sent"])


if __name__ == "__main__":
    unittest.main()
