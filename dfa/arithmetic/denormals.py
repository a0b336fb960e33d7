"""Floats in a function whose denormal mode takes tiny operands or results for zero."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.arithmetic.values import Kernel
from dfa.interfaces.target import DYNAMIC_DENORMALS, IEEE, Target
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, scalar_of

_ON_BITS: Final = frozenset("fneg fabs copysign isnan isinf isfinite isnormal".split())
"""No mode bears on these."""
_SURELY_FLUSHED: Final = frozenset(["fadd", "fsub", "fmul", "fdiv", "fcompare"])
"""Any other primitive may become a library call, or be folded by LLVM, without the mode."""


def _is_denormal(value: object, type: Type) -> bool:
    if isinstance(value, tuple):
        return any(_is_denormal(lane, type) for lane in value)
    if not isinstance(value, int) or not isinstance(type, FloatType):
        return False
    return 0 < value % (1 << type.width - 1) < 1 << type.fraction


def _flushed(value: object, type: Type, mode: str) -> object:
    if mode == IEEE or mode == DYNAMIC_DENORMALS or not _is_denormal(value, type):
        return value
    assert isinstance(value, int) and isinstance(type, FloatType)
    return value & 1 << type.width - 1 if mode == "preserve-sign" else 0


def flushing(
    plain: Kernel, name: str, types: list[Type], results: list[Type], target: Target
) -> Kernel:
    """A float kernel under the target's mode. A dynamic mode is taken to keep denormals."""
    if name in _ON_BITS or all(target.keeps_denormals(type) for type in types + results):
        return plain
    modes = [target.denormal_mode(type)[1] for type in types]
    last = target.denormal_mode(results[0])[0]

    def flush(*operands: int) -> object:
        result = plain(*[_flushed(x, types[at], modes[at]) for at, x in enumerate(operands)])
        if isinstance(result, tuple):
            return tuple([_flushed(part, results[0], last) for part in result])
        return _flushed(result, results[0], last)

    return flush


def is_left_open(
    name: str,
    operands: Sequence[object],
    types: Sequence[Type],
    exact: object,
    type: Type,
    target: Target,
) -> bool:
    """Whether the mode leaves the machine a choice. `exact` is the result before it is flushed."""
    if name in _ON_BITS:
        return False
    values = [(exact, scalar_of(type), 0)]
    values += [(operand, scalar_of(types[at]), 1) for at, operand in enumerate(operands)]
    for value, element, side in values:
        mode = target.denormal_mode(element)[side]
        # LangRef says that operands must be flushed, but only that results may be.
        sure = side == 1 and mode != DYNAMIC_DENORMALS and name in _SURELY_FLUSHED
        if mode != IEEE and not sure and _is_denormal(value, element):
            return True
    return False
