"""Fits non-negative constants for the least sum of absolute errors, in few evaluations.

Ticks are piecewise linear in the constants. So each round measures the slopes, solves the linear
problem within a trust region, and shrinks the region if that did not help.
"""

import sys
from collections.abc import Callable

Vector = list[float]
Errors = Callable[[Vector], Vector]
ROUNDS, SWEEPS = 8, 3000
SMALL_ERROR = 0.003  # below this, an error weighs as its square does


def slopes_at(errors: Errors, point: Vector) -> list[Vector]:
    here, columns = errors(point), []
    for k, value in enumerate(point):
        step = round(0.1 * value + 0.2, 2)
        there = errors([*point[:k], value + step, *point[k + 1 :]])
        columns.append([(b - a) / step for a, b in zip(here, there, strict=True)])
    return columns


def linear_optimum(start: Vector, errors: Vector, slopes: list[Vector], trust: float) -> Vector:
    """By coordinate descent on least squares, reweighted at each step."""
    point = start.copy()
    for _ in range(SWEEPS):
        for k, column in enumerate(slopes):
            terms = [(s, e, max(abs(e), SMALL_ERROR)) for s, e in zip(column, errors, strict=True)]
            curvature = sum(s * s / size for s, _, size in terms)
            if not curvature:
                continue
            reach = trust * (start[k] + 2)
            best = point[k] - sum(s * e / size for s, e, size in terms) / curvature
            best = min(max(best, start[k] - reach, 0), start[k] + reach)
            errors = [e + s * (best - point[k]) for s, e, _ in terms]
            point[k] = best
    return [round(value, 2) for value in point]


def fit(errors: Errors, rough_errors: Errors, point: Vector) -> Vector:
    """The rough errors serve only for slopes."""
    here = errors(point)
    for _ in range(ROUNDS):
        slopes = slopes_at(rough_errors, point)
        for trust in (1, 0.3, 0.1):
            trial = linear_optimum(point, here, slopes, trust)
            there = errors(trial)
            if sum(map(abs, there)) < 0.995 * sum(map(abs, here)):
                break
        else:
            break
        point, here = trial, there
        print(f"mean error {sum(map(abs, here)) / len(here):.4f} at {point}", file=sys.stderr)
    return point
