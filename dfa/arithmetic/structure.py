"""The primitives that move values about without computing on them."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.arithmetic.values import (
    MAX_MEMBERS,
    Kernel,
    arbitrary_bits,
    member,
    member_count,
    member_type,
    unpacked,
)
from dfa.interfaces.primitives import POISON, UNDEF, ZERO
from dfa.interfaces.target import Target
from dfa.ir.attributes import DenseArrayAttr
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import ShapedType, VectorType, scalar_of


def structural_evaluator(name: str, shape: Shape, target: Target) -> Kernel | None:
    types = shape.operand_types
    if name == "expect":
        return lambda *operands: operands[0]
    if name == "select":
        return _selection(types[0], types[1])
    if name == "freeze":
        return (lambda a: _freeze(a, types[0], target)) if _is_small(types[0]) else None
    if name == "bitcast":
        return _bitcast(types[0], shape.result_types[0], target)
    path = shape.expect("position", DenseArrayAttr).values
    if name == "extract":
        return lambda whole: _extract(whole, types[0], path)
    if not _is_small(types[0]):
        return None
    return lambda whole, part: _insert(whole, types[0], path, part)


def _is_small(type: Type) -> bool:
    """Whether a value of this type can be spelled out in full."""
    pending, room = [type], MAX_MEMBERS
    while pending and room >= 0:
        each = pending.pop()
        count = member_count(each) or 0
        if isinstance(each, ShapedType) and not count:
            return False
        room -= count
        pending += [member_type(each, at) for at in range(min(count, MAX_MEMBERS))]
    return room >= 0


def _select(condition: object, first: object, second: object) -> object:
    if condition is POISON:
        return POISON
    return second if (arbitrary_bits(1) if condition is UNDEF else condition) == 0 else first


def _selection(condition: Type, type: Type) -> Kernel | None:
    if not isinstance(condition, ShapedType):
        return _select
    if not _is_small(type):
        return None
    return lambda mask, a, b: tuple(
        map(_select, unpacked(mask, condition), unpacked(a, type), unpacked(b, type))
    )


def _freeze(value: object, type: Type, target: Target) -> object:
    if value is ZERO or member_count(type) is None:
        undefined = value is POISON or value is UNDEF
        return target.wrapped(arbitrary_bits(target.width(type)), type) if undefined else value
    parts = unpacked(value, type)
    return tuple([_freeze(part, member_type(type, at), target) for at, part in enumerate(parts)])


def _extract(value: object, type: Type, path: Sequence[int]) -> object:
    for index in path:
        value, type = member(value, type, index), member_type(type, index)
    return value


def _insert(whole: object, type: Type, path: Sequence[int], part: object) -> object:
    if not path:
        return part
    parts, at = list(unpacked(whole, type)), path[0]
    parts[at] = _insert(parts[at], member_type(type, at), path[1:], part)
    return tuple(parts)


def _bitcast(source: Type, result: Type, target: Target) -> Kernel | None:
    """It is a store and a load, so cutting lanes anew follows the byte order."""
    old, new = target.width(scalar_of(source)), target.width(scalar_of(result))
    if not (old and new and _is_small(source) and _is_small(result)):
        return None
    if old != new and target.big_endian is None:
        return None
    order = -1 if target.big_endian else 1

    def cast(value: object) -> object:
        lanes = unpacked(value, source) if isinstance(source, VectorType) else (value,)
        lanes = tuple([lane % (1 << old) if isinstance(lane, int) else lane for lane in lanes])
        cut = lanes if old == new else recut(lanes[::order], old, new)[::order]
        return target.wrapped(cut if isinstance(result, VectorType) else cut[0], result)

    return cast


def recut(lanes: tuple[object, ...], old: int, new: int) -> tuple[object, ...]:
    """Lanes of `old` bits as lanes of `new` bits, with the lowest first in both."""
    cut: list[object] = []
    for start in range(0, len(lanes) * old, new):
        parts = lanes[start // old : (start + new - 1) // old + 1]
        bits = 0
        for part in reversed(parts):
            bits = bits << old | (part if isinstance(part, int) else arbitrary_bits(old))
        if POISON in parts:
            cut.append(POISON)
        else:
            cut.append(
                UNDEF if parts.count(UNDEF) == len(parts) else (bits >> start % old) % 2**new
            )
    return tuple(cut)
