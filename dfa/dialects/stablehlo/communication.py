"""Tokens, and the ops that talk to the host or to other processes.

Another process may wait for such an op, so it must run even if nothing uses its results.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa.dialects.properties import ARRAY, BOOLEAN, NATURAL, integer
from dfa.dialects.stablehlo.forms import APPLIES_REGIONS, SAME, pure_op
from dfa.dialects.stablehlo.rules import (
    TENSOR,
    VALUE,
    check_reducer,
    expect_dimensions,
    expect_element,
    expect_sizes,
    expect_types,
    ranked_sizes,
    same_types,
)
from dfa.dialects.stablehlo.terms import CHANNEL, FUTURE, POSITIVE, TABLE, TOKEN, stablehlo
from dfa.errors import require
from dfa.interfaces import Effects
from dfa.ir import (
    DYNAMIC,
    ISOLATED,
    IntegerType,
    Operation,
    Property,
    Shape,
    TensorType,
    Type,
    scalar_of,
)
from dfa.text import FLAG, STRING

_OBSERVABLE = Effects(observable=True)

pure_op("create_token", {}, {"output": TOKEN}, "attr-dict `:` type(results)")
pure_op("after_all", {"inputs*": TOKEN}, {"result": TOKEN}, "$inputs" + SAME)
for _name in ("replica_id", "partition_id"):
    _type = TensorType.get((), IntegerType.get(32, "u"))
    pure_op(_name, {}, {"result": _type}, "attr-dict `:` type(results)")

_TRANSFER: dict[str, Property] = {
    "channel_handle": CHANNEL.as_property(),
    "is_host_transfer?": BOOLEAN,
    "source_target_pairs?": TABLE,
}
_OUTFEED: dict[str, Property] = {"outfeed_config?": STRING}
for _name, _properties in [("outfeed", _OUTFEED), ("send", _TRANSFER)]:
    stablehlo.op(
        _name,
        _OBSERVABLE,
        operands={"inputs*": TENSOR, "token": TOKEN},
        results={"result": TOKEN},
        properties=_properties,
    )

_INFEED = {"infeed_config?": STRING, "layout?": ARRAY}
for _name, _properties in [("infeed", _INFEED), ("recv", _TRANSFER)]:
    stablehlo.op(
        _name,
        _OBSERVABLE,
        operands={"token": TOKEN},
        results={"results*": VALUE},
        properties=_properties,
        verify=lambda shape: require(
            shape.result_types[-1:] == (TOKEN,), "needs a token as its last result"
        ),
    )


def _data(shape: Shape) -> tuple[Type, ...]:
    """The operands but for the one that gives a dynamic root."""
    return shape.operand_types[: -1 if "has_dynamic_root" in shape.properties else None]


def _verify_reducer(op: Operation) -> None:
    check_reducer(op, 0, op.shape.operand_types[:1])


def _collective(
    name: str,
    properties: Mapping[str, Property],
    resize: Callable[[Shape, list[int]], None] | None = None,
    reduces: bool = False,
    single: bool = False,
) -> None:
    """Each result is like its operand, after `resize(shape, sizes)` has changed the sizes."""

    def verify(shape: Shape) -> None:
        operands = _data(shape)
        require(len(operands) == len(shape.result_types), "needs one result for each operand")
        for operand, result in zip(operands, shape.result_types, strict=True):
            sizes = list(ranked_sizes(operand))
            if resize is not None:
                resize(shape, sizes)
            expect_sizes(result, sizes)
            if not reduces:
                expect_element(result, scalar_of(operand))

    stablehlo.op(
        name,
        _OBSERVABLE,
        *[APPLIES_REGIONS] * reduces,
        operands={"operand" if single else "operands*": TENSOR},
        results={"result" if single else "results*": TENSOR},
        regions="computation" * reduces,
        properties={"channel_handle?": CHANNEL.as_property(), **properties},
        verify=verify,
        verify_op=_verify_reducer if reduces else None,
    )


def _changes(name: str) -> Callable[[Shape, list[int]], None]:
    """One size depends on the number of processes."""

    def resize(shape: Shape, sizes: list[int]) -> None:
        expect_dimensions([integer(shape, name)], len(sizes), name)
        sizes[integer(shape, name)] = DYNAMIC

    return resize


def _exchange(shape: Shape, sizes: list[int]) -> None:
    for name in ("split_dimension", "concat_dimension"):
        expect_dimensions([integer(shape, name)], len(sizes), name)
    split, joined = integer(shape, "split_dimension"), integer(shape, "concat_dimension")
    count = integer(shape, "split_count")
    if sizes[split] != DYNAMIC:
        require(not sizes[split] % count, f"cannot split {sizes[split]} into {count} parts")
        sizes[split] //= count
    if sizes[joined] != DYNAMIC:
        sizes[joined] *= count


_GROUPS = {"replica_groups": Property()}
_GLOBAL = {**_GROUPS, "use_global_device_ids?": FLAG}
_ROOT = {"has_dynamic_root?": FLAG}
_SPLIT = {"split_dimension": NATURAL, "concat_dimension": NATURAL, "split_count": POSITIVE}
_collective("all_gather", {**_GLOBAL, "all_gather_dim": NATURAL}, _changes("all_gather_dim"))
_collective("all_reduce", _GLOBAL, reduces=True)
_collective("all_to_all", {**_GROUPS, **_SPLIT}, _exchange)
_collective("collective_broadcast", {**_GROUPS, **_ROOT})
_collective("collective_permute", {"source_target_pairs": TABLE}, single=True)
_collective("collective_reduce", {**_GLOBAL, **_ROOT}, reduces=True)
_collective(
    "reduce_scatter",
    {**_GLOBAL, "scatter_dimension": NATURAL},
    _changes("scatter_dimension"),
    reduces=True,
    single=True,
)

stablehlo.op(
    "cross-replica-sum",
    _OBSERVABLE,
    operands={"operand": TENSOR},
    results={"result": TENSOR},
    properties={"replica_groups": TABLE},
    verify=same_types,
)

stablehlo.op(
    "async_start",
    operands={"operands*": TENSOR},
    results={"result": FUTURE.constraint},
    regions="body",
    traits=ISOLATED,
)
stablehlo.op(
    "async_done",
    _OBSERVABLE,
    operands={"operand": FUTURE.constraint},
    results={"result": TENSOR},
    verify=lambda shape: expect_types(
        shape.result_types, getattr(shape.operand_types[0], "parameters", {})["types"], "its result"
    ),
)
