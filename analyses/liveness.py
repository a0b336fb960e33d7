"""Which values are needed. A cycle that feeds only itself is dead."""

from __future__ import annotations

from dfa.interfaces import behavior
from dfa.ir import Operation
from dfa.lattices import BooleanLattice
from dfa.solver import SparseBackward, rule


class Liveness(SparseBackward[bool]):
    """Finds the values that are needed, like MLIR's `LivenessAnalysis`.

    False means that the program behaves the same whatever the value is. An op that could be erased
    needs its operands only if one of its results is needed, so undefined behaviour in such an op
    does not count. Every edge is followed, even one that is never taken, so that a dead value has
    only dead uses and can be erased with them.
    """

    summary = "Whether each value is ever needed"
    lattice = BooleanLattice()
    reachability = None
    per_element = True

    @rule(Operation)
    def need(self, op: Operation, *results: bool) -> bool:
        return True in results or not behavior(op).disposable

    def show(self, fact: bool, name: object) -> str:
        return "live" if fact else "dead"

    def holds(self, fact: bool, value: object, other: object) -> bool:
        return not fact
