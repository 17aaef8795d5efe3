"""Files of vectors, as people save them, and as they should not."""

import struct
import unittest

from nnet import formats
from sdm.stores import StoreCase, command, draw, sdm, text
from support.commands import run

VECTORS = draw(5)
BITS = [[int(position in vector) for position in range(600)] for vector in VECTORS]
CODES = {"|b1": "B", "|u1": "B", "<i2": "h", ">i4": "i", "<i8": "q", "<f8": "d"}


def npy(rows, kind="<i8", shape=None, fortran=False):
    numbers = [number for row in (zip(*rows, strict=True) if fortran else rows) for number in row]
    data = struct.pack(f"{kind[0].replace('|', '<')}{len(numbers)}{CODES[kind]}", *numbers)
    return formats.npy(shape or (len(rows), len(rows[0])), data, kind, fortran)


class Files(StoreCase):
    def setUp(self):
        super().setUp()
        self.create()
        self.write(VECTORS)

    def test_every_form_reads_the_same(self):
        forms = {
            "commas": text(VECTORS, ","),
            "padded": text(VECTORS, ", ", " \r\n"),
            "tabs": text(VECTORS, "\t", "\n\n"),
            "semicolons": "\ufeffMy vectors\n\n" + text(VECTORS, ";", ";;\n"),
            "header": text([[f"p{i}" for i in range(16)], *VECTORS], ",").rstrip(),
            "mixed": text(VECTORS[:2], ",") + "# the rest\n" + text(VECTORS[2:]),
            "unsorted": text([vector[::-1] for vector in VECTORS]),
            "floats": text([[f"{position:.18e}" for position in vector] for vector in VECTORS]),
            "bits": text(BITS),
            "bits.npy": npy(BITS, "|b1"),
            "bytes.npy": npy(BITS, "|u1", fortran=True),
            **{f"{CODES[kind]}.npy": npy(VECTORS, kind) for kind in ("<i2", ">i4", "<i8", "<f8")},
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(sdm("read", self.store, self.file(name, content)), text(VECTORS))

    def test_one_vector_and_standard_input(self):
        done = run(command("read", self.store, "-"), stdin=npy(VECTORS[:1], shape=(16,)))
        self.assertEqual(done.stdout.decode(), text(VECTORS[:1]))

    def test_a_short_cue_gets_an_empty_line(self):
        self.assertEqual(self.read([[5], VECTORS[0], [7]]), f"\n{text(VECTORS[:1])}\n")

    def test_faults_name_their_place(self):
        good = text(VECTORS[:1]) + "\n"
        for cause, content in [
            ("bad:3: position 600 is out of range", good + "1 2 3 600"),
            ("bad:3: position -1 is out of range", good + "1 2 3 -1"),
            ("bad:3: position 4294967297 is out of range", good + "1 2 3 4294967297"),
            ("bad:3: position 2.5 is not a whole number", good + "1 2.5 3 4"),
            ('bad:3: column 2 holds "x"', good + "1 x 3 4"),
            ("bad:3: column 2 is empty", good + "1,,3,4"),
            ("bad:3: position 2 is given twice", good + "1 2 3 2"),
            ("bad:3: there are 601 numbers", good + "0 " * 601),
            ("bad: the file is empty", ""),
            ("bad: there is no line of positions", "only words\n"),
            ("bad: row 1, counting from 0: position 700", npy([[1, 2, 3], [4, 5, 700]])),
            ("bad: row 0, counting from 0: position nan", npy([[1, 2, float("nan")]], "<f8")),
            (r"bad: the shape is \[1, 1, 3\]", npy([[1, 2, 3]], shape=(1, 1, 3))),
            ("bad: .*truncated", npy(VECTORS)[:-3]),
        ]:
            self.file("bad", content)
            for name in "write", "read":
                with self.subTest(cause, command=name):
                    self.assert_refused(cause, name, "store", "bad")

    def test_faults_of_a_pair_name_their_file(self):
        self.file("two", VECTORS[:2])
        self.file("long", [VECTORS[0], range(40)])
        self.file("short", [VECTORS[0], [1]])
        self.assert_refused(
            "two has 2 vectors, and vectors has 5", "write", "store", "two", "vectors"
        )
        self.assert_refused("long:2: .* values of 1 to 32 ones", "write", "store", "long", "two")
        self.assert_refused("short:2: .* addresses of 3 to", "write", "store", "two", "short")


if __name__ == "__main__":
    unittest.main()
