"""The concrete values that attributes spell."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dfa.arithmetic.values import MAX_MEMBERS, member_count, member_type, scalar_width
from dfa.interfaces import POISON, UNDEF, ZERO, Target
from dfa.interfaces.resolved import extended
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.storage import is_small_float
from dfa.interpreter.tensors import Tensor, checked_sizes
from dfa.ir.attributes import ArrayAttr, DenseAttr, FloatAttr, IntegerAttr, OpaqueAttr, StringAttr
from dfa.ir.module import Module
from dfa.ir.nodes import Operation
from dfa.ir.terms import Attribute, Type, encode
from dfa.ir.types import INDEX, MemRefType, ShapedType, scalar_of

_SPECIAL_ATTRIBUTES = {"#llvm.zero": ZERO, "#llvm.undef": UNDEF, "#llvm.poison": POISON}


def as_array(type: Type) -> tuple[Type, int]:
    """The innermost element of a memref or of nested arrays, and how many there are."""
    if isinstance(type, MemRefType):
        return type.element, type.count or 0
    total = 1
    while (count := member_count(type)) and len(getattr(type, "members", ())) < 2:
        type, total = member_type(type, 0), total * count
    return type, total


def stored_elements(attribute: DenseAttr | StringAttr) -> Sequence[int]:
    items = attribute.values() if isinstance(attribute, DenseAttr) else encode(attribute.value)
    if items is None:
        assert isinstance(attribute, DenseAttr)
        raise Unsupported(f"cannot compute with elements of type {scalar_of(attribute.type)}")
    return items


def with_resource(op: Operation, name: str) -> Attribute | None:
    """An attribute of the op, with the data of a `dense_resource` looked up in its file."""
    attribute, root = op.attr(name), op
    head = attribute.parts[0] if isinstance(attribute, OpaqueAttr) else None
    if attribute is None or not isinstance(head, str) or not head.startswith("dense_resource<"):
        return attribute
    while root.parent_op is not None:
        root = root.parent_op
    key, type = re.escape(head[len("dense_resource<") : -1].strip('"')), attribute.parts[-1]
    # The data follows four bytes of alignment.
    entry = re.compile(rf'[{{,]\s*"?{key}"?\s*:\s*"0x\w{{8}}(\w*)"')
    sections = root.metadata if isinstance(root, Module) else []
    blobs = [blob for section in sections for blob in entry.findall(section)]
    if len(blobs) == 1 and isinstance(type, ShapedType):
        width = scalar_width(type.element)
        if not width % 8 and 4 * len(blobs[0]) == (type.count or 0) * width:
            return DenseAttr.verbatim(f'"0x{blobs[0]}"', type)
    raise Unsupported(f"the file has no data that fits {attribute}")


def dense_tensor(attribute: DenseAttr, target: Target) -> Tensor:
    type = attribute.type
    assert isinstance(type, ShapedType)
    if is_small_float(type.element):
        from dfa.interpreter.conversions import small_floats

        items: Sequence[int] = small_floats(attribute.literal, type.element)
    else:
        items = stored_elements(attribute)
    if type.element is INDEX:
        items = list(map(target.index, items))
    if len(items) == 1:
        return Tensor.full(items[0], type.shape or (), type.element)
    return Tensor.of(items, checked_sizes(type.shape or ()), type.element)


def attribute_constant(attribute: Attribute | None, type: Type) -> object:
    """The concrete value that an attribute spells, for any type that may have constants."""
    width = scalar_width(type)
    if isinstance(attribute, IntegerAttr) and width:
        return extended(attribute, width)
    if isinstance(attribute, FloatAttr) and attribute.bits is not None:
        return attribute.bits
    if isinstance(attribute, ArrayAttr) and len(attribute.items) == member_count(type):
        items = enumerate(attribute.items)
        return tuple(attribute_constant(item, member_type(type, at)) for at, item in items)
    small_array = member_count(type) and as_array(type)[1] <= MAX_MEMBERS
    if isinstance(attribute, (DenseAttr, StringAttr)) and small_array:
        return _nested(stored_elements(attribute), type, 0)
    special = _SPECIAL_ATTRIBUTES.get(str(attribute))
    if special is None:
        raise Unsupported(f"cannot compute with this constant of type {type}")
    return 0 if special is ZERO and width else special


def _nested(items: Sequence[int], type: Type, number: int) -> object:
    count = member_count(type)
    if count is None:
        return items[number % len(items)]
    return tuple(_nested(items, member_type(type, at), number * count + at) for at in range(count))
