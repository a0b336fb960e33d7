"""The sparse forward front end, after Wegman and Zadeck, "Constant propagation with conditional
branches".

A node runs once from top to bottom when it is first reached, and waits at a call until the callee
has returned. From then on only single ops run again, and only single forwarded values move.
"""

from __future__ import annotations

from typing import Any, Final

from dfa.graph.calls import Procedure, leaves
from dfa.graph.elements import ElementFlow
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.interfaces.arguments import returns_from
from dfa.interfaces.primitives import Constant
from dfa.interfaces.resolved import behavior, constant_of
from dfa.ir.nodes import Operation, Value
from dfa.ir.types import TensorType
from dfa.solver.calls import Context, Site
from dfa.solver.engine import WIDENING_DELAY
from dfa.solver.far_reads import FarReads
from dfa.solver.program import ProgramPart, copied_arguments
from dfa.solver.refinement import Refinements
from dfa.solver.sparse import SparseSolver

UNREACHED: Final = 0
_REACHED: Final = 1
_WAITING: Final = 2
DONE: Final = 3


class SparseForwardSolver(SparseSolver):
    def __init__(self, analysis: Any, program: ProgramPart) -> None:
        super().__init__(analysis, program, program.ends)
        self._status = [UNREACHED] * len(program.nodes)
        self._taken: set[Edge] = set()
        self._inboxes: dict[Node, list[tuple[Value, object, int]]] = {}
        self._waiting: dict[Node, Operation] = {}
        self._unfed: dict[tuple[Edge, int], object] = {}
        self._assume = self.hook("assume")
        self._feasible = self.hook("feasible")
        relates = hasattr(analysis, "holds_between")
        self._selection = analysis.selection if relates else self.hook("selection")
        self._moved = self.hook("moved")
        self._graph = program.graphs[0]
        self._base = 0
        self._pinned: set[Value] = set()
        self._refinements: Refinements | None = None
        self._fell = False
        self._unsettled: set[Node] = set()
        """Where a fact may be able to fall: it rose along a cycle, or one of its sources fell."""
        self._far = FarReads()

    def _focus(self, graph: FlowGraph) -> None:
        self._graph = graph
        self._base = self.program.bases[graph]
        self._refinements = None if self._assume is None else self.refinements(graph)

    def refinements(self, graph: FlowGraph) -> Refinements:
        return graph.derived(Refinements)

    def start(self) -> None:
        super().start()
        for context in self.calls.contexts.values():
            if context.is_open:
                self._enter(context.procedure)
        self._focus(self._graph)

    def _enter(self, procedure: Procedure) -> None:
        self.op, self._far.entering = procedure.op, procedure
        for entry in procedure.graph.entries:
            for argument in entry.inputs:
                self._deliver(entry, argument, self.analysis.entry(argument), WIDENING_DELAY)
            self._reach(self.program.position(entry))
        self._far.entering = None

    def resume(self) -> None:
        while self._far.outdated and not self._heap:
            for reader in self._far.take_outdated():
                if isinstance(reader, Procedure):
                    self._enter(reader)
                else:
                    self._revisit(reader, -1, self.program.graph_of(reader.parent))

    def _store(self, value: Value, fact: object) -> None:
        self.facts[value] = fact
        if self._far.readers:
            self._far.changed(value)

    def _reach(self, position: int) -> None:
        if self._status[position] == UNREACHED:
            self._status[position] = _REACHED
            self.schedule(position)

    def visit(self, position: int) -> None:
        node = self.program.nodes[position]
        if node.graph is not self._graph:
            self._focus(node.graph)
        status = self._status[position]
        if status == _REACHED:
            self._run_from(node, position, node.first)
            return
        for value, fact, delay in self._inboxes.pop(node, []):
            old = self.fact(value)
            new = self.rise(value, old, fact, delay)
            if new is not old:
                self._change(value, new)
                if delay >= 0:
                    self._unsettled.add(node)
        agenda = self.agendas.get(node)
        while agenda is not None and agenda.keys:
            self._run(agenda.pop(), node)
        if status == _WAITING and self._outputs(self.calls.sites(self._waiting[node])) is not None:
            self._run_from(node, position, self._waiting.pop(node))

    def _run_from(self, node: Node, position: int, op: Operation | None) -> None:
        self._status[position] = _WAITING
        last = node.last
        while op is not None and op is not last:
            if not self._evaluate(op):
                self._waiting[node] = op
                return
            op = op.next
        self._status[position] = DONE
        if op is not None:
            self._run(op, node)
        elif node.block.last is not None:
            self._leave(node, node.block.last)

    def _run(self, op: Operation, node: Node) -> None:
        if op is not node.last:
            self._evaluate(op)
            return
        if not node.steers and not self._evaluate(op):
            self._set_results(op, None)
        self._leave(node, op)

    def _leave(self, node: Node, op: Operation) -> None:
        self.op = op
        for edge in node.outgoing:
            self._follow(edge)
        if self.calls.connected and leaves(node):
            self._return(op)

    def _operand(self, op: Operation, value: Value) -> Value:
        refinements = self._refinements
        renaming = None if refinements is None else refinements.at_op.get(op)
        return value if renaming is None else renaming.get(value, value)

    def _get(self, value: Value) -> object:
        fact = self.facts.get(value)
        if fact is None:
            # Only in a graph region does a use come first. The value then stays unknown.
            fact = self.guess(value)
            self._store(value, fact)
            self._pinned.add(value)
        return fact

    def depend_on(self, value: Value) -> object:
        op = self.op
        is_operand = value in op.operands and self._far.entering is None
        value = self._operand(op, value)
        fact = self.facts.get(value)
        if fact is None or not is_operand:
            self._far.add(value, op)
        elif fact is not self.top:
            self.readers.setdefault(value, {})[op] = None
        return self.bottom if fact is None else fact

    def _evaluate(self, op: Operation) -> bool:
        """Computes an op's results. It is False for a call whose callee has not returned yet."""
        self.op = op
        if behavior(op).call is not None:
            sites = self.calls.sites(op)
            if sites:
                return self._call(op, sites)
        if op.results:
            masked = self._graph.masked
            self._set_results(op, None if masked and op in masked else self._answer(op))
        return True

    def _answer(self, op: Operation) -> object:
        match = self.rules.match(op.shape)
        answer = None
        if match.key is Constant:
            constant = constant_of(op.results[0])
            if isinstance(constant, tuple):
                answer = self.bottom
                for each in dict.fromkeys(constant):
                    fact = self.share(self.apply(match, op, [each]), op.results, 0)
                    answer = self.join(answer, fact)
            else:
                answer = self.apply(match, op, [constant])
        elif match.function is not None:
            inputs = [self._get(self._operand(op, value)) for value in op.operands]
            answer = self.apply(match, op, inputs)
        if answer is None and self.per_element and behavior(op).moved:
            moved = set(behavior(op).moved)
            sources = [value for at, value in enumerate(op.operands) if at in moved]
            selectors = [value for at, value in enumerate(op.operands) if at not in moved]
            selected = self._selected(op, selectors)
            return [self._gather(op, sources, result, selected) for result in op.results]
        return answer

    def _gather(self, op: Operation, sources: list[Value], target: Value, fact: object) -> object:
        for source in sources:
            own = self._get(self._operand(op, source))
            fact = self.join(fact, own if self._moved is None else self._moved(own, source, target))
        return fact

    def _selected(self, op: Operation, selectors: list[Value]) -> object:
        fact = self.bottom
        if self._selection is not None:
            for selector in selectors:
                fact = self.join(fact, self._selection(self._get(self._operand(op, selector))))
        return fact

    def _set_results(self, op: Operation, answer: object) -> None:
        for result in op.results:
            new = self.share(answer, op.results, result.index)
            old = self.facts.get(result)
            if old is None:
                self._store(result, new)
            elif new is not old and new != old and result not in self._pinned:
                self._update(result, old, new, self.monotone)

    def _update(self, value: Value, old: object, new: object, monotone: bool) -> None:
        if self.falling:
            new = new if self.is_below(new, old) else old
        elif self.op in self._far.ops:
            answer = self._far.answers.get(value, old)
            if monotone and not self.is_below(answer, new):
                raise self.not_monotone(answer, new)
            self._far.answers[value] = new
            new = self.rise(value, old, new, WIDENING_DELAY)
            self._unsettled.add(self._graph.node_of(self.op))
        elif not self.is_below(old, new):
            if monotone:
                raise self.not_monotone(old, new)
            new = self.rise(value, old, new, -1)
        if new is not old:
            self._change(value, new)

    def _change(self, value: Value, fact: object) -> None:
        self._store(value, fact)
        self._fell = self.falling
        use = value.first_use
        while use is not None:
            self._revisit(use.op, use.index)
            use = use.next
        for op in list(self.readers.get(value, ())):
            self._revisit(op, -1, self.program.graph_of(op.parent))
        if self._refinements is not None:
            for op in self._refinements.readers.get(value, []):
                self._revisit(op, -1)

    def _revisit(self, op: Operation, index: int, graph: FlowGraph | None = None) -> None:
        """Has an op run again, if it has run. If it only forwards operand `index`, that moves."""
        node = (graph or self._graph).node_of(op)
        position = self.program.position(node)
        status = self._status[position]
        if status < _WAITING:
            return
        if self.falling:
            self._unsettled.add(node)
            return
        node.block.number()
        if status == _WAITING:
            call = self._waiting.get(node)
            if call is None or call.order < op.order:
                return
        elif op is node.last and index >= 0 and behavior(op).call is None:
            edges = self.edges_forwarding(node, index)
            for edge in edges:
                if edge in self._taken:
                    input = edge.input_for(index)
                    self._deliver(edge.target, input, self._carried(edge, input), _delay(edge))
            if edges:
                return
        self.run_again(op, op.order, node, position)

    def _follow(self, edge: Edge) -> None:
        if not self._may_take(edge):
            if self.falling and edge in self._taken:
                self._drop(edge)
            return
        target = edge.target
        if edge.elements is not None:
            self._pass_elements(edge, edge.elements)
        else:
            for at in range(edge.first):
                self._unfed[edge, at] = self._unfed_fact(edge, target.inputs[at])
        if not self.falling:
            self._taken.add(edge)
            delay = WIDENING_DELAY if edge.op in self._far.ops else _delay(edge)
            for input in target.inputs:
                self._deliver(target, input, self._carried(edge, input), delay)
            self._reach(self._base + target.index)
        elif any(self._carried(edge, input) != self.fact(input) for input in target.inputs):
            self._unsettled.add(target)

    def _pass_elements(self, edge: Edge, flow: ElementFlow) -> None:
        """Where facts do not follow the routes, the op's rule gives its results."""
        owner, inputs = edge.target.owner, edge.target.inputs
        assert owner is not None
        passes, after = self.passes_elements(owner), edge.target.after is not None
        follows = passes or (self.per_element and not after)
        answer = self._answer(owner) if not follows and after and edge.op is owner else None
        selected = self._selected(edge.op, flow.selectors) if follows else self.bottom
        for input in inputs:
            if follows and input in flow.sources:
                fact = self._gather(edge.op, flow.sources[input], input, selected)
            else:
                fact = self.share(answer, inputs, input.index) if edge.op is owner else self.bottom
            self._unfed[edge, input.index] = fact

    def _drop(self, edge: Edge) -> None:
        self._taken.discard(edge)
        self._unsettled.add(edge.target)
        self._fell = True

    def _may_take(self, edge: Edge) -> bool:
        if self.guide is not None and not self.guide.takes(edge):
            return False
        if edge.condition is None:
            return True
        if self._feasible is not None and not self._feasible(edge):
            return edge in self._taken and not self.falling
        if self._refinements is None or self._assume is None:
            return True
        for assumption in self._refinements.assumptions.get(edge, []):
            source, stand_in = self._get(assumption.source), assumption.stand_in
            other = self._get(assumption.other) if assumption.other else self.unknown(stand_in)
            whole = not self.per_element and isinstance(stand_in.type, TensorType)
            new = source if whole else self._assume(source, assumption.relation, other)
            old = self.facts.get(stand_in)
            if old is None:
                self._store(stand_in, new)
            elif new != old:
                self._update(stand_in, old, new, False)
            if self.facts[stand_in] == self.bottom and source != self.bottom:
                return edge in self._taken and not self.falling
        return True

    def _unfed_fact(self, edge: Edge, input: Value) -> object:
        handed = edge.value_for(input)
        if handed is not None:
            self.readers.setdefault(handed, {})[edge.op] = None
            return self._get(self._source(edge, input))
        loop = edge.target.block.parent_op
        if loop is not None and input.owner is not None and input.owner.is_entry:
            for counter in behavior(loop).counters if input.owner.parent is loop.regions[0] else []:
                if counter.argument == input.index:
                    if edge.op is loop:
                        return self.analysis.induction(loop, counter, input)
                    if edge.goes_back and len(loop.regions) == 1:
                        return self.bottom
        return self.unknown(input)

    def _source(self, edge: Edge, input: Value) -> Value:
        value = edge.value_for(input)
        assert value is not None
        refinements = self._refinements
        renaming = None if refinements is None else refinements.on_edge.get(edge)
        return (renaming and renaming.get(value)) or self._operand(edge.op, value)

    def _carried(self, edge: Edge, input: Value) -> object:
        if input.index < edge.first:
            return self._unfed[edge, input.index]
        return self._get(self._source(edge, input))

    def _deliver(self, node: Node, input: Value, fact: object, delay: int) -> None:
        position = self.program.position(node)
        old = self.facts.get(input)
        if self._status[position] < _WAITING:
            new = fact if old is None else self.join(old, fact)
            if new is not old:
                self._store(input, new)
        elif fact is not old and old is not self.top:
            self._inboxes.setdefault(node, []).append((input, fact, delay))
            self.schedule(position)

    def _arguments(self, site: Site) -> list[object]:
        op, graph = site.op, site.target.graph
        copied = graph.derived(copied_arguments)
        return [
            self.unknown(input)
            if input.index in copied
            else self._get(self._operand(op, op.operands[site.first + input.index]))
            for input in graph.entries[0].inputs
        ]

    def _call(self, op: Operation, sites: list[Site]) -> bool:
        calls = self.calls
        for site in sites:
            if calls.awaits or self.falling or self._can_rise(site.target.graph.entries[0]):
                calls.call(site, self._arguments(site))
        if op.results or calls.awaits or not sites[0].target.may_return:
            returned = self._outputs(sites)
            if returned is None or op.successors:
                return False
            self._set_results(op, returned)
        return True

    def _can_rise(self, entry: Node) -> bool:
        """Most callees soon have top for every argument, and a call then tells them nothing."""
        for input in entry.inputs:
            if self.facts.get(input) is not self.top:
                return True
        return not entry.inputs

    def _outputs(self, sites: list[Site]) -> list[object] | None:
        if len(sites) == 1:
            return self.calls.outputs(sites[0])
        joined: list[object] | None = None
        for site in sites:
            outputs = self.calls.outputs(site)
            joined = joined if outputs is None else self.join_each(joined, outputs)
        return joined

    def enter(self, context: Context, inputs: list[object]) -> None:
        if self.falling:
            self.reenter(context)
            return
        entry = context.graph.entries[0] if context.graph.entries else None
        if entry is not None:
            for input in entry.inputs:
                if self.facts.get(input) is not self.top:
                    self._deliver(entry, input, inputs[input.index], context.delay)
            self._reach(self.program.position(entry))

    def reenter(self, context: Context) -> None:
        if not context.is_open and context.graph.entries[0].inputs:
            self._unsettled.add(context.graph.entries[0])

    def unknown_inputs(self, context: Context) -> list[object]:
        return [self.fact(input) for entry in context.graph.entries[:1] for input in entry.inputs]

    def wake(self, site: Site) -> None:
        self._revisit(site.op, -1, site.caller.graph)

    def outdate_readers(self, value: Value) -> None:
        self._far.changed(value)

    def _results(self, op: Operation, receivers: list[Value]) -> list[object]:
        if returns_from(op, self._graph.scope):
            return [self._get(self._operand(op, value)) for value in op.operands]
        return [self.top if each.block is None else self.unknown(each) for each in receivers]

    def _receivers(self, procedure: Procedure) -> list[Value] | None:
        """The results of any one call to a function, or None if nothing awaits them."""
        if procedure.calls:
            return procedure.calls[0][0].results
        return stand_in_results(procedure) if self.calls.awaits else None

    def _return(self, op: Operation) -> None:
        context = self.calls.contexts[self._graph]
        receivers = self._receivers(context.procedure)
        if receivers is not None and not self.falling:
            self.calls.rise(context, self._results(op, receivers), len(context.procedure.exits))

    def reaches(self, node: Node) -> bool:
        return self._status[self.program.position(node)] != UNREACHED

    def runs(self, op: Operation) -> bool:
        node = self.program.graph_of(op.parent).node_of(op)
        call = self._waiting.get(node)
        return self.reaches(node) and (call is None or not call.is_before(op))

    def takes(self, edge: Edge) -> bool:
        return edge in self._taken

    def fact_near(self, value: Value, op: Operation, is_operand: bool) -> object:
        if self._assume is None:
            return self.fact(value)
        graph = self.program.graph_of(op.parent)
        refinements = self.refinements(graph)
        if is_operand:
            return self.fact(refinements.at_op.get(op, {}).get(value, value))
        return self.fact(refinements.stand_in(value, graph.node_of(op)))

    def refined(self, op: Operation) -> list[int]:
        if self._assume is None:
            return []
        renaming = self.refinements(self.program.graph_of(op.parent)).at_op.get(op)
        if renaming is None:
            return []
        return [at for at, operand in enumerate(op.operands) if operand in renaming]


def stand_in_results(procedure: Procedure) -> list[Value] | None:
    """Values like the results of a call to a function. None if the scope is not a function."""
    function = behavior(procedure.op).function
    if function is None:
        return None
    return [Value(type, None, None, 0) for type in function.signature(procedure.op.shape).results]


def _delay(edge: Edge) -> int:
    return WIDENING_DELAY if edge.goes_back else -1
