"""The sizes of the published experiments, at which a memory has 11 GB of cells."""

from typing import NamedTuple

LENGTH, MASK_BITS, STORED = 600, 4, 2_000_000
CLASSIC_CELLS = 15_000_000


class Size(NamedTuple):
    ones: int
    rows_per_one: int
    cells: int

    @property
    def rows(self) -> int:
        return self.ones * self.rows_per_one

    def __str__(self) -> str:
        return f"s = {self.ones}, k = {self.rows_per_one}"


# The paper has no k = 5, so that takes the cells of k = 6.
SIZES = [
    Size(12, 6, 100_000_000),
    Size(16, 6, 80_000_000),
    Size(20, 6, 60_000_000),
    Size(20, 5, 60_000_000),
]
