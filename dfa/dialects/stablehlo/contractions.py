"""Dot products and convolutions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dfa.dialects.properties import array_of, integer, integers
from dfa.dialects.shaped import agree
from dfa.dialects.stablehlo.forms import SIGNATURE, pure_op
from dfa.dialects.stablehlo.rules import (
    TENSOR,
    expect_count,
    expect_dimensions,
    expect_sizes,
    ranked_sizes,
    tensor_of,
    window_count,
    without,
)
from dfa.dialects.stablehlo.terms import (
    CONVOLUTION,
    DOT,
    DOT_ALGORITHM,
    INTEGERS,
    LAYOUTS,
    POSITIVE,
    PRECISION,
    TABLE,
    convolution_numbers,
    padding,
    parameters,
    read_layouts,
    write_layouts,
)
from dfa.errors import require
from dfa.ir import DYNAMIC, I1, I64, ArrayAttr, Attribute, DenseAttr, Shape, TensorType
from dfa.text import STRING, Draft, Integers, Reader, Syntax, Writer

_FACTORS = {"lhs": TENSOR, "rhs": TENSOR}
_RESULT = {"result": TENSOR}
_PRECISIONS = {"precision_config?": array_of(PRECISION.name, PRECISION.accepts)}


def _read_precision(reader: Reader, draft: Draft) -> None:
    """`, precision = [HIGH, HIGH], algorithm = <...>`, where each part is optional."""
    more = reader.take(",")
    if more and reader.take_keyword("precision"):
        reader.expect("=")
        precisions = reader.enclosed("[]", lambda: PRECISION.read(reader))
        draft.attributes["precision_config"] = ArrayAttr.get(precisions)
        more = reader.take(",")
    if more:
        reader.expect("algorithm")
        reader.expect("=")
        draft.attributes["algorithm"] = DOT_ALGORITHM.read(reader)


def _write_precision(out: Writer) -> None:
    precisions = out.shape.attr("precision_config")
    if isinstance(precisions, ArrayAttr) and precisions.items:
        out.take("precision_config")
        words = [part for each in precisions.items for part in PRECISION.spell(each)]
        out.text(f", precision = [{', '.join(map(str, words))}]")
    algorithm = out.shape.properties.get("algorithm")
    if algorithm is not None:
        out.take("algorithm")
        out.parts([", algorithm = ", *DOT_ALGORITHM.spell(algorithm)])


_PRECISION = Syntax(_read_precision, _write_precision)


def _check_precision(shape: Shape) -> None:
    precisions = shape.attr("precision_config")
    few = not isinstance(precisions, ArrayAttr) or len(precisions.items) <= 2
    require(few, "takes at most two precisions")


def _verify_dot(shape: Shape) -> None:
    _check_precision(shape)
    lhs, rhs = map(ranked_sizes, shape.operand_types)
    require(len(lhs) in (1, 2) and len(rhs) in (1, 2), "needs vectors or matrices")
    require(agree(lhs[-1], rhs[0]), "needs its contracting dimensions to agree")
    expect_sizes(shape.result_types[0], lhs[:-1] + rhs[1:])


pure_op(
    "dot",
    _FACTORS,
    _RESULT,
    "operands custom<Precision>" + SIGNATURE,
    _verify_dot,
    _PRECISIONS,
    Precision=_PRECISION,
)


def _read_pairs(reader: Reader, role: str) -> dict[str, list[int]]:
    reader.expect("=")
    lhs = reader.enclosed("[]", reader.integer)
    reader.expect("x")
    rhs = reader.enclosed("[]", reader.integer)
    return {f"lhs_{role}_dimensions": lhs, f"rhs_{role}_dimensions": rhs}


def _read_dot_numbers(reader: Reader, draft: Draft) -> None:
    batching = {}
    if reader.take_keyword("batching_dims"):
        batching = _read_pairs(reader, "batching")
        reader.expect(",")
    reader.expect("contracting_dims")
    numbers = DOT.get(**batching, **_read_pairs(reader, "contracting"))
    draft.attributes["dot_dimension_numbers"] = numbers


def _pairs(numbers: Mapping[str, Any], role: str) -> tuple[list[int], list[int]]:
    return list(numbers[f"lhs_{role}_dimensions"]), list(numbers[f"rhs_{role}_dimensions"])


def _write_dot_numbers(out: Writer) -> None:
    out.take("dot_dimension_numbers")
    numbers = parameters(out.shape, "dot_dimension_numbers")
    if numbers["lhs_batching_dimensions"]:
        out.text(" batching_dims = {} x {},".format(*_pairs(numbers, "batching")))
    out.text(" contracting_dims = {} x {}".format(*_pairs(numbers, "contracting")))


def dot_sizes(numbers: Mapping[str, Any], lhs: Sequence[int], rhs: Sequence[int]) -> list[int]:
    """The shape of a product: the batch, and then the free dimensions of each side."""
    batching, contracting = _pairs(numbers, "batching"), _pairs(numbers, "contracting")
    free = []
    for side, (name, sizes) in enumerate([("lhs", lhs), ("rhs", rhs)]):
        paired = batching[side] + contracting[side]
        names = f"{name}_batching_dimensions' and '{name}_contracting_dimensions"
        expect_dimensions(paired, len(sizes), names)
        free += without(sizes, paired)
    for role, (left, right) in [("batching", batching), ("contracting", contracting)]:
        expect_count(right, len(left), f"rhs_{role}_dimensions")
        for one, other in zip(left, right, strict=True):
            require(agree(lhs[one], rhs[other]), f"needs its {role} dimensions to agree")
    return [lhs[at] for at in batching[0]] + free


def _verify_dot_general(shape: Shape) -> None:
    _check_precision(shape)
    numbers = parameters(shape, "dot_dimension_numbers")
    expect_sizes(shape.result_types[0], dot_sizes(numbers, *map(ranked_sizes, shape.operand_types)))


pure_op(
    "dot_general",
    _FACTORS,
    _RESULT,
    "operands `,` custom<Numbers> custom<Precision>" + SIGNATURE,
    _verify_dot_general,
    {
        "dot_dimension_numbers": DOT.as_property(),
        "algorithm?": DOT_ALGORITHM.as_property(),
        **_PRECISIONS,
    },
    Numbers=Syntax(_read_dot_numbers, _write_dot_numbers),
    Precision=_PRECISION,
)

for _name, _operands in [("einsum", _FACTORS), ("unary_einsum", {"operand": TENSOR})]:
    pure_op(
        _name,
        _operands,
        _RESULT,
        "operands `,` `config` `=` $einsum_config" + SIGNATURE,
        properties={"einsum_config": STRING},
    )

_WINDOW = {
    "stride": "window_strides",
    "pad": "padding",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
    "reverse": "window_reversal",
}
_LISTS = {
    "window_strides": INTEGERS,
    "lhs_dilation": INTEGERS,
    "rhs_dilation": INTEGERS,
    "window_reversal": Integers(I1),
}


def _read_padding(reader: Reader) -> Attribute:
    start = reader.position
    pairs = reader.enclosed("[]", lambda: reader.enclosed("[]", reader.integer))
    if any(len(pair) != 2 for pair in pairs):
        raise reader.error("expected a low and a high padding for each dimension", start)
    type = TensorType.get((len(pairs), 2), I64)
    return DenseAttr.get([each for pair in pairs for each in pair], type)


def _read_convolution(reader: Reader, draft: Draft) -> None:
    def read_entry() -> None:
        name = _WINDOW.get(reader.peek_word())
        if name is None or name in draft.attributes:
            raise reader.expected("one of " + ", ".join(_WINDOW) + ", each at most once")
        reader.word()
        reader.expect("=")
        value = _read_padding(reader) if name == "padding" else _LISTS[name].read(reader)
        if value is None:
            raise reader.expected("'['")
        draft.attributes[name] = value

    if reader.peek_word() == "raw":
        raise reader.expected("'['")
    draft.attributes["dimension_numbers"] = convolution_numbers(read_layouts(reader))
    for token in (",", "window", "="):
        reader.expect(token)
    reader.enclosed("{}", read_entry)


def _write_convolution(out: Writer) -> None:
    out.take("dimension_numbers")
    layouts = write_layouts(tuple(parameters(out.shape, "dimension_numbers").values()))
    out.text(f" {layouts}, window = {{")
    given = [(key, name) for key, name in _WINDOW.items() if name in out.shape.properties]
    for at, (key, name) in enumerate(given):
        out.text(f"{', ' if at else ''}{key} = ")
        value = out.take(name)
        if isinstance(value, DenseAttr):
            out.text(str([list(pair) for pair in padding(out.shape, ranked_sizes(value.type)[0])]))
        elif value is not None:
            _LISTS[name].write(out, value)
    out.text("}")


def _verify_convolution(shape: Shape) -> None:
    _check_precision(shape)
    lhs, rhs = map(ranked_sizes, shape.operand_types[:2])
    numbers, rank = parameters(shape, "dimension_numbers"), len(lhs)
    require(rank == len(rhs) and rank >= 2, "needs operands of one rank, which is at least 2")
    layouts = []
    for _, (first, second, spatial) in LAYOUTS:
        expect_count(numbers[spatial], rank - 2, spatial)
        layouts.append([numbers[first], numbers[second], *numbers[spatial]])
        expect_dimensions(layouts[-1], rank, "dimension_numbers")
    batch, features, *extents = [lhs[at] for at in layouts[0]]
    taken, made, *window = [rhs[at] for at in layouts[1]]
    groups, batches = integer(shape, "feature_group_count"), integer(shape, "batch_group_count")
    require(groups == 1 or batches == 1, "cannot group both its features and its batch")
    for size, count in [(batch, batches), (features, groups), (made, groups * batches)]:
        require(size == DYNAMIC or not size % count, f"cannot split {size} into {count} groups")
    matches = DYNAMIC in (features, taken) or features == taken * groups
    require(matches, f"has {features} input features, but its kernel takes {taken * groups}")
    lists = [integers(shape, name) or (1,) * (rank - 2) for name in _LISTS]
    for name, values in zip(_LISTS, lists, strict=True):
        expect_count(values, rank - 2, name)
    pads = padding(shape, rank - 2)
    sizes = [batch if batch == DYNAMIC else batch // batches, made]
    for at, extent in enumerate(extents):
        dilations = lists[1][at], lists[2][at]
        sizes.append(window_count(extent, window[at], lists[0][at], pads[at], dilations))
    for type in shape.operand_types[2:]:
        expect_sizes(type, [rank - 2, 2], "'padding'")
        sizes = [DYNAMIC] * rank
    expect_sizes(shape.result_types[0], [sizes[layouts[2].index(at)] for at in range(rank)])


_CONVOLUTION = {
    **{name + "?": kind for name, kind in _LISTS.items()},
    "dimension_numbers": CONVOLUTION.as_property(),
    "feature_group_count": POSITIVE,
    "batch_group_count": POSITIVE,
    **_PRECISIONS,
}
pure_op(
    "convolution",
    _FACTORS,
    _RESULT,
    "`(` operands `)` `dim_numbers` `=` custom<Convolution>" + SIGNATURE,
    _verify_convolution,
    {**_CONVOLUTION, "padding?": TABLE},
    Convolution=Syntax(_read_convolution, _write_convolution),
)
pure_op(
    "dynamic_conv",
    {**_FACTORS, "padding": tensor_of("iu", 2)},
    _RESULT,
    verify=_verify_convolution,
    properties=_CONVOLUTION,
)
