"""Installs the build elsewhere, and runs there what the README and the manual tell users to.

With BPAR_PREFIX set, it takes the installation there instead.
"""

import json
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support.commands import ROOT, run, succeed

# CI's own set-up is these.
SET_UP = re.compile(r"\./bootstrap |sudo |meson ")
LOOP = ROOT / "samples/paper/average.c"


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", (ROOT / page).read_text())
    return [(language, text) for language, text in found if language in languages]


def install(folder):
    build = Path(os.environ["BUILD"])
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    prefix = next(option["value"] for option in options if option["name"] == "prefix")
    succeed(["meson", "install", "-C", build, "--no-rebuild", "--destdir", folder])
    moved = Path(f"{folder}{prefix}")
    for file in moved.glob("lib*/pkgconfig/*.pc"):
        file.write_text(file.read_text().replace(f"prefix={prefix}\n", f"prefix={moved}\n"))
    return moved


class Manual(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = Path(os.environ.get("BPAR_PREFIX") or install(scratch))
        cls.environment = {
            "PATH": f"{cls.prefix}/bin:{ROOT}/tests/support:{os.environ['PATH']}",
            "MPIRUN": shutil.which(os.environ.get("MPIRUN", "mpirun")),
            "PKG_CONFIG_PATH": f"{cls.prefix}/lib/pkgconfig",
        }

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def shell(self, command):
        script = ["bash", "-eo", "pipefail", "-c", f"exec 2>&1; {command}"]
        done = run(script, self.environment, self.folder, seconds=240)
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout.decode()}")
        return done.stdout.decode()

    def patch(self, name, difference):
        lines, path = difference.splitlines(keepends=True), self.folder / name
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def follow(self, page):
        """In a transcript, … stands for any output."""
        for language, text in blocks(page, "sh", "console", "diff"):
            if language == "diff":
                self.patch("embers.c", text)
            elif language == "sh":
                self.shell("\n".join(it for it in text.splitlines() if not SET_UP.match(it)))
            else:
                for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", text):
                    pattern = re.escape(shown.rstrip()).replace("…", ".*")
                    self.assertRegex(self.shell(command).rstrip(), rf"(?s)\A{pattern}\Z", command)

    def assert_runs_as_the_original(self, program):
        expected = self.shell(f"cc '{LOOP}' -o original && ./original")
        self.assertEqual(self.shell(f"BPAR_DISTRIBUTE=always mpirun -n 2 {program}"), expected)

    def test_the_readme(self):
        shutil.copytree(ROOT / "samples", self.folder / "samples")
        shutil.copy(LOOP, self.folder / "loop.c")
        (self.folder / "Makefile").write_text("made: loop.c\n\t$(CC) loop.c -o made\n")
        self.follow("README.md")
        self.assert_runs_as_the_original("./loop")
        self.assert_runs_as_the_original("./made")

    def test_the_tutorial(self):
        shutil.copytree(ROOT / "samples", self.folder, dirs_exist_ok=True)
        self.follow("docs/tutorial.md")
        self.assertIn("Time at line 30", (self.folder / "embers.html").read_text())

    def test_the_cmake_package(self):
        ((_, lines),) = blocks("docs/commands.md", "cmake")
        opening = "cmake_minimum_required(VERSION 3.13)\nproject(heat C)\n"
        versions = "find_package(bpar 99 QUIET)\nif(bpar_FOUND)\nmessage(FATAL_ERROR 99)\nendif()\n"
        (self.folder / "CMakeLists.txt").write_text(opening + versions + lines)
        shutil.copy(LOOP, self.folder / "heat.c")
        self.shell(f"cmake -B build -DCMAKE_PREFIX_PATH='{self.prefix}' && cmake --build build")
        self.assert_runs_as_the_original("build/heat")

    def test_every_command_has_help_a_version_and_a_manual_page(self):
        names = {path.name for path in self.prefix.glob("bin/*")}
        self.assertLessEqual({"bpar", "bparcc", "buran", "bpar-nnet", "bpar-sdm"}, names)
        self.assertEqual({path.stem for path in self.prefix.glob("share/man/man1/*.1")}, names)
        for name in names:
            self.assertIn("usage", self.shell(f"{name} --help").lower())
            self.assertRegex(self.shell(f"{name} --version"), r"\d\.\d")


if __name__ == "__main__":
    unittest.main()
