"""Using what a branch has tested, in the code that it leads to.

A use of an integer that the conditions fix becomes a constant, a use of a select on such a value
takes the matching arm, and an integer set that they decide becomes trivial. Uses change, and
definitions stay for folding and dead-code removal. Floats and pointers are never substituted:
two that compare equal can still differ.
"""

from __future__ import annotations

from dfa.analyses.conditions import Conditions
from dfa.analyses.conditions.edge_lists import EMPTY, UNREACHABLE, EdgeList
from dfa.analyses.conditions.implications import Implications
from dfa.graph import ConstantPool, Edge, FlowGraph, Node
from dfa.interfaces import Constant, InSet, Select, behavior, constant_shape
from dfa.ir import NUMBER, AffineExpr, IntegerSet, Operation, Region, Shape, Use, Value
from dfa.passes import PassContext, scope_pass
from dfa.solver import DenseFacts


class _Decisions:
    """Walks the tree of facts, and collects the edits."""

    def __init__(self, graph: FlowGraph, facts: DenseFacts[EdgeList]) -> None:
        self.constants: dict[Use, tuple[Region, Shape]] = {}
        self.arms: dict[Use, Value] = {}
        self.sets: list[tuple[Operation, InSet]] = []
        """Those that are left for the prover."""
        self._graph = graph
        self._known = Implications()
        self._chosen: dict[Value, Value] = {}
        """The end of each chain of selects that was followed under the present conditions."""
        self._nodes: dict[EdgeList, list[Node]] = {}
        self._later: dict[EdgeList, list[EdgeList]] = {EMPTY: []}
        for node in graph.nodes[: graph.reachable]:
            self._place(node, facts.at_top(node))
        pending: list[EdgeList | None] = [EMPTY]
        while pending:
            fact = pending.pop()
            if fact is None:
                self._retract()
                continue
            if fact.edge is not None:
                self._assume(fact.edge)
                pending.append(None)
            for node in self._nodes.get(fact) or []:
                self._visit(node, fact)
            pending.extend(reversed(self._later[fact]))

    def _place(self, node: Node, fact: EdgeList) -> None:
        if fact is UNREACHABLE:
            return
        self._nodes.setdefault(fact, []).append(node)
        below: list[EdgeList] = []
        while fact not in self._later:
            self._later[fact] = below
            below, fact = [fact], fact.earlier
        self._later[fact].extend(below)

    def _assume(self, edge: Edge) -> None:
        self._known.assume(edge)
        self._chosen.clear()

    def _retract(self) -> None:
        self._known.retract()
        self._chosen.clear()

    def _visit(self, node: Node, fact: EdgeList) -> None:
        latest = fact.edge
        op = node.first
        while op is not None and latest is not None:
            for use in op.uses:
                self._decide(use, node, latest)
            op = None if op is node.last else op.next
        forwards = False
        for edge in node.outgoing:
            condition = edge.condition
            if isinstance(condition, InSet):
                self.sets += [(edge.op, condition)] if _can_drop(edge.op, condition) else []
                return
            forwards = forwards or (condition is not None and edge.count > 0)
        if forwards and node.last is not None and node.last.successors:
            self._visit_forwarded(node)

    def _visit_forwarded(self, node: Node) -> None:
        """An operand that goes along just one edge matters only if that edge is taken."""
        sharers: dict[int, int] = {}
        for edge in node.outgoing:
            sharers[edge.segment] = sharers.get(edge.segment, 0) + 1
        for edge in node.outgoing:
            if edge.count and edge.segment >= 0 and sharers[edge.segment] == 1:
                self._assume(edge)
                for use in edge.op.uses[edge.start : edge.start + edge.count]:
                    self._decide(use, node, edge)
                self._retract()

    def _decide(self, use: Use, node: Node, latest: Edge) -> None:
        value = use.op.operands[use.index]
        source = self._known.origin(value)
        primitive = None if source.op is None else behavior(source.op).primitive
        if primitive is Constant:
            return
        bits = self._known.constant(source)
        if bits is None and primitive is Select:
            arm = self._arm(source)
            if arm is source:
                return
            bits = self._known.constant(arm)
            if bits is None and self._can_use(arm, node, source is not value):
                self.arms[use] = arm
        if bits is not None:
            shape = constant_shape(latest.op.shape.definition.dialect, bits, value.type)
            if shape is not None:
                self.arms.pop(use, None)
                self.constants[use] = (node.sequential_root, shape)

    def _arm(self, value: Value) -> Value:
        """What is left of a chain of selects, once those that are decided are passed."""
        chosen, passed = self._chosen, []
        while value not in chosen:
            chosen[value] = value
            passed.append(value)
            op = value.op
            if op is not None and behavior(op).primitive is Select:
                truth = self._known.constant(op.operands[0])
                value = value if truth is None else op.operands[2 - truth]
        end = chosen[value]
        for each in passed:
            chosen[each] = end
        return end

    def _can_use(self, arm: Value, node: Node, forwarded: bool) -> bool:
        """An arm comes before its select, but may be beyond a border or in a region now left."""
        home = arm.block
        parts = [] if home is None else self._graph.nodes_of(home)
        if home is None or not parts or parts[0].border is not node.border:
            return False
        region = node.block.parent
        while forwarded and region is not None and region is not home.parent:
            around = None if region.parent is None else region.parent.parent
            region = None if around is None else around.parent
        return region is not None


def _decided(
    graph: FlowGraph, sets: list[tuple[Operation, InSet]]
) -> list[tuple[Operation, InSet, bool]]:
    # The prover is not on the start-up path.
    from dfa.analyses.relations import Prover

    prover = Prover(graph)
    answers = [(op, condition, prover.is_inside(op, condition)) for op, condition in sets]
    return [(op, condition, inside) for op, condition, inside in answers if inside is not None]


def _can_drop(op: Operation, condition: InSet) -> bool:
    """Whether the set has operands, which are all that the op has and may be any number."""
    groups = op.shape.definition.operands
    return 0 < len(condition.operands) == len(op.operands) and not any(g.single for g in groups)


def _make_trivial(op: Operation, condition: InSet, inside: bool) -> None:
    trivial = IntegerSet.get(0, 0, [AffineExpr(NUMBER, 0 if inside else 1)], [True])
    named = {**op.shape.attributes, **op.shape.properties}
    op.set_attrs({name: trivial for name, value in named.items() if value is condition.set})
    op.edit_operands(condition.operands)


@scope_pass("propagate-conditions", "Simplify the code under a branch by using its condition")
def propagate_conditions(scope: Operation, context: PassContext) -> None:
    graph, rewriter = context.analyses.graph(scope), context.rewriter
    if not graph.conditional:
        return
    decisions = _Decisions(graph, context.analyses.local(Conditions, scope))
    sets = _decided(graph, decisions.sets) if decisions.sets else []
    for use, arm in decisions.arms.items():
        if rewriter.allow(use.op, "took the arm of a select that a branch decides"):
            use.op.set_operand(use.index, arm)
    pool = ConstantPool()
    for use, (root, shape) in decisions.constants.items():
        if rewriter.allow(use.op, "used the constant that a branch implies"):
            use.op.set_operand(use.index, pool.of_shape(root, shape, use.op))
    for op, condition, inside in sets:
        if rewriter.allow(op, "decided an integer set"):
            _make_trivial(op, condition, inside)
