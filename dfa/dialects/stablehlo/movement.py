"""The ops that make, reshape, cut and join tensors, and those on tuples."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from dfa.dialects.properties import NATURAL, integer, integers
from dfa.dialects.shaped import agree
from dfa.dialects.stablehlo.forms import SAME, SIGNATURE, pure_op, result_type, short_types
from dfa.dialects.stablehlo.rules import (
    SCALAR,
    SIZES,
    TENSOR,
    VALUE,
    expect_count,
    expect_dimensions,
    expect_element,
    expect_result,
    expect_sizes,
    expect_static,
    expect_types,
    ranked_sizes,
    same_elements,
    same_types,
    tensor_of,
)
from dfa.dialects.stablehlo.terms import INTEGERS
from dfa.errors import require
from dfa.ir import (
    DYNAMIC,
    I32,
    I64,
    Constraint,
    DenseArrayAttr,
    Shape,
    TensorType,
    TupleType,
    Type,
    scalar_of,
)
from dfa.text import Draft, Integer, Reader, Syntax, Writer

_OPERAND = {"operand": TENSOR}
_RESULT = {"result": TENSOR}
_INDEX = tensor_of("iu", 0)
_SIZE = TensorType.get((), I32)


def _sizes(shape: Shape) -> tuple[int, ...]:
    return ranked_sizes(shape.operand_types[0])


def _dimension(shape: Shape, name: str, type: Type) -> int:
    dimension = integer(shape, name)
    expect_dimensions([dimension], len(ranked_sizes(type)), name)
    return dimension


def _expect_size_lists(shape: Shape, first: int, rank: int) -> None:
    """The operands from `first` on have one element for each dimension."""
    for at in range(first, len(shape.operand_types)):
        expect_sizes(shape.operand_types[at], [rank], f"'{shape.definition.operands[at].name}'")


def _verify_iota(shape: Shape) -> None:
    result = shape.result_types[0]
    _dimension(shape, "iota_dimension", result)
    if not shape.operand_types:
        expect_static(result)


pure_op(
    "iota",
    {},
    {"output": tensor_of("iufc")},
    "`dim` `=` $iota_dimension attr-dict `:` type($output)",
    _verify_iota,
    {"iota_dimension": NATURAL},
)
pure_op(
    "dynamic_iota",
    {"output_shape": SIZES},
    _RESULT,
    "$output_shape `,` `dim` `=` $iota_dimension" + SIGNATURE,
    _verify_iota,
    {"iota_dimension": NATURAL},
)

pure_op(
    "broadcast",
    _OPERAND,
    _RESULT,
    "$operand `,` `sizes` `=` $broadcast_sizes" + SIGNATURE,
    lambda shape: expect_result(shape, integers(shape, "broadcast_sizes") + _sizes(shape)),
    {"broadcast_sizes": INTEGERS},
)


def _verify_broadcast(shape: Shape) -> None:
    result, dimensions = shape.result_types[0], integers(shape, "broadcast_dimensions")
    target = ranked_sizes(result)
    expect_element(result, scalar_of(shape.operand_types[0]))
    expect_count(dimensions, len(_sizes(shape)), "broadcast_dimensions")
    expect_dimensions(dimensions, len(target), "broadcast_dimensions")
    for size, at in zip(_sizes(shape), dimensions, strict=True):
        require(size == 1 or agree(size, target[at]), f"cannot broadcast {size} to {target[at]}")
    if len(shape.operand_types) == 1:
        expect_static(result)


pure_op(
    "broadcast_in_dim",
    _OPERAND,
    _RESULT,
    "$operand `,` `dims` `=` $broadcast_dimensions" + SIGNATURE,
    _verify_broadcast,
    {"broadcast_dimensions": INTEGERS},
)
pure_op(
    "dynamic_broadcast_in_dim",
    {**_OPERAND, "output_dimensions": SIZES},
    _RESULT,
    "operands `,` `dims` `=` $broadcast_dimensions" + SIGNATURE,
    _verify_broadcast,
    {
        "broadcast_dimensions": INTEGERS,
        "known_expanding_dimensions?": INTEGERS,
        "known_nonexpanding_dimensions?": INTEGERS,
    },
)


def _verify_reshape(shape: Shape) -> None:
    result = shape.result_types[0]
    source, target = _sizes(shape), ranked_sizes(result)
    expect_element(result, scalar_of(shape.operand_types[0]))
    if DYNAMIC not in source + target:
        before, after = prod(source), prod(target)
        require(before == after, f"cannot reshape {before} elements to {after}")
    _expect_size_lists(shape, 1, len(target))
    if len(shape.operand_types) == 1:
        expect_static(result)


pure_op("reshape", _OPERAND, _RESULT, "operands" + SIGNATURE, _verify_reshape)
pure_op(
    "dynamic_reshape",
    {**_OPERAND, "output_shape": SIZES},
    _RESULT,
    "operands" + SIGNATURE,
    _verify_reshape,
)


def _verify_transpose(shape: Shape) -> None:
    sizes, permutation = _sizes(shape), integers(shape, "permutation")
    expect_count(permutation, len(sizes), "permutation")
    expect_dimensions(permutation, len(sizes), "permutation")
    expect_result(shape, [sizes[at] for at in permutation])


pure_op(
    "transpose",
    _OPERAND,
    _RESULT,
    "$operand `,` `dims` `=` $permutation" + SIGNATURE,
    _verify_transpose,
    {"permutation": INTEGERS},
)


def _verify_reverse(shape: Shape) -> None:
    same_types(shape)
    expect_dimensions(integers(shape, "dimensions"), len(_sizes(shape)), "dimensions")


pure_op(
    "reverse",
    _OPERAND,
    _RESULT,
    "$operand `,` `dims` `=` $dimensions" + SAME,
    _verify_reverse,
    {"dimensions": INTEGERS},
)


def _verify_concatenate(shape: Shape) -> None:
    require(shape.operand_types, "needs at least one operand")
    same_elements(shape)
    along = _dimension(shape, "dimension", shape.operand_types[0])
    sizes, lengths = list(_sizes(shape)), []
    sizes[along] = DYNAMIC
    for type in shape.operand_types:
        expect_sizes(type, sizes, "its operands")
        lengths.append(ranked_sizes(type)[along])
    sizes[along] = DYNAMIC if DYNAMIC in lengths else sum(lengths)
    expect_result(shape, sizes)


pure_op(
    "concatenate",
    {"inputs*": TENSOR},
    _RESULT,
    "$inputs `,` `dim` `=` $dimension" + SIGNATURE,
    _verify_concatenate,
    {"dimension": NATURAL},
)


def _per_dimension(shape: Shape, names: Sequence[str]) -> list[tuple[int, ...]]:
    """For each dimension of the first operand: its size, and its entry in each of these lists."""
    for name in names:
        expect_count(integers(shape, name), len(_sizes(shape)), name)
    return list(zip(_sizes(shape), *[integers(shape, name) for name in names], strict=True))


_RANGES = ("start_indices", "limit_indices", "strides")


def _read_ranges(reader: Reader, draft: Draft) -> None:
    def read_range() -> tuple[int, int, int]:
        start = reader.integer()
        reader.expect(":")
        return start, reader.integer(), reader.integer() if reader.take(":") else 1

    ranges = reader.enclosed("[]", read_range)
    for at, name in enumerate(_RANGES):
        draft.attributes[name] = DenseArrayAttr.get([each[at] for each in ranges], I64)


def _write_ranges(out: Writer) -> None:
    for name in _RANGES:
        out.take(name)
    ranges = [
        f"{start}:{limit}" if stride == 1 else f"{start}:{limit}:{stride}"
        for _, start, limit, stride in _per_dimension(out.shape, _RANGES)
    ]
    out.text(f" [{', '.join(ranges)}]")


def _verify_slice(shape: Shape) -> None:
    sizes = []
    for size, start, limit, stride in _per_dimension(shape, _RANGES):
        inside = 0 <= start <= limit and (size == DYNAMIC or limit <= size)
        require(inside and stride > 0, f"cannot take {start}:{limit}:{stride} of its operand")
        sizes.append(-((start - limit) // stride))
    expect_result(shape, sizes)


pure_op(
    "slice",
    _OPERAND,
    _RESULT,
    "$operand custom<Ranges>" + SIGNATURE,
    _verify_slice,
    dict.fromkeys(_RANGES, INTEGERS),
    Ranges=Syntax(_read_ranges, _write_ranges),
)


def _check_window(shape: Shape, window: Sequence[int]) -> None:
    sizes = _sizes(shape)
    starts = [shape.operand_types[at] for at in shape.positions("start_indices")]
    expect_count(starts, len(sizes), "start_indices")
    require(len(set(starts)) <= 1, "needs all its start indices to have one type")
    require(len(window) == len(sizes), "needs its slice to have the rank of its operand")
    for size, taken in zip(sizes, window, strict=True):
        inside = taken == DYNAMIC or (taken >= 0 and (size == DYNAMIC or taken <= size))
        require(inside, f"cannot have a slice of size {taken} in a dimension of size {size}")


def _verify_dynamic_slice(shape: Shape) -> None:
    _check_window(shape, integers(shape, "slice_sizes"))
    expect_result(shape, integers(shape, "slice_sizes"))


pure_op(
    "dynamic_slice",
    {**_OPERAND, "start_indices*": _INDEX},
    _RESULT,
    "operands `,` custom<Comma> `sizes` `=` $slice_sizes" + SIGNATURE,
    _verify_dynamic_slice,
    {"slice_sizes": INTEGERS},
    # StableHLO prints a second comma where there are no indices.
    Comma=Syntax(lambda reader, _: reader.take(","), lambda _: None),
)


def _verify_update(shape: Shape) -> None:
    update = shape.operand_types[1]
    expect_element(update, scalar_of(shape.operand_types[0]), "'update'")
    _check_window(shape, ranked_sizes(update))
    expect_result(shape, _sizes(shape))


pure_op(
    "dynamic_update_slice",
    {**_OPERAND, "update": TENSOR, "start_indices*": _INDEX},
    _RESULT,
    "operands" + SIGNATURE,
    _verify_update,
)


def _verify_computed_sizes(shape: Shape) -> None:
    """The last three operands give numbers that only the running program knows."""
    rank = len(_sizes(shape))
    _expect_size_lists(shape, len(shape.operand_types) - 3, rank)
    expect_result(shape, [DYNAMIC] * rank)


pure_op(
    "real_dynamic_slice",
    {**_OPERAND, **dict.fromkeys(_RANGES, SIZES)},
    _RESULT,
    "operands" + SIGNATURE,
    _verify_computed_sizes,
)

_PADDING = ("edge_padding_low", "edge_padding_high", "interior_padding")


def _verify_pad(shape: Shape) -> None:
    same_elements(shape)
    sizes = []
    for size, low, high, interior in _per_dimension(shape, _PADDING):
        require(interior >= 0, "cannot have a negative 'interior_padding'")
        padded = size + low + high + max(size - 1, 0) * interior
        require(size == DYNAMIC or padded >= 0, "cannot remove more elements than there are")
        sizes.append(DYNAMIC if size == DYNAMIC else padded)
    expect_result(shape, sizes)


pure_op(
    "pad",
    {**_OPERAND, "padding_value": SCALAR},
    _RESULT,
    "operands `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,`"
    " `interior` `=` $interior_padding" + SIGNATURE,
    _verify_pad,
    dict.fromkeys(_PADDING, INTEGERS),
)
pure_op(
    "dynamic_pad",
    {**_OPERAND, "padding_value": SCALAR, **dict.fromkeys(_PADDING, SIZES)},
    _RESULT,
    "operands" + SIGNATURE,
    _verify_computed_sizes,
)


def _verify_dimension_size(shape: Shape) -> None:
    along = _dimension(shape, "dimension", shape.operand_types[0])
    if len(shape.operand_types) > 1:
        sizes = _sizes(shape)
        expect_result(shape, [*sizes[:along], DYNAMIC, *sizes[along + 1 :]])


for _name, _operands, _results in [
    ("get_dimension_size", {}, {"result": _SIZE}),
    ("set_dimension_size", {"size": _SIZE}, {}),
]:
    pure_op(
        _name,
        {**_OPERAND, **_operands},
        _results or _RESULT,
        "operands `,` `dim` `=` $dimension" + SIGNATURE,
        _verify_dimension_size,
        {"dimension": NATURAL},
    )

_TUPLE = Constraint("a tuple", lambda type: isinstance(type, TupleType))


def _members(type: Type) -> list[Type]:
    return list(type.members) if isinstance(type, TupleType) else []


pure_op(
    "tuple",
    {"val*": VALUE},
    {"result": _TUPLE},
    "$val attr-dict `:` custom<Types>",
    lambda shape: expect_types(shape.operand_types, _members(shape.result_types[0]), "its members"),
    Types=short_types(1, lambda given, _: _members(given[0]) + given, result_type),
)


def _verify_tuple_element(shape: Shape) -> None:
    members, index = _members(shape.operand_types[0]), integer(shape, "index")
    require(0 <= index < len(members), f"cannot take member {index} of {len(members)}")
    expect_types(shape.result_types, [members[index]], "its result")


pure_op(
    "get_tuple_element",
    {"operand": _TUPLE},
    {"result": VALUE},
    "$operand `[` $index `]`" + SIGNATURE,
    _verify_tuple_element,
    {"index": Integer(I32)},
)
