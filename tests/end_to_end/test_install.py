"""Installs a fresh build under a fresh prefix, and uses it as the README says.

The build is not optimised, which takes a fraction of the time. test_manual.py installs one that is.
"""

import os
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from support.commands import ROOT, on_ranks, succeed

SOURCE = ROOT / "samples/workloads/heat3d.c"
SIZE = ["30", "3"]


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        build, cls.prefix = cls.folder / "build", cls.folder / "a prefix"
        options = ["--prefix", cls.prefix, "-Dtests=false", "-Doptimization=0", "-Ddebug=false"]
        succeed(["meson", "setup", build, ROOT, *options])
        succeed(["meson", "install", "-C", build], seconds=900)
        shutil.rmtree(build)
        os.environ.pop("LD_LIBRARY_PATH", None)
        os.environ["PATH"] = f"{cls.prefix}/bin:{os.environ['PATH']}"
        succeed(["gcc", "-O2", SOURCE, "-o", cls.folder / "serial"])
        cls.expected = succeed([cls.folder / "serial", *SIZE])

    def link(self, source):
        search = {"PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig"}
        flags = shlex.split(succeed(["pkg-config", "--cflags", "--libs", "bpar"], search))
        succeed(["mpicc", "-O2", source, *flags, "-o", self.folder / "linked"])
        return self.folder / "linked"

    def assert_same_output(self, program):
        for command in ([program, *SIZE], on_ranks(3, program, *SIZE)):
            self.assertEqual(succeed(command, {"BPAR_DISTRIBUTE": "always"}), self.expected)

    def test_bpar_and_mpicc(self):
        succeed(["bpar", SOURCE, "-o", self.folder / "out.c"])
        self.assert_same_output(self.link(self.folder / "out.c"))

    def test_bparcc(self):
        succeed(["bparcc", "-O2", SOURCE, "-o", self.folder / "direct"])
        self.assert_same_output(self.folder / "direct")

    def test_the_runtime_alone(self):
        life = self.link(ROOT / "samples/api/life.c")
        self.assertEqual(succeed(on_ranks(2, life)), "the glider is home\n")

    def test_the_library_exports_only_its_own_names(self):
        listing = ["nm", "--defined-only", "--extern-only", "--just-symbols"]
        names = succeed([*listing, self.prefix / "lib/libbpar.a"]).split()
        self.assertIn("bpar_init", names)
        self.assertEqual([name for name in names if not name.startswith("bpar_")], [])


if __name__ == "__main__":
    unittest.main()
