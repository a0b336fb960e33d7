"""The chlo dialect: the ops that frameworks use, and that lower to several of StableHLO's."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest

from dfa.dialects.properties import BOOLEAN, NATURAL, array_of, integer
from dfa.dialects.shaped import PURE_IF_STATIC
from dfa.dialects.stablehlo.elementwise import CONSTANTS, ELEMENTS
from dfa.dialects.stablehlo.forms import SIGNATURE
from dfa.dialects.stablehlo.rules import (
    expect_element,
    expect_sizes,
    same_sizes,
    same_types,
    tensor_of,
)
from dfa.dialects.stablehlo.terms import (
    COMPARISON_TYPES,
    DIRECTIONS,
    DOT_DIMENSIONS,
    INTEGER,
    INTEGERS,
    PRECISIONS,
    dimension_numbers,
    enumeration,
)
from dfa.errors import require
from dfa.interfaces import IsConstant, MovesElements
from dfa.ir import (
    DYNAMIC,
    I1,
    I32,
    ISOLATED,
    SINGLE_BLOCK,
    ComplexType,
    Derived,
    Dialect,
    Property,
    Shape,
    ShapedType,
    Type,
    scalar_of,
    type_of,
)
from dfa.ir.constraints import TypeRule
from dfa.ir.rules import RESULT_SEGMENT_SIZES
from dfa.text import Draft, Format, Inexpressible, Integers, Reader, Syntax, Writer
from dfa.text.variables import distribute

chlo = Dialect.get("chlo")
chlo.interfaces.append(CONSTANTS)

DIRECTION = enumeration(chlo, "comparison_direction", DIRECTIONS)
COMPARISON_TYPE = enumeration(chlo, "comparison_type", COMPARISON_TYPES)
PRECISION = enumeration(chlo, "precision", PRECISIONS)
RAGGED_DOT = dimension_numbers(
    chlo, "ragged_dot", DOT_DIMENSIONS + "lhs_ragged_dimensions rhs_group_dimensions"
)

_ANY, _FLOATS, _BOOLEANS = (tensor_of(kinds, ranked=False) for kinds in ("biufc", "f", "b"))
_ARROW = "operands attr-dict `:` type(operands) `->` type(results)"


def _op(
    name: str,
    operands: Mapping[str, TypeRule],
    result: TypeRule,
    format: str | None,
    verify: Callable[[Shape], None] | None,
    properties: Mapping[str, Property] | None = None,
) -> None:
    chlo.op(
        name,
        *PURE_IF_STATIC,
        *([MovesElements("on_true on_false")] if "on_true" in operands else []),
        operands=operands,
        results={"result": result},
        properties=properties or {},
        format=format,
        verify=verify,
    )


for _names, _operands, _kinds in [
    ("acos acosh asin asinh atan atanh bessel_i1e conj cosh sinh square tan", "operand", "fc"),
    ("digamma erf erf_inv erfc lgamma", "operand", "f"),
    ("_asin_acos_kernel", "operand", "c"),
    ("next_after", "x y", "f"),
    ("polygamma", "n x", "f"),
    ("zeta", "x q", "f"),
    ("mulhi", "lhs rhs", "iu"),
]:
    _type = tensor_of(_kinds, ranked=False)
    for _name in _names.split():
        _op(_name, dict.fromkeys(_operands.split(), _type), _type, _ARROW, same_types)

for _name in ("is_inf", "is_neg_inf", "is_pos_inf"):
    _op(_name, {"operand": _FLOATS}, _BOOLEANS, _ARROW, same_sizes)


def _sizes(type: Type) -> tuple[int, ...] | None:
    return type.shape if isinstance(type, ShapedType) else None


def _broadcast(operands: Sequence[Type]) -> list[int] | None:
    """As in NumPy. StableHLO accepts shapes that do not broadcast, and then knows no result."""
    ranked = [sizes[::-1] for sizes in map(_sizes, operands) if sizes is not None]
    sizes = []
    for column in zip_longest(*ranked, fillvalue=1):
        stretched = set(column) - {1}
        if len(stretched - {DYNAMIC}) > 1:
            return None
        sizes.append(max(stretched, default=1))
    return sizes[::-1] if len(ranked) == len(operands) else None


def _broadcasts(element: Callable[[Type], Type]) -> Callable[[Shape], None]:
    def verify(shape: Shape) -> None:
        lhs, rhs = shape.operand_types[-2:]
        expect_element(rhs, scalar_of(lhs), "both its values")
        if len(shape.operand_types) == 2:
            expect_element(shape.result_types[0], element(scalar_of(lhs)))
        if "broadcast_dimensions" not in shape.properties:
            expect_sizes(shape.result_types[0], _broadcast(shape.operand_types))

    return verify


_KEEPS = _broadcasts(lambda element: element)
_PLACES = {"broadcast_dimensions?": INTEGERS}
_ARITHMETIC = """
    add atan2 divide maximum minimum multiply next_after polygamma power remainder shift_left
    shift_right_arithmetic shift_right_logical subtract
"""
for _names, _type, _rule in [
    (_ARITHMETIC, _ANY, _KEEPS),
    ("and or xor", tensor_of("biu", ranked=False), _KEEPS),
    ("zeta", _FLOATS, _KEEPS),
    ("complex", _FLOATS, _broadcasts(ComplexType.get)),
]:
    for _name in _names.split():
        _both = {"lhs": _type, "rhs": _type}
        _op("broadcast_" + _name, _both, _ANY, "operands" + SIGNATURE, _rule, _PLACES)

_op(
    "broadcast_compare",
    {"lhs": _ANY, "rhs": _ANY},
    _BOOLEANS,
    "operands" + SIGNATURE,
    _broadcasts(lambda _: I1),
    {
        **_PLACES,
        "comparison_direction": DIRECTION.as_property(),
        "compare_type?": COMPARISON_TYPE.as_property(),
    },
)
_op(
    "broadcast_select",
    {"pred": _BOOLEANS, "on_true": _ANY, "on_false": _ANY},
    _ANY,
    "operands" + SIGNATURE,
    _KEEPS,
)

chlo.op(
    "constant",
    IsConstant(),
    results={"output": Derived("value", type_of)},
    properties={"value": ELEMENTS},
    format="attr-dict $value",
)
_op("constant_like", {"operand": _ANY}, _ANY, None, same_sizes, {"value": Property()})
_op(
    "ragged_dot",
    {"lhs": _ANY, "rhs": _ANY, "group_sizes": tensor_of("iu")},
    _ANY,
    None,
    None,
    {
        "ragged_dot_dimension_numbers": RAGGED_DOT.as_property(),
        "precision_config?": array_of(PRECISION.name, PRECISION.accepts),
    },
)


def _verify_top_k(shape: Shape) -> None:
    operand, (values, indices), k = shape.operand_types[0], shape.result_types, integer(shape, "k")
    expect_element(values, scalar_of(operand), "'values'")
    expect_element(indices, I32, "'indices'")
    sizes = _sizes(operand)
    if sizes is not None:
        enough = sizes and (sizes[-1] == DYNAMIC or k <= sizes[-1])
        require(enough, f"needs at least {k} elements in its last dimension")
        for type in shape.result_types:
            expect_sizes(type, (*sizes[:-1], k))


chlo.op(
    "top_k",
    *PURE_IF_STATIC,
    operands={"operand": _ANY},
    results={"values": _ANY, "indices": _ANY},
    properties={"k": INTEGER, "is_stable?": BOOLEAN},
    format="`(` $operand `,` `k` `=` $k (`,` `is_stable` `=` $is_stable^)? `)` attr-dict `:`"
    " type($operand) `->` `(` type($values) `,` type($indices) `)`",
    verify=_verify_top_k,
)


def _read_scan_types(reader: Reader, draft: Draft) -> None:
    inputs, results = reader.signature()
    distribute(reader, draft, draft.definition.operands, inputs)
    outputs = max(len(results) - len(draft.operands["inits"]), 0)
    draft.types.update(outputs=results[:outputs], carries=results[outputs:])


def _write_scan_types(out: Writer) -> None:
    if len(out.types_of("carries")) != len(out.types_of("inits")):
        raise Inexpressible
    out.space()
    out.signature(out.shape.operand_types, out.shape.result_types)


chlo.op(
    "scan",
    operands={"inputs*": _ANY, "inits*": _ANY},
    results={"outputs*": _ANY, "carries*": _ANY},
    regions="body",
    properties={
        "dimension": NATURAL,
        "scan_dim_size?": NATURAL,
        "is_reverse?": BOOLEAN,
        "is_associative?": BOOLEAN,
        RESULT_SEGMENT_SIZES: Integers(I32),
    },
    traits=ISOLATED | SINGLE_BLOCK,
    format=Format(
        "`(` $inputs `)` `inits` ` ` `(` $inits `)` `dimension` `` `=` `` $dimension"
        " attr-dict-with-keyword $body `:` custom<Types>",
        Types=Syntax(_read_scan_types, _write_scan_types),
    ),
    verify=lambda shape: require(
        len(shape.result_types) >= len(shape.positions("inits")), "needs a result for each carry"
    ),
)
