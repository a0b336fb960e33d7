"""The affine ops that read and write memory."""

from __future__ import annotations

from dfa.dialects.affine.syntax import merged_symbols, read_subscripts, write_subscripts
from dfa.dialects.affine.validity import check_arity, check_operands
from dfa.dialects.memref.accesses import (
    PREFETCH,
    PREFETCH_FORMAT,
    PREFETCH_HINTS,
    read_memref_types,
    subscripted,
)
from dfa.dialects.memref.layouts import ELEMENT, RANKED, as_memref, element_index, vector_window
from dfa.dialects.properties import MAP
from dfa.dialects.shaped import check_subscripts
from dfa.errors import require
from dfa.interfaces import Effects, Indexes, Loads, Stores, Window, conceals, integer_of
from dfa.ir import (
    INDEX,
    PLAIN_INDICES,
    AffineMap,
    Constraint,
    Dialect,
    Operation,
    Shape,
    Type,
    VectorType,
    lookup,
    scalar_of,
)
from dfa.text import Draft, Format, Name, Reader, Syntax, Writer

affine = Dialect.get("affine")

_SUBSCRIPTS = Syntax(
    lambda reader, draft: draft.operands.update(indices=read_subscripts(reader, draft, "map")),
    lambda out: write_subscripts(out, "map", out.shape.positions("indices")),
)


def _format(before: str = "", between: str = "", after: str = "") -> Format:
    text = f"{before} $memref custom<Subscripts> {between} attr-dict `:` type($memref) {after}"
    return Format(text, Subscripts=_SUBSCRIPTS)


def _index(op: Operation, address: int) -> int | None:
    type = as_memref(op.operands[address].type)
    if not type.shape or type.count == 1:
        return 0
    operands = []
    for operand in op.operands[address + 1 :]:
        number = integer_of(operand)
        if number is None:
            return None
        operands.append(number)
    # Small operands keep clear of the overflows where exact and wrapping arithmetic part.
    if any(number.bit_length() > 32 for number in operands):
        return None
    try:
        return element_index(type, op.shape.expect("map", AffineMap).evaluate(operands))
    except ZeroDivisionError:
        return None


def _map(shape: Shape) -> AffineMap:
    return shape.expect("map", AffineMap)


def _window(op: Operation) -> Window | None:
    moved = (op.results or op.operands)[0].type
    return vector_window(op.operand("memref"), op.group("indices"), moved, _map(op.shape))


_INDEXES = Indexes("memref", _window)


def _memref_type(shape: Shape) -> Type:
    return shape.operand_types[shape.positions("memref")[0]]


def _verify_map(shape: Shape) -> None:
    map = shape.expect("map", AffineMap)
    check_arity(map, shape.positions("indices"))
    check_subscripts(_memref_type(shape), len(map.expressions))


def _verify_operands(op: Operation) -> None:
    check_operands(op, op.shape.positions("indices"), op.shape.expect("map", AffineMap).dims)


affine.op(
    "load",
    Loads("memref", lambda op: _index(op, 0), subscripts=_map),
    _INDEXES,
    operands={"memref": RANKED, "indices*": INDEX},
    results={"result": ELEMENT},
    properties={"map": MAP},
    traits=PLAIN_INDICES,
    format=_format(),
    verify=_verify_map,
    verify_op=_verify_operands,
)

affine.op(
    "store",
    Stores("value", "memref", lambda op: _index(op, 1), subscripts=_map),
    _INDEXES,
    operands={"value": ELEMENT, "memref": RANKED, "indices*": INDEX},
    properties={"map": MAP},
    traits=PLAIN_INDICES,
    format=_format("$value `,`"),
    verify=_verify_map,
    verify_op=_verify_operands,
)


def _verify_vector_access(shape: Shape) -> None:
    _verify_map(shape)
    vector = (shape.result_types or shape.operand_types)[0]
    fits = scalar_of(vector) is scalar_of(_memref_type(shape))
    require(fits, "needs a vector and a memref of one element type")


_VECTOR = Constraint("a vector with dimensions", lambda t: isinstance(t, VectorType) and t.shape)
affine.op(
    "vector_load",
    Effects(reads="memref"),
    _INDEXES,
    operands={"memref": RANKED, "indices*": INDEX},
    results={"result": _VECTOR},
    properties={"map": MAP},
    traits=PLAIN_INDICES,
    format=_format(after="`,` type($result)"),
    verify=_verify_vector_access,
    verify_op=_verify_operands,
)

affine.op(
    "vector_store",
    Effects(writes="memref"),
    _INDEXES,
    operands={"value": _VECTOR, "memref": RANKED, "indices*": INDEX},
    properties={"map": MAP},
    traits=PLAIN_INDICES,
    format=_format("$value `,`", after="`,` type($value)"),
    verify=_verify_vector_access,
    verify_op=_verify_operands,
)

for _name in ("load", "store", "vector_load", "vector_store"):
    conceals(
        lookup(f"affine.{_name}"),
        lambda op: merged_symbols(op, _map(op.shape), op.shape.positions("indices")),
    )

affine.op(
    "prefetch",
    PREFETCH,
    operands={"memref": RANKED, "indices*": INDEX},
    properties={**PREFETCH_HINTS, "map": MAP},
    traits=PLAIN_INDICES,
    format=_format(between=PREFETCH_FORMAT),
    verify=_verify_map,
    verify_op=lambda op: check_operands(op, op.shape.positions("indices"), len(op.operands)),
)

TRANSFER_MAPS = {
    "affine.dma_start": ("src_map", "dst_map", "tag_map"),
    "affine.dma_wait": ("tag_map",),
}
"""A transfer's operands are a memref and the operands of its map for each of these, then sizes."""


def transfer_elements(shape: Shape) -> dict[str, range]:
    """For each map of a transfer, the positions of its memref and of its operands."""
    elements: dict[str, range] = {}
    start = 0
    for name in TRANSFER_MAPS[shape.name]:
        map = shape.expect(name, AffineMap)
        elements[name] = subscripted(shape.operand_types, start, map.dims + map.symbols)
        start = elements[name].stop
    return elements


def _read_transfer(reader: Reader, draft: Draft) -> None:
    names: list[Name] = []
    places = []
    for map in TRANSFER_MAPS[draft.definition.name]:
        places.append(len(names))
        names += [reader.operand(), *read_subscripts(reader, draft, map)]
        reader.expect(",")
    names.append(reader.operand())
    draft.operands["operands"] = names = names + (reader.operands() if reader.take(",") else [])
    draft.types["operands"] = read_memref_types(reader, len(names), places)


def _write_transfer(out: Writer) -> None:
    elements, types = transfer_elements(out.shape), out.shape.operand_types
    out.text(" ")
    for name, positions in elements.items():
        out.operand(positions.start)
        write_subscripts(out, name, positions[1:])
        out.text(", ")
    out.operands(range(elements["tag_map"].stop, len(types)))
    out.text(" : ")
    out.types([types[positions.start] for positions in elements.values()])


def _verify_transfer_shape(shape: Shape) -> None:
    elements = transfer_elements(shape)
    sizes = shape.operand_types[elements["tag_map"].stop :]
    fits = sizes == (INDEX,) or (sizes == (INDEX,) * 3 and len(elements) > 1)
    require(fits, "needs a number of elements, and a start may add two stride operands")


def _verify_transfer(op: Operation) -> None:
    for positions in transfer_elements(op.shape).values():
        check_operands(op, positions[1:], len(positions))


for _name in ("dma_start", "dma_wait"):
    affine.op(
        _name,
        operands="operands*",
        traits=PLAIN_INDICES,
        format=Syntax(_read_transfer, _write_transfer),
        verify=_verify_transfer_shape,
        verify_op=_verify_transfer,
    )
