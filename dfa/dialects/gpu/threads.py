"""The gpu ops that tell a thread where it is, and those that threads run together.

What a *convergent* op gives depends on which threads reach it with this one. So two equal ones
are not interchangeable, and other threads may need it even where its results are unused.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod

from dfa.dialects.bodies import check_exit, read_arrow, write_arrow
from dfa.dialects.gpu.terms import ADDRESS_SPACE, enumeration, gpu
from dfa.dialects.properties import power_of_two
from dfa.dialects.vector.arithmetic import COMBINERS, check_combiner
from dfa.errors import require
from dfa.interfaces import PARALLEL, Effects, HasRange, Pure, RegionBranch, When, Yields
from dfa.ir import (
    ANY,
    DYNAMIC,
    I1,
    I8,
    I32,
    INDEX,
    ISOLATED,
    PLAIN_INDICES,
    SINGLE_BLOCK,
    TERMINATOR,
    Constraint,
    FloatType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    Same,
    Shape,
    Type,
    VectorType,
    bit_width,
)
from dfa.text import FLAG, STRING, DeclaredAttr, Format, Integer, Syntax

CONVERGENT = Effects(observable=True)

_DIMENSION = enumeration("dim", "x y z")
_BOUND = "(`upper_bound` $upper_bound^)? attr-dict"
_LARGEST_SIZE = (1 << 32) - 1
"""No size of a grid, a cluster, a block or a subgroup is greater."""


def _counts_from(first: int, limit: int = _LARGEST_SIZE) -> HasRange:
    """Ids count from 0, and sizes from 1. `upper_bound` says how many values there can be."""

    def bounds(shape: Shape) -> tuple[int, int, int, int]:
        stated = shape.attr("upper_bound")
        count = stated.value if isinstance(stated, IntegerAttr) and stated.value > 0 else limit
        last = first + count - 1
        return (first, last, first, last) if last < 1 << 63 else (first, last, -(1 << 63), last)

    return HasRange(bounds)


def _named_by_axis(name: str) -> Callable[[Shape], str]:
    return lambda shape: f"{name}_{shape.expect('dimension', DeclaredAttr).parameters['value']}"


_ID, _SIZE = _counts_from(0), _counts_from(1)
for _name, _range in {
    **dict.fromkeys(["thread_id", "block_id", "cluster_id", "cluster_block_id"], _ID),
    **dict.fromkeys(["block_dim", "grid_dim", "cluster_dim", "cluster_dim_blocks"], _SIZE),
    "global_id": _counts_from(0, 1 << 64),
}.items():
    gpu.op(
        _name,
        Pure,
        _range,
        results={"result": INDEX},
        properties={"dimension": _DIMENSION.as_property(), "upper_bound?": Integer(INDEX)},
        format="$dimension " + _BOUND,
        result_name=_named_by_axis(_name),
    )

for _name, _range in {
    **dict.fromkeys(["lane_id", "subgroup_id"], _ID),
    **dict.fromkeys(["subgroup_size", "num_subgroups"], _SIZE),
}.items():
    gpu.op(
        _name,
        Pure,
        _range,
        results={"result": INDEX},
        properties={"upper_bound?": Integer(INDEX)},
        format=_BOUND if _name == "lane_id" else _BOUND + " `:` type($result)",
    )


def _is_shared_bytes(type: Type) -> bool:
    if not isinstance(type, MemRefType) or type.space is not ADDRESS_SPACE.get(value="workgroup"):
        return False
    return type.element is I8 and type.shape == (DYNAMIC,)


gpu.op(
    "dynamic_shared_memory",
    Pure,
    results={"resultMemref": Constraint("a memref<?xi8> of the workgroup", _is_shared_bytes)},
    format="attr-dict `:` type($resultMemref)",
)

gpu.op(
    "printf",
    Effects(observable=True),
    operands={"args*": Constraint("a number", bit_width)},
    properties={"format": STRING},
    format="$format attr-dict (`,` $args^ `:` type($args))?",
)

# It lets a thread see what the others have written, so it declares no effects.
gpu.op("barrier", format="attr-dict")


def _is_number(type: Type) -> bool:
    return isinstance(type, IntegerType | FloatType)


def _is_row(type: Type) -> bool:
    if not isinstance(type, VectorType):
        return _is_number(type)
    return len(type.shape or ()) == 1 and not type.scalable and _is_number(type.element)


_ROW = Same(
    Constraint("an integer or a float, or a fixed vector of them with one dimension", _is_row)
)


gpu.op(
    "shuffle",
    CONVERGENT,
    operands={"value": _ROW, "offset": I32, "width": I32},
    results={"shuffleResult": _ROW, "valid": I1},
    properties={"mode": enumeration("shuffle_mode", "xor up down idx").as_property()},
    format="$mode $value `,` $offset `,` $width attr-dict `:` type($value)",
)


def _verify_rotation(shape: Shape) -> None:
    offset, width = (shape.expect(name, IntegerAttr).value for name in ("offset", "width"))
    require(0 <= offset < width, f"needs an offset from 0 to {width - 1}")


gpu.op(
    "rotate",
    CONVERGENT,
    operands={"value": _ROW},
    results={"rotateResult": _ROW, "valid": I1},
    properties={
        "offset": Integer(I32),
        "width": power_of_two(I32),
    },
    format="$value `,` $offset `,` $width attr-dict `:` type($value)",
    verify=_verify_rotation,
)

_BROADCAST = enumeration("broadcast", "first_active_lane specific_lane")


def _verify_broadcast(shape: Shape) -> None:
    specific = shape.attr("broadcast_type") is _BROADCAST.get(value="specific_lane")
    require(specific == bool(shape.positions("lane")), "takes a lane just with 'specific_lane'")


_ANY_VALUE = Same()
gpu.op(
    "subgroup_broadcast",
    CONVERGENT,
    operands={"src": _ANY_VALUE, "lane?": I32},
    results={"result": _ANY_VALUE},
    properties={"broadcast_type": _BROADCAST.as_property()},
    format="$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)",
    verify=_verify_broadcast,
)

_COMBINER = enumeration("all_reduce_op", COMBINERS).as_property()
_REDUCTION = "$value (`uniform` $uniform^)? {} attr-dict `:` functional-type(operands, results)"


def _verify_subgroup_reduction(shape: Shape) -> None:
    check_combiner(shape, "op", shape.result_types[0])
    size, stride = shape.attr("cluster_size"), shape.expect("cluster_stride", IntegerAttr)
    require(size or stride.value == 1, "needs a cluster size to have a stride")


gpu.op(
    "subgroup_reduce",
    CONVERGENT,
    operands={"value": _ROW},
    results={"result": _ROW},
    properties={
        "op": _COMBINER,
        "uniform?": FLAG,
        "cluster_size?": power_of_two(I32),
        "cluster_stride": power_of_two(I32, 1),
    },
    format="$op "
    + _REDUCTION.format(
        "(`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?"
    ),
    verify=_verify_subgroup_reduction,
)

gpu.op(
    "yield",
    Yields("values"),
    operands="values*",
    traits=TERMINATOR,
    format="attr-dict ($values^ `:` type($values))?",
)


def _verify_reduction(op: Operation) -> None:
    blocks, types = op.regions[0].blocks, op.shape.result_types
    require(bool(blocks) != ("op" in op.shape.properties), "needs a kind or a body, but not both")
    if not blocks:
        check_combiner(op.shape, "op", types[0])
        return
    taken = tuple(each.type for each in blocks[0].arguments)
    require(taken == types * 2, f"needs a body that takes two values of type {types[0]}")
    ends = [block.last for block in blocks if block.last is not None]
    yielded = {each.shape.operand_types for each in ends if each.name == "gpu.yield"}
    require(yielded == {types}, f"needs a body that yields one value of type {types[0]}")


_NUMBER = Same(Constraint("an integer or a float", _is_number))
# It synchronises the workgroup as a barrier does, so it declares no effects.
gpu.op(
    "all_reduce",
    operands={"value": _NUMBER},
    results={"result": _NUMBER},
    regions="body",
    properties={"op?": _COMBINER, "uniform?": FLAG},
    traits=ISOLATED,
    format="($op^)? " + _REDUCTION.format("$body"),
    verify_op=_verify_reduction,
)


def _check_distributed(whole: Type, part: Type, lanes: int) -> None:
    """Each lane has the same value, or an equal share of a vector."""
    if whole is part:
        return
    message = f"cannot share {whole} among {lanes} lanes as {part}"
    require(isinstance(whole, VectorType) and isinstance(part, VectorType), message)
    assert isinstance(whole, VectorType) and isinstance(part, VectorType)
    sizes, shares = whole.shape or (), part.shape or ()
    require(whole.element is part.element and len(sizes) == len(shares), message)
    even = not any(size % share for size, share in zip(sizes, shares, strict=True))
    require(even and prod(sizes) == lanes * prod(shares), message)


def _verify_warp(op: Operation) -> None:
    check_exit(op, 0, "gpu.yield")
    body, lanes = op.regions[0].entry, op.shape.expect("warp_size", IntegerAttr).value
    assert body.last is not None
    require(len(body.arguments) == len(op.operands) - 1, "needs an argument for each of 'args'")
    require(len(body.last.operands) == len(op.results), "needs to yield a value for each result")
    inside, outside = body.arguments + body.last.operands, op.operands[1:] + op.results
    for whole, part in zip(inside, outside, strict=True):
        _check_distributed(whole.type, part.type, lanes)


gpu.op(
    "warp_execute_on_lane_0",
    RegionBranch(kind=PARALLEL, sealed=True),
    # Its arguments and results pass between the lanes.
    When(lambda shape: shape.positions("args") or shape.result_types, CONVERGENT),
    operands={"laneid": INDEX, "args*": ANY},
    results="results*",
    regions="warpRegion",
    properties={"warp_size": Integer()},
    traits=SINGLE_BLOCK | PLAIN_INDICES,
    implicit_terminator="gpu.yield",
    format=Format(
        "`(` $laneid `)` `` `[` $warp_size `]` (`args` `(` $args^ `:` type($args) `)`)?"
        " custom<Results> $warpRegion attr-dict",
        Results=Syntax(
            lambda reader, draft: draft.types.update(results=read_arrow(reader)), write_arrow
        ),
    ),
    verify_op=_verify_warp,
)
