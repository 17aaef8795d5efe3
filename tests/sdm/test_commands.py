"""The commands, alone and on ranks."""

import csv
import unittest
from xml.etree import ElementTree

from sdm.stores import StoreCase, command, draw, sdm, text
from support.commands import ROOT, run


class Recall(StoreCase):
    def test_samples(self):
        samples = ROOT / "samples/sdm"
        self.create()
        sdm("write", self.store, samples / "vectors.txt")
        stored = (samples / "vectors.txt").read_text().splitlines()
        self.assertEqual(
            sdm("read", self.store, samples / "cues.txt").splitlines(), [*stored[:3], ""]
        )

    def test_every_design_with_its_defaults(self):
        vectors, strangers = draw(300), draw(100, seed=1)
        for design in "cs", "jaeckel", "kanerva":
            with self.subTest(design):
                self.create("--design", design)
                self.write(vectors)
                found = self.read([vector[1:] for vector in vectors] + strangers)
                self.assertEqual(found, text(vectors) + "\n" * 100)

    def test_values_at_other_addresses(self):
        addresses, values = draw(200), draw(200, seed=1, ones=10)
        self.create()
        self.write(values, self.file("addresses", addresses))
        found = self.read([address[:-1] for address in addresses] + draw(50, seed=2))
        self.assertEqual(found, text(values) + "\n" * 50)

    def test_popular_ones_make_no_match(self):
        vectors = [[*range(592, 600), *rest] for rest in draw(6000, length=592, ones=8)]
        stored, strangers = [sorted(vector) for vector in vectors[:5000]], vectors[5000:]
        self.create()
        self.write(stored)
        self.assertEqual(self.read([vector[1:] for vector in stored[:500]]), text(stored[:500]))
        self.assertGreaterEqual(self.read(strangers).splitlines().count(""), 995)

    def test_one_vector_100000_times(self):
        heavy, *others = draw(200)
        neighbour = sorted({*heavy[:12], 0, 1, 2, 3})
        self.create()
        self.write([heavy] * 100_000 + [neighbour, *others])
        stored = [heavy, neighbour, *others]
        self.assertEqual(self.read([vector[:-1] for vector in stored]), text(stored))

    def test_weights_and_raw_sums(self):
        self.create("--design", "jaeckel", "--mask-bits", 1, length=8, ones=2)
        self.write([[1, 6]], "--weight", 1000)
        self.write([[1, 2]])
        self.assertEqual(self.read([[1]], "--raw"), "-1001 1001 -999 -1001 -1001 -1001 999 -1001\n")

    def test_decoders_and_confidence(self):
        vectors = draw(20)
        self.create()
        self.write(vectors)
        for decoder in "amp", "cosamp", "lp":
            found = self.read(
                [vectors[0][1:], *draw(1, seed=1)], "--decoder", decoder, "--confidence"
            )
            self.assertEqual(found, "1.0000\t" + text(vectors[:1]) + "0.0000\t\n")

    def test_rank_counts_agree(self):
        vectors = draw(5000, length=200)
        cues = [vector[2:] for vector in vectors[::10]] + draw(50, seed=1, length=200)
        self.create("--cells", 100_000, length=200)
        self.write(vectors)
        expected, stored = self.read(cues, "--confidence", "--guess"), self.store.read_bytes()
        for writers, readers in (2, 5), (3, 1), (5, 2), (1, 3):
            self.create("--cells", 100_000, length=200)
            self.write(vectors, ranks=writers)
            self.assertTrue(self.store.read_bytes() == stored)
            self.assertEqual(self.read(cues, "--confidence", "--guess", ranks=readers), expected)


class Experiment(StoreCase):
    def test_table_and_chart(self):
        table, chart = self.folder / "table.csv", self.folder / "chart.svg"
        words = ["experiment", "--stored", 600, "--steps", 3, "--sample", 250]
        words += ["--decoder", "amp,cosamp:30", "--table", table, "--chart", chart]
        printed = sdm(*words)
        rows = list(csv.DictReader(table.read_text().splitlines()))
        self.assertEqual(len(rows), 3 * 2 * 4)
        self.assertEqual([row["reads"] for row in rows[::8]], ["200", "250", "250"])
        self.assertEqual(rows[4]["reads"], "30")
        for row in rows:
            self.assertEqual(row["recalled_percent"], "" if row["cue"] == "unknown" else "100.0000")
            self.assertEqual(row["mistaken_percent"], "0.0000")
        self.assertIn("cosamp, cleared", "".join(ElementTree.parse(chart).getroot().itertext()))
        self.assertEqual(sdm(*words, ranks=3), printed)

    def test_an_overfull_memory_scores_badly(self):
        words = ["--cells", 2000, "--stored", 5000, "--steps", 1, "--sample", 100]
        run(command("experiment", *words), folder=self.folder)
        rows = list(csv.DictReader((self.folder / "sdm-experiment.csv").read_text().splitlines()))
        self.assertLess(float(rows[1]["recalled_percent"]), 10)
        self.assertGreater(float(rows[1]["false_negatives"]), 0.5)


class Refusals(StoreCase):
    def test_command_lines(self):
        self.create()
        self.file("cues", draw(1))
        for cause, words in [
            ("not a command", ["forget"]),
            ("create needs --length", ["create", "new"]),
            ("needs --ones", ["create", "new", "--length", 600]),
            ('--cells takes .*"1e6"', ["create", "new", "--length", 9, "--cells", "1e6"]),
            ("--design takes", ["create", "new", "--length", 9, "--design", "best"]),
            ("already such a file", ["create", "store", "--length", 600, "--ones", 16]),
            ("GB of memory", ["create", "new", "--length", 9000, "--ones", 40, "--cells", 10**12]),
            ("read takes STORE CUES", ["read", "store"]),
            ("not for CS-SDM", ["read", "store", "cues", "--decoder", "signs"]),
            ("cues: not a store", ["read", "cues", "store"]),
            ("absent: cannot open", ["write", "absent", "cues"]),
            ("--weight takes", ["write", "store", "cues", "--weight", 0]),
            ("--damage takes", ["experiment", "--damage", 17]),
            ("absent/table: No such", ["experiment", "--table", "absent/table"]),
        ]:
            with self.subTest(cause):
                self.assert_refused(cause, *words)

    def test_an_error_ends_all_ranks(self):
        self.create()
        self.file("range", [*draw(3), [1, 2, 3, 600]])
        self.file("twice", [*draw(3), [1, 2, 3, 3]])
        self.assert_refused("range:4: position 600", "write", "store", "range", ranks=3)
        self.assert_refused("twice:4: position 3", "read", "store", "twice", ranks=2)

    def test_a_vector_without_cells_is_not_lost_in_silence(self):
        self.create("--cells", 1000, "--mask-bits", 4)
        self.file("vectors", draw(2))
        self.assert_refused("vectors:1: the address activates no cell", "write", "store", "vectors")
        done = run(command("write", "store", "vectors", "--skip-unplaced"), folder=self.folder)
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"2 of the vectors were not stored", done.stderr)

    def test_help_and_version(self):
        self.assertRegex(sdm("--version"), r"^bpar-sdm \d")
        for name in "create", "write", "read", "info", "experiment":
            self.assertIn(name, sdm("--help"))
            self.assertIn(f"bpar-sdm {name}", sdm(name, "--help"))


if __name__ == "__main__":
    unittest.main()
