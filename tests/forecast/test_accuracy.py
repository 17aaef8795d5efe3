"""What the forecasts are worth, and the backtest that says so."""

import math
import os
import random
import unittest
from pathlib import Path
from xml.etree import ElementTree

from forecast.forecasting import ForecastCase
from forecast.generated import KINDS, noise, stamps, symbols, table
from nnet.harness import command
from support.commands import ROOT, succeed

BIKES = Path(os.environ.get("BPAR_DATA", ROOT / "../shared/data")) / "bike_hourly.csv"
METHODS = ["--method=blend", "--method=network"]


class Repeats(ForecastCase):
    def assert_continued(self, values, has_time=False):
        text = table(stamps(len(values) - 72) if has_time else None, values[:-72])
        for method in METHODS:
            self.assertEqual(self.values(text, method), values[-72:], method)

    def test_symbols_are_continued(self):
        rng = random.Random(1)
        for period in 1, 2, 3, 7, 24, 50, 97, 167, 168:
            with self.subTest(period):
                alphabet = rng.choice([2, 10, 26])
                self.assert_continued(symbols(rng, period, 1072, alphabet), period % 2 == 0)

    def test_symbols_are_relearned(self):
        rng = random.Random(2)
        for before, after, rows in (24, 24, 1000), (168, 168, 1000), (7, 131, 1000), (50, 50, 5000):
            with self.subTest((before, after)):
                self.assert_continued(symbols(rng, before, rows) + symbols(rng, after, 1072))

    def test_each_channel_keeps_its_period(self):
        rng = random.Random(3)
        channels = [symbols(rng, period, 472) for period in range(3, 40, 4)]
        expected = table(None, *(values[400:] for values in channels))
        self.assertEqual(self.forecast(table(None, *(v[:400] for v in channels))), expected)


class Shapes(ForecastCase):
    def test_a_line_is_continued_at_any_scale(self):
        for start, slope in (0, 1), (100, -1), (1e9, 2), (0, 1e-12), (0, 1e25):
            found = self.values(table(None, [start + slope * t for t in range(90)]))
            for step, value in enumerate(found, 90):
                self.assertAlmostEqual((value - start) / slope, step, delta=0.01)

    def test_noise_gets_its_mean(self):
        rng = random.Random(1)
        for _ in range(10):
            found = self.values(table(None, noise(rng, 500, 1, carried=0)))
            self.assertLess(sum(map(abs, found)) / 72, 0.2)

    def test_a_spike_is_not_learned(self):
        rng = random.Random(1)
        values = [5 * math.sin(math.tau * t / 24) + rng.gauss(0, 0.1) for t in range(240)]
        values[-20] = 1000
        for step, value in enumerate(self.values(table(stamps(240), values))):
            self.assertAlmostEqual(value, 5 * math.sin(math.tau * step / 24), delta=0.3)

    def test_counts_stay_positive(self):
        rng = random.Random(1)
        values = [max(0, round(9 * math.sin(t / 4) + rng.gauss(0, 2))) for t in range(300)]
        self.assertGreaterEqual(min(self.values(table(None, values))), 0)

    def test_every_kind_against_the_baselines(self):
        for name, kind in KINDS.items():
            with self.subTest(name):
                report = self.backtest(self.write("in.csv", kind.csv(1)), "--origins=12")
                mase = report["blend"]["mase"]
                # Ridge is the exact model for sine waves whose periods are not whole.
                slack = 1.1 if 17.3 in kind.periods else 1.02
                self.assertLess(mase, slack * report["ridge"]["mase"])
                self.assertLess(mase, 1.02 * report["seasonal-naive"]["mase"])

    def test_the_network_follows_drift(self):
        rng = random.Random(1)
        values = [t / 50 + 3 * math.sin(math.tau * t / 24) + rng.gauss(0, 0.2) for t in range(9072)]
        found = self.values(table(stamps(9000), values[:9000]), "--method=network")
        self.assertLess(sum(abs(a - b) for a, b in zip(found, values[9000:], strict=True)) / 72, 1)


class Backtests(ForecastCase):
    def test_scores_are_those_of_the_forecast_command(self):
        values = KINDS["a steep trend"].values(random.Random(1))[:400]
        past, truth = values[100:328], values[328:]
        scale = sum(abs(a - b) for a, b in zip(past, past[24:], strict=False)) / (len(past) - 24)
        text = table(stamps(328)[100:], past)
        forecasts = {
            "blend": self.values(text),
            "network": self.values(text, "--method=network"),
            "seasonal-naive": past[-24:] * 3,
            "long-naive": past[-168:-96],
        }
        path = self.write("all.csv", table(stamps(400), values))
        report = self.backtest(path, "--origins=1", "--learn=228")
        for name, forecast in forecasts.items():
            error = sum(abs(a - b) for a, b in zip(forecast, truth, strict=True)) / 72
            self.assertAlmostEqual(report[name]["mase"], error / scale, 4, name)

    def test_the_chart(self):
        path = self.write("in.csv", KINDS["short"].csv(1).replace("c0", "<b>&"))
        text = succeed(command("backtest", path, "--chart", self.folder / "out.svg"))
        self.assertRegex(text, r"blend +network +ridge +seasonal-naive(.|\n)*mean")
        labels = set(ElementTree.parse(self.folder / "out.svg").getroot().itertext())
        self.assertLessEqual({"<b>&", "history", "forecast", "truth"}, labels)
        self.assert_refused("too short", "backtest", path, "--learn=200")

    @unittest.skipUnless(BIKES.exists(), "the bicycle rentals are not here")
    def test_bicycle_rentals(self):
        report = self.backtest(BIKES, "--learn=1000", "--origins=20")
        self.assertLess(report["blend"]["mase"], 0.95 * report["ridge"]["mase"])


if __name__ == "__main__":
    unittest.main()
