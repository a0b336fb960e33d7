"""The objects that symbols name: globals and functions."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from dfa.interfaces import POISON, UNDEF, Special, behavior
from dfa.interpreter.constants import as_array, attribute_constant, stored_elements, with_resource
from dfa.interpreter.inputs import external_object
from dfa.interpreter.memory import Allocation
from dfa.interpreter.stops import Unsupported
from dfa.ir.attributes import UNIT, DenseAttr, StringAttr, SymbolRefAttr, TypeAttr
from dfa.ir.nodes import Operation
from dfa.ir.symbols import symbol_name, symbols_in
from dfa.ir.types import I8

if TYPE_CHECKING:
    from dfa.interpreter.machine import Machine

_GLOBALS = ("memref.global", "llvm.mlir.global")


def has_body(op: Operation) -> bool:
    return bool(op.regions and op.regions[0].blocks)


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
                if target.kind == "global" and has_body(symbol):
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
        element, count = as_array(type)
        initial: Special | Callable[[int], object]
        if has_body(symbol):
            initial = UNDEF
        elif value is None and not _is_private(symbol):
            return external_object(name, "global", element, count, encoding)
        elif value is None or value is UNIT:
            initial = POISON if shaped else UNDEF
        elif isinstance(value, (DenseAttr, StringAttr)):
            items = stored_elements(value)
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
