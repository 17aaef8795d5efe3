"""Seeded series of many kinds, for the tests and the benchmarks."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

START = datetime(2023, 2, 24, 5)
HOUR = timedelta(hours=1)


def stamps(count: int, step: timedelta = HOUR, start: datetime = START) -> list[str]:
    return [(start + i * step).isoformat(timespec="minutes") for i in range(count)]


def table(times: Sequence[str] | None, *channels: Sequence[float]) -> str:
    """CSV with a header. NaN is a missing value."""
    columns = [[f"c{k}", *(f"{v:.10g}" for v in values)] for k, values in enumerate(channels)]
    columns = [["time", *times], *columns] if times else columns
    return "".join(",".join(row) + "\n" for row in zip(*columns, strict=True))


def season(rng: random.Random, count: int, period: float) -> list[float]:
    waves = [(k, rng.uniform(0.6, 1.2) / k, rng.random()) for k in (1, 2, 3) if 2 * k < period]
    return [
        sum(size * math.sin(math.tau * (k * t / period + phase)) for k, size, phase in waves)
        for t in range(count)
    ]


def noise(rng: random.Random, count: int, size: float, carried: float = 0.5) -> list[float]:
    values = [0.0]
    for _ in range(count):
        values.append(carried * values[-1] + rng.gauss(0, size))
    return values[1:]


def symbols(rng: random.Random, period: int, count: int, alphabet: int = 10) -> list[float]:
    pattern = [rng.randrange(alphabet) for _ in range(period)]
    return [pattern[t % period] for t in range(count)]


# Makes a value from the share of the series gone by, the seasonal part and the noise.
Shape = Callable[[float, float, float], float]


@dataclass(frozen=True)
class Kind:
    rows: int
    step: timedelta | None
    periods: tuple[float, ...]
    shape: Shape = lambda _, seasonal, error: 20 + seasonal + error
    carried: float = 0.5
    missing: float = 0

    def values(self, rng: random.Random) -> list[float]:
        seasons = [season(rng, self.rows, period) for period in self.periods]
        errors = noise(rng, self.rows, 0.1 if self.carried == 1 else 0.25, self.carried)
        values = [
            self.shape(t / self.rows, sum(s[t] for s in seasons), errors[t])
            for t in range(self.rows)
        ]
        return [math.nan if rng.random() < self.missing else round(v, 3) for v in values]

    def csv(self, seed: int, channels: int = 3) -> str:
        rng = random.Random(seed)
        times = stamps(self.rows, self.step) if self.step else None
        return table(times, *(self.values(rng) for _ in range(channels)))


KINDS = {
    "hours, with days and weeks": Kind(2000, HOUR, (24, 168)),
    "quarter hours": Kind(3000, HOUR / 4, (96,)),
    "days, with weeks and years": Kind(2400, 24 * HOUR, (7, 365.25)),
    "a steep trend": Kind(1200, HOUR, (24,), lambda t, s, e: 30 * t + s + e),
    "growing seasons": Kind(1200, HOUR, (24,), lambda t, s, e: math.exp(3 + 2 * t + (s + e) / 3)),
    "a wandering level": Kind(1200, HOUR, (24,), carried=1),
    "a jump": Kind(1200, HOUR, (24,), lambda t, s, e: 5 * (t > 0.55) + s + e),
    "short": Kind(220, HOUR, (24,)),
    "no time column": Kind(1200, None, (37,)),
    "no time column, periods 17.3 and 61.8": Kind(1200, None, (17.3, 61.8)),
    "a tenth missing": Kind(1200, HOUR, (24,), missing=0.1),
    "no season": Kind(1200, HOUR, (), carried=0.9),
}
