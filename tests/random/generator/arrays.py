"""Element types, and the ways in which C programs store arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

# No element of a wide signed type ever exceeds this, so that arithmetic on it cannot overflow.
SIGNED_LIMIT = 9999
# A record whose name ends so has no tag, and the name is that of a pointer to it.
NAMELESS = "_pointer"


class Kind(Enum):
    SIGNED = auto()  # anything that C promotes to a signed type
    WRAPPING = auto()
    REAL = auto()
    COMPLEX = auto()


@dataclass(frozen=True)
class Type:
    name: str
    kind: Kind
    bound: int = 0  # on a SIGNED value's magnitude


DOUBLE = Type("double", Kind.REAL)
FLOAT = Type("float", Kind.REAL)
INT = Type("int", Kind.SIGNED, SIGNED_LIMIT)
LONG = Type("long", Kind.SIGNED, SIGNED_LIMIT)
UNSIGNED = Type("unsigned", Kind.WRAPPING)
UNSIGNED_LONG = Type("unsigned long", Kind.WRAPPING)

TYPES = (
    (30, DOUBLE),
    (12, FLOAT),
    (14, INT),
    (4, LONG),
    (5, UNSIGNED),
    (3, UNSIGNED_LONG),
    (2, Type("long long", Kind.SIGNED, SIGNED_LIMIT)),
    (2, Type("short", Kind.SIGNED, 1 << 15)),
    (2, Type("unsigned short", Kind.SIGNED, 1 << 16)),
    (1, Type("char", Kind.SIGNED, 256)),
    (1, Type("signed char", Kind.SIGNED, 128)),
    (3, Type("unsigned char", Kind.SIGNED, 256)),
    (1, Type("_Bool", Kind.SIGNED, 1)),
    (2, Type("long double", Kind.REAL)),
    (2, Type("double complex", Kind.COMPLEX)),
)


@dataclass(frozen=True)
class Size:
    """The program may learn a size only when it runs, but the generator knows it."""

    text: str
    value: int


Shape = tuple[Size, ...]


class Storage(Enum):
    FLAT = auto()  # T *a, on the heap, with a[i * m + j]
    VARIABLE = auto()  # T (*a)[m], on the heap
    GLOBAL = auto()  # T a[40][50], larger than the part in use
    STATIC = auto()  # the same inside main
    STACK = auto()  # T a[n][m]
    ROWS = auto()  # T **a, with an allocation for each row
    TABLE = auto()  # T **a, with rows in one allocation
    BOXED = auto()  # FLAT, as a member of a struct


@dataclass(frozen=True)
class Array:
    name: str
    type: Type
    shape: Shape
    storage: Storage
    record: str = ""  # the struct that the elements are members of
    member: str = ""  # such as ".x"
    box: str = ""  # the struct of a BOXED array
    padding: int = 0  # unused elements in each dimension of a fixed-size array
    start: str = ""  # an address in another array, if this one has no memory of its own

    @property
    def cell(self) -> str:
        if self.record.endswith(NAMELESS):
            return f"__typeof__(*({self.record})0)"
        return f"struct {self.record}" if self.record else self.type.name

    @property
    def elements(self) -> str:
        return " * ".join(size.text for size in self.shape)

    @property
    def is_flat(self) -> bool:
        return self.storage in (Storage.FLAT, Storage.BOXED)

    @property
    def has_rows(self) -> bool:
        return self.storage in (Storage.ROWS, Storage.TABLE)

    @property
    def is_fixed(self) -> bool:
        return self.storage in (Storage.GLOBAL, Storage.STATIC)

    @property
    def base(self) -> str:
        return f"{self.name}.data" if self.storage is Storage.BOXED else self.name

    def at(self, subscripts: Sequence[str]) -> str:
        if not self.is_flat:
            return self.base + "".join(f"[{subscript}]" for subscript in subscripts) + self.member
        offset = subscripts[0]
        for subscript, size in zip(subscripts[1:], self.shape[1:], strict=True):
            offset = f"{grouped(offset)} * {size.text} + {grouped(subscript)}"
        return f"{self.base}[{offset}]{self.member}"

    def brackets(self, first: int = 0) -> str:
        sizes = self.shape[first:]
        return "".join(f"[{s.value + self.padding if self.is_fixed else s.text}]" for s in sizes)

    def pointer(self, name: str, qualifier: str = "") -> str:
        """Declares a variable that can stand for the array."""
        if self.storage is Storage.BOXED:
            return f"struct {self.box} {name}"
        if self.has_rows:
            return f"{self.cell} {'*' * len(self.shape)}{name}"
        if self.is_flat or len(self.shape) == 1:
            return f"{self.cell} *{qualifier}{name}"
        return f"{self.cell} (*{qualifier}{name}){self.brackets(1)}"

    def definition(self) -> list[str]:
        pointer = self.pointer(self.name)
        if self.start:
            return [f"{pointer} = {self.start};"]
        if self.is_fixed:
            return [f"static {self.cell} {self.name}{self.brackets()};"]
        if self.storage is Storage.STACK:
            return [f"{self.cell} {self.name}{self.brackets()};"]
        if self.has_rows:
            return self.table_definition()
        memory = self.allocation(self.elements)
        return [f"{pointer} = {{{memory}}};" if self.box else f"{pointer} = {memory};"]

    def allocation(self, count: str) -> str:
        if self.padding:
            return f"calloc({count}, sizeof({self.cell}))"
        return f"malloc({count} * sizeof({self.cell}))"

    def table_definition(self) -> list[str]:
        rows, width = self.shape[0].text, self.shape[-1].text
        lines = [f"{self.pointer(self.name)} = malloc({rows} * sizeof *{self.name});"]
        each_row = f"for (int i = 0; i < {rows}; i++)"
        if self.storage is Storage.TABLE:
            block = f"{self.cell} *{self.name}_block = {self.allocation(self.elements)};"
            return [*lines, block, f"{each_row} {self.name}[i] = {self.name}_block + i * {width};"]
        if len(self.shape) == 2:
            return [*lines, f"{each_row} {self.name}[i] = {self.allocation(width)};"]
        middle = self.shape[1].text
        return [
            *lines,
            f"{each_row} {{",
            f"{self.name}[i] = malloc({middle} * sizeof **{self.name});",
            f"for (int j = 0; j < {middle}; j++) {self.name}[i][j] = {self.allocation(width)};",
            "}",
        ]

    def release(self) -> list[str]:
        if self.start or self.is_fixed or self.storage is Storage.STACK:
            return []
        each_row = f"for (int i = 0; i < {self.shape[0].text}; i++)"
        lines = [f"free({self.name}_block);"] if self.storage is Storage.TABLE else []
        if self.storage is Storage.ROWS and len(self.shape) == 3:
            each_column = f"for (int j = 0; j < {self.shape[1].text}; j++)"
            lines.append(f"{each_row} {each_column} free({self.name}[i][j]);")
        if self.storage is Storage.ROWS:
            lines.append(f"{each_row} free({self.name}[i]);")
        return [*lines, f"free({self.base});"]


def grouped(text: str) -> str:
    """Adds parentheses unless the text is a single operand."""
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character in " -" and depth == 0:
            return f"({text})"
    return text
