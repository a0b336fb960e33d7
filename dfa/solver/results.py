"""Solved analyses. They refuse to answer once the IR that they describe has been edited."""

from __future__ import annotations

from typing import Any, Generic, Self, TypeVar, cast

from dfa.errors import StaleResultError, UsageError
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import Block, Operation, Value
from dfa.ir.snapshot import Snapshot
from dfa.solver.calls import NO_SITES, Context
from dfa.solver.explanations import Step
from dfa.solver.program import Solver
from dfa.views import VIEWS

F = TypeVar("F")


class Facts(Generic[F]):
    """The base class of analysis results. `root` is the op that was analysed.

    After the IR is edited, every query raises `StaleResultError`.
    """

    def __init__(self, solvers: list[Solver], root: Operation | None) -> None:
        self.root = root or solvers[0].program.graphs[0].scope
        self.graphs: list[FlowGraph] = solvers[0].program.graphs
        if len(solvers) > 1:
            self.graphs = [graph for solver in solvers for graph in solver.program.graphs]
        self._solvers = solvers
        self._snapshot = Snapshot(self.root)
        self._homes: dict[Block, Solver] = {}
        self.recipe: tuple[Any, ...] | None = None
        """Internal: the function and the arguments that compute these results again."""
        self.context: Context | None = None
        """The calling context, if these are the results for a single one."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is solved again, on a copy of the IR."""
        self._check_fresh()
        if self.recipe is None:
            raise UsageError("the results of `facts_of` cannot be copied; run the analysis itself")
        return self.recipe

    def _check_fresh(self) -> None:
        if self._snapshot.stale:
            message = f"the IR was edited after {self._solvers[0].name} was solved; run it again"
            raise StaleResultError(message)

    def _solver(self, block: Block | None) -> Solver:
        self._check_fresh()
        if self._solvers[0].limit and self._solvers[0].program.covers(block):
            return self._solvers[0]
        if not self._homes:
            self._homes = {n.block: each for each in self._solvers for n in each.program.nodes}
        solver = None if block is None else self._homes.get(block)
        if solver is None:
            raise UsageError("this is not inside the op that was analysed")
        return solver

    def analysis_at(self, block: Block | None) -> Any:
        """Returns the copy of the analysis that solved a block. Use it to `show` those facts."""
        return self._solver(block).analysis

    def graph_of(self, block: Block | None) -> FlowGraph:
        """Returns the `FlowGraph` that contains a block."""
        return self._solver(block).program.graph_of(block)

    def reachable(self, place: Operation | Block | Node) -> bool:
        """Returns False if the op, the block or the node is known never to run."""
        if isinstance(place, Operation):
            return place is self.root or self._solver(place.parent).runs(place)
        node = place if isinstance(place, Node) else self.graph_of(place).nodes_of(place)[0]
        return self._solver(node.block).reaches(node)

    def taken(self, edge: Edge) -> bool:
        """Returns False if control is known never to take this edge."""
        return self._solver(edge.source.block).takes(edge)

    def diagnostics(self) -> list[Diagnostic]:
        """Returns what `diagnose` reports, without duplicates, in the order of the text."""
        self._check_fresh()
        found: dict[object, Diagnostic] = {}
        views: dict[FlowGraph, list[Facts[F]]] = {}
        for op in self.root.walk()[1:] if self._solvers[0].hook("diagnose") else []:
            graph = self.graph_of(op.parent)
            if graph not in views:
                views[graph] = self.contexts(graph.scope)
            for view in views[graph]:
                for each in view._diagnose(op):
                    found.setdefault(each.key, each)
        return list(found.values())

    def _diagnose(self, op: Operation) -> list[Diagnostic]:
        context = self.context
        solver = self._solver(op.parent) if context is None else context.solver
        found = solver.diagnose(op, self) if solver.runs(op) else []
        for each in found:
            each.called_from([] if context is None else context.chain[::-1])
        return found

    def contexts(self, function: Operation) -> list[Self]:
        """Returns the results for each calling context of a function.

        If the analysis ran without contexts, the list holds just these results.
        """
        blocks = [region.entry for region in function.regions if region.blocks]
        solver = self._solver(blocks[0]) if blocks else None
        if solver is None or not solver.limit:
            return [self]
        found = solver.members(solver.program.graph_of(blocks[0]))
        return [self._view([each], _context, function, at) for at, each in enumerate(found)]

    def inside(self, call: Operation) -> Self:
        """Returns the results in the callee for this call alone. Repeat it to go deeper.

        If the call did not get a context, they are the results over all callers.
        """
        solver = self._solver(call.parent)
        if not solver.limit:
            return self
        entered: dict[Context, None] = {}
        for caller in solver.members(solver.program.graph_of(call.parent)):
            if caller.solver.runs(call):
                sites = caller.solver.calls.known.get(call, NO_SITES)
                if not sites:
                    return self._view([], _inside, call)
                entered.update({site.callee: None for site in sites if site.callee is not None})
        return self._view(list(entered), _inside, call)

    def _view(self, contexts: list[Context], again: Any, *arguments: object) -> Self:
        whole = self._solvers[0]
        view: Any = type(self)([whole.within(contexts)], self.root)
        view.context = contexts[0] if len(contexts) == 1 else None
        view.recipe = again, (self, *arguments)
        return cast(Self, view)

    def __repr__(self) -> str:
        return VIEWS.facts_text(self)

    def _repr_html_(self) -> str:
        return VIEWS.facts_html(self)


def _context(facts: Facts[Any], function: Operation, number: int) -> Facts[Any]:
    return facts.contexts(function)[number]


def _inside(facts: Facts[Any], call: Operation) -> Facts[Any]:
    return facts.inside(call)


class SparseFacts(Facts[F]):
    """The results of a sparse analysis. `facts[value]` is the fact at the value's definition.

    A value that is never computed has bottom.
    """

    def __getitem__(self, value: Value) -> F:
        return cast(F, self._solver(value.block).fact(value))

    def known(self, graph: FlowGraph) -> list[tuple[Value, F]]:
        """Returns each value of a graph with its fact, in order, unless that is top or bottom."""
        found = self._solver(graph.nodes[0].block).known(graph) if graph.nodes else []
        return cast("list[tuple[Value, F]]", found)

    def at_use(self, op: Operation, index: int) -> F:
        """Returns the fact for an operand, refined by the branches that lead to the op."""
        return cast(F, self._solver(op.parent).fact_near(op.operands[index], op, True))

    def refined(self, op: Operation) -> list[int]:
        """Returns the positions of the operands for which `at_use` may be more precise."""
        return self._solver(op.parent).refined(op)

    def before(self, op: Operation, value: Value) -> F:
        """Returns the fact just before an op for any value in scope, refined as by `at_use`."""
        return cast(F, self._solver(op.parent).fact_near(value, op, False))

    def after(self, op: Operation, value: Value) -> F:
        """Like `before`, but just after the op. How a region op exits can refine a fact."""
        return self.before(op.next or op, value)

    def why(self, value: Value) -> list[Step]:
        """Explains a value's fact: the ops and edges behind it, each followed by its causes."""
        return self._solver(value.block).why(value)


class DenseFacts(Facts[F]):
    """The results of a dense analysis. A program point that is never reached has bottom."""

    def __init__(self, solvers: list[Solver], root: Operation | None) -> None:
        super().__init__(solvers, root)
        self._cursor: dict[Operation, tuple[object, object]] = {}
        self._focus: Context | None = None

    def at_top(self, node: Node) -> F:
        """Returns the fact before the first op of a node."""
        return cast(F, self._solver(node.block).at_top(node))

    def at_tops(self, graph: FlowGraph) -> list[F]:
        """Returns `at_top` for each node of a graph, which must not be empty."""
        solver = self._solver(graph.nodes[0].block)
        return cast("list[F]", [solver.at_top(node) for node in graph.nodes])

    def at_bottom(self, node: Node) -> F:
        """Returns the fact after the last op of a node."""
        return cast(F, self._solver(node.block).at_bottom(node))

    def _around(self, op: Operation, side: int) -> F:
        solver = self._solver(op.parent)
        if op not in self._cursor or solver.focus() is not self._focus:
            self._focus = solver.focus()
            self._cursor = solver.replay(solver.program.graph_of(op.parent).node_of(op))
        fact = self._cursor[op][0] if side == 0 else self._cursor[op][1]
        return cast(F, solver.bottom if fact is None else fact)

    def before(self, op: Operation) -> F:
        """Returns the fact just before an op.

        Asking about all the ops of a block, in either order, runs the block's rules only once.
        """
        return self._around(op, 0)

    def after(self, op: Operation) -> F:
        """Returns the fact just after an op. For an op with regions, that is after they end."""
        if op.regions and not op.is_isolated:
            node = self.graph_of(op.parent).node_of(op)
            return self.at_top(node.graph.node_after(op))
        return self._around(op, 1)

    def why(self, place: Operation | Value) -> list[Step]:
        """Explains the fact that leaves an op or a value's definition, as ops and edges."""
        op = place if isinstance(place, Operation) else place.op
        if op is None and isinstance(place, Value) and place.owner is not None:
            op = place.owner.first
        if op is None:
            return []
        steps: list[Step] | None = self.analysis_at(op.parent).explain(place)
        return self._solver(op.parent).why_past(op) if steps is None else steps
