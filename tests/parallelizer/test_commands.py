"""Uses bpar and bparcc from the build folder, in right ways and wrong ones."""

import os
import tempfile
import unittest
from pathlib import Path

from support.commands import ROOT, on_ranks, run

BUILD = Path(os.environ["BUILD"])
BPAR, BPARCC = BUILD / "parallelizer/bpar", BUILD / "parallelizer/bparcc"
COMPILE = ["mpicc", f"-I{ROOT}/runtime/include"]
LIBRARIES = [BUILD / "runtime/libbpar.a", "-lm"]

PROGRAM = """#include <stdio.h>
#ifndef SCALE
#define SCALE 2
#endif
static long a[5000];
int main(void)
{
    int i;
    for (i = 0; i < 5000; i++)
        a[i] = i * SCALE;
    printf("%ld %s:%d\\n", a[4999], __FILE__, __LINE__);
    return 0;
}
"""


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("in.c", PROGRAM)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)

    def succeed(self, *command, **environment):
        done = run(command, environment, self.folder)
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        return done.stdout.decode()

    def assert_refused(self, message, *command):
        before = {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
        done = run(command, folder=self.folder)
        self.assertIn(done.returncode, (1, 2))
        self.assertIn(message, done.stderr.decode())
        after = {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
        self.assertEqual(after, before)

    def output_of(self, program):
        return self.succeed(*on_ranks(2, f"./{program}"), BPAR_DISTRIBUTE="always")

    def output_of_translation(self, source, *flags):
        self.succeed(*COMPILE, *flags, source, *LIBRARIES, "-o", "program")
        return self.output_of("program")


class Refusals(InFolder):
    def test_misuse(self):
        self.assert_refused("no input file", BPAR)
        self.assert_refused("neither -o", BPAR, "in.c")
        self.assert_refused("-o needs a value", BPAR, "in.c", "-o")
        self.assert_refused("unknown option --explian", BPAR, "--explian", "in.c")
        self.assert_refused("one file at a time", BPAR, "in.c", "in.c", "-o", "out.c")

    def test_paths(self):
        self.assert_refused("absent.c: No such file", BPAR, "absent.c", "-o", "out.c")
        self.assert_refused(".: Is a directory", BPAR, ".", "-o", "out.c")
        self.assert_refused("absent/out.c: No such file", BPAR, "in.c", "-o", "absent/out.c")

    def test_the_input_is_never_overwritten(self):
        (self.folder / "soft.c").symlink_to("in.c")
        (self.folder / "hard.c").hardlink_to(self.folder / "in.c")
        for command in (BPAR, BPARCC):
            for output in ("in.c", "./in.c", "soft.c", "hard.c"):
                self.assert_refused("would overwrite the input", command, "in.c", "-o", output)

    def test_invalid_c(self):
        self.write("bad.c", "int main(void)\n{\n    return x;\n}\n")
        for command in (BPAR, BPARCC):
            self.assert_refused("bad.c:3:12: error: use of undeclared", command, "bad.c", "-o", "o")

    def test_mpi_programs(self):
        self.write("includes.c", "#include <mpi.h>\nint main(void) { return 0; }\n")
        self.write("calls.c", "int MPI_Init();\nint main(void) { return MPI_Init(0, 0); }\n")
        self.succeed(BPAR, "in.c", "-o", "own.c")
        for source in ("includes.c", "calls.c", "own.c"):
            self.assert_refused("already uses MPI", BPAR, source, "-o", "out.c")


class Translations(InFolder):
    def test_help_and_version(self):
        self.assertIn("Usage: bpar", self.succeed(BPAR, "--help"))
        self.assertRegex(self.succeed(BPAR, "--version"), r"^bpar \d")

    def test_remarks_name_their_places(self):
        self.assertRegex(self.succeed(BPAR, "--explain", "in.c"), r"^in\.c:9:5: remark: ")

    def test_links_are_written_through(self):
        self.write("old.c", "")
        for target in ("old.c", "new.c"):
            link = self.folder / f"to_{target}"
            link.symlink_to(target)
            self.succeed(BPAR, "in.c", "-o", link)
            self.assertIn("Translated by bpar", link.read_text())
            self.assertTrue(link.is_symlink())

    def test_a_dash_is_standard_output(self):
        self.write("out.c", self.succeed(BPAR, "in.c", "-o", "-"))
        self.assertEqual(self.output_of_translation("out.c"), "9998 in.c:11\n")

    def test_pipes_are_written_and_not_replaced(self):
        pipe, link = self.folder / "pipe", self.folder / "link"
        os.mkfifo(pipe)
        link.symlink_to(pipe)
        for output in (pipe, link):
            with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
                self.succeed(BPAR, "in.c", "-o", output)
                self.assertIn(b"Translated by bpar", reader.read())
            self.assertTrue(pipe.is_fifo() and link.is_symlink())

    def test_strict_c89(self):
        flags = ["-std=c89", "-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-DSCALE=3"]
        self.succeed(BPAR, "in.c", "-o", "out.c", *flags)
        self.assertEqual(self.output_of_translation("out.c", *flags), "14997 in.c:11\n")

    def test_other_definitions_do_not_compile(self):
        for given, used in ((["-DSCALE=3"], ["-DSCALE=4"]), (["-DSCALE=3"], []), ([], ["-DSCALE"])):
            self.succeed(BPAR, "in.c", "-o", "out.c", *given)
            self.assert_refused("translate again", *COMPILE, "-c", "out.c", *used)

    def test_a_compiler_that_reads_other_code(self):
        self.write("in.c", "#ifndef __clang__\n#define SCALE 5\n#endif\n" + PROGRAM)
        self.succeed(BPAR, "in.c", "-o", "out.c")
        self.assertEqual(self.output_of_translation("out.c"), "24995 in.c:14\n")

    def test_conditionals_on_limits(self):
        tests = "#include <stdint.h>\n#if INT64_MAX > INT32_MAX\n#define SCALE 5\n#endif\n"
        self.write("in.c", tests + PROGRAM)
        self.succeed(BPAR, "in.c", "-o", "out.c")
        self.assertEqual(self.output_of_translation("out.c"), "24995 in.c:15\n")

    def test_headers_are_found_from_another_folder(self):
        self.write("source/scale.h", "#define SCALE 7\n")
        self.write("source/in.c", '#define NAME "scale.h"\n#include NAME\n' + PROGRAM)
        self.write("built/scale.h", "#error the wrong header\n")
        self.succeed(BPAR, "source/in.c", "-o", "built/out.c")
        self.assertEqual(self.output_of_translation("built/out.c"), "34993 source/in.c:13\n")

    def assert_passes_through(self, text, reason, *flags):
        self.write("in.c", text)
        self.assertIn(reason, self.succeed(BPAR, "in.c", "--explain", "-o", "out.c", *flags))
        self.assertRegex(self.output_of_translation("out.c", *flags), r"^9998 in\.c:\d+\n$")

    def test_code_that_only_gcc_accepts(self):
        nested = "int outer(void) { int inner(void) { return 1; } return inner(); }\n"
        self.assert_passes_through(nested + PROGRAM, "only gcc accepts it")

    def test_code_past_the_nesting_limit(self):
        deep = f"int sum(int x) {{ return {' + '.join(['x'] * 5000)}; }}\n"
        self.assert_passes_through(deep + PROGRAM, "levels deep")

    def test_constants_that_clang_would_read_otherwise(self):
        self.assert_passes_through(PROGRAM, "clang cannot read", "-fsingle-precision-constant")

    def test_openmp(self):
        threaded = PROGRAM.replace("    for (", "#pragma omp parallel for\n    for (")
        self.assert_passes_through(threaded, "OpenMP", "-fopenmp")
        self.succeed(BPAR, "in.c", "-o", "out.c")
        self.assert_refused("without -fopenmp", *COMPILE, "-c", "out.c", "-fopenmp")


class Compiler(InFolder):
    def test_objects_archives_and_sources_together(self):
        self.write("lib/name.h", "static const char *header(void) { return __FILE__; }\n")
        self.write("lib/in.c", '#include "name.h"\nconst char *name(void) { return header(); }\n')
        self.write("more.c", "int more(void) { return 1; }\n")
        calls = "#include <stdio.h>\nconst char *name(void);\nint more(void);\nint main(void) "
        self.write("main.c", calls + '{ printf("%s %d", name(), more()); }\n')
        self.succeed(BPARCC, "-c", "lib/in.c", "-fno-tree-pre")
        self.succeed("ar", "rc", "libname.a", "in.o")
        self.write("flags", "-L. -lname\n")
        self.succeed(BPARCC, "main.c", "more.c", "@flags")
        self.assertEqual(self.output_of("a.out"), "lib/name.h 1")

    def test_dependency_files_name_the_original(self):
        self.succeed(BPARCC, "-MMD", "-MP", "-c", "in.c", "-o", "object.o")
        self.assertEqual((self.folder / "object.d").read_text().split(), ["object.o:", "in.c"])
        self.succeed(BPARCC, "object.o", "-o", "program")
        self.assertEqual(self.output_of("program"), "9998 in.c:11\n")

    def test_other_stages(self):
        self.assertIn("i * 2;", self.succeed(BPARCC, "-E", "in.c"))
        self.succeed(BPARCC, "-S", "in.c")
        self.assertIn("bpar_start", (self.folder / "in.s").read_text())

    def test_mpicc_is_respected_and_nothing_is_left_behind(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        said = self.succeed(BPARCC, "in.c", "-Wodd", MPICC="echo chosen", TMPDIR=str(scratch))
        self.assertRegex(said, r"^chosen .*-Wodd .*libbpar\.a")
        self.assertEqual(list(scratch.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
