"""The index dialect. Its ops are portable: they may run with 32 or with 64 bits."""

from __future__ import annotations

from dfa.dialects.arith import INTEGER_PREDICATES, constant_shape, crosses_index
from dfa.errors import require
from dfa.interfaces import (
    CastS,
    CastU,
    Compare,
    Computes,
    IsConstant,
    MakesConstants,
    Pure,
    primitive,
)
from dfa.ir import (
    I1,
    INDEX,
    Constraint,
    Dialect,
    IntegerAttr,
    IntegerType,
    OpaqueAttr,
    Shape,
    Type,
)
from dfa.text import Integer, Keywords

index = Dialect.get("index")

_BINARY = """
    add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru
    and or xor
"""
for _name in _BINARY.split():
    index.op(
        _name,
        Computes(primitive(_name), portable=True),
        operands={"lhs": INDEX, "rhs": INDEX},
        results={"result": INDEX},
        format="$lhs `,` $rhs attr-dict",
    )


def _verify_cast(shape: Shape) -> None:
    source, target = shape.operand_types[0], shape.result_types[0]
    require(crosses_index(source, target), f"cannot turn {source} into {target}")


_CASTABLE = Constraint("an integer or an index", lambda t: t is INDEX or isinstance(t, IntegerType))
for _name, _primitive in [("casts", CastS), ("castu", CastU)]:
    index.op(
        _name,
        Computes(_primitive, portable=True),
        operands={"input": _CASTABLE},
        results={"output": _CASTABLE},
        format="$input attr-dict `:` type($input) `to` type($output)",
        verify=_verify_cast,
    )

_PREDICATE = Keywords(
    {word: OpaqueAttr.get(f"#index<cmp_predicate {word}>") for word in INTEGER_PREDICATES.split()}
)
index.op(
    "cmp",
    Computes(
        Compare, predicate=lambda shape: _PREDICATE.words[shape.properties["pred"]], portable=True
    ),
    operands={"lhs": INDEX, "rhs": INDEX},
    results={"result": I1},
    properties={"pred": _PREDICATE},
    format="$pred `(` $lhs `,` $rhs `)` attr-dict",
)

index.op("sizeof", Pure, results={"result": INDEX}, format="attr-dict")


def _constant_name(shape: Shape) -> str:
    value = shape.expect("value", IntegerAttr)
    return str(value) if value.type is I1 else f"idx{value.value}"


_CONSTANTS = {
    type: index.op(
        name,
        IsConstant(),
        results={"result": type},
        properties={"value": Integer(type)},
        format="attr-dict $value",
        result_name=_constant_name,
    )
    for name, type in [("constant", INDEX), ("bool.constant", I1)]
}


def _constant_shape(value: object, type: Type) -> Shape | None:
    if type in _CONSTANTS and isinstance(value, int):
        return Shape.get(_CONSTANTS[type], [], [type], {"value": IntegerAttr.get(value, type)})
    return constant_shape(value, type)


index.interfaces.append(MakesConstants(_constant_shape))
