"""For each slot, the ops that may be the next to read or write it."""

from dfa.analyses.slot_analysis import SlotAnalysis
from dfa.ir import Operation
from dfa.lattices import MapLattice, MaySet
from dfa.solver import DenseBackward, rule


class NextAccess(SlotAnalysis, DenseBackward):
    lattice = MapLattice(MaySet())

    @rule(Operation)  # It sees only the ops that make, read or write a slot.
    def access(self, op, following):
        first = self.slots.accesses[op]
        for access in filter(None, [first, first.then]):  # A copy touches two slots.
            ops = frozenset() if op is access.slot.op else frozenset([op])
            following = following.set(access.slot.op.result, ops)
        return following

    def to_json(self, fact, name):
        return {name(slot): sorted(str(op.position) for op in ops) for slot, ops in fact.items()}

    def show(self, fact, name):
        entries = sorted(self.to_json(fact, name).items())
        return "{" + ", ".join(f"{slot}: {' | '.join(places)}" for slot, places in entries) + "}"

    def holds(self, fact, future):
        slots = [slot.op.result for slot in self.slots.slots]
        return all(future.next_access(slot) in fact[slot] | {None} for slot in slots)
