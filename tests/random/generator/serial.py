"""Steps that touch arrays outside any nest, and so need them brought home."""

from dataclasses import replace

from generator.arrays import Array, Kind, Storage
from generator.choices import Choices
from generator.values import Value, real, storable, stored, within
from generator.world import World


def somewhere(choices: Choices, array: Array) -> Value:
    places = [
        choices.pick(f"{s.text} / 2", "0", f"{s.text} - 1", f"{s.text} / 3") for s in array.shape
    ]
    return stored(array.at(places), array.type)


def element_edit(choices: Choices, world: World) -> list[str]:
    target, source = (world.random_array(choices.fork()) for _ in range(2))
    place, value = somewhere(choices.fork(), target), somewhere(choices.fork(), source)
    copy = storable(value, target.type)
    return choices.pick(
        [f"{place.text} = {copy};"],
        [f'printf("peek %lx\\n", bits({value.text}));'],
        [f"gain = 0.5 + 0.25 * sin({real(value).text});"],
        [f"bias = {within(value, 99).text};"],
        [f"{target.type.name} *place = &{place.text};", f"*place = {copy};"],
        [f"if ({real(value).text} > 0.5) {place.text} = 1;"],
    )


def index_edit(choices: Choices, world: World) -> list[str]:
    """What an inspector has learnt about the index array is now out of date."""
    size = choices.among(world.random_shape(choices))
    picks = world.indices[size].name
    return choices.pick(
        [f"{picks}[0] = {size.text} - 1;", f"{picks}[{size.text} - 1] = 0;"],
        [f"for (int i = 0; i < most; i++) {picks}[i] = ({picks}[i] * 3 + 1) % {size.text};"],
    )


def last_row(array: Array) -> str:
    subscripts = [f"{size.text} - 1" for size in array.shape[:-1]]
    return f"&{array.at([*subscripts, '0']).removesuffix(array.member)}"


def library_call(choices: Choices, world: World) -> list[str]:
    first, second = world.families[world.random_shape(choices)][:2]
    row, count = last_row(first), first.shape[-1].text
    size = f"sizeof({first.cell})"
    walk = f"for ({first.cell} *at = {row}, *end = at + {count}; at != end; at++)"
    is_plain = not first.record and first.type.name in ("int", "double", "unsigned char")
    return choices.weighted(
        # A struct of the second array may have members that were never set.
        (3 * (not first.record), [f"memcpy({row}, {last_row(second)}, {count} * {size});"]),
        (2, [f"memset({row}, 0, {count} / 2 * {size});"]),
        (2, [f"memmove({row} + 1, {row}, ({count} - 1) * {size});"]),
        (2, [f"{walk} (*at){first.member} = (*at){first.member} / 2;"]),
        (
            2 * (is_plain and first.type.name == "int"),
            [f"qsort({row}, {count}, {size}, by_value);"],
        ),
        (
            1 * (is_plain and first.type.kind is not Kind.REAL),
            [f"fwrite({row}, {size}, 1, stdout);"],
        ),
    )


def row_swap(choices: Choices, world: World) -> list[str]:
    array = choices.among(world.families[world.random_shape(choices, (2,))][:3])
    last = f"{array.shape[0].text} - 1"
    if array.has_rows:
        top, bottom = f"{array.name}[0]", f"{array.name}[{last}]"
        return [f"{array.cell} *swap = {top};", f"{top} = {bottom};", f"{bottom} = swap;"]
    top, bottom = array.at(["0", "j"]), array.at([last, "j"])
    swap = [f"{array.type.name} swap = {top};", f"{top} = {bottom};", f"{bottom} = swap;"]
    return [f"for (int j = 0; j < {array.shape[1].text}; j++) {{", *swap, "}"]


def serial_sweep(choices: Choices, world: World) -> list[str]:
    """A loop that rand keeps serial, along a diagonal of one array."""
    array = world.random_array(choices.fork(), (2, 3))
    places = [f"(i * {choices.pick(1, 3, 7)}) % {size.text}" for size in array.shape]
    place, mirror = array.at(places), array.at([*places[:-1], "0"])
    action = choices.pick(f'printf("%lx ", bits({place}));', f"{place} = {mirror};")
    return [f"for (int i = 0; i < {array.shape[0].text}; i++)", f"if (rand() % 3) {action}"]


def new_row(choices: Choices, world: World) -> list[str]:
    """A row of a table dies, and a copy elsewhere takes its place."""
    arrays = [array for array in world.data if array.storage is Storage.ROWS and not array.start]
    if not arrays:
        return element_edit(choices, world)
    array = choices.among(arrays)
    row = array.name + "".join(f"[{size.text} * 2 / 3]" for size in array.shape[:-1])
    size = f"{array.shape[-1].text} * sizeof({array.cell})"
    copy = f"{array.cell} *fresh = memcpy(malloc({size}), {row}, {size});"
    return [copy, f"free({row});", f"{row} = fresh;"]


def short_life(choices: Choices, world: World) -> list[str]:
    """A buffer that nests fill and read, and whose memory is then used again."""
    source, target = world.families[world.random_shape(choices, (1,))][:2]
    count = source.shape[0].text
    storage = choices.pick(Storage.FLAT, Storage.STACK)
    buffer = Array("buffer", source.type, source.shape, storage, padding=choices.between(0, 1))
    if choices.chance(40):
        buffer = replace(buffer, record="local", member=".item")
    members = f"{choices.pick('char', 'double', 'short')} gap; {source.type.name} item;"
    each = f"for (int i = 0; i < {count}; i++)"
    grows = storage is Storage.FLAT and choices.chance(40)
    return [
        *([f"struct local {{ {members} }};"] if buffer.record else []),
        *buffer.definition(),
        f"{each} buffer[i]{buffer.member} = {source.at(['i'])};",
        *([f"buffer = realloc(buffer, 3 * {count} * sizeof *buffer);"] if grows else []),
        f"{each} {target.at(['i'])} = buffer[{count} - 1 - i]{buffer.member};",
        *buffer.release(),
    ]
