"""Times the network beside the paper's dense loops, and scores forecasts beside baselines."""

import argparse
import json
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from forecast.generated import HOUR, KINDS, Kind, symbols, table
from support.commands import ROOT, Command, Fault, succeed
from tables import print_heading, print_row

AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
ENTRANTS = ["blend", "network", "ridge", "seasonal-naive", "long-naive"]
WHOLE_CYCLE = 1072
# For 2 to 15 fields.
PAPER_GPU_SECONDS = [
    *(3.385, 4.861, 4.987, 5.525, 7.041, 9.018, 9.827),
    *(10.214, 11.257, 12.277, 14.190, 14.190, 16.407, 20.553),
]


class Comparison:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.nnet = options.build / "nnet/bpar-nnet"
        self.file = folder / "series.csv"

    def cycle(self, *words: object, ranks: int = 1) -> tuple[float, str]:
        timer = self.options.build / "benchmarks/forecast/time_cycle"
        output = succeed(["mpirun", "-n", str(ranks), timer, *map(str, words)], AS_ROOT, 900)
        seconds, forecast = output.split()
        return float(seconds), forecast

    def paper(self) -> None:
        print_heading(
            *("neurons", "paper's GPU, s", "dense, s", "all synapses, s", "speed-up"),
            *("two ranks, s", "speed-up", "default, ms"),
        )
        for fields, published in enumerate(PAPER_GPU_SECONDS, 2):
            ticks = WHOLE_CYCLE if fields == 2 else self.options.dense_ticks
            dense, reference = self.cycle("dense", fields, ticks)
            one, two = self.cycle("all", fields), self.cycle("all", fields, ranks=2)
            default = self.cycle("default", fields)
            forecasts = {one[1], two[1], default[1], reference if ticks >= WHOLE_CYCLE else one[1]}
            if len(forecasts) > 1:
                raise Fault(f"the forecasts differ at {fields} fields")
            print_row(
                *(
                    324 * fields,
                    published,
                    f"{dense:.3g}",
                    f"{one[0]:.3g}",
                    f"{dense / one[0]:.0f}",
                ),
                *(f"{two[0]:.3g}", f"{one[0] / two[0]:.2f}", f"{1000 * default[0]:.1f}"),
            )

    def command(self) -> None:
        print_heading("rows", "channels", "options", "ms")
        for rows, channels, options in [
            (200, 1, ""),
            (1000, 4, ""),
            (5000, 4, ""),
            (50000, 4, ""),
            (500000, 4, ""),
            (5000, 40, ""),
            (5000, 4, "--method=network"),
            (5000, 4, "--every=100"),
        ]:
            self.file.write_text(Kind(rows, HOUR, (24,)).csv(1, channels))
            words = [self.nnet, "forecast", self.file, *options.split()]
            print_row(
                rows, channels, options, f"{1000 * min(seconds_of(words) for _ in range(3)):.0f}"
            )

    def backtest(self, path: Path, *words: str) -> dict[str, float]:
        report: Any = json.loads(succeed([self.nnet, "backtest", path, "--json", *words]))
        return {name: report[name]["mase"] for name in ENTRANTS}

    def bikes(self) -> None:
        path = self.options.data / "bike_hourly.csv"
        if not path.exists():
            print(f"{path} is not here")
            return
        print_heading("origins after steps", "steps learned", *ENTRANTS)
        for first, learned in (2410, 1000), (3500, 1000), (3500, 3500):
            scores = self.backtest(path, f"--first={first}", f"--learn={learned}", "--origins=100")
            print_row(f"{first} to 4748", learned, *(f"{scores[name]:.3f}" for name in ENTRANTS))

    def kinds(self) -> None:
        print_heading("series", *ENTRANTS[:4])
        for name, kind in KINDS.items():
            self.file.write_text(kind.csv(seed=7, channels=4))
            scores = self.backtest(self.file)
            print_row(name, *(f"{scores[entrant]:.2f}" for entrant in ENTRANTS[:4]))

    def is_continued(self, values: list[float], method: str) -> bool:
        self.file.write_text(table(None, values[:-72]))
        lines = succeed([self.nnet, "forecast", self.file, f"--method={method}"]).split()
        return [float(line) for line in lines[1:]] == values[-72:]

    def repeats(self) -> None:
        print_heading("steps before the change", "steps after it", "blend", "network")
        for before, after in (0, 1000), (1000, 1000), (1000, 2000):
            rng, cases = random.Random(7), []
            for period in range(2, 169):
                alphabet, earlier = (
                    rng.choice([2, 10, 26]),
                    rng.choice([period, rng.randint(2, 168)]),
                )
                cases.append(
                    symbols(rng, earlier, before, alphabet)
                    + symbols(rng, period, after + 72, alphabet)
                )
            exact = [sum(self.is_continued(case, name) for case in cases) for name in ENTRANTS[:2]]
            print_row(before, after, *(f"{count} of {len(cases)}" for count in exact))


def seconds_of(command: Command) -> float:
    start = time.perf_counter()
    succeed(command)
    return time.perf_counter() - start


def main() -> None:
    names = ["paper", "command", "bikes", "kinds", "repeats"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--data", type=Path, default=ROOT / "../shared/data")
    parser.add_argument("--tables", nargs="+", choices=names, default=names)
    parser.add_argument(
        "--dense-ticks", type=int, default=WHOLE_CYCLE, help="scale the dense time up from so many"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(options, Path(folder))
        for name in options.tables:
            try:
                getattr(comparison, name)()
            except Fault as fault:
                sys.exit(str(fault))
            print()


if __name__ == "__main__":
    main()
