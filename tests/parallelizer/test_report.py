"""The page of bpar --report shows the source as text, and only what the runtime does."""

import json
import os
import re
import unittest
from dataclasses import dataclass, field
from html.parser import HTMLParser

from test_commands import BPAR, BPARCC, InFolder

from support.commands import ROOT, on_ranks

# Reading the clock ends a chain, so each nest is planned alone.
NESTS = """#include <stdio.h>
#include <time.h>
enum { N = 600 };
static double u[N][N], v[N][N], x[N], y[N];
int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = i;
        for (int j = 0; j < N; j++)
            u[i][j] = i + j;
    }
    clock();
    NEST
    clock();
    return 0;
}
"""
NEST_LINE = 13
STENCIL = """for (int i = 1; i < N - 1; i++) for (int j = 1; j < N - 1; j++)
    v[i][j] = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1];"""
COLUMNS = """for (int i = 1; i < N - 1; i++) for (int j = 0; j < N; j++)
    v[i][j] = u[i - 1][j] + u[i][j] + u[i + 1][j];"""
WAVEFRONT = """for (int i = 1; i < N; i++) for (int j = 1; j < N; j++)
    u[i][j] += u[i - 1][j] + u[i][j - 1];"""
TRIANGLE = "for (int i = 0; i < N; i++) for (int j = 0; j <= i; j++) y[i] += u[i][j] * x[j];"

TIMED = """#include <stdio.h>
#include <stdlib.h>
static double x[90000];
static double chaos(double z, long turns)
{
    while (turns--)
        z = 3.9 * z * (1 - z);
    return z;
}
int main(void)
{
    for (int i = 0; i < 90000; i++)
        x[i] = i % 7;
    int i = 0;
    while (i < 3) x[i++] = getchar();
    return printf("%g\\n", chaos(0.3, 100000) + x[9]) < 0;
}
"""
ACTIVITIES = ("serial", "planning", "computing", "transfer", "waiting")


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    def text(self):
        parts = (it if isinstance(it, str) else it.text() for it in self.children)
        return "".join(parts).replace("\xa0", " ")

    def all(self, tag=None):
        inner = [it for it in self.children if isinstance(it, Element)]
        found = [each for it in inner for each in [it, *it.all()]]
        return [it for it in found if tag in (None, it.tag)]


class Page(HTMLParser):
    """Cells have no end tags, and so count as their row's text, after a bar."""

    def __init__(self, text):
        super().__init__()
        self.open = [Element("", {})]
        self.feed(text)
        (self.root,) = self.open

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self.open[-1].children.append("|" if tag in ("td", "th") else element)
        if tag not in ("meta", "br", "td", "th"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


class Reports(InFolder):
    def page(self, *options, source="in.c"):
        self.succeed(BPAR, "--report", "page.html", source, *options)
        return Page((self.folder / "page.html").read_text()).root

    def card(self, line, *options):
        cards = self.page(*options).all("section")
        return next(card for card in cards if card.text().split()[1] == str(line))

    def figures(self, line, *options):
        return {it.all("b")[0].text(): it for it in self.card(line, *options).all("figure")}


class Text(Reports):
    def test_markup_in_the_source_and_its_name_stays_text(self):
        name = os.fsdecode(b'<img src=x>"&lt;\xc2<u>.c')
        readable = '<img src=x>"&lt;\ufffd<u>.c'
        lines = [
            b"// </pre></span><script>alert(1)</script> &amp; <!-- ]]> \xc2<i> \xe9",
            b'const char *s = "</style>", *t = "\xc3\xa9";',
            b"int f(void); void g(int *a) { for (int i = 0; i < 99; i++) a[i] = i<2>f(); }",
        ]
        (self.folder / name).write_bytes(b"\r\n".join(lines))
        page = self.page(source=name)
        shown = "".join(it.text() for it in page.all("pre"))
        self.assertEqual(shown.splitlines(), [line.decode(errors="replace") for line in lines])
        self.assertEqual(page.all("title")[0].text(), f"bpar: {readable}")
        self.assertIn(f"|{readable}:3|g|serial|", page.all("table")[0].text())
        self.assertFalse({"script", "img", "i", "u"} & {it.tag for it in page.all()})

    def test_every_sample_gets_its_verdicts_and_needs_no_other_file(self):
        sources = sorted(ROOT.glob("samples/workloads/[g-m]*.c"))
        said = self.succeed(BPAR, "--explain=json", "--report", "page.html", *sources)
        page = Page((self.folder / "page.html").read_text()).root
        cards, nests = page.all("section"), json.loads(said)["nests"]
        self.assertEqual(
            [card.all("h3")[0].text() for card in cards],
            ["Line {line} {verdict}".format(**nest) for nest in nests],
        )
        for card, nest in zip(cards, nests, strict=True):
            if nest["verdict"] in ("distributed", "pipeline"):
                self.assertTrue(card.all("svg"), nest)
        links = {it.attributes.get("href") or it.attributes.get("src") for it in page.all()}
        self.assertEqual(links - {None}, {"#" + card.attributes["id"] for card in cards})

    def test_misuse(self):
        report = [BPAR, "--report", "page.html", "in.c"]
        self.assert_refused("name of the page", BPAR, "--report", "in.c", "in.c")
        self.assert_refused("need --report", BPAR, "--explain", "in.c", "--ranks", "2")
        self.assert_refused("'0' is not a number from 1 to 256", *report, "--ranks=0")
        self.assert_refused("'n' is not a name and", *report, "--size", "n")
        self.assert_refused("rests on a variable 'n'", *report, "--size", "n=9", "-o", "out.c")
        self.assert_refused("would overwrite", *report, "-o", "page.html")


def tooltips(figure, kind):
    return [it.text() for it in figure.all("rect") if it.attributes["class"] == kind]


class Pictures(Reports):
    def run_program(self, ranks):
        self.succeed(BPARCC, "in.c", "-o", "program")
        files = {"BPAR_STATS": "stats.json", "BPAR_TRACE": "trace.json"}
        self.succeed(*on_ranks(ranks, "./program"), BPAR_DISTRIBUTE="always", **files)
        return [json.loads((self.folder / name).read_text()) for name in files.values()]

    def test_the_transfers_are_those_of_a_run(self):
        for nest, ranks in ((STENCIL, 3), (WAVEFRONT, 4)):
            self.write("in.c", NESTS.replace("NEST", nest))
            stats, _ = self.run_program(ranks)
            card = self.card(NEST_LINE, f"--ranks={ranks}")
            self.assertEqual(
                sum(int(it.attributes["value"]) for it in card.all("data")),
                sum(rank["kernel_bytes_sent"] for rank in stats["ranks"]),
            )

    def test_the_placement_is_that_of_a_run(self):
        alone = re.sub(r"(?s)    for .*?}\n", "\n" * 5, NESTS, count=1)
        self.write("in.c", alone.replace("NEST", TRIANGLE))
        _, trace = self.run_program(3)
        (chain,) = (
            it["args"] for it in trace["traceEvents"] if it["name"] == "chain" and it["tid"] == 1
        )
        self.assertIn(
            f"y: block-cyclic, d = {chain['d'][0]}; s = {chain['s'][0]}; s0 = {chain['s0']};",
            self.figures(NEST_LINE, "--ranks=3")["y"].text(),
        )

    def test_a_stencil_has_halos(self):
        self.write("in.c", NESTS.replace("NEST", COLUMNS))
        figures = self.figures(NEST_LINE, "--ranks", "2")
        self.assertEqual(
            tooltips(figures["u"], "held"),
            ["u[0..299][0..599] on rank 0", "u[300..599][0..599] on rank 1"],
        )
        self.assertEqual(
            tooltips(figures["u"], "moved"),
            ["u[300][0..599] from rank 1 to rank 0", "u[299][0..599] from rank 0 to rank 1"],
        )
        self.assertIn("no transfer", figures["v"].text())

    def test_every_element_is_held_once_at_any_rank_count(self):
        self.write("in.c", NESTS.replace("NEST", TRIANGLE))
        for ranks in (1, 2, 7, 64):
            held = tooltips(self.figures(NEST_LINE, f"--ranks={ranks}")["y"], "held")
            ranges = [re.match(r"y\[(\d+)(?:\.\.(\d+))?\] on rank (\d+)", it) for it in held]
            elements = [i for it in ranges for i in range(int(it[1]), int(it[2] or it[1]) + 1)]
            self.assertEqual(elements, list(range(600)))
            self.assertEqual({int(it[3]) for it in ranges}, set(range(ranks)))

    def test_sizes_come_from_the_user_the_source_or_a_guess(self):
        function = """void f(int low, int n, double **a) {
            for (int i = low; i < n; i++) for (int j = 0; j < n; j++) a[i][j] *= 2;
        }
        int atoi(const char *);
        """
        caller = "int main(int c, char **v) { int n = c > 1 ? atoi(v[1]) : 50; f(0, 2 * n, 0); }"
        for text, options, sizes, held in (
            (function + caller, [], "low = 0, n = 100.", "a[0..24][0..99]"),
            (function + caller, ["--size=n=40"], "low = 0, n = 40.", "a[0..9][0..39]"),
            (function, [], "low = 1 (a guess), n = 1000 (a guess).", "a[1..250][0..999]"),
        ):
            self.write("in.c", text)
            card = self.card(2, *options)
            self.assertIn(f"Drawn for 4 ranks, {sizes}", card.text())
            self.assertEqual(tooltips(card, "held")[0], f"{held} on rank 0")
        self.assertIn("No picture", self.card(2, "--size=n=0", "--size=low=5").text())

    def test_an_array_indexed_by_data_gets_words_and_no_picture(self):
        nest = "int *k = (int *)v; for (int i = 0; i < N; i++) y[i] = x[k[i]];"
        self.write("in.c", NESTS.replace("NEST", nest))
        self.assertEqual(set(self.figures(NEST_LINE)), {"k", "y"})
        self.assertIn("'x': each rank is sent the range", self.card(NEST_LINE).text())


def region(line, file="src/in.c", **seconds):
    times = {f"{name}_seconds": seconds.get(name, 0) for name in ACTIVITIES}
    return {"file": file, "line": line, **times}


def stats_of(*ranks):
    return {
        "version": 1,
        "ranks": [
            {"rank": rank, "regions": regions}
            | {f"{it}_seconds": sum(each[f"{it}_seconds"] for each in regions) for it in ACTIVITIES}
            for rank, regions in enumerate(ranks)
        ],
    }


class Times(Reports):
    def setUp(self):
        super().setUp()
        self.write("in.c", TIMED)

    def test_a_run_times_each_serial_loop(self):
        self.succeed(BPARCC, "in.c", "-o", "program")
        self.succeed(*on_ranks(2, "./program"), BPAR_DISTRIBUTE="always", BPAR_STATS="stats.json")
        host = json.loads((self.folder / "stats.json").read_text())["ranks"][0]
        self.assertEqual([it["line"] for it in host["regions"]], [0, 6, 12, 15])
        page = self.page("--stats", "stats.json")
        self.assertEqual(len(page.all("details")), 5)
        self.assertIn("Drawn for 2 ranks", page.text())

    def test_a_serial_loop_is_timed_though_it_calls_a_nest(self):
        self.succeed(BPARCC, ROOT / "samples/tutorial/embers.c", "-lm", "-o", "program")
        self.succeed("./program", "300", "1", BPAR_STATS="stats.json")
        host = json.loads((self.folder / "stats.json").read_text())["ranks"][0]
        self.assertEqual([it["line"] for it in host["regions"]], [0, 10, 17, 30, 34])

    def test_times_are_split_and_the_costliest_serial_loop_is_named(self):
        host = [region(6, serial=2), region(12, computing=4, transfer=0.5, waiting=0.002)]
        others = [region(15, serial=1), region(3, "<b>.c", serial=0.498)]
        worker = [region(12, computing=3, transfer=0.25, waiting=1.5, serial=3)]
        self.write("stats.json", json.dumps(stats_of(host + others, worker)))
        page = self.page("--stats", "stats.json")
        self.assertIn("costs most is at src/in.c:6: 2 s, 25.0% of the run.serial: ", page.text())
        nest = page.all("details")[1]
        self.assertIn("src/in.c:12 distributed 4.5 s, 56.3%", nest.text())
        self.assertEqual(
            [row.text() for row in nest.all("tr")],
            [
                "|rank|computing|transfer|waiting|planning|serial|",
                "|0|4 s|500 ms|2 ms|0|0|",
                "|1|3 s|250 ms|1.5 s|0|3 s|",
            ],
        )
        self.assertIn("<b>.c:3 498 ms", page.text())

    def test_a_nest_that_was_never_launched_is_a_serial_loop(self):
        self.write("stats.json", json.dumps(stats_of([region(6, serial=1), region(12, serial=3)])))
        finding = "in.c:12: 3 s, 75.0% of the run.It can be distributed, but ran as written"
        self.assertIn(finding, self.page("--stats=stats.json").text())

    def test_statistics_that_do_not_fit_are_refused(self):
        for stats, message in (
            ([], "not a BPAR_STATS file"),
            (stats_of([]) | {"version": 2}, "it has version 2"),
            (stats_of([], [region(6, waiting=-1)]), 'rank 1: region 1: "waiting_seconds" is'),
            (stats_of([region(9)]), "a loop at src/in.c:9 that this source does not have"),
            (stats_of([region(6, computing=1)]), "a loop at src/in.c:6 that this source does not"),
            (stats_of([region(6, "other.c")]), "all in other files, such as other.c"),
        ):
            self.write("stats.json", json.dumps(stats))
            self.assert_refused(message, BPAR, "--report=page.html", "--stats=stats.json", "in.c")


if __name__ == "__main__":
    unittest.main()
