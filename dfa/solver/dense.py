"""The dense front ends: a fact at both ends of each node, replayed for the points between.

Direction is a parameter. Below, a node's *start* is where its fact comes in: its top for a forward
analysis, and its bottom for a backward one.
"""

from __future__ import annotations

from typing import Any

from dfa.graph.calls import leaves
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.graph.order import WeakOrder, predecessors_of
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import Operation
from dfa.solver.calls import Context, Site
from dfa.solver.engine import WIDENING_DELAY
from dfa.solver.explanations import Step
from dfa.solver.program import ProgramPart, Solver


def _backward_order(graph: FlowGraph) -> WeakOrder:
    if max(graph.ends, default=-1) < 0:
        return WeakOrder([[] for _ in graph.nodes], range(len(graph.nodes)))
    # Roots that come late are ordered early, so an endless loop precedes what leads to it.
    exits = [node.index for node in graph.nodes if not node.outgoing]
    return WeakOrder(predecessors_of(graph.successors()), [*exits, *range(len(graph.nodes))[::-1]])


class DenseSolver(Solver):
    def __init__(self, analysis: Any, program: ProgramPart, forward: bool) -> None:
        self.forward = forward
        self._nodes = program.nodes
        self._places = list(range(len(program.nodes)))
        ends = program.ends
        if not forward:
            self._nodes, ends = [], []
            for graph in program.graphs:
                order, base = graph.derived(_backward_order), len(ends)
                for index in order.nodes:
                    self._places[base + index] = len(self._nodes)
                    self._nodes.append(graph.nodes[index])
                ends += [end + base if end >= 0 else -1 for end in order.ends]
        super().__init__(analysis, program, ends)
        self._starts: list[object] = [None] * len(ends)
        self._finishes: list[object] = [None] * len(ends)
        self._seen: list[object] = [None] * len(ends)
        self._gathered: list[object] | None = None
        self._fell = False
        self._along = self.hook("along")
        self._relevant = self.hook("relevant")
        self._gen_kill: bool = analysis.gen_kill
        if self.monotone:
            self.outward_first()

    def _place(self, node: Node) -> int:
        return self._places[self.program.position(node)]

    def _is_origin(self, node: Node) -> bool:
        """Whether facts enter the function at this node."""
        return node in node.graph.entries if self.forward else not node.outgoing or leaves(node)

    def start(self) -> None:
        super().start()
        self._seed()

    def _seed(self) -> None:
        for graph, context in self.calls.contexts.items():
            self.op = graph.scope
            boundary, is_open = self.analysis.boundary(graph), context.is_open
            for site in context.sites if self.falling else {}:
                if site.inputs is not None:
                    self.enter(context, site.inputs)
            for node in graph.entries if self.forward else graph.nodes:
                if self._is_origin(node) and (is_open or not (self.forward or leaves(node))):
                    self._push(self._place(node), boundary, -1)
                elif not self.forward:
                    self._push(self._place(node), self.bottom, -1)

    def _push(self, position: int, fact: object, delay: int) -> None:
        starts = self._starts if self._gathered is None else self._gathered
        old = starts[position]
        if self._gathered is not None:
            starts[position] = fact if old is None else self.join(old, fact)
            return
        new = fact if old is None else self.rise(position, old, fact, delay)
        if new is not old:
            # Nodes that have the same fact share one object, for it may be large.
            starts[position] = fact if old is None or new == fact else new
            self.schedule(position)

    def visit(self, position: int) -> None:
        node, start = self._nodes[position], self._starts[position]
        if start is None:
            return
        end, old = self._through(node, start), self._finishes[position]
        if self._gen_kill:
            if end is not None:
                self._spread(node, position, end)
            return
        if old is not None and end is not None and not self.is_below(old, end):
            if self.monotone:
                self._blame(node, self._seen[position], start)
            end = self.join(old, end)
        self._seen[position], self._finishes[position] = start, end
        if end is not None and (old is None or (end is not old and end != old)):
            self._spread(node, position, end)

    def _blame(self, node: Node, old: object, new: object) -> None:
        for op in self._ops(node):
            old, new = self._transfer(op, node, old), self._transfer(op, node, new)
            if old is not None and new is not None and not self.is_below(old, new):
                raise self.not_monotone(old, new)

    def _ops(self, node: Node) -> list[Operation]:
        ops: list[Operation] = node.ops if self._relevant is None else self._relevant(node)
        return ops if self.forward or len(ops) < 2 else ops[::-1]

    def _through(self, node: Node, fact: object) -> object:
        for op in self._ops(node):
            fact = self._transfer(op, node, fact)
            if fact is None:
                break
        return fact

    def _transfer(self, op: Operation, node: Node, fact: object) -> object:
        """The fact past an op, or None past a call whose callee has handed nothing back."""
        self.op = op
        if self.calls.connected and behavior(op).call is not None:
            sites = self.calls.sites(op)
            if sites:
                return self._call(op, sites, fact)
        match = self.rules.match(op.shape)
        if match.function is None:
            known = behavior(op)
            routes = known.branch or known.yields or known.returns or known.halts
            plain = (routes and known.call is None) or (node.steers and op is node.last)
            return fact if plain else self.top
        answer = match.function(self.analysis, op, fact)
        return self.top if answer is None else answer

    def _call(self, op: Operation, sites: list[Site], fact: object) -> object:
        calls, past = self.calls, None if self.forward else self.bottom
        for site in sites:
            if not self.falling or self._gathered is not None:
                calls.call(site, [fact])
            outputs = calls.outputs(site)
            if outputs is not None:
                # A recursive callee has the caller's values and slots, but in another frame.
                summary = self.join(fact, outputs[0]) if calls.reenters(site) else outputs[0]
                past = summary if past is None else self.join(past, summary)
        return self.top if op.successors else past

    def enter(self, context: Context, inputs: list[object]) -> None:
        for origin in context.graph.entries if self.forward else context.procedure.exits:
            self._push(self._place(origin), inputs[0], context.delay)

    def unknown_inputs(self, context: Context) -> list[object]:
        return [self.analysis.boundary(context.graph)]

    def wake(self, site: Site) -> None:
        self.schedule(self._place(site.caller.graph.node_of(site.op)))

    def _across(self, edge: Edge, fact: object) -> object:
        if self._along is None:
            return self.top if edge.foreign else fact
        self.op = edge.op
        return self._along(edge, fact)

    def _spread(self, node: Node, position: int, fact: object) -> None:
        base = self.program.bases[node.graph]
        for edge in node.outgoing if self.forward else node.incoming:
            if self.guide is None or self.guide.takes(edge):
                target = self._places[base + (edge.target if self.forward else edge.source).index]
                delay = WIDENING_DELAY if target <= position else -1
                self._push(target, self._across(edge, fact), delay)
        calls = self.calls
        hands_back = calls.connected and not self.falling
        if hands_back and (leaves(node) if self.forward else node in node.graph.entries):
            calls.rise(calls.contexts[node.graph], [fact], 0)

    def sweep_down(self, sweep: int) -> bool:
        """Gathers what flows backward in the order from the old facts, then goes forward."""
        late = self._gather(None)
        self._gather(late)
        return self._fell

    def _gather(self, late: list[object] | None) -> list[object]:
        gathered: list[object] = [None] * len(self._nodes)
        self._gathered, self._fell = gathered, False
        self._seed()
        for position, node in enumerate(self._nodes):
            start, early = self._starts[position], gathered[position]
            gathered[position] = None
            if start is None:
                continue
            if late is not None and (early is not None or late[position] is not None):
                new = self.bottom if early is None else early
                new = self.fall(
                    start, new if late[position] is None else self.join(new, late[position])
                )
                self._fell = self._fell or new is not start
                start = self._starts[position] = new
            end = self._finishes[position] = self._through(node, start)
            if end is not None:
                self._spread(node, position, end)
        self._gathered = None
        return gathered

    def at_top(self, node: Node) -> object:
        return self._at(node, self.forward)

    def at_bottom(self, node: Node) -> object:
        return self._at(node, not self.forward)

    def _at(self, node: Node, at_start: bool) -> object:
        position = self._place(node)
        fact = self._starts[position]
        if not at_start:
            if self._gen_kill and fact is not None and self._finishes[position] is None:
                self._finishes[position] = self._through(node, fact)
            fact = self._finishes[position]
        return self.bottom if fact is None else fact

    def replay(self, node: Node) -> dict[Operation, tuple[object, object]]:
        """The facts before and after each op of a node. None stands for one that is not reached."""
        relevant = set(self._ops(node))
        fact = self._starts[self._place(node)]
        facts = {}
        for op in node.ops if self.forward else node.ops[::-1]:
            past = self._transfer(op, node, fact) if fact is not None and op in relevant else fact
            facts[op] = (fact, past) if self.forward else (past, fact)
            fact = past
        return facts

    def reaches(self, node: Node) -> bool:
        return super().reaches(node) and self._starts[self._place(node)] is not None

    def why_past(self, op: Operation) -> list[Step]:
        """The ops and the edges upstream of an op that changed the fact, nearest first."""
        first = self.program.graph_of(op.parent).node_of(op)
        steps: list[Step] = []
        pending, seen = [(0, first)], {first}
        for depth, node in pending:
            facts = list(self.replay(node).items())[::-1]
            if node is first:
                facts = facts[[each for each, _ in facts].index(op) :]
            for each, (above, below) in facts:
                if above != below:
                    reason = f"changed by '{each.name}'"
                    steps.append(Step(depth, None, each, below if self.forward else above, reason))
            if self._is_origin(node):
                start = self._starts[self._place(node)]
                steps.append(
                    Step(depth, None, node.graph.scope, start, "at the function's boundary")
                )
            for edge in node.incoming if self.forward else node.outgoing:
                other = edge.source if self.forward else edge.target
                if self.takes(edge) and other not in seen:
                    seen.add(other)
                    pending.append((depth + 1, other))
                    near = self.at_bottom(other) if self.forward else self.at_top(other)
                    reason = f"along an edge from '{edge.op.name}'"
                    steps.append(Step(depth, None, edge.op, self._across(edge, near), reason))
        return steps


class DenseForwardSolver(DenseSolver):
    def __init__(self, analysis: Any, program: ProgramPart) -> None:
        super().__init__(analysis, program, True)


class DenseBackwardSolver(DenseSolver):
    def __init__(self, analysis: Any, program: ProgramPart) -> None:
        super().__init__(analysis, program, False)
