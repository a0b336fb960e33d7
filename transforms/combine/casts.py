"""Computing in the narrow type, where a value is widened only to be narrowed or compared."""

from __future__ import annotations

from typing import Final

from dfa.interfaces import (
    Add,
    And,
    ExtS,
    ExtU,
    Mul,
    Or,
    Primitive,
    Select,
    Shl,
    ShrS,
    ShrU,
    SIToFP,
    Sub,
    Trunc,
    UIToFP,
    Xor,
    behavior,
)
from dfa.ir import Operation, Value
from dfa.transforms.canonicalize.patterns import Folded, made_by, number, splat
from dfa.transforms.combine.arithmetic import same_in
from dfa.transforms.combine.terms import (
    make,
    make_with,
    owned,
    primitive_of,
    shift_amount,
    width_of,
)

_DEEPEST: Final = 5
_LOW_BITS_ONLY: Final = (Add, Sub, Mul, And, Or, Xor)
"""No bit of their result depends on a higher bit of an operand."""


class _Narrowing:
    """Computes the low bits of a tree of ops in a narrow type. `saved` counts the ops that go."""

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._type = root.results[0].type
        self._width = width_of(self._type)
        self.saved = 1

    def low_bits(self, value: Value, depth: int) -> Folded:
        root, type, constant = self._root, self._type, splat(value)
        if constant is not None:
            return number(root, constant)
        source, kind = value.op, primitive_of(value)
        if source is not None and kind is not None and kind in (ExtS, ExtU, Trunc):
            origin = source.operands[0]
            self.saved += int(value.has_one_use) - int(origin.type is not type)
            resize = kind if width_of(origin.type) < self._width else Trunc
            return origin if origin.type is type else make(root, resize, type, [origin])
        op = owned(value, root) if depth < _DEEPEST else None
        if op is not None:
            before = self.saved
            inside = self._inside(op, depth + 1)
            if inside is not None and self.saved >= before - 1:
                return inside
            self.saved = before
        self.saved -= 1
        return make(root, Trunc, type, [value])

    def _inside(self, op: Operation, depth: int) -> Folded:
        root, type, kind, operands = self._root, self._type, behavior(op).primitive, op.operands
        if kind is None:
            return None
        if kind in _LOW_BITS_ONLY:
            earlier = same_in(op.results[0], (1 << self._width) - 1)
            if earlier is not op.results[0]:
                self.saved += 1
                return self.low_bits(earlier, depth)
            return make(root, kind, type, [self.low_bits(each, depth) for each in operands])
        if kind is Select:
            arms = [self.low_bits(each, depth) for each in operands[1:]]
            return make(root, kind, type, [operands[0], *arms])
        if kind not in (Shl, ShrS, ShrU) or not 0 <= shift_amount(op) < self._width:
            return None
        if kind is Shl:
            return make_with(root, Shl, self.low_bits(operands[0], depth), shift_amount(op))
        extension = made_by(operands[0], ExtU) or made_by(operands[0], ExtS)
        if extension is None or extension.operands[0].type is not type:
            return None
        signed = behavior(extension).primitive is ExtS
        if signed and kind is ShrU:
            return None
        narrow = self.low_bits(operands[0], depth)
        return make_with(root, ShrS if signed else ShrU, narrow, shift_amount(op))


def truncate(op: Operation, _: Primitive) -> Folded:
    source, type = op.operands[0], op.results[0].type
    earlier = same_in(source, (1 << width_of(type)) - 1)
    if earlier is not source:
        return make(op, Trunc, type, [earlier])
    narrowing = _Narrowing(op)
    narrow = narrowing.low_bits(source, 0)
    return narrow if narrowing.saved > 0 else None


def extend(op: Operation, _: Primitive) -> Folded:
    """Cutting bits off and putting zeros back is a mask."""
    cut = made_by(op.operands[0], Trunc)
    if cut is None or not cut.results[0].has_one_use:
        return None
    wide, ones = cut.operands[0], (1 << width_of(op.operands[0].type)) - 1
    return make_with(op, And, wide, ones) if wide.type is op.results[0].type else None


def to_float(op: Operation, kind: Primitive) -> Folded:
    source, first = op.operands[0].op, primitive_of(op.operands[0])
    if source is None or not (first is ExtU or (first is ExtS and kind is SIToFP)):
        return None
    return make(op, UIToFP if first is ExtU else SIToFP, op.results[0].type, [source.operands[0]])
