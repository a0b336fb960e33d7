"""The sparse backward front end: each use demands a fact of its value, and demands are joined.

Nodes and ops run once in reverse order. From then on a value whose fact rises runs only the op
that defines it, or moves along only the edges that feed it.
"""

from __future__ import annotations

from typing import Any, cast

from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.interfaces.arguments import returns_from
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import Operation, Value
from dfa.solver.calls import NO_SITES, Context, Site
from dfa.solver.engine import WIDENING_DELAY
from dfa.solver.explanations import Cause
from dfa.solver.program import ProgramPart, copied_arguments
from dfa.solver.sparse import SparseSolver


class SparseBackwardSolver(SparseSolver):
    """Positions count down the program's nodes, so callers come before their callees."""

    def __init__(self, analysis: Any, program: ProgramPart) -> None:
        last = len(program.nodes) - 1
        super().__init__(analysis, program, [last] * (last + 1))
        self.callers_first = True
        self._last = last
        self._visited = [False] * (last + 1)
        self._risen: dict[Node, dict[Value, None]] = {}
        self._outdated: dict[Operation, None] = {}
        self._reading: set[Operation] = set()
        self._answers: dict[Operation, object] = {}
        self._returned: dict[FlowGraph, list[object]] = {}
        """What the calls to a function demand of its results."""
        self._explained: dict[Operation, tuple[list[object], list[Value]]] = {}
        """An op's final demands and its demanded results, which all its operands share."""
        self._steering = self.hook("steering")
        self._graph = program.graphs[0]
        self._node: Node | None = None
        self._order = 0
        """In the first visit of `_node`, the ops after this one have run."""

    def start(self) -> None:
        super().start()
        for position in range(self._last + 1):
            self.schedule(position)

    def visit(self, position: int) -> None:
        node = self.program.nodes[self._last - position]
        self._graph = node.graph
        if self._visited[position]:
            agenda = self.agendas.get(node)
            while agenda is not None and agenda.keys:
                self._run(agenda.pop(), node)
            inputs = list(self._risen.pop(node, ()))
        elif self.guide is not None and not self.guide.reaches(node):
            return
        else:
            self._first_visit(node)
            self._visited[position] = True
            inputs = node.inputs
        for input in inputs:
            self._feed(node, input)

    def _first_visit(self, node: Node) -> None:
        node.block.number()
        self._node = node
        op = node.last
        while op is not None:
            self._order = op.order
            self._run(op, node)
            op = None if op is node.first else op.previous
        self._node = None

    def depend_on(self, value: Value) -> object:
        self._reading.add(self.op)
        self.readers.setdefault(value, {})[self.op] = None
        return self.fact(value)

    def _run(self, op: Operation, node: Node) -> None:
        self.op = op
        sites = self.calls.sites(op) if behavior(op).call is not None else NO_SITES
        for site in sites:
            self.calls.call(site, [self.fact(result) for result in op.results])
        if op.operands:
            demands = self._demands(op, node, sites)
            for at, operand in enumerate(op.operands):
                self._demand(operand, demands[at], -1, self._graph)

    def _demands(self, op: Operation, node: Node, sites: list[Site]) -> list[object]:
        """What an op demands of each operand, apart from what its edges and its callee pass on."""
        known = behavior(op)
        routed = op is node.last and (node.steers or known.branch is not None)
        routed = routed or (known.yields is not None and self._is_routed(node))
        if known.returns and returns_from(op, node.graph.scope):
            return self._return_demands(op, self.calls.contexts[node.graph])
        if node.outgoing and node.outgoing[0].elements is not None and op is node.last:
            demands = self._element_demands(op, node)
        elif routed and known.call is None:
            demands = [self._steer(op, node, at) for at in range(len(op.operands))]
        elif sites:
            demands = self._call_demands(op, sites[0])
            for site in sites[1:]:
                demands = self.join_each(demands, self._call_demands(op, site))
        else:
            answer = None if known.yields or op.successors else self._answer(op)
            demands = [self.share(answer, op.operands, at) for at in range(len(op.operands))]
        return demands

    def _element_demands(self, op: Operation, node: Node) -> list[object]:
        """Where facts do not follow the routes, the op's rule speaks for its operands."""
        owner = node.outgoing[0].target.owner
        assert owner is not None
        if self.passes_elements(owner):
            routed = node.graph.element_regions[owner].routed[op]
            return [
                self.bottom if at in routed else self.unknown(operand)
                for at, operand in enumerate(op.operands)
            ]
        answer = self._answer(op) if op is owner else None
        return [self.share(answer, op.operands, at) for at in range(len(op.operands))]

    def _moved_demands(self, op: Operation) -> object:
        demand = self.bottom
        for result in op.results:
            demand = self.join(demand, self.fact(result))
        moved = set(behavior(op).moved)
        return [demand if at in moved else None for at in range(len(op.operands))]

    def _is_routed(self, node: Node) -> bool:
        return bool(node.outgoing) and not node.outgoing[0].foreign

    def _steer(self, op: Operation, node: Node, at: int) -> object:
        if _forwards(node, at) if len(node.outgoing) < 4 else self.edges_forwarding(node, at):
            return self.bottom
        operand = op.operands[at]
        return self.unknown(operand) if self._steering is None else self._steering(op, operand)

    def _answer(self, op: Operation) -> object:
        match = self.rules.match(op.shape)
        answer = None
        if match.function is not None:
            answer = self.apply(match, op, [self.fact(result) for result in op.results])
        if answer is None and self.per_element and behavior(op).moved:
            answer = self._moved_demands(op)
        elif match.function is None:
            return None
        if self.monotone and not self.falling:
            before = self._answers.get(op, self.bottom)
            self._answers[op] = answer
            for at in range(0 if before is self.bottom else len(op.operands)):
                old, new = self.share(before, op.operands, at), self.share(answer, op.operands, at)
                if not self.is_below(old, new):
                    raise self.not_monotone(old, new)
        return answer

    def _passed(self, site: Site) -> list[Value]:
        """The arguments that are the very values which a call passes."""
        graph = site.target.graph
        copied = graph.derived(copied_arguments)
        return [input for input in graph.entries[0].inputs if input.index not in copied]

    def _call_demands(self, op: Operation, site: Site) -> list[object]:
        demands = [self.unknown(operand) for operand in op.operands]
        for input in self._passed(site):
            fact = self.bottom if site.callee is None else site.callee.solver.fact(input)
            demands[site.first + input.index] = fact
        return demands

    def _return_demands(self, op: Operation, context: Context) -> list[object]:
        demands = self._returned.get(context.graph) or [self.bottom] * len(op.operands)
        if context.is_open:
            return self.join_each(demands, [self.analysis.exit(each) for each in op.operands])
        return demands

    def enter(self, context: Context, inputs: list[object]) -> None:
        graph = context.graph
        old = self._returned.get(graph) or [self.bottom] * len(inputs)
        new = [
            self.rise((graph, at), old[at], fact, context.delay) for at, fact in enumerate(inputs)
        ]
        if any(fact is not old[at] for at, fact in enumerate(new)):
            self._returned[graph] = new
            for node in context.procedure.exits:
                if node.last is not None:
                    self._revisit(node.last, graph)

    def unknown_inputs(self, context: Context) -> list[object]:
        for node in context.procedure.exits:
            op = node.last
            if op is not None and returns_from(op, context.function):
                self.op = op
                return self._return_demands(op, context)
        return []

    def outdate_readers(self, value: Value) -> None:
        self._outdated.update(self.readers.get(value, {}))

    def _feed(self, node: Node, input: Value) -> None:
        fact = self.facts.get(input)
        if fact is None:
            return
        for edge in node.incoming:
            if self._follows(edge):
                self.op = edge.op
                delay = WIDENING_DELAY if edge.goes_back else -1
                source = edge.value_for(input)
                if source is not None:
                    self._demand(source, fact, delay, node.graph)
                elif edge.elements is not None:
                    for each in self._element_sources(edge, input):
                        self._demand(each, fact, delay, node.graph)
        if node.after in node.graph.element_regions and node.after is not None:
            self._revisit(node.after, node.graph)
        if node in node.graph.entries:
            context = self.calls.contexts[node.graph]
            for site in context.sites:
                caller = cast(SparseBackwardSolver, site.caller.solver)
                if not caller.guide or caller.guide.runs(site.op):
                    operand = site.op.operands[site.first + input.index]
                    caller._demand(operand, fact, context.delay, site.caller.graph)
                    self.calls.touch(site.caller)

    def _element_sources(self, edge: Edge, input: Value) -> list[Value]:
        owner = edge.target.owner
        if edge.elements is None or owner is None or not self.passes_elements(owner):
            return []
        return edge.elements.sources.get(input, [])

    def _follows(self, edge: Edge) -> bool:
        return self.guide is None or self.guide.takes(edge)

    def _demand(self, value: Value, fact: object, delay: int, graph: FlowGraph) -> None:
        if fact is self.bottom:
            return
        old = self.facts.get(value, self.bottom)
        if old is self.top:
            return
        # In a graph region a cycle needs no edge, so there any use may close one.
        # So may an op that reads other facts.
        op = value.op
        if delay < 0 and (
            (op is not None and op.parent is self.op.parent and op.order >= self.op.order)
            or (self._reading and self.op in self._reading)
        ):
            delay = WIDENING_DELAY
        new = self.rise(value, old, fact, delay)
        if new is old:
            return
        self.facts[value] = new
        node = graph.node_fed(value)
        if node is None:
            assert op is not None
            self._revisit(op, graph)
        elif self._visited[self._last - self.program.position(node)]:
            self._risen.setdefault(node, {})[value] = None
            self.schedule(self._last - self.program.position(node))
        if self.readers and value in self.readers:
            self._outdated.update(self.readers[value])

    def resume(self) -> None:
        """Readers run last, because one that reads many values would run again for each."""
        for reader in self._outdated:
            self._revisit(reader, self.program.graph_of(reader.parent))
        self._outdated.clear()

    def _revisit(self, op: Operation, graph: FlowGraph) -> None:
        """Has an op run again, if it has run."""
        node = graph.node_of(op)
        position = self._last - self.program.position(node)
        if self._visited[position] or (node is self._node and op.order >= self._order):
            self.run_again(op, -op.order, node, position)

    def causes(self, value: Value) -> list[Cause]:
        graph = self.program.graph_of(value.block)
        causes = []
        for use in reversed(value.uses):
            op, node = use.op, graph.node_of(use.op)
            self.op, sites = op, self.calls.known.get(op, NO_SITES)
            for edge in self.edges_forwarding(node, use.index) if op is node.last else []:
                input = edge.input_for(use.index)
                if self._follows(edge) and self.fact(input) != self.bottom:
                    causes.append(Cause(op, f"along an edge from '{op.name}'", [input]))
            if not self.runs(op):
                continue
            if op not in self._explained:
                self._explained[op] = self._demands(op, node, sites), self._demanded(op.results)
            demands, results = self._explained[op]
            if demands[use.index] != self.bottom and (sites or behavior(op).returns):
                causes += self._across(op, use.index, node, sites)
            elif demands[use.index] != self.bottom:
                sources = self._sources(op, node)
                sources = results if sources is op.results else self._demanded(sources)
                causes.append(Cause(op, f"demanded by '{op.name}'", sources))
        for edge, input in graph.derived(_indirect_uses).get(value, []):
            passed = edge.elements is None or self._element_sources(edge, input)
            if passed and self._follows(edge) and self.fact(input) != self.bottom:
                causes.append(Cause(edge.op, f"along an edge from '{edge.op.name}'", [input]))
        near = value.op or (value.owner and value.owner.parent_op) or graph.scope
        return causes or [Cause(near, "no use demands anything of it", [])]

    def _demanded(self, values: list[Value]) -> list[Value]:
        return [value for value in values if self.fact(value) != self.bottom]

    def _across(self, op: Operation, at: int, node: Node, sites: list[Site]) -> list[Cause]:
        """The causes of a demand on an operand that are on the other side of a call."""
        reason, causes = f"demanded by '{op.name}'", []
        for site in self.calls.contexts[node.graph].sites if behavior(op).returns else {}:
            result = site.op.results[at : at + 1]
            if result and site.caller.solver.fact(result[0]) != self.bottom:
                causes.append(Cause(op, reason, result, site))
        for site in sites:
            inputs = [input for input in self._passed(site) if input.index == at - site.first]
            if inputs and site.callee and site.callee.solver.fact(inputs[0]) != self.bottom:
                causes.append(Cause(op, reason, inputs, site, True))
        if causes and not self.calls.awaits:
            return [Cause(op, reason, [source for each in causes for source in each.sources])]
        return causes or [Cause(op, reason, [])]

    def _sources(self, op: Operation, node: Node) -> list[Value]:
        steers = node.steers and op is node.last and op not in node.graph.element_regions
        return [] if steers else op.results


def _forwards(node: Node, index: int) -> bool:
    for edge in node.outgoing:
        if edge.forwards(index):
            return True
    return False


def _indirect_uses(graph: FlowGraph) -> dict[Value, list[tuple[Edge, Value]]]:
    """The inputs that each value feeds by being handed on, or through its elements."""
    uses: dict[Value, list[tuple[Edge, Value]]] = {}
    for edge in [edge for node in graph.nodes for edge in node.outgoing]:
        for input in edge.target.inputs if edge.handed or edge.elements else []:
            handed = edge.value_for(input)
            sources = [] if handed is None else [handed]
            if edge.elements is not None:
                sources = edge.elements.sources.get(input, [])
            for source in sources:
                uses.setdefault(source, []).append((edge, input))
    return uses
