"""The lines that the page shows in grey, whichever analyses were asked for."""

from __future__ import annotations

from typing import Final

from dfa.analyses.constants import Constants
from dfa.analyses.liveness import Liveness
from dfa.graph import FlowGraph
from dfa.interfaces import LASTING, behavior
from dfa.ir import Operation
from dfa.report.notes import Notes
from dfa.report.outline import Outline
from dfa.report.remarks import unreachable_lines
from dfa.report.report import Report
from dfa.solver import AnalysisCache, SparseFacts

DEAD: Final = 1
UNREACHABLE: Final = 2


def greyed_lines(report: Report) -> dict[int, int]:
    cache, outline = AnalysisCache(), report.outline
    constants = cache.get(Constants, report.root)
    dead: set[int] = set()
    never: set[int] = set()
    for scope, notes in report.notes.items():
        ops = _dead_ops(cache.graph(scope), cache.local(Liveness, scope))
        dead.update([outline.starts[op] for op in ops if op in outline.starts])
        entry = notes[0].graph.nodes[0].block
        notes = [*notes, Notes("", constants, constants.graph_of(entry), outline.name)]
        never |= unreachable_lines(notes, outline)
        if not all(each.facts.reachable(entry) for each in notes):
            never.add(outline.starts[scope])
    greyed = dict.fromkeys(_whole_ops(dead, outline), DEAD)
    return greyed | dict.fromkeys(_whole_ops(never, outline), UNREACHABLE)


def _whole_ops(starts: set[int], outline: Outline) -> set[int]:
    """Adds the further lines of the ops that start on some lines."""
    lines: set[int] = set()
    for line in sorted(starts):
        if line not in lines:
            owner = outline.owners[line]
            lines.update(outline.span(owner) if isinstance(owner, Operation) else [line])
    return lines


def _dead_ops(graph: FlowGraph, live: SparseFacts[bool]) -> list[Operation]:
    """An op with regions is dead if nothing in them has an effect, and it is sure to end."""
    needed: set[Operation] = {graph.scope}

    def need(op: Operation | None) -> None:
        while op is not None and op not in needed:
            needed.add(op)
            op = op.parent_op

    ops = [op for node in graph.nodes for op in node.ops]
    for op in ops:
        does = behavior(op)
        if does.effects & LASTING or does.anchored or does.halts or does.returns or op.is_isolated:
            need(op)
    for edge in [edge for node in graph.nodes for edge in node.outgoing if edge.goes_back]:
        loop = edge.target.block.parent_op
        if loop is not None and not behavior(loop).counters:
            need(loop)
    return [
        op
        for op in ops
        if op not in needed and (op.results or op.regions) and behavior(op).removable
        if not any(live[result] for result in op.results)
    ]
