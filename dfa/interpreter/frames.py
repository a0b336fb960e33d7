"""What rules and checks see of a run: its frames, and a hook at each thing that happens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dfa.errors import UsageError
from dfa.interpreter.memory import Allocation
from dfa.interpreter.outcomes import Event
from dfa.ir.nodes import Block, Operation, Region, Value
from dfa.ir.terms import Type

if TYPE_CHECKING:
    from dfa.interpreter.code import Code


class Frame:
    """One activation of `function`. `caller` is the frame that called it, if any.

    In a run with an observer, `op` is the op that started last in this frame. On entry to a block,
    and after an op has run a region, it is the op that control came from.
    """

    __slots__ = ("caller", "code", "depth", "function", "op", "stack", "successor", "values")

    def __init__(self, code: Code, caller: Frame | None) -> None:
        self.code = code
        self.function = code.function
        self.caller = caller
        self.depth: int = 0 if caller is None else caller.depth + 1
        self.values: list[Any] = [None] * len(code.slots)
        self.stack: list[Allocation] = []
        self.op: Operation | None = None
        self.successor: int | None = None

    def __getitem__(self, value: Value) -> Any:
        """Returns the latest concrete value of an SSA value, or None if it has had none."""
        return self.values[self.code.slots[value]]

    def run(self, region: Region, arguments: Sequence[object] = ()) -> Sequence[Any]:
        """Runs a region from its entry block, and returns the values that it exits with."""
        if region.blocks and len(arguments) != len(region.entry.arguments):
            wanted = len(region.entry.arguments)
            raise UsageError(f"a rule gives {len(arguments)} arguments to a region of {wanted}")
        return self.code.region(region)(self.values, arguments)

    def load(self, address: object, type: Type, indices: Sequence[object] = ()) -> Any:
        """Reads through a pointer, or from a memref at these indices."""
        machine = self.code.machine
        return machine.read(*machine.place(address, indices), type)

    def store(
        self, value: object, address: object, type: Type, indices: Sequence[object] = ()
    ) -> None:
        """Writes through a pointer, or to a memref at these indices."""
        machine = self.code.machine
        machine.write(*machine.place(address, indices), type, value)

    def record(self, name: str, operands: Sequence[Value] = ()) -> None:
        """Adds an event to the trace, as if the function `name` were called with these values."""
        values = [self[operand] for operand in operands]
        self.code.machine.record_call(name, values, [operand.type for operand in operands])


class Observer:
    """Hooks that the interpreter calls during a run. Subclass it and override those you need.

    For a call, the order is `before_op`, `enter_frame`, the body, `leave_frame`, `define`,
    `after_op`. Terminators get `before_op` and `after_op` too. A run that stops early calls no more
    hooks. An exception that a hook raises propagates out of `run`.
    """

    def enter_frame(self, frame: Frame, arguments: Sequence[object]) -> None:
        """A function starts. The call, if there is one, is `frame.caller.op`."""

    def leave_frame(self, frame: Frame, results: Sequence[object]) -> None:
        """A function returns."""

    def enter_block(
        self,
        frame: Frame,
        block: Block,
        arguments: Sequence[object],
        source: Operation | None,
        successor: int | None,
    ) -> None:
        """A block starts, with its arguments defined. `arguments` is what was passed to it.

        `source` is the branch, and `successor` the position of its edge. For the entry block of a
        region `successor` is None, and `source` is the region's op or the terminator of the region
        that ran just before. For the entry block of a function both are None.
        """

    def before_op(self, frame: Frame, op: Operation) -> None:
        """An op is about to read its operands."""

    def after_op(self, frame: Frame, op: Operation) -> None:
        """An op has finished, and its results are defined."""

    def define(self, frame: Frame, value: Value, concrete: object) -> object:
        """A result or a block argument gets a concrete value. Return it, or another to use."""
        return concrete

    def allocate(self, frame: Frame, op: Operation, target: Allocation) -> None:
        """An op has made a stack or heap object."""

    def free(self, frame: Frame, op: Operation, target: Allocation) -> None:
        """An object's lifetime has ended. For a stack object, `op` is the end of its scope."""

    def read(self, frame: Frame, op: Operation, target: Allocation, offset: int, size: int) -> None:
        """An op has read `size` bytes at a byte offset."""

    def write(
        self, frame: Frame, op: Operation, target: Allocation, offset: int, size: int
    ) -> None:
        """An op has written `size` bytes at a byte offset."""

    def event(self, frame: Frame, op: Operation, event: Event) -> None:
        """An op has added to the trace. An external call may read all of `event.memory`."""
