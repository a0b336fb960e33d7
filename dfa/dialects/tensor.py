"""The tensor dialect.

A tensor is a value, so no op here touches memory. One that can go out of bounds, or be given sizes
that do not fit, traps.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.bodies import check_entry, check_exit, check_parent, inside
from dfa.dialects.constraints import SIGNLESS_INTEGER_OR_INDEX
from dfa.dialects.index_lists import IndexList
from dfa.dialects.origins import concatenated, overwritten, picked
from dfa.dialects.shaped import (
    COLLAPSE,
    EXPAND,
    GROUPS,
    OFFSETS,
    OUTPUT_SHAPE,
    PURE_IF_STATIC,
    RANKED_TENSOR,
    SIZES,
    SLICE,
    SLICE_OPERANDS,
    SLICE_PROPERTIES,
    SLICE_SYNTAX,
    STRIDES,
    TENSOR,
    as_shaped,
    check_compatible,
    check_dynamic_sizes,
    check_same_elements,
    check_subscripts,
    checked_slice,
    element_of,
    reassociation,
    sizes_of,
    slice_lists,
)
from dfa.errors import require
from dfa.interfaces import (
    Bitcast,
    Computes,
    Effects,
    ElementRoute,
    ExtractsElement,
    GeneratesElements,
    HasSizes,
    InsertsElement,
    Materializes,
    Measures,
    MovesElements,
    PassesElements,
    Pure,
    Slices,
    When,
    Yields,
)
from dfa.ir import (
    DYNAMIC,
    I1,
    INDEX,
    SINGLE_BLOCK,
    TERMINATOR,
    Constraint,
    DenseArrayAttr,
    Dialect,
    IntegerAttr,
    Operation,
    Same,
    Shape,
    TensorType,
    Type,
    Value,
    bit_width,
    with_scalar,
)
from dfa.text import FLAG, Format, Integer, Integers

tensor = Dialect.get("tensor")


_TRAPS = Effects(traps=True)
_SIGNATURE = "attr-dict `:` functional-type(operands, results)"
_CAST = "$source attr-dict `:` type($source) `to` type($dest)"
_INDICES = Constraint(
    "a ranked tensor of signless integers or indices",
    lambda type: (
        RANKED_TENSOR.accepts(type) and SIGNLESS_INTEGER_OR_INDEX.accepts(as_shaped(type).element)
    ),
)


def _keeps_layout(shape: Shape) -> bool:
    return with_scalar(shape.operand_types[0], I1) is with_scalar(shape.result_types[0], I1)


def _verify_bitcast(shape: Shape) -> None:
    types = shape.operand_types + shape.result_types
    elements = [as_shaped(type).element for type in types]
    widths = {0 if element is INDEX else bit_width(element) for element in elements}
    require(len(widths) == 1 and 0 not in widths, "needs integers or floats of one width")
    check_compatible(*types)


tensor.op(
    "bitcast",
    *PURE_IF_STATIC,
    When(_keeps_layout, Computes(Bitcast)),
    operands={"source": TENSOR},
    results={"dest": TENSOR},
    format=_CAST,
    verify=_verify_bitcast,
)


def _verify_cast(shape: Shape) -> None:
    check_same_elements(*shape.operand_types, *shape.result_types)
    check_compatible(*shape.operand_types, *shape.result_types)


tensor.op(
    "cast",
    HasSizes.like("source"),
    *PURE_IF_STATIC,
    MovesElements("source", in_order=True),
    operands={"source": TENSOR},
    results={"dest": TENSOR},
    format=_CAST,
    result_name=lambda _: "cast",
    verify=_verify_cast,
)


def _total(sizes: Sequence[int]) -> int:
    return DYNAMIC if DYNAMIC in sizes else sum(sizes)


def _joined(shape: Shape) -> list[int]:
    along = shape.expect("dim", IntegerAttr).value
    return concatenated([sizes_of(type) for type in shape.operand_types], along)


def _verify_concat(shape: Shape) -> None:
    inputs, result = shape.operand_types, shape.result_types[0]
    dim, wanted = shape.expect("dim", IntegerAttr).value, sizes_of(result)
    require(inputs, "needs at least one operand")
    check_same_elements(*inputs, result)
    require(all(len(sizes_of(type)) == len(wanted) for type in inputs), "cannot change the rank")
    require(0 <= dim < len(wanted), f"cannot join along dimension {dim}")
    for axis, sizes in enumerate(zip(*map(sizes_of, inputs), strict=True)):
        given = {_total(sizes)} if axis == dim else set(sizes)
        require(
            len({*given, wanted[axis]} - {DYNAMIC}) < 2, f"has unequal sizes in dimension {axis}"
        )


tensor.op(
    "concat",
    *PURE_IF_STATIC,
    MovesElements("inputs", origins=_joined),
    operands={"inputs*": RANKED_TENSOR},
    results={"result": RANKED_TENSOR},
    properties={"dim": Integer()},
    format=f"`dim` `(` $dim `)` $inputs {_SIGNATURE}",
    result_name=lambda _: "concat",
    verify=_verify_concat,
)

tensor.op(
    "dim",
    _TRAPS,
    Measures("source", "index"),
    operands={
        "source": Constraint(
            "a tensor with dimensions", lambda t: isinstance(t, TensorType) and t.shape != ()
        ),
        "index": INDEX,
    },
    results={"result": INDEX},
    format="attr-dict $source `,` $index `:` type($source)",
    result_name=lambda _: "dim",
)

tensor.op(
    "rank",
    Pure,
    operands={"tensor": TENSOR},
    results={"result": INDEX},
    format="$tensor attr-dict `:` type($tensor)",
    result_name=lambda _: "rank",
)


def _verify_sizes(shape: Shape, others: int = 0) -> None:
    check_dynamic_sizes(shape.result_types[0], len(shape.operand_types) - others)


# Its contents are unspecified, so one such tensor may stand for another.
tensor.op(
    "empty",
    HasSizes.given("dynamicSizes"),
    *PURE_IF_STATIC,
    operands={"dynamicSizes*": INDEX},
    results={"result": RANKED_TENSOR},
    format="`(` $dynamicSizes `)` attr-dict `:` type($result)",
    verify=_verify_sizes,
)

tensor.op(
    "splat",
    HasSizes.given("dynamicSizes"),
    *PURE_IF_STATIC,
    MovesElements("input"),
    operands={"input": element_of("aggregate"), "dynamicSizes*": INDEX},
    results={"aggregate": RANKED_TENSOR},
    format="$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)",
    result_name=lambda _: "splat",
    verify=lambda shape: _verify_sizes(shape, 1),
)


def _verify_from_elements(shape: Shape) -> None:
    count = as_shaped(shape.result_types[0]).count
    require(count is not None, "needs a result of static sizes")
    require(count == len(shape.operand_types), f"needs {count} elements")


tensor.op(
    "from_elements",
    Pure,
    MovesElements("elements", in_order=True),
    operands={"elements*": element_of("result")},
    results={"result": RANKED_TENSOR},
    format="$elements attr-dict `:` type($result)",
    result_name=lambda _: "from_elements",
    verify=_verify_from_elements,
)

tensor.op(
    "extract",
    _TRAPS,
    ExtractsElement("tensor", "indices"),
    operands={"tensor": RANKED_TENSOR, "indices*": INDEX},
    results={"result": element_of("tensor")},
    format="$tensor `[` $indices `]` attr-dict `:` type($tensor)",
    result_name=lambda _: "extracted",
    verify=lambda shape: check_subscripts(shape.operand_types[0], len(shape.operand_types) - 1),
)

_UPDATED = Same(RANKED_TENSOR)
tensor.op(
    "insert",
    HasSizes.like("dest"),
    _TRAPS,
    InsertsElement("scalar", "dest", "indices"),
    operands={"scalar": element_of("dest"), "dest": _UPDATED, "indices*": INDEX},
    results={"result": _UPDATED},
    format="$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
    result_name=lambda _: "inserted",
    verify=lambda shape: check_subscripts(shape.operand_types[1], len(shape.operand_types) - 2),
)


def _verify_slice(shape: Shape, whole: Type, part: Type) -> None:
    check_same_elements(whole, part)
    checked_slice(shape, whole, part)


def _sliced(shape: Shape, whole: int = 0) -> list[int] | None:
    """The places of a static slice in the operand `whole`, which is then the last."""
    if len(shape.operand_types) > whole + 1:
        return None
    sizes = sizes_of(shape.operand_types[whole])
    ranges = zip(*slice_lists(shape, len(sizes), len(sizes)), strict=True)
    return picked(sizes, [[start + n * step for n in range(size)] for start, size, step in ranges])


def _ranges(op: Operation) -> list[tuple[int | Value, ...]]:
    return list(zip(*[each.entries(op) for each in (OFFSETS, SIZES, STRIDES)], strict=True))


tensor.op(
    "extract_slice",
    Slices("source", _ranges),
    HasSizes.given("sizes"),
    _TRAPS,
    MovesElements("source", origins=_sliced),
    operands={"source": RANKED_TENSOR, **SLICE_OPERANDS},
    results={"result": RANKED_TENSOR},
    properties=SLICE_PROPERTIES,
    format=Format(
        f"$source {SLICE} attr-dict `:` type($source) `to` type($result)", **SLICE_SYNTAX
    ),
    result_name=lambda _: "extracted_slice",
    verify=lambda shape: _verify_slice(shape, shape.operand_types[0], shape.result_types[0]),
)

_INSERT_SLICE = Format(
    f"$source `into` $dest {SLICE} attr-dict `:` type($source) `into` type($dest)", **SLICE_SYNTAX
)


def _slice_inserted(shape: Shape) -> list[int] | None:
    places = _sliced(shape, whole=1)
    return None if places is None else overwritten(sizes_of(shape.operand_types[1]), places)


def _verify_insert_slice(shape: Shape) -> None:
    _verify_slice(shape, shape.operand_types[1], shape.operand_types[0])


tensor.op(
    "insert_slice",
    Slices("dest", _ranges),
    HasSizes.like("dest"),
    _TRAPS,
    MovesElements("source dest", origins=_slice_inserted),
    operands={"source": RANKED_TENSOR, "dest": _UPDATED, **SLICE_OPERANDS},
    results={"result": _UPDATED},
    properties=SLICE_PROPERTIES,
    format=_INSERT_SLICE,
    result_name=lambda _: "inserted_slice",
    verify=_verify_insert_slice,
)


def _verify_combined(op: Operation) -> None:
    parent = op.parent_op
    if parent is None or parent.shape.definition.dialect.built_in:
        check_parent(op, "scf.forall.in_parallel")


# It has no result, but makes part of one of the loop around it.
tensor.op(
    "parallel_insert_slice",
    Slices("dest", _ranges),
    Effects(observable=True, traps=True),
    operands={"source": RANKED_TENSOR, "dest": RANKED_TENSOR, **SLICE_OPERANDS},
    properties=SLICE_PROPERTIES,
    format=_INSERT_SLICE,
    verify=_verify_insert_slice,
    verify_op=_verify_combined,
)


def _verify_gathered(shape: Shape, name: str, whole: Type, indices: Type, part: Type) -> None:
    dims, sizes = shape.expect(name, DenseArrayAttr).values, sizes_of(whole)
    rising = list(dims) == sorted(set(dims) & set(range(len(sizes))))
    require(dims and rising, f"needs '{name}' to list dimensions of {whole}, in rising order")
    fits = sizes_of(indices)[-1:] == (len(dims),)
    require(fits, f"needs the last size of its indices to be the length of '{name}'")
    check_same_elements(whole, part)
    batch = sizes_of(indices)[:-1]
    full = (*batch, *[1 if axis in dims else size for axis, size in enumerate(sizes)])
    reduced = (*batch, *[size for axis, size in enumerate(sizes) if axis not in dims])
    require(sizes_of(part) in (full, reduced), f"needs {part} to have the sizes of the slices")


tensor.op(
    "gather",
    _TRAPS,
    MovesElements("source"),
    operands={"source": RANKED_TENSOR, "indices": _INDICES},
    results={"result": RANKED_TENSOR},
    properties={"gather_dims": Integers(), "unique?": FLAG},
    format="$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? "
    + _SIGNATURE,
    result_name=lambda _: "gather",
    verify=lambda s: _verify_gathered(s, "gather_dims", *s.operand_types, *s.result_types),
)


def _verify_scatter(shape: Shape) -> None:
    source, dest, indices = shape.operand_types
    _verify_gathered(shape, "scatter_dims", dest, indices, source)
    require("unique" in shape.properties, "needs 'unique'")


tensor.op(
    "scatter",
    _TRAPS,
    MovesElements("source dest"),
    operands={"source": RANKED_TENSOR, "dest": RANKED_TENSOR, "indices": _INDICES},
    results={"result": RANKED_TENSOR},
    properties={"scatter_dims": Integers(), "unique?": FLAG},
    format="$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)`"
    f" (`unique` $unique^)? {_SIGNATURE}",
    result_name=lambda _: "scatter",
    verify=_verify_scatter,
)


def _verify_reshape(shape: Shape) -> None:
    source, sizes, result = map(as_shaped, shape.operand_types + shape.result_types)
    check_same_elements(source, result)
    require(len(sizes_of(sizes)) == 1, "needs a row of sizes")
    if result.shape is not None:
        require(sizes.count == len(result.shape), "needs a size for each dimension of its result")
        counts = {source.count, result.count} - {None}
        require(len(counts) < 2, "cannot change the number of elements")


tensor.op(
    "reshape",
    _TRAPS,
    MovesElements("source", in_order=True),
    operands={"source": TENSOR, "shape": _INDICES},
    results={"result": TENSOR},
    format=f"$source `(` $shape `)` {_SIGNATURE}",
    result_name=lambda _: "reshape",
    verify=_verify_reshape,
)


def _verify_regrouping(shape: Shape, collapsed: Type, expanded: Type) -> None:
    check_same_elements(collapsed, expanded)
    reassociation(shape, collapsed, expanded)


def _verify_expand(shape: Shape) -> None:
    _verify_regrouping(shape, shape.operand_types[0], shape.result_types[0])
    OUTPUT_SHAPE.checked(shape, len(sizes_of(shape.result_types[0])))


tensor.op(
    "expand_shape",
    *PURE_IF_STATIC,
    MovesElements("src", in_order=True),
    operands={"src": RANKED_TENSOR, "output_shape*": INDEX},
    results={"result": RANKED_TENSOR},
    properties={"reassociation": GROUPS, "static_output_shape": Integers()},
    format=EXPAND,
    result_name=lambda _: "expanded",
    verify=_verify_expand,
)

tensor.op(
    "collapse_shape",
    *PURE_IF_STATIC,
    MovesElements("src", in_order=True),
    operands={"src": RANKED_TENSOR},
    results={"result": RANKED_TENSOR},
    properties={"reassociation": GROUPS},
    format=COLLAPSE,
    result_name=lambda _: "collapsed",
    verify=lambda shape: _verify_regrouping(shape, shape.result_types[0], shape.operand_types[0]),
)


def _verify_element_region(op: Operation) -> None:
    """The region makes the element at the subscripts that it is given."""
    result = as_shaped(op.result.type)
    check_entry(op, 0, [INDEX] * len(sizes_of(result)))
    check_exit(op, 0, "tensor.yield", [result.element])


tensor.op(
    "generate",
    PassesElements(lambda _: [ElementRoute(yielded=0, result=0)]),
    GeneratesElements(),
    HasSizes.given("dynamicExtents"),
    *PURE_IF_STATIC,
    operands={"dynamicExtents*": INDEX},
    results={"result": RANKED_TENSOR},
    regions="body",
    traits=SINGLE_BLOCK,
    format="$dynamicExtents $body attr-dict `:` type($result)",
    result_name=lambda _: "generated",
    verify=_verify_sizes,
    verify_op=_verify_element_region,
)

_LOW, _HIGH = IndexList("low", "static_low"), IndexList("high", "static_high")


def _verify_pad(shape: Shape) -> None:
    sizes, padded = sizes_of(shape.operand_types[0]), sizes_of(shape.result_types[0])
    rank = len(sizes)
    axes = zip(sizes, _LOW.checked(shape, rank), _HIGH.checked(shape, rank), strict=True)
    fits = all(_total(axis) in (DYNAMIC, size) for axis, size in zip(axes, padded, strict=False))
    require(fits and len(padded) >= rank, "needs its result to have the padded sizes")


tensor.op(
    "pad",
    PassesElements(lambda _: [ElementRoute([0], yielded=0, result=0, bypass=True)]),
    When(lambda shape: "nofold" in shape.properties, Materializes()),
    _TRAPS,
    operands={"source": RANKED_TENSOR, "low*": INDEX, "high*": INDEX},
    results={"result": RANKED_TENSOR},
    regions="region",
    properties={"static_low": Integers(), "static_high": Integers(), "nofold?": FLAG},
    traits=SINGLE_BLOCK,
    format=Format(
        "$source (`nofold` $nofold^)? `low` `` custom<Low> `high` `` custom<High> $region"
        " attr-dict `:` type($source) `to` type($result)",
        Low=_LOW.syntax,
        High=_HIGH.syntax,
    ),
    result_name=lambda _: "padded",
    verify=_verify_pad,
    verify_op=_verify_element_region,
)


tensor.op(
    "yield",
    Yields("value"),
    operands="value",
    traits=TERMINATOR,
    format="$value attr-dict `:` type($value)",
    verify_op=inside("tensor.generate", "tensor.pad"),
)
