"""An op that every edge applies to what it passes is applied once, in the block that takes it."""

from __future__ import annotations

from dfa.graph import Link, branch_links
from dfa.interfaces import Extract, ExtS, ExtU, FConvert, behavior
from dfa.ir import Block, Operation, Rewriter, Value

Edge = tuple[Operation, int]
"""A branch, and the position of one of its successors."""


def sink_into_inputs(order: list[Block], blocks: list[Block], rewriter: Rewriter) -> None:
    """`order` has those of the `blocks` that can run."""
    incoming: dict[Block, list[Edge]] = {}
    for block in blocks:
        last = block.last
        for at, target in enumerate([] if last is None else last.successors):
            assert last is not None
            if target.arguments:
                incoming.setdefault(target, []).append((last, at))
    for block in order:
        edges = incoming.get(block, [])
        # A branch is rewritten for each of its edges, which for a switch would be quadratic.
        if len(edges) > 1 and len({branch for branch, _ in edges}) == len(edges):
            _sink(block, edges, rewriter)


def _link(edge: Edge) -> Link:
    return branch_links(edge[0].shape)[edge[1]]


def _sources(argument: Value, edges: list[Edge], count: int) -> list[Operation]:
    """For each edge the op that gives its value, if all are alike and have no other use."""
    ops: list[Operation] = []
    for edge in edges:
        link = _link(edge)
        value = edge[0].operands[link.start + argument.index] if link.count == count else argument
        op = value.op
        if op is None or link.segment < 0 or (ops and op.shape is not ops[0].shape):
            return []
        if behavior(op).primitive not in (Extract, ExtS, ExtU, FConvert) or len(op.operands) != 1:
            return []
        if not link.constraint.accepts(op.operands[0].type) or behavior(edge[0]).call is not None:
            return []
        ops.append(op)
    distinct = set(ops)
    uses = sum([len(op.results[0].uses) for op in distinct])
    return ops if len(distinct) > 1 and uses == len(edges) else []


def _sink(block: Block, edges: list[Edge], rewriter: Rewriter) -> None:
    count, first = len(block.arguments), block.first
    if first is None or behavior(first).anchored:
        return
    found: list[tuple[Value, list[Operation]]] = []
    for argument in block.arguments:
        ops = [] if argument.first_use is None else _sources(argument, edges, count)
        if ops and rewriter.allow(ops[0], "moved an op from the edges into their block"):
            found.append((argument, ops))
    if not found:
        return
    for number, edge in enumerate(edges):
        link = _link(edge)
        gone = {link.start + argument.index for argument, _ in found}
        edge[0].edit_operands(gone, {link.segment: [ops[number].operands[0] for _, ops in found]})
    added = block.add_arguments([ops[0].operands[0].type for _, ops in found])
    for at, (argument, ops) in enumerate(found):
        ops[0].detach()
        block.insert(ops[0], block.first)
        ops[0].set_operand(0, added[at])
        argument.replace_with(ops[0].results[0])
    block.erase_arguments({argument.index for argument, _ in found})
