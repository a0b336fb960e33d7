"""Which writes to a slot may be the last."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter
from typing import TYPE_CHECKING, Final

from dfa.analyses.slot_analysis import SlotAnalysis
from dfa.analyses.slots import Slot
from dfa.graph import FlowGraph
from dfa.ir import Operation
from dfa.lattices import members
from dfa.solver import DenseForward, Namer, rule

if TYPE_CHECKING:
    from dfa.interpreter import History

_FIRST: Final = attrgetter("first")


class ReachingDefinitions(SlotAnalysis, DenseForward[int]):
    """Bit n is definition n of `Slots`. The op that last wrote to a slot has its bit set, and so
    has the allocation if nothing has written to the slot since."""

    summary = "The writes to each slot that may be the last"
    gen_kill = True

    def prepare(self, graphs: list[FlowGraph]) -> None:
        super().prepare(graphs)
        self._places: dict[tuple[Slot, int], list[str]] = {}

    @rule(Operation)
    def access(self, op: Operation, reaching: int) -> int:
        write = self.slots.accesses[op].write
        if write is None:
            return reaching
        slot = write.slot
        return reaching ^ (of_slot(reaching, slot) ^ 1 << write.definition) << slot.first

    def definitions(self, fact: int, slot: Slot) -> list[Operation]:
        return members(of_slot(fact, slot), slot.definitions)

    def to_json(self, fact: int, name: Namer) -> dict[str, list[str]]:
        """For each slot, the line and column of each write, or `uninitialised`."""
        slots, found = self.slots.slots, []
        fact &= (1 << len(self.slots.definitions)) - 1
        while fact:
            slot = slots[bisect_left(slots, fact.bit_length(), key=_FIRST) - 1]
            own = fact >> slot.first
            places = self._places.get((slot, own))
            if places is None:
                places = sorted([_place(op, slot) for op in members(own, slot.definitions)])
                self._places[slot, own] = places
            found.append((name(slot.op.result), list(places)))
            fact ^= own << slot.first
        return dict(reversed(found))

    def show(self, fact: int, name: Namer) -> str:
        entries = [f"{slot}: {' | '.join(ops)}" for slot, ops in self.to_json(fact, name).items()]
        return "{" + ", ".join(entries) + "}"

    def holds(self, fact: int, history: History) -> bool:
        return all(
            (history.last_write(slot.op.result) or slot.op) in self.definitions(fact, slot)
            for slot in self.slots.slots
            if history[slot.op.result] is not None
        )


def of_slot(fact: int, slot: Slot) -> int:
    """The part of a fact that is about one slot: bit n is `slot.definitions[n]`."""
    return fact >> slot.first & ((1 << len(slot.definitions)) - 1)


def _place(op: Operation, slot: Slot) -> str:
    if op is slot.op:
        return "uninitialised"
    position = op.position
    return op.name if position is None else f"{position.line}:{position.column}"
