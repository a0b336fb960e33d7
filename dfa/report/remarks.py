"""The facts that are worth showing beside the text, each with its line."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from dfa.graph import Node
from dfa.ir import Operation, Value
from dfa.report.notes import LARGE_SET, Notes
from dfa.report.outline import Outline


@attrs.frozen
class Remark:
    """`subject` is a value, an op with an operand's index, or a node with a state's index."""

    line: int
    text: str
    subject: Value | tuple[Operation | Node, int]
    above: bool = False
    """Whether it is about the point above its line."""


def value_remarks(notes: Notes, node: Node, outline: Outline) -> Iterator[Remark]:
    """A sparse analysis's facts at definitions, and at the uses where they differ."""
    if not notes.facts.reachable(node):
        return
    never = set(notes.unreachable(node))
    for value, fact in notes.values(node):
        if value.op not in never and not notes.is_trivial(value, fact):
            text = f"{outline.name(value)} = {notes.show(fact, value)}"
            yield Remark(outline.line_of(value), text, value)
    told: set[tuple[Operation, Value]] = set()
    for op, index, fact in notes.uses(node):
        if op not in never and (op, op.operands[index]) not in told:
            told.add((op, op.operands[index]))
            text = (
                f"{outline.name(op.operands[index])} here = {notes.show(fact, op.operands[index])}"
            )
            yield Remark(outline.line_of(op), text, (op, index))


def remarks(notes: Notes, outline: Outline, stop: int) -> Iterator[Remark]:
    """Those before line `stop`. A dense fact holds, down the text, until the next is shown."""
    starts, nodes = outline.starts, notes.graph.nodes
    if not notes.is_dense:
        for node in nodes:
            yield from (each for each in value_remarks(notes, node, outline) if each.line < stop)
        return
    shown: list[object] = []
    placed = {starts[n.first]: n for n in nodes if n.first is not None and n.first in starts}
    for top in sorted(placed) if notes.has_code else []:
        node = placed[top]
        for index, (op, fact) in enumerate(notes.states(node) if top < stop else []):
            if op is None and shown != [fact]:
                if text := notes.change(shown[0], fact, LARGE_SET) if shown else notes.show(fact):
                    yield Remark(top, text, (node, index), above=True)
            elif op is not None:
                # What follows an op with regions is told at the top of the next node.
                if starts.get(op, stop) >= stop or (op.regions and not op.is_isolated):
                    break
                yield Remark(starts[op], "then " + notes.change(shown[0], fact), (node, index))
            shown = [fact]


def unreachable_lines(notes: list[Notes], outline: Outline) -> set[int]:
    """The lines of the ops and labels that any of the analyses finds are never reached."""
    starts, lines = outline.starts, set()
    for each in notes:
        for node in each.graph.nodes:
            lines.update([starts[op] for op in each.unreachable(node) if op in starts])
            if node.after is None and node.block in starts and not each.facts.reachable(node):
                lines.add(starts[node.block])
    return lines
