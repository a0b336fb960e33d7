"""Which slots hold something that may still be read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfa.analyses.slot_analysis import SlotAnalysis
from dfa.ir import Operation
from dfa.lattices import Bitset, members, with_bit, without_bits
from dfa.solver import DenseBackward, Namer, rule

if TYPE_CHECKING:
    from dfa.interpreter import Future


class SlotLiveness(SlotAnalysis, DenseBackward[Bitset]):
    """Finds the slots whose contents may still be read.

    A fact is a bitset in which bit n stands for `Slots.slots[n]`. If the bit is clear, what the
    slot now holds is never read.
    """

    summary = "The slots whose contents may still be read"
    gen_kill = True

    @rule(Operation)
    def access(self, op: Operation, live: Bitset) -> Bitset:
        access = self.slots.accesses[op]
        write = access.write
        if write is not None:
            # A partial write is made from the old contents, so it counts as reading them.
            live = (without_bits if write.whole else with_bit)(live, write.slot.number)
        return with_bit(live, access.slot.number) if access.definition < 0 else live

    def to_json(self, fact: Bitset, name: Namer) -> list[str]:
        return [name(slot.op.result) for slot in members(fact, self.slots.slots)]

    def show(self, fact: Bitset, name: Namer) -> str:
        return "{" + ", ".join(self.to_json(fact, name)) + "}"

    def holds(self, fact: Bitset, future: Future) -> bool:
        dead = members(~int(fact), self.slots.slots)
        return not any(future.is_read(slot.op.result) for slot in dead)
