"""The four kinds of analysis that users subclass. This module is never compiled, so that a
subclass can set any of these attributes in its body."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.graph.implied import Relation
from dfa.interfaces.conditions import Counter
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import Block, Operation, Value
from dfa.lattices.lattice import Lattice
from dfa.solver.cache import AnalysisCache
from dfa.solver.dense import DenseBackwardSolver, DenseForwardSolver
from dfa.solver.forward_causes import ExplainingForwardSolver
from dfa.solver.program import Solver, Step
from dfa.solver.results import DenseFacts, Facts, SparseFacts
from dfa.solver.sparse_backward import SparseBackwardSolver

F = TypeVar("F")
R = TypeVar("R", bound=Facts[Any], covariant=True)
S = TypeVar("S", bound=Facts[Any])
Namer = Callable[[Value | Block], str]

M = TypeVar("M")


def _default(method: M) -> M:
    """Marks a method that the solver need not call until a subclass overrides it."""
    vars(method)["is_default"] = True
    return method


class Analysis(Generic[F, R]):
    """Give a `lattice` and methods marked with `rule`. An op without a rule gives top.

    For the soundness checks, give `holds` too: it states what a fact means.
    """

    lattice: Lattice[F]
    summary = ""
    """A line for `--help`. The default is the first line of the docstring."""
    interprocedural = True
    """Whether calls are followed. If not, each function is always solved alone."""
    contexts = 0
    """If it is above 0, a function is solved apart for up to this many distinct inputs."""
    summarises = False
    """If True, the functions that calls connect are prepared together, but each call is an ordinary
    op. `solver.program.targets` has the callees, for the analysis to summarise."""
    reachability: type[SparseForward[Any]] | str | None = "constants"
    """The analysis whose dead edges this one skips, or None to follow every edge."""
    monotone = True
    """If False, a rule may give a lower fact for higher inputs, and its results are joined."""

    solver_class: type[Solver]
    facts_class: type[R]
    solver: Solver
    """Functions that are solved together share one copy of the analysis, and this solver."""

    def run(
        self, root: Operation, *, interprocedural: bool = True, contexts: int | None = None
    ) -> R:
        """Solves the analysis on a verified op and on everything inside it."""
        return AnalysisCache().get(self, root, interprocedural=interprocedural, contexts=contexts)

    def prepare(self, graphs: list[FlowGraph]) -> None:
        """Called before these functions are solved."""

    def fact(self, value: Value) -> F:
        """In a sparse analysis, any value's fact so far, which is bottom until it is reached.

        The rule or the hook that asks runs again if that changes. A value outside the functions
        that are being solved is `unknown`, and so is every value in `prepare`.
        """
        return self.solver.read(value)  # type: ignore[return-value]

    def call_sites(self) -> tuple[Operation, ...]:
        """In a rule, the last few calls that led to the running context, the innermost last.

        Put it in a fact to tell apart the objects that a shared function makes. It is empty
        without contexts, for a caller that is not known, and in a merged context.
        """
        return self.solver.calls.call_sites()

    def facts_of(self, other: type[Analysis[Any, S]] | str) -> S:
        """The results of another analysis, by its class or its name, on the same functions."""
        return self.solver.facts_of(other)  # type: ignore[no-any-return]

    def diagnose(self, op: Operation, facts: Any) -> Iterable[Diagnostic] | None:
        """Yields what is to be reported about an op that may run. `facts` are the final results."""
        return None

    def show(self, fact: F, name: Namer) -> str:
        """A fact as text. `name` gives the printed name of a value or a block."""
        return _show(fact, name)

    def to_json(self, fact: F, name: Namer) -> object:
        if isinstance(fact, frozenset):
            return sorted(_show(item, name) for item in fact)
        return fact if isinstance(fact, (bool, int, str)) else self.show(fact, name)


def _show(fact: object, name: Namer) -> str:
    if isinstance(fact, (Value, Block)):
        return name(fact)
    if isinstance(fact, frozenset):
        return "{" + ", ".join(sorted(_show(item, name) for item in fact)) + "}"
    return str(fact)


class Sparse(Analysis[F, SparseFacts[F]]):
    """One fact for each value."""

    facts_class: type[SparseFacts[F]] = SparseFacts
    per_element = False
    """Whether a fact of a tensor or a vector holds of each of its elements. Facts then flow through
    the ops that only move elements or pass them to a region, unless a rule says otherwise."""

    @_default
    def unknown(self, value: Value) -> F:
        """The fact for a value of which nothing is known. It is top, but may depend on the type."""
        return self.lattice.top

    def present(self, fact: F, value: Value) -> Any:
        """What `show` and `to_json` get for a value's fact, where that needs the value's type."""
        return fact


class SparseForward(Sparse[F]):
    """A rule is `rule(self, op, *operand_facts)`.

    It returns the fact of every result, or a list with one for each, or None for `unknown`.
    """

    solver_class = ExplainingForwardSolver

    def entry(self, argument: Value) -> F:
        """The fact for a function's argument when its caller is not known."""
        return self.unknown(argument)

    @_default
    def induction(self, op: Operation, counter: Counter, variable: Value) -> F:
        """The fact for a loop's induction variable. Read the bounds with `fact`."""
        return self.unknown(variable)

    @_default
    def selection(self, fact: F) -> F:
        """What an index, a mask or a size with this fact adds to the elements that it selects.

        It is asked where `per_element` facts flow without a rule. A fact about values gains
        nothing. One about where values come from, such as taint, returns `fact`, which is the
        default for an analysis that states its meaning in `holds_between`.
        """
        return fact if hasattr(self, "holds_between") else self.lattice.bottom

    def moved(self, fact: F, source: Value, target: Value) -> F:
        """The fact for `target` where it takes elements of `source`, which has this fact.

        Define it if a `per_element` fact depends on its value's type, or on the order of elements.
        """
        return fact

    @_default
    def assume(self, fact: F, relation: Relation, other: F) -> F:
        """The fact for `relation.value` where the relation holds; `other` is its right side's.

        Define it to have facts refined under branches. Bottom means that the edge is never taken.
        If facts are `per_element`, the value may be a tensor of rank 0.
        """
        return fact

    @_default
    def feasible(self, edge: Edge) -> bool:
        """Whether an edge that has a condition may be taken. Read the operands with `fact`."""
        return True


class SparseBackward(Sparse[F]):
    """A rule is `rule(self, op, *result_facts)`.

    It returns what the op demands of every operand, or a list with one fact for each, or None for
    `unknown`. A value's fact is the join of what its uses demand.
    """

    solver_class = SparseBackwardSolver

    @_default
    def steering(self, op: Operation, operand: Value) -> F:
        """What a branch or a region op demands of an operand that it does not forward."""
        return self.unknown(operand)

    def exit(self, operand: Value) -> F:
        """What a caller that is not known demands of a returned value."""
        return self.unknown(operand)


class Dense(Analysis[F, DenseFacts[F]]):
    """One fact for each point between ops. A rule is `rule(self, op, fact)`, and returns the fact
    on the op's other side. Branches, returns and sequential region ops need no rule."""

    facts_class: type[DenseFacts[F]] = DenseFacts
    gen_kill = False
    """Whether each rule adds and removes items that do not depend on the fact. Such a rule is
    monotone, so the solver need not keep its results to check them, which saves most memory."""

    def boundary(self, graph: FlowGraph) -> F:
        """The fact where a function starts (forward) or ends (backward), for an unknown caller."""
        return self.lattice.top

    @_default
    def along(self, edge: Edge, fact: F) -> F:
        """The fact on an edge's far side. Nothing crosses into or out of a foreign region."""
        return self.lattice.top if edge.foreign else fact

    def explain(self, place: Operation | Value) -> list[Step] | None:
        """An answer for `why`, in place of the one that is read off the solution."""
        return None

    @_default
    def relevant(self, node: Node) -> list[Operation]:
        """The ops of a node that can change a fact, in order. Listing fewer is faster."""
        return node.ops


class DenseForward(Dense[F]):
    solver_class = DenseForwardSolver


class DenseBackward(Dense[F]):
    solver_class = DenseBackwardSolver
