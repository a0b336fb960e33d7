"""Solved analyses. They refuse to answer once the IR that they describe has been edited."""

from __future__ import annotations

from typing import Any, Generic, Self, TypeVar, cast

from dfa.errors import StaleResultError, UsageError
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import Block, Operation, Value
from dfa.ir.snapshot import Snapshot
from dfa.solver.calls import NO_SITES, Context
from dfa.solver.program import Solver, Step
from dfa.views import VIEWS

F = TypeVar("F")


class Facts(Generic[F]):
    """What both kinds of result answer. `root` is the op that was analysed."""

    def __init__(self, solvers: list[Solver], root: Operation | None) -> None:
        self.root = root or solvers[0].program.graphs[0].scope
        self.graphs: list[FlowGraph] = solvers[0].program.graphs
        if len(solvers) > 1:
            self.graphs = [graph for solver in solvers for graph in solver.program.graphs]
        self._solvers = solvers
        self._snapshot = Snapshot(self.root)
        self._homes: dict[Block, Solver] = {}
        self.recipe: tuple[Any, ...] | None = None
        """The function and the arguments that give these results again."""
        self.context: Context | None = None
        """The calling context, if these are the results in a single one."""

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
        """The copy of the analysis that solved a block. It knows how to show those facts."""
        return self._solver(block).analysis

    def graph_of(self, block: Block | None) -> FlowGraph:
        return self._solver(block).program.graph_of(block)

    def reachable(self, place: Operation | Block | Node) -> bool:
        """False only if it never runs."""
        if isinstance(place, Operation):
            return place is self.root or self._solver(place.parent).runs(place)
        node = place if isinstance(place, Node) else self.graph_of(place).nodes_of(place)[0]
        return self._solver(node.block).reaches(node)

    def taken(self, edge: Edge) -> bool:
        """False only if control never goes along it."""
        return self._solver(edge.source.block).takes(edge)

    def diagnostics(self) -> list[Diagnostic]:
        """What the analysis's `diagnose` reports: each finding once, in the order of the text."""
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
        """The results in each calling context of a function. If callers were not told apart, that
        is only these results themselves."""
        blocks = [region.entry for region in function.regions if region.blocks]
        solver = self._solver(blocks[0]) if blocks else None
        if solver is None or not solver.limit:
            return [self]
        found = solver.members(solver.program.graph_of(blocks[0]))
        return [self._view([each], _context, function, at) for at, each in enumerate(found)]

    def inside(self, call: Operation) -> Self:
        """The results in the callee, for this call alone. Ask those in turn to go deeper.

        They are the results over all callers if the call was not followed into a context.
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
    """`facts[value]` is the fact where a value is defined. One that never is has bottom."""

    def __getitem__(self, value: Value) -> F:
        return cast(F, self._solver(value.block).fact(value))

    def known(self, graph: FlowGraph) -> list[tuple[Value, F]]:
        """The values of a graph whose fact is neither top nor bottom, in the graph's order."""
        found = self._solver(graph.nodes[0].block).known(graph) if graph.nodes else []
        return cast("list[tuple[Value, F]]", found)

    def at_use(self, op: Operation, index: int) -> F:
        """The fact for an operand, refined by the branches that lead to the op."""
        return cast(F, self._solver(op.parent).fact_near(op.operands[index], op, True))

    def refined(self, op: Operation) -> list[int]:
        """The positions of the operands for which `at_use` may say more than their definitions."""
        return self._solver(op.parent).refined(op)

    def before(self, op: Operation, value: Value) -> F:
        """The fact for any value that is in scope at an op, refined likewise."""
        return cast(F, self._solver(op.parent).fact_near(value, op, False))

    def after(self, op: Operation, value: Value) -> F:
        """As `before`, but past the op: one with regions can tell more by the way it ends."""
        return self.before(op.next or op, value)

    def why(self, value: Value) -> list[Step]:
        """The ops and the edges that produced a value's fact, each followed by its own causes."""
        return self._solver(value.block).why(value)


class DenseFacts(Facts[F]):
    """Facts at the points between ops. A point that is never reached has bottom."""

    def __init__(self, solvers: list[Solver], root: Operation | None) -> None:
        super().__init__(solvers, root)
        self._cursor: dict[Operation, tuple[object, object]] = {}
        self._focus: Context | None = None

    def at_top(self, node: Node) -> F:
        return cast(F, self._solver(node.block).at_top(node))

    def at_tops(self, graph: FlowGraph) -> list[F]:
        """`at_top` for each node of a graph that has any."""
        solver = self._solver(graph.nodes[0].block)
        return cast("list[F]", [solver.at_top(node) for node in graph.nodes])

    def at_bottom(self, node: Node) -> F:
        return cast(F, self._solver(node.block).at_bottom(node))

    def _around(self, op: Operation, side: int) -> F:
        solver = self._solver(op.parent)
        if op not in self._cursor or solver.focus() is not self._focus:
            self._focus = solver.focus()
            self._cursor = solver.replay(solver.program.graph_of(op.parent).node_of(op))
        fact = self._cursor[op][0] if side == 0 else self._cursor[op][1]
        return cast(F, solver.bottom if fact is None else fact)

    def before(self, op: Operation) -> F:
        """Going through a block in either direction costs one replay of it."""
        return self._around(op, 0)

    def after(self, op: Operation) -> F:
        """For an op with regions, the fact once it has ended."""
        if op.regions and not op.is_isolated:
            node = self.graph_of(op.parent).node_of(op)
            return self.at_top(node.graph.node_after(op))
        return self._around(op, 1)

    def why(self, place: Operation | Value) -> list[Step]:
        """The ops and the edges that produced the fact past an op, or past a value's definition."""
        op = place if isinstance(place, Operation) else place.op
        if op is None and isinstance(place, Value) and place.owner is not None:
            op = place.owner.first
        if op is None:
            return []
        steps: list[Step] | None = self.analysis_at(op.parent).explain(place)
        return self._solver(op.parent).why_past(op) if steps is None else steps
