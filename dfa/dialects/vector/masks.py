"""Making masks, and `vector.mask`, which applies one to the op inside it."""

from __future__ import annotations

from collections.abc import Callable

from dfa.dialects.bodies import check_entry, check_exit, read_arrow, write_arrow
from dfa.dialects.shaped import sizes_of
from dfa.dialects.vector.accesses import moved_type
from dfa.dialects.vector.arithmetic import iteration_space
from dfa.dialects.vector.transfers import mask_type
from dfa.dialects.vector.types import ANY_MASK, MASK, dimensions, type_in, vector_of
from dfa.errors import require
from dfa.interfaces import PARALLEL, Pure, RegionBranch, Yields
from dfa.ir import (
    ANY,
    FIXED_REGIONS,
    I1,
    INDEX,
    SINGLE_BLOCK,
    TERMINATOR,
    DenseArrayAttr,
    Dialect,
    Operation,
    Shape,
    Type,
    with_scalar,
)
from dfa.text import Draft, Format, Integers, Reader, Syntax, Writer

vector = Dialect.get("vector")


def _check_bounds(shape: Shape, count: int) -> None:
    wanted = len(sizes_of(shape.result_types[0])) or 1
    require(count == wanted, f"needs {wanted} bounds for {shape.result_types[0]}, not {count}")


vector.op(
    "create_mask",
    Pure,
    operands={"operands*": INDEX},
    results={"result": ANY_MASK},
    format="$operands attr-dict `:` type($result)",
    verify=lambda shape: _check_bounds(shape, len(shape.operand_types)),
)


def _verify_constant(shape: Shape) -> None:
    bounds = shape.expect("mask_dim_sizes", DenseArrayAttr).values
    _check_bounds(shape, len(bounds))
    extents = dimensions(shape.result_types[0]) or [(1, False)]
    for bound, (size, scales) in zip(bounds, extents, strict=True):
        require(0 <= bound <= size, f"needs a bound from 0 to {size}, not {bound}")
        require(bound in (0, size) or not scales, "sets all of a scalable dimension, or none")
    require(all(bounds) or not any(bounds), "needs all its bounds to be 0 if one is")


vector.op(
    "constant_mask",
    Pure,
    results={"result": ANY_MASK},
    properties={"mask_dim_sizes": Integers()},
    format="$mask_dim_sizes attr-dict `:` type($result)",
    verify=_verify_constant,
)

YIELD = vector.op(
    "yield",
    Yields("operands"),
    operands="operands*",
    traits=TERMINATOR,
    format="attr-dict ($operands^ `:` type($operands))?",
)


def _transfer_mask(shape: Shape) -> Type | None:
    return mask_type(moved_type(shape), shape.attr("permutation_map"))


def _contraction_mask(shape: Shape) -> Type:
    return vector_of([extent for _, extent in sorted(iteration_space(shape).items())], I1)


_MASKS: dict[str, Callable[[Shape], Type | None]] = {
    "vector.transfer_read": _transfer_mask,
    "vector.transfer_write": _transfer_mask,
    "vector.contract": _contraction_mask,
    "vector.gather": lambda shape: with_scalar(type_in(shape, "indices"), I1),
    "vector.outerproduct": lambda shape: with_scalar(shape.result_types[0], I1),
    "vector.reduction": lambda shape: with_scalar(shape.operand_types[0], I1),
    "vector.multi_reduction": lambda shape: with_scalar(shape.operand_types[0], I1),
}
"""The ops that can be masked, and the type of mask that each takes."""


def _verify_mask(op: Operation) -> None:
    check_entry(op, 0, ())
    check_exit(op, 0, YIELD.name)
    *masked, last = op.regions[0].entry.ops
    require(len(masked) <= 1, "can mask only one op")
    require(len(last.operands) == len(op.results), "needs to yield a value for each result")
    for inner in masked:
        require(inner.results == last.operands, f"needs to yield the results of '{inner.name}'")
        check_exit(op, 0, YIELD.name, op.shape.result_types)
        if inner.shape.definition.dialect.built_in:
            _check_masked(op.shape, inner.shape)


def _check_masked(shape: Shape, masked: Shape) -> None:
    require(masked.name in _MASKS, f"cannot mask '{masked.name}'")
    wanted, (mask, *passed) = _MASKS[masked.name](masked), shape.operand_types
    require(mask is wanted, f"needs a mask of type {wanted} for '{masked.name}'")
    if passed:
        loads = masked.name == "vector.transfer_read"
        require(loads, f"takes no value to pass through '{masked.name}'")
        require(tuple(passed) == shape.result_types, "passes through a value of its result's type")


def _read_body(reader: Reader, draft: Draft) -> None:
    """The terminator that is left out yields the results of the masked op."""
    region = reader.region(block=True)
    block = region.blocks[-1]
    last = block.last
    if last is None or last.shape.definition is not YIELD:
        values = list(last.results) if last is not None and last is block.first else []
        terminator = Operation(Shape.get(YIELD, [each.type for each in values]), values)
        terminator.source = reader.source
        terminator.offset = reader.end - 1 if last is None else last.offset
        block.append(terminator)
    draft.regions["maskRegion"] = [region]


def _write_body(out: Writer) -> None:
    out.text(" ")
    out.inline_region(0)


def _read_results(reader: Reader, draft: Draft) -> None:
    types = draft.types["results"] = read_arrow(reader)
    draft.types["passthru"] = types[: len(draft.operands.get("passthru", ()))]


def _write_results(out: Writer) -> None:
    passed = out.shape.operand_types[1:]
    require(passed == out.shape.result_types[: len(passed)], "passes through another type")
    write_arrow(out, False)


vector.op(
    "mask",
    RegionBranch(kind=PARALLEL, sealed=True, masks=True),
    operands={"mask": MASK, "passthru?": ANY},
    results="results*",
    regions="maskRegion",
    traits=SINGLE_BLOCK | FIXED_REGIONS,
    format=Format(
        "$mask (`,` $passthru^)? custom<Body> attr-dict `:` type($mask) custom<Results>",
        Body=Syntax(_read_body, _write_body),
        Results=Syntax(_read_results, _write_results),
    ),
    verify_op=_verify_mask,
)
