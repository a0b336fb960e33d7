"""What the four front ends share: the functions that are solved together, and their solver."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from dfa.errors import AnalysisError, UsageError, describe
from dfa.graph.calls import Procedure
from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.interfaces.resolved import behavior
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import Block, Operation, Value
from dfa.ir.symbols import SymbolTables
from dfa.solver.engine import WIDENING_DELAY, Engine
from dfa.solver.registry import find_analysis
from dfa.solver.rules import RuleTable

_LONGEST_DELAY: Final = 16
_LONGEST_CHAIN: Final = 64
"""Of analyses that are being solved, each for the one before."""


class Program:
    """Scopes that calls connect, callees first, or one scope whose calls are not followed.

    It numbers their nodes in one sequence, and keeps each analysis that was solved on it.
    """

    def __init__(self, procedures: list[Procedure], symbols: SymbolTables | None = None) -> None:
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

    def solver(self, analysis: Any) -> Solver:
        """The solution of an analysis, given as its name, its class or an instance."""
        analysis = find_analysis(analysis) if isinstance(analysis, str) else analysis
        if analysis in self._solvers:
            solver = self._solvers[analysis]
            if solver is None:
                raise AnalysisError(f"the analysis {name_of(analysis)} depends on itself")
            return solver
        if self._solving >= _LONGEST_CHAIN:
            raise AnalysisError(f"the analysis {name_of(analysis)} depends on others without end")
        self._solvers[analysis] = None
        self._solving += 1
        try:
            solver = self._solve(analysis)
        except RecursionError as cause:
            message = f"the analysis {name_of(analysis)} raised {describe(cause)}"
            raise AnalysisError(message) from cause
        finally:
            self._solving -= 1
            del self._solvers[analysis]
        self._solvers[analysis] = solver
        return solver

    def dispose(self) -> None:
        """Drops the solutions, so that their memory comes back without the cyclic collector."""
        for solver in self._solvers.values():
            if solver is not None:
                vars(solver.analysis).clear()
        self._solvers = {}

    def _solve(self, analysis: Any) -> Solver:
        if isinstance(analysis, type):
            own = analysis()
        else:
            own = object.__new__(type(analysis))
            vars(own).update(vars(analysis))
        _check_lattice(own)
        solver: Solver = own.solver_class(own, self)
        own.solver = solver
        solver.solve()
        return solver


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


class Step:
    """One link in the explanation of a fact: a value or an op, its fact, and how that came about.

    `depth` is the distance from the fact that was asked about. `op` gives the source position.
    """

    def __init__(
        self, depth: int, value: Value | None, op: Operation, fact: object, reason: str
    ) -> None:
        self.depth = depth
        self.value = value
        self.op = op
        self.fact = fact
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return Step, (self.depth, self.value, self.op, self.fact, self.reason)

    def __repr__(self) -> str:
        subject = "" if self.value is None else f"{self.value!r} is "
        return f"{self.op.position or '?'}: {subject}{self.fact!r}: {self.reason}"


class Solver(Engine):
    """An engine for one analysis on one program. `op` is the op that it is working on."""

    def __init__(self, analysis: Any, program: Program, ends: list[int]) -> None:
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
        self._returns: dict[FlowGraph, list[Node]] = {}

    def solve(self) -> None:
        guide = self.analysis.reachability
        if guide is not None and any(graph.conditional for graph in self.program.graphs):
            self.guide = self.program.solver(guide)
        super().solve()

    def start(self) -> None:
        self.analysis.prepare(self.program.graphs)

    def hook(self, name: str) -> Callable[..., Any] | None:
        """A method of the analysis, unless it is still the framework's default."""
        method = getattr(self.analysis, name)
        return None if getattr(method, "is_default", False) else method

    def facts_of(self, other: Any) -> Any:
        if other not in self._facts:
            kind = find_analysis(other) if isinstance(other, str) else other
            self._facts[other] = kind.facts_class([self.program.solver(kind)], None)
        return self._facts[other]

    def diagnose(self, op: Operation, facts: object) -> list[Diagnostic]:
        self.op = op
        try:
            found: list[object] = list(self.analysis.diagnose(op, facts) or ())
        except Exception as cause:
            raise self.error(f"raised {describe(cause)}") from cause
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

    def callee(self, op: Operation) -> Procedure | None:
        """The function into which an op's call is followed."""
        callee = self.program.targets.get(op) if self._enters_calls else None
        return None if callee is None or self.rules.match(op.shape).models_callee else callee

    def is_open(self, procedure: Procedure) -> bool:
        """Whether a function can be entered other than by the calls that are followed."""
        calls = procedure.calls
        return not procedure.closed or (bool(calls) and self.callee(calls[0][0]) is None)

    def delay(self, callee: Procedure) -> int:
        """Calls may close cycles through a shared callee, but each should have its say first."""
        return min(len(callee.calls) + WIDENING_DELAY, _LONGEST_DELAY)

    def exits(self, graph: FlowGraph) -> list[Node]:
        """The nodes from which a function may return, by a `Returns` or by an unknown op."""
        if graph not in self._returns:
            self._returns[graph] = [node for node in graph.nodes if leaves(node)]
        return self._returns[graph]

    def size(self) -> int:
        return sum([len(node.ops) + len(node.inputs) + 1 for node in self.program.nodes])

    def error(self, problem: str) -> AnalysisError:
        message = f"the analysis {self.name}, at '{self.op.name}', {problem}"
        return AnalysisError(message, self.op.position)


def copied_arguments(graph: FlowGraph) -> frozenset[int]:
    """The arguments of a function that are copies of what a call passes, and not those values."""
    function = behavior(graph.scope).function
    return frozenset(() if function is None else function.copied(graph.scope.shape))


def leaves(node: Node) -> bool:
    """Whether control may go back to the function's caller at the end of a node."""
    last = node.block.last
    if last is None or (node.last is not None and node.last is not last):
        return False
    if last.regions and node.last is last and not last.is_isolated:
        return False
    known = behavior(last)
    if node.block.parent_op is not node.graph.scope:
        return known.returns
    return known.halts is None and (not last.successors or known.branch is None)
