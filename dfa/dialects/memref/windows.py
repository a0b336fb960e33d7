"""How the subscripts in a view become those in its source."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.index_lists import IndexList
from dfa.dialects.memref.layouts import as_memref, window
from dfa.dialects.shaped import OFFSETS, OUTPUT_SHAPE, SIZES, STRIDES, reassociation, sizes_of
from dfa.interfaces import Window
from dfa.ir import DIM, DYNAMIC, NUMBER, AffineExpr, AffineMap, Operation
from dfa.ir.affine import SYMBOL

_ZERO = AffineExpr(NUMBER, 0)


def _of_view(op: Operation, subscripts: Sequence[AffineExpr]) -> Window:
    """The symbols are the operands after the source."""
    map = AffineMap.get(len(sizes_of(op.result.type)), len(op.operands) - 1, subscripts)
    return window(op.operands[0], op.operands[1:], map)


def _entries(op: Operation, listed: IndexList) -> list[AffineExpr]:
    positions = iter(op.shape.positions(listed.operands))
    return [
        AffineExpr(SYMBOL, next(positions) - 1) if n == DYNAMIC else AffineExpr(NUMBER, n)
        for n in listed.static(op.shape)
    ]


def same(op: Operation) -> Window | None:
    if any(as_memref(each.type).shape is None for each in (op.operands[0], op.result)):
        return None
    return _of_view(op, [AffineExpr(DIM, at) for at in range(len(sizes_of(op.result.type)))])


def sliced(op: Operation) -> Window:
    """It does not matter which dimensions of size 1 were dropped, since their subscript is 0."""
    kept, at, subscripts = sizes_of(op.result.type), 0, _entries(op, OFFSETS)
    for axis, stride in enumerate(_entries(op, STRIDES)):
        if at < len(kept) and kept[at] == SIZES.static(op.shape)[axis]:
            subscripts[axis] = subscripts[axis].combine(
                "+", AffineExpr(DIM, at).combine("*", stride)
            )
            at += 1
    return _of_view(op, subscripts)


def permuted(op: Operation) -> Window:
    axes = [each.value for each in op.shape.expect("permutation", AffineMap).expressions]
    return _of_view(op, [AffineExpr(DIM, axes.index(axis)) for axis in range(len(axes))])


def expanded(op: Operation) -> Window:
    entries, subscripts = _entries(op, OUTPUT_SHAPE), []
    for group in reassociation(op.shape, op.operands[0].type, op.result.type):
        subscript = _ZERO
        for axis in group:
            subscript = subscript.combine("*", entries[axis]).combine("+", AffineExpr(DIM, axis))
        subscripts.append(subscript)
    return _of_view(op, subscripts)


def collapsed(op: Operation) -> Window | None:
    sizes = sizes_of(op.operands[0].type)
    subscripts = [_ZERO] * len(sizes)
    for at, group in enumerate(reassociation(op.shape, op.result.type, op.operands[0].type)):
        rest = AffineExpr(DIM, at)
        for axis in reversed(group[1:]):
            if sizes[axis] <= 0:
                return None
            size = AffineExpr(NUMBER, sizes[axis])
            subscripts[axis], rest = rest.combine("mod", size), rest.combine("floordiv", size)
        subscripts[group[0]] = rest
    return _of_view(op, subscripts)
