"""Ops that start every successor of a branch, or that end several blocks alike, are kept once.

The second is cross jumping. Neither changes what runs on any path, or in what order.
"""

from __future__ import annotations

from typing import Final

from dfa.graph import is_constant
from dfa.interfaces import COPY, FILL, LOAD, STORE, VIEW, Aggregate, PointerLike, behavior
from dfa.ir import (
    Block,
    Builder,
    Operation,
    Region,
    Shape,
    Value,
    VectorType,
    bit_width,
    is_valid,
    lookup,
)
from dfa.passes import PassContext
from dfa.transforms.canonicalize.branches import free_branch, loop_headers, plain_jump
from dfa.transforms.combine.terms import owned

_MOST_NEW_INPUTS: Final = 1
_MOST_NEW_INPUTS_TO_HALT: Final = 3
"""Each input costs a move on each edge, which matters less on the way to an error."""


def _is_mergeable(op: Operation, context: PassContext) -> bool:
    known = behavior(op)
    if op.regions or op.successors or known.anchored or known.suspends:
        return False
    if known.call is not None:
        callee = None if known.callee is None else context.analyses.symbol(op, known.callee)
        if known.rigid_call or (callee is None and known.callee is not None):
            return False
        return known.call.mergeable(op.shape, None if callee is None else callee.shape)
    if known.kind in (LOAD, STORE, VIEW, FILL, COPY):
        # The subscripts of an affine access must not come from a block's inputs.
        plain = isinstance(op.operands[known.address].type, PointerLike)
        return plain and not known.volatile and not known.atomic
    return known.primitive is not None and not known.on_index and bool(op.operands)


def hoist(branch: Operation, entrances: list[int], context: PassContext) -> None:
    targets, home = branch.successors, branch.parent
    if home is None or free_branch(branch) is None:
        return
    for target in targets:
        if entrances[target.index] != 1 or target.arguments:
            return
    while True:
        op = targets[0].first
        twins = [target.first for target in targets[1:]]
        if op is None or op.next is None:
            return
        for twin in twins:
            if twin is None or twin.shape is not op.shape or twin.operands != op.operands:
                return
        if not _is_mergeable(op, context) or not context.rewriter.allow(op, "hoisted common code"):
            return
        home.insert(op, branch)
        for twin in twins:
            assert twin is not None
            twin.replace_with(op.results)


def _can_be_input(value: Value) -> bool:
    """The address of a stack object cannot, since that would hide what accesses it."""
    if value.op is not None and behavior(value.op).allocation is not None:
        return False
    return bit_width(value.type) > 0 or isinstance(value.type, (PointerLike, Aggregate, VectorType))


def _differing(ops: list[Operation]) -> list[int]:
    first = ops[0].operands
    return [at for at, value in enumerate(first) if any(op.operands[at] is not value for op in ops)]


def _before(end: Operation) -> Operation:
    assert end.previous is not None
    return end.previous


class Sinking:
    """Blocks that end with the same op and terminator jump to one new block that has both.

    An operand on which they differ becomes an input of that block.
    """

    def __init__(self, region: Region, entrances: list[int], context: PassContext) -> None:
        self._region = region
        self._entrances = entrances
        self._context = context
        self._jump = ""

    def run(self, order: list[Block]) -> None:
        """`order` has the blocks that can run, each after its dominators."""
        headers = loop_headers(order)
        ends: list[Operation] = []
        for block in order:
            end = block.last
            if end is not None:
                branch = behavior(end).branch
                self._jump = self._jump or ("" if branch is None else branch.jump)
                if plain_jump(end) or behavior(end).halts is not None or behavior(end).returns:
                    ends.append(end)
        pending = [[end for end in ends if headers.isdisjoint(end.successors)]]
        while pending and self._jump:
            for group in self._alike(pending.pop(), False):
                jumps = self._sink(group)
                if jumps:
                    pending.append(jumps)
                else:
                    pending += [self._sink(part) for part in self._alike(group, True)]

    def _alike(self, ends: list[Operation], exactly: bool) -> list[list[Operation]]:
        """Groups terminators by the op before them, and by where they pass its result."""
        groups: dict[object, list[Operation]] = {}
        for end in ends:
            op = end.previous
            if op is not None and len(op.results) < 2 and not end.regions:
                uses = op.results[0].uses if op.results else []
                if all(use.op is end for use in uses):
                    passed = frozenset([use.index for use in uses])
                    operands = tuple(op.operands) if exactly else None
                    key = (op.shape, operands, passed, end.shape, *end.successors)
                    groups.setdefault(key, []).append(end)
        return [group for group in groups.values() if len(group) > 1]

    def _saves(self, ends: list[Operation]) -> bool:
        """The new block costs a terminator, unless it or one of the old ones can be merged away."""
        targets = ends[0].successors
        if len(ends) > 2 or (targets and self._entrances[targets[0].index] == len(ends)):
            return True
        one, other = _before(ends[0]).previous, _before(ends[1]).previous
        return one is None or other is None or one.shape is other.shape

    def _may_differ(self, ops: list[Operation], positions: list[int], halts: bool) -> bool:
        known, inputs = behavior(ops[0]), 0
        for at in positions:
            values = [op.operands[at] for op in ops]
            if not all(_can_be_input(value) for value in values):
                return False
            if known.call is not None and known.callee is None and at == known.arguments.start:
                return False
            # An op that computes is cheaper with a constant, and some need one.
            passes = known.call is not None or (known.kind == STORE and at == known.other)
            if not passes and any(each.op is not None and is_constant(each.op) for each in values):
                return False
            sources = [owned(op.operands[at], op) for op in ops]
            shapes = {None if source is None else source.shape for source in sources}
            inputs += int(len(shapes) > 1 or None in shapes)
        return inputs <= (_MOST_NEW_INPUTS_TO_HALT if halts else _MOST_NEW_INPUTS)

    def _sink(self, ends: list[Operation]) -> list[Operation]:
        """Gives the new jumps, or none if it leaves the blocks as they are."""
        ops = [_before(end) for end in ends]
        op, end = ops[0], ends[0]
        if not self._saves(ends) or not _is_mergeable(op, self._context):
            return []
        own = _differing(ops)
        passed = [at for at in _differing(ends) if end.operands[at].op is not op]
        types = [op.operands[at].type for at in own] + [end.operands[at].type for at in passed]
        jump = Shape.get(lookup(self._jump), types, (), None, 1)
        if not self._may_differ(ops, own, behavior(end).halts is not None) or not is_valid(jump):
            return []
        if not self._context.rewriter.allow(op, "sank common code"):
            return []
        shared = self._region.append(Block(types))
        self._entrances.append(len(ends))
        for target in end.successors:
            self._entrances[target.index] -= len(ends) - 1
        jumps = []
        for each, last in zip(ops, ends, strict=True):
            values = [each.operands[at] for at in own] + [last.operands[at] for at in passed]
            jumps.append(Builder.after(last).insert(Operation(jump, values, [shared])))
            if last is not end:
                last.erase()
                each.erase()
        shared.append(op)
        shared.append(end)
        for number, at in enumerate(own):
            op.set_operand(at, shared.arguments[number])
        for number, at in enumerate(passed):
            end.set_operand(at, shared.arguments[len(own) + number])
        return jumps
