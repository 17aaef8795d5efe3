"""Runs the buran command as a user would, and checks its samples against plain loops."""

import json
import math
import os
import random
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from support.commands import ROOT, on_ranks, run, succeed

BURAN = Path(os.environ["BURAN"]).resolve()
SAMPLES = ROOT / "samples/dataflow"


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = random.Random(1)

    def file(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        return self.folder / name

    def program(self, text):
        return self.file("p.dfl", [f"module M; type K = (i, j: word);\n{text}\nendmod."])

    def results(self, ranks, *arguments):
        command = [BURAN, "run", *arguments]
        text = succeed(on_ranks(ranks, *command) if ranks > 1 else command)
        return [tuple(map(float, line.split(","))) for line in text.splitlines()]

    def assert_results(self, results, expected):
        self.assertEqual([row[:-1] for row in results], sorted(expected))
        for *context, value in results:
            self.assertAlmostEqual(value, expected[tuple(context)], delta=1e-12)

    def assert_fails(self, command, message, status=1, output=b""):
        done = run(command, folder=self.folder)
        self.assertIn(f"buran: error: {message}", done.stderr.decode())
        self.assertEqual(done.stderr.count(b"buran: error"), 1)
        self.assertEqual((done.returncode, done.stdout), (status, output))


class Samples(Case):
    def perceptron(self, sample_count):
        """Returns tokens, and the results that they should give."""
        size, samples = [0, 7, 12, 1, 9, 4, 0], range(1, sample_count + 1)
        draw = self.random.uniform
        signals = {d: [draw(-1, 1) for _ in range(size[1])] for d in samples}
        tokens = [
            f"send {x} to Multiply.signal {{{d}, 0, 2, 0, {i}}} <<{size[2]}>>;"
            for d in samples
            for i, x in enumerate(signals[d], 1)
        ]
        for n in range(2, 6):
            outputs = {d: [] for d in samples}
            for j in range(1, size[n] + 1):
                bias, weights = draw(0, 1), [draw(-1, 1) for _ in range(size[n - 1])]
                for i, w in enumerate(weights, 1):
                    context = f"{{[0], [{size[n + 1]}], {n}, [{j}], {i}}}"
                    tokens += [f"send {w} to Multiply.weight {context} <<inf>>;"]
                for d in samples:
                    context = f"{{{d}, [0], {n}, 0, {j}}}"
                    tokens += [f"send <fsum> {bias} to Activate {context} <<{size[n - 1]}>>;"]
                    products = (w * x for w, x in zip(weights, signals[d], strict=True))
                    outputs[d] += [max(0, bias + sum(products))]
            signals = outputs
        return tokens, {(d, 0, 5, 0, j): y for d in samples for j, y in enumerate(signals[d], 1)}

    def test_perceptron_from_a_file_of_tokens(self):
        tokens, expected = self.perceptron(5)
        arguments = [SAMPLES / "perceptron.dfl", "--tokens", self.file("tokens", tokens)]
        for ranks in (1, 2, 3, 5):
            self.assert_results(self.results(ranks, *arguments), expected)

    def test_perceptron_from_two_long_shuffled_files(self):
        tokens, expected = self.perceptron(1200)  # so many that the feeder waits for its peer
        self.random.shuffle(tokens)
        files = [f"--tokens={self.file(str(half), tokens[half::2])}" for half in (0, 1)]
        self.assert_results(self.results(2, SAMPLES / "perceptron.dfl", *files), expected)

    def test_stream(self):
        def fraction(seed):
            bits = (seed + 1) * 0x9E3779B97F4A7C15 % 2**64
            bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
            return ((bits ^ bits >> 31) >> 11) / 2**53

        def neuron(key, signals):
            weights = ((fraction(key * 65536 + i) - 0.5) * 2 for i in range(1, 7))
            products = (w * x for w, x in zip(weights, signals, strict=True))
            return max(0, fraction(key) / 8 + sum(products))

        expected = {}
        for d in range(1, 1501):  # with more results than are sorted in memory
            signals = [fraction(-(d * 65536 + i)) for i in range(1, 7)]
            for layer in (2, 3):
                signals = [neuron(layer * 65536 + j, signals) for j in range(1, 7)]
            expected |= {(d, j): y for j, y in enumerate(signals, 1)}
        settings = ["--set=width=6", "--set=layers=3", "--set=samples=1500"]
        self.assert_results(self.results(2, SAMPLES / "stream.dfl", *settings), expected)

    def test_sparse_product(self):
        cells = [(i, j) for i in range(1, 61) for j in range(1, 61)]
        a, b = (
            {c: self.random.uniform(-1, 1) for c in self.random.sample(cells, 300)} for _ in "ab"
        )
        expected = Counter()
        for (i, k), left in a.items():
            expected.update({(i, j): left * right for (row, j), right in b.items() if row == k})
        data = [
            f"--data={name}={self.file(name, (f'{i},{j},{x}' for (i, j), x in matrix.items()))}"
            for name, matrix in (("a", a), ("b", b))
        ]
        self.assert_results(self.results(3, SAMPLES / "sparse_product.dfl", *data), expected)

    def test_stencil(self):
        heat = {(i, j): (7 * i + 13 * j) % 100 for i in range(1, 41) for j in range(1, 41)}
        near = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
        for _ in range(9):
            heat = {(i, j): sum(heat.get((i + y, j + x), 0) for y, x in near) / 5 for i, j in heat}
        arguments = [SAMPLES / "stencil.dfl", "--set=size=40", "--set=steps=9", "--window=2"]
        self.assert_results(self.results(4, *arguments), heat)

    def test_reduction(self):
        numbers = [42 * self.random.randint(-(10**6), 10**6) for _ in range(40001)]
        data = f"--data=numbers={self.file('numbers', numbers)}"
        results = self.results(3, SAMPLES / "reduction.dfl", data)
        self.assertEqual(results, [(1, math.gcd(*numbers)), (2, sum(numbers))])


class Language(Case):
    def test_statements(self):
        program = self.program("""
            node Show(n: integer): K;
            var k, count: integer; square: array[-1..1] of real;
            begin
              for k := 1 downto -1 do square[k] := k * k + n / 2;
              for k := 1 to 0 do count := 100;
              repeat count := count + 1 until count >= 3;
              while count < 1000 and (n = 0 or 6 div n > 0) do count := count * 2;
              if n = 0 then send count to host; else send square[-1] to host {i, j, 7};
            end;
            endmod. module Start;
            host begin
              send 0 to Show {2, 1} <<2>>; send 3 to Show.n {1, 9}; send 5 to Show {0, 0} <<0>>;
              send -9223372036854775807 - 1 to host; send -0.0 to host {3}; send 0.1 to host {4};
            end;""")
        self.assertEqual(
            succeed([BURAN, "run", program]),
            "-9223372036854775808\n1,9,7,2.5\n2,1,1536\n2,1,1536\n3,-0\n4,0.1\n",
        )

    def test_reals_are_written_to_read_back_exactly(self):
        values = [self.random.uniform(-1, 1) * 10.0 ** (n % 42 - 24) for n in range(20000)]
        values += [2.0**n * (1 + e * 2**-52) for n in range(-70, 60) for e in (-0.5, 0, 1)]
        values += [n / 1000 for n in range(2000)] + [5e-324, math.inf]
        values += [float(f"1e-{n}") for n in range(30)]
        tokens = self.file("t", (f"send {x} to host {{{n}}};" for n, x in enumerate(values)))
        output = self.folder / "out.csv"
        self.assertEqual(self.results(1, self.program(""), "--tokens", tokens, "-o", output), [])
        for line, value in zip(output.read_text().splitlines(), values, strict=True):
            text = line.split(",")[1]
            self.assertEqual(float(text), value)
            self.assertTrue(len(text) <= len(repr(value)) or not 1e-20 <= abs(value) < 2**53)

    def test_masks_in_a_file_need_no_distribution(self):
        program = self.program("node P(x, y: integer): K; dgrouped; begin send x * y to host end;")
        tokens = [
            f"send {n} to P.x {{{n}, [0]}} <<3>>; send {n} to P.y {{[0], {n}}} <<3>>;"
            for n in (1, 2, 3)
        ]
        results = self.results(3, program, "--tokens", self.file("t", tokens))
        self.assert_results(results, {(i, j): i * j for i in (1, 2, 3) for j in (1, 2, 3)})


class Errors(Case):
    def test_faults_of_a_run(self):
        faults = {
            "send 1 to Up {65535, 0}": "2:44: 65536 is too large for the field 'i'",
            "send 1 to P.x {0, 0} <<inf>>; send 1 to P.y {0, 0} <<inf>>": "3:6: P.y {0, 0} is",
            "send 1 to P.x {[0], 0} <<inf>>; send 1 to P.y {[0], 1} <<inf>>": "3:6: P.y {[0], 1}",
            "v[3] := 1": "5:1: the index 3 is outside the array 'v'",
            "send 1 to Up {0, 0} <<v[1] - 1>>": "5:1: this token for Up is refused: a mult",
        }
        for statement, message in faults.items():
            self.program(
                "node Up(x: real): K; begin send x to Up {i + 1, j}; send x to host end;\n"
                "node P(x, y: real): K; distribute STD(i); begin end;\n"
                f"host var v: array[1..2] of integer; begin\n{statement} end;"
            )
            self.assert_fails([BURAN, "run", "p.dfl"], f"p.dfl:{message}")

    def test_faults_in_a_file_of_tokens_end_all_ranks(self):
        command = [BURAN, "run", SAMPLES / "perceptron.dfl", "--tokens", "t"]
        self.file("t", ["// a comment", "send 1 to Multiply.signal {1, 0, 256, 0, 1};"])
        self.assert_fails(on_ranks(2, *command), "t:2:34: 256 is too large for the field 'layer'")
        self.file("t", ["send 1 to Multiply.signal {1, 0, 2, 0, [1]};"])
        self.assert_fails(command, "t:1:1: this token masks the field 'input'")

    def test_unmatched_tokens_are_reported_after_the_results(self):
        self.program("""
            node P(x, y: integer): K; begin send x + y to host end;
            node S(x: real): K; begin end;
            host begin
              send 1 to P.x {4, [0]} <<3>>; send 2 to P.y {4, 5}; send 9 to P.y {6, 6} <<inf>>;
              send <fsum> 1 to S {1, 1} <<2>>; send <fsum> 1 to S.x {1, 1};
              send <fsum> 1 to S.x {1, 2};
            end;""")
        report = (
            "3 tokens were left unmatched:\n"
            "  P.x {4, [0]}: multiplicity 2 left\n"
            "  S {1, 1}: a finalizer that lacks 1 addend\n"
            "  S.x {1, 2}: 1 addend with no finalizer\n"
        )
        self.assert_fails(on_ranks(2, BURAN, "run", "p.dfl"), report, 3, b"4,5,3\n")

    def test_misuse(self):
        self.assert_fails([BURAN, "walk", "p.dfl"], "'walk' is not run", 2)
        self.assert_fails([BURAN, "simulate", "p.dfl", "--cores=0"], "--cores takes numbers", 2)
        self.assert_fails([BURAN, "run", "-", "--tokens=-"], "only one file can be '-'", 2)
        self.assert_fails([BURAN, "simulate", "p.dfl"], "p.dfl: No such file")
        reduction = [BURAN, "simulate", SAMPLES / "reduction.dfl"]
        self.assert_fails(reduction, f"{reduction[2]}:6:6: give this data with --data numbers=FILE")
        self.assert_fails(["env", "BURAN_CC=/absent", *reduction], "nodes run as C")
        stencil = [BURAN, "run", SAMPLES / "stencil.dfl"]
        self.assert_fails([*stencil, "-o", "absent/out"], "cannot write absent/out: No such")
        self.file("n", ["1 2", "3"])
        self.assert_fails([*reduction, "--data=numbers=n"], "n:2:1: this row has 1 number")

    def test_a_file_behind_a_link_is_replaced_whole(self):
        target, link = self.file("target", ["old"]), self.folder / "link"
        link.symlink_to(target)
        stencil = [BURAN, "run", SAMPLES / "stencil.dfl"]
        with target.open() as before:
            succeed([*stencil, "-o", link])
            self.assertEqual(before.read(), "old\n")
        self.assertTrue(link.is_symlink())
        self.assertEqual(target.read_text(), succeed(stencil))


class Model(Case):
    def simulate(self, *arguments):
        reports = succeed([BURAN, "simulate", *arguments, "--json"])
        return [json.loads(report) for report in reports.splitlines()]

    def test_ticks_add_up_along_a_chain(self):
        program = self.program("""
            distribute STD(i);
            node Hop(x: real): K; begin if i < 2 then send x to Hop {i + 1, 0} end;
            host begin send 0 to Hop {0, 0} end;""")
        constants = "match = 1; packet = 2; execute = 10; operation = 100; output = 1000;"
        network = "hop = 10000; link = 100000; crossing = 1000000; module_cores = 2;"
        timing = self.file("timing", ["version = 1;", constants, network])
        one, four = self.simulate(program, "--cores=1,4", "--timing", timing)
        self.assertEqual(one["ticks"], 3 * 13 + 5 * 100 + 2 * 1000)
        self.assertEqual(four["ticks"], one["ticks"] + 2 * 10000 + 1100000)
        self.assertEqual([core["packets"] for core in four["load"]], [1, 1, 1, 0])

    def test_distributions_place_tokens_as_the_manual_says(self):
        loads = {
            "STD(i, j)": [1, 0, 1, 0, 1, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0],
            "FLD(i: 2)": [3, 3, 0, 0],
            "ZIP(i: 1, j: 4)": [3, 1, 1, 1],
        }
        points = ((0, 0), (0, 2), (1, 0), (2, 0), (2, 4), (3, 4))
        sends = "".join(f"send 0 to N {{{i}, {j}}};" for i, j in points)
        for function, expected in loads.items():
            text = f"distribute {function}; node N(x: real): K; begin end; host begin {sends} end;"
            (report,) = self.simulate(self.program(text), f"--cores={len(expected)}")
            self.assertEqual([core["tokens"] for core in report["load"]], expected)

    def test_a_stream_needs_only_a_window_of_token_memory(self):
        stream = [SAMPLES / "stream.dfl", "--set=width=4", "--set=layers=3", "--window=5"]
        for samples in (10, 1000):
            (report,) = self.simulate(*stream, f"--set=samples={samples}")
            self.assertEqual(report["packets"], samples * (32 + 8))
            self.assertEqual(report["peak_tokens"], 32 + 5 * 8)


if __name__ == "__main__":
    unittest.main()
