"""bparcc --verify finds real differences, and no others."""

import os
import tempfile
import unittest
from pathlib import Path

from support.commands import on_ranks, run, succeed

BPARCC = Path(os.environ["BUILD"]) / "parallelizer/bparcc"

PROGRAM = """#include <stdio.h>
#include <stdlib.h>
enum { N = 90 };
static struct item { char tag; long double weight; } items[N];
static int marks[N][N];
int main(void)
{
    double **rows = malloc(N * sizeof *rows), sum = 0;
    for (int i = 0; i < N; i++)
        rows[i] = calloc(N, sizeof **rows);
    for (int i = 0; i < N; i++)
        items[i].weight += i / 7.0L;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            marks[i][j] += i == 70 && j > 4 ? (int)'\\377' * FLAT : i;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            rows[i][j] += i == 60 && j > 2 ? (int)'\\377' * ROWS : 1.0 / (1 + i + j);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            sum += rows[i][j] + (int)'\\377' * SUM;
    printf("%a %La %d\\n", sum, items[9].weight, marks[80][3]);
}
"""


class Verify(unittest.TestCase):
    def outcome(self, differing):
        """The kernels take '\\377' as -1, and the compiler is secretly told otherwise."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "in.c").write_text(PROGRAM)
        flags = [f"-D{name}={int(name == differing)}" for name in ("FLAT", "ROWS", "SUM")]
        succeed(["gcc", folder / "in.c", *flags, "-o", folder / "serial"])
        compiler = {"MPICC": "mpicc -funsigned-char"}
        succeed([BPARCC, "--verify", "-O1", folder / "in.c", *flags, "-o", folder / "a"], compiler)
        return run(on_ranks(3, folder / "a")), succeed([folder / "serial"])

    def assert_reports(self, differing, message):
        done, _ = self.outcome(differing)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr.decode(), message)
        self.assertEqual(done.stdout, b"")

    def test_agreement(self):
        done, expected = self.outcome(None)
        self.assertEqual((done.returncode, done.stdout.decode()), (0, expected))
        self.assertIn("4 launches agree", done.stderr.decode())

    def test_an_array(self):
        self.assert_reports("FLAT", r"in.c:13: marks\[70\]\[5\] is -1 after the launch, but 255 ")

    def test_a_table_of_rows(self):
        self.assert_reports("ROWS", r"in.c:16: rows\[60\]\[3\] is -1 after the launch, but 255 ")

    def test_a_scalar(self):
        self.assert_reports("SUM", r"in.c:19: sum is -7\d+\.\d+ after the launch, but 2\d+\.")


if __name__ == "__main__":
    unittest.main()
