"""Steps that are nests with a random body: maps and reductions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from generator.arrays import (
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SIGNED_LIMIT,
    UNSIGNED,
    UNSIGNED_LONG,
    Array,
    Kind,
    Shape,
    Size,
    Type,
)
from generator.choices import Choices
from generator.loops import Loop, Term, constant, counting, loop_over, nest, subscript
from generator.values import (
    Scope,
    Value,
    as_kind,
    condition,
    counter_value,
    element_of,
    expression,
    storable,
    stored,
    within,
)
from generator.world import World


def shown(name: str, element: Type) -> str:
    if element.kind in (Kind.REAL, Kind.COMPLEX):
        return f'printf("{name} %lx\\n", bits({name}));'
    return f'printf("{name} %ld\\n", (long){name});'


def loops_over(choices: Choices, shape: Shape) -> tuple[list[Loop], list[Term]]:
    """The loops from the outside in, and the counter of each dimension."""
    order = list(range(len(shape)))
    if choices.chance(15):
        order.reverse()
    margin = choices.weighted((5, 0), (4, 1), (2, 2))
    loops: list[Loop] = []
    for dim in order:
        loops.append(loop_over(choices.fork(), "ijk"[dim], shape[dim], margin, loops))
    return loops, [loops[order.index(dim)].counter for dim in range(len(shape))]


def sources(choices: Choices, world: World, shape: Shape, written: Sequence[Array]) -> list[Array]:
    """Mostly arrays that the nest leaves alone, so that most nests can be distributed."""
    arrays = [choices.among(world.families[shape]) for _ in range(3)]
    arrays += [world.random_array(choices.fork()) for _ in range(choices.between(0, 2))]
    return arrays if choices.chance(8) else [array for array in arrays if array not in written]


def summand(value: Value, element: Type, count: int) -> str:
    """A term of which `count` can be added to half the type's bound."""
    if element.kind is Kind.SIGNED:
        return within(value, SIGNED_LIMIT // 2 // max(1, count)).text
    return as_kind(value, element.kind).text


# ---- What an iteration works out for itself, before it stores anything ----

Preparation = tuple[list[str], Value]


def temporary(choices: Choices, scope: Scope, name: str) -> Preparation:
    element = scope.world.random_type(choices)
    value = storable(expression(choices.fork(), scope, element.kind), element)
    return [f"{element.name} {name} = {value};"], stored(name, element)


def inner_sum(choices: Choices, scope: Scope, name: str) -> Preparation:
    element = choices.pick(DOUBLE, FLOAT, INT, UNSIGNED)
    size = choices.pick(scope.world.m, scope.world.n, Size("3", 3))
    if len(scope.loops) > 2:
        size = Size("5", 5)
    loop = loop_over(choices.fork(), "h", size, outer=scope.loops)
    term = summand(
        expression(choices.fork(), scope.inside(loop), element.kind), element, size.value
    )
    lines = [f"{element.name} {name} = 0;", *nest([loop], [f"{name} += {term};"])]
    return lines, stored(name, element)


def escape_count(choices: Choices, scope: Scope, name: str) -> Preparation:
    start, z = expression(choices.fork(), scope, Kind.REAL, 1).text, f"{name}_z"
    advance = f"{z} = {z} * {z} * 0.9 + 0.3;"
    loop = choices.pick(
        [f"while ({name} < 20 && {z} < 4) {{", advance, f"{name}++;", "}"],
        [f"for (; {name} < 20; {name}++) {{", f"if ({z} > 4) break;", advance, "}"],
    )
    return [f"double {z} = {start};", f"int {name} = 0;", *loop], Value(name, Kind.SIGNED, 20)


def scratch_array(choices: Choices, scope: Scope, name: str) -> Preparation:
    """Uses the step's `scratch`, or an array of the iteration's own."""
    loop = counting("h", 0, constant(4))
    value = expression(choices.fork(), scope.inside(loop), Kind.REAL, 1).text
    array = choices.pick("scratch", name)
    lines = [] if array == "scratch" else [f"double {name}[4];"]
    lines += nest([loop], [f"{array}[h] = {value};"])
    return lines, Value(f"{array}[0] - {array}[3] * {array}[2]", Kind.REAL)


def prepare(choices: Choices, scope: Scope, name: str) -> tuple[list[str], Scope]:
    if not choices.chance(30):
        return [], scope
    forms: list[tuple[float, Callable[[Choices, Scope, str], Preparation]]]
    forms = [(5, temporary), (4, inner_sum), (1, escape_count), (1, scratch_array)]
    lines, value = choices.weighted(*forms)(choices.fork(), scope, name)
    return lines, scope.knowing(value)


# ---- Maps ----


def assignment(choices: Choices, scope: Scope, target: Array, counters: Sequence[Term]) -> str:
    subscripts = list(counters)
    if choices.chance(12) or not subscripts[0].fits(target.shape[0]):
        subscripts[0] = subscript(choices, scope.world, counters[0], counters[-1], target.shape[0])
    place = element_of(target, subscripts)
    value = expression(choices.fork(), scope.knowing(place), target.type.kind)
    may_grow = target.type.kind is not Kind.SIGNED
    operator = choices.weighted((6, "="), (2 * may_grow, "+="), (1 * may_grow, "-="))
    return f"{place.text} {operator} {storable(value, target.type)};"


def guarded(choices: Choices, scope: Scope, make: Callable[[Choices], str]) -> list[str]:
    form = choices.weighted((16, "always"), (2, "if"), (2, "else"), (1, "continue"), (1, "switch"))
    test, first, second = (
        condition(choices.fork(), scope),
        make(choices.fork()),
        make(choices.fork()),
    )
    selector = f"switch ({counter_value(scope.loops[-1]).text} % 3) {{"
    return {
        "always": [first],
        "if": [f"if ({test}) {first}"],
        "else": [f"if ({test}) {first}", f"else {second}"],
        "continue": [f"if ({test}) continue;", first],
        "switch": [selector, f"case 0: {first} break;", f"case 2: {second}", "}"],
    }[form]


def store(choices: Choices, scope: Scope, target: Array, counters: Sequence[Term]) -> list[str]:
    return guarded(choices, scope, lambda each: assignment(each, scope, target, counters))


def prepared_nest(
    choices: Choices, scope: Scope, loops: Sequence[Loop], body: Callable[[Scope], list[str]]
) -> list[str]:
    """Any level may work something out first, which makes the nest imperfect."""
    if not loops:
        return body(scope)
    name = f"t{len(scope.loops)}"
    lines, inner = prepare(choices.fork(), scope.inside(loops[0]), name)
    return nest(loops[:1], [*lines, *prepared_nest(choices, inner, loops[1:], body)])


def with_scratch(choices: Choices, lines: list[str]) -> list[str]:
    if not any("scratch[" in line for line in lines):
        return lines
    after = [shown("scratch[1]", DOUBLE)] if choices.chance(50) else []
    return ["double scratch[4] = {0};", *lines, *after]


def with_outer_counter(choices: Choices, lines: list[str]) -> list[str]:
    """Sometimes declares the first loop's counter before it, and prints it after."""
    if not choices.chance(10):
        return lines
    element, counter, rest = lines[0].removeprefix("for (").split(" ", 2)
    return [f"{element} {counter};", f"for ({counter} {rest}", *lines[1:], shown(counter, INT)]


def map_nest(choices: Choices, world: World) -> list[str]:
    shape = world.random_shape(choices)
    family = [array for array in world.families[shape] if array.shape[1:] == shape[1:]]
    targets = [choices.among(family) for _ in range(choices.weighted((6, 1), (3, 2), (1, 3)))]
    loops, counters = loops_over(choices.fork(), shape)
    scope = Scope(world, arrays=sources(choices.fork(), world, shape, targets))
    stores = [choices.fork() for _ in targets]

    def body(inner: Scope) -> list[str]:
        pairs = zip(stores, targets, strict=True)
        return [line for each, target in pairs for line in store(each, inner, target, counters)]

    lines = prepared_nest(choices.fork(), scope, loops, body)
    return with_scratch(choices, with_outer_counter(choices, lines))


# ---- Reductions ----


@dataclass(frozen=True)
class Reduction:
    """In `update`, $s is the scalar, $v the term, $w the place of the best term, $i a counter."""

    type: Type
    start: str
    update: str


REDUCTIONS = (
    Reduction(LONG, "0", "$s += $v;"),
    Reduction(LONG, "5", "$s = $s - $v;"),
    Reduction(DOUBLE, "0", "$s += $v;"),
    Reduction(DOUBLE, "0.1", "$s = $v + $s;"),
    Reduction(FLOAT, "0", "$s += $v;"),
    Reduction(Type("long double", Kind.REAL), "0", "$s -= $v;"),
    Reduction(DOUBLE, "1", "$s *= 1 + 1e-4 * sin($v);"),
    Reduction(UNSIGNED, "1", "$s *= $v | 1;"),
    Reduction(UNSIGNED_LONG, "7", "$s += $v;"),
    Reduction(UNSIGNED, "0", "$s ^= $v;"),
    Reduction(UNSIGNED, "0", "$s |= 1u << $v % 32;"),
    Reduction(UNSIGNED, "~0u", "$s &= ~(1u << $v % 32);"),
    Reduction(Type("unsigned char", Kind.SIGNED, 256), "0", "$s += $v;"),
    Reduction(INT, "0", "if ($v > 1) $s++;"),
    Reduction(INT, "0", "if ($v % 97 == 5) $s = 1;"),
    Reduction(INT, "1", "$s = $s && $v != 12;"),
    Reduction(INT, "0", "$s = $s || $v == 12;"),
    Reduction(INT, "9999", "$s = MIN($s, $v);"),
    Reduction(INT, "-9999", "if ($v > $s) $s = $v;"),
    Reduction(DOUBLE, "0", "$s = fmax($s, fabs($v));"),
    Reduction(DOUBLE, "-1", "$s = fmax($s, sqrt($v) + $v * $v);"),
    Reduction(DOUBLE, "1e300", "if ($v < $s) $s = $v;"),
    Reduction(FLOAT, "-1e30f", "$s = $s > $v ? $s : $v;"),
    Reduction(DOUBLE, "0", "if (sqrt($v) >= $s) $s = sqrt($v);"),
    Reduction(DOUBLE, "-1e300", "if ($v > $s) { $s = $v; $w = $i; }"),
    Reduction(INT, "9999", "if ($v % 5 <= $s) { $w = $i; $s = $v % 5; }"),
    Reduction(DOUBLE, "2", "$s = $v;"),
    Reduction(INT, "-1", "if ($v % 4 == 1) $s = $i;"),
    Reduction(INT, "-1", "if ($s < 0 && $v % 9 == 2) $s = $i;"),
    Reduction(UNSIGNED, "0", "$s = $s * 31 + $v;"),
)


def update(choices: Choices, scope: Scope, reduction: Reduction, name: str) -> str:
    value = expression(choices.fork(), scope, reduction.type.kind, 1)
    term = within(value, SIGNED_LIMIT) if value.kind is Kind.SIGNED else value
    counter = counter_value(choices.among(scope.loops))
    words = {"$s": name, "$w": "where", "$v": term.operand, "$i": counter.text}
    text = reduction.update
    for mark, word in words.items():
        text = text.replace(mark, word)
    return f"if ({condition(choices.fork(), scope)}) {{ {text} }}" if choices.chance(15) else text


def reduction_nest(choices: Choices, world: World) -> list[str]:
    shape = world.random_shape(choices)
    loops, counters = loops_over(choices.fork(), shape)
    targets = [world.families[shape][1]] if choices.chance(25) else []
    scope = Scope(world, arrays=sources(choices.fork(), world, shape, targets))
    names = [choices.weighted((8, "s0"), (1, "cell[1]"), (1, "totals.sum")), "s1", "s2"]
    names = names[: choices.weighted((6, 1), (3, 2), (1, 3))]
    chosen = [(name, choices.among(REDUCTIONS), choices.fork()) for name in names]
    storing = choices.fork()

    def body(inner: Scope) -> list[str]:
        stores = [line for target in targets for line in store(storing, inner, target, counters)]
        return [*stores, *(update(each, inner, form, name) for name, form, each in chosen)]

    lines = with_scratch(choices, prepared_nest(choices.fork(), scope, loops, body))
    results = [(name, form) for name, form, _ in chosen]
    if any("where" in line for line in lines):
        results.append(("where", replace(REDUCTIONS[0], start="-1")))
    starts = [accumulator(name, form) for name, form in results]
    return [*starts, *lines, *(shown(name, form.type) for name, form in results)]


def accumulator(name: str, reduction: Reduction) -> str:
    element, start = reduction.type.name, reduction.start
    return {
        "cell[1]": f"{element} cell[2] = {{0, {start}}};",
        "totals.sum": f"struct {{ int unused; {element} sum; }} totals = {{0, {start}}};",
    }.get(name, f"{element} {name} = {start};")
