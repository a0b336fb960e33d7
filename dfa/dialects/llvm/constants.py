"""Ops that make a value out of nothing, and how passes make them."""

from __future__ import annotations

from dfa.dialects.constraints import is_signless
from dfa.dialects.llvm.properties import ANY_ATTRIBUTE
from dfa.dialects.llvm.types import (
    TOKEN,
    VALUE,
    ArrayType,
    StructType,
    is_compatible,
    is_float,
    is_pointer,
    lane,
    llvm,
)
from dfa.errors import require
from dfa.interfaces import (
    POISON,
    UNDEF,
    ZERO,
    IsConstant,
    MakesConstants,
    Pure,
    constant_attribute,
)
from dfa.ir import (
    I8,
    ArrayAttr,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    Shape,
    ShapedType,
    StringAttr,
    Type,
    VectorType,
    bit_width,
)


def string_type(string: StringAttr) -> Type:
    return ArrayType.get(string.size, I8)


def _elements(type: Type) -> tuple[int | None, Type]:
    """How many scalars nested arrays and vectors hold, if that is fixed, and their type."""
    count = 1
    while isinstance(type, ArrayType):
        count, type = count * type.count, type.members[0]
    if isinstance(type, VectorType):
        return None if type.count is None else count * type.count, type.element
    return count, type


def _verify_constant(shape: Shape) -> None:
    value, type = shape.properties["value"], shape.result_types[0]
    if isinstance(value, IntegerAttr):
        fits = is_signless(type)
    elif isinstance(value, FloatAttr):
        fits = value.type is type or (is_signless(type) and bit_width(type) == value.type.width)
    elif isinstance(value, StringAttr):
        fits = type is string_type(value)
    elif isinstance(value, DenseAttr) and isinstance(value.type, ShapedType):
        count = _elements(type)[0]
        fits = isinstance(type, (ArrayType, VectorType)) and count in (None, value.type.count)
    elif isinstance(value, ArrayAttr):
        fits = isinstance(type, (ArrayType, StructType)) and type.count == len(value.items)
    else:
        fits = isinstance(type, (ArrayType, VectorType))
    require(fits, f"cannot give its value the type {type}")


def _zero(shape: Shape) -> object:
    type = shape.result_types[0]
    return 0 if bit_width(type) or is_pointer(type) else ZERO


_CONSTANT = llvm.op(
    "mlir.constant",
    IsConstant(),
    results={"res": VALUE},
    properties={"value": ANY_ATTRIBUTE},
    format="`(` $value `)` attr-dict `:` type($res)",
    verify=_verify_constant,
)
_TYPED = "attr-dict `:` type($res)"
_SPECIAL: dict[object, str] = {
    ZERO: "llvm.mlir.zero",
    UNDEF: "llvm.mlir.undef",
    POISON: "llvm.mlir.poison",
}
llvm.op("mlir.zero", IsConstant(_zero), results={"res": VALUE}, format=_TYPED)
llvm.op("mlir.undef", IsConstant(lambda _: UNDEF), results={"res": VALUE}, format=_TYPED)
llvm.op("mlir.poison", IsConstant(lambda _: POISON), results={"res": VALUE}, format=_TYPED)
llvm.op("mlir.none", Pure, results={"res": TOKEN}, format=_TYPED)


def _constant_shape(value: object, type: Type) -> Shape | None:
    if not is_compatible(type) or type is TOKEN:
        return None
    special = _SPECIAL.get(ZERO if value == 0 and is_pointer(type) else value)
    if special is not None:
        return Shape.get(special, (), [type])
    numeric = is_signless(lane(type)) or is_float(lane(type))
    attribute = constant_attribute(value, type) if numeric else None
    return None if attribute is None else Shape.get(_CONSTANT, (), [type], {"value": attribute})


llvm.interfaces.append(MakesConstants(_constant_shape))
