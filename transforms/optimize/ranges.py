"""Ranges across calls, by summaries.

Widening makes a joint solution depend on the order of the work. Here each function is solved alone,
first knowing nothing of the others, and then again if their facts tell it something. Each round's
facts are sound, since those of the round before are.
"""

from __future__ import annotations

from typing import Any

from dfa.analyses.integers import tracked_width
from dfa.graph import CallGraph, FlowGraph, Procedure, References
from dfa.interfaces import behavior, returns_from, shape_behavior
from dfa.ir import Operation
from dfa.passes import PassContext
from dfa.solver import SparseFacts
from dfa.transforms.optimize.alone import Alone, Port, Ports
from dfa.transforms.remove_unused_functions import erase_unused


def solve_ranges(
    root: Operation, context: PassContext, refinements: int
) -> dict[Operation, SparseFacts[Any]]:
    """Erases the unused functions, whose calls would count, and solves each scope that is left
    and has a use for ranges."""
    calls = context.call_graph(root)
    erase_unused(calls, context.rewriter)
    known: Ports = {}
    analysis = Alone(calls, known)
    facts = {
        op: context.analyses.local(analysis, op)
        for op in context.scopes(root)
        if _handles_integers(context.analyses.graph(op))
    }

    def summarise(scope: Operation) -> Ports:
        own = facts.get(scope)
        return {} if own is None else _summary(Procedure(own.graphs[0]), calls, own, analysis)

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
        analysis = Alone(calls, known)
        for scope in context.scopes(root):
            if any(port in news for port in _ports_read(calls.scopes[scope], calls)):
                facts[scope] = context.analyses.local(analysis, scope)
    return facts


def _handles_integers(graph: FlowGraph) -> bool:
    """Whether it does anything with an integer but to load it, store it or address by it."""
    for shape in graph.derived(References).shapes:
        known = shape_behavior(shape)
        on_memory = known.call is None and (known.kind or known.allocation is not None)
        if not on_memory and any(tracked_width(type) for type in shape.operand_types):
            return True
    return False


def _add(ports: Ports, port: Port, fact: Any, analysis: Alone) -> None:
    """None stands for any value."""
    old = ports.get(port, analysis.lattice.bottom)
    ports[port] = None if old is None or fact is None else analysis.lattice.join(old, fact)


def _summary(
    procedure: Procedure, calls: CallGraph, facts: SparseFacts[Any], analysis: Alone
) -> Ports:
    """The integers that it passes to closed functions, and those that it returns."""
    ports: Ports = {}

    def add(port: Port, op: Operation, at: int) -> None:
        if tracked_width(op.operands[at].type):
            fact = facts.at_use(op, at)
            _add(ports, port, None if fact == analysis.unknown(op.operands[at]) else fact, analysis)

    references = procedure.graph.derived(References)
    for op in references.calls + references.stray_calls:
        callee = calls.targets.get(op)
        if callee is not None and callee.closed and facts.reachable(op):
            for argument in callee.graph.entries[0].inputs:
                add((callee.op, True, argument.index), op, behavior(op).arguments[argument.index])
    exits = [node.block.last for node in procedure.exits if facts.reachable(node)]
    returns = [op for op in exits if op and returns_from(op, procedure.op)]
    for op in returns if len(returns) == len(exits) else []:
        for at in range(len(op.operands)):
            add((procedure.op, False, at), op, at)
    return ports


def _ports_read(procedure: Procedure, calls: CallGraph) -> list[Port]:
    graph = procedure.graph
    inputs = [each for entry in graph.entries for each in entry.inputs]
    ports = [(procedure.op, True, each.index) for each in inputs if each.first_use is not None]
    for op in graph.derived(References).calls:
        if op in calls.targets:
            callee = calls.targets[op].op
            ports += [(callee, False, each.index) for each in op.results if each.first_use]
    return ports
