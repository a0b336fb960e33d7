"""The slots that nothing may have written yet, and the ops that may read one."""

from dfa.analyses.slot_analysis import SlotAnalysis
from dfa.ir import Operation
from dfa.lattices import MaySet
from dfa.solver import DenseForward, rule


class Uninitialised(SlotAnalysis, DenseForward):
    lattice = MaySet()

    @rule(Operation)  # It sees only the ops that make, read or write a slot.
    def access(self, op, unwritten):
        access = self.slots.accesses[op]
        if op is access.slot.op:
            return unwritten | {op.result}
        if access.write and access.write.whole:
            return unwritten - {access.write.slot.op.result}
        return unwritten

    def holds(self, fact, history):
        slots = [slot.op.result for slot in self.slots.slots]
        return all(s in fact or history[s] is None or history.last_write(s) for s in slots)


def uninitialised_reads(module):
    facts = Uninitialised().run(module)
    for graph in facts.graphs:
        for op, access in facts.analysis_at(graph.nodes[0].block).slots.accesses.items():
            if access.definition < 0 and access.slot.op.result in facts.before(op):
                yield op
