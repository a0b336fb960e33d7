"""Sending a branch straight on, where the block that it goes to only tests what it was given."""

from __future__ import annotations

from typing import Final

from dfa.analyses.conditions.implications import Implications
from dfa.graph import branch_links, relations_of
from dfa.interfaces import Differs, Equals, behavior
from dfa.ir import Block, Operation, Rewriter
from dfa.transforms.canonicalize.branches import (
    Route,
    free_branch,
    has_metadata,
    loop_headers,
    reroute,
    route_through,
)

_MOST_OPS: Final = 4


def thread_jumps(order: list[Block], rewriter: Rewriter) -> bool:
    """Says whether it did. Skipping a loop's header would give the loop a second entrance."""
    before, headers = rewriter.count, loop_headers(order)
    dispatches: dict[Block, _Dispatch] = {}
    for block in reversed(order):
        op = block.last
        if op is None or free_branch(op) is None or has_metadata(op):
            continue
        routes: dict[int, Route] = {}
        for at, target in enumerate(op.successors):
            route = dispatches[target].route(op, at) if target in dispatches else None
            if route is not None:
                routes[at] = route
        if routes and rewriter.allow(op, "threaded a jump"):
            reroute(op, routes)
        if block not in headers and len(op.successors) > 1 and _only_decides(block):
            dispatches[block] = _Dispatch(block, op)
    return rewriter.count != before


def _only_decides(block: Block) -> bool:
    """Whether the block computes a few values without effects, and nothing outside sees any."""
    values = list(block.arguments)
    ops = block.ops[:-1] if values else []
    if not values or len(ops) > _MOST_OPS:
        return False
    for op in ops:
        if behavior(op).primitive is None or behavior(op).effects or len(op.results) != 1:
            return False
        values += op.results
    return all(use.op.parent is block for value in values for use in value.uses)


class _Dispatch:
    """Which way a block goes, for each value of the one operand that its branch tests."""

    def __init__(self, block: Block, branch: Operation) -> None:
        self._block = block
        self._branch = branch
        self._cases: dict[object, int] = {}
        self._default = -1
        tested: set[int] = set()
        for at, link in enumerate(branch_links(branch.shape)):
            condition = link.condition
            if isinstance(condition, Equals) and condition.constant not in self._cases:
                self._cases[condition.constant] = at
                tested.add(condition.operand)
            elif isinstance(condition, Differs) and self._default < 0:
                self._default = at
                tested.add(condition.operand)
            else:
                tested.add(-1)
        self._tested = tested.pop() if len(tested) == 1 else -1

    def route(self, op: Operation, at: int) -> Route | None:
        """Where an op's edge into the block is sure to lead."""
        bits = None if self._tested < 0 else self._evaluate(op, at)
        way = self._cases.get(bits, self._default) if isinstance(bits, int) else -1
        if way < 0:
            return None
        link = branch_links(self._branch.shape)[way]
        if isinstance(link.condition, Differs) and bits in link.condition.constants:
            return None
        values = link.operands(self._branch)
        if any(value.op is not None and value.op.parent is self._block for value in values):
            return None
        return route_through(op, at, self._branch.successors[way], values)

    def _evaluate(self, op: Operation, at: int) -> object:
        link = branch_links(op.shape)[at]
        known = Implications()
        known.suppose(relations_of(op, link.condition))
        for argument, value in zip(
            self._block.arguments[::-1], link.operands(op)[::-1], strict=False
        ):
            known.forward(argument, value)
        return known.evaluate(self._branch.operands[self._tested])
