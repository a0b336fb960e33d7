"""How facts cross calls, for all four front ends. Here each function has one context.

A front end asks for the `sites` of a call, hands each site its inputs with `call`, and reports what
a function gives back with `hand_back`. In return it is told to `enter` a context, and to `wake` a
site whose callee has news. `dfa.solver.contexts` has the policy that tells callers apart.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from dfa.graph.calls import Procedure
from dfa.graph.flow import FlowGraph
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import Operation, Value
from dfa.solver.engine import WIDENING_DELAY

if TYPE_CHECKING:
    from dfa.solver.program import Solver

_LONGEST_DELAY: Final = 16


class Context:
    """A calling context: one function, as it is solved for some of its callers.

    It `is_open` if it stands for callers that the analysis does not see. It is `merged` if it
    accepts any input, so that its facts are joined over callers that may differ.
    """

    def __init__(self, procedure: Procedure, solver: Solver, is_open: bool, merged: bool) -> None:
        self.procedure = procedure
        self.graph = procedure.graph
        self.solver = solver
        self.is_open = is_open
        self.merged = merged
        self.sites: dict[Site, None] = {}
        self.returned: list[object] | None = None
        """The facts that the function returns to its callers."""
        self.delay = min(len(procedure.calls) + WIDENING_DELAY, _LONGEST_DELAY)
        """Internal: how often a fact may rise before it is widened, at least once for each call."""
        self.via: Site | None = None
        """Internal: the last call of `chain`."""
        self.inputs: list[object] = []
        self.key: Key | None = None

    @property
    def function(self) -> Operation:
        """The function's op."""
        return self.procedure.op

    @property
    def callers(self) -> list[Operation]:
        """The call ops that enter this context."""
        return list(dict.fromkeys([site.op for site in self.sites]))

    @property
    def chain(self) -> list[Operation]:
        """A shortest chain of call ops that leads to this context, outermost first."""
        calls: list[Operation] = []
        site = self.via
        while site is not None:
            calls.append(site.op)
            site = site.caller.via
        return calls[::-1]


Key = tuple[tuple[Context | None, ...], tuple[object, ...], tuple[Operation, ...]]
"""What tells contexts apart besides their inputs: the contexts of the analyses that this one reads,
the functions that its arguments point to, and the call sites, if a rule asks for those."""


class Site:
    """A call in one context, with one function that it may run. Arguments start at `first`."""

    __slots__ = ("callee", "caller", "first", "inputs", "key", "op", "outputs", "target")

    def __init__(self, op: Operation, caller: Context, target: Procedure, first: int) -> None:
        self.op = op
        self.caller = caller
        self.target = target
        self.first = first
        self.callee: Context | None = None
        self.inputs: list[object] | None = None
        self.outputs: list[object] | None = None
        self.key: Key | None = None


NO_SITES: Final[list[Site]] = []


class CallSites:
    """The calls of one solver. If it `awaits`, the code after any call waits for a return."""

    def __init__(self) -> None:
        self.contexts: dict[FlowGraph, Context] = {}
        self.known: dict[Operation, list[Site]] = {}
        self.awaits = False
        self.connected = False
        """Whether any call can lead into or out of its functions."""

    def connect(self, solver: Solver) -> None:
        self.contexts = {
            graph: Context(procedure, solver, solver.is_open(procedure), True)
            for graph, procedure in solver.program.procedures.items()
        }
        for context in self.contexts.values():
            for op, caller in context.procedure.calls:
                if solver.follows(op):
                    first = behavior(op).arguments.start
                    site = Site(op, self.contexts[caller.graph], context.procedure, first)
                    site.callee, context.sites[site], self.known[op] = context, None, [site]
        self.connected = len(self.contexts) > 1 or bool(self.known)

    def sites(self, op: Operation) -> list[Site]:
        """One for each function that a call may run, or none if the call is not followed."""
        return self.known.get(op, NO_SITES)

    def call(self, site: Site, inputs: list[object]) -> None:
        assert site.callee is not None
        site.callee.solver.enter(site.callee, inputs)

    def outputs(self, site: Site) -> list[object] | None:
        """What the callee has handed back, or None if it has not yet."""
        return None if site.callee is None else site.callee.returned

    def hand_back(self, context: Context, facts: list[object]) -> None:
        context.returned = facts
        for site in context.sites:
            if facts or self.awaits:
                site.caller.solver.wake(site)
                self.touch(site.caller)

    def rise(self, context: Context, facts: list[object], delay: int) -> None:
        """Joins these facts into what a context hands back."""
        old = context.returned
        if old is not None:
            solver, delay = context.solver, delay + context.delay
            facts = [
                solver.rise((context, at), old[at], new, delay) for at, new in enumerate(facts)
            ]
            if all(fact is old[at] for at, fact in enumerate(facts)):
                return
        self.hand_back(context, facts)

    def touch(self, context: Context) -> None:
        """Notes that a context's solver may have been given work."""

    def reenters(self, site: Site) -> bool:
        """Whether the callee may run the caller's function again."""
        return site.target.recursive and site.target.group == site.caller.procedure.group

    def elsewhere(self, value: Value) -> object:
        """The fact of a value that this solver does not cover, or None if it is not known."""
        return None

    def call_sites(self) -> tuple[Operation, ...]:
        return ()
