"""Loop headers, and subscripts that are known to stay within bounds."""

from collections.abc import Sequence
from dataclasses import dataclass

from generator.arrays import Size
from generator.choices import Choices
from generator.world import World


@dataclass(frozen=True)
class Term:
    """An integer expression, and limits on its value, both included."""

    text: str
    low: int
    high: int

    def plus(self, offset: int) -> "Term":
        text = f"{self.text} {'+' if offset > 0 else '-'} {abs(offset)}" if offset else self.text
        return Term(text, self.low + offset, self.high + offset)

    def fits(self, size: Size) -> bool:
        return self.low >= 0 and self.high < size.value


def constant(value: int) -> Term:
    return Term(str(value), value, value)


def exactly(size: Size) -> Term:
    return Term(size.text, size.value, size.value)


@dataclass(frozen=True)
class Loop:
    counter: Term
    header: str  # ends with an opening brace
    is_signed: bool


def header(choices: Choices, counter: str, first: Term, end: Term, is_signed: bool) -> str:
    """The three clauses, to visit some of first <= counter < end. The type goes before them."""
    i, last = counter, end.plus(-1)
    step = choices.weighted((88, 1), (5, 2), (4, 3), (2, 7), (1, 33))
    up, down = (f"{i}++", f"{i}--") if step == 1 else (f"{i} += {step}", f"{i} -= {step}")
    never_past = step == 1 and first.high <= end.low
    return choices.weighted(
        (24, f"{i} = {first.text}; {i} < {end.text}; {up}"),
        (4 * (last.low >= 0), f"{i} = {first.text}; {i} <= {last.text}; {up}"),
        (1, f"{i} = {first.text}; {end.text} > {i}; {i} = {i} + {step}"),
        (1 * never_past, f"{i} = {first.text}; {i} != {end.text}; ++{i}"),
        (4 * is_signed, f"{i} = {last.text}; {i} >= {first.text}; {down}"),
        (1, f"{i} = {end.text}; {i}-- > {first.text};"),
    )


def loop_between(choices: Choices, counter: str, first: Term, end: Term) -> Loop:
    may_be_unsigned = end.low >= 0
    name = choices.weighted(
        (30, "int"), (4, "long"), (4 * may_be_unsigned, "size_t"), (1 * may_be_unsigned, "unsigned")
    )
    is_signed = name in ("int", "long")
    clauses = header(choices, counter, first, end, is_signed)
    return Loop(
        Term(counter, first.low, max(first.low, end.high - 1)),
        f"for ({name} {clauses}) {{",
        is_signed,
    )


def loop_over(
    choices: Choices, counter: str, size: Size, margin: int = 0, outer: Sequence[Loop] = ()
) -> Loop:
    """Keeps `margin` elements clear at each end. May make a triangle with an outer loop."""
    first, end = constant(margin), exactly(size).plus(-margin)
    signed = [loop for loop in outer if loop.is_signed]
    corner = choices.among(signed).counter.plus(choices.between(0, 1)) if signed else None
    shape = choices.weighted((86, "box"), (7, "lower"), (7, "upper"))
    if corner and shape == "upper" and corner.low >= margin:
        first = corner
    elif corner and shape == "lower" and corner.high <= end.low:
        end = corner
    elif corner and shape == "lower":
        end = Term(f"MIN({corner.text}, {end.text})", min(corner.low, end.low), end.high)
    return loop_between(choices, counter, first, end)


def counting(counter: str, first: int, end: Term) -> Loop:
    """The plainest loop, for where the order or the completeness matters."""
    return Loop(
        Term(counter, first, max(first, end.high - 1)),
        f"for (int {counter} = {first}; {counter} < {end.text}; {counter}++) {{",
        True,
    )


def nest(loops: Sequence[Loop], body: Sequence[str]) -> list[str]:
    return [*(loop.header for loop in loops), *body, *["}"] * len(loops)]


def periodic(choices: Choices, index: Term, offset: int, size: Size) -> Term:
    i, n = index.text, size.text
    forms = [f"({i} + {offset}) % {n}" if offset >= 0 else f"({i} + {n} * 2 - {-offset}) % {n}"]
    if index.fits(size) and offset == -1:
        forms = [f"({i} + {n} - 1) % {n}", f"({i} == 0 ? {n} - 1 : {i} - 1)"]
    if index.fits(size) and offset == 1:
        forms.append(f"({i} + 1 < {n} ? {i} + 1 : 0)")
    return Term(choices.among(forms), 0, size.value - 1)


def subscript(choices: Choices, world: World, index: Term, other: Term, size: Size) -> Term:
    """A function of `index`, and perhaps of `other`, that lies within `size`."""
    i, last = index.text, size.value - 1
    offset = choices.pick(1, -1, 2, -2)
    shrink = max(2, index.high // size.value + 1)
    picks = world.indices.get(size) if index.fits(world.sizes[-1]) else None
    options = (
        (40, index),
        (30, index.plus(offset)),
        (3, Term(f"{size.text} - 1 - {i}", last - index.high, last - index.low)),
        (4, Term(f"2 * {i} + 1", 2 * index.low + 1, 2 * index.high + 1)),
        (3, Term(f"{i} / {shrink}", 0, index.high // shrink)),
        (4, Term(f"{i} + {other.text}", index.low + other.low, index.high + other.high)),
        (2, choices.pick(constant(0), Term(f"{size.text} / 2", 0, size.value // 2))),
        (3, periodic(choices, index, offset, size)),
        (1, Term(f"MIN({i} + 1, {size.text} - 1)", 0, last)),
        (3 * bool(picks), Term(picks.at([i]) if picks else "", 0, last)),
    )
    return choices.weighted(*(option for option in options if option[0] and option[1].fits(size)))
