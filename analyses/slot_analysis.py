"""The base of dense analyses whose facts are sets of things about slots."""

from __future__ import annotations

from typing import Any

from dfa.analyses.memory import Slots
from dfa.graph import Edge, FlowGraph, Node
from dfa.ir import Operation
from dfa.lattices import MayBits
from dfa.solver import Dense


class SlotAnalysis(Dense[Any]):
    """A mixin for dense analyses of slots. List it before `DenseForward` or `DenseBackward`.

    Rules are called only on the ops in `slots.accesses`. No call can touch a slot, so each function
    is solved alone. A region that is not sequential never writes a slot from outside it, so facts
    cross into and out of such regions too.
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
