"""What a function says of its own arguments and results."""

from __future__ import annotations

from collections.abc import Mapping

from dfa.interfaces.resolved import behavior
from dfa.ir.attributes import ArrayAttr, DictAttr
from dfa.ir.nodes import Operation, Value
from dfa.ir.terms import Attribute


def _function_taking(value: Value) -> Operation | None:
    op = value.owner.parent_op if value.owner is not None and value.owner.is_entry else None
    return op if op is not None and behavior(op).function is not None else None


def is_input(value: Value) -> bool:
    """Returns whether the value is an argument of a function that outside code can call."""
    op = _function_taking(value)
    declared = None if op is None else behavior(op).function
    return op is not None and declared is not None and not declared.private(op.shape)


def argument_attributes(value: Value) -> Mapping[str, Attribute]:
    """Returns the attributes of a function's argument. Any other value has none."""
    op = _function_taking(value)
    listed = None if op is None else op.attr("arg_attrs")
    items = listed.items if isinstance(listed, ArrayAttr) else ()
    own = items[value.index] if value.index < len(items) else None
    return own.entries if isinstance(own, DictAttr) else {}


def returns_from(op: Operation, scope: Operation) -> bool:
    """Returns whether an op returns its operands as the results of `scope`.

    That is false for a return inside a nested region, and for a `lenient` return whose operands do
    not match the signature.
    """
    if not behavior(op).returns or op.parent_op is not scope:
        return False
    function = behavior(scope).function
    if function is None or op.shape.definition.dialect is scope.shape.definition.dialect:
        return True
    return tuple(op.shape.operand_types) == tuple(function.signature(scope.shape).results)
