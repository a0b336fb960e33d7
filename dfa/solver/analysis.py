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
from dfa.solver.at_uses import AtUsesSolver
from dfa.solver.cache import AnalysisCache
from dfa.solver.dense import DenseBackwardSolver, DenseForwardSolver
from dfa.solver.explanations import Step
from dfa.solver.forward_causes import ExplainingForwardSolver
from dfa.solver.program import Solver
from dfa.solver.results import DenseFacts, Facts, SparseFacts
from dfa.solver.sparse_backward import SparseBackwardSolver

F = TypeVar("F")
R = TypeVar("R", bound=Facts[Any], covariant=True)
S = TypeVar("S", bound=Facts[Any])
Namer = Callable[[Value | Block], str]
"""A function that gives the printed name of a value or a block."""

M = TypeVar("M")


def _default(method: M) -> M:
    """Marks a method that the solver need not call until a subclass overrides it."""
    vars(method)["is_default"] = True
    return method


class Analysis(Generic[F, R]):
    """The base class of the four kinds of analysis.

    A subclass sets `lattice` and marks its transfer functions with `rule`. An op that has no rule
    gives top. For the soundness checks it also defines `holds`, which states what a fact means.
    """

    lattice: Lattice[F]
    summary = ""
    """A one-line description for `--help`. The default is the docstring's first line."""
    interprocedural = True
    """Whether facts flow through calls. If not, each function is solved alone."""
    contexts = 0
    """If above 0, a function is solved separately for up to this many distinct inputs."""
    summarises = False
    """If True, calls are ordinary ops, but `prepare` gets all the functions that they connect.

    Use it to compute your own function summaries. `solver.program.targets` has each call's callee.
    """
    reachability: type[SparseForward[Any]] | str | None = "constants"
    """The analysis that decides which edges are dead, or None to follow every edge."""
    monotone = True
    """Set it to False if a rule may not be monotone. Its results are then joined."""

    solver_class: type[Solver]
    facts_class: type[R]
    solver: Solver
    """The running solver. Functions that are solved together share it and `self`."""

    def run(
        self, root: Operation, *, interprocedural: bool = True, contexts: int | None = None
    ) -> R:
        """Solves the analysis on a verified op and all inside it, and returns the results."""
        return AnalysisCache().get(self, root, interprocedural=interprocedural, contexts=contexts)

    def prepare(self, graphs: list[FlowGraph]) -> None:
        """Hook: called before the functions with these graphs are solved."""

    def fact(self, value: Value) -> F:
        """In a sparse analysis, returns any value's current fact, which is bottom until reached.

        The rule or the hook that asked is run again if that fact changes. The answer is
        `unknown(value)` for a value outside the functions that are being solved, and for every
        value during `prepare`.
        """
        return self.solver.read(value)  # type: ignore[return-value]

    def call_sites(self) -> tuple[Operation, ...]:
        """In a rule, returns the last few calls that led to this context, innermost last.

        Put it in a fact to distinguish the objects that a shared function allocates for different
        callers. It is empty without contexts, for an unknown caller, and in a merged context.
        """
        return self.solver.calls.call_sites()

    def facts_of(self, other: type[Analysis[Any, S]] | str) -> S:
        """Returns the results of another analysis, given by class or name, on these functions."""
        return self.solver.facts_of(other)  # type: ignore[no-any-return]

    def diagnose(self, op: Operation, facts: Any) -> Iterable[Diagnostic] | None:
        """Hook: yields diagnostics for an op that may run. `facts` are the final results."""
        return None

    def show(self, fact: F, name: Namer) -> str:
        """Hook: returns a fact as text. `name` gives the printed name of a value or a block."""
        return _show(fact, name)

    def to_json(self, fact: F, name: Namer) -> object:
        """Hook: returns a fact as JSON data. `name` is as for `show`."""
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
    """The base class of analyses that have one fact for each SSA value."""

    facts_class: type[SparseFacts[F]] = SparseFacts
    per_element = False
    """Set it to say that a fact about a tensor or a vector holds for each element.

    Facts then flow without a rule through the ops that only move elements or pass them to a region.
    """

    @_default
    def unknown(self, value: Value) -> F:
        """Hook: returns the fact for a value of which nothing is known. The default is top.

        Define it if that fact depends on the value's type.
        """
        return self.lattice.top

    def present(self, fact: F, value: Value) -> Any:
        """Hook: converts a value's fact before `show` and `to_json`, if they need its type."""
        return fact


class SparseForward(Sparse[F]):
    """An analysis whose facts flow from operands to results, as in constant propagation.

    A rule has the form `rule(self, op, *operand_facts)`. It returns one fact for all results, a
    list with a fact for each result, or None for `unknown`.
    """

    solver_class: type[Solver] = ExplainingForwardSolver

    def only_at_uses(self) -> None:
        """Makes solving quicker, for a client that reads facts only at definitions and uses.

        A branch then does not refine a value whose one use is the test itself, so decide edges with
        `feasible`. There are no contexts and no `why`.
        """
        self.solver_class = AtUsesSolver

    def entry(self, argument: Value) -> F:
        """Hook: returns the fact for a function's argument when the caller is unknown."""
        return self.unknown(argument)

    @_default
    def induction(self, op: Operation, counter: Counter, variable: Value) -> F:
        """Hook: returns the fact for an induction variable. Read the bounds with `fact`."""
        return self.unknown(variable)

    @_default
    def selection(self, fact: F) -> F:
        """Hook: returns what an index, a mask or a size adds to the elements that it selects.

        It is used where `per_element` facts flow without a rule, and `fact` is that of the
        selecting operand. An analysis of values, such as ranges, adds nothing and returns bottom.
        An analysis of where values come from, such as taint, returns `fact`. That is the default if
        the analysis defines `holds_between`.
        """
        return fact if hasattr(self, "holds_between") else self.lattice.bottom

    def moved(self, fact: F, source: Value, target: Value) -> F:
        """Hook: returns the fact for `target` when it takes elements of `source`.

        `fact` is that of `source`. Define this if a `per_element` fact depends on the value's type
        or on the order of its elements.
        """
        return fact

    @_default
    def assume(self, fact: F, relation: Relation, other: F) -> F:
        """Hook: refines `fact`, of `relation.value`, on an edge where the relation holds.

        `other` is the fact of the relation's right side. Returning bottom means that the edge is
        never taken. If facts are `per_element`, the value may be a tensor of rank 0.
        """
        return fact

    @_default
    def feasible(self, edge: Edge) -> bool:
        """Hook: returns whether a conditional edge may be taken. Read operands with `fact`."""
        return True


class SparseBackward(Sparse[F]):
    """An analysis whose facts flow from results to operands, as in liveness.

    A rule has the form `rule(self, op, *result_facts)`. It returns what the op demands of its
    operands: one fact for all, a list with a fact for each, or None for `unknown`. A value's fact
    is the join of what all its uses demand.
    """

    solver_class = SparseBackwardSolver

    @_default
    def steering(self, op: Operation, operand: Value) -> F:
        """Hook: returns the demand on a control operand, such as a condition or a bound.

        These are the operands of a branch or a region op that it does not forward along an edge.
        """
        return self.unknown(operand)

    def exit(self, operand: Value) -> F:
        """Hook: returns what an unknown caller demands of a returned value."""
        return self.unknown(operand)


class Dense(Analysis[F, DenseFacts[F]]):
    """The base class of analyses that have one fact at each program point.

    A rule has the form `rule(self, op, fact)`, and returns the fact on the other side of the op.
    Branches, returns and sequential region ops need no rule.
    """

    facts_class: type[DenseFacts[F]] = DenseFacts
    gen_kill = False
    """Set it if every rule adds and removes items that do not depend on the incoming fact.

    Such rules are monotone, so the solver does not keep their results to check that, which saves
    most of its memory.
    """

    def boundary(self, graph: FlowGraph) -> F:
        """Hook: returns the fact at a function's entry (forward) or exit (backward).

        It is used when the caller is unknown.
        """
        return self.lattice.top

    @_default
    def along(self, edge: Edge, fact: F) -> F:
        """Hook: returns the fact after crossing an edge. By default a `foreign` edge gives top."""
        return self.lattice.top if edge.foreign else fact

    def explain(self, place: Operation | Value) -> list[Step] | None:
        """Hook: returns a custom answer for `why`, or None to derive one from the solution."""
        return None

    @_default
    def relevant(self, node: Node) -> list[Operation]:
        """Hook: returns the ops of a node that can change a fact, in order. Fewer are faster."""
        return node.ops


class DenseForward(Dense[F]):
    """A dense analysis in which a rule takes the fact before an op and returns the one after."""

    solver_class = DenseForwardSolver


class DenseBackward(Dense[F]):
    """A dense analysis in which a rule takes the fact after an op and returns the one before."""

    solver_class = DenseBackwardSolver
