"""A rank that is killed ends the whole job, with a status that is not 0."""

import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support.commands import TIMED_OUT, on_ranks, succeed
from support.translation import Toolchain

RANKS = 3
# Each rank leaves its process id in a file that is named for the rank.
SIGN_IN = 'echo $$ > "$OMPI_COMM_WORLD_RANK"; exec ./endless'


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class KilledRank(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        tools = Toolchain(Path(os.environ["BUILD"]))
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output, program = cls.folder / "out.c", cls.folder / "endless"
        succeed([tools.bpar, Path(__file__).with_name("endless.c"), "-o", output])
        succeed(["mpicc", "-O2", tools.headers, output, tools.library, "-lm", "-o", program])

    def assert_job_ends(self, victim):
        with subprocess.Popen(
            ["timeout", "60", *on_ranks(RANKS, "sh", "-c", SIGN_IN)],
            cwd=self.folder,
            env=os.environ | {"BPAR_DISTRIBUTE": "always"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as job:
            self.assertIn(b"started", job.stdout.readline())
            processes = [int((self.folder / str(rank)).read_text()) for rank in range(RANKS)]
            os.kill(processes[victim], signal.SIGKILL)
            job.communicate()
        self.assertNotIn(job.returncode, (0, TIMED_OUT))
        deadline = time.monotonic() + 10
        while any(map(is_running, processes)):
            self.assertLess(time.monotonic(), deadline, "a rank outlived the job")
            time.sleep(0.05)

    def test_the_host(self):
        self.assert_job_ends(0)

    def test_a_worker(self):
        self.assert_job_ends(RANKS - 1)


if __name__ == "__main__":
    unittest.main()
