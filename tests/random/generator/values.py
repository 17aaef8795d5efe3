"""Expressions. Each signed one carries a bound on its size, which is how overflow is avoided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from generator.arrays import SIGNED_LIMIT, Array, Kind, Type, grouped
from generator.choices import Choices
from generator.loops import Loop, Term, constant, subscript
from generator.world import World

INT_MAX = (1 << 31) - 1


@dataclass(frozen=True)
class Value:
    text: str
    kind: Kind
    bound: int = 0

    @property
    def operand(self) -> str:
        return grouped(self.text)


@dataclass(frozen=True)
class Scope:
    """What an expression may read."""

    world: World
    loops: Sequence[Loop] = ()
    arrays: Sequence[Array] = ()
    scalars: Sequence[Value] = ()

    def inside(self, loop: Loop) -> "Scope":
        return replace(self, loops=[*self.loops, loop])

    def knowing(self, scalar: Value) -> "Scope":
        return replace(self, scalars=[*self.scalars, scalar])


def stored(text: str, element: Type) -> Value:
    return Value(text, element.kind, element.bound)


def element_of(array: Array, subscripts: Sequence[Term]) -> Value:
    return stored(array.at([term.text for term in subscripts]), array.type)


def random_subscripts(choices: Choices, scope: Scope, array: Array) -> list[Term]:
    counters = [loop.counter for loop in scope.loops] or [constant(0)]
    if choices.chance(12):
        counters.reverse()
    start = choices.between(0, max(0, len(counters) - len(array.shape)))
    terms = []
    for dim, size in enumerate(array.shape, start):
        index, other = (counters[k % len(counters)] for k in (dim, dim + 1))
        terms.append(subscript(choices.fork(), scope.world, index, other, size))
    return terms


def real(value: Value) -> Value:
    if value.kind is Kind.COMPLEX:
        return Value(f"creal({value.text})", Kind.REAL)
    if value.kind is Kind.WRAPPING:
        value = within(value, 99)
    return value if value.kind is Kind.REAL else Value(f"{value.operand} * 0.03125", Kind.REAL)


def integer(value: Value) -> Value:
    if value.kind in (Kind.SIGNED, Kind.WRAPPING):
        return value
    return Value(f"whole({real(value).text})", Kind.SIGNED, SIGNED_LIMIT)


def within(value: Value, limit: int) -> Value:
    """A signed value of magnitude at most `limit`."""
    value = integer(value)
    if value.kind is Kind.WRAPPING:
        return Value(f"(int)({value.operand} % {limit + 1})", Kind.SIGNED, limit)
    if value.bound <= limit:
        return value
    return Value(f"{value.operand} % {limit + 1}", Kind.SIGNED, limit)


def wrapping(value: Value) -> Value:
    value = integer(value)
    return (
        value if value.kind is Kind.WRAPPING else Value(f"(unsigned){value.operand}", Kind.WRAPPING)
    )


def as_kind(value: Value, kind: Kind) -> Value:
    if kind is Kind.SIGNED:
        return within(value, INT_MAX if value.kind is Kind.SIGNED else SIGNED_LIMIT)
    if kind is Kind.COMPLEX and value.kind is Kind.COMPLEX:
        return value
    return wrapping(value) if kind is Kind.WRAPPING else real(value)


def storable(value: Value, element: Type) -> str:
    """Narrow types take any integer. Wide ones must keep to their bound."""
    if element.bound == SIGNED_LIMIT:
        return within(value, SIGNED_LIMIT).text
    return as_kind(value, element.kind).text


def combined(left: Value, operator: str, right: Value) -> Value:
    """For + - and *, on operands that as_kind has made alike."""
    if left.kind is not Kind.SIGNED:
        kind = Kind.COMPLEX if Kind.COMPLEX in (left.kind, right.kind) else left.kind
        return Value(f"{left.operand} {operator} {right.operand}", kind)
    bound = left.bound * right.bound if operator == "*" else left.bound + right.bound
    if bound > INT_MAX:
        return combined(within(left, 30010), operator, within(right, 30010))
    return Value(f"{left.operand} {operator} {right.operand}", Kind.SIGNED, bound)


def counter_value(loop: Loop) -> Value:
    text = loop.counter.text if loop.is_signed else f"(int){loop.counter.text}"
    return Value(text, Kind.SIGNED, loop.counter.high)


def literal(choices: Choices, kind: Kind) -> Value:
    if kind is Kind.COMPLEX:
        return Value(choices.pick("0.5", "0.25 - 0.5 * I"), Kind.COMPLEX)
    if kind is Kind.REAL:
        return Value(choices.pick("0.5", "0.3", "-0.7f", "1.1", "1e-1", "0.37f"), kind)
    if kind is Kind.WRAPPING:
        return Value(choices.pick("3u", "2654435761u", "0xfffffff1u", "11400714819ul"), kind)
    number = choices.pick(3, 1, -2, 7, 41)
    return Value(str(number), kind, abs(number))


def leaf(choices: Choices, scope: Scope, kind: Kind) -> Value:
    source = choices.weighted(
        (12 * bool(scope.arrays), "array"),
        (4 * bool(scope.scalars), "scalar"),
        (2 * bool(scope.loops), "counter"),
        (2, "literal"),
        (1, "global"),
    )
    if source == "array" and scope.arrays:
        array = choices.among(scope.arrays)
        return as_kind(element_of(array, random_subscripts(choices.fork(), scope, array)), kind)
    if source == "scalar":
        return as_kind(choices.among(scope.scalars), kind)
    if source == "counter":
        return as_kind(counter_value(choices.among(scope.loops)), kind)
    if source == "global":
        is_real = kind in (Kind.REAL, Kind.COMPLEX)
        return (
            Value("gain", Kind.REAL) if is_real else as_kind(Value("bias", Kind.SIGNED, 99), kind)
        )
    return literal(choices, kind)


def condition(choices: Choices, scope: Scope) -> str:
    kind = choices.pick(Kind.SIGNED, Kind.REAL)
    left, right = (expression(choices.fork(), scope, kind, 0).operand for _ in range(2))
    counter = counter_value(choices.among(scope.loops)).text if scope.loops else "bias"
    return choices.weighted(
        (4, f"{left} {choices.pick('>', '<=', '!=', '<')} {right}"),
        (2, f"{counter} % {choices.between(2, 5)} == 1"),
        (2, f"{counter} {choices.pick('>', '<', '==', '!=')} {choices.between(0, 12)}"),
        (1, f"{counter} > 2 {choices.pick('&&', '||')} {left} < {right}"),
    )


def real_function(choices: Choices, x: Value, y: Value) -> Value:
    a, b = x.operand, y.operand
    text = choices.pick(
        f"{a} / 3",
        f"-{a}",
        f"{a} / (1 + {b} * {b})",
        f"sqrt(fabs({a}) + 0.5)",
        f"fmax({a}, 0.25)",
        f"fmin({a}, fabs({b}) + 0.125)",
        f"round({a} * 2.5)",
        f"sin({a})",
        f"exp(-fabs({a}))",
        f"floor({a} * 4)",
        f"(float){a}",
        f"blend({a}, {b})",
        f"scaled({a})",
    )
    return Value(text, Kind.REAL)


def signed_function(choices: Choices, x: Value, y: Value) -> Value:
    a, b, divisor = x.operand, y.operand, choices.pick(3, 2, 8, -5)
    text, bound = choices.pick(
        (f"{a} / {divisor}", x.bound),
        (f"{a} % {divisor}", abs(divisor)),
        (f"-{a}", x.bound),
        (f"{a} & 255", 255),
        (f"{a} >> 2", x.bound),
        (f"{a} < {b}", 1),
        (f"{a} / (1 + ({b} & 7))", x.bound),
        (f"MIN({a}, {b})", max(x.bound, y.bound)),
        (f"abs((int){a})", x.bound),
        (f"(signed char){a}", 128),
        (f"halvings({a})", 32),
        (f"weights[{a} & 3]", 9),
    )
    return Value(text, Kind.SIGNED, bound)


def wrapping_function(choices: Choices, x: Value, y: Value) -> Value:
    a, b = x.operand, y.operand
    text = choices.pick(f"{a} ^ {b}", f"{a} >> 5", f"{a} << 9", f"~{a}", f"{a} / ({b} | 1)")
    return Value(text, Kind.WRAPPING)


FUNCTIONS = {
    Kind.REAL: real_function,
    Kind.SIGNED: signed_function,
    Kind.WRAPPING: wrapping_function,
}


def expression(choices: Choices, scope: Scope, kind: Kind, depth: int = 2) -> Value:
    form = choices.weighted((2, "leaf"), (4, "+"), (2, "-"), (2, "*"), (2, "call"), (1, "?"))
    if form == "leaf" or depth == 0:
        return leaf(choices.fork(), scope, kind)
    left, right = (expression(choices.fork(), scope, kind, depth - 1) for _ in range(2))
    if form == "call":
        return FUNCTIONS[kind](choices, left, right) if kind in FUNCTIONS else left
    if form == "?":
        text = f"{condition(choices.fork(), scope)} ? {left.operand} : {right.operand}"
        return Value(text, combined(left, "+", right).kind, max(left.bound, right.bound))
    return combined(left, form, right)
