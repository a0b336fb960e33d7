"""Where the lifetime of a stack object may have ended, before its function returns."""

from __future__ import annotations

from dfa.analyses.memory import PointsTo, is_on_stack
from dfa.graph import Edge, FlowGraph, Node
from dfa.interfaces import MARK, Marks, RestoresStack, SavesStack, behavior, declaration
from dfa.ir import Operation, Value
from dfa.lattices import Bitset, MayBits, bit_field, with_bit, without_bits
from dfa.solver import AnalysisCache, DenseForward, rule


def starts_lifetime(op: Operation) -> bool:
    access = behavior(op).access
    return isinstance(access, Marks) and access.clears and not access.ends


def ends_lifetime(op: Operation) -> bool:
    access = behavior(op).access
    return isinstance(access, Marks) and access.ends


class _Events:
    """The ops of one graph that begin and end stack objects. Only objects that can end have a bit.

    `revives` has the bit that an op clears, and `ends` the bits that it sets.
    """

    def __init__(self, graph: FlowGraph) -> None:
        self.bits: dict[Value, int] = {}
        self.revives: dict[Operation, int] = {}
        self.ends: dict[Operation, Bitset] = {}
        ops = [op for node in graph.nodes for op in node.ops]
        self._add_restores(graph, ops)
        points_to = PointsTo(graph)
        for op in ops:
            if behavior(op).kind == MARK and (starts_lifetime(op) or ends_lifetime(op)):
                self._add_mark(op, points_to)

    def _bit(self, root: Value) -> int:
        if root not in self.bits and root.op is not None:
            self.bits[root] = self.revives[root.op] = len(self.bits)
        return self.bits[root]

    def _add_restores(self, graph: FlowGraph, ops: list[Operation]) -> None:
        """A restore may end any object but those that the entry block makes before any save."""
        restores = [op for op in ops if declaration(op, RestoresStack) is not None]
        ended: Bitset = 0
        is_saved = False
        for op in ops if restores else []:
            is_saved = is_saved or declaration(op, SavesStack) is not None
            is_late = is_saved or op.parent is not graph.entries[0].block
            if is_late and op.results and is_on_stack(op.results[0]):
                ended = with_bit(ended, self._bit(op.results[0]))
        for op in restores:
            self.ends[op] = ended

    def _add_mark(self, op: Operation, points_to: PointsTo) -> None:
        """An object whose start is marked is not alive until that mark."""
        address = op.operands[behavior(op).address]
        for each in points_to.objects(address):
            root = each.address
            if root is None or root.op is None or not is_on_stack(root):
                continue
            bit, ending = self._bit(root), op if ends_lifetime(op) else root.op
            self.ends[ending] = with_bit(self.ends.get(ending, 0), bit)
            if starts_lifetime(op) and points_to.base(address) is root:
                self.revives[op] = bit


class _EndedObjects(DenseForward[Bitset]):
    """An object's bit is set if the latest object that its op has made may be dead."""

    lattice = MayBits()
    interprocedural = False
    reachability = None
    gen_kill = True

    def prepare(self, graphs: list[FlowGraph]) -> None:
        self._events = graphs[0].derived(_Events)

    def boundary(self, graph: FlowGraph) -> Bitset:
        return 0

    def along(self, edge: Edge, fact: Bitset) -> Bitset:
        return fact

    def relevant(self, node: Node) -> list[Operation]:
        return [op for op in node.ops if op in self._events.ends or op in self._events.revives]

    @rule(Operation)
    def event(self, op: Operation, ended: Bitset) -> Bitset:
        revived = self._events.revives.get(op)
        ended = ended if revived is None else without_bits(ended, revived)
        joined: Bitset = self.lattice.join(ended, self._events.ends.get(op, 0))
        return joined


class StackLifetimes:
    """The lifetime marks and stack restores of one function."""

    def __init__(self, graph: FlowGraph, analyses: AnalysisCache) -> None:
        self._bits = graph.derived(_Events).bits
        self._facts = analyses.local(_EndedObjects, graph.scope) if self._bits else None

    def may_be_dead(self, root: Value, at: Operation) -> bool:
        """Whether the latest object at the address `root` may be dead just before an op."""
        if self._facts is None or root not in self._bits:
            return False
        return bool(bit_field(self._facts.before(at), self._bits[root]))
