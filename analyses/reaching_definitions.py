"""Which writes to a slot may be the last."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter
from typing import TYPE_CHECKING, Final

from dfa.analyses.memory import Slot
from dfa.analyses.slot_analysis import SlotAnalysis
from dfa.graph import FlowGraph, Node
from dfa.ir import Operation
from dfa.lattices import Bitset, bit_field, members, with_bit, without_bits
from dfa.solver import DenseForward, Namer, rule

if TYPE_CHECKING:
    from dfa.interpreter import History

_FIRST: Final = attrgetter("first")


class ReachingDefinitions(SlotAnalysis, DenseForward[Bitset]):
    """Finds the writes to each slot that may be the most recent one.

    A fact is a bitset in which bit n stands for `Slots.definitions[n]`. The op that last wrote a
    slot has its bit set. If nothing has written the slot yet, the allocation has its bit set.
    """

    summary = "The writes to each slot that may be the last"
    gen_kill = True

    def prepare(self, graphs: list[FlowGraph]) -> None:
        super().prepare(graphs)
        self._places: dict[tuple[Slot, int], list[str]] = {}

    def relevant(self, node: Node) -> list[Operation]:
        return self.slots.writers[node.index]

    @rule(Operation)
    def access(self, op: Operation, reaching: Bitset) -> Bitset:
        write = self.slots.writes[op]
        slot = write.slot
        others = without_bits(reaching, slot.first, len(slot.definitions))
        return with_bit(others, slot.first + write.definition)

    def definitions(self, fact: Bitset, slot: Slot) -> list[Operation]:
        """Returns the ops that may have last defined a slot, according to a fact."""
        return members(of_slot(fact, slot), slot.definitions)

    def to_json(self, fact: Bitset, name: Namer) -> dict[str, list[str]]:
        """Gives, for each slot, the line and column of each write, or `uninitialised`."""
        slots, found = self.slots.slots, []
        rest = bit_field(fact, 0, len(self.slots.definitions))
        while rest:
            slot = slots[bisect_left(slots, rest.bit_length(), key=_FIRST) - 1]
            own = rest >> slot.first
            places = self._places.get((slot, own))
            if places is None:
                places = sorted([_place(op, slot) for op in members(own, slot.definitions)])
                self._places[slot, own] = places
            found.append((name(slot.op.result), list(places)))
            rest ^= own << slot.first
        return dict(reversed(found))

    def show(self, fact: Bitset, name: Namer) -> str:
        entries = [f"{slot}: {' | '.join(ops)}" for slot, ops in self.to_json(fact, name).items()]
        return "{" + ", ".join(entries) + "}"

    def holds(self, fact: Bitset, history: History) -> bool:
        return all(
            (history.last_write(slot.op.result) or slot.op) in self.definitions(fact, slot)
            for slot in self.slots.slots
            if history[slot.op.result] is not None
        )


def of_slot(fact: Bitset, slot: Slot) -> int:
    """Returns the bits of a fact that are about one slot. Bit n is `slot.definitions[n]`."""
    return bit_field(fact, slot.first, len(slot.definitions))


def _place(op: Operation, slot: Slot) -> str:
    if op is slot.op:
        return "uninitialised"
    position = op.position
    return op.name if position is None else f"{position.line}:{position.column}"
