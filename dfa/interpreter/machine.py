"""The state of a run: its fuel, frames, memory and trace."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.values import contains
from dfa.errors import UsageError
from dfa.interfaces import POISON, UNDEF, Special, Target, argument_attributes, behavior
from dfa.interpreter.code import Code
from dfa.interpreter.frames import Frame, Observer
from dfa.interpreter.inputs import concrete, external_value
from dfa.interpreter.launches import Launch
from dfa.interpreter.memory import Allocation, Encoding, MemRef, Pointer, targets
from dfa.interpreter.outcomes import Event
from dfa.interpreter.statics import Statics, has_body
from dfa.interpreter.stops import OutOfFuel, Unsupported, check_time
from dfa.ir.attributes import TypeAttr
from dfa.ir.nodes import Operation
from dfa.ir.symbols import SymbolTables, symbol_name
from dfa.ir.terms import Type
from dfa.ir.types import FunctionType

MAX_CALL_DEPTH = 5000
BYTES_PER_STEP = 8
"""Work in bulk uses fuel too, so that fuel bounds time."""
_TANK = 10_000
"""The fuel that is handed out at once. Between two such amounts, the time is checked."""

Externals = Mapping[str, Callable[..., object]]


def signature(function: Operation) -> FunctionType | None:
    declared = behavior(function).function
    return None if declared is None else declared.signature(function.shape)


class Machine:
    """It keeps translated code from run to run. `start` resets all else."""

    frame: Frame

    def __init__(self, module: Operation) -> None:
        self.module = module
        self.target = Target.of(module).assumed()
        self.symbols = SymbolTables()
        self.statics = Statics(self)
        self._codes: dict[tuple[Operation, bool], Code] = {}
        self.start(0, None, {}, None)

    def start(
        self,
        fuel: int,
        observer: Observer | None,
        externals: Externals,
        on_event: Callable[[Event], None] | None,
    ) -> None:
        self.fuel, self.reserve, self.bulk = 0, fuel, 0
        self.observed = observer is not None
        self.observer = Observer() if observer is None else observer
        self.externals = externals
        self.encoding = Encoding(self.target)
        self.trace: list[Event] = []
        self._on_event = self.trace.append if on_event is None else on_event
        self._events = 0
        self.escaped: dict[Allocation, None] = {}
        """The objects that an external function may know of."""
        self.culprit: Operation | None = None
        self.running = self.module
        """The innermost op that has started and not finished. Only observed code keeps it."""
        self._allocations = 0
        self.statics.objects = {}
        self.launch = Launch()
        self.program = self.launch.first
        """The program of a grid that is running."""

    def spend(self, steps: int) -> None:
        self.fuel -= steps
        self.bulk += steps
        if self.fuel < 0:
            self.refuel()

    def refuel(self) -> None:
        """Call it when `fuel` is below zero."""
        left = self.fuel + self.reserve
        if left < 0:
            raise OutOfFuel("ran out of fuel")
        self.fuel = min(left, _TANK)
        self.reserve = left - self.fuel
        check_time()

    def invoke(
        self, function: Operation, arguments: Sequence[object], caller: Frame | None
    ) -> Sequence[Any]:
        """Runs the first region of an op in a new frame."""
        key = (function, self.observed)
        code = self._codes.get(key) or self._codes.setdefault(key, Code(self, *key))
        frame = self.frame = Frame(code, caller)
        if frame.depth > MAX_CALL_DEPTH:
            raise OutOfFuel(f"calls are nested more than {MAX_CALL_DEPTH} deep")
        if self.observed:
            self.observer.enter_frame(frame, arguments)
        if "arg_attrs" in function.shape.properties:
            arguments = self._received(function, arguments)
        results = code.region(function.regions[0])(frame.values, arguments)
        if frame.stack:
            self.unwind(0)
        if self.observed:
            self.observer.leave_frame(frame, results)
        if caller is not None:
            self.frame = caller
        return results

    def _received(self, function: Operation, arguments: Sequence[object]) -> list[object]:
        received = list(arguments)
        for at, argument in enumerate(function.regions[0].entry.arguments):
            entries, value = argument_attributes(argument), received[at]
            if "llvm.noundef" in entries and (contains(value, POISON) or contains(value, UNDEF)):
                raise UndefinedBehavior(f"argument {at} is declared noundef, but is {value}")
            copied = entries.get("llvm.byval")
            if isinstance(copied, TypeAttr):
                target = self.allocate("stack", copied.value, 1, UNDEF, function)
                self.write_bytes(target, 0, self.read_bytes(*self.place(value), target.size))
                received[at] = Pointer(target)
        return received

    def call_external(
        self, name: str, arguments: Sequence[object], inputs: Sequence[Type], types: Sequence[Type]
    ) -> Sequence[object]:
        seed = f"{name}:{self._events}"
        self.record_call(name, arguments, inputs)
        given = self.externals.get(name)
        if given is None:
            results = [
                external_value(f"{seed}.{at}", type, self.encoding) for at, type in enumerate(types)
            ]
            self.escaped.update(dict.fromkeys(targets(results)))
            return results
        answer = given(self.frame, *arguments)
        listed = [answer] if len(types) == 1 else answer if types else []
        if not isinstance(listed, (tuple, list)) or len(listed) != len(types):
            raise UsageError(f"the external function '{name}' must give {len(types)} values")
        return [concrete(each, type, self.target) for each, type in zip(listed, types, strict=True)]

    def callee(self, pointer: object) -> Operation:
        if (
            isinstance(pointer, Pointer)
            and pointer.target.kind == "function"
            and not pointer.offset
        ):
            assert pointer.target.op is not None
            return pointer.target.op
        if isinstance(pointer, Pointer) and pointer.target.kind == "external":
            raise Unsupported("cannot call an address that came from outside")
        raise UndefinedBehavior(f"call of {pointer}, which is not a function")

    def caller_of(
        self, function: Operation, inputs: Sequence[Type], results: Sequence[Type]
    ) -> Callable[[Sequence[object]], Sequence[object]]:
        """What calls a function with arguments and results of these types."""
        type, name = signature(function), symbol_name(function) or ""
        if type is None:
            raise Unsupported(f"@{name} is not a function")
        count = len(type.inputs)
        if tuple(inputs[:count]) != type.inputs or tuple(results) != type.results:
            raise Unsupported(f"@{name} is called with another type than {type}")
        if not has_body(function):
            return lambda arguments: self.call_external(name, arguments, inputs, results)
        return lambda arguments: self.invoke(function, arguments[:count], self.frame)

    def record_call(self, name: str, values: Sequence[object], types: Sequence[Type]) -> None:
        memory = self.visible_memory(values)
        self.spend(len(memory))
        self.record(Event("call", name, tuple(values), tuple(types), memory))

    def record(self, event: Event) -> None:
        self._events += 1
        self._on_event(event)
        if self.observed:
            self.observer.event(self.frame, self.running, event)

    def visible_memory(self, values: Sequence[object]) -> dict[str, Allocation]:
        """Lets these values escape, and takes a snapshot of each live object that has escaped."""
        memory: dict[str, Allocation] = {}
        pending = [*targets(values), *self.escaped]
        self.escaped = {}
        for target in pending:
            if target.alive and target not in self.escaped:
                self.escaped[target] = None
                if target.frozen is None:
                    self.fuel -= len(target.cells) // BYTES_PER_STEP
                memory[target.name], reached = target.snapshot()
                pending += reached
        return memory

    def allocate(
        self, kind: str, element: Type, count: int, initial: Special, op: Operation
    ) -> Allocation:
        self._allocations += 1
        name = f"#{self._allocations}"
        target = Allocation(self.encoding, name, kind, element, count, initial, op)
        if kind == "stack":
            self.frame.stack.append(target)
        if self.observed:
            self.observer.allocate(self.frame, op, target)
        return target

    def free(self, target: Allocation) -> None:
        target.clear(POISON)
        target.alive, target.ended = False, self._allocations
        if self.observed:
            self.observer.free(self.frame, self.frame.op or self.running, target)

    def unwind(self, height: int) -> None:
        """Ends the stack objects of this frame, all but the first `height`."""
        while len(self.frame.stack) > height:
            self.free(self.frame.stack.pop())

    def place(self, address: object, indices: Sequence[object] = ()) -> tuple[Allocation, int]:
        """The object and the byte offset that a pointer, or a memref and indices, stand for."""
        if isinstance(address, MemRef):
            return address.target, address.locate(indices)
        if isinstance(address, int):
            address = self.encoding.pointer_at(address)
        if isinstance(address, Pointer):
            return address.target, address.offset
        what = "a null pointer" if address == 0 else f"the address {address}"
        raise UndefinedBehavior(f"memory is accessed through {what}")

    def read(self, target: Allocation, offset: int, type: Type) -> object:
        value = target.cells.get(offset) if target.cell_type is type else None
        if value is None and target.cell_type is type:
            value = target.unwritten.get(offset)
        if value is None:
            value = target.read(offset, type)
        if self.observed:
            self.observer.read(self.frame, self.running, target, offset, self.encoding.size(type))
        return value

    def write(self, target: Allocation, offset: int, type: Type, value: object) -> None:
        if target.cell_type is type and offset in target.cells and target.writable:
            target.cells[offset] = value
            target.frozen = None
        else:
            target.write(offset, type, value)
        if self.observed:
            self.note_write(target, offset, self.encoding.size(type))

    def read_bytes(self, target: Allocation, offset: int, size: int) -> list[object]:
        target.check(offset, size, "read")
        self.spend(size // BYTES_PER_STEP)
        data = target.read_bytes(offset, size)
        if self.observed:
            self.observer.read(self.frame, self.running, target, offset, size)
        return data

    def write_bytes(self, target: Allocation, offset: int, data: Sequence[object]) -> None:
        target.check(offset, len(data), "write")
        target.write_bytes(offset, data)
        self.note_write(target, offset, len(data))

    def note_write(self, target: Allocation, offset: int, size: int) -> None:
        if self.observed:
            self.observer.write(self.frame, self.running, target, offset, size)
