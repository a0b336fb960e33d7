"""The memref ops that give another view of an object, or tell about one.

An op that lets an address out in a way that `Views` cannot describe declares no effects, so
analyses take the object to escape.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.memref import windows
from dfa.dialects.memref.accesses import check_alike
from dfa.dialects.memref.layouts import RANKED, STRIDED, as_memref, has_identity_layout, strided
from dfa.dialects.properties import MAP, power_of_two
from dfa.dialects.shaped import (
    COLLAPSE,
    EXPAND,
    GROUPS,
    MEMREF,
    OFFSETS,
    OUTPUT_SHAPE,
    SIZES,
    SLICE,
    SLICE_OPERANDS,
    SLICE_PROPERTIES,
    SLICE_SYNTAX,
    STRIDES,
    agree,
    check_dynamic_sizes,
    checked_slice,
    drops_only_units,
    reassociation,
    sizes_of,
    slice_lists,
    times,
)
from dfa.errors import require
from dfa.interfaces import (
    Effects,
    HasSizes,
    Indexes,
    Measures,
    Reinterprets,
    Target,
    Views,
    integer_of,
)
from dfa.ir import (
    DYNAMIC,
    I8,
    I32,
    INDEX,
    AffineMap,
    Constraint,
    Derived,
    Dialect,
    MemRefType,
    Operation,
    Same,
    Shape,
    StridedLayoutAttr,
    Value,
    integer_width,
)
from dfa.ir.affine import DIM
from dfa.text import Draft, Format, Integers, Reader, Syntax, Writer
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
    HasSizes.like("source"),
    Views("source"),
    Indexes("source", windows.same),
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
    HasSizes.like("source"),
    Views("source"),
    Indexes("source", windows.same),
    operands={"source": MEMREF},
    results={"dest": MEMREF},
    format="$source attr-dict `:` type($source) `to` type($dest)",
    result_name=lambda _: "memspacecast",
    verify=_verify_space_cast,
)

_ALIGNED = Same(RANKED)
memref.op(
    "assume_alignment",
    HasSizes.like("memref"),
    Views("memref"),
    Indexes("memref", windows.same),
    operands={"memref": _ALIGNED},
    results={"result": _ALIGNED},
    properties={"alignment": power_of_two(I32)},
    format="$memref `,` $alignment attr-dict `:` type($memref)",
    result_name=lambda _: "assume_align",
)


def _in_bytes(op: Operation, elements: int, layout: Target) -> int | None:
    size = layout.stride(as_memref(op.result.type).element)
    return None if size is None or elements < 0 else elements * size


def _reinterpreted_offset(op: Operation, layout: Target) -> int | None:
    """The new offset counts from the start of the object, not from the source's place."""
    before, after = strided(op.operands[0].type), OFFSETS.known(op)[0]
    if before is None or before.offset == DYNAMIC or after is None:
        return None
    return _in_bytes(op, after - before.offset, layout)


def _given_sizes(op: Operation) -> list[Value]:
    """The type may leave a size dynamic that the op gives as a number. The list ends there."""
    sizes: list[Value] = []
    for size, given in zip(sizes_of(op.result.type), SIZES.entries(op), strict=True):
        if size == DYNAMIC and isinstance(given, int):
            break
        sizes += [given] if size == DYNAMIC and isinstance(given, Value) else []
    return sizes


def _verify_reinterpret(shape: Shape) -> None:
    result = _ends(shape)[1]
    offsets, sizes, strides = slice_lists(shape, 1, len(sizes_of(result)))
    pairs = list(zip(sizes_of(result), sizes, strict=True))
    layout = strided(result)
    if layout is not None:
        pairs += zip((layout.offset, *layout.strides), (*offsets, *strides), strict=True)
    fits = all(declared in (DYNAMIC, given) for declared, given in pairs)
    require(fits, "needs its result's type to have the given offset, sizes and strides")


memref.op(
    "reinterpret_cast",
    HasSizes(_given_sizes),
    Views("source", _reinterpreted_offset),
    Reinterprets(lambda op: (OFFSETS.entries(op)[0], STRIDES.entries(op))),
    operands={"source": MEMREF, **SLICE_OPERANDS},
    results={"result": STRIDED},
    properties=SLICE_PROPERTIES,
    format=Format(
        "$source `to` `offset` `` `:` custom<Offsets> `,` `sizes` `` `:` custom<Sizes> `,`"
        f" `strides` `` `:` custom<Strides> {_CONVERSION}",
        **SLICE_SYNTAX,
    ),
    result_name=lambda _: "reinterpret_cast",
    verify=_verify_reinterpret,
)


def _distance(offsets: Sequence[int], strides: Sequence[int]) -> int:
    terms = list(map(times, offsets, strides))
    return DYNAMIC if DYNAMIC in terms else sum(terms)


def _subview_offset(op: Operation, layout: Target) -> int | None:
    source = strided(op.operands[0].type)
    offsets = [DYNAMIC if offset is None else offset for offset in OFFSETS.known(op)]
    return None if source is None else _in_bytes(op, _distance(offsets, source.strides), layout)


def _verify_subview(shape: Shape) -> None:
    source, result = _ends(shape)
    offsets, sizes, steps = checked_slice(shape, source, result)
    before, after = strided(source), strided(result)
    if before is not None and after is not None:
        strides = list(map(times, before.strides, steps))
        offset = _distance((*offsets, before.offset), (*before.strides, 1))
        full = list(zip(sizes, strides, strict=True))
        fits = drops_only_units(full, list(zip(sizes_of(result), after.strides, strict=True)))
        wanted = StridedLayoutAttr.get(strides, offset)
        require(fits and after.offset == offset, f"needs its result to have the layout {wanted}")


memref.op(
    "subview",
    HasSizes.given("sizes"),
    Views("source", _subview_offset),
    Indexes("source", windows.sliced),
    operands={"source": STRIDED, **SLICE_OPERANDS},
    results={"result": RANKED},
    properties=SLICE_PROPERTIES,
    format=Format(f"$source {SLICE} {_CONVERSION}", **SLICE_SYNTAX),
    result_name=lambda _: "subview",
    verify=_verify_subview,
)


def _byte_shift(op: Operation, _: Target) -> int | None:
    shift = integer_of(op.operands[1])
    return None if shift is None or shift < 0 else shift


def _verify_view(shape: Shape) -> None:
    source, result = as_memref(shape.operand_types[0]), as_memref(shape.result_types[0])
    require(len(sizes_of(source)) == 1 and source.element is I8, "needs a row of i8 as its source")
    require(has_identity_layout(source) and has_identity_layout(result), "needs identity layouts")
    require(source.space is result.space, "cannot change the memory space")
    check_dynamic_sizes(result, len(shape.positions("sizes")))


memref.op(
    "view",
    HasSizes.given("sizes"),
    Views("source", _byte_shift, lambda op, _: [(1, op.operands[1])]),
    Reinterprets(lambda _: (0, ()), shift="byte_shift"),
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
    Indexes("in", windows.permuted),
    operands={"in": STRIDED},
    results={"result": STRIDED},
    properties={"permutation": MAP},
    format=Format(
        "$in custom<Map> attr-dict `:` type($in) `to` type($result)",
        Map=Syntax(_read_permutation, _write_permutation),
    ),
    result_name=lambda _: "transpose",
    verify=_verify_transpose,
)


def _reassociation(shape: Shape, collapsed: MemRefType, expanded: MemRefType) -> list[list[int]]:
    groups = reassociation(shape, collapsed, expanded)
    units = all(size == 1 for size in sizes_of(expanded))
    require(groups or units, "can pair rank 0 only with sizes of 1")
    return groups


def _explicit_layout(source: MemRefType, result: MemRefType) -> StridedLayoutAttr | None:
    """The layout of the source of a regrouping, unless it is the identity, which must stay."""
    require(source.layout is not None or result.layout is None, "must keep the identity layout")
    return None if has_identity_layout(source) and result.layout is None else strided(source)


def _verify_expand(shape: Shape) -> None:
    source, result = _ends(shape)
    groups, sizes = _reassociation(shape, source, result), sizes_of(result)
    given = zip(sizes, OUTPUT_SHAPE.checked(shape, len(sizes)), strict=True)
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


memref.op(
    "expand_shape",
    Views("src"),
    Indexes("src", windows.expanded),
    operands={"src": STRIDED, "output_shape*": INDEX},
    results={"result": STRIDED},
    properties={"reassociation": GROUPS, "static_output_shape": Integers()},
    format=EXPAND,
    result_name=lambda _: "expand_shape",
    verify=_verify_expand,
)

memref.op(
    "collapse_shape",
    Views("src"),
    Indexes("src", windows.collapsed),
    operands={"src": STRIDED},
    results={"result": STRIDED},
    properties={"reassociation": GROUPS},
    format=COLLAPSE,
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
    Effects(traps=True, inspects="source"),
    Measures("source", "index"),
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
    Effects(inspects="memref"),
    operands={"memref": MEMREF},
    results={"result": INDEX},
    format="$memref attr-dict `:` type($memref)",
)
