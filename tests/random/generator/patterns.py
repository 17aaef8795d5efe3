"""Steps in the shapes that numerical programs have, which bpar treats specially."""

from collections.abc import Sequence
from dataclasses import replace

from generator.arrays import DOUBLE, INT, Array, Kind, Size
from generator.choices import Choices
from generator.loops import (
    Loop,
    Term,
    constant,
    counting,
    exactly,
    loop_between,
    loop_over,
    nest,
    periodic,
)
from generator.nests import loops_over, shown, sources, summand
from generator.values import (
    Scope,
    Value,
    as_kind,
    combined,
    element_of,
    expression,
    real,
    storable,
    within,
)
from generator.world import World


def mean(choices: Choices, values: Sequence[Value], kind: Kind) -> Value:
    total = as_kind(values[0], kind)
    for value in values[1:]:
        total = combined(total, choices.weighted((6, "+"), (1, "-")), as_kind(value, kind))
    return Value(f"{total.operand} / {len(values)}", total.kind, total.bound // len(values) + 1)


def random_offsets(choices: Choices, dims: int, radius: int) -> list[list[int]]:
    if choices.chance(50):
        steps = [0, *range(-radius, 0), *range(1, radius + 1)]
        return [[choices.among(steps) for _ in range(dims)] for _ in range(choices.between(2, 5))]
    star = [[step * (d == dim) for d in range(dims)] for dim in range(dims) for step in (-1, 1)]
    return [*star, [radius] + [0] * (dims - 1)]


def sweep(
    choices: Choices, world: World, target: Array, source: Array, extra: str = ""
) -> list[str]:
    """target = a mean of neighbours in source. `extra` may name them as $new and $old."""
    radius, wraps = choices.weighted((4, 1), (1, 2)), choices.chance(20)
    loops = [
        loop_over(choices.fork(), "ijk"[dim], size, 0 if wraps else radius)
        for dim, size in enumerate(target.shape)
    ]
    here = [loop.counter for loop in loops]

    def moved(index: Term, step: int, size: Size) -> Term:
        return periodic(choices, index, step, size) if wraps and step else index.plus(step)

    offsets = random_offsets(choices.fork(), len(here), radius)
    values = [element_of(source, list(map(moved, here, each, source.shape))) for each in offsets]
    if choices.chance(30):
        scope = Scope(world, loops, [world.families[target.shape][2]])
        values.append(expression(choices.fork(), scope, target.type.kind, 1))
    new, old = element_of(target, here), element_of(source, here)
    body = [f"{new.text} = {storable(mean(choices.fork(), values, new.kind), target.type)};"]
    extra = extra.replace("$new", real(new).operand).replace("$old", real(old).operand)
    return nest(loops, [*body, extra] if extra else body)


def between_steps(choices: Choices, array: Array) -> list[str]:
    middle = array.at([f"{size.text} / 2" for size in array.shape])
    return choices.weighted(
        (8, []),
        (1, [f"{middle} = t % 3;"]),
        (1, [f'if (t % 4 == 3) printf("step %lx\\n", bits({middle}));']),
        (1, ["gain = 0.25 + t * 0.01;"]),
    )


def walls(choices: Choices, array: Array) -> list[str]:
    """Sets the two ends of one dimension, each from its neighbour or from the far side."""
    dim = choices.between(0, len(array.shape) - 1)
    size = array.shape[dim]
    if len(array.shape) < 2 or size.value < 2:
        return []
    loops = [counting("ijk"[d], 0, exactly(each)) for d, each in enumerate(array.shape) if d != dim]
    here = [loop.counter.text for loop in loops]
    first, second, inner, last = (
        array.at([*here[:dim], index, *here[dim:]])
        for index in ("0", "1", f"{size.text} - 2", f"{size.text} - 1")
    )
    low, high = choices.pick((second, inner), (inner, second), (last, first))
    return nest(loops, [f"{first} = {low};", f"{last} = {high};"])


def time_loop(choices: Choices) -> Loop:
    return counting("t", 0, constant(choices.pick(2, 1, 3, 5, 8, 13, 27, 43)))


def stencil(choices: Choices, world: World) -> list[str]:
    first, second = world.families[world.random_shape(choices)][:2]
    old, new = replace(first, name="old"), replace(first, name="new")
    converges = choices.chance(20)
    extra = "change = fmax(change, fabs($new - $old));" if converges else ""
    body = ["double change = 0;"] if converges else []
    body += sweep(choices.fork(), world, new, old, extra)
    every = [counting("ijk"[dim], 0, exactly(size)) for dim, size in enumerate(first.shape)]
    here = [loop.counter.text for loop in every]
    body += choices.pick(
        [f"{first.pointer('swap')} = old;", "old = new;", "new = swap;"],
        nest(every, [f"{old.at(here)} = {new.at(here)};"]),
        sweep(choices.fork(), world, old, new),
    )
    body += walls(choices.fork(), old) if choices.chance(25) else []
    body += between_steps(choices, old)
    body += ["if (change < 0.05) break;"] if converges else []
    names = [f"{first.pointer('old')} = {first.name};", f"{first.pointer('new')} = {second.name};"]
    return [*names, *nest([time_loop(choices)], body)]


def window(choices: Choices, world: World) -> list[str]:
    """A filter, whose window is clamped, cut short or wrapped at the ends."""
    target, source = world.families[world.random_shape(choices, (1, 2))][:2]
    loops = [loop_over(choices.fork(), "ij"[dim], size) for dim, size in enumerate(target.shape)]
    here, size = [loop.counter.text for loop in loops], target.shape[-1].text
    first, end = choices.pick(("-6", "7"), ("0", "11"), (f"-{size} / 5", f"{size} / 5"), ("3", "2"))
    edge = choices.pick(
        f"at = at < 0 ? 0 : at >= {size} ? {size} - 1 : at;",
        f"if (at < 0 || at >= {size}) continue;",
        f"at = (at + 11 * {size}) % {size};",
    )
    value = real(Value(source.at([*here[:-1], "at"]), source.type.kind)).operand
    body = [
        "double sum = 0;",
        f"for (int h = {first}; h < {end}; h++) {{",
        f"long at = (long){here[-1]} {choices.pick('+', '-')} h;",
        edge,
        f"sum += {value} / (9 + h * h);",
        "}",
        f"{target.at(here)} = whole(sum) & 63;",
    ]
    return nest(loops, body)


def relaxation(choices: Choices, world: World) -> list[str]:
    """Gauss-Seidel: a stencil that reads what it has just written."""
    array = choices.among(world.families[world.random_shape(choices, (2, 3))][:3])
    body = [*sweep(choices.fork(), world, array, array), *between_steps(choices, array)]
    return nest([counting("t", 0, constant(choices.between(1, 4)))], body)


def wavefront(choices: Choices, world: World) -> list[str]:
    """Recurrences along rows, along columns, or both."""
    shape = world.random_shape(choices, (2,))
    table = choices.among(world.families[shape][:3])
    loops = [loop_over(choices.fork(), "ij"[dim], size, 1) for dim, size in enumerate(shape)]
    i, j = (loop.counter for loop in loops)
    scope = Scope(world, loops, sources(choices.fork(), world, shape, [table]))
    steps = choices.pick([(1, 0), (0, 1)], [(1, 0)], [(0, 1)], [(1, 1), (1, 0), (0, 1)], [(1, -1)])
    values = [element_of(table, [i.plus(-up), j.plus(-left)]) for up, left in steps]
    values.append(expression(choices.fork(), scope, table.type.kind, 1))
    value, place = mean(choices.fork(), values, table.type.kind), element_of(table, [i, j])
    body = [f"{place.text} = {storable(value, table.type)};"]
    tracks = choices.chance(30)
    body += [f"if ({real(place).text} > best) best = {real(place).text};"] if tracks else []
    lines = nest(loops[::-1] if choices.chance(25) else loops, body)
    return ["double best = 0;", *lines, shown("best", DOUBLE)] if tracks else lines


def factor(choices: Choices, world: World, axes: list[tuple[Size, Loop]], target: Array) -> Value:
    """An element of an array other than the target, with the axes in either order."""
    options = [
        (array, order)
        for order in (axes, axes[::-1])
        for array in world.data
        if array != target and array.shape == tuple(size for size, _ in order)
    ]
    array, order = choices.among(options)
    return as_kind(element_of(array, [loop.counter for _, loop in order]), target.type.kind)


def product(choices: Choices, world: World) -> list[str]:
    """Matrix times matrix or vector, in the usual loop orders."""
    n, m = world.n, world.m
    shape, depth = choices.pick(((n, n), m), ((n, m), n), ((n, n), n), ((n,), m), ((m,), n))
    target = choices.among(world.families[shape][:3])
    outer: list[Loop] = []
    for dim, size in enumerate(shape):
        outer.append(loop_over(choices.fork(), "ij"[dim], size, outer=outer))
    inner = loop_over(choices.fork(), "k", depth, outer=outer[:1])
    left = factor(choices, world, [(shape[0], outer[0]), (depth, inner)], target)
    right = factor(
        choices, world, [(depth, inner), *zip(shape[1:], outer[1:], strict=True)], target
    )
    term = summand(combined(left, "*", right), target.type, depth.value)
    place = element_of(target, [loop.counter for loop in outer])
    halved = f"{place.text} = {place.text} / 2;"
    start, add = choices.pick(f"{place.text} = 0;", halved), f"{place.text} += {term};"
    by_scalar = [f"{target.type.name} sum = 0;", *nest([inner], [f"sum += {term};"])]
    scale = " * 0.0625" if target.type.kind is Kind.REAL else ""
    by_rows = nest(outer[:1], [*nest(outer[1:], [start]), *nest([inner, *outer[1:]], [add])])
    return choices.pick(
        nest(outer, [*by_scalar, f"{place.text} = sum{scale};"]),
        nest(outer, [start, *nest([inner], [add])]),
        by_rows,
        [*nest(outer, [start]), *nest([outer[0], inner, *outer[1:]], [add])],
    )


def elimination(choices: Choices, world: World) -> list[str]:
    """Every step reads a pivot's row and column: LU and shortest paths."""
    a = choices.among(world.families[world.n, world.n][:3])
    pivots, end = counting("k", 0, exactly(world.n)), exactly(world.n)
    k, kind = pivots.counter, a.type.kind
    first = choices.pick(k.plus(1), constant(0), k)
    rows, columns = (loop_between(choices.fork(), name, first, end) for name in "ij")
    i, j = rows.counter, columns.counter
    here, left, above = (as_kind(element_of(a, at), kind) for at in ([i, j], [i, k], [k, j]))
    if kind is not Kind.COMPLEX and choices.chance(40):
        via = storable(combined(left, "+", above), a.type)
        return nest([pivots, rows, columns], [f"if ({via} < {here.text}) {here.text} = {via};"])
    damped = Value(f"blend({real(left).text}, {real(element_of(a, [k, k])).text}) / 64", Kind.REAL)
    ratio = left if kind in (Kind.SIGNED, Kind.WRAPPING) else damped
    change = combined(here, "-", combined(replace(ratio, text="ratio"), "*", above))
    row = [f"{a.type.name} ratio = {ratio.text};"]
    row += nest([columns], [f"{here.text} = {storable(change, a.type)};"])
    skip = ["if ((int)i == k) continue;"] if choices.chance(30) else []
    return nest([pivots, rows], [*skip, *row])


def histogram(choices: Choices, world: World) -> list[str]:
    shape = world.random_shape(choices)
    loops, _ = loops_over(choices.fork(), shape)
    scope = Scope(world, loops, sources(choices.fork(), world, shape, []))
    element = choices.pick("int", "long", "unsigned", "unsigned char", "double")
    bins = choices.pick(16, 5, 256)
    key, weight = (expression(choices.fork(), scope, Kind.SIGNED, 1) for _ in range(2))
    place = choices.pick(f"counts[(unsigned){key.operand} % {bins}]", f"counts[{key.operand} & 3]")
    change = choices.pick("++", f" += {within(weight, 99).text}", "--")
    report = f'for (int i = 0; i < {bins}; i++) printf("%ld ", (long)counts[i] * (i + 1));'
    return [f"{element} counts[{bins}] = {{1}};", *nest(loops, [f"{place}{change};"]), report]


def sparse_rows(choices: Choices, world: World) -> list[str]:
    """Rows whose ends, and whose columns, are read from arrays."""
    [size] = shape = world.random_shape(choices, (1,))
    vector, target, weights = world.families[shape][:3]
    picks = world.indices[size].name
    rows = loop_over(choices.fork(), "i", size)
    k, column = Term("k", 0, size.value - 1), Term(f"{picks}[k]", 0, size.value - 1)
    x, w = (
        as_kind(element_of(*at), target.type.kind) for at in ((vector, [column]), (weights, [k]))
    )
    entries = f"for (int k = {picks}[i]; k < MIN({picks}[i] + 5, {size.text}); k++)"
    add = f"{entries} sum += {summand(combined(w, '*', x), target.type, 5)};"
    return nest([rows], [f"{target.type.name} sum = 0;", add, f"{target.at(['i'])} = sum;"])


def search(choices: Choices, world: World) -> list[str]:
    """A loop that stores until it finds something, and so must stop there."""
    shape = world.random_shape(choices, (1,))
    source, target = world.families[shape][:2]
    loop = loop_over(choices.fork(), "i", shape[0])
    value = element_of(source, [loop.counter])
    leave = f"if ({within(value, 96).text} == 7) {{ found = i; break; }}"
    body = [leave, f"{target.at(['i'])} = {value.text};"]
    return ["int found = -1;", *nest([loop], body), shown("found", INT)]
