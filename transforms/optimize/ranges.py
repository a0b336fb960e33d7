"""Ranges across calls, by summaries.

Widening makes a joint solution depend on the order of the work. Here each function is solved alone,
first knowing nothing of the others, and then again if their facts tell it something. Each round's
facts are sound, since those of the round before are.
"""

from __future__ import annotations

from typing import Any

from dfa.analyses.integers import tracked_width
from dfa.graph import CallGraph, FlowGraph, Procedure, ScopeCalls
from dfa.interfaces import behavior, returns_from, shape_behavior
from dfa.ir import Operation, Use
from dfa.passes import PassContext
from dfa.solver import SparseFacts
from dfa.transforms.optimize.ports import FunctionRanges, Port, Ports
from dfa.transforms.remove_unused_functions import erase_unused


def solve_ranges(
    root: Operation, context: PassContext, refinements: int, of_results: bool
) -> dict[Operation, SparseFacts[Any]]:
    """Erases the unused functions, whose calls would count, and solves each scope that is left
    and has a use for ranges. The facts of arguments cross calls, and so may those `of_results`."""
    calls, analyses = context.call_graph(root), context.analyses
    erase_unused(calls, context.rewriter)
    known: Ports = {}
    analysis = FunctionRanges(calls, known)
    facts: dict[Operation, SparseFacts[Any]] = {}

    def solved(scope: Operation) -> SparseFacts[Any]:
        if scope not in facts:
            facts[scope] = analyses.local(analysis, scope)
        return facts[scope]

    def summarise(scope: Operation) -> Ports:
        procedure = Procedure(analyses.graph(scope))
        given = _passed(procedure, calls) + (_returned(procedure) if of_results else [])
        given = [each for each in given if tracked_width(each[1].value.type)]
        return _summary(given, solved(scope), analysis) if given else {}

    for _ in range(refinements):
        joined: Ports = {}
        for summary in context.gather(root, summarise).values():
            for port, fact in summary.items():
                _add(joined, port, fact, analysis)
        news = {
            port: fact
            for port, fact in joined.items()
            if fact is not None and fact is not analysis.lattice.bottom and fact != known.get(port)
        }
        if not news:
            break
        known = {**known, **news}
        analysis = FunctionRanges(calls, known)
        for scope in list(facts):
            if any(port in news for port in _ports_read(calls.scopes[scope], calls)):
                del facts[scope]
    return {op: solved(op) for op in context.scopes(root) if _handles_integers(analyses.graph(op))}


def _handles_integers(graph: FlowGraph) -> bool:
    """Whether it does anything with an integer but to load it, store it or address by it."""
    for shape in graph.derived(ScopeCalls).shapes:
        known = shape_behavior(shape)
        on_memory = known.call is None and (known.kind or known.allocation is not None)
        if not on_memory and any(tracked_width(type) for type in shape.operand_types):
            return True
    return False


def _add(ports: Ports, port: Port, fact: Any, analysis: FunctionRanges) -> None:
    """None stands for any value."""
    old = ports.get(port, analysis.lattice.bottom)
    ports[port] = None if old is None or fact is None else analysis.lattice.join(old, fact)


def _summary(
    given: list[tuple[Port, Use]], facts: SparseFacts[Any], analysis: FunctionRanges
) -> Ports:
    ports: Ports = {}
    for port, use in given:
        if facts.reachable(use.op):
            fact = facts.at_use(use.op, use.index)
            _add(ports, port, None if fact == analysis.unknown(use.value) else fact, analysis)
    return ports


def _passed(procedure: Procedure, calls: CallGraph) -> list[tuple[Port, Use]]:
    """What it passes to closed functions."""
    found: list[tuple[Port, Use]] = []
    references = procedure.graph.derived(ScopeCalls)
    for op in references.calls + references.stray_calls:
        callee = calls.targets.get(op)
        if callee is not None and callee.closed:
            for at in range(len(callee.graph.entries[0].inputs)):
                found.append(((callee.op, True, at), op.uses[behavior(op).arguments[at]]))
    return found


def _returned(procedure: Procedure) -> list[tuple[Port, Use]]:
    """What it returns, or nothing if it may be left in another way."""
    found: list[tuple[Port, Use]] = []
    for op in [node.block.last for node in procedure.exits]:
        if op is None or not returns_from(op, procedure.op):
            return []
        found += [((procedure.op, False, use.index), use) for use in op.uses]
    return found


def _ports_read(procedure: Procedure, calls: CallGraph) -> list[Port]:
    graph = procedure.graph
    inputs = [each for entry in graph.entries for each in entry.inputs]
    ports = [(procedure.op, True, each.index) for each in inputs if each.first_use is not None]
    for op in graph.derived(ScopeCalls).calls:
        if op in calls.targets:
            callee = calls.targets[op].op
            ports += [(callee, False, each.index) for each in op.results if each.first_use]
    return ports
