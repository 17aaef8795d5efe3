"""Inputs, Graph Challenge layers and edge lists, as people save them and as they damage them."""

import json
import math
import struct
import unittest

from nnet.formats import npy
from nnet.harness import Case, command
from support.commands import run, succeed

ROWS = [[1.5, 0, -2, 4], [0, 0.25, 3, 1]]
FLAT = ROWS[0] + ROWS[1]
BY_COLUMN = [row[i] for i in range(4) for row in ROWS]
BANNER = "%%MatrixMarket matrix coordinate real general\n"
TRIPLES = "1 1 1.5\n1 3 -2\n1 4 4\n2 2 .25\n2 3 3\n2 4 1\n"


class Inputs(Case):
    def setUp(self):
        super().setUp()
        self.model = self.write("same.txt", "".join(f"x{i} y{i} 1\n" for i in range(4)))

    def test_every_spelling_gives_the_same_rows(self):
        files = {
            "plain.csv": "1.5,0,-2,4\n0,0.25,3,1",
            "windows.csv": "\ufeffa,b,c,d\r\n1.5,0,-2,4\r\n,,,\r\n\r\n0,0.25,3,1\r\n",
            "named.csv": "Title\nX2,x0,x3,x1\n-2,1.5,4,0\n3,0,1,0.25\n",
            "labelled.csv": ",x1,x0,x2,x3\nA,0,1.5,-2,4\nB,0.25,0,3,1\n",
            "mac.csv": "1.5,0,-2,4\r0,0.25,3,1\r",
            "german.csv": "Bericht 2024\n\nA;B;C;D\n15e-1;0;-2;4\n0;0,25;3;1;\n",
            "quoted.csv": '"a,1","b","c","d"\n"1.5", 0 ,"-2",+4\n0,.25,3.,1\n',
            "pandas.csv": ",0,1,2,3\n0,1.5,0,-2,4\n1,0,0.25,3,1\n",
            "numpy.txt": "# x y\n1.500000000000000000e+00  0 -2 4\n  0 2.5E-01 3 1\n",
            "tabs.tsv": "1.5\t0\t-2\t4\n0\t0.25\t3\t1\n",
            "triples.tsv": TRIPLES.replace(" ", "\t"),
            "sparse.mtx": f"{BANNER}% note\n2 4 6\n{TRIPLES}",
            "array.mtx": BANNER.replace("coordinate", "array")
            + "2 4\n"
            + "\n".join(map(str, BY_COLUMN)),
            "single.npy": npy([2, 4], struct.pack("<8f", *FLAT)),
            "images.npy": npy([2, 2, 2], struct.pack(">8d", *FLAT), ">f8"),
            "fortran.npy": npy([2, 4], struct.pack("<8e", *BY_COLUMN), "<f2", fortran=True),
        }
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.infer(self.model, self.write(name, content)), ROWS)

    def test_integers_and_a_lone_row(self):
        path = self.write("x.npy", npy([4], struct.pack("<4h", 1, -2, 300, 0), "<i2"))
        self.assertEqual(self.infer(self.model, path), [[1, -2, 300, 0]])

    def test_symmetric_matrices(self):
        path = self.write("x.mtx", BANNER.replace("general", "skew-symmetric") + "4 4 1\n2 1 5\n")
        self.assertEqual(self.infer(self.model, path)[:2], [[0, -5, 0, 0], [5, 0, 0, 0]])

    def test_standard_input(self):
        done = run(command("infer", self.model, "-"), stdin=b"1,2,3,4\n")
        self.assertEqual(done.stdout, b"1,2,3,4\n")

    def test_faults_are_named(self):
        whole = npy([2, 4], struct.pack("<8f", *FLAT))
        faults = [
            ("x.csv", "1,2,3,4\n1,2,3\n", ":2: the row has 3 values, and the model takes 4"),
            ("x.csv", "1,two,3,4\n1,2,3,4\n", ':1: column 2 holds "two"'),
            ("x.csv", "1,two\n1,2,3,4\n", ':1: column 2 holds "two"'),
            ("x.csv", "a,b,c,d,kind\n1,2,3,4,cat\n", ':2: column 5 holds "cat"'),
            ("x.csv", "1,2,3,4\n1,,3,4\n", ":2: column 2 is empty"),
            ("x.csv", "nan,nan,nan,nan\n1,2,3,4\n", ':1: column 1 holds "nan"'),
            ("x.csv", "1,2,3,4\n#N/A,2,3,4\n", ':2: column 1 holds "#N/A"'),
            ("x.csv", "1,2,3,1e39\n", ':1: column 4 holds "1e39"'),
            ("x.csv", "1.000;2,5;3;4\n", ':1: column 2 holds "2,5"'),
            ("x.csv", "0,1,2,3\n1.0,2.0,3.0,4.0\n", ":1: the row may be a header"),
            ("x.csv", "a,b,c,d\n", ": there is no row"),
            ("x.csv", "", ": the file is empty"),
            ("x.csv", "1,2,3,4".encode("utf-16"), ": the file is not UTF-8"),
            ("x.npy", whole[:-1], ": truncated"),
            ("x.npy", whole[:20], ": truncated"),
            ("x.npy", npy([4, 2], whole[-32:]), r": the array's shape is \[4, 2\]"),
            ("x.npy", npy([4], whole[-32:], "<c8"), ": the type '<c8'"),
            ("x.npy", npy([4], struct.pack("<4f", 0, math.inf, 0, 0)), ": row 1, column 2"),
            ("x.mtx", f"{BANNER}2 4 7\n{TRIPLES}", ": truncated: .* 6 of its 7"),
            ("x.mtx", f"{BANNER}2 5 6\n{TRIPLES}", ": the matrix has 5 columns"),
            ("x.tsv", "1\t0\t1\n", ":1: there is no row 1, column 0"),
        ]
        for name, content, cause in faults:
            with self.subTest(cause):
                self.assert_refused(name + cause, "infer", self.model, self.write(name, content))


class Challenge(Case):
    def setUp(self):
        super().setUp()
        self.inputs = self.write("images.tsv", "1\t1\t1\n2\t2\t1\n3\t1\t20\n")
        self.model = self.write("net/n4-l1.tsv", "1\t2\t3\n2\t3\t0.25\n").parent
        self.write("net/n4-l2.mtx", f"{BANNER}4 4 2\n2 1 1\n3 4 1\n")

    def test_bias_and_clamp(self):
        found = self.infer(self.model, self.inputs, "--bias=-0.5")
        self.assertEqual(found, [[2, 0, 0, 0], [0, 0, 0, 0], [31.5, 0, 0, 0]])
        self.assertEqual(
            self.infer(self.model, self.inputs, "--bias=-0.5", "--categories"), [[1], [3]]
        )

    def test_zero_sums_get_no_bias(self):
        self.assertEqual(self.infer(self.model, self.inputs, "--bias=1")[1], [0, 0, 0, 2.25])

    def test_the_bias_follows_the_width(self):
        layer = self.write("n4096-l1.tsv", "1\t1\t1\n")
        self.assert_close([self.infer(layer, self.inputs)[0][:2]], [[0.65, 0]])
        self.assert_refused("no bias for 4 neurons", "infer", self.model, self.inputs)

    def test_mapping_needs_no_bias(self):
        report = json.loads(succeed(command("map", self.model, "-p", "2", "--json")))
        self.assertEqual((report["neurons"], report["connections"]), (12, 4))

    def test_layers_must_fit_together(self):
        self.write("net/n4-l4.tsv", "1\t1\t1\n")
        self.assert_refused("layer 3 is missing", "map", self.model, "-p", "2")
        self.write("net/layer3.mtx", f"{BANNER}5 4 0\n")
        self.assert_refused("layer3.mtx: .* 5 rows, .* 4 columns", "map", self.model, "-p", "2")


class EdgeLists(Case):
    def check(self, edges, inputs, expected):
        self.assert_close(
            self.infer(self.write("net.txt", edges), self.write("x.csv", inputs)), expected
        )

    def steps(self, edges):
        report = succeed(command("map", self.write("net.csv", edges), "-p", "2", "--json"))
        return json.loads(report)["steps"]

    def test_inputs_and_outputs_are_ordered_by_name(self):
        self.check("x10 b 1\nx2 b 10\nx2 a -1\n", "1,2\n", [[-1, 12]])

    def test_described_neurons_and_a_skip_connection(self):
        neurons = "@input b a\n@output y h\n@activation relu\n@neuron y 0.5 tanh\n"
        edges = neurons + "a h -1\nb h 1\nh y 1\na y 1\n"
        self.check(edges, "3,1\n0,1\n", [[math.tanh(3.5), 2], [math.tanh(1.5), 0]])
        self.assertEqual(self.steps(edges), 3)

    def test_a_spreadsheet(self):
        self.check("My network\r\n\r\nSource;Target;Weight\r\nin put;out;0,5\r\n", "4\n", [[2]])

    def test_a_header_names_the_columns(self):
        edges = "Target,Id,Source,Weight,Feedback\ny,7,x,2,no\ny,8,y,1,yes\n"
        self.check(edges, "1\n3\n", [[2], [8]])
        self.assert_refused(
            "net.txt:2: expected the columns",
            "map",
            self.write("net.txt", "from,to\na,b,3\n"),
            "-p",
            "2",
        )

    def test_feedback_is_read_a_row_later(self):
        self.check("x y 1\nx y 10 feedback\n", "1\n2\n3\n", [[1], [12], [23]])

    def test_cycles_are_broken_where_they_turn_back(self):
        self.check("y h 0.5\nx h 1\nh y 2\n", "1\n0\n1\n", [[2], [2], [4]])
        self.assertEqual(self.steps("x,a\nx,b\na,b\nb,a\na,a\na,y\nb,y\n"), 3)
        self.assertEqual(self.steps("a,b\nb,c\nc,a\n"), 4)

    def test_a_long_chain(self):
        self.assertEqual(self.steps("".join(f"{i} {i + 1}\n" for i in range(500))), 501)

    def test_faults_are_named(self):
        faults = {
            "a b 1\nb c heavy\n": ':2: the weight "heavy"',
            "a b 1\nb c\n": ":2: this edge has no weight",
            "a b 1\nb\n": ":2: expected FROM TO",
            "@neuron b 0 swish\na b\n": ':1: the activation "swish"',
            "@version 2\na b\n": ":1: only version 1",
            "@input b\na b\n": ': "b" is an input',
            "# nothing\n": ": there are no edges",
        }
        for edges, cause in faults.items():
            with self.subTest(cause):
                self.assert_refused(
                    "net.txt" + cause, "map", self.write("net.txt", edges), "-p", "2"
                )


if __name__ == "__main__":
    unittest.main()
