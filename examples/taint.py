"""Taint: the values that may depend on outside input: arguments, memory or unknown calls."""

from dfa.interfaces import Pure, behavior
from dfa.lattices import BooleanLattice
from dfa.solver import SparseForward, rule


class Taint(SparseForward[bool]):
    lattice = BooleanLattice()
    per_element = True  # Taint then flows through the regions of tensor ops.

    @rule(Pure)  # Any other op gives top, which is True.
    def compute(self, op, *operands):
        return any(operands)

    def is_source(self, value):  # For the soundness check: it varies what is loaded.
        return value.op is not None and bool(behavior(value.op).reads)

    def holds_between(self, fact, value, other):
        return fact or value == other
