"""Steps on particles: loops over their pairs, and vectors as structs."""

from generator.arrays import DOUBLE
from generator.choices import Choices
from generator.nests import shown
from generator.world import World

POINT = "struct point"
TRIANGLES = (
    ("i = 0; i < $; i++", "j = i + 1; j < $; j++"),
    ("i = 0; i < $ - 1; i++", "j = i + 1; j < $; j++"),
    ("i = 1; i < $; i++", "j = 0; j < i; j++"),
    ("i = 0; i < $; i++", "j = 0; j <= i; j++"),
    ("i = 2; i < $ / 2; i++", "j = i; j < $; j++"),
    ("i = 3; i < $; i++", "j = 2; j < i - 1; j++"),
    ("i = 0; i < $; i++", "j = 0; j < $; j++"),
)
# Declarations for $ particles, then a position and a force: of particle @, along axis #.
LAYOUTS = (
    ("double *x = malloc($ * 24), *f = malloc($ * 24);", "x[# * $ + @]", "f[# * $ + @]"),
    ("double (*x)[3] = malloc($ * 24), (*f)[3] = malloc($ * 24);", "x[@][#]", "f[@][#]"),
    ("struct body *x = malloc($ * sizeof *x), *f = NULL;", "x[@].at[#]", "x[@].force[#]"),
)


def pair_body(choices: Choices, at: str, force: str, axes: range) -> list[str]:
    def of(text: str, particle: str, axis: int) -> str:
        return text.replace("@", particle).replace("#", str(axis))

    lines = choices.pick([], ["if (i == j) continue;"])
    for axis in axes:
        lines.append(f"double d{axis} = {of(at, 'j', axis)} - own{axis};")
        lines += choices.pick([], [f"d{axis} -= 0.75 * round(d{axis} / 0.75);"])
    lines.append(f"double far = 0.1 + {' + '.join(f'd{axis} * d{axis}' for axis in axes)};")
    lines += choices.pick([], ["if (far > 0.4) continue;"], ["if (j % 3 == 1) continue;"])
    feedback = f"blend({of(force, choices.pick('i', 'j'), 0)}, far)"
    strength = choices.weighted((5, "1 / (far * sqrt(far))"), (3, "fmin(far, 0.3)"), (1, feedback))
    lines.append(f"double w = {strength};")
    guard = choices.weighted((5, ""), (1, "if (j < count / 2) "), (1, "if (w > 0.2) "))
    for axis in axes:
        updates = [
            f"{of(force, 'i', axis)} += w * d{axis};",
            f"{guard}{of(force, 'j', axis)} {choices.pick('-=', '-=', '=')} w * d{axis};",
        ]
        lines += updates[:: choices.pick(1, -1)]
    return lines + choices.pick([], ["energy += w;"], ["energy = fmax(energy, w);"])


def pairs(choices: Choices, world: World) -> list[str]:
    world.structs["body"] = "double at[3], force[3];"
    declarations, at, force = choices.among(LAYOUTS)
    outer, inner = choices.among(TRIANGLES)
    counter, axes = choices.pick("int", "long", "size_t"), range(choices.between(1, 3))
    each = "for (int i = 0; i < $; i++) for (int k = 0; k < 3; k++)"
    every_at, every_force = (text.replace("@", "i").replace("#", "k") for text in (at, force))
    first_force = force.replace("@", "i").replace("#", "0")
    lines = [
        f"const {counter} count = $;",
        declarations,
        "double energy = 0;",
        f"{each} {every_at} = (i * 37 + k * 11) % 101 / 67.0, {every_force} = k;",
        f"for ({counter} {outer.replace('$', 'count')}) {{",
        *(f"double own{a} = {at.replace('@', 'i').replace('#', str(a))};" for a in axes),
        *choices.weighted((4, []), (1, [f"{first_force} *= 0.5;"])),
        f"for ({counter} {inner.replace('$', 'count')}) {{",
        *pair_body(choices.fork(), at, force, axes),
        "}",
        *choices.weighted((4, []), (1, [f"{first_force} /= 3;"])),
        "}",
        "unsigned long hash = 0;",
        f"{each} hash = hash * 31 + bits({every_force});",
        'printf("forces %lx\\n", hash);',
        shown("energy", DOUBLE),
        "free(x), free(f);",
    ]
    return [line.replace("$", world.n.text) for line in lines]


def point_statement(choices: Choices) -> str:
    target, source = choices.pick("u", "v", "s.to"), choices.pick("v", "u", "s.from", "in[i]")
    return choices.pick(
        f"{target} = {source};",
        f"{target} = ({POINT}){{{source}.y, {source}.x * 0.5, {target}.tag + 1}};",
        f"{target} = ({POINT}){{{source}.x + 1}};",
        f"{target} = ({POINT}){{.y = {source}.x}};",
        f"{target} = {source}.x > 0.3 ? {source} : in[0];",
        f"{target} = in[{target}.tag % $];",
        f"{target}.x = sqrt(fabs({source}.y)) + {target}.tag;",
        f"{{ {POINT} *it = &{target}; it->y += {source}.x; }}",
        f"s = (struct segment){{{source}, {{1, 2, 3}}}};",
        f"{{ struct segment t = {{0}}; t.to = {source}; s = t; }}",
    )


def points(choices: Choices, world: World) -> list[str]:
    world.structs["point"] = "double x; float y; short tag;"
    world.structs["segment"] = f"{POINT} from, to;"
    each = "for (int i = 0; i < $; i++)"
    lines = [
        f"{POINT} *in = malloc($ * sizeof *in), *out = malloc($ * sizeof *out);",
        f"{each} in[i] = ({POINT}){{i * 7 % 101 / 67.0, i % 13 * 0.1f, i % 5}};",
        f"{each} {{",
        f"{POINT} u = in[i], v = in[$ - 1 - i];",
        "struct segment s = {u, v};",
        *(point_statement(choices.fork()) for _ in range(choices.between(1, 6))),
        f"out[i] = {choices.pick('u', 'v', 's.to', 'i % 2 ? s.from : v')};",
        "}",
        "unsigned long hash = 0;",
        f"{each} hash = hash * 31 + bits(out[i].x) + 3 * bits(out[i].y) + out[i].tag;",
        'printf("points %lx\\n", hash);',
        "free(in), free(out);",
    ]
    return [line.replace("$", world.length.text) for line in lines]
