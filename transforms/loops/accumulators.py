"""Keeping an `iter_arg` in the cell that is written after its loop, so that loops can be swapped.

This is scalar expansion (Allen and Kennedy, chapter 5.3) into an array that is there already. The
cell is overwritten anyway, so it may hold anything while nothing reads it.
"""

from __future__ import annotations

from dfa.analyses.dependences import directions
from dfa.interfaces import STORE, behavior, moved_value
from dfa.ir import Builder, Operation, Value, clone
from dfa.transforms.loops.copies import copy_ops, formulas_of
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.elements import address_of, element_of, has_map
from dfa.transforms.loops.nests import Nests


class Accumulators:
    """The values that `inner` carries, and that the other `loops` around it only hand on.

    `stores` has a store for each of them, or is empty.
    """

    def __init__(self, nests: Nests, inner: CountedLoop) -> None:
        self._nests = nests
        self.loops = [inner]
        outer = nests.loop(inner.op.parent_op)
        while outer is not None and hands_on(outer, self.loops[-1]):
            self.loops.append(outer)
            outer = nests.loop(outer.op.parent_op)
        self._outer = outer
        self.stores = [] if outer is None or outer.carried else self._find_stores(outer)

    def _find_stores(self, outer: CountedLoop) -> list[Operation]:
        nests, top = self._nests, self.loops[-1]
        found: list[Operation] = []
        passed, op = [top.op], top.op.next
        while op is not None and not op.regions and len(found) < len(top.carried):
            if behavior(op).kind == STORE:
                fits = element_of(op) and moved_value(op).type is top.carried[len(found)].type
                if not fits or formulas_of(outer, address_of(op)) is None:
                    return []
                before, own = nests.references(passed), nests.references([op])
                if nests.obstacle(before, own, nests.depth(top), directions("")):
                    return []
                found.append(op)
            passed.append(op)
            op = op.next
        is_whole = len(found) == len(top.carried)
        return found if is_whole and not any(nests.interruption(each) for each in passed) else []

    def plan(self) -> None:
        self._nests.plan(self.loops[-1].op, "kept accumulators in their cells", self._apply)

    def _apply(self) -> None:
        inner, top, outer = self.loops[0], self.loops[-1], self._outer
        assert outer is not None
        before, after = Builder.before(top.op), Builder.after(top.op)
        values: dict[Value, Value] = {}
        addresses = [value for store in self.stores for value in address_of(store)]
        copy_ops(formulas_of(outer, addresses) or [], before, values)
        for at, model in enumerate(self.stores):
            first = _store(before, model, values, top.inits[at])
            _store(inner.at_end(), model, values, inner.yielded[at])
            inner.carried[at].replace_with(_load(inner.at_start(), first))
            top.op.results[at].replace_with(_load(after, first))
        for loop in self.loops:
            loop.set_inits([])
            loop.set_yielded([])
        for loop in self.loops:
            loop.carry_nothing()


def hands_on(outer: CountedLoop, inner: CountedLoop) -> bool:
    """Whether the outer loop carries values only to the inner one and back."""
    if inner.inits != outer.carried or outer.yielded != inner.op.results:
        return False
    return all(each.has_one_use for each in outer.carried + inner.op.results)


def _store(
    builder: Builder, model: Operation, values: dict[Value, Value], stored: Value
) -> Operation:
    copy = builder.insert(clone(model, values))
    copy.set_operand(behavior(copy).other, stored)
    return copy


def _load(builder: Builder, store: Operation) -> Value:
    """Of the cell of a store that has an `element_of`."""
    window, types = element_of(store), [moved_value(store).type]
    assert window is not None
    operands = [store.operands[behavior(store).address], *window.operands]
    if has_map(store, window):
        return builder.create("affine.load", operands, types, {"map": window.map}).result
    return builder.create("memref.load", operands, types).result
