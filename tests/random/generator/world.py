"""The sizes and arrays that a program's steps choose from. Only those in use are written out."""

import math
from collections.abc import Iterable
from dataclasses import replace

from generator.arrays import NAMELESS, TYPES, Array, Kind, Shape, Size, Storage, Type
from generator.choices import Choices

MOST_STACK_ELEMENTS = 6000


def random_size(choices: Choices, name: str, usual: range, large: range) -> Size:
    return Size(name, choices.among(choices.weighted((80, usual), (14, large), (6, range(1, 5)))))


def random_storage(choices: Choices, shape: Shape) -> Storage:
    small = math.prod(size.value for size in shape) <= MOST_STACK_ELEMENTS
    return choices.weighted(
        (6, Storage.FLAT),
        (4, Storage.VARIABLE),
        (4, Storage.GLOBAL),
        (1, Storage.STATIC),
        (2 * small, Storage.STACK),
        (2 * (len(shape) > 1), Storage.ROWS),
        (1 * (len(shape) == 2), Storage.TABLE),
        (1, Storage.BOXED),
    )


class World:
    def __init__(self, choices: Choices) -> None:
        self.n, self.m = (
            random_size(choices.fork(), name, range(9, 75), range(97, 270)) for name in "nm"
        )
        self.length = random_size(
            choices.fork(), "length", range(21, 700, 7), range(2049, 9000, 97)
        )
        cube = tuple(random_size(choices.fork(), c, range(6, 19), range(19, 38)) for c in "pqr")
        n, m = self.n, self.m
        self.sizes = [n, m, self.length, *cube]
        self.shapes: list[Shape] = [(self.length,), (n, m), (n, n), cube, (m, n), (n,), (m,)]
        # Steps favour one shape and one type, so that they work on each other's results.
        self.favourite_shape = choices.among(self.shapes[:4])
        self.favourite_type = choices.weighted(*TYPES)
        self.structs: dict[str, str] = {}
        self.families = {
            shape: self.family(choices.fork(), letter, shape)
            for letter, shape in zip("abcdefg", self.shapes, strict=True)
        }
        self.sizes.append(Size("most", max(size.value for size in self.sizes)))
        self.indices = {size: self.index_array(choices.fork(), size) for size in self.sizes[:-1]}

    def random_type(self, choices: Choices) -> Type:
        return choices.weighted(*TYPES) if choices.chance(25) else self.favourite_type

    def new_array(self, choices: Choices, name: str, shape: Shape) -> Array:
        storage = random_storage(choices.fork(), shape)
        array = Array(name, self.random_type(choices.fork()), shape, storage)
        return replace(array, padding=choices.weighted((3, 0), (1, 3)))

    def boxed(self, array: Array) -> Array:
        if array.storage is not Storage.BOXED:
            return array
        self.structs[f"{array.name}_box"] = f"{array.cell} *data;"
        return replace(array, box=f"{array.name}_box")

    def family(self, choices: Choices, letter: str, shape: Shape) -> list[Array]:
        """Arrays of one shape. The first two are alike, so that they can be swapped."""
        first = self.new_array(choices.fork(), f"{letter}0", shape)
        third = self.new_array(choices.fork(), f"{letter}2", shape)
        if choices.chance(15):
            record = letter + choices.pick("_cell", "_cell", NAMELESS)
            self.structs[record] = f"{third.type.name} y; char gap; {first.type.name} x;"
            first = self.boxed(replace(first, record=record, member=".x"))
            third = replace(first, type=third.type, member=".y")
        else:
            first, third = self.boxed(first), self.boxed(third)
        arrays = [first, replace(first, name=f"{letter}1"), third]
        return [*arrays, alias(choices.fork(), first)] if choices.chance(20) else arrays

    def index_array(self, choices: Choices, size: Size) -> Array:
        """Holds valid subscripts for `size`, and has an element for any loop's counter."""
        name = choices.pick("int", "long", "short", "unsigned short")
        storage = choices.pick(Storage.FLAT, Storage.GLOBAL)
        element = Type(name, Kind.SIGNED, size.value)
        return Array(f"pick_{size.text}", element, (self.sizes[-1],), storage)

    @property
    def data(self) -> list[Array]:
        return [array for family in self.families.values() for array in family]

    @property
    def arrays(self) -> list[Array]:
        return [*self.data, *self.indices.values()]

    def random_shape(self, choices: Choices, dims: Iterable[int] = (1, 2, 3)) -> Shape:
        shapes = [shape for shape in self.shapes if len(shape) in dims]
        return choices.weighted(*((9 if s == self.favourite_shape else 1, s) for s in shapes))

    def random_array(self, choices: Choices, dims: Iterable[int] = (1, 2, 3)) -> Array:
        return choices.among(self.families[self.random_shape(choices, dims)])


def alias(choices: Choices, array: Array) -> Array:
    """Another name for an array, for its later rows, or for all its elements in one line."""
    view = replace(array, name=f"{array.name}_view", start=array.name)
    rows = array.shape[0]
    if array.storage is Storage.BOXED or rows.value < 3 or not choices.chance(70):
        return view
    if array.is_flat and len(array.shape) > 1 and choices.chance(50):
        count = math.prod(size.value for size in array.shape)
        return replace(view, shape=(Size(f"({array.elements})", count),))
    skipped = choices.between(1, 2)
    row = "".join(f" * {size.text}" for size in array.shape[1:]) if array.is_flat else ""
    shape = (Size(f"({rows.text} - {skipped})", rows.value - skipped), *array.shape[1:])
    return replace(view, shape=shape, start=f"{array.name} + {skipped}{row}")
