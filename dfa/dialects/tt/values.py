"""The ops of tt that compute values: casts, arithmetic, reshaping and products."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import prod

from dfa.dialects.constraints import FLOAT_LIKE, bool_like, like, same_dimensions
from dfa.dialects.properties import BOOLEAN, integer
from dfa.dialects.shaped import sizes_of
from dfa.dialects.tt.types import (
    INTEGER_TENSOR,
    INTEGERS,
    NUMBER,
    POINTER,
    POINTERS,
    TENSOR,
    VALUE,
    enumeration,
    expect_like,
    tensor_of,
    tt,
)
from dfa.errors import require
from dfa.interfaces import (
    Bitcast,
    Computes,
    Effects,
    FConvert,
    FDiv,
    HasRange,
    MovesElements,
    Pure,
    When,
    primitive,
)
from dfa.ir import (
    I32,
    I64,
    TRUE,
    UNIT,
    DenseArrayAttr,
    Derived,
    FloatType,
    IntegerAttr,
    IntegerType,
    Property,
    Same,
    Shape,
    bit_width,
    integer_width,
    scalar_of,
)
from dfa.ir.constraints import TypeRule
from dfa.text import (
    FLAG,
    STRING,
    Draft,
    Format,
    Integer,
    Integers,
    Keywords,
    Reader,
    Syntax,
    Writer,
)

_CAST = " attr-dict `:` type($src) `->` type($result)"
_I64_LIKE = like("an i64", lambda type: type is I64)

_MOST_PROGRAMS = (1 << 31) - 1


def _on_numbers(shape: Shape) -> bool:
    elements = [scalar_of(type) for type in shape.operand_types + shape.result_types]
    return all(integer_width(each) or getattr(each, "fraction", 0) for each in elements)


def _rounds_to_even(shape: Shape) -> bool:
    return _on_numbers(shape) and shape.attr("rounding") is not _ROUNDING.choices["rtz"]


_ROUNDING = enumeration("rtz rtne")
_MEANINGS: dict[str, object] = {
    "bitcast": When(_on_numbers, Computes(Bitcast)),
    "fp_to_fp": When(_rounds_to_even, Computes(FConvert)),
    "precise_sqrt": Computes(primitive("sqrt")),
    "precise_divf": Computes(FDiv),
    "get_program_id": HasRange.between(lambda _: (0, _MOST_PROGRAMS - 1)),
    "get_num_programs": HasRange.between(lambda _: (1, _MOST_PROGRAMS)),
    "make_range": HasRange.between(lambda s: (integer(s, "start"), integer(s, "end") - 1)),
    **dict.fromkeys("splat broadcast trans reshape gather".split(), MovesElements("src")),
    **dict.fromkeys(["unsplat", "expand_dims"], MovesElements("src", in_order=True)),
    **dict.fromkeys(["cat", "join"], MovesElements("lhs rhs")),
}


def _op(
    name: str,
    operands: Mapping[str, TypeRule],
    result: TypeRule,
    format: str | Format,
    verify: Callable[[Shape], None] | None = None,
    properties: Mapping[str, Property] | None = None,
) -> None:
    tt.op(
        name,
        Effects(traps=True) if name == "gather" else Pure,
        *([_MEANINGS[name]] if name in _MEANINGS else []),
        operands=operands,
        results={"result": result},
        properties=properties or {},
        format=format,
        verify=verify,
    )


def _verify_bitcast(shape: Shape) -> None:
    same_dimensions(shape)
    source, target = scalar_of(shape.operand_types[0]), scalar_of(shape.result_types[0])
    alike = POINTER.accepts(source) == POINTER.accepts(target)
    require(alike and bit_width(source) == bit_width(target), f"cannot cast {source} to {target}")


_op("int_to_ptr", {"src": _I64_LIKE}, POINTERS, "$src" + _CAST, same_dimensions)
_op("ptr_to_int", {"src": POINTERS}, _I64_LIKE, "$src" + _CAST, same_dimensions)
_op("bitcast", {"src": VALUE}, VALUE, "$src" + _CAST, _verify_bitcast)
_op(
    "fp_to_fp",
    {"src": FLOAT_LIKE},
    FLOAT_LIKE,
    "$src attr-dict (`,` `rounding` `=` $rounding^)? `:` type($src) `->` type($result)",
    same_dimensions,
    {"rounding?": _ROUNDING},
)

_FLOATS, _POINTERS = Same(FLOAT_LIKE), Same(POINTERS)
for _name, _operands, _type in [
    ("precise_sqrt", "x", _FLOATS),
    ("precise_divf", "x y", _FLOATS),
    ("approx_divf", "x y", _FLOATS),
    ("mulhiui", "x y", Same(INTEGERS)),
]:
    _op(_name, dict.fromkeys(_operands.split(), _type), _type, "operands attr-dict `:` type($x)")

_NAN = {"none": IntegerAttr.get(0, I32), "all": IntegerAttr.get(0xFFFF, I32)}
_op(
    "clampf",
    {"x": _FLOATS, "min": _FLOATS, "max": _FLOATS},
    _FLOATS,
    "operands `,` `propagateNan` `=` $propagateNan attr-dict `:` type($result)",
    properties={"propagateNan": Keywords(_NAN)},
)
_op(
    "addptr",
    {"ptr": _POINTERS, "offset": INTEGERS},
    _POINTERS,
    "operands attr-dict `:` type($result) `,` type($offset)",
    same_dimensions,
)

for _name in ("get_program_id", "get_num_programs"):
    _axis = {"axis": enumeration("x y z")}
    _op(_name, {}, I32, "$axis attr-dict `:` type($result)", properties=_axis)


def _verify_range(shape: Shape) -> None:
    start, end = integer(shape, "start"), integer(shape, "end")
    require(start <= end, "needs 'start' to be at most 'end'")
    expect_like(shape.result_types[0], [end - start], I32)


_op(
    "make_range",
    {},
    INTEGER_TENSOR,
    "attr-dict `:` type($result)",
    _verify_range,
    {"start": NUMBER, "end": NUMBER},
)


def _moves(
    sizes: Callable[[Shape, tuple[int, ...], tuple[int, ...]], tuple[int, ...]],
) -> Callable[[Shape], None]:
    """The rule of an op that keeps its elements. `sizes(shape, source, target)` is its result's."""

    def verify(shape: Shape) -> None:
        source, result = shape.operand_types[0], shape.result_types[0]
        expect_like(result, sizes(shape, sizes_of(source), sizes_of(result)), scalar_of(source))

    return verify


def _splat(_: Shape, source: tuple[int, ...], target: tuple[int, ...]) -> tuple[int, ...]:
    return target


def _unsplat(_: Shape, source: tuple[int, ...], target: tuple[int, ...]) -> tuple[int, ...]:
    require(prod(source) == 1, "needs a tensor of one element")
    return ()


def _expand(shape: Shape, source: tuple[int, ...], _: tuple[int, ...]) -> tuple[int, ...]:
    axis = integer(shape, "axis")
    require(0 <= axis <= len(source), f"needs 'axis' to be from 0 to {len(source)}")
    return (*source[:axis], 1, *source[axis:])


def _reshape(shape: Shape, source: tuple[int, ...], target: tuple[int, ...]) -> tuple[int, ...]:
    count = prod(source) * len(shape.operand_types)
    require(count == prod(target), f"cannot make {prod(target)} elements of {count}")
    return target


def _broadcast(_: Shape, source: tuple[int, ...], target: tuple[int, ...]) -> tuple[int, ...]:
    require(len(source) == len(target), "cannot change the rank")
    return tuple([new if old == 1 else old for old, new in zip(source, target, strict=True)])


def _transpose(shape: Shape, source: tuple[int, ...], _: tuple[int, ...]) -> tuple[int, ...]:
    order = shape.expect("order", DenseArrayAttr).values
    require(sorted(order) == list(range(len(source))), "needs 'order' to be a permutation")
    return tuple([source[at] for at in order])


def _split(_: Shape, source: tuple[int, ...], target: tuple[int, ...]) -> tuple[int, ...]:
    require(source[-1:] == (2,), "needs its last dimension to have size 2")
    return source[:-1]


def _gather(shape: Shape, source: tuple[int, ...], _: tuple[int, ...]) -> tuple[int, ...]:
    axis, indices = integer(shape, "axis"), sizes_of(shape.operand_types[1])
    require(0 <= axis < len(source), f"needs 'axis' to be a dimension below {len(source)}")
    agree = source[:axis] == indices[:axis] and source[axis + 1 :] == indices[axis + 1 :]
    require(agree and len(source) == len(indices), "needs its operands to differ only on 'axis'")
    return indices


def _read_reorder(reader: Reader, draft: Draft) -> None:
    if reader.take_keyword("allow_reorder"):
        draft.attributes["allow_reorder"] = UNIT


def _write_reorder(out: Writer) -> None:
    """In Triton 3.0 it is a boolean, which stays among the attributes."""
    if out.shape.attr("allow_reorder") is UNIT:
        out.take("allow_reorder")
        out.literal("allow_reorder")


_SOURCE, _HALF = {"src": TENSOR}, Same(TENSOR)
_PAIR = "operands attr-dict `:` type($lhs) `->` type($result)"
_op("splat", {"src": VALUE}, TENSOR, "$src" + _CAST, _moves(_splat))
_op(
    "unsplat", _SOURCE, Derived("src", scalar_of), "$src attr-dict `:` type($src)", _moves(_unsplat)
)
_op("expand_dims", _SOURCE, TENSOR, "$src" + _CAST, _moves(_expand), {"axis": NUMBER})
_op("broadcast", _SOURCE, TENSOR, "$src" + _CAST, _moves(_broadcast))
_op("trans", _SOURCE, TENSOR, "$src" + _CAST, _moves(_transpose), {"order": Integers(I32)})
_op("cat", {"lhs": _HALF, "rhs": _HALF}, TENSOR, _PAIR, _moves(_reshape))
_op("join", {"lhs": _HALF, "rhs": _HALF}, TENSOR, _PAIR, _moves(lambda _, half, __: (*half, 2)))
_op(
    "reshape",
    _SOURCE,
    TENSOR,
    Format(
        "$src custom<Reorder> (`efficient_layout` $efficient_layout^)?" + _CAST,
        Reorder=Syntax(_read_reorder, _write_reorder),
    ),
    _moves(_reshape),
    {"allow_reorder?": Property(), "efficient_layout?": FLAG},
)
tt.op(
    "split",
    Pure,
    MovesElements("src"),
    operands=_SOURCE,
    results={"outLHS": _HALF, "outRHS": _HALF},
    format="$src attr-dict `:` type($src) `->` type($outLHS)",
    verify=_moves(_split),
)
_op(
    "gather",
    {**_SOURCE, "indices": INTEGER_TENSOR},
    TENSOR,
    "$src `[` $indices `]` attr-dict `:` functional-type(operands, results)",
    _moves(_gather),
    {"axis": NUMBER, "efficient_layout?": FLAG},
)
_op(
    "histogram",
    {"src": INTEGER_TENSOR, "mask?": Derived("src", bool_like)},
    INTEGER_TENSOR,
    "$src (`,` $mask^)?" + _CAST,
)


def _verify_dot(shape: Shape) -> None:
    a, b, c = map(sizes_of, shape.operand_types)
    require(len(a) == len(b) and len(a) in (2, 3), "needs operands that both have rank 2 or 3")
    require(a[:-2] == b[:-2] and a[-1] == b[-2], "needs the sizes of 'a' and 'b' to agree")
    require(c == (*a[:-1], b[-1]), "needs 'c' to have the shape of the product")


_MATRIX = tensor_of("numbers", IntegerType, FloatType)
_SUM = Same(_MATRIX)
tt.op(
    "dot",
    Pure,
    operands={"a": _MATRIX, "b": _MATRIX, "c": _SUM},
    results={"d": _SUM},
    properties={
        "inputPrecision": enumeration("tf32 tf32x3 ieee bf16x3 bf16x6", default="ieee"),
        "maxNumImpreciseAcc": Integer(I32, default=0),
    },
    format="operands (`,` `inputPrecision` `=` $inputPrecision^)? attr-dict `:`"
    " type($a) `*` type($b) `->` type($d)",
    verify=_verify_dot,
)

_PACKED = enumeration("e4m3 e5m2 e2m3 e3m2 e2m1 bf16 fp16")
tt.op(
    "dot_scaled",
    Pure,
    operands={"a": _MATRIX, "b": _MATRIX, "c": _SUM, "a_scale?": _MATRIX, "b_scale?": _MATRIX},
    results={"d": _SUM},
    properties={
        "a_elem_type": _PACKED,
        "b_elem_type": _PACKED,
        **dict.fromkeys(("fastMath?", "lhs_k_pack?", "rhs_k_pack?"), BOOLEAN),
    },
    format="$a (`scale` $a_scale^)? `,` $b (`scale` $b_scale^)? `,` $c"
    " `lhs` `=` $a_elem_type `rhs` `=` $b_elem_type attr-dict `:`"
    " type($a) (`,` type($a_scale)^)? `*` type($b) (`,` type($b_scale)^)? `->` type($d)",
)

_IF_PURE = When(lambda shape: shape.attr("pure") is TRUE, Pure)
tt.op(
    "extern_elementwise",
    _IF_PURE,
    operands={"srcs*": VALUE},
    results={"result": VALUE},
    properties={"libname": STRING, "libpath": STRING, "symbol": STRING, "pure": BOOLEAN},
    format="operands attr-dict `:` functional-type(operands, $result)",
)
tt.op(
    "elementwise_inline_asm",
    _IF_PURE,
    operands="args*",
    results={"result*": VALUE},
    properties={
        "asm_string": STRING,
        "constraints": STRING,
        "pure": BOOLEAN,
        "packed_element": NUMBER,
    },
    format="$asm_string attr-dict ($args^ `:` type($args))? `->` type($result)",
)
