"""The source of every decision, arranged so that a program can be made simpler and stay valid.

Decisions form a tree, and each is named by its path. Its outcome depends only on the seed and the
path, unless the path is *plain*, when it is the first and simplest option. So making one subtree
plain leaves the rest of the program much as it was.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
Path = tuple[int, ...]


@dataclass
class Recipe:
    seed: int
    plain: frozenset[Path] = frozenset()
    varied: set[Path] = field(default_factory=set)  # the decisions that took a later option


class Choices:
    def __init__(self, recipe: Recipe, path: Path = (), plain: bool = False) -> None:
        self.recipe, self.path = recipe, path
        self.plain = plain or path in recipe.plain
        self.count = 0

    def fork(self) -> "Choices":
        self.count += 1
        return Choices(self.recipe, (*self.path, self.count), self.plain)

    def weighted(self, *options: tuple[float, T]) -> T:
        leaf = self.fork()
        if leaf.plain:
            return options[0][1]
        source = random.Random(f"{self.recipe.seed}{leaf.path}")
        [index] = source.choices(range(len(options)), [weight for weight, _ in options])
        if index:
            self.recipe.varied.add(leaf.path)
        return options[index][1]

    def among(self, options: Sequence[T]) -> T:
        return self.weighted(*((1, option) for option in options))

    def pick(self, *options: T) -> T:
        return self.among(options)

    def between(self, low: int, high: int) -> int:
        return self.among(range(low, high + 1))

    def chance(self, percent: int) -> bool:
        return self.weighted((100 - percent, False), (percent, True))
