"""An op's properties as Python values, for rules, which may not import the op's dialect."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dfa.ir.attributes import ArrayAttr, DenseArrayAttr, IntegerAttr, StringAttr
from dfa.ir.nodes import Operation
from dfa.ir.terms import Attribute


def integer(op: Operation, name: str, absent: int = 0) -> int:
    attribute = op.attr(name)
    return attribute.value if isinstance(attribute, IntegerAttr) else absent


def integers(op: Operation, name: str, absent: Sequence[int] = ()) -> list[int]:
    """Those of a dense array or of an array of integers. An empty array counts as absent."""
    return integers_in(op.attr(name)) or list(absent)


def integers_in(attribute: Attribute | None) -> list[int]:
    if isinstance(attribute, ArrayAttr):
        return [item.value for item in attribute.items if isinstance(item, IntegerAttr)]
    return list(attribute.values) if isinstance(attribute, DenseArrayAttr) else []


def parameters(op: Operation, name: str) -> Mapping[str, Any]:
    """Those of an attribute that a dialect has declared."""
    return getattr(op.attr(name), "parameters", {})


def word(op: Operation, name: str) -> str:
    """A string, or the case of an enumeration that a dialect has declared."""
    attribute = op.attr(name)
    if isinstance(attribute, StringAttr):
        return attribute.value
    return str(parameters(op, name).get("value", ""))


def reassociation(op: Operation) -> list[list[int]]:
    return list(map(integers_in, op.shape.expect("reassociation", ArrayAttr).items))
