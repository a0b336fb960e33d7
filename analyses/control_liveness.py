"""Liveness in which a branch matters only if something that depends on it does.

That is the marking of aggressive dead code elimination (Cytron et al., section 7.1).
"""

from __future__ import annotations

from dfa.analyses.liveness import Liveness
from dfa.graph import Dominators, Edge, FlowGraph, Node, predecessors_of
from dfa.interfaces import LASTING, Differs, Equals, behavior
from dfa.ir import Operation, Value


class ControlLiveness(Liveness):
    """Like `Liveness`, but a branch's condition is live only if the branch matters.

    It does not matter if every successor leads to the same effects and the same live values.
    """

    summary = "Whether each value is ever needed, counting only the branches that matter"
    interprocedural = False

    def prepare(self, graphs: list[FlowGraph]) -> None:
        graph = self._graph = graphs[0]
        ends = [node.index for node in graph.nodes if not node.outgoing or _may_loop(node)]
        frontiers = Dominators(predecessors_of(graph.successors()), ends).frontiers()
        self._controlled: dict[Node, list[Node]] = {}
        for node in graph.nodes:
            for branch in frontiers[node.index]:
                self._controlled.setdefault(graph.nodes[branch], []).append(node)
        self._matters: set[Operation] = set()

    def steering(self, op: Operation, operand: Value) -> bool:
        if op not in self._matters:
            node = self._graph.node_of(op)
            controlled = self._controlled.get(node, [])
            if tested(node) is not operand or _may_loop(node) or self._feeds_live(node):
                return True
            if any(self._is_needed(each) for each in controlled):
                self._matters.add(op)
        return op in self._matters

    def _feeds_live(self, node: Node) -> bool:
        return any(self.fact(input) for edge in node.outgoing for input in edge.target.inputs)

    def _is_needed(self, node: Node) -> bool:
        if not node.outgoing or _may_loop(node) or self._feeds_live(node):
            return True
        condition = tested(node)
        if len(node.outgoing) > 1 and (condition is None or self.fact(condition)):
            return True
        return any(
            behavior(op).effects & LASTING
            or behavior(op).anchored
            or (op.regions and op.is_isolated)
            or any(map(self.fact, op.results))
            for op in node.ops
        )


def _may_loop(node: Node) -> bool:
    return any(edge.goes_back for edge in node.outgoing)


def _operand_tested(edge: Edge) -> Value | None:
    condition = edge.condition
    return edge.op.operands[condition.operand] if isinstance(condition, (Equals, Differs)) else None


def tested(node: Node) -> Value | None:
    """Returns the single value that selects among a node's outgoing edges, or None."""
    values = {_operand_tested(edge) for edge in node.outgoing}
    return values.pop() if len(values) == 1 else None
