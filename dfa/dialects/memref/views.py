"""The memref ops that give another view of an object, or tell about one.

An op that lets an address out in a way that `Views` cannot describe declares no effects, so
analyses take the object to escape.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from dfa.dialects.index_lists import IndexList
from dfa.dialects.memref.accesses import check_alike
from dfa.dialects.memref.layouts import (
    MEMREF,
    RANKED,
    STRIDED,
    agree,
    as_memref,
    has_identity_layout,
    sizes_of,
    strided,
    times,
)
from dfa.errors import require
from dfa.interfaces import DataLayout, Effects, Pure, Views, integer_of
from dfa.ir import (
    DYNAMIC,
    I8,
    I32,
    I64,
    INDEX,
    AffineMap,
    ArrayAttr,
    Attribute,
    Constraint,
    Derived,
    Dialect,
    IntegerAttr,
    MemRefType,
    Operation,
    Property,
    Same,
    Shape,
    StridedLayoutAttr,
    integer_width,
)
from dfa.ir.affine import DIM
from dfa.text import Draft, Format, Integer, Integers, Reader, Syntax, Writer, of_class
from dfa.text.affine import read_bare_map

memref = Dialect.get("memref")

_CONVERSION = "attr-dict `:` type($source) `to` type($result)"


def _ends(shape: Shape) -> tuple[MemRefType, MemRefType]:
    """The types of the source and of the result, which have one element type and memory space."""
    source, result = as_memref(shape.operand_types[0]), as_memref(shape.result_types[0])
    require(source.element is result.element, "cannot change the element type")
    require(source.space is result.space, "cannot change the memory space")
    return source, result


def _check_layout(result: MemRefType, strides: Sequence[int], offset: int) -> None:
    wanted = StridedLayoutAttr.get(strides, offset)
    require(strided(result) in (None, wanted), f"needs its result to have the layout {wanted}")


def _verify_cast(shape: Shape) -> None:
    source, result = _ends(shape)
    require(source.shape is not None or result.shape is not None, "needs one side to be ranked")
    check_alike(source, result)
    before, after = strided(source), strided(result)
    if before is not None and after is not None:
        axes = zip(sizes_of(source), sizes_of(result), before.strides, after.strides, strict=True)
        fits = all(1 in (old, new) or agree(left, right) for old, new, left, right in axes)
        require(fits and agree(before.offset, after.offset), "needs layouts that can be equal")


memref.op(
    "cast",
    Views("source"),
    operands={"source": MEMREF},
    results={"dest": MEMREF},
    format="$source attr-dict `:` type($source) `to` type($dest)",
    result_name=lambda _: "cast",
    verify=_verify_cast,
)


def _verify_space_cast(shape: Shape) -> None:
    source, result = as_memref(shape.operand_types[0]), as_memref(shape.result_types[0])
    moved = MemRefType.get(source.shape, source.element, source.layout, result.space)
    require(moved is result, "can change only the memory space")


memref.op(
    "memory_space_cast",
    Views("source"),
    operands={"source": MEMREF},
    results={"dest": MEMREF},
    format="$source attr-dict `:` type($source) `to` type($dest)",
    result_name=lambda _: "memspacecast",
    verify=_verify_space_cast,
)

_ALIGNED = Same(RANKED)
memref.op(
    "assume_alignment",
    Views("memref"),
    operands={"memref": _ALIGNED},
    results={"result": _ALIGNED},
    properties={
        "alignment": Integer(I32, None, lambda n: n > 0 and n & (n - 1) == 0, "an i32 power of two")
    },
    format="$memref `,` $alignment attr-dict `:` type($memref)",
    result_name=lambda _: "assume_align",
)

_OFFSETS = IndexList("offsets", "static_offsets")
_SIZES = IndexList("sizes", "static_sizes")
_STRIDES = IndexList("strides", "static_strides")
_SLICE_OPERANDS = {"offsets*": INDEX, "sizes*": INDEX, "strides*": INDEX}
_SLICE_PROPERTIES = {each.numbers: Integers() for each in (_OFFSETS, _SIZES, _STRIDES)}
_SLICE_SYNTAX = {"Offsets": _OFFSETS.syntax, "Sizes": _SIZES.syntax, "Strides": _STRIDES.syntax}


def _slice(shape: Shape, offsets: int, rank: int) -> list[Sequence[int]]:
    lists = [_OFFSETS.checked(shape, offsets), _SIZES.checked(shape, rank)]
    negative = any(DYNAMIC < number < 0 for numbers in lists for number in numbers)
    require(not negative, "cannot have a negative offset or size")
    return [*lists, _STRIDES.checked(shape, rank)]


def _in_bytes(op: Operation, elements: int, layout: DataLayout) -> int | None:
    size = layout.stride(as_memref(op.result.type).element)
    return None if size is None or elements < 0 else elements * size


def _reinterpreted_offset(op: Operation, layout: DataLayout) -> int | None:
    """The new offset counts from the start of the object, not from the source's place."""
    before, after = strided(op.operands[0].type), _OFFSETS.known(op)[0]
    if before is None or before.offset == DYNAMIC or after is None:
        return None
    return _in_bytes(op, after - before.offset, layout)


def _verify_reinterpret(shape: Shape) -> None:
    result = _ends(shape)[1]
    offsets, sizes, strides = _slice(shape, 1, len(sizes_of(result)))
    pairs = list(zip(sizes_of(result), sizes, strict=True))
    layout = strided(result)
    if layout is not None:
        pairs += zip((layout.offset, *layout.strides), (*offsets, *strides), strict=True)
    fits = all(declared in (DYNAMIC, given) for declared, given in pairs)
    require(fits, "needs its result's type to have the given offset, sizes and strides")


memref.op(
    "reinterpret_cast",
    Views("source", _reinterpreted_offset),
    operands={"source": MEMREF, **_SLICE_OPERANDS},
    results={"result": STRIDED},
    properties=_SLICE_PROPERTIES,
    format=Format(
        "$source `to` `offset` `` `:` custom<Offsets> `,` `sizes` `` `:` custom<Sizes> `,`"
        f" `strides` `` `:` custom<Strides> {_CONVERSION}",
        **_SLICE_SYNTAX,
    ),
    result_name=lambda _: "reinterpret_cast",
    verify=_verify_reinterpret,
)


def _distance(offsets: Sequence[int], strides: Sequence[int]) -> int:
    terms = list(map(times, offsets, strides))
    return DYNAMIC if DYNAMIC in terms else sum(terms)


def _subview_offset(op: Operation, layout: DataLayout) -> int | None:
    source = strided(op.operands[0].type)
    offsets = [DYNAMIC if offset is None else offset for offset in _OFFSETS.known(op)]
    return None if source is None else _in_bytes(op, _distance(offsets, source.strides), layout)


def _drops_only_units(full: list[tuple[int, int]], kept: list[tuple[int, int]]) -> bool:
    """Whether `kept` is `full` less some axes of size 1. An axis is its size and its stride."""
    matched = 0
    for axis in full:
        if matched < len(kept) and axis == kept[matched]:
            matched += 1
        elif axis[0] != 1:
            return False
    return matched == len(kept)


def _verify_subview(shape: Shape) -> None:
    source, result = _ends(shape)
    rank = len(sizes_of(source))
    offsets, sizes, steps = _slice(shape, rank, rank)
    for whole, offset, size, step in zip(sizes_of(source), offsets, sizes, steps, strict=True):
        if DYNAMIC not in (whole, offset) and size:
            last = offset if DYNAMIC in (size, step) else offset + (size - 1) * step
            require(max(offset, last) < whole, "reaches outside its source")
    fits = _drops_only_units([(n, 0) for n in sizes], [(n, 0) for n in sizes_of(result)])
    require(fits, "needs its result to have the given sizes, less some that are 1")
    before, after = strided(source), strided(result)
    if before is not None and after is not None:
        strides = list(map(times, before.strides, steps))
        offset = _distance((*offsets, before.offset), (*before.strides, 1))
        full = list(zip(sizes, strides, strict=True))
        fits = _drops_only_units(full, list(zip(sizes_of(result), after.strides, strict=True)))
        wanted = StridedLayoutAttr.get(strides, offset)
        require(fits and after.offset == offset, f"needs its result to have the layout {wanted}")


memref.op(
    "subview",
    Views("source", _subview_offset),
    operands={"source": STRIDED, **_SLICE_OPERANDS},
    results={"result": RANKED},
    properties=_SLICE_PROPERTIES,
    format=Format(
        f"$source `` custom<Offsets> custom<Sizes> custom<Strides> {_CONVERSION}", **_SLICE_SYNTAX
    ),
    result_name=lambda _: "subview",
    verify=_verify_subview,
)


def _byte_shift(op: Operation, _: DataLayout) -> int | None:
    shift = integer_of(op.operands[1])
    return None if shift is None or shift < 0 else shift


def _verify_view(shape: Shape) -> None:
    source, result = as_memref(shape.operand_types[0]), as_memref(shape.result_types[0])
    require(len(sizes_of(source)) == 1 and source.element is I8, "needs a row of i8 as its source")
    require(has_identity_layout(source) and has_identity_layout(result), "needs identity layouts")
    require(source.space is result.space, "cannot change the memory space")
    dynamic = sizes_of(result).count(DYNAMIC)
    require(len(shape.positions("sizes")) == dynamic, "needs one operand for each dynamic size")


memref.op(
    "view",
    Views("source", _byte_shift),
    operands={"source": RANKED, "byte_shift": INDEX, "sizes*": INDEX},
    results={"result": RANKED},
    format=f"$source `[` $byte_shift `]` `` `[` $sizes `]` {_CONVERSION}",
    result_name=lambda _: "view",
    verify=_verify_view,
)


def _read_permutation(reader: Reader, draft: Draft) -> None:
    draft.attributes["permutation"] = read_bare_map(reader)


def _write_permutation(out: Writer) -> None:
    out.text(" " + str(out.take("permutation")).removeprefix("affine_map<").removesuffix(">"))


def _verify_transpose(shape: Shape) -> None:
    source, result = _ends(shape)
    permutation, sizes = shape.expect("permutation", AffineMap), sizes_of(source)
    axes = [each.value if each.kind == DIM else -1 for each in permutation.expressions]
    permutes = permutation.dims == len(sizes) and sorted(axes) == list(range(len(sizes)))
    require(permutes, "needs a permutation of its source's dimensions")
    require(list(sizes_of(result)) == [sizes[at] for at in axes], "needs the permuted sizes")
    layout = strided(source)
    if layout is not None:
        _check_layout(result, [layout.strides[at] for at in axes], layout.offset)


memref.op(
    "transpose",
    Views("in"),
    operands={"in": STRIDED},
    results={"result": STRIDED},
    properties={"permutation": of_class(AffineMap, "an affine map")},
    format=Format(
        "$in custom<Map> attr-dict `:` type($in) `to` type($result)",
        Map=Syntax(_read_permutation, _write_permutation),
    ),
    result_name=lambda _: "transpose",
    verify=_verify_transpose,
)


def _groups(attribute: Attribute) -> list[list[int]] | None:
    """The numbers of an array of arrays of i64, or None for any other attribute."""
    if not isinstance(attribute, ArrayAttr):
        return None
    groups = []
    for group in attribute.items:
        if not isinstance(group, ArrayAttr):
            return None
        groups.append(
            [n.value for n in group.items if isinstance(n, IntegerAttr) and n.type is I64]
        )
        if len(groups[-1]) != len(group.items):
            return None
    return groups


def _reassociation(shape: Shape, collapsed: MemRefType, expanded: MemRefType) -> list[list[int]]:
    """The axes of `expanded` that make up each axis of `collapsed`."""
    groups, sizes = _groups(shape.properties["reassociation"]) or [], sizes_of(expanded)
    require(len(groups) == len(sizes_of(collapsed)), "needs a group for each collapsed dimension")
    if groups:
        in_order = [axis for group in groups for axis in group] == list(range(len(sizes)))
        require(in_order and all(groups), "needs its groups to list each dimension, in order")
    else:
        require(all(size == 1 for size in sizes), "can pair rank 0 only with sizes of 1")
    for size, group in zip(sizes_of(collapsed), groups, strict=True):
        parts = [sizes[axis] for axis in group]
        product = DYNAMIC if DYNAMIC in parts else reduce(times, parts)
        require(size == product, "needs each collapsed size to be the product of its group")
    return groups


def _explicit_layout(source: MemRefType, result: MemRefType) -> StridedLayoutAttr | None:
    """The layout of the source of a regrouping, unless it is the identity, which must stay."""
    require(source.layout is not None or result.layout is None, "must keep the identity layout")
    return None if has_identity_layout(source) and result.layout is None else strided(source)


_OUTPUT_SHAPE = IndexList("output_shape", "static_output_shape")


def _verify_expand(shape: Shape) -> None:
    source, result = _ends(shape)
    groups, sizes = _reassociation(shape, source, result), sizes_of(result)
    given = zip(sizes, _OUTPUT_SHAPE.checked(shape, len(sizes)), strict=True)
    require(all(size in (DYNAMIC, n) for size, n in given), "needs the sizes of its result's type")
    layout = _explicit_layout(source, result)
    if layout is not None:
        strides = [1] * len(sizes)
        for stride, group in zip(layout.strides, groups, strict=True):
            for axis in reversed(group):
                strides[axis], stride = stride, times(stride, sizes[axis])
        _check_layout(result, strides, layout.offset)


def _collapsed_stride(sizes: Sequence[int], strides: Sequence[int], group: list[int]) -> int:
    inner = next((axis for axis in reversed(group) if sizes[axis] != 1), group[0])
    stride = DYNAMIC if sizes[inner] == DYNAMIC and inner != group[0] else strides[inner]
    extent = stride
    for axis in reversed(group[1:]):
        extent = times(extent, sizes[axis])
        adjoins = sizes[axis - 1] == 1 or agree(extent, strides[axis - 1])
        require(adjoins, "cannot collapse dimensions that are not contiguous")
    return stride


def _verify_collapse(shape: Shape) -> None:
    source, result = _ends(shape)
    groups, layout = _reassociation(shape, result, source), _explicit_layout(source, result)
    if layout is not None:
        strides = [_collapsed_stride(sizes_of(source), layout.strides, group) for group in groups]
        _check_layout(result, strides, layout.offset)


_GROUPS = Property("an array of arrays of i64", lambda attribute: _groups(attribute) is not None)
memref.op(
    "expand_shape",
    Views("src"),
    operands={"src": STRIDED, "output_shape*": INDEX},
    results={"result": STRIDED},
    properties={"reassociation": _GROUPS, "static_output_shape": Integers()},
    format=Format(
        "$src $reassociation `output_shape` custom<Sizes> attr-dict"
        " `:` type($src) `into` type($result)",
        Sizes=_OUTPUT_SHAPE.syntax,
    ),
    result_name=lambda _: "expand_shape",
    verify=_verify_expand,
)

memref.op(
    "collapse_shape",
    Views("src"),
    operands={"src": STRIDED},
    results={"result": STRIDED},
    properties={"reassociation": _GROUPS},
    format="$src $reassociation attr-dict `:` type($src) `into` type($result)",
    result_name=lambda _: "collapse_shape",
    verify=_verify_collapse,
)


def _verify_reshape(shape: Shape) -> None:
    source, sizes = map(as_memref, shape.operand_types)
    result = as_memref(shape.result_types[0])
    require(source.element is result.element, "cannot change the element type")
    require(has_identity_layout(source) and has_identity_layout(result), "needs identity layouts")
    require(len(sizes_of(sizes)) == 1 and integer_width(sizes.element), "needs a row of sizes")
    fits = result.shape is None or sizes.count == len(result.shape)
    require(fits, "needs as many sizes as its result has dimensions")


memref.op(
    "reshape",
    operands={"source": MEMREF, "shape": RANKED},
    results={"result": MEMREF},
    format="$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
    result_name=lambda _: "reshape",
    verify=_verify_reshape,
)

memref.op(
    "distinct_objects",
    operands={"operands*": RANKED},
    results={"results*": Derived("operands", lambda types: types)},
    format="$operands attr-dict `:` type($operands)",
    verify=lambda shape: require(shape.operand_types, "needs at least one operand"),
)

memref.op(
    "extract_aligned_pointer_as_index",
    operands={"source": MEMREF},
    results={"aligned_pointer": INDEX},
    format="$source `:` type($source) `->` type(results) attr-dict",
    result_name=lambda _: "intptr",
)


def _verify_metadata(shape: Shape) -> None:
    source = as_memref(shape.operand_types[0])
    base = MemRefType.get((), source.element, None, source.space)
    require(shape.result_types[0] is base, f"needs its first result to be a {base}")
    fits = len(shape.result_types) == 2 + 2 * len(sizes_of(source))
    require(fits, "needs a size and a stride for each dimension")


memref.op(
    "extract_strided_metadata",
    operands={"source": STRIDED},
    results={"base_buffer": RANKED, "offset": INDEX, "sizes*": INDEX, "strides*": INDEX},
    format="$source `:` type($source) `->` type(results) attr-dict",
    verify=_verify_metadata,
)

memref.op(
    "dim",
    Effects(traps=True),
    operands={
        "source": Constraint(
            "a memref with dimensions", lambda t: isinstance(t, MemRefType) and t.shape != ()
        ),
        "index": INDEX,
    },
    results={"result": INDEX},
    format="attr-dict $source `,` $index `:` type($source)",
    result_name=lambda _: "dim",
)

memref.op(
    "rank",
    Pure,
    operands={"memref": MEMREF},
    results={"result": INDEX},
    format="$memref attr-dict `:` type($memref)",
)
