"""Which slots hold something that may still be read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfa.analyses.slot_analysis import SlotAnalysis
from dfa.ir import Operation
from dfa.lattices import members
from dfa.solver import DenseBackward, Namer, rule

if TYPE_CHECKING:
    from dfa.interpreter import Future


class SlotLiveness(SlotAnalysis, DenseBackward[int]):
    """Bit n is slot n of `Slots`. If it is clear, nothing that the slot now holds is read later."""

    summary = "The slots whose contents may still be read"
    gen_kill = True

    @rule(Operation)
    def access(self, op: Operation, live: int) -> int:
        access = self.slots.accesses[op]
        write = access.write
        if write is not None and write.whole:
            live &= ~(1 << write.slot.number)
        # A partial write is made from the old contents, so it counts as reading them.
        if write is not None and not write.whole:
            live |= 1 << write.slot.number
        return live | 1 << access.slot.number if access.definition < 0 else live

    def to_json(self, fact: int, name: Namer) -> list[str]:
        return [name(slot.op.result) for slot in members(fact, self.slots.slots)]

    def show(self, fact: int, name: Namer) -> str:
        return "{" + ", ".join(self.to_json(fact, name)) + "}"

    def holds(self, fact: int, future: Future) -> bool:
        dead = members(~fact, self.slots.slots)
        return not any(future.is_read(slot.op.result) for slot in dead)
