"""Taking concrete values apart, and the one bit pattern that stands in for `UNDEF`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from dfa.errors import DfaError
from dfa.interfaces.layout import Aggregate, PointerLike
from dfa.interfaces.primitives import ZERO
from dfa.ir.terms import Type
from dfa.ir.types import TupleType, VectorType, bit_width

Kernel = Callable[..., Any]
"""A primitive on plain bit patterns. It gives one, a pair of them, or `POISON`."""

POINTER_WIDTH: Final = 64
ARBITRARY_BYTE: Final = 0xA5
"""Not zero, so that a program which wrongly relies on an undefined value shows it."""
MAX_MEMBERS: Final = 1 << 16
"""A vector or an aggregate with more members is never taken apart."""


class UndefinedBehavior(DfaError):
    """Raised when the evaluated program has undefined behaviour, such as a division by zero."""


def scalar_width(type: Type) -> int:
    """The bits that hold a number or a pointer here, whatever the target. 0 for any other type."""
    return POINTER_WIDTH if isinstance(type, PointerLike) else bit_width(type)


def arbitrary_bits(width: int) -> int:
    return int.from_bytes(bytes([ARBITRARY_BYTE]) * (width // 8 + 1), "little") % (1 << width)


def member_count(type: Type) -> int | None:
    """The lanes of a fixed-size vector or the members of an aggregate or a tuple, or None."""
    if isinstance(type, TupleType):
        return len(type.members)
    return type.count if isinstance(type, (Aggregate, VectorType)) else None


def member_type(type: Type, index: int) -> Type:
    if isinstance(type, VectorType):
        return type.element
    if isinstance(type, TupleType):
        return type.members[index]
    assert isinstance(type, Aggregate)
    return type.member(index)


def member(value: object, type: Type, index: int) -> object:
    """One member of a vector or an aggregate of this type."""
    if isinstance(value, tuple):
        return value[index]
    return 0 if value is ZERO and scalar_width(member_type(type, index)) else value


def unpacked(value: object, type: Type) -> tuple[object, ...]:
    if isinstance(value, tuple):
        return value
    return tuple([member(value, type, at) for at in range(member_count(type) or 0)])


def contains(value: object, wanted: object) -> bool:
    """Whether a value is `wanted`, or has it among its members at any depth."""
    if isinstance(value, tuple):
        for each in value:
            if contains(each, wanted):
                return True
    return value is wanted
