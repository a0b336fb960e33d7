"""What a check is given: each function, with the services that answer questions about it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeVar, cast

from dfa.analyses.integers import RangesAndBits
from dfa.analyses.memory import Calls, FunctionMemory, summarise
from dfa.analyses.relations import Formula, Prover
from dfa.analyses.safety.stack import StackLifetimes
from dfa.graph import Edge, Node, Procedure
from dfa.interfaces import behavior, returns_from
from dfa.ir import Operation, Value
from dfa.solver import AnalysisCache, SparseFacts

T = TypeVar("T")
DEEPEST_CALL: Final = 4
"""How many calls away a question about an argument is still asked."""
_NEAREST_GUARDS: Final = 8
Notes = list[tuple[Operation, str]]
"""The path to a finding, as the notes of a `Diagnostic`."""


class AnalyzedProgram:
    """The module that is being checked, with the analyses that all checks share.

    If `unproved` is set, a check should also warn about what it cannot prove to be safe.
    """

    def __init__(self, module: Operation, unproved: bool = False) -> None:
        self.module = module
        self.unproved = unproved
        self.analyses = AnalysisCache()
        self.call_graph = self.analyses.call_graph(module)
        self.calls: Calls = summarise(self.call_graph.targets, self.analyses.symbols)
        self.functions = {
            op: AnalyzedFunction(self, each) for op, each in self.call_graph.scopes.items()
        }
        """Each `AnalyzedFunction`, by its op. Any other isolated op with a body counts as one."""
        self._derived: dict[object, object] = {}

    def callee(self, call: Operation) -> AnalyzedFunction | None:
        """Returns the function that an op calls, if its body is here and cannot be replaced."""
        target = self.call_graph.targets.get(call)
        callee = None if target is None else self.functions[target.op]
        return callee if callee is not None and callee.can_be_followed else None

    def reset(self) -> None:
        """Makes later answers independent of the queries so far.

        A prover numbers its symbols as it meets them, and near the limit of its effort their order
        can decide an answer.
        """
        self._derived = {}
        for function in self.functions.values():
            function.reset()

    def derived(self, make: Callable[[AnalyzedProgram], T]) -> T:
        """Returns `make(self)`, computed once and shared by all checks."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])


class AnalyzedFunction:
    """What a check is called with: one function and its analyses, each solved on first use."""

    def __init__(self, program: AnalyzedProgram, procedure: Procedure) -> None:
        self.program = program
        self.op = procedure.op
        self.graph = procedure.graph
        self.size = procedure.size
        self.is_closed = procedure.closed
        """Whether it has no calls but its `callers`."""
        ends = [block.last for region in self.op.regions for block in region.blocks]
        self.can_be_followed = bool(self.graph.entries) and all(
            returns_from(end, self.op) for end in ends if end is not None and behavior(end).returns
        )
        self._procedure = procedure
        self._ranges: SparseFacts[Any] | None = None
        self._memory: FunctionMemory | None = None
        self._prover: Prover | None = None
        self._stack: StackLifetimes | None = None
        self._ops: list[Operation] | None = None
        self._derived: dict[object, object] = {}

    @property
    def ranges(self) -> SparseFacts[Any]:
        """The function's results of `RangesAndBits`."""
        if self._ranges is None:
            self._ranges = self.program.analyses.local(RangesAndBits, self.op)
        return self._ranges

    @property
    def memory(self) -> FunctionMemory:
        """The function's alias and mod/ref queries."""
        if self._memory is None:
            self._memory = FunctionMemory(self.graph, self.program.calls)
        return self._memory

    @property
    def prover(self) -> Prover:
        """The prover of linear relations between the function's integers."""
        if self._prover is None:
            self._prover = Prover(self.graph, self.ranges)
        return self._prover

    @property
    def stack(self) -> StackLifetimes:
        """The lifetimes of the function's stack objects."""
        if self._stack is None:
            self._stack = StackLifetimes(self.graph, self.program.analyses)
        return self._stack

    @property
    def ops(self) -> list[Operation]:
        """The ops that a path from the entry leads to, in the order of the graph."""
        if self._ops is None:
            self._ops = [op for node in self.graph.nodes[: self.graph.reachable] for op in node.ops]
        return self._ops

    @property
    def callers(self) -> list[tuple[Operation, AnalyzedFunction]]:
        """Each direct call of this function, with the function that contains the call."""
        return [(call, self.program.functions[each.op]) for call, each in self._procedure.calls]

    @property
    def exits(self) -> list[Node]:
        """The nodes from which it may return."""
        return self._procedure.exits

    def runs(self, op: Operation) -> bool:
        """Returns False if the op is known never to run."""
        return self.graph.node_of(op).index < self.graph.reachable and self.ranges.reachable(op)

    def may_hold(self, formula: Formula, op: Operation) -> bool:
        """Returns False if it is proved that the formula never holds when the op runs."""
        return self.runs(op) and self.prover.is_possible(formula, op)

    def reset(self) -> None:
        """Drops the prover, and everything that `derived` has cached."""
        self._prover = None
        self._derived = {}

    def derived(self, make: Callable[[AnalyzedFunction], T]) -> T:
        """Returns `make(self)`, computed once and shared by all checks."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])


def passed(call: Operation, argument: Value) -> Value | None:
    """The operand that a call gives for an argument of its callee."""
    positions = behavior(call).arguments
    return call.operands[positions[argument.index]] if argument.index < len(positions) else None


def nearest_guards(function: AnalyzedFunction, node: Node) -> list[Edge]:
    """The last few edges with a condition that every path to a node takes, latest first."""
    paths, found = function.prover.theory(node).paths, list[Edge]()
    edge = paths.guard(node)
    while edge is not None and edge.source.border is node.border and len(found) < _NEAREST_GUARDS:
        found.append(edge)
        edge = paths.guard(edge.source)
    return found
