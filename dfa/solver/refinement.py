"""Where a value is known better than at its definition: e-SSA, kept beside the IR.

See Bodík, Gupta and Sarkar, "ABCD: eliminating array bounds checks on demand". Each relation on an
edge defines a *stand-in* for its value. The stand-in replaces the value on that edge, and in all
that the edge dominates, up to the border of a region that is not understood.
"""

from __future__ import annotations

from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.graph.implied import Relation, relations
from dfa.interfaces.conditions import InSet, Trips
from dfa.ir.nodes import Operation, Value

Renaming = dict[Value, Value]


class Assumption:
    """`stand_in` is `source` given the relation. `source` and `other` may be stand-ins too."""

    __slots__ = ("edge", "other", "relation", "source", "stand_in")

    def __init__(self, edge: Edge, relation: Relation, source: Value, other: Value | None) -> None:
        self.edge = edge
        self.relation = relation
        self.source = source
        self.other = other
        self.stand_in = Value(source.type, None, None, 0)


def _rebind(current: Renaming, changes: Renaming) -> None:
    for value, stand_in in changes.items():
        if stand_in is value:
            current.pop(value, None)
        else:
            current[value] = stand_in


def _is_behind_border(node: Node) -> bool:
    return node.after is None and node.block is node.border.entry


def _may_be_reused(value: Value) -> bool:
    """An edge may hand a region's argument on, which its list of uses does not show."""
    return value.op is None or (value.first_use is not None and value.first_use.next is not None)


def _relations(edge: Edge) -> list[Relation]:
    if not isinstance(edge.condition, (InSet, Trips)):
        return relations(edge, tensors=True)
    # Linear forms are not on the start-up path.
    from dfa.solver.bounds import bounding_relations

    return bounding_relations(edge)


class Refinements:
    """The stand-ins of one graph. `readers` has the ops to run again when a value changes, for
    the uses that its use list does not show."""

    def __init__(self, graph: FlowGraph, only_reused: bool = False) -> None:
        self.assumptions: dict[Edge, list[Assumption]] = {}
        self.definitions: dict[Value, Assumption] = {}
        self.at_op: dict[Operation, Renaming] = {}
        self.on_edge: dict[Edge, Renaming] = {}
        self.readers: dict[Value, list[Operation]] = {}
        self._graph = graph
        self._only_reused = only_reused
        if graph.conditional:
            self._rename()

    def _rename(self) -> None:
        graph, dominators = self._graph, self._graph.dominators
        current: Renaming = {}
        undo: list[tuple[int, Renaming]] = []
        for index in dominators.preorder:
            while undo and not dominators.dominates(undo[-1][0], index):
                _rebind(current, undo.pop()[1])
            node = graph.nodes[index]
            added = self._entering(node)
            if _is_behind_border(node):
                added = {value: value for value in current}
            if added:
                undo.append((index, {value: current.get(value, value) for value in added}))
                _rebind(current, added)
            for op in node.ops if current else []:
                for operand in op.operands:
                    stand_in = current.get(operand, operand)
                    if stand_in is not operand:
                        self.at_op.setdefault(op, {})[operand] = stand_in
                        self._read(stand_in, op)
            for edge in node.outgoing:
                if edge.condition is not None:
                    self._assume(edge, current)

    def _entering(self, node: Node) -> Renaming | None:
        """The stand-ins of the edge that every path to a node comes by first."""
        edge = node.entering_edge()
        return None if edge is None else self.on_edge.get(edge)

    def _assume(self, edge: Edge, current: Renaming) -> None:
        own: Renaming = {}
        for relation in _relations(edge):
            source, other = relation.value, relation.other
            if self._only_reused and not _may_be_reused(source):
                continue
            source = own.get(source) or current.get(source, source)
            other = None if other is None else own.get(other) or current.get(other, other)
            assumption = Assumption(edge, relation, source, other)
            self.assumptions.setdefault(edge, []).append(assumption)
            self.definitions[assumption.stand_in] = assumption
            own[relation.value] = assumption.stand_in
            for value in (source, other):
                if value is not None and (
                    value not in self.definitions or self.definitions[value].edge is not edge
                ):
                    self._read(value, edge.op)
        if own:
            self.on_edge[edge] = own

    def _read(self, value: Value, op: Operation) -> None:
        readers = self.readers.setdefault(value, [])
        if not readers or readers[-1] is not op:
            readers.append(op)

    def stand_in(self, value: Value, node: Node) -> Value:
        """What stands for a value in a node. It takes time in the node's dominator depth."""
        index = node.index if self.on_edge else -1
        while index >= 0:
            if _is_behind_border(self._graph.nodes[index]):
                break
            renaming = self._entering(self._graph.nodes[index])
            if renaming is not None and value in renaming:
                return renaming[value]
            index = self._graph.dominators.parent[index]
        return value
