"""Type constraints and rules that several dialects share.

A constraint named `..._LIKE` takes the scalar, and also a vector or a tensor of it.
"""

from __future__ import annotations

from collections.abc import Callable

from dfa.errors import require
from dfa.ir import (
    I1,
    INDEX,
    Constraint,
    FloatType,
    IntegerType,
    Shape,
    ShapedType,
    TensorType,
    Type,
    VectorType,
    bit_width,
    with_scalar,
)


def is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and not type.signedness


def is_float(type: Type) -> bool:
    return isinstance(type, FloatType) or type.parts == ("!llvm.ppc_fp128",)


def number_width(type: Type) -> int:
    """Like `bit_width`, but also for the one float type that dfa cannot compute in."""
    return bit_width(type) or (128 if is_float(type) else 0)


def like(summary: str, scalar: Callable[[Type], object]) -> Constraint:
    """A scalar that passes the test, or a vector or a tensor of such scalars."""
    return Constraint(
        f"{summary}, or a vector or tensor of those",
        lambda type: scalar(type.element if isinstance(type, VectorType | TensorType) else type),
    )


INTEGER = Constraint("an integer", lambda type: isinstance(type, IntegerType))
SIGNLESS_INTEGER = Constraint("a signless integer", is_signless)
SIGNLESS_INTEGER_OR_INDEX = Constraint(
    "a signless integer or an index", lambda type: type is INDEX or is_signless(type)
)
FLOAT = Constraint("a float", is_float)

SIGNLESS_INTEGER_LIKE = like(SIGNLESS_INTEGER_OR_INDEX.summary, SIGNLESS_INTEGER_OR_INDEX.accepts)
"""It takes `index` too, which `FIXED_WIDTH_INTEGER_LIKE` does not."""
FIXED_WIDTH_INTEGER_LIKE = like(SIGNLESS_INTEGER.summary, is_signless)
FLOAT_LIKE = like(FLOAT.summary, is_float)
BOOL_LIKE = like("an i1", lambda type: type is I1)


def bool_like(type: Type) -> Type:
    """The type of a comparison of two values of this type."""
    return with_scalar(type, I1)


def _dimensions(type: Type) -> object:
    if not isinstance(type, ShapedType):
        return None
    return type.__class__, type.shape, type.scalable if isinstance(type, VectorType) else ()


def same_dimensions(shape: Shape) -> None:
    """An op rule: its operands and results differ at most in their elements."""
    kinds = {_dimensions(type) for type in shape.operand_types + shape.result_types}
    require(len(kinds) == 1, "needs the same shape for all its operands and results")
