"""The ops whose two operands something may relate, found without forms or proofs.

Ranges already say what is known of each value alone. A proof nearly always adds to that only if the
two sides are computed from a common value, or if each has been compared with another value before.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.relations.operators import LOOKED_INTO
from dfa.graph import FlowGraph, Node
from dfa.interfaces import Compare, MaxS, MaxU, MinS, MinU, RemU, behavior, constant_of
from dfa.ir import Operation, Value, integer_width

_COMPARING: Final = frozenset([Compare, MinS, MinU, MaxS, MaxU, RemU])
_MOST_SOURCES: Final = 32
"""A value with more is taken to be linked to any other."""


def linked_ops(graph: FlowGraph) -> set[Operation]:
    found: set[Operation] = set()
    tests: dict[Value, list[int]] = {}
    """The nodes that compare a value with another, down a path in the dominator tree."""
    for index in graph.dominators.preorder:
        for op in graph.nodes[index].ops:
            if not _compares(op):
                continue
            sides = [_sources(each, graph) for each in op.operands]
            tested = [_is_tested(side, index, tests, graph) for side in sides]
            is_large = any(len(side) > _MOST_SOURCES for side in sides)
            if is_large or all(tested) or _have_common_source(sides, graph):
                found.add(op)
            for value in [value for side in sides for value in side]:
                tests.setdefault(value, []).append(index)
    return found


def _have_common_source(sides: list[set[Value]], graph: FlowGraph) -> bool:
    """The inputs of one loop count as one, since they may move in step."""
    seen: set[object] = set()
    for side in sides:
        own = {_loop_of(value, graph) or value for value in side}
        if not seen.isdisjoint(own):
            return True
        seen.update(own)
    return False


def _loop_of(value: Value, graph: FlowGraph) -> Node | None:
    node = graph.node_fed(value)
    return node if node is not None and graph.ends[node.index] >= 0 else None


def _compares(op: Operation) -> bool:
    """An op with regions may compare its operands too, as bounds or in an integer set."""
    if op.regions:
        return len(op.operands) > 1
    if behavior(op).primitive not in _COMPARING or not integer_width(op.operands[0].type):
        return False
    return constant_of(op.operands[0]) is None and constant_of(op.operands[1]) is None


def _is_tested(
    values: set[Value], index: int, tests: dict[Value, list[int]], graph: FlowGraph
) -> bool:
    found = False
    for value in values:
        nodes = tests.get(value)
        while nodes and not graph.dominators.dominates(nodes[-1], index):
            nodes.pop()
        found = found or bool(nodes)
    return found


def _sources(start: Value, graph: FlowGraph) -> set[Value]:
    """A value and those that it is computed from, but for constants."""
    found: set[Value] = set()
    pending = [start]
    while pending and len(found) <= _MOST_SOURCES:
        value = pending.pop()
        if value not in found and constant_of(value) is None:
            found.add(value)
            op, node = value.op, graph.node_fed(value)
            if node is not None:
                pending += _starts(value, node)
            elif op is not None and behavior(op).primitive in LOOKED_INTO:
                pending += op.operands
    return found


def _starts(input: Value, node: Node) -> list[Value]:
    """What an input is given, unless by a merge. For a loop's counter, that is its bounds."""
    few = len(node.incoming) <= _MOST_SOURCES
    entries = [edge for edge in node.incoming if not edge.goes_back] if few else []
    if len(entries) != 1:
        return []
    given = entries[0].value_for(input)
    return entries[0].op.operands[:_MOST_SOURCES] if given is None else [given]
