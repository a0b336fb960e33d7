"""Calling contexts: a function is solved once for each distinct input that its callers give it.

See Padhye and Khedker, "Interprocedural data flow analysis in Soot using value contexts". Each
context has a solver of its own, for its one function. A call whose inputs rise moves to the context
for the new inputs, or raises its present one if no other call shares that. Past the limits, calls
share one merged context for each function, which is widened, so recursion ends.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final

from dfa.graph.callees import Callees, Functions, pointer_of
from dfa.graph.calls import Procedure, is_indirect
from dfa.graph.flow import FlowGraph
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import Operation, Value
from dfa.ir.symbols import symbol_name
from dfa.solver.calls import NO_SITES, CallSites, Context, Key, Site
from dfa.solver.program import Solver

SPARE_OPS: Final = 20_000
"""All contexts but each function's first have at most this many ops, plus half the program's."""
LONGEST_CHAIN: Final = 4
"""How many call sites `Analysis.call_sites` returns at most."""
_PLAIN: Final[Key] = ((), (), ())
_DELAY: Final = 8


class ContextTable:
    """The contexts of one analysis, and the order of work on them.

    `whole` is the solver that stands for all of them. `others` are the tables of the analyses that
    this one reads, and the functions in `by_site` have a context for each chain of call sites.
    """

    def __init__(
        self, whole: Solver, limit: int, others: list[ContextTable], by_site: set[Procedure]
    ) -> None:
        self.whole = whole
        self.limit = limit
        self.others = others
        self.by_site = by_site
        self.asked: set[Procedure] = set()
        """The functions in which a rule asked for the call sites."""
        self.contexts: dict[FlowGraph, list[Context]] = {}
        self.callees: Callees | None = whole.program.callees()
        self.imports: dict[Value, list[Context]] = {}
        """The contexts that read a value of another function."""
        self.abandoned = False
        self._spare = SPARE_OPS + whole.size() // 2
        self._queue: list[tuple[int, int]] = []
        self._queued: dict[Context, None] = {}
        self._tickets: dict[int, Context] = {}
        self._count = 0
        self._running: Context | None = None

    def of(self, graph: FlowGraph) -> list[Context]:
        return self.contexts.get(graph, [])

    def solve(self) -> None:
        for procedure in self.whole.program.procedures.values():
            if self.whole.is_open(procedure):
                opened = [other.open_context(procedure.graph) for other in self.others]
                context = self._make(procedure, _key(opened, [], ()), True, False)
                context.solver.activate()
                context.inputs = context.solver.unknown_inputs(context)
                context.solver.enter(context, context.inputs)
        while self._queue and not self.abandoned:
            context = self._running = self._tickets.pop(heappop(self._queue)[1])
            del self._queued[context]
            solver = context.solver
            if context.key is not None:
                solver.activate()
                solver.paused = False
                solver.run()
                self._running = None
                if solver.paused:
                    self.touch(context)
            self._running = None
            if not self._queue:
                self._refresh_imports()

    def _rank(self, context: Context) -> int:
        base = self.whole.program.bases[context.graph]
        return -base if context.solver.callers_first else base

    def touch(self, context: Context) -> None:
        running = self._running
        if context is running or context.solver.falling:
            return
        if context not in self._queued:
            self._count += 1
            self._queued[context] = None
            self._tickets[self._count] = context
            heappush(self._queue, (self._rank(context), self._count))
        if running is not None and self._rank(context) < self._rank(running):
            running.solver.paused = True

    def _refresh_imports(self) -> None:
        for value, readers in self.imports.items():
            fact = self.whole.fact(value)
            for reader in readers:
                if reader.solver.imported(value, fact):
                    self.touch(reader)

    def _make(self, procedure: Procedure, key: Key, is_open: bool, merged: bool) -> Context:
        whole, graph = self.whole, procedure.graph
        if graph in self.contexts:
            self._spare -= procedure.size
        solver: Solver = whole.analysis.solver_class(whole.analysis, whole.program.alone(graph))
        context = Context(procedure, solver, is_open, merged)
        context.key = key
        context.delay = context.delay if merged else _DELAY
        solver.calls, solver.whole = ContextCallSites(self, context), whole
        solver.guide = whole.guide
        for other, companion in zip(self.others, key[0], strict=False):
            if other.whole is whole.guide and companion is not None:
                solver.guide = companion.solver
        self.contexts.setdefault(graph, []).append(context)
        caller: Solver = whole.analysis.solver
        solver.activate()
        solver.start()
        caller.activate()
        self.touch(context)
        return context

    def link(self, site: Site, inputs: list[object]) -> None:
        """Gives a call a context that covers these inputs."""
        old = site.callee
        new = old if old is not None and old.merged else self._choose(site, inputs)
        if new is not old:
            site.callee, new.sites[site] = new, None
            if old is not None:
                self._unlink(site, old)
        new.inputs = inputs
        new.solver.enter(new, inputs)
        self.touch(new)

    def _choose(self, site: Site, inputs: list[object]) -> Context:
        """Prefers a context with equal inputs, then the call's own, a new one, the merged one."""
        target, old = site.target, site.callee
        own = site.key = site.key or self._key_of(site)
        exact = [each for each in self.of(target.graph) if not each.merged]
        affordable = self._spare >= (target.size if target.graph in self.contexts else 0)
        for key in [own] if own == _PLAIN else [own, _PLAIN]:
            for context in exact:
                if context.key == key and context.inputs == inputs:
                    return context
            if old is not None and old.key == key and len(old.sites) == 1 and not old.is_open:
                return old
            alike = [c for c in exact if not c.is_open and (c.key == _PLAIN) == (key == _PLAIN)]
            if affordable and len(alike) < self.limit:
                return self._make(target, key, False, False)
        for context in self.of(target.graph):
            if context.merged:
                return context
        return self._make(target, _PLAIN, False, True)

    def _unlink(self, site: Site, context: Context) -> None:
        """A context that has lost its last call is dropped, and no longer counts to the limit."""
        pending = [(site, context)]
        while pending:
            site, context = pending.pop()
            del context.sites[site]
            if not (context.sites or context.is_open or context.merged):
                self.contexts[context.graph].remove(context)
                context.key = None
                context.solver.paused = True
                for sites in context.solver.calls.known.values():
                    pending += [(each, each.callee) for each in sites if each.callee is not None]

    def _key_of(self, site: Site) -> Key:
        caller, callees = site.caller, self.callees
        companions = [other.callee_of(site, self.companion(caller, other)) for other in self.others]
        bound: list[object] = []
        if callees is not None and not is_indirect(site.op):
            for argument in callees.steering.get(site.target, []):
                passed = site.op.operands[site.first + argument.index]
                found = callees.addresses(passed, self.given(caller))
                bound.append(None if found == callees.addresses(argument, {}) else found)
        chain = (*(caller.key or _PLAIN)[2], site.op) if site.target in self.by_site else ()
        return _key(companions, bound, chain[-LONGEST_CHAIN:])

    def given(self, context: Context) -> dict[Value, Functions | None]:
        """The functions that a context's arguments point to, where its callers narrow those."""
        bound = (context.key or _PLAIN)[1]
        arguments = [] if self.callees is None else self.callees.steering.get(context.procedure, [])
        pairs = zip(arguments, bound, strict=False)
        return {argument: found for argument, found in pairs if isinstance(found, frozenset)}

    def companion(self, context: Context, other: ContextTable) -> Context | None:
        """The context of another analysis that covers this one's runs, or None for all of them."""
        companions = (context.key or _PLAIN)[0]
        return companions[self.others.index(other)] if companions and other in self.others else None

    def open_context(self, graph: FlowGraph) -> Context | None:
        own = self.of(graph)
        return own[0] if len(own) > 1 and own[0].is_open else None

    def callee_of(self, foreign: Site, caller: Context | None) -> Context | None:
        """This table's context for another's call, if that says more than all of them do."""
        if len(self.of(foreign.target.graph)) < 2:
            return None
        found: set[Context | None] = set()
        for each in self.of(foreign.caller.graph) if caller is None else [caller]:
            if each.solver.runs(foreign.op):
                sites = each.solver.calls.known.get(foreign.op, NO_SITES)
                found.update([s.callee for s in sites if s.target is foreign.target] or [None])
        return found.pop() if len(found) == 1 else None

    def prune(self) -> None:
        """Keeps the contexts that a chain of calls which may run leads to."""
        everything = [context for own in self.contexts.values() for context in own]
        live = [context for context in everything if context.is_open]
        for context in everything:
            context.sites, context.via = {}, None
        for context in live:
            for op, sites in context.solver.calls.known.items():
                for site in sites if context.solver.runs(op) else NO_SITES:
                    if site.callee is not None:
                        site.callee.sites[site] = None
                        if site.callee.via is None and not site.callee.is_open:
                            site.callee.via = site
                            live.append(site.callee)
        self.contexts = {}
        for context in live:
            self.contexts.setdefault(context.graph, []).append(context)


def _key(
    companions: list[Context | None], bound: list[object], chain: tuple[Operation, ...]
) -> Key:
    return (
        tuple(companions) if any(each is not None for each in companions) else (),
        tuple(bound) if any(each is not None for each in bound) else (),
        chain,
    )


class ContextCallSites(CallSites):
    """The calls of the solver of one context."""

    def __init__(self, table: ContextTable, context: Context) -> None:
        super().__init__()
        self.solver = context.solver
        self.table = table
        self.context = context
        self.contexts = {context.graph: context}
        self.awaits = self.connected = True

    def sites(self, op: Operation) -> list[Site]:
        if op not in self.known:
            first = behavior(op).arguments.start
            first += is_indirect(op) and pointer_of(op) == first
            self.known[op] = [Site(op, self.context, each, first) for each in self._targets(op)]
        return self.known[op]

    def _targets(self, op: Operation) -> list[Procedure]:
        table, solver = self.table, self.solver
        if is_indirect(op) and table.callees is not None:
            targets = table.callees.targets(op, table.given(self.context))
            modelled = [
                each for each in targets if f"@{symbol_name(each.op)}" in solver.rules.rules
            ]
            return [] if modelled else targets
        target = table.whole.program.targets.get(op)
        return [target] if target is not None and solver.follows(op) else []

    def call(self, site: Site, inputs: list[object]) -> None:
        old, solver = site.inputs, self.solver
        if solver.falling:
            site.inputs = inputs
            if site.callee is not None:
                site.callee.solver.reenter(site.callee)
        elif self.context.key is not None:
            new = site.inputs = solver.join_each(old, inputs)
            if old is None or new != old:
                self.table.link(site, new)

    def outputs(self, site: Site) -> list[object] | None:
        """They never fall while facts rise, though the call may move to an unsolved context."""
        returned = None if site.callee is None else site.callee.returned
        if returned is not None:
            falling = self.solver.falling
            site.outputs = returned if falling else self.solver.join_each(site.outputs, returned)
        return site.outputs

    def touch(self, context: Context) -> None:
        self.table.touch(context)

    def reenters(self, site: Site) -> bool:
        callees = self.table.callees
        if callees is None:
            return super().reenters(site)
        return callees.groups[site.target] == callees.groups[site.caller.procedure] >= 0

    def elsewhere(self, value: Value) -> object:
        whole = self.table.whole
        if not whole.program.covers(value.block):
            return None
        self.table.imports.setdefault(value, []).append(self.context)
        return whole.fact(value)

    def call_sites(self) -> tuple[Operation, ...]:
        self.table.asked.add(self.context.procedure)
        return (self.context.key or _PLAIN)[2]
