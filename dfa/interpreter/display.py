"""Concrete values as text."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Protocol, runtime_checkable

from dfa.arithmetic.values import member_type
from dfa.interfaces import Aggregate
from dfa.interpreter.storage import is_small_float
from dfa.ir.attributes import WIDEST_DECIMAL
from dfa.ir.floats import float_bits, float_value
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, IntegerType, integer_width, signed


@runtime_checkable
class _Shaped(Protocol):
    """A `Tensor`, whose own `repr` comes from here."""

    element: Type

    @property
    def sizes(self) -> tuple[int, ...]: ...

    def elements(self) -> Sequence[object]: ...


def show(value: object, type: Type) -> str:
    """Returns a concrete value as text.

    Integers are signed decimals, except that `i1` is 0 or 1.
    """
    if not isinstance(value, (int, tuple)) and isinstance(value, _Shaped):
        rows = [show(each, value.element) for each in value.elements()]
        for at in reversed(range(len(value.sizes))):
            size, count = value.sizes[at], prod(value.sizes[:at])
            rows = [f"[{', '.join(rows[row * size : (row + 1) * size])}]" for row in range(count)]
        return rows[0]
    if isinstance(value, tuple):
        listed = ", ".join(show(part, member_type(type, at)) for at, part in enumerate(value))
        return f"{{{listed}}}" if isinstance(type, Aggregate) else f"[{listed}]"
    if not isinstance(value, int):
        return repr(value)
    if isinstance(type, FloatType) and type.fraction:
        number = float_value(value, type)
        rounded = (float(f"{number:.{digits}g}") for digits in range(1, 18))
        return repr(next((each for each in rounded if float_bits(each, type) == value), number))
    if is_small_float(type):
        from dfa.interpreter.small_formats import small_format

        return repr(float(small_format(str(type))[0][value]))
    width = integer_width(type)
    if not 0 < width <= WIDEST_DECIMAL:
        return hex(value)
    unsigned = width == 1 or (isinstance(type, IntegerType) and type.signedness == "u")
    return str(value if unsigned else signed(value, width))
