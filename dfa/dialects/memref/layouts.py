"""Memref types as the ops see them: their kinds, and where each element lies.

The *place* of a memref is that of its element at index zero, whatever its layout's offset.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.shaped import element_of, sizes_of, times
from dfa.interfaces import Window
from dfa.ir import (
    DIM,
    DYNAMIC,
    NUMBER,
    AffineExpr,
    AffineMap,
    Constraint,
    MemRefType,
    StridedLayoutAttr,
    Type,
    Value,
    VectorType,
)


def _is_ranked(type: Type) -> bool:
    return isinstance(type, MemRefType) and type.shape is not None


def _may_be_strided(type: Type) -> bool:
    layout = type.layout if isinstance(type, MemRefType) else None
    return _is_ranked(type) and not (isinstance(layout, AffineMap) and len(layout.expressions) > 1)


RANKED = Constraint("a ranked memref", _is_ranked)
STRIDED = Constraint("a strided memref", _may_be_strided)
ELEMENT = element_of("memref")


def as_memref(type: Type) -> MemRefType:
    assert isinstance(type, MemRefType)
    return type


def has_identity_layout(type: MemRefType) -> bool:
    """A row of stride 1 is the one strided layout that MLIR takes for the identity."""
    return type.layout is None or type.layout is StridedLayoutAttr.get([1])


def _is_linear(expression: AffineExpr) -> bool:
    return expression.kind in ("+", "*", DIM, NUMBER) and all(map(_is_linear, expression.sides))


def strided(type: Type) -> StridedLayoutAttr | None:
    """The strides and the offset of a memref, or None where they are not plain to see."""
    memref = as_memref(type)
    layout, sizes = memref.layout, memref.shape
    if sizes is None:
        return None
    if layout is None:
        strides = [1]
        for size in reversed(sizes):
            strides.append(times(strides[-1], size or DYNAMIC))
        return StridedLayoutAttr.get(strides[-2::-1])
    if isinstance(layout, AffineMap):
        if len(layout.expressions) != 1 or not _is_linear(layout.expressions[0]):
            return None
        offset = layout.evaluate([0] * len(sizes))[0]
        units = [[int(at == axis) for at in range(len(sizes))] for axis in range(len(sizes))]
        return StridedLayoutAttr.get([layout.evaluate(u)[0] - offset for u in units], offset)
    return layout if isinstance(layout, StridedLayoutAttr) else None


def element_index(type: MemRefType, subscripts: Sequence[int | None]) -> int | None:
    """How many elements after the memref's place this one lies, if it is surely in bounds."""
    if type.layout is not None:
        return None
    index = 0
    for size, given in zip(type.shape or (), subscripts, strict=True):
        subscript = 0 if size == 1 and given is None else given
        if subscript is None or not 0 <= subscript < size:
            return None
        index = index * size + subscript
    return index


def window(
    array: Value,
    operands: Sequence[Value],
    map: AffineMap | None = None,
    sizes: Sequence[int | None] = (),
    full: bool = True,
) -> Window:
    """`sizes` are those of its last dimensions. Without a map, the operands are the subscripts."""
    map = AffineMap.identity(len(operands)) if map is None else map
    layout = strided(array.type) if isinstance(array.type, MemRefType) else None
    strides = None if layout is None or DYNAMIC in layout.strides else layout.strides
    return Window(
        map, operands, strides, [1] * (len(map.expressions) - len(sizes)) + [*sizes], full
    )


def vector_window(
    array: Value, operands: Sequence[Value], moved: Type, map: AffineMap | None, full: bool = True
) -> Window | None:
    """Of a vector that lies along the last dimensions."""
    element = as_memref(array.type).element
    if moved is element or not isinstance(moved, VectorType):
        return window(array, operands, map, (), full)
    if (
        moved.element is not element
        or moved.scalable
        or len(sizes_of(moved)) > len(sizes_of(array.type))
    ):
        return None
    return window(array, operands, map, sizes_of(moved), full)
