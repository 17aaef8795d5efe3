"""Recall at the paper's sizes, by bpar-sdm experiment. Needs 10 GB of memory."""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

from sdm.sizes import CLASSIC_CELLS, LENGTH, MASK_BITS, SIZES, STORED, Size
from support.commands import succeed
from tables import print_heading, print_row

TARGET_PERCENT = 99
CUES = ("exact", "cleared", "moved")


def compressed(size: Size, decoders: str = "amp,cosamp:1000") -> str:
    shape = f"--ones {size.ones} --rows {size.rows} --cells {size.cells}"
    return f"{shape} --mask-bits {MASK_BITS} --decoder {decoders}"


def jaeckel(ones: int) -> str:
    shape = f"--ones {ones} --cells {CLASSIC_CELLS} --mask-bits {MASK_BITS}"
    return f"--design jaeckel {shape} --decoder votes,signs"


TARGETS = {str(size): compressed(size, "amp,cosamp:2000,lp:200") for size in SIZES}
OTHERS = {
    f"{SIZES[0]}, other values": compressed(SIZES[0], "amp") + " --other-values",
    **{f"{SIZES[1]}, skew {skew}": compressed(SIZES[1]) + f" --skew {skew}" for skew in (0.5, 1)},
    **{f"Jaeckel, s = {ones}": jaeckel(ones) for ones in (12, 16, 20)},
    # Every write is a scan, so the whole size would take a hundred times as long.
    "Kanerva, s = 16, a tenth": f"--design kanerva --ones 16 --cells {CLASSIC_CELLS // 10} "
    f"--stored {STORED // 10} --radius 22 --decoder votes:2000,signs:2000",
}


def experiment(program: Path, options: str) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        words = f"--length {LENGTH} --stored {STORED} --steps 1 --sample 20000 {options}".split()
        files = ["--table", str(table), "--chart", f"{folder}/chart.svg"]
        succeed([program, "experiment", *words, *files], seconds=1200)
        return list(csv.DictReader(table.read_text().splitlines()))


def report(name: str, rows: list[dict[str, str]]) -> float:
    """Returns the first decoder's recall with one 1 cleared."""
    for decoder in dict.fromkeys(row["decoder"] for row in rows):
        own = {row["cue"]: row for row in rows if row["decoder"] == decoder}
        recalled = [f"{float(own[cue]['recalled_percent']):.2f}" for cue in CUES]
        reads = int(own["exact"]["reads"])
        wrong = sum(round(float(row["mistaken_percent"]) * reads / 100) for row in own.values())
        print_row(name, decoder, reads, *recalled, wrong)
    return next(float(row["recalled_percent"]) for row in rows if row["cue"] == "cleared")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("cases", nargs="*", type=int, help="run only these, counting from 0")
    arguments = parser.parse_args()
    cases = list((TARGETS | OTHERS).items())
    print_heading("memory", "decoder", "reads", *CUES, "wrong answers")
    missed = []
    for name, options in [cases[index] for index in arguments.cases] or cases:
        recall = report(name, experiment(arguments.build / "sdm/bpar-sdm", options))
        if name in TARGETS and recall < TARGET_PERCENT:
            missed.append(name)
    if missed:
        print(f"Under {TARGET_PERCENT}%: {'; '.join(missed)}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
