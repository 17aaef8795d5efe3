"""Times the memories through the C API and the command, beside their targets. Needs 10 GB."""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from sdm.sizes import LENGTH, MASK_BITS, SIZES, STORED
from support.commands import Command, succeed
from tables import print_heading, print_row

MOST_MICROSECONDS = {"write": 15, "raw read": 25, "read": 80}
LEAST_RANK_GAIN, MOST_OF_FLOOR, LEAST_BATCH_GAIN = 1.6, 1.2, 6

# Each part prints its table, and yields the targets that it misses.
Misses = Iterator[str]


def measure(build: Path, ranks: int, *numbers: int) -> dict[str, float]:
    program = [str(build / "benchmarks/sdm/time_memory"), *map(str, numbers)]
    times: dict[str, float] = json.loads(succeed(["mpirun", "-n", str(ranks), *program]))
    return times


def compressed(build: Path) -> Misses:
    print_heading("us: alone, in a batch, on two ranks", *MOST_MICROSECONDS)
    for size in SIZES:
        numbers = 0, LENGTH, size.ones, size.rows, MASK_BITS, 0, size.cells, STORED, 40_000
        one, two = measure(build, 1, *numbers), measure(build, 2, *numbers)
        cells = []
        for name, most in MOST_MICROSECONDS.items():
            alone, gain = one[f"single {name}"], one[name] / two[name]
            cells.append(f"{alone:.2f}, {one[name]:.2f}, {two[name]:.2f} ({gain:.2f}x)")
            if max(alone, one[name]) > most:
                yield f"{size}: {name} above {most} us"
            if gain < LEAST_RANK_GAIN:
                yield f"{size}: {name} gains {gain:.2f}x from two ranks"
        print_row(size, *cells)


def kanerva(build: Path) -> Misses:
    times = measure(build, 1, 1, 1000, 0, 0, 0, 451, 1_000_000, 2304, 256)
    floor, alone, batched = times["median stream"], times["median single read"], times["read"]
    print(f"Kanerva, ms a read: floor {floor / 1e3:.2f}, alone {alone / 1e3:.2f}", end=" ")
    print(f"({alone / floor:.2f}x), in a batch {batched / 1e3:.2f} ({alone / batched:.1f}x faster)")
    if alone > MOST_OF_FLOOR * floor:
        yield f"Kanerva: a single read takes over {MOST_OF_FLOOR}x the floor"
    if alone < LEAST_BATCH_GAIN * batched:
        yield f"Kanerva: a batch gains under {LEAST_BATCH_GAIN}x"


def seconds(command: Command) -> float:
    start = time.perf_counter()
    succeed(command)
    return time.perf_counter() - start


def time_store(program: Path, folder: Path, design: str, count: int) -> list[float]:
    source = random.Random(count)
    lines = [list(map(str, sorted(source.sample(range(LENGTH), 16)))) for _ in range(count)]
    cues = [line[1:] for line in lines]
    for name, rows in {"all": lines, "one": lines[:1], "cues": cues, "cue": cues[:1]}.items():
        (folder / name).write_text("".join(" ".join(row) + "\n" for row in rows))
    store = folder / "store"
    shape = ["--design", design, "--length", str(LENGTH), "--ones", "16"]
    steps = [("write", "all"), ("read", "cues"), ("read", "cue"), ("write", "one")]
    times = [seconds([program, "create", store, *shape])]
    times += [seconds([program, action, store, folder / name]) for action, name in steps]
    times.append(seconds(["mpirun", "-n", "2", program, "read", store, folder / "cues"]))
    return [*times, store.stat().st_size / 1e6]


def commands(build: Path) -> Misses:
    steps = "create", "write", "read", "read 1", "write 1", "read on 2 ranks"
    print_heading("design", "vectors", *steps, "MB")
    for design, count in ("cs", 1000), ("cs", 50_000), ("cs", 500_000), ("kanerva", 1000):
        with tempfile.TemporaryDirectory() as folder:
            *times, size = time_store(build / "sdm/bpar-sdm", Path(folder), design, count)
        print_row(design, count, *(f"{each:.3f} s" for each in times), f"{size:.1f}")
    yield from ()


def main() -> int:
    parts = {part.__name__: part for part in (compressed, kanerva, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    misses = [miss for name in arguments.only or parts for miss in parts[name](arguments.build)]
    print("".join(f"Missed: {miss}\n" for miss in misses), end="")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
