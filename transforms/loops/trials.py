"""Editing nests as if their arrays were apart, and then keeping the result under a test of that."""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory import is_allocated
from dfa.interfaces import ALLOCATES, behavior
from dfa.ir import Block, Builder, Operation, Region, Rewriter, Value, clone, erase_together
from dfa.transforms.loops.copies import branch
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.elements import element_of
from dfa.transforms.loops.motion import nested_effects, observable_inside, unknown_inside
from dfa.transforms.loops.nests import Nests
from dfa.transforms.loops.overlap import MOST_ARRAYS, Separation, are_apart
from dfa.transforms.loops.temporaries import is_free_of

_MOST_NESTS: Final = 8


def trials_of(nests: Nests) -> list[Trial]:
    """Neighbouring nests that use local arrays share a trial, so that they can be fused."""
    sequences: list[list[CountedLoop]] = []
    arrays: set[Value | None] = set()
    for loop in nests.loops:
        if nests.around(loop.op) or nests.refuse(loop, "scheduled", unknown_inside(loop)):
            continue
        own = {each.access.extent.base for each in nests.references([loop.op])}
        is_local = any(base is not None and is_allocated(base) for base in own)
        has_room = arrays and len(sequences[-1]) < _MOST_NESTS and len(arrays | own) <= MOST_ARRAYS
        if is_local and has_room and _can_join(sequences[-1][-1].op, loop.op):
            sequences[-1].append(loop)
            arrays |= own
        else:
            sequences.append([loop])
            arrays = own if is_local else set()
    return [Trial(each) for each in sequences]


def _can_join(earlier: Operation, later: Operation) -> bool:
    """Whether one loop may move down to just before another."""
    op = later.previous
    while op is not None and not (op.regions or nested_effects(op) & ~ALLOCATES):
        op = None if observable_inside(op) else op.previous
    return op is earlier and not earlier.results


class Trial:
    """Some nests in a `holder`, and a copy of what they were that uses no value of the function."""

    def __init__(self, loops: list[CountedLoop]) -> None:
        self._ops = [loop.op for loop in loops]
        self._separation: Separation | None = None
        self._stand_ins: dict[Value, Value] = {}
        self._followers: list[Operation | None] = []
        """The op before which each nest stood, unless that was the next nest or the holder."""
        self._original = self.holder = self._ops[0]
        self._choice: Operation | None = None
        self.is_changed = False
        self.needed: set[tuple[Value, Value]] = set()
        """The pairs of arrays that the edits so far took to be apart."""
        self.temporaries: dict[Value, None] = {}
        """The local arrays that fusion may have let shrink."""

    def begin(self) -> None:
        ops, body = self._ops, Block()
        last, regions = ops[-1], [Region([body])]
        self._followers = [None if op is last or op.next in ops else op.next for op in ops]
        builder = Builder(Builder.before(last).block, last, ops[0])
        types = last.shape.result_types
        self.holder = builder.create("scf.execute_region", (), types, None, (), regions)
        for result, outer in zip(last.results, self.holder.results, strict=True):
            result.replace_with(outer)
        for op in ops:
            body.append(op)
        Builder(body, None, last).create("scf.yield", last.results)
        inside = set(self.holder.walk())
        for value in [each for op in self.holder.walk() for each in op.operands]:
            if value.block is None or value.block.parent_op not in inside:
                self._stand_ins.setdefault(value, Value(value.type, None, None, 0))
        self._original = clone(self.holder, dict(self._stand_ins))

    def separation(self, nests: Nests) -> Separation:
        """The first call must come after all trials have begun, and before any edit."""
        if self._separation is None:
            self._separation = Separation(self.holder, nests.references(self._ops))
        return self._separation

    def reconnect(self) -> None:
        for value, stand_in in self._stand_ins.items():
            stand_in.replace_with(value)

    def end(self, rewriter: Rewriter) -> None:
        holder, builder = self.holder, Builder.before(self.holder)
        *ops, last = holder.regions[0].entry.ops
        *old_ops, old_last = self._original.regions[0].entry.ops
        results = list(last.operands)
        if not self.is_changed or not rewriter.allow(holder, "scheduled a loop nest"):
            place, results = holder, list(old_last.operands)
            self.temporaries.clear()
            for op, follower in zip(old_ops[::-1], self._followers[::-1], strict=True):
                place = Builder.before(follower or place).insert(op)
        elif self.needed and self._separation is not None:
            rewriter.remark(holder, "the new nest runs only if its arrays do not overlap")
            pairs = [pair for pair in self._separation.pairs if pair in self.needed]
            choice = self._choice = branch(builder, are_apart(builder, pairs), ops, old_ops)
            results = choice.add_results([each.type for each in results])
            for region, end in zip(choice.regions, (last, old_last), strict=True):
                region.entry.ops[-1].edit_operands((), {0: list(end.operands)})
        else:
            for op in ops:
                builder.insert(op)
        holder.replace_with(results)
        erase_together([self._original])

    def own_temporaries(self) -> list[Value]:
        """Those of the new nests. This moves ops, so all trials must have ended."""
        choice = self._choice
        return [each if choice is None else _own_copy(choice, each) for each in self.temporaries]


def _own_copy(choice: Operation, array: Value) -> Value:
    """Moves a temporary into the arms that alone use it, so that it can shrink in the first."""
    maker = array.op
    if maker is None or maker.parent is not choice.parent or nested_effects(maker) != ALLOCATES:
        return array
    frees: list[Operation] = []
    for use in array.uses:
        op = use.op
        if op.parent is choice.parent and is_free_of(op, array) and choice.is_before(op):
            frees.append(op)
        elif not (choice.contains(op) and behavior(op).address == use.index and element_of(op)):
            return array
    copies = []
    for block in [region.entry for region in choice.regions]:
        inside = {each for op in block.ops for each in op.walk()}
        copies.append(Builder(block, block.first).insert(clone(maker)).result)
        for use in array.uses:
            if use.op in inside:
                use.op.set_operand(use.index, copies[-1])
        for op in frees:
            block.insert(clone(op, {array: copies[-1]}), block.last)
    erase_together([maker, *frees])
    return copies[0]
