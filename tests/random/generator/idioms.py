"""Steps from textbooks, over random types and storage, with random variations.

In the texts, A{i, j} is an element as a real number, `A{i, j} := x;` stores one, <a|b> is either
alternative, OR is ||, and ~ is a random term in the counter i. Every text is valid for sizes from
1 up.
"""

import re

from generator.arrays import DOUBLE, Array, Kind
from generator.choices import Choices
from generator.loops import counting, exactly
from generator.nests import shown
from generator.values import Scope, Value, expression, real, storable, stored
from generator.world import World

# The letters name the arrays of a shape.
LETTERS = {"ABC": "n m", "STU": "n n", "xyz": "n", "uvw": "m", "efg": "length"}

INDUCTIONS = (
    """int k = <0|1>;
    for (int i = 0; i < (length - 1) / 2; i++) {
    <e{k} := f{i};|f{i} := e{k} + 1;>
    k += <2|1>;
    }
    total = k;""",
    """int k = 0;
    for (int i = 0; i < MIN(n, length / m); i++) {
    for (int j = 0; j < m; <j++, k++|k++, j++>) <e{k} := A{i, j} + ~;|A{i, j} := e{k};>
    }
    total = k;""",
    """int k = length, i = 0;
    while (<i != length|k>) {
    k--;
    e{k} := f{i} * 0.5;
    i++;
    }
    total = i + k;""",
    """int before = length - 1;
    for (int i = 0; i < length; i++) {
    e{i} := f{i} - f{before};
    before = i;
    }""",
)

BOUNDARIES = (
    """for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
    double s = A{i, j};
    if (i > 0) s += A{i - 1, j};
    if (j + 1 < m) s += A{i, j + 1};
    if (j != 0) s -= A{i, j - 1};
    <|if (i == 0 OR j == m - 1) s = ~;>
    <B|A>{i, j} := s / 4;
    }
    }""",
    """static const int down[4] = {0, 1, <0|2>, -1}, right[4] = {1, 0, -1, <0|-1>};
    for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
    double s = 0;
    for (int h = 0; h < 4; h++) {
    int row = i + down[h], column = j + right[h];
    <row = (row + n) % n;|if (row < 0 OR n <= row) continue;|row = row < 0 ? 0 : MIN(row, n - 1);>
    <column = (column + m) % m;|if (column < 0) column += m; else if (m <= column) column -= m;>
    s += weights[h] * A{row, column};
    }
    B{i, j} := s / 16;
    }
    }""",
    """for (int t = 0; t < <3|1|9>; t++) {
    for (int j = 0; j < m; j++) A{0, j} := <t|A{n - 1, j}>;
    for (int i = 1; i < n; i++) {
    for (int j = 0; j < m; j++) A{i, j} := A{i, j} - 0.5 * (B{i, j} - B{i - 1, j});
    }
    for (int i = 0; i < n - 1; i++) {
    <|B{i, 0} := B{i, m - 1};>
    for (int j = 1; j < m; j++) B{i, j} := B{i, j} - 0.4 * (A{i + 1, j} - A{i, j - 1});
    }
    }""",
    """for (int t = 0; t < <4|1|7>; t++) {
    for (int i = 1; i < n - 1; i++) {
    for (int j = 1 + (i + t) % 2; j < m - 1; j += 2)
    A{i, j} := 0.25 * (A{i - 1, j} + A{i + 1, j} + A{i, j - 1} + A{i, j + 1});
    }
    }""",
)

TRIANGLES = (
    """for (int i = 0; i < n; i++) {
    x{i} := y{i};
    for (int j = 0; j < i; j++) x{i} := x{i} - S{<i, j|j, i>} * x{j} / n;
    x{i} := x{i} / (2 + fabs(S{i, i}));
    }""",
    """for (int i = n - 1; i >= 0; i--) {
    double s = y{i};
    for (int j = i + 1; j < n; j++) s -= S{i, j} * x{j} / n;
    x{i} := s / 2;
    }""",
    """for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
    for (int k = 0; k < j; k++) S{i, j} := S{i, j} - S{i, k} * S{<k, j|j, k>} / 64;
    S{i, j} := S{i, j} / (2 + fabs(S{j, j}));
    }
    for (int j = i; j < <n|i + 1>; j++) {
    for (int k = 0; k < i; k++) S{i, j} := S{i, j} - S{i, k} * S{<k, j|j, k>} / 64;
    }
    }""",
    """for (int i = 0; i < n; i++) {
    for (int j = <i|i + 1|0>; j < n; j++) {
    S{i, j} := 0;
    for (int k = 0; k < m; k++) S{i, j} := S{i, j} + A{i, k} * <A|B>{j, k};
    S{j, i} := S{i, j};
    }
    }""",
    """for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
    for (int k = i + 1; k < n; k++) A{i, j} := A{i, j} + S{k, i} * A{k, j} / n;
    A{i, j} := A{i, j} * 0.5;
    }
    }""",
    """for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++) {
    for (int k = i + 1; k < j; k++) S{i, j} := MIN(S{i, j}, S{i, k} + S{k + <1|0>, j} + 0.5);
    }
    }""",
    """for (int k = 0; k < MIN(m, 12); k++) {
    total = 0;
    for (int i = 0; i < n; i++) total += A{i, k} * A{i, k};
    for (int i = 0; i < n; i++) B{i, k} := A{i, k} / sqrt(total + 1);
    for (int j = k + 1; j < m; j++) {
    u{j} := 0;
    for (int i = 0; i < n; i++) u{j} := u{j} + B{i, k} * A{i, j};
    for (int i = 0; i < n; i++) A{i, j} := A{i, j} - B{i, k} * u{j};
    }
    }""",
)

SWEEPS = (
    """for (int i = 0; i < n; i++) {
    <x{i} := 0;|>
    for (int j = 0; j < m; j++) x{i} := x{i} + A{i, j} * v{j};
    for (int j = 0; j < m; j++) u{j} := u{j} + A{i, j} * <x|y>{i} / 16;
    }""",
    """for (int i = 0; i < n; i++) {
    <u{0} := ~;|>
    for (int j = 1; j < m; j++) u{j} := (A{i, j} - u{j - 1}) / 3;
    for (int j = m - 2; j >= 0; j--) B{i, j} := u{j} - 0.5 * B{i, j + 1};
    }""",
    """for (int j = 0; j < m; j++) {
    double last = 0, older = <0|u{j}>;
    for (int i = <0; i < n; i++|n - 1; 0 <= i; --i>) {
    B{i, j} := 0.5 * A{i, j} + 0.3 * last - 0.1 * older;
    older = last;
    last = <B|A>{i, j};
    }
    <|total = last;>
    }""",
    """for (int i = 0; i < n; i++) {
    double force = 0, near = 9;
    for (int j = <0|i + 1>; j < n; j++) {
    <|if (i == j) continue;>
    double d = x{j} - x{i}, far = sqrt(d * d + <0.1|y{j}>);
    <|if (1.5 < far) continue;>
    force += d / far;
    <|if (far < near) near = far;|z{j} := z{j} - d;|total += far;>
    }
    z{i} := <force + near|z{i} + force>;
    }""",
    """for (int i = 0; i < length / 2; i++) {
    double re = f{2 * i}, im = f{2 * i + 1};
    e{2 * i} := re * g{2 * i} - im * g{2 * i + 1};
    e{2 * i + 1} := re * g{2 * i + 1} + im * g{2 * i};
    }""",
    """for (int i = 0; i < n; i++) {
    int best = 0;
    for (int j = 1; j < m; j++) if (A{i, <j|0>} < A{i, best}) best = j;
    <x{i} := best;|u{best} := u{best} + 1;|B{i, best} := ~;>
    }""",
)

TEXTS = (*INDUCTIONS, *BOUNDARIES, *TRIANGLES, *SWEEPS)


def arrays_by_letter(world: World) -> dict[str, Array]:
    sizes = {size.text: size for size in world.sizes}
    return {
        letter: array
        for letters, shape in LETTERS.items()
        for letter, array in zip(
            letters, world.families[tuple(sizes[name] for name in shape.split())], strict=False
        )
    }


def idiom(choices: Choices, world: World) -> list[str]:
    return filled_in(choices, world, choices.among(TEXTS))


def filled_in(choices: Choices, world: World, text: str) -> list[str]:
    arrays = arrays_by_letter(world)
    scope = Scope(world, [counting("i", 0, exactly(world.n))], [arrays["C"], arrays["z"]])

    def place(match: re.Match[str]) -> Value:
        array = arrays[match[1]]
        return stored(array.at(match[2].split(", ")), array.type)

    def store(match: re.Match[str]) -> str:
        value = storable(Value(match[3], Kind.REAL), arrays[match[1]].type)
        return f"{place(match).text} = {value};"

    text = re.sub(r"<(?![ =])(.*?)>", lambda match: choices.among(match[1].split("|")), text)
    text = text.replace(" OR ", " || ")
    text = re.sub(r"(\w)\{([^}]*)\} := ([^;]*);", store, text)
    text = re.sub(r"(\w)\{([^}]*)\}", lambda match: real(place(match)).operand, text)
    text = re.sub("~", lambda _: expression(choices.fork(), scope, Kind.REAL, 1).operand, text)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return ["double total = 0;", *lines, shown("total", DOUBLE)] if "total" in text else lines
