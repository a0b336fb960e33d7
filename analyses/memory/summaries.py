"""What each function may read, write, free and capture, solved over the call graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final

from dfa.analyses.memory.calls import CAPTURES, DIVERTS, RETURNS, Calls, Effect, Summary
from dfa.analyses.memory.extents import PRIVATE, MemoryObject
from dfa.analyses.memory.function import FunctionMemory
from dfa.analyses.memory.points_to import LEAKS, ORDERED, is_on_stack
from dfa.graph import FlowGraph, Procedure, Search, predecessors_of
from dfa.interfaces import (
    ALLOCATES,
    DESCRIBE,
    FREES,
    MARK,
    OBSERVABLE,
    READS,
    THREAD,
    WRITES,
    Function,
    behavior,
    returns_from,
)
from dfa.ir import Operation, SymbolTables
from dfa.lattices import MaySet
from dfa.solver import solve_equations

_MOST_GLOBALS: Final = 32
"""A function that touches more is taken to touch all that has escaped, so summaries stay small."""


def summarise(targets: Mapping[Operation, Procedure], symbols: SymbolTables) -> Calls:
    """Computes the memory summary of every called function.

    `targets` is `CallGraph.targets`, which leaves out definitions that a linker may replace. The
    summaries remain valid as long as rewrites preserve the signatures and the behaviour of the
    functions.
    """
    calls = Calls(symbols, targets)
    solution: dict[Procedure, frozenset[Effect]] = {}
    callees = list(dict.fromkeys(targets.values()))
    for callee in callees:
        calls.summaries[callee.op] = summary_of(callee, frozenset())

    def evaluate(callee: Procedure) -> frozenset[Effect]:
        effects = effects_of(FunctionMemory(callee.graph, calls))
        effects |= solution.get(callee, frozenset())
        calls.summaries[callee.op] = summary_of(callee, effects)
        return effects

    solve_equations(solution, callees, MaySet[Effect](), _callees, evaluate)
    return calls


def _callees(procedure: Procedure) -> list[Procedure]:
    return procedure.callees


def _declared(op: Operation) -> Function:
    function = behavior(op).function
    assert function is not None
    return function


def summary_of(callee: Procedure, effects: frozenset[Effect]) -> Summary:
    return Summary(effects, len(_declared(callee.op).signature(callee.op.shape).inputs))


def returning_nodes(graph: FlowGraph) -> list[bool]:
    """For each node, whether a path leads from it to the end of the function."""
    exits = []
    for node in graph.nodes:
        last = node.block.last
        halts = last is not None and behavior(last).halts is not None
        leaves = last is not None and (not node.outgoing or _may_leave(last))
        if leaves and not halts:
            exits.append(node.index)
    return [number >= 0 for number in Search(predecessors_of(graph.successors()), exits).number]


def _may_leave(terminator: Operation) -> bool:
    known = behavior(terminator)
    return known.returns or not (known.branch or known.yields or known.halts)


def effects_of(memory: FunctionMemory) -> frozenset[Effect]:
    graph, effects = memory.graph, set[Effect]()
    function = _declared(graph.scope)
    count = len(function.signature(graph.scope.shape).inputs)
    returning = returning_nodes(graph)
    for node in graph.nodes[: graph.reachable]:
        for op in node.ops:
            if behavior(op).effects:
                _add_effects(memory, op, returning[node.index], count, effects)
            if op is node.block.last and _may_leave(op):
                _add_results(memory, op, count, effects)
    if not all(returning[: graph.reachable]):
        effects.add((OBSERVABLE, None))
    for argument in graph.entries[0].inputs[:count]:
        if memory.fate(argument) & (LEAKS | ORDERED):
            effects.add((CAPTURES, argument.index))
    effects.update([(READS, number) for number in function.copied(graph.scope.shape)])
    return _shortened(effects)


def _shortened(effects: set[Effect]) -> frozenset[Effect]:
    """Drops the globals that an effect on all escaped memory covers. Otherwise mutually recursive
    functions would take another iteration for each global's name."""
    kept = [(a, b) for a, b in effects if not isinstance(b, Operation) or (a, None) not in effects]
    if len({each for _, each in kept if isinstance(each, Operation)}) > _MOST_GLOBALS:
        return frozenset([(a, None if isinstance(b, Operation) else b) for a, b in kept])
    return frozenset(kept)


def _add_effects(
    memory: FunctionMemory, op: Operation, returns: bool, count: int, effects: set[Effect]
) -> None:
    known, summary, bits = behavior(op), memory.summary(op), memory.effects(op)
    if known.kind == MARK or known.kind == DESCRIBE:
        bits &= ~OBSERVABLE
    if known.allocation is not None and not memory.escapes(op.results[0]):
        bits &= ~ALLOCATES
    for bit in (OBSERVABLE, ALLOCATES, THREAD):
        if bits & bit:
            effects.add((bit, None))
    if summary is not None and summary.diverts:
        effects.add((DIVERTS, None))
    for action in (READS, WRITES, FREES):
        for extent in memory.touched(op, action) if bits & action else []:
            for each in extent.objects:
                if each.kind == PRIVATE or (each.address and is_on_stack(each.address)):
                    continue
                if returns or action == READS:
                    effects.add((action, _target(memory, each, count)))
                else:
                    effects.update([(DIVERTS, None), (READS, _target(memory, each, count))])


def _add_results(memory: FunctionMemory, op: Operation, count: int, effects: set[Effect]) -> None:
    """An unknown terminator may leave the function with any results."""
    scope = memory.graph.scope
    for number in range(len(_declared(scope).signature(scope.shape).results)):
        plain = returns_from(op, scope) and number < len(op.operands)
        if not plain:
            effects.add((RETURNS + number, None))
            continue
        for each in memory.objects(op.operands[number]):
            target = _target(memory, each, count)
            effects.add((RETURNS + number, target if isinstance(target, int) else None))


def _target(memory: FunctionMemory, touched: MemoryObject, count: int) -> int | Operation | None:
    address = touched.address
    passed = address is not None and memory.is_argument(address) and address.index < count
    return address.index if address is not None and passed else touched.symbol
