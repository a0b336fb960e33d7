"""Folds for the ops that move or measure elements, and for those that complete a primitive."""

from __future__ import annotations

from typing import Final

from dfa.arithmetic import fold_declared, fold_move
from dfa.interfaces import (
    ExtractsElement,
    InsertsElement,
    Materializes,
    Measures,
    MovesElements,
    Target,
    behavior,
    constant_for,
    constant_of,
    declaration,
)
from dfa.ir import Operation, Shape, ShapedType, Value

_MOST_INSERTS: Final = 64
"""How far an extract looks back, so that a long chain does not take quadratic time."""


def fold_tensor_op(op: Operation) -> Value | Shape | None:
    """A value that exists or the shape of a constant op, which may replace the op's one result."""
    known = behavior(op)
    if len(op.results) != 1 or not known.disposable or declaration(op, Materializes) is not None:
        return None
    constants = [constant_of(operand) for operand in op.operands]
    measures, result = declaration(op, Measures), op.results[0]
    if measures is not None:
        value = Target.of(op).wrapped(measures.size(op.shape, constants), result.type)
    else:
        value = fold_move(op, constants) if known.moved else fold_declared(op, constants)
    if value is not None:
        return constant_for(result, value, op)
    moves = declaration(op, MovesElements)
    if isinstance(moves, ExtractsElement):
        return _inserted(op, moves)
    source = op.operands[known.moved[0]] if len(known.moved) == 1 else None
    # With a static type, a reshape to that same type has nothing left to change.
    static = isinstance(result.type, ShapedType) and result.type.count is not None
    same = static and source is not None and source.type is result.type
    return source if same and moves is not None and moves.in_order else None


def _group(op: Operation, name: str) -> list[Value]:
    return [op.operands[at] for at in op.shape.positions(name)]


def _inserted(op: Operation, extracts: ExtractsElement) -> Value | None:
    """The element that an earlier op put where this one looks."""
    [whole], wanted = _group(op, extracts.source), _group(op, extracts.indices)
    for _ in range(_MOST_INSERTS):
        earlier = whole.op
        inserts = None if earlier is None else declaration(earlier, InsertsElement)
        if earlier is None or inserts is None:
            return None
        pairs = zip(wanted, _group(earlier, inserts.indices), strict=True)
        verdicts = [_are_equal(one, other) for one, other in pairs]
        if all(verdicts):
            return _group(earlier, inserts.element)[0]
        if False not in verdicts:
            return None
        [whole] = _group(earlier, inserts.dest)
    return None


def _are_equal(one: Value, other: Value) -> bool | None:
    if one is other:
        return True
    left, right = constant_of(one), constant_of(other)
    return left == right if isinstance(left, int) and isinstance(right, int) else None
