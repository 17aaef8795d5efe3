"""Makes a failing program smaller, by making its generator's decisions plain."""

import time
from collections.abc import Callable

from generator.choices import Path, Recipe


def subtrees(recipe: Recipe, depth: int) -> list[Path]:
    """Those with something left to simplify. Later steps go first, since none depends on them."""
    return sorted({path[:depth] for path in recipe.varied if len(path) >= depth}, reverse=True)


def reduced(seed: int, still_fails: Callable[[Recipe], bool], seconds: float) -> Recipe:
    """`still_fails` generates from the recipe, which fills in `varied`. Large cuts come first."""
    deadline = time.monotonic() + seconds
    best = Recipe(seed)
    still_fails(best)
    depth = 1
    while paths := subtrees(best, depth):
        for path in paths:
            if time.monotonic() > deadline:
                return best
            trial = Recipe(seed, best.plain | {path})
            if still_fails(trial):
                best = trial
        depth += 1
    return best
