"""Writes ONNX models and .npy arrays, with no library."""

import struct
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

FLOAT, INT64, FLOAT16, DOUBLE = 1, 7, 10, 11
LETTERS = {FLOAT: "f", INT64: "q", FLOAT16: "e", DOUBLE: "d"}
BATCH = "batch"

Shape = Sequence[int | str]


@dataclass
class Tensor:
    shape: Sequence[int]
    values: Sequence[float]
    kind: int = FLOAT
    location: str = ""  # a file beside the model that holds data()

    def data(self) -> bytes:
        return struct.pack(f"<{len(self.values)}{LETTERS[self.kind]}", *self.values)


Attribute = int | float | str | list[int] | list[float] | Tensor


def integers(*values: int) -> Tensor:
    return Tensor([len(values)], values, INT64)


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | float | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def fields(number: int, values: Iterable[int | float | str | bytes]) -> bytes:
    return b"".join(field(number, value) for value in values)


def tensor_proto(name: str, tensor: Tensor) -> bytes:
    head = fields(1, tensor.shape) + field(2, tensor.kind) + field(8, name)
    if tensor.location:
        return head + field(13, field(1, "location") + field(2, tensor.location)) + field(14, 1)
    return head + field(9, tensor.data())


def attribute_proto(name: str, value: Attribute) -> bytes:
    if isinstance(value, Tensor):
        kind, body = 4, field(5, tensor_proto("", value))
    elif isinstance(value, list):
        kind = 6 if isinstance(value[0], float) else 7
        body = fields(kind + 1, value)
    else:
        kind = {float: 1, int: 2, str: 3}[type(value)]
        body = field(kind + 1, value)
    return field(1, name) + body + field(20, kind)


def node(operator: str, inputs: str, output: str, **attributes: Attribute) -> bytes:
    """The inputs are parted by spaces. An operator may begin with its domain."""
    domain, _, name = operator.rpartition(".")
    listed = fields(5, (attribute_proto(*item) for item in attributes.items()))
    return fields(1, inputs.split()) + field(2, output) + field(4, name) + listed + field(7, domain)


def value_info(name: str, shape: Shape, kind: int = FLOAT) -> bytes:
    sizes = fields(1, (field(1 if isinstance(size, int) else 2, size) for size in shape))
    return field(1, name) + field(2, field(1, field(1, kind) + field(2, sizes)))


def onnx_model(
    nodes: Sequence[bytes],
    inputs: Mapping[str, Shape],
    constants: Mapping[str, Tensor],
    outputs: Sequence[bytes] = (field(1, "y"),),
    opset: int = 13,
) -> bytes:
    graph = (
        fields(1, nodes)
        + field(2, "graph")
        + fields(5, (tensor_proto(*item) for item in constants.items()))
        + fields(11, (value_info(*item) for item in inputs.items()))
        + fields(12, outputs)
    )
    return field(1, 8) + field(7, graph) + field(8, field(2, opset))


def npy(shape: Sequence[int], data: bytes, kind: str = "<f4", fortran: bool = False) -> bytes:
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {tuple(shape)}, }}"
    header += " " * (-(len(header) + 11) % 64) + "\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def read_tensor_proto(data: bytes) -> Tensor:
    """Reads the sizes and the raw floats."""
    shape, values, position = [], array("f"), 0

    def take() -> int:
        nonlocal position
        position += 1
        byte = data[position - 1]
        return byte if byte < 128 else byte - 128 + (take() << 7)

    while position < len(data):
        tag, number = take(), take()
        if tag == 1 << 3:
            shape.append(number)
        elif tag & 7 == 2:
            position += number
            if tag >> 3 == 9:
                values.frombytes(data[position - number : position])
    return Tensor(shape, values)
