"""The base of dense analyses whose facts are sets of things about slots."""

from __future__ import annotations

from typing import Any

from dfa.analyses.memory import Slots
from dfa.graph import Edge, FlowGraph, Node
from dfa.ir import Operation
from dfa.lattices import MayBits
from dfa.solver import Dense


class SlotAnalysis(Dense[Any]):
    """Mix it in before `DenseForward` or `DenseBackward`. Rules see the ops in `slots.accesses`.

    No call can touch a slot, so each function is solved alone. No region that runs out of order
    writes a slot from outside, so facts cross into and out of those too.
    """

    lattice = MayBits()
    interprocedural = False
    reachability = None
    slots: Slots

    def prepare(self, graphs: list[FlowGraph]) -> None:
        self.slots = graphs[0].derived(Slots)

    def boundary(self, graph: FlowGraph) -> Any:
        return self.lattice.bottom

    def relevant(self, node: Node) -> list[Operation]:
        return self.slots.ops[node.index]

    def along(self, edge: Edge, fact: Any) -> Any:
        return fact
