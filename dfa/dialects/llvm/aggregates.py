"""Ops that take apart and put together structs, arrays and vectors."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa.dialects.constraints import SIGNLESS_INTEGER
from dfa.dialects.llvm.types import AGGREGATE, VALUE, VECTOR, lane, llvm
from dfa.errors import VerifyError, require
from dfa.interfaces import Aggregate, Computes, Extract, Insert, Pure, Slices
from dfa.ir import I32, Attribute, DenseArrayAttr, Derived, Same, Shape, Type, VectorType
from dfa.text import Draft, Format, Integers, Reader, Syntax

_Rule = Callable[[Type, Mapping[str, Attribute]], Type]
"""Gives one of an op's types from that of its first operand, and from its properties."""


def _member(type: Type, properties: Mapping[str, Attribute]) -> Type:
    position = properties["position"]
    assert isinstance(position, DenseArrayAttr)
    for index in position.values:
        if not isinstance(type, Aggregate) or not 0 <= index < type.count:
            raise VerifyError(f"cannot reach position {index} of {type}")
        type = type.member(index)
    return type


def _shuffled(type: Type, properties: Mapping[str, Attribute]) -> Type:
    mask = properties["mask"]
    assert isinstance(mask, DenseArrayAttr)
    if not isinstance(type, VectorType) or not mask.values:
        raise VerifyError("needs vectors, and a mask that is not empty")
    require(not type.scalable or not any(mask.values), "can only splat a scalable vector")
    return VectorType.get([len(mask.values)], type.element, type.scalable)


def _implying(form: str, source: str, target: str, rule: _Rule) -> Format:
    """A format that leaves out the type of `target`."""

    def read(_: Reader, draft: Draft) -> None:
        draft.types[target] = [rule(draft.types[source][0], draft.attributes)]

    return Format(f"{form} attr-dict `:` type(${source}) custom<T>", T=Syntax(read, lambda _: None))


def _agrees(shape: Shape, given: Type, rule: _Rule) -> None:
    wanted = rule(shape.operand_types[0], shape.properties)
    if given is not wanted:
        raise VerifyError(f"needs the type {wanted}, not {given}")


_AGGREGATE, _VECTOR = Same(AGGREGATE), Same(VECTOR)
llvm.op(
    "extractvalue",
    Computes(Extract),
    operands={"container": AGGREGATE},
    results={"res": VALUE},
    properties={"position": Integers()},
    format=_implying("$container `` $position", "container", "res", _member),
    verify=lambda shape: _agrees(shape, shape.result_types[0], _member),
)
llvm.op(
    "insertvalue",
    Computes(Insert),
    operands={"container": _AGGREGATE, "value": VALUE},
    results={"res": _AGGREGATE},
    properties={"position": Integers()},
    format=_implying("$value `,` $container `` $position", "container", "value", _member),
    verify=lambda shape: _agrees(shape, shape.operand_types[1], _member),
)

_LANE = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
_AT_POSITION = Slices("vector", lambda op: [(op.operand("position"), 1, 1)])
llvm.op(
    "extractelement",
    Pure,
    _AT_POSITION,
    operands={"vector": VECTOR, "position": SIGNLESS_INTEGER},
    results={"res": Derived("vector", lane)},
    format=_LANE,
)
llvm.op(
    "insertelement",
    Pure,
    _AT_POSITION,
    operands={"vector": _VECTOR, "value": Derived("vector", lane), "position": SIGNLESS_INTEGER},
    results={"res": _VECTOR},
    format="$value `,` " + _LANE,
)
llvm.op(
    "shufflevector",
    Pure,
    operands={"v1": _VECTOR, "v2": _VECTOR},
    results={"res": VECTOR},
    properties={"mask": Integers(I32)},
    format=_implying("$v1 `,` $v2 $mask", "v1", "res", _shuffled),
    verify=lambda shape: _agrees(shape, shape.result_types[0], _shuffled),
)
