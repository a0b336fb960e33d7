"""Constants, and the ops that work on each element alone."""

from __future__ import annotations

import re

from dfa.dialects.properties import integer
from dfa.dialects.stablehlo.forms import (
    SAME,
    SIGNATURE,
    pure_op,
    read_signature,
    result_type,
    short_types,
)
from dfa.dialects.stablehlo.rules import (
    TENSOR,
    common_sizes,
    expect_element,
    expect_sizes,
    expect_types,
    gives,
    kind_of,
    part_of,
    ranked_sizes,
    same_elements,
    same_sizes,
    same_types,
    sizes_fit,
    tensor_of,
)
from dfa.dialects.stablehlo.terms import ACCURACY, COMPARISON_TYPE, DIRECTION, stablehlo
from dfa.errors import require
from dfa.interfaces import IsConstant, MakesConstants, constant_attribute
from dfa.ir import (
    I1,
    I32,
    ComplexType,
    IntegerAttr,
    Property,
    Shape,
    ShapedType,
    TensorType,
    Type,
    bit_width,
    scalar_of,
    type_of,
    with_scalar,
)
from dfa.text import Draft, Inexpressible, Integer, Reader, Syntax, Writer

_FLOATS = tensor_of("f")
_BOOLEANS = tensor_of("b")
ELEMENTS = Property("a tensor's elements", lambda value: isinstance(type_of(value), ShapedType))


def _read_constant(reader: Reader, draft: Draft) -> None:
    """A quantised constant differs in type from its elements, and has a form like the generic."""
    if reader.take("("):
        reader.expect(")")
        if reader.take("<"):
            reader.attr_dict(draft)
            reader.expect(">")
        reader.attr_dict(draft)
        reader.expect(":")
        read_signature(reader, draft)
        return
    reader.attr_dict(draft)
    value = draft.attributes["value"] = reader.attribute()
    type = type_of(value)
    if type is not None:
        draft.types["output"] = [type]


def _write_constant(out: Writer) -> None:
    value = out.take("value")
    if value is None or type_of(value) is not out.shape.result_types[0]:
        raise Inexpressible
    out.attr_dict()
    out.parts([" ", value])


def _verify_constant(shape: Shape) -> None:
    type = type_of(shape.properties["value"])
    assert type is not None
    expect_types(shape.result_types, [type], "its result")


_CONSTANT = stablehlo.op(
    "constant",
    IsConstant(),
    results={"output": TENSOR},
    properties={"value": ELEMENTS},
    format=Syntax(_read_constant, _write_constant),
    result_name=lambda shape: "c" if kind_of(scalar_of(shape.result_types[0])) in "biu" else "cst",
    verify=_verify_constant,
)


def _constant_shape(value: object, type: Type) -> Shape | None:
    """StableHLO's consumers know neither `arith.constant` nor poison."""
    elements = constant_attribute(value, type) if isinstance(type, TensorType) else None
    return None if elements is None else Shape.get(_CONSTANT, [], [type], {"value": elements})


CONSTANTS = MakesConstants(_constant_shape)
stablehlo.interfaces.append(CONSTANTS)

_APPROXIMATED = """
    cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh
"""
for _names, _kinds in [
    (_APPROXIMATED, "fc"),
    ("ceil floor round_nearest_afz round_nearest_even", "f"),
    ("count_leading_zeros popcnt", "iu"),
    ("not", "biu"),
    ("negate", "iufc"),
    ("sign", "ifc"),
]:
    _type = tensor_of(_kinds)
    _accuracy = {"result_accuracy?": ACCURACY.as_property()} if _names is _APPROXIMATED else {}
    for _name in _names.split():
        pure_op(
            _name, {"operand": _type}, {"result": _type}, "$operand" + SAME, same_types, _accuracy
        )

for _name, _type, _result, _rule in [
    ("abs", tensor_of("ifc"), tensor_of("if"), gives(part_of)),
    ("real", tensor_of("fc"), _FLOATS, gives(part_of)),
    ("imag", tensor_of("fc"), _FLOATS, gives(part_of)),
    ("convert", TENSOR, TENSOR, same_sizes),
    ("uniform_quantize", _FLOATS, TENSOR, same_sizes),
    ("uniform_dequantize", TENSOR, _FLOATS, same_sizes),
]:
    pure_op(_name, {"operand": _type}, {"result": _result}, "$operand" + SAME, _rule)

pure_op("is_finite", {"x": _FLOATS}, {"y": _BOOLEANS}, "$x" + SIGNATURE, same_sizes)

for _names, _kinds in [
    ("add maximum minimum multiply", "biufc"),
    ("subtract divide remainder power", "iufc"),
    ("and or xor", "biu"),
    ("shift_left shift_right_arithmetic shift_right_logical", "iu"),
    ("atan2", "fc"),
]:
    _type = tensor_of(_kinds)
    for _name in _names.split():
        _operands = {"lhs": _type, "rhs": _type}
        pure_op(_name, _operands, {"result": _type}, "$lhs `,` $rhs" + SAME, same_types)


def _complex_types(given: list[Type], count: int) -> list[Type]:
    return [with_scalar(given[0], part_of(scalar_of(given[0])))] * count + given


pure_op(
    "complex",
    {"lhs": _FLOATS, "rhs": _FLOATS},
    {"result": tensor_of("c")},
    "$lhs `,` $rhs attr-dict `:` custom<Types>",
    gives(ComplexType.get),
    Types=short_types(1, _complex_types, result_type),
)

pure_op(
    "compare",
    {"lhs": TENSOR, "rhs": TENSOR},
    {"result": _BOOLEANS},
    "$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)?" + SIGNATURE,
    gives(lambda _: I1),
    {
        "comparison_direction": DIRECTION.as_property(),
        "compare_type?": COMPARISON_TYPE.as_property(),
    },
)


def _verify_select(shape: Shape) -> None:
    predicate, *values = shape.operand_types + shape.result_types
    sizes = common_sizes(values, "its values")
    for type in values:
        expect_element(type, scalar_of(values[0]), "its values")
    if ranked_sizes(predicate):
        expect_sizes(predicate, sizes, "'pred'")


pure_op(
    "select",
    {"pred": _BOOLEANS, "on_true": TENSOR, "on_false": TENSOR},
    {"result": TENSOR},
    "operands attr-dict `:` custom<Types>",
    _verify_select,
    Types=short_types(
        2,
        lambda given, _: [given[0]] + [given[1]] * 3,
        lambda shape: list(shape.operand_types[:2]),
    ),
)


def _verify_clamp(shape: Shape) -> None:
    low, operand, high = shape.operand_types
    same_elements(shape)
    expect_sizes(shape.result_types[0], ranked_sizes(operand))
    for bound in (low, high):
        if ranked_sizes(bound):
            expect_sizes(bound, ranked_sizes(operand), "its bounds")


pure_op(
    "clamp",
    {"min": TENSOR, "operand": TENSOR, "max": TENSOR},
    {"result": TENSOR},
    "operands" + SAME,
    _verify_clamp,
)


def _verify_bitcast(shape: Shape) -> None:
    types = [shape.operand_types[0], shape.result_types[0]]
    kinds = [kind_of(scalar_of(type)) for type in types]
    if "q" in kinds:
        return
    require(kinds.count("c") != 1, "cannot convert between real and complex elements")
    (few, narrow), (many, wide) = sorted(
        [(bit_width(part_of(scalar_of(type))), ranked_sizes(type)) for type in types]
    )
    wanted = wide if few == many else (*wide, many // max(few, 1))
    unchecked = few == many and len(narrow) != len(wide)  # StableHLO lets that pass.
    require(
        unchecked or sizes_fit(narrow, wanted),
        "needs its operand and its result to hold the same bits",
    )


pure_op(
    "bitcast_convert",
    {"operand": TENSOR},
    {"result": TENSOR},
    "operands" + SIGNATURE,
    _verify_bitcast,
)

_FLOAT_FORMAT = re.compile(r"e([0-9]{1,9})m([0-9]{1,9})")
_BITS = ("exponent_bits", "mantissa_bits")


def _read_format(reader: Reader, draft: Draft) -> None:
    match = _FLOAT_FORMAT.fullmatch(reader.peek_word())
    if match is None:
        raise reader.expected("a format such as 'e5m10'")
    reader.word()
    for name, digits in zip(_BITS, match.groups(), strict=True):
        draft.attributes[name] = IntegerAttr.get(int(digits), I32)


def _write_format(out: Writer) -> None:
    for name in _BITS:
        out.take(name)
    out.text(" e{}m{}".format(*[integer(out.shape, name) for name in _BITS]))


pure_op(
    "reduce_precision",
    {"operand": _FLOATS},
    {"output": _FLOATS},
    "$operand `,` `format` `=` custom<Format>" + SAME,
    same_types,
    {
        "exponent_bits": Integer(I32, test=lambda bits: bits > 0, summary="a positive i32"),
        "mantissa_bits": Integer(I32, test=lambda bits: bits >= 0, summary="an i32 from 0 up"),
    },
    Format=Syntax(_read_format, _write_format),
)
