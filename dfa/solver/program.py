"""What the four front ends share: the functions that are solved together, and their solver."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from dfa.errors import AnalysisError, UsageError, describe
from dfa.graph.callees import Callees
from dfa.graph.calls import CallGraph, Procedure
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.interfaces.resolved import behavior
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import Block, Operation, Value
from dfa.ir.symbols import SymbolTables
from dfa.solver.calls import CallSites, Context, Site
from dfa.solver.engine import Engine
from dfa.solver.explanations import Cause, Step
from dfa.solver.registry import find_analysis
from dfa.solver.rules import RuleTable

_LONGEST_CHAIN: Final = 64
"""How deeply analyses may nest, where each one asks for the results of the next."""


class ProgramPart:
    """Scopes that calls connect, callees first, or one scope whose calls are not followed.

    It numbers their nodes in one sequence, and keeps each analysis that was solved on it.
    """

    def __init__(
        self,
        procedures: list[Procedure],
        symbols: SymbolTables | None = None,
        calls: CallGraph | None = None,
    ) -> None:
        self.symbols = symbols or SymbolTables()
        self.procedures = {procedure.graph: procedure for procedure in procedures}
        self.graphs = list(self.procedures)
        self.targets: dict[Operation, Procedure] = {}
        self.bases: dict[FlowGraph, int] = {}
        self.nodes: list[Node] = []
        self.ends: list[int] = []
        for procedure in procedures:
            graph, base = procedure.graph, len(self.nodes)
            self.bases[graph] = base
            self.nodes += graph.nodes
            self.ends += [end + base if end >= 0 else -1 for end in graph.ends]
            for call, _ in procedure.calls:
                self.targets[call] = procedure
        self._homes: dict[Block, FlowGraph] = {}
        self._solvers: dict[object, Solver | None] = {}
        self._solving = 0
        self._calls = calls
        self._callees: Callees | None = None
        self._alone: dict[FlowGraph, ProgramPart] = {}

    def alone(self, graph: FlowGraph) -> ProgramPart:
        """One of its scopes, without the calls."""
        if graph not in self._alone:
            self._alone[graph] = ProgramPart([Procedure(graph)], self.symbols)
        return self._alone[graph]

    def callees(self) -> Callees | None:
        """What is known of its indirect calls, if it is the whole of a call graph."""
        if self._callees is None and self._calls is not None:
            self._callees = Callees(self._calls, list(self.procedures.values()))
        return self._callees

    def graph_of(self, block: Block | None) -> FlowGraph:
        if len(self.graphs) == 1:
            return self.graphs[0]
        self._homes = self._homes or {node.block: node.graph for node in self.nodes}
        assert block is not None
        return self._homes[block]

    def covers(self, block: Block | None) -> bool:
        self._homes = self._homes or {node.block: node.graph for node in self.nodes}
        return block in self._homes

    def position(self, node: Node) -> int:
        return self.bases[node.graph] + node.index

    def solver(self, analysis: Any, contexts: int = 0) -> Solver:
        """The solution of an analysis, given as its name, its class or an instance."""
        analysis = find_analysis(analysis) if isinstance(analysis, str) else analysis
        limit = context_limit(analysis, contexts) if self._calls is not None else 0
        key = (analysis, limit) if limit else analysis
        if key in self._solvers:
            solver = self._solvers[key]
            if solver is None:
                raise AnalysisError(f"the analysis {name_of(analysis)} depends on itself")
            return solver
        if self._solving >= _LONGEST_CHAIN:
            raise AnalysisError(f"the analysis {name_of(analysis)} depends on others without end")
        self._solvers[key] = None
        self._solving += 1
        try:
            solver = self._solve(analysis, limit)
        except RecursionError as cause:
            message = f"the analysis {name_of(analysis)} raised {describe(cause)}"
            raise AnalysisError(message) from cause
        finally:
            self._solving -= 1
            del self._solvers[key]
        self._solvers[key] = solver
        return solver

    def dispose(self) -> None:
        """Drops the solutions, so that their memory comes back without the cyclic collector."""
        for solver in self._solvers.values():
            if solver is not None:
                vars(solver.analysis).clear()
                solver.calls = CallSites()
        self._solvers = {}

    def _solve(self, analysis: Any, limit: int) -> Solver:
        if isinstance(analysis, type):
            own = analysis()
        else:
            own = object.__new__(type(analysis))
            vars(own).update(vars(analysis))
        _check_lattice(own)
        solver: Solver
        if limit:
            from dfa.solver.joined import Joined

            solver = Joined(own, self, limit)
        else:
            solver = own.solver_class(own, self)
        own.solver = solver
        solver.solve()
        return solver


def context_limit(analysis: Any, asked: int | None) -> int:
    """How many contexts a function may have. It is 0 for an analysis that enters no callee."""
    limit: object = analysis.contexts if asked is None else asked
    if not isinstance(limit, int) or isinstance(limit, bool) or limit < 0:
        raise UsageError(f"`contexts` is how many a function may have, such as 8, not {limit!r}")
    return limit if analysis.interprocedural and not analysis.summarises else 0


def _check_lattice(analysis: object) -> None:
    lattice = getattr(analysis, "lattice", None)
    needs = f"the analysis {name_of(analysis)} needs a `lattice`"
    if lattice is None:
        raise UsageError(needs)
    if isinstance(lattice, type):
        raise UsageError(f"{needs} that is an instance: write `{lattice.__name__}()`")
    for part in ("bottom", "top", "join"):
        if not hasattr(lattice, part):
            raise UsageError(f"{needs} that has `{part}`")


def name_of(analysis: object) -> str:
    return (analysis if isinstance(analysis, type) else type(analysis)).__name__


class Solver(Engine):
    """An engine for one analysis on one program. `op` is the op that it is working on."""

    def __init__(self, analysis: Any, program: ProgramPart, ends: list[int]) -> None:
        super().__init__(name_of(analysis), analysis.lattice, ends)
        self.analysis = analysis
        self.program = program
        self.rules = RuleTable.of(type(analysis))
        self.monotone: bool = analysis.monotone
        self._enters_calls: bool = not analysis.summarises
        self.op: Operation = program.graphs[0].scope
        self.guide: Solver | None = None
        """The solution whose dead edges this one skips."""
        self._facts: dict[object, object] = {}
        self.whole: Solver | None = None
        """If this one solves a single context, the one that stands for them all."""
        self.limit = 0
        """The most contexts that a function may have, or 0 if callers are not told apart."""
        self.callers_first = False
        self.preparing = self.guessing = self.solved = False
        self.calls = CallSites()

    def activate(self) -> None:
        """Makes this the solver that the analysis's own methods speak to."""
        self.analysis.solver = self

    def solve(self) -> None:
        guide = self.analysis.reachability
        procedures = self.program.procedures.values()
        conditional = any(p.graph.conditional or (p.calls and not p.may_return) for p in procedures)
        if guide is not None and (conditional or self.limit):
            self.guide = self.program.solver(guide, self.limit)
        super().solve()
        self.solved = True

    def start(self) -> None:
        if self.whole is None:
            if not self.limit:
                self.calls.connect(self)
            self.preparing = True
            self.analysis.prepare(self.program.graphs)
            self.preparing = False

    def hook(self, name: str) -> Callable[..., Any] | None:
        """A method of the analysis, unless it is still the framework's default."""
        method = getattr(self.analysis, name)
        return None if getattr(method, "is_default", False) else method

    def facts_of(self, other: Any) -> Any:
        if self.whole is not None:
            return self.whole.facts_of(other)
        if other not in self._facts:
            kind = find_analysis(other) if isinstance(other, str) else other
            program = self.program
            if kind.interprocedural or len(program.graphs) == 1:
                solvers = [self.solution_of(kind)]
            else:
                solvers = [program.alone(graph).solver(kind) for graph in program.graphs]
            self._facts[other] = kind.facts_class(solvers, None)
        return self._facts[other]

    def solution_of(self, other: Any) -> Solver:
        return self.program.solver(other, self.limit)

    def diagnose(self, op: Operation, facts: object) -> list[Diagnostic]:
        self.op = op
        running: Solver = self.analysis.solver
        self.activate()
        try:
            found: list[object] = list(self.analysis.diagnose(op, facts) or ())
        except Exception as cause:
            raise self.error(f"raised {describe(cause)}") from cause
        finally:
            running.activate()
        diagnostics = [each for each in found if isinstance(each, Diagnostic)]
        if len(diagnostics) != len(found):
            raise self.error("has a `diagnose` that yields something other than a `Diagnostic`")
        return diagnostics

    def read(self, value: Value) -> object:
        raise UsageError(
            "a dense analysis has no fact for a value; ask a sparse one, as in "
            "`self.facts_of(Constants)[value]`"
        )

    def reaches(self, node: Node) -> bool:
        """Whether a node may run."""
        return node.index < node.graph.reachable and (not self.guide or self.guide.reaches(node))

    def runs(self, op: Operation) -> bool:
        if self.guide is not None:
            return self.guide.runs(op)
        return self.reaches(self.program.graph_of(op.parent).node_of(op))

    def takes(self, edge: Edge) -> bool:
        return self.reaches(edge.source) if self.guide is None else self.guide.takes(edge)

    def follows(self, call: Operation) -> bool:
        """Whether a direct call is followed into its callee, and not left to a rule."""
        return self._enters_calls and not self.rules.match(call.shape).models_callee

    def is_open(self, procedure: Procedure) -> bool:
        """Whether a function can be entered other than by the calls that are followed."""
        calls = procedure.calls
        return not procedure.closed or (bool(calls) and not self.follows(calls[0][0]))

    def enter(self, context: Context, inputs: list[object]) -> None:
        """Joins what a call passes into one of this solver's contexts."""
        raise NotImplementedError

    def reenter(self, context: Context) -> None:
        """While facts fall: what a call passes to a context may have changed."""

    def unknown_inputs(self, context: Context) -> list[object]:
        """What a caller that is not known passes."""
        raise NotImplementedError

    def wake(self, site: Site) -> None:
        """Has a call run again, because its callee has handed something back."""
        raise NotImplementedError

    def imported(self, value: Value, fact: object) -> bool:
        """Takes in the fact of another solver's value, and says whether that is news."""
        raise NotImplementedError

    def guess(self, value: Value) -> object:
        """A fact that holds whatever is found later, so `unknown` gets top for what it reads."""
        if self.guessing:
            return self.top
        self.guessing = True
        try:
            return self.analysis.unknown(value)
        finally:
            self.guessing = False

    def fact(self, value: Value) -> object:
        raise NotImplementedError

    def known(self, graph: FlowGraph) -> list[tuple[Value, object]]:
        found: list[tuple[Value, object]] = []
        for node in graph.nodes:
            if node.after is None:
                self._add_known(node.inputs, found)
            op = node.first
            while op is not None:
                self._add_known(op.results, found)
                op = None if op is node.last else op.next
        return found

    def _add_known(self, values: list[Value], found: list[tuple[Value, object]]) -> None:
        for value in values:
            fact = self.fact(value)
            if fact is not self.top and fact is not self.bottom:
                found.append((value, fact))

    def fact_near(self, value: Value, op: Operation, is_operand: bool) -> object:
        raise NotImplementedError

    def refined(self, op: Operation) -> list[int]:
        raise NotImplementedError

    def shown(self, value: Value) -> Value:
        raise NotImplementedError

    def causes(self, value: Value) -> list[Cause]:
        raise NotImplementedError

    def why(self, value: Value) -> list[Step]:
        raise NotImplementedError

    def why_past(self, op: Operation) -> list[Step]:
        raise NotImplementedError

    def at_top(self, node: Node) -> object:
        raise NotImplementedError

    def at_bottom(self, node: Node) -> object:
        raise NotImplementedError

    def replay(self, node: Node) -> dict[Operation, tuple[object, object]]:
        raise NotImplementedError

    def members(self, graph: FlowGraph) -> list[Context]:
        """The contexts of a function that its answers are about."""
        return [self.calls.contexts[graph]]

    def within(self, contexts: list[Context]) -> Solver:
        """The same solution, with only these contexts for their functions."""
        return self

    def focus(self) -> Context | None:
        """Where the answers depend on the context of whoever asks, the one that they are for."""
        return None

    def size(self) -> int:
        return sum([each.size for each in (self.whole or self).program.procedures.values()])

    def error(self, problem: str) -> AnalysisError:
        message = f"the analysis {self.name}, at '{self.op.name}', {problem}"
        return AnalysisError(message, self.op.position)


def copied_arguments(graph: FlowGraph) -> frozenset[int]:
    """The arguments of a function that are copies of what a call passes, and not those values."""
    function = behavior(graph.scope).function
    return frozenset(() if function is None else function.copied(graph.scope.shape))
