"""Puts steps together as a whole program, in one file or two."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from generator import idioms, nests, particles, patterns, private, serial
from generator.arrays import NAMELESS, Array, Kind, Storage
from generator.choices import Choices
from generator.loops import counting, exactly, nest
from generator.world import World

MOST_STEPS = 10

Step = Callable[[Choices, World], list[str]]
STEPS: Sequence[tuple[float, Step]] = (
    (28, nests.map_nest),
    (16, nests.reduction_nest),
    (24, idioms.idiom),
    (12, private.private_state),
    (10, patterns.stencil),
    (8, private.sequence),
    (6, private.in_place),
    (5, private.handover),
    (8, patterns.product),
    (5, patterns.wavefront),
    (4, particles.pairs),
    (2, particles.points),
    (3, patterns.window),
    (3, patterns.relaxation),
    (3, patterns.elimination),
    (3, patterns.histogram),
    (2, patterns.sparse_rows),
    (1, patterns.search),
    (9, serial.element_edit),
    (2, serial.index_edit),
    (4, serial.library_call),
    (2, serial.row_swap),
    (2, serial.short_life),
    (4, serial.serial_sweep),
    (2, serial.new_row),
)

INCLUDES = ["#include <math.h>", "#include <stdio.h>", "#include <stdlib.h>", "#include <string.h>"]

# Each goes into the files that name it, and may name those before it.
HELPERS = {
    "MIN": "#define MIN(a, b) ((a) < (b) ? (a) : (b))",
    "weights": "static const int weights[4] = {3, -1, 9, 4};",
    "whole": "static int whole(double x) { return x > -99 && x < 99 ? (int)(x * 100) : 7; }",
    "blend": "static double blend(double x, double y) { return x / (1 + fabs(x) + fabs(y)); }",
    "scaled": "static double scaled(double x) { return x * gain + bias * 0.01; }",
    "halvings": "static int halvings(long x) { int k = 0; for (; x; x /= 2) k++; return k; }",
    "by_value": "static int by_value(const void *x, const void *y)"
    " { return *(const int *)x - *(const int *)y; }",
    # The sign and payload of a NaN depend on the order of operands, which a compiler may change.
    "bits": """static unsigned long bits(long double x)
{
double parts[2] = {x, x - (double)x};
unsigned long words[2];
memcpy(words, parts, sizeof words);
return isfinite(parts[0]) ? words[0] + 3 * words[1] : 1 + (x > 0);
}""",
    **private.HELPERS,
}
GLOBALS = {"gain": "double gain = 0.75", "bias": "int bias = 5"}


def words_of(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", " ".join(lines)))


def distinct(arrays: Iterable[Array]) -> list[Array]:
    """The members of an array of structs share a name, and need one declaration."""
    return list({array.name: array for array in arrays}.values())


def struct(name: str, members: str) -> str:
    if name.endswith(NAMELESS):
        return f"typedef struct {{ {members} }} *{name};"
    return f"struct {name} {{ {members} }};"


def indented(lines: Iterable[str]) -> str:
    text, depth = "", 0
    for line in "\n".join(lines).splitlines():
        depth -= line.startswith("}")
        text += f"{'    ' * depth}{line}\n" if line else "\n"
        depth += line.endswith("{")
    return text


def for_each_element(array: Array, body: Callable[[str], str]) -> list[str]:
    loops = [counting("ijk"[dim], 0, exactly(size)) for dim, size in enumerate(array.shape)]
    return nest(loops, [body(array.at([loop.counter.text for loop in loops]))])


def filling(choices: Choices, array: Array) -> list[str]:
    if array.name.startswith("pick_"):
        size = array.name.removeprefix("pick_")
        index = choices.pick(f"(i * 7 + 3) % {size}", f"i % {size}", f"rand() % {size}")
        return for_each_element(array, lambda place: f"{place} = {index};")
    if array.start:
        return []
    starts_as_zero = array.is_fixed or (array.padding and array.storage is not Storage.STACK)
    terms = [f"{c} * {choices.pick(7, 3, 13, 29)}" for c in "ijk"[: len(array.shape)]]
    formula = f"({' + '.join(terms)} + {choices.between(0, 9)})"
    number = choices.weighted((12, formula), (3, "rand()"), (1 * starts_as_zero, ""))
    value = {
        Kind.SIGNED: f"{number} % 101 - 30",
        Kind.WRAPPING: f"{number} * 2654435761u",
        Kind.REAL: f"{number} % 101 / 67.0 - 0.4",
        Kind.COMPLEX: f"{number} % 101 / 67.0 * (1 - 0.3 * I)",
    }[array.type.kind]
    return for_each_element(array, lambda place: f"{place} = {value};") if number else []


def checksum(array: Array) -> list[str]:
    template = {Kind.REAL: "bits($)", Kind.COMPLEX: "bits(creal($)) + 5 * bits(cimag($))"}
    term = template.get(array.type.kind, "$")
    lines = for_each_element(array, lambda at: f"hash = hash * 31 + {term.replace('$', at)};")
    report = f'printf("{array.name}{array.member} %lx\\n", hash);'
    return ["{", "unsigned long hash = 0;", *lines, report, "}"]


def three_times(choices: Choices, body: list[str]) -> list[str]:
    counting_up = "for (int again = 0; again < 3; again++) {"
    return choices.pick(
        [counting_up, *body, "}"],
        [counting_up, "if (again == 1) continue;", *body, "}"],
        ["for (int again = 0;; again++) {", *body, "if (again == 2) break;", "}"],
        ["{", "int again = 3;", "while (again--) {", *body, "}", "}"],
        ["{", "int again = 3;", "do {", *body, "} while (--again);", "}"],
    )


@dataclass(frozen=True)
class Sources:
    main: str
    library: str  # empty if the program is one file
    arrays: tuple[Array, ...]


class Writer:
    def __init__(self, choices: Choices) -> None:
        self.world = World(choices.fork())
        self.size_style = choices.pick("argument", "macro", "constant")
        self.has_library = choices.chance(25)
        self.functions: list[str] = []
        self.library: list[str] = []
        self.steps: list[list[str]] = []
        self.named: set[str] = set()

    def parameters(self, choices: Choices, body: list[str], is_local: bool) -> dict[str, str]:
        words = words_of(body)
        arrays = [array for array in distinct(self.world.arrays) if array.name in words]
        may_overlap = any(array.start for array in arrays)
        if is_local and choices.chance(50):
            arrays = [a for a in arrays if a.storage is not Storage.GLOBAL or a.start]
        qualifier = "restrict " if not may_overlap and choices.chance(15) else ""
        pointers = {array.name: array.pointer(array.name, qualifier) for array in arrays}
        words |= words_of(pointers.values())
        sizes = [] if self.size_style == "macro" else [size.text for size in self.world.sizes]
        return {name: f"int {name}" for name in sizes if name in words} | pointers

    def as_call(self, choices: Choices, name: str, body: list[str]) -> list[str]:
        is_local = not (self.has_library and choices.chance(60))
        parameters = self.parameters(choices, body, is_local)
        head = f"void {name}({', '.join(parameters.values()) or 'void'})"
        if is_local:
            self.functions += [f"static {head}", "{", *body, "}", ""]
        else:
            self.functions += [f"{head};", ""]
            self.library += [head, "{", *body, "}", ""]
        return [f"{name}({', '.join(parameters)});"]

    def add_step(self, choices: Choices, name: str) -> None:
        body = choices.weighted(*STEPS)(choices.fork(), self.world)
        self.named |= words_of(body)
        in_function = choices.chance(45)
        self.steps.append(self.as_call(choices, name, body) if in_function else ["{", *body, "}"])
        if choices.chance(15):
            count = choices.between(1, 3)
            repeated = [line for step in self.steps[-count:] for line in step]
            self.steps[-count:] = [three_times(choices.fork(), repeated)]

    def arrays_in_use(self) -> list[Array]:
        starts = words_of(array.start for array in self.world.arrays if array.name in self.named)
        return [array for array in self.world.arrays if array.name in self.named | starts]

    def main(self, choices: Choices) -> list[str]:
        fills = {array: choices.fork() for array in self.world.arrays}
        printed = {array for array in self.world.data if choices.chance(97) and not array.start}
        arrays = self.arrays_in_use()
        shared = [a for a in distinct(arrays) if a.storage is Storage.GLOBAL and not a.start]
        body = [line for a in distinct(arrays) if a not in shared for line in a.definition()]
        body += [line for array in arrays for line in filling(fills[array], array)]
        body += [line for step in self.steps for line in step]
        body += [line for array in arrays if array in printed for line in checksum(array)]
        body += [line for array in distinct(arrays) for line in array.release()]
        return [
            *(line for array in shared for line in array.definition()),
            "",
            *self.functions,
            "int main(int argc, char **argv)",
            "{",
            "(void)argc, (void)argv;",
            *self.local_sizes(words_of(body)),
            *body,
            choices.weighted((8, "return 0;"), (1, "exit(0);")),
            "}",
        ]

    def local_sizes(self, words: set[str]) -> list[str]:
        form = {"argument": "int {} = {} * argc;", "constant": "const int {} = {};"}
        sizes = [size for size in self.world.sizes if size.text in words]
        if self.size_style not in form:
            return []
        return [form[self.size_style].format(size.text, size.value) for size in sizes]

    def file(self, code: list[str], defines_globals: bool) -> str:
        """Puts before the code all that it names."""
        structs = {name: struct(name, members) for name, members in self.world.structs.items()}
        sizes = self.world.sizes if self.size_style == "macro" else []
        macros = {size.text: f"#define {size.text} {size.value}" for size in sizes}
        variables = {
            name: f"{text};" if defines_globals else f"extern {text.partition(' =')[0]};"
            for name, text in GLOBALS.items()
        }
        words = words_of(code) | (set(GLOBALS) if defines_globals and self.library else set())
        preamble: list[str] = []
        for name, text in reversed((macros | structs | variables | HELPERS).items()):
            if name in words:
                preamble.insert(0, text)
                words |= words_of([text])
        includes = ["#include <complex.h>"] if words & {"complex", "creal", "I"} else []
        return indented([*includes, *INCLUDES, "", *preamble, *code])


def write_program(choices: Choices) -> Sources:
    writer = Writer(choices.fork())
    for number in range(MOST_STEPS):
        step = choices.fork()
        if step.chance(75):
            writer.add_step(step, f"step{number}")
    main = writer.file(writer.main(choices.fork()), defines_globals=True)
    library = writer.file(["", *writer.library], defines_globals=False) if writer.library else ""
    return Sources(main, library, tuple(distinct(writer.arrays_in_use())))
