"""`vector.transfer_read` and `vector.transfer_write`."""

from __future__ import annotations

from math import prod

from dfa.dialects.memref.layouts import window
from dfa.dialects.properties import BOOLEAN, MAP, array_of
from dfa.dialects.shaped import INDEXED, sizes_of
from dfa.dialects.vector.accesses import READS_BASE, WRITES_BASE, is_masked, moved_type
from dfa.dialects.vector.types import VECTOR, dimensions, type_in, vector_of
from dfa.errors import require
from dfa.interfaces import Indexes, MovesElements, Window
from dfa.ir import (
    DIM,
    FALSE,
    I1,
    INDEX,
    NUMBER,
    AffineExpr,
    AffineMap,
    ArrayAttr,
    Derived,
    Dialect,
    Operation,
    Shape,
    TensorType,
    Type,
    VectorType,
    bit_width,
    scalar_of,
)
from dfa.text import Draft, Format, Reader, Syntax, Writer

vector = Dialect.get("vector")


def _minor_identity(base: Type, moved: Type) -> AffineMap | None:
    """The map that goes without saying: the vector lies along the last dimensions."""
    rank, count = len(sizes_of(base)), len(sizes_of(moved)) - len(sizes_of(scalar_of(base)))
    if not 0 <= count <= rank:
        return None
    return AffineMap.get(rank, 0, [AffineExpr(DIM, at) for at in range(rank - count, rank)])


def _unchecked(map: AffineMap) -> ArrayAttr:
    return ArrayAttr.get([FALSE] * len(map.expressions))


def mask_type(moved: Type, map: object) -> Type | None:
    """A mask has the dimensions that are not broadcast, in the order that they have in memory."""
    if not isinstance(map, AffineMap):
        return None
    pairs = zip(map.expressions, dimensions(moved), strict=False)
    along = {each.value: dimension for each, dimension in pairs if each.kind == DIM}
    return vector_of([along[at] for at in sorted(along)] or [(1, False)], I1)


def _defaults(moved: str) -> Syntax:
    """It has no text, and stands for the properties that are left out."""

    def read(reader: Reader, draft: Draft) -> None:
        given, base, type = draft.attributes, draft.types["base"][0], draft.types[moved][0]
        require(
            INDEXED.accepts(base) and VECTOR.accepts(type), f"cannot move {type} to or from {base}"
        )
        map = given.get("permutation_map") or _minor_identity(base, type)
        require(map, f"needs a 'permutation_map' to lay {type} along {base}")
        if isinstance(map, AffineMap):
            given["permutation_map"] = map
            if "in_bounds" not in given:
                given["in_bounds"] = _unchecked(map)
        if moved == "valueToStore":
            draft.types["result"] = [base] if isinstance(base, TensorType) else []

    def write(out: Writer) -> None:
        map = out.shape.expect("permutation_map", AffineMap)
        if map is _minor_identity(out.types_of("base")[0], out.types_of(moved)[0]):
            out.take("permutation_map")
        if out.shape.attr("in_bounds") is _unchecked(map):
            out.take("in_bounds")

    return Syntax(read, write)


def _row_bits(type: Type) -> int:
    """The bits along the last dimension, or 0 if only the target knows."""
    element = scalar_of(type)
    return 0 if element is INDEX else prod(sizes_of(type)[-1:]) * bit_width(element)


def _verify_transfer(shape: Shape) -> None:
    base, moved = type_in(shape, "base"), moved_type(shape)
    rank, element = len(sizes_of(base)), scalar_of(base)
    require(len(shape.positions("indices")) == rank, f"needs {rank} subscripts for {base}")
    unit = _row_bits(element)
    require(not unit or _row_bits(moved) % unit == 0, f"needs rows of whole elements of {base}")
    masked = bool(shape.positions("mask"))
    require(not masked or not isinstance(element, VectorType), f"cannot mask elements of {base}")
    map, count = (
        shape.expect("permutation_map", AffineMap),
        len(sizes_of(moved)) - len(sizes_of(element)),
    )
    fits = map.dims == rank and not map.symbols and len(map.expressions) == count
    require(fits, f"needs a 'permutation_map' from {rank} dimensions to {count}")
    along = {each.value for each in map.expressions if each.kind == DIM}
    broadcasts = len([each for each in map.expressions if each.kind == NUMBER and not each.value])
    require(len(along) + broadcasts == count, f"needs {map} to give distinct dimensions or 0")
    require(len(shape.expect("in_bounds", ArrayAttr).items) == count, f"needs {count} 'in_bounds'")
    if shape.name == "vector.transfer_write":
        require(not broadcasts, "cannot broadcast a dimension")
        wanted = (base,) if isinstance(base, TensorType) else ()
        require(shape.result_types == wanted, "gives a result just if it writes to a tensor")


def _window(op: Operation) -> Window | None:
    """A lane that is not promised to be in bounds is left out if it is not."""
    base, moved, shape = op.operand("base"), moved_type(op.shape), op.shape
    if scalar_of(base.type) is not scalar_of(moved):
        return None
    lengths: list[int | None] = [1] * len(sizes_of(base.type))
    axes = shape.expect("permutation_map", AffineMap).expressions
    for axis, (size, scalable) in zip(axes, dimensions(moved), strict=True):
        if axis.kind == DIM:
            lengths[axis.value] = None if scalable else size
    promises = shape.expect("in_bounds", ArrayAttr).items
    masked = bool(op.group("mask")) or is_masked(op)
    found = window(base, op.group("indices"), None, lengths, not masked and FALSE not in promises)
    for axis, promise in zip(axes, promises, strict=True):
        if axis.kind == DIM and promise is FALSE and not masked:
            found.clipped.append(axis.value)
    return found


_PROPERTIES = {
    "permutation_map": MAP,
    "in_bounds": array_of("booleans", BOOLEAN.accepts),
}

vector.op(
    "transfer_read",
    *READS_BASE,
    Indexes("base", _window),
    MovesElements("base padding"),
    operands={
        "base": INDEXED,
        "indices*": INDEX,
        "padding": Derived("base", scalar_of),
        "mask?": Derived("vector permutation_map", mask_type),
    },
    results={"vector": VECTOR},
    properties=_PROPERTIES,
    format=Format(
        "$base `[` $indices `]` `,` $padding (`,` $mask^)? attr-dict"
        " `:` type($base) `,` type($vector) custom<Defaults>",
        Defaults=_defaults("vector"),
    ),
    verify=_verify_transfer,
)

vector.op(
    "transfer_write",
    *WRITES_BASE,
    Indexes("base", _window),
    MovesElements("valueToStore base"),
    operands={
        "valueToStore": VECTOR,
        "base": INDEXED,
        "indices*": INDEX,
        "mask?": Derived("valueToStore permutation_map", mask_type),
    },
    results="result?",
    properties=_PROPERTIES,
    format=Format(
        "$valueToStore `,` $base `[` $indices `]` (`,` $mask^)? attr-dict"
        " `:` type($valueToStore) `,` type($base) custom<Defaults>",
        Defaults=_defaults("valueToStore"),
    ),
    verify=_verify_transfer,
)
