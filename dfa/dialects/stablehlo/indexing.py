"""Gathers and scatters, whose dimension numbers mirror each other."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.properties import BOOLEAN, integers
from dfa.dialects.shaped import PURE_IF_STATIC, agree
from dfa.dialects.stablehlo.forms import pure_op
from dfa.dialects.stablehlo.rules import (
    INTEGER_TENSOR,
    TENSOR,
    check_reducer,
    common_sizes,
    expect_count,
    expect_dimensions,
    expect_result,
    expect_sizes,
    ranked_sizes,
    tensor_of,
    without,
)
from dfa.dialects.stablehlo.terms import GATHER, INTEGER, INTEGERS, SCATTER, parameters, stablehlo
from dfa.errors import require
from dfa.interfaces import PassesElements
from dfa.ir import DYNAMIC, EVEN_SEGMENTS, Shape


def _indexed_sizes(
    shape: Shape, name: str, operand: Sequence[int], indices: Sequence[int], slice: Sequence[int]
) -> list[int]:
    """The shape of a gather's result or of a scatter's updates, given that of one slice."""
    numbers = parameters(shape, name)
    names = list(numbers)
    window, collapsed, batching, index_batching, mapped, vector = numbers.values()
    require(0 <= vector <= len(indices), f"needs 'index_vector_dim' to be at most {len(indices)}")
    length = indices[vector] if vector < len(indices) else 1
    if length != DYNAMIC:
        expect_count(mapped, length, names[4])
    expect_dimensions(collapsed + batching, len(operand), f"{names[1]}' and '{names[2]}")
    expect_dimensions(mapped + batching, len(operand), f"{names[4]}' and '{names[2]}")
    expect_count(index_batching, len(batching), names[3])
    expect_dimensions(index_batching, len(indices), names[3])
    require(vector not in index_batching, f"cannot have 'index_vector_dim' among '{names[3]}'")
    for one, other in zip(batching, index_batching, strict=True):
        require(agree(operand[one], indices[other]), "needs its batching dimensions to agree")
    sizes, kept = without(indices, [vector]), without(slice, collapsed + batching)
    expect_count(window, len(kept), names[0])
    expect_dimensions(window, len(sizes) + len(kept), names[0])
    require(list(window) == sorted(window), f"needs '{names[0]}' to be sorted")
    for at, size in zip(window, kept, strict=True):
        sizes.insert(at, size)
    return sizes


def _verify_gather(shape: Shape) -> None:
    operand, indices = map(ranked_sizes, shape.operand_types[:2])
    slice = integers(shape, "slice_sizes", (DYNAMIC,) * len(operand))
    expect_count(slice, len(operand), "slice_sizes")
    for type in shape.operand_types[2:]:
        expect_sizes(type, [len(operand)], "'slice_sizes'")
    sizes = _indexed_sizes(shape, "dimension_numbers", operand, indices, slice)
    numbers = parameters(shape, "dimension_numbers")
    dropped = numbers["collapsed_slice_dims"] + numbers["operand_batching_dims"]
    require(all(slice[at] <= 1 for at in dropped), "can only drop dimensions of slice size 1")
    for size, taken in zip(operand, slice, strict=True):
        inside = DYNAMIC in (size, taken) or 0 <= taken <= size
        require(inside, f"cannot have a slice of size {taken} in a dimension of size {size}")
    expect_result(shape, sizes)


_GATHERED = {"operand": TENSOR, "start_indices": INTEGER_TENSOR}
_GATHER = {"dimension_numbers": GATHER.as_property(), "indices_are_sorted?": BOOLEAN}
pure_op(
    "gather",
    _GATHERED,
    {"result": TENSOR},
    verify=_verify_gather,
    properties={**_GATHER, "slice_sizes": INTEGERS},
)
pure_op(
    "dynamic_gather",
    {**_GATHERED, "slice_sizes": tensor_of("iu", 1)},
    {"result": TENSOR},
    verify=_verify_gather,
    properties=_GATHER,
)
pure_op(
    "torch_index_select",
    {"operand": TENSOR, "index": TENSOR},
    {"result": TENSOR},
    properties={"dim": INTEGER, "batch_dims": INTEGER},
)


def _verify_scatter(shape: Shape) -> None:
    count, types = len(shape.positions("inputs")), shape.operand_types
    require(0 < count == len(shape.result_types), "needs one result for each of its inputs")
    operand = common_sizes(types[:count] + shape.result_types, "its inputs and results") or ()
    updates = common_sizes(types[count + 1 :], "its updates") or ()
    name, indices = "scatter_dimension_numbers", ranked_sizes(types[count])
    wanted = _indexed_sizes(shape, name, operand, indices, [DYNAMIC] * len(operand))
    expect_sizes(types[-1], wanted, "its updates")
    largest = _indexed_sizes(shape, name, operand, indices, operand)
    for size, limit in zip(updates, largest, strict=True):
        require(limit == DYNAMIC or size <= limit, "cannot have a window larger than its inputs")


stablehlo.op(
    "scatter",
    PassesElements.reducing("inputs updates", sealed=True),
    *PURE_IF_STATIC,
    operands={"inputs*": TENSOR, "scatter_indices": tensor_of("biux"), "updates*": TENSOR},
    results={"results*": TENSOR},
    regions="update_computation",
    properties={
        "scatter_dimension_numbers": SCATTER.as_property(),
        "indices_are_sorted?": BOOLEAN,
        "unique_indices?": BOOLEAN,
    },
    traits=EVEN_SEGMENTS,
    verify=_verify_scatter,
    verify_op=lambda op: check_reducer(op, 0, op.shape.operand_types[: len(op.results)]),
)
