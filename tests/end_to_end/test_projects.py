"""Builds a project of several files with CC=bparcc, in the ways that people build them."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from support.commands import ROOT, on_ranks, run

BPARCC = Path(os.environ["BUILD"]) / "parallelizer/bparcc"
SOURCES = ["main.c", "plate.c", "diffuse.c", "measure.c"]
ARRAY_BYTES = 200 * 200 * 8

OPENS_LIBRARY = """#include <dlfcn.h>
#include <stdio.h>
static double a[9000];
int main(void)
{
    double (*hottest)(const double *, long) = dlsym(dlopen("./late.so", RTLD_NOW), "hottest");
    for (int i = 0; i < 9000; i++)
        a[i] = i % 8000;
    printf("%g", hottest(a, 9000));
}
"""

DRAWS = """#include <stdio.h>
#include <stdlib.h>
static double a[9000], b[9000];
int main(void)
{
    for (int i = 0; i < 9000; i++)
        a[i] = rand();
    for (int i = 0; i < 9000; i++)
        b[i] = drand48();
    printf("%g %g", a[8999], b[8999]);
}
"""
OWN_GENERATORS = """static int draws;
int rand(void) { return ++draws; }
double drand48(void) { return ++draws; }
"""


class Projects(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "plate"
        shutil.copytree(ROOT / "tests/programs/plate", self.folder)
        self.succeed("gcc", "-O2", *SOURCES, "-o", "serial")

    def succeed(self, *command, **environment):
        done = run(command, {"CC": str(BPARCC), **environment}, self.folder)
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr).decode())
        return done.stdout.decode()

    def worker_after_same_output(self, program, steps):
        settings = {"BPAR_DISTRIBUTE": "always", "BPAR_STATS": "stats.json"}
        output = self.succeed(*on_ranks(2, program, str(steps)), **settings)
        self.assertEqual(output, self.succeed("./serial", str(steps)))
        return json.loads((self.folder / "stats.json").read_text())["ranks"][1]

    def assert_stays_distributed(self, program):
        worker = self.worker_after_same_output(program, 20)
        self.assertGreater(worker["iterations"], 20 * 200 * 200 * 0.7)  # half of both nests
        self.assertLess(worker["bytes_sent"], 2 * ARRAY_BYTES)

    def test_make(self):
        self.succeed("make", "-j4")
        self.assert_stays_distributed("./plate")
        self.assertEqual(run(["make", "-q"], folder=self.folder).returncode, 0)
        (self.folder / "plate.h").touch()
        self.assertEqual(run(["make", "-q", "main.o"], folder=self.folder).returncode, 1)

    def test_cmake(self):
        self.succeed("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release")
        self.succeed("cmake", "--build", "build", "-j4")
        self.assert_stays_distributed("build/plate")

    def test_meson(self):
        self.succeed("meson", "setup", "build")
        self.succeed("meson", "compile", "-C", "build")
        self.assert_stays_distributed("build/plate")

    def test_clang(self):
        self.succeed(BPARCC, "-O2", "-Wall", "-Werror", *SOURCES, OMPI_CC="clang-19")
        self.assert_stays_distributed("./a.out")

    def test_any_one_file_untranslated(self):
        objects = [source.replace(".c", ".o") for source in SOURCES]
        self.succeed(BPARCC, "-O2", "-c", *SOURCES)
        for source, translated in zip(SOURCES, objects, strict=True):
            with self.subTest(source):
                self.succeed("gcc", "-O2", "-c", source, "-o", "plain.o")
                self.succeed(BPARCC, "plain.o", *(each for each in objects if each != translated))
                self.assertGreater(self.worker_after_same_output("./a.out", 6)["iterations"], 0)

    def test_an_untranslated_function_replaces_a_library_s(self):
        self.succeed(BPARCC, "-shared", "-fPIC", "measure.c", "-o", "libmeasure.so")
        self.succeed("gcc", "-c", "measure.c")
        self.succeed(BPARCC, *SOURCES[:3], "measure.o", "-Wl,--no-as-needed", "./libmeasure.so")
        self.worker_after_same_output("./a.out", 6)

    def test_another_file_replaces_the_c_library_s_generators(self):
        (self.folder / "draws.c").write_text(DRAWS)
        (self.folder / "own.c").write_text(OWN_GENERATORS)
        self.succeed(BPARCC, "draws.c", "own.c")
        output = self.succeed(*on_ranks(2, "./a.out"), BPAR_DISTRIBUTE="always")
        self.assertEqual(output, "9000 18000")

    def test_a_library_that_is_opened_late(self):
        (self.folder / "opens.c").write_text(OPENS_LIBRARY)
        self.succeed(BPARCC, "-shared", "-fPIC", "measure.c", "-o", "late.so")
        for exports in ([], ["-rdynamic"]):
            self.succeed(BPARCC, "opens.c", *exports)
            output = self.succeed(*on_ranks(2, "./a.out"), BPAR_DISTRIBUTE="always")
            self.assertEqual(output, "7999")


if __name__ == "__main__":
    unittest.main()
