"""bpar -p reads compile_commands.json, and --explain=json describes the nests."""

import json
import shlex
import unittest

from test_commands import BPAR, PROGRAM, InFolder

GUARDED = '#include "scale.h"\n#include "own.h"\n' + PROGRAM
MIXED = """#include <stdlib.h>
double x[9000], y[9000], total;
void smooth(int n)
{
    for (int i = 0; i < n; i++)
        x[i] = system(0);
    for (int i = 1; i < n; i++) {
        y[i] = x[i - 1] + x[i];
    }
    for (int i = 0; i < n; i++) total += y[i];
}
"""


class Explanations(InFolder):
    def test_json_says_what_the_text_does(self):
        name = 'é "1".c'
        self.write(name, MIXED)
        said = json.loads(self.succeed(BPAR, "--explain=json", name))
        self.assertEqual(said["version"], 1)
        keys = ("line", "last_line", "function", "verdict", "has_kernel")
        self.assertEqual(
            [tuple(nest[key] for key in keys) for nest in said["nests"]],
            [
                (5, 6, "smooth", "serial", False),
                (7, 9, "smooth", "distributed", True),
                (10, 10, "smooth", "relay", True),
            ],
        )
        remarks = [remark for nest in said["nests"] for remark in nest["remarks"]]
        self.assertEqual(
            "".join("{file}:{line}:{column}: remark: {text}\n".format(**it) for it in remarks),
            self.succeed(BPAR, "--explain", name),
        )
        arrays = {it["name"] for it in said["nests"][1]["remarks"] if it["kind"] == "array"}
        self.assertEqual(arrays, {"x", "y"})


class Databases(InFolder):
    def setUp(self):
        super().setUp()
        self.write("my headers/scale.h", "#define SCALE FACTOR\n")
        self.write("src/own.h", "\n")
        self.write("src/main.c", GUARDED)
        self.write("lib/mixed.c", MIXED)
        self.write("build/flags", "-DFACTOR=7\n")
        self.words = ["ccache", "cc", "-I../my headers", "@flags", "-c", "../src/main.c"]
        self.describe(
            self.entry("../src/main.c", command=shlex.join(self.words)),
            self.entry("../src/main.c", arguments=["cc", "-DFACTOR=8", "../src/main.c"]),
            self.entry("other.cpp", arguments=["c++", "-c", "other.cpp"]),
            self.entry(f"{self.folder}/lib/mixed.c", arguments=["cc", "-c", "../lib/mixed.c"]),
        )

    def entry(self, file, **command):
        return {"directory": f"{self.folder}/build", "file": file, **command}

    def describe(self, *entries):
        self.write("build/compile_commands.json", json.dumps(entries))

    def assert_translated(self, path):
        output = self.output_of_translation(path, "-Imy headers", "-DFACTOR=7")
        self.assertEqual(output, "34993 ../src/main.c:13\n")

    def test_one_file_gets_the_flags_of_its_first_entry(self):
        self.succeed(BPAR, "-p", "build", "src/main.c", "-o", "out.c")
        self.assert_translated("out.c")

    def test_all_c_files_go_to_a_folder(self):
        self.succeed(BPAR, "-p", "build/compile_commands.json", "-o", "new/out")
        written = sorted(path.relative_to(self.folder) for path in self.folder.glob("new/**/*.c"))
        self.assertEqual(list(map(str, written)), ["new/out/lib/mixed.c", "new/out/src/main.c"])
        self.assert_translated("new/out/src/main.c")

    def test_all_c_files_are_explained_together(self):
        said = self.succeed(BPAR, "-p", "build", "--explain=json", "--report", "page.html")
        nests = json.loads(said)["nests"]
        self.assertEqual(
            [nest["file"] for nest in nests], ["../src/main.c"] + ["../lib/mixed.c"] * 3
        )
        self.assertTrue((self.folder / "build").samefile(nests[0]["directory"]))
        self.assertEqual((self.folder / "page.html").read_text().count("<section"), 4)

    def test_the_file_counts_even_if_a_wrapper_hides_it_from_the_command(self):
        self.describe(self.entry("../in.c", command="compile-next -DSCALE=3"))
        self.assertRegex(self.succeed(BPAR, "-p", "build", "--explain"), r"^\.\./in\.c:9:5: ")

    def test_a_database_as_windows_saves_it(self):
        expected = self.succeed(BPAR, "-p", "build", "--explain")
        path = self.folder / "build/compile_commands.json"
        text = json.dumps(json.loads(path.read_text()), indent=2)
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
        self.assertEqual(self.succeed(BPAR, "-p", "build", "--explain"), expected)

    def test_one_bad_file_keeps_all_from_being_written(self):
        self.write("lib/mixed.c", "int x = y;\n")
        self.assert_refused("mixed.c:1:9: error", BPAR, "-p", "build", "-o", "out")
        self.assertFalse((self.folder / "out").exists())

    def test_no_source_is_overwritten(self):
        self.write("lib/in.c", MIXED)
        self.describe(
            self.entry("../in.c", command="cc ../in.c"),
            self.entry("../lib/in.c", command="cc ../lib/in.c"),
        )
        self.assert_refused("would overwrite the input", BPAR, "-p", "build", "-o", "lib")
        self.assertEqual((self.folder / "lib/in.c").read_text(), MIXED)

    def test_faults_are_named(self):
        self.assert_refused(
            "no command that compiles in.c", BPAR, "-p", "build", "in.c", "--explain"
        )
        self.assert_refused("src/compile_commands.json: No such", BPAR, "-p", "src", "--explain")
        for text, message in (
            ("[\n{]", "bad.json:2:"),
            ("{}", "not a list of compile commands"),
            ("[]", "compiles no C file"),
            ("[" * 100000, "levels deep"),
            ("[7]", 'entry 1: it has no "directory"'),
            (json.dumps([self.entry("a.c", arguments=["cc", 7])]), "entry 1: it has neither"),
            (json.dumps([self.entry("a.c", command="cc 'a.c")]), "entry 1: Text ended"),
            ('[{"directory": "gone", "file": "a.c", "command": "cc a.c"}]', "gone: No such"),
        ):
            self.write("bad.json", text)
            self.assert_refused(message, BPAR, "-p", "bad.json", "--explain")


if __name__ == "__main__":
    unittest.main()
