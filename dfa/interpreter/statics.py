"""The objects that symbols name, globals and functions, and the attributes that fill them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from dfa.arithmetic.values import MAX_MEMBERS, member_count, member_type, scalar_width
from dfa.interfaces import POISON, UNDEF, ZERO, Special, Target, behavior
from dfa.interfaces.resolved import extended
from dfa.interpreter.inputs import external_object
from dfa.interpreter.memory import Allocation
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import Tensor, checked_sizes
from dfa.ir.attributes import (
    UNIT,
    ArrayAttr,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from dfa.ir.module import Module
from dfa.ir.nodes import Operation
from dfa.ir.symbols import symbol_name, symbols_in
from dfa.ir.terms import Attribute, Type, encode
from dfa.ir.types import I8, INDEX, FloatType, MemRefType, ShapedType, scalar_of

if TYPE_CHECKING:
    from dfa.interpreter.machine import Machine

_GLOBALS = ("memref.global", "llvm.mlir.global")
_SPECIAL_ATTRIBUTES = {"#llvm.zero": ZERO, "#llvm.undef": UNDEF, "#llvm.poison": POISON}


class Statics:
    """Makes each object when a run first needs it."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._mutable = [
            op
            for op in symbols_in(machine.module).values()
            if op.name in _GLOBALS and op.attr("constant") is None
        ]
        self.objects: dict[Operation, Allocation] = {}

    def resolve(self, user: Operation, property: str) -> Operation:
        reference = user.shape.expect(property, SymbolRefAttr)
        symbol = self._machine.symbols.resolve(user, reference)
        if symbol is None:
            raise Unsupported(f"cannot find {reference}")
        return symbol

    def mutable(self, only_public: bool) -> list[Allocation]:
        """The module's mutable globals. One that cannot be made stops only a run that uses it."""
        made = []
        for op in self._mutable:
            if not (only_public and _is_private(op)):
                with suppress(Unsupported):
                    made.append(self.object(op))
        self._machine.culprit = None
        return made

    def object(self, symbol: Operation) -> Allocation:
        if symbol not in self.objects:
            target = self.objects[symbol] = self._allocate(symbol)
            target.op = symbol
            try:
                if target.kind == "global" and symbol.regions and symbol.regions[0].blocks:
                    self._run_initializer(symbol, target)
            except Unsupported:
                del self.objects[symbol]
                raise
            target.writable = symbol.attr("constant") is None
        return self.objects[symbol]

    def _allocate(self, symbol: Operation) -> Allocation:
        name, encoding = _qualified_name(symbol), self._machine.encoding
        if behavior(symbol).function is not None:
            return Allocation(encoding, name, "function", I8, 0, POISON)
        if symbol.name not in _GLOBALS:
            raise Unsupported(f"cannot take the address of '{symbol.name}'")
        shaped = symbol.name == "memref.global"
        type = symbol.shape.expect("type" if shaped else "global_type", TypeAttr).value
        value = with_resource(symbol, "initial_value" if shaped else "value")
        element, count = _as_array(type)
        initial: Special | Callable[[int], object]
        if symbol.regions and symbol.regions[0].blocks:
            initial = UNDEF
        elif value is None and not _is_private(symbol):
            return external_object(name, "global", element, count, encoding)
        elif value is None or value is UNIT:
            initial = POISON if shaped else UNDEF
        elif isinstance(value, (DenseAttr, StringAttr)):
            items = _elements(value)
            wrapped = encoding.target.wrapped
            initial = lambda number: wrapped(items[number % len(items)], element)  # noqa: E731
        else:
            whole, element, count = attribute_constant(value, type), type, 1
            initial = whole if isinstance(whole, Special) else lambda number: whole
        return Allocation(encoding, name, "global", element, count, initial)

    def _run_initializer(self, symbol: Operation, target: Allocation) -> None:
        machine = self._machine
        observed, machine.observed = machine.observed, False
        frame = getattr(machine, "frame", None)
        try:
            (value,) = machine.invoke(symbol, (), None)
        finally:
            machine.observed = observed
            if frame is not None:
                machine.frame = frame
        if isinstance(value, Special):
            target.clear(value)
        else:
            target.write(0, symbol.shape.expect("global_type", TypeAttr).value, value)


def _qualified_name(symbol: Operation) -> str:
    names = []
    around: Operation | None = symbol
    while around is not None and around.parent_op is not None:
        names.append(f"@{symbol_name(around)}")
        around = around.parent_op
    return "::".join(reversed(names))


def _is_private(symbol: Operation) -> bool:
    spelled = f"{symbol.attr('sym_visibility')} {symbol.attr('linkage')}"
    return "private" in spelled or "internal" in spelled


def _as_array(type: Type) -> tuple[Type, int]:
    """The innermost element of a memref or of nested arrays, and how many there are."""
    if isinstance(type, MemRefType):
        return type.element, type.count or 0
    total = 1
    while (count := member_count(type)) and len(getattr(type, "members", ())) < 2:
        type, total = member_type(type, 0), total * count
    return type, total


def _elements(attribute: DenseAttr | StringAttr) -> Sequence[int]:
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
    if isinstance(type.element, FloatType) and type.element.width <= 8:
        from dfa.interpreter.conversions import small_floats

        items: Sequence[int] = small_floats(attribute.literal, type.element)
    else:
        items = _elements(attribute)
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
    small_array = member_count(type) and _as_array(type)[1] <= MAX_MEMBERS
    if isinstance(attribute, (DenseAttr, StringAttr)) and small_array:
        return _nested(_elements(attribute), type, 0)
    special = _SPECIAL_ATTRIBUTES.get(str(attribute))
    if special is None:
        raise Unsupported(f"cannot compute with this constant of type {type}")
    return 0 if special is ZERO and width else special


def _nested(items: Sequence[int], type: Type, number: int) -> object:
    count = member_count(type)
    if count is None:
        return items[number % len(items)]
    return tuple(_nested(items, member_type(type, at), number * count + at) for at in range(count))
