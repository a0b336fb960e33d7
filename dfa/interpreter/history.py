"""A recorded run, seen from one point of it. These views are what gives a fact its meaning.

An analysis states its meaning in one or more of these methods, which `check_analysis` calls:

    sparse forward   holds(fact, value)                 `value` is a concrete value
                     holds_in(fact, value, history)     for a fact that names other SSA values
                     holds_between(fact, value, other)  with is_source(ssa_value), for two runs
    sparse backward  holds(fact, value, other)          may `other` take the place of `value`?
    dense forward    holds(fact, history)
    dense backward   holds(fact, future)

For `holds_between`, the program runs twice. The second time, each SSA value for which `is_source`
is true gets another concrete value. For as long as both runs take the same path, `value` and
`other` are what one SSA value is in each. Taint is then `fact or value == other`.

Memory is asked for by an SSA value, such as a slot: it means the whole object that this value
points into *at the point of the view*. A value that has not been defined yet has no accesses.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from dfa.interfaces import MARK, behavior
from dfa.interpreter.frames import Frame, Observer
from dfa.interpreter.memory import Allocation, MemRef, Pointer
from dfa.interpreter.outcomes import Event
from dfa.ir.nodes import Block, Operation, Value

_time = itemgetter(0)


class MemoryAccess(NamedTuple):
    """`op` read or wrote `size` bytes at `offset`. It is `whole` if that is all of the object.

    `op` may be in another function. An external call reads all that it can reach.
    """

    time: int
    writes: bool
    op: Operation
    offset: int
    size: int
    whole: bool


class Activation:
    """One call of a function. Each list is in order of time, which is the first of each item."""

    def __init__(self, function: Operation, accesses: dict[Allocation, list[MemoryAccess]]) -> None:
        self.function = function
        self.accesses = accesses
        self.ops: list[tuple[int, Operation]] = []
        self.definitions: dict[Value, list[tuple[int, object]]] = {}
        self.uses: dict[Value, list[tuple[int, Operation]]] = {}


class View:
    """The base class of `History` and `Future`: the state of the current call at one point."""

    def __init__(self, activation: Activation, time: int) -> None:
        self._activation = activation
        self._time = time

    def __getitem__(self, value: Value) -> object:
        """Returns the latest concrete value of an SSA value, or None if it has had none."""
        definitions = self._activation.definitions.get(value, ())
        at = bisect_left(definitions, self._time, key=_time)
        return definitions[at - 1][1] if at else None

    @property
    def values(self) -> list[Value]:
        """The SSA values of this function that have had a concrete value."""
        known = self._activation.definitions.items()
        return [value for value, definitions in known if definitions[0][0] < self._time]

    @property
    def slots(self) -> list[Value]:
        """Those of `values` that are the result of a stack allocation, of any size."""
        found = [(value, self.object_of(value)) for value in self.values]
        return [v for v, target in found if target and target.kind == "stack" and target.op is v.op]

    def object_of(self, address: Value) -> Allocation | None:
        """Returns the object that an SSA value points into, or None."""
        concrete = self[address]
        return concrete.target if isinstance(concrete, (Pointer, MemRef)) else None

    def pointer(self, concrete: object) -> Pointer | None:
        """Returns where a concrete pointer or memref points, or None if not into an object."""
        start = concrete.start if isinstance(concrete, MemRef) else concrete
        return start if isinstance(start, Pointer) else None

    def _split(self, address: Value) -> tuple[list[MemoryAccess], int]:
        target = self.object_of(address)
        accesses = [] if target is None else self._activation.accesses.get(target, [])
        return accesses, bisect_left(accesses, self._time, key=_time)


class History(View):
    """The run so far. For example:

    - reaching definitions: `history.last_write(slot)` is None or in the fact, for each slot;
    - uninitialised slots: each of `history.slots` without a last write is in the fact;
    - conditions: `history[value] == truth`, for each pair in the fact;
    - aliases, in `holds_in`: `value.target is history.object_of(allocated)`.
    """

    @property
    def ops(self) -> list[Operation]:
        """The ops that have started in this call of the function, in order."""
        ops = self._activation.ops
        return [op for _, op in ops[: bisect_left(ops, self._time, key=_time)]]

    def accesses(self, address: Value) -> list[MemoryAccess]:
        """Returns all accesses so far to the object at `address`, by any alias or function."""
        accesses, now = self._split(address)
        return accesses[:now]

    @property
    def latest_op(self) -> Operation | None:
        """The last of `ops`."""
        at = bisect_left(self._activation.ops, self._time, key=_time)
        return self._activation.ops[at - 1][1] if at else None

    def overlapping(self, target: Allocation, access: MemoryAccess) -> list[History]:
        """Returns the history up to each earlier access that conflicts with this one.

        Those are the accesses by earlier ops of this call that share a byte with it, where at least
        one of the two writes.
        """
        ops = self._activation.ops
        start = ops[bisect_left(ops, access.time, key=_time) - 1][0]
        return [
            History(self._activation, each.time)
            for each in self._activation.accesses[target]
            if ops[0][0] < each.time < start
            and (each.writes or access.writes)
            and -each.size < each.offset - access.offset < access.size
        ]

    def latest_accesses(self) -> list[tuple[Allocation, MemoryAccess]]:
        """Returns the memory accesses of the last of `ops`, including its callees'."""
        ops = self._activation.ops
        start = ops[bisect_left(ops, self._time, key=_time) - 1][0]
        everything = self._activation.accesses.items()
        return [
            (at, each) for at, made in everything for each in made if start < each.time < self._time
        ]

    def writer(self, target: Allocation, offset: int, time: int) -> list[Operation]:
        """Returns the op that last wrote a byte before `time`, and the one of `ops` then running.

        The list is empty if the byte was not written during this call of the function.
        """
        ops = self._activation.ops
        for each in reversed(self._activation.accesses.get(target, [])):
            if each.writes and each.time < time and 0 <= offset - each.offset < each.size:
                at = bisect_left(ops, each.time, key=_time)
                return [each.op, ops[at - 1][1]] if at else []
        return []

    def last_write(self, address: Value) -> Operation | None:
        """Returns the last op that wrote any part of the object at `address`, or None."""
        return next((each.op for each in reversed(self.accesses(address)) if each.writes), None)


class Future(View):
    """The rest of the run. For example:

    - slot liveness: each of `future.slots` for which `future.is_read(slot)` is in the fact;
    - live values: each of `future.values` for which `future.is_used(value)` is in the fact;
    - next access: `future.next_access(slot)` is None or in the fact.
    """

    @property
    def ops(self) -> list[Operation]:
        """The ops that will start in this call of the function, in order."""
        ops = self._activation.ops
        return [op for _, op in ops[bisect_left(ops, self._time, key=_time) :]]

    def accesses(self, address: Value) -> list[MemoryAccess]:
        """Returns all later accesses to the object at `address`, by any alias or function."""
        accesses, now = self._split(address)
        return accesses[now:]

    def next_access(self, address: Value) -> Operation | None:
        """Returns the next op that reads or writes any part of the object, or None."""
        return next((each.op for each in self.accesses(address)), None)

    def is_read(self, address: Value) -> bool:
        """Returns whether a byte that the object now holds is read before it is overwritten."""
        written: set[int] = set()
        for each in self.accesses(address):
            span = range(each.offset, each.offset + each.size)
            if not each.writes and not written.issuperset(span):
                return True
            if each.writes and each.whole:
                break
            written.update(span)
        return False

    def is_used(self, value: Value) -> bool:
        """Returns whether an op uses the value before it is defined again."""
        uses = self._activation.uses.get(value, ())
        definitions = self._activation.definitions.get(value, ())
        use = bisect_left(uses, self._time, key=_time)
        again = bisect_left(definitions, self._time, key=_time)
        return use < len(uses) and (again == len(definitions) or uses[use] < definitions[again][:1])


class Moment(NamedTuple):
    """A run is at the start of a block, or just before or after an op."""

    time: int
    activation: Activation
    place: Block | Operation
    after: bool


class Recording(Observer):
    """Watches one run. Afterwards, a `History` or a `Future` can be had for each of `moments`."""

    def __init__(self) -> None:
        self.moments: list[Moment] = []
        self._now = 0
        self._activations: dict[Frame, Activation] = {}
        self._accesses: dict[Allocation, list[MemoryAccess]] = {}
        self._objects: dict[str, Allocation] = {}

    def _tick(self) -> int:
        self._now += 1
        return self._now

    def enter_frame(self, frame: Frame, arguments: Sequence[object]) -> None:
        self._activations[frame] = Activation(frame.function, self._accesses)

    def enter_block(
        self,
        frame: Frame,
        block: Block,
        arguments: Sequence[object],
        source: Operation | None,
        successor: int | None,
    ) -> None:
        self.moments.append(Moment(self._tick(), self._activations[frame], block, False))

    def before_op(self, frame: Frame, op: Operation) -> None:
        activation = self._activations[frame]
        self.moments.append(Moment(self._tick(), activation, op, False))
        start = (self._tick(), op)
        activation.ops.append(start)
        for operand in op.operands:
            activation.uses.setdefault(operand, []).append(start)

    def after_op(self, frame: Frame, op: Operation) -> None:
        self.moments.append(Moment(self._tick(), self._activations[frame], op, True))

    def define(self, frame: Frame, value: Value, concrete: object) -> object:
        self._activations[frame].definitions.setdefault(value, []).append((self._tick(), concrete))
        if isinstance(concrete, (Pointer, MemRef)):
            self._objects[concrete.target.name] = concrete.target
        return concrete

    def _access(self, writes: bool, op: Operation, target: Allocation, at: int, size: int) -> None:
        if size:
            access = MemoryAccess(self._tick(), writes, op, at, size, size >= target.size)
            self._accesses.setdefault(target, []).append(access)

    def read(self, frame: Frame, op: Operation, target: Allocation, offset: int, size: int) -> None:
        self._access(False, op, target, offset, size)

    def write(
        self, frame: Frame, op: Operation, target: Allocation, offset: int, size: int
    ) -> None:
        # A mark leaves the contents undefined, and the old ones will do for that.
        if behavior(op).kind != MARK:
            self._access(True, op, target, offset, size)

    def event(self, frame: Frame, op: Operation, event: Event) -> None:
        for name in event.memory:
            if name in self._objects:
                self._access(False, op, self._objects[name], 0, self._objects[name].size)
