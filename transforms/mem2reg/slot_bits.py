"""Accesses to a slot that are not plain loads and stores of its own type, as work on values."""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory import Slot
from dfa.interfaces import (
    COPY,
    FILL,
    POISON,
    ZERO,
    Aggregate,
    And,
    Bitcast,
    ExtU,
    Freeze,
    IntToPtr,
    Mul,
    Or,
    PointerLike,
    Primitive,
    PtrToInt,
    Shl,
    ShrU,
    Target,
    Trunc,
    behavior,
    build_constant,
    build_primitive,
    constant_of,
    constant_shape,
    primitive_op,
)
from dfa.ir import Builder, Dialect, IntegerType, Operation, Type, Value, VectorType, bit_width
from dfa.limits import MAX_INTEGER_WIDTH

_NEEDED: Final = [And, Bitcast, ExtU, Freeze, IntToPtr, Mul, Or, PtrToInt, Shl, ShrU, Trunc]


class SlotBits:
    """Reinterprets values through integers, with the primitives of one dialect.

    In memory each byte is poison or not by itself, but an integer is poison as a whole. So a value
    is frozen before it shares an integer with bytes that it would otherwise spoil.
    """

    def __init__(self, dialect: Dialect, target: Target) -> None:
        self._dialect = dialect
        self._target = target

    def width(self, type: Type) -> int:
        """The bits of a type that an integer can stand for, with none to spare. Otherwise 0."""
        bits = 8 * (self._target.size(type) or 0)
        if isinstance(type, VectorType):
            lane = bit_width(type.element)
            exact = lane % 8 == 0 and lane * (type.count or 0) == bits
        else:
            exact = self._target.width(type) == bits
        native = constant_shape(self._dialect, 0, type) or isinstance(type, VectorType)
        return bits if exact and native and bits <= MAX_INTEGER_WIDTH else 0

    def converts(self, one: Type, other: Type) -> bool:
        if one is other:
            return True
        able = all(primitive_op(self._dialect, primitive) for primitive in _NEEDED)
        for type in (one, other):
            if isinstance(type, PointerLike) and not self._target.is_integral(type):
                return False
        first, second = self.width(one), self.width(other)
        # Which bits a smaller access touches depends on the byte order.
        placed = first == second or self._target.big_endian is not None
        return able and placed and first > 0 and second > 0

    def _build(self, at: Builder, primitive: Primitive, operands: list[Value], type: Type) -> Value:
        return build_primitive(at, self._dialect, primitive, operands, type)

    def _with(self, at: Builder, primitive: Primitive, value: Value, number: int) -> Value:
        constant = build_constant(at, self._dialect, number, value.type)
        assert constant is not None
        return self._build(at, primitive, [value, constant], value.type)

    def _frozen(self, at: Builder, value: Value) -> Value:
        constant = constant_of(value)
        safe = constant is not None and constant is not POISON
        return value if safe else self._build(at, Freeze, [value], value.type)

    def _to_integer(self, at: Builder, value: Value) -> Value:
        integer = IntegerType.get(self.width(value.type))
        if value.type is integer:
            return value
        if isinstance(value.type, VectorType):
            value = self._frozen(at, value)
        cast = PtrToInt if isinstance(value.type, PointerLike) else Bitcast
        return self._build(at, cast, [value], integer)

    def _from_integer(self, at: Builder, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        return self._build(
            at, IntToPtr if isinstance(type, PointerLike) else Bitcast, [value], type
        )

    def read(self, at: Builder, contents: Value, type: Type, offset: int = 0) -> Value:
        """The bytes of a slot's contents from `offset` on, as a value of this type."""
        bits = self._to_integer(at, contents)
        spare = self.width(contents.type) - self.width(type)
        shift = spare - 8 * offset if self._target.big_endian else 8 * offset
        if shift:
            bits = self._with(at, ShrU, bits, shift)
        if spare:
            bits = self._build(at, Trunc, [bits], IntegerType.get(self.width(type)))
        return self._from_integer(at, bits, type)

    def write(
        self, at: Builder, value: Value, contents: Value | None, type: Type, offset: int = 0
    ) -> Value:
        """A slot's contents after a store. The old ones are needed if the value is smaller."""
        bits = self._to_integer(at, value)
        if contents is not None:
            whole, part = self.width(type), self.width(value.type)
            old = self._to_integer(at, self._frozen(at, contents))
            bits = self._build(at, ExtU, [self._frozen(at, bits)], old.type)
            shift = whole - part - 8 * offset if self._target.big_endian else 8 * offset
            bits = self._with(at, Shl, bits, shift) if shift else bits
            kept = self._with(at, And, old, (1 << whole) - 1 - (((1 << part) - 1) << shift))
            bits = self._build(at, Or, [kept, bits], old.type)
        return self._from_integer(at, bits, type)

    def moved_as(self, op: Operation, slots: list[Slot]) -> Type | None:
        """The type in which a fill or a copy can be a store to, or a load from, these slots."""
        known = behavior(op)
        length = (known.access and known.access.length and known.access.length(op)) or 0
        assert isinstance(length, int)
        options = [slot.type for slot in slots if self._target.size(slot.type) == length]
        if known.kind == FILL and constant_of(op.operands[known.other]) != 0:
            options = []
        if 8 * length <= MAX_INTEGER_WIDTH:
            options.append(IntegerType.get(8 * length))
        for type in options:
            makes = known.kind == COPY or constant_shape(self._dialect, self._zero(type), type)
            if makes and all(self.converts(type, slot.type) for slot in slots):
                return type
        return None

    def can_fill(self, op: Operation, type: Type) -> bool:
        """Whether `filled` can make a value of this type for a fill."""
        if constant_of(op.operands[behavior(op).other]) == 0:
            return constant_shape(self._dialect, self._zero(type), type) is not None
        return isinstance(type, IntegerType) and self.width(type) > 0

    def _zero(self, type: Type) -> object:
        return ZERO if isinstance(type, (Aggregate, VectorType)) else 0

    def filled(self, at: Builder, byte: Value, type: Type) -> Value:
        """A value, of a type that `moved_as` gave, whose bytes all equal this one."""
        known = constant_of(byte)
        ones = ((1 << bit_width(type)) - 1) // 255
        if isinstance(known, int):
            value = build_constant(at, self._dialect, known * ones or self._zero(type), type)
            assert value is not None
            return value
        if byte.type is type:
            return byte
        return self._with(at, Mul, self._build(at, ExtU, [byte], type), ones)

    def has_gaps(self, type: Type) -> bool:
        """Whether a load and a store of this type would not carry all of its bytes."""
        if not isinstance(type, Aggregate):
            return not self.width(type)
        sizes = sum([self._target.size(member) or 0 for member in type.members])
        used = sizes * type.count if len(type.members) == 1 else sizes
        return used != self._target.size(type) or any(map(self.has_gaps, set(type.members)))
