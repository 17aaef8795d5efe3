"""Draws a grid of line charts as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

WIDTH, HEIGHT, MARGIN, STEPS = 240, 160, 44, 5
COLOURS = ("#0072b2", "#d55e00", "#009e73")


class Line(NamedTuple):
    label: str
    solid: list[float]
    dashed: list[float]


class Panel(NamedTuple):
    title: str
    top: float
    lines: list[Line]


def text(x: float, y: float, words: object, anchor: str = "middle", colour: str = "black") -> str:
    attributes = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}"'
    return f"<text {attributes}>{escape(str(words))}</text>"


def draw(panel: Panel, ticks: Sequence[int]) -> Iterator[str]:
    xs = [WIDTH * i / (len(ticks) - 1) for i in range(len(ticks))]
    yield text(WIDTH / 2, -10, panel.title)
    yield from (text(x, HEIGHT + 14, tick) for x, tick in zip(xs, ticks, strict=True))
    for step in range(STEPS + 1):
        y = HEIGHT * (1 - step / STEPS)
        yield f'<path d="M0 {y:.0f}h{WIDTH}" stroke="#ddd"/>'
        yield text(-6, y + 4, f"{panel.top * step / STEPS:g}", "end")
    for number, (line, colour) in enumerate(zip(panel.lines, COLOURS, strict=True)):
        yield text(4 + 60 * number, 12, line.label, "start", colour)
        for values, dashes in ((line.solid, "none"), (line.dashed, "4 3")):
            ys = [HEIGHT * (1 - value / panel.top) for value in values]
            points = " ".join(f"{x:.0f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
            style = f'fill="none" stroke="{colour}" stroke-dasharray="{dashes}"'
            yield f'<polyline points="{points}" {style}/>'


def svg(rows: list[list[Panel]], ticks: Sequence[int], caption: str) -> str:
    across, down = WIDTH + 1.5 * MARGIN, HEIGHT + 1.5 * MARGIN
    width, height = across * len(rows[0]), down * len(rows) + 20
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}"'
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(width / 2, height - 8, caption),
    ]
    for y, row in enumerate(rows):
        for x, panel in enumerate(row):
            corner = f"{x * across + MARGIN:.0f} {y * down + MARGIN:.0f}"
            parts += [f'<g transform="translate({corner})">', *draw(panel, ticks), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
