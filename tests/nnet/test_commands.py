"""The commands as users run them, alone and on several ranks."""

import json
import math
import os
import random
import tarfile
import unittest
from pathlib import Path

from nnet.formats import BATCH, Tensor, node, npy, onnx_model
from nnet.harness import Case, command, csv
from support.commands import ROOT, run, succeed

SAMPLES = ROOT / "samples/nnet"
CHALLENGE = Path(os.environ.get("BPAR_DATA", ROOT / "../shared/data")) / "graph_challenge.tar.xz"


class Map(Case):
    def test_the_papers_example(self):
        report = json.loads(succeed(command("map", "--layers", "3,4,3", "--parts", "4", "--json")))
        self.assertEqual(report["gamma"], 0.75)
        self.assertAlmostEqual(report["k_all"], 1 / 3)
        self.assertEqual(report["ring"], {"gamma": 1, "values_sent": 24})
        self.assertIn("K_all 0.333", succeed(command("map", "--layers", "3,4,3", "--parts", "4")))

    def test_misuse(self):
        self.assert_refused("--parts", "map", "--layers", "3,4")
        self.assert_refused("--layers", "map", "--layers", "3,x", "--parts", "2")
        self.assert_refused("ring, mesh", "map", "--layers", "3,3", "-p", "2", "--topology=star")
        self.assert_refused("none: No such file", "map", self.folder / "none", "-p", "2")
        self.assert_refused("train is not a command", "train")
        self.assertIn("--mapping", succeed(command("infer", "--help")))


class Infer(Case):
    def test_the_samples(self):
        self.assertEqual(
            self.infer(SAMPLES / "xor.edges", SAMPLES / "bits.csv"), [[0], [1], [1], [0]]
        )
        self.assertEqual(
            self.infer(SAMPLES / "counter.edges", SAMPLES / "bits.csv"), [[0], [-1], [0], [0]]
        )

    def test_engines_and_rank_counts_agree(self):
        rng = random.Random(1)
        constants = {
            name: Tensor(shape, [rng.uniform(-1, 1) for _ in range(math.prod(shape))])
            for name, shape in {"w": [6, 9], "b": [9], "v": [9, 4]}.items()
        }
        nodes = [
            node("Gemm", "x w b", "z"),
            node("Tanh", "z", "h"),
            node("MatMul", "h v", "s"),
            node("Softmax", "s", "y"),
        ]
        model = self.write("m.onnx", onnx_model(nodes, {"x": [BATCH, 6]}, constants))
        inputs = self.write("x.csv", csv([[rng.random() for _ in range(6)] for _ in range(70)]))
        expected = self.infer(model, inputs)
        for ranks, option in (
            (2, "--batch=1"),
            (5, "--split=neurons"),
            (0, "--engine=buran"),
            (3, "--engine=buran"),
        ):
            with self.subTest(option):
                self.assert_close(self.infer(model, inputs, option, ranks=ranks), expected)
        done = run(command("infer", model, inputs, ranks=3))
        self.assertIn(b"splitting the samples over 3 ranks", done.stderr)
        self.assertEqual(done.stdout.count(b"\n"), 70)

    def test_a_saved_mapping_sends_what_it_reports(self):
        pairs = [
            (f"{a}{i}", f"{b}{i % 4 + j}")
            for a, b in ("xh", "hy")
            for i in range(8)
            for j in (0, 4)
        ]
        model = self.write("net.txt", "".join(f"{a} {b}\n" for a, b in pairs))
        inputs, saved = self.write("x.csv", csv([range(1, 9)])), self.folder / "saved"
        report = json.loads(succeed(command("map", model, "-p", "2", "--json", "-o", saved)))
        self.assertEqual(report["values_sent"], 0)
        stats = self.folder / "stats.json"
        printed = succeed(
            command("infer", model, inputs, "--mapping", saved, ranks=2), {"BPAR_STATS": str(stats)}
        )
        self.assertEqual(printed, "12,16,20,24,12,16,20,24\n")
        # Only half of the inputs go out, and half of the outputs come back.
        ranks = json.loads(stats.read_text())["ranks"]
        self.assertEqual([rank["cyclic_bytes_sent"] for rank in ranks], [4 * 4, 4 * 4])
        self.assert_refused("has 2 parts", "infer", model, inputs, "--mapping", saved)
        other = [SAMPLES / "xor.edges", SAMPLES / "bits.csv"]
        self.assert_refused("another network", "infer", *other, "--mapping", saved)
        saved.write_text(saved.read_text()[:-4])
        self.assert_refused("truncated", "infer", model, inputs, "--mapping", saved)

    def test_an_error_ends_all_ranks(self):
        inputs = self.write("x.csv", "0,1\n1\n")
        self.assert_refused("x.csv:2", "infer", SAMPLES / "xor.edges", inputs, ranks=3)

    def test_an_empty_cell_in_one_column_is_no_empty_row(self):
        model, inputs = self.write("one.txt", "a x 1\n"), self.write("x.csv", 'a\n1\n""\n3\n')
        self.assert_refused("x.csv:3: column 1 is empty", "infer", model, inputs)

    def test_ranks_share_the_reading_of_a_long_file(self):
        model = self.write("same.txt", "a x 1\nb y 1\n")
        rows = [[i, i % 7 + (i > 90_000) / 2] for i in range(250_000)]
        lines = ["a;b", *(f"{a};{b:g}".replace(".", ",") for a, b in rows)]
        lines[100_000:100_000] = ["", "# a remark"]
        path, output = self.write("x.csv", "\r\n".join(lines)), self.folder / "y.csv"
        self.assertEqual(succeed(command("infer", model, path, "-o", output, ranks=3)), "")
        expected = "".join(f"{a},{b:g}\n" for a, b in rows)
        self.assertTrue(output.read_text() == expected)
        # The first comma is in another block of the same round.
        lines[130_000] = "1.000;2"
        self.write("x.csv", "\r\n".join(lines))
        self.assert_refused("x.csv:130001: column 1", "infer", model, path, "-o", output, ranks=3)
        self.assertTrue(output.read_text() == expected)

    def test_ranks_of_one_host_read_an_array_themselves(self):
        model, stats = self.write("same.txt", "a x 1\nb y 1\n"), self.folder / "stats.json"
        path = self.write("x.npy", npy([9000, 2], Tensor([], range(18000)).data()))
        printed = succeed(command("infer", model, path, ranks=3), {"BPAR_STATS": str(stats)})
        self.assertTrue(printed == csv([[i, i + 1] for i in range(0, 18000, 2)]))
        first, *others = json.loads(stats.read_text())["ranks"]
        self.assertEqual([rank["iterations"] for rank in others], [3000, 3000])
        self.assertLess(first["bytes_sent"], 3000 * 2 * 4)

    def test_a_lone_process_writes_a_timeline(self):
        trace = self.folder / "trace.json"
        words = command("infer", SAMPLES / "xor.edges", SAMPLES / "bits.csv")
        succeed(words, {"BPAR_TRACE": str(trace)})
        self.assertIn("traceEvents", json.loads(trace.read_text()))

    def test_options_that_cannot_work_are_refused(self):
        words = ["infer", SAMPLES / "xor.edges", SAMPLES / "bits.csv"]
        self.assert_refused("--bias is only for", *words, "--bias=1")
        self.assert_refused("--tensor is only for", *words, "--tensor=w=w.npy")
        self.assert_refused("gone/y.csv: No such file", *words, "-o", self.folder / "gone/y.csv")

    def test_a_full_disk_is_an_error(self):
        words = command("infer", SAMPLES / "xor.edges", SAMPLES / "bits.csv")
        done = run(["sh", "-c", '"$@" >/dev/full', "sh", *words])
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write standard output", done.stderr)

    @unittest.skipUnless(CHALLENGE.exists(), "BPAR_DATA has no graph_challenge.tar.xz")
    def test_the_graph_challenge(self):
        with tarfile.open(CHALLENGE) as archive:
            for member in archive:
                if member.isfile():
                    self.write(Path(member.name).name, archive.extractfile(member).read())
        lines = next(self.folder.glob("*categories*")).read_text().splitlines()
        expected = [[int(line.split()[0])] for line in lines if line[0] != "%"][1:]
        self.assertEqual(len(expected), 19)
        words = [self.folder, next(self.folder.glob("sparse-images*")), "--categories"]
        self.assertEqual(self.infer(*words), expected)
        self.assertEqual(self.infer(*words, "--split=neurons", ranks=2), expected)


if __name__ == "__main__":
    unittest.main()
