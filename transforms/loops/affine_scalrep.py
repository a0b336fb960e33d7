"""Scalar replacement: loops keep cells in values (Callahan, Carr and Kennedy, 1990).

Within a block, a load takes the value that its cell is known to hold, and a store that is
overwritten goes. A cell that a loop keeps using is loaded before it and stored after it. A cell
that the next iteration reads is handed on as an `iter_arg`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Final

from dfa.analyses.dependences import Ordering, Reference, directions
from dfa.analyses.relations.symbols import home_of
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.interfaces import (
    ANYWHERE,
    FREES,
    LOAD,
    OBSERVABLE,
    STORE,
    behavior,
    constant_of,
    constant_shape,
    fallback_dialect,
    moved_value,
)
from dfa.ir import Block, Builder, Operation, Shape, Value, bit_width, clone
from dfa.passes import PassContext, find_pass, scope_pass
from dfa.transforms.loops.copies import copy_ops, formulas_of, guard
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.elements import address_of
from dfa.transforms.loops.motion import unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of

_MOST_ROUNDS: Final = 4
_PAIRS_EACH: Final = 16
"""Where accesses may overlap more others than this on average, all are taken to overlap."""
_ANY_ORDER: Final = directions("")
_KEEPING: Final = "keeping a cell in a value"


@scope_pass("affine-scalrep", "Replace loads and stores in loops by SSA values")
def affine_scalrep(scope: Operation, context: PassContext) -> None:
    for name in ("cse", "remove-dead-stores"):
        find_pass(name).function(scope, PassContext(context.rewriter, context.analyses))
    nests = nests_of(scope, context)
    for _ in range(_MOST_ROUNDS):
        changed = False
        for step in (forward, partial(promote, rereads=True)):
            if nests is not None:
                step(nests, nests.loops)
                if nests.apply():
                    nests, changed = nests_of(scope, context), True
        if not changed:
            break


def _cell(reference: Reference, shifts: Sequence[int] = ()) -> object:
    """Equal for plain loads and stores of one element. Any other access is a cell of its own."""
    op, known = reference.op, behavior(reference.op)
    if known.kind not in (LOAD, STORE) or known.effects & ANYWHERE:
        return reference
    if not reference.access.subscripts or not reference.access.full:
        return reference
    own = reference.access.subscripts[0]
    forms = [form + n for form, n in zip(own.first, shifts, strict=True)] if shifts else own.first
    return (own.array, moved_value(op).type, *[form.key for form in forms])


class _Cells:
    """The accesses in a block. Those directly in it are sorted by their cells."""

    def __init__(self, nests: Nests, block: Block) -> None:
        self._nests = nests
        self.accesses = nests.references(block.ops)
        self.cell = {r: _cell(r) if r.op.parent is block else r for r in self.accesses}
        self.users: dict[object, list[Reference]] = {}
        for each in self.accesses:
            if self.cell[each] is not each:
                self.users.setdefault(self.cell[each], []).append(each)

    def overlaps(
        self, cells: Sequence[object], depth: int, ordering: Ordering
    ) -> dict[object, set[object]] | None:
        """For each cell, which of these others it may overlap. None if there are too many."""
        # What is known at a cell's first read and at its first write holds at the later ones.
        firsts = {(self.cell[each], each.writes): each for each in reversed(self.accesses)}
        wanted, every = set(cells), list(firsts.values())
        ours = [each for each in every if self.cell[each] in wanted]
        most = _PAIRS_EACH * len(every)
        pairs = list(islice(self._nests.conflicts(every, ours, depth, ordering), most))
        found: dict[object, set[object]] = {}
        for other, own in pairs:
            if self.cell[other] != self.cell[own]:
                found.setdefault(self.cell[other], set()).add(self.cell[own])
        return found if len(pairs) < most else None


def forward(nests: Nests, loops: Sequence[CountedLoop]) -> None:
    """Plans to reuse values within each block of these loops."""
    for loop in loops:
        pending = [loop.body]
        while pending:
            block = pending.pop()
            _forward_in(nests, block)
            for op in block.region_ops:
                is_known = behavior(op).region_branch is not None
                if is_known and nests.loop(op) is None and not op.is_isolated:
                    pending += op.blocks


def _forward_in(nests: Nests, block: Block) -> None:
    cells = _Cells(nests, block)
    repeated = [cell for cell, users in cells.users.items() if len(users) > 1]
    if not repeated:
        return
    overlaps = cells.overlaps(repeated, len(cells.users[repeated[0]][0].levels), _ANY_ORDER)
    known: dict[object, Operation] = {}
    unread: dict[object, Operation] = {}
    loads: list[tuple[Operation, Operation]] = []
    stores: list[Operation] = []
    for each in cells.accesses:
        cell, op = cells.cell[each], each.op
        if not each.writes and cell in known:
            loads.append((op, known[cell]))
            continue
        if each.writes and cell in unread:
            stores.append(unread[cell])
        for table in [known, unread] if each.writes else [unread]:
            if overlaps is None:
                table.clear()
            else:
                for other in overlaps.get(cell, ()):
                    table.pop(other, None)
        unread.pop(cell, None)
        if cell is not each and len(cells.users[cell]) > 1:
            known[cell] = op
            if each.writes:
                unread[cell] = op
    # A store goes only with the loads that took its value, so the block is one rewrite.
    if loads or stores:
        first = loads[0][0] if loads else stores[0]
        nests.plan(first, "reused the values of cells", partial(_reuse, loads, stores))


def _reuse(loads: list[tuple[Operation, Operation]], stores: list[Operation]) -> None:
    for load, source in loads:
        load.replace_with([moved_value(source)])
    for store in stores:
        store.erase()


def promote(nests: Nests, loops: Sequence[CountedLoop], rereads: bool = False) -> None:
    """Plans to keep cells in values across the iterations of these loops.

    With `rereads`, a cell is handed on even if the loop only reads it. That saves a load, but it
    ties together iterations that could have been vectorised.
    """
    for loop in loops:
        cells = _Cells(nests, loop.body)
        if not cells.users or not loop.can_carry or unknown_inside(loop):
            continue
        kept, handed = _kept(nests, loop, cells), _handed(nests, loop, cells, rereads)
        if (kept or handed) and not nests.refuse(loop, _KEEPING, nests.interruption(loop.op)):
            is_read = not handed and not any(users[0].writes for users in kept)
            is_safe = is_read and _are_touched_before(nests, loop, kept)
            ops = [[each.op for each in users] for users in kept]
            edit = partial(_promote, loop, ops, handed, is_safe or nests.is_entered(loop))
            nests.plan(loop.op, "kept cells in values across a loop", edit)


def _kept(nests: Nests, loop: CountedLoop, cells: _Cells) -> list[list[Reference]]:
    """The accesses to each cell that stays in place, and that nothing else touches."""
    head = nests.dependences.levels(loop.op)[0].head.index
    fixed = []
    for cell, users in cells.users.items():
        own = users[0].access.subscripts[0]
        is_still = all(home_of(form) < head for form in own.first) and loop.is_outside(own.array)
        if is_still and (not users[0].writes or _zero(users[0].op) is not None):
            ends = [users[0].op, *[each.op for each in users if each.writes][-1:]]
            if all(_is_fixed(loop, op) for op in ends):
                fixed.append(cell)
    overlaps = cells.overlaps(fixed, nests.depth(loop), _ANY_ORDER) if fixed else None
    if overlaps is None:
        return []
    touched = {cell for each in overlaps.values() for cell in each}
    if touched and nests.rewriter.on_remark is not None:
        for other, hit in list(overlaps.items())[:1]:
            own_cell = next(cell for cell in fixed if cell in hit)
            others = [each for each in cells.accesses if cells.cell[each] == other]
            why = nests.obstacle(others, cells.users[own_cell], nests.depth(loop), _ANY_ORDER)
            nests.refuse(loop, _KEEPING, why)
    return [cells.users[cell] for cell in fixed if cell not in touched]


def _zero(store: Operation) -> Shape | None:
    """Stands in for the first value of a cell that is written before it is read."""
    type = moved_value(store).type
    return constant_shape(fallback_dialect(), 0, type) if bit_width(type) else None


def _is_fixed(loop: CountedLoop, op: Operation) -> bool:
    ops = formulas_of(loop, address_of(op))
    if ops is None or loop.variable in address_of(op):
        return False
    return not any(loop.variable in each.operands for each in ops)


def _handed(
    nests: Nests, loop: CountedLoop, cells: _Cells, rereads: bool
) -> list[tuple[Operation, Operation]]:
    """Each load of a cell that the previous iteration used, and the last access to it there."""
    step, counter = loop.constant_step, nests.dependences.levels(loop.op)[0].counter
    head, term = nests.dependences.levels(loop.op)[0].head.index, counter.sole
    if not step or term is None or len(loop.lower) > 1:
        return []
    sources: dict[Reference, Reference] = {}
    for users in cells.users.values():
        load, own = users[0], users[0].access.subscripts[0]
        slopes = [form.terms.get(term, 0) for form in own.first]
        rests = [form - counter * n for form, n in zip(own.first, slopes, strict=True)]
        if load.writes or not any(slopes) or not loop.is_outside(own.array):
            continue
        following = cells.users.get(_cell(load, [n * step for n in slopes]), [])
        is_wanted = any(each.writes or rereads for each in following)
        is_steady = is_wanted and all(home_of(each) < head for each in rests)
        if is_steady and formulas_of(loop, address_of(load.op)) is not None:
            sources[load] = following[-1]
    writes, most = [each for each in cells.accesses if each.writes], _PAIRS_EACH * len(cells.cell)
    loads, hit = list(sources), set[Reference]()
    for gap in (0, step):
        found = nests.conflicts(writes, loads, nests.depth(loop), partial(_apart_by, gap))
        pairs = list(islice(found, most))
        hit.update(loads if len(pairs) == most else [])
        for write, load in pairs:
            # A store to the same cell comes after the load, or else no later than the source.
            if cells.cell[write] != cells.cell[sources[load] if gap else load]:
                hit.add(load)
    return [(load.op, sources[load].op) for load in loads if load not in hit]


def _apart_by(gap: int, first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
    return [second[0].equals(first[0] + gap)]


def _are_touched_before(nests: Nests, loop: CountedLoop, kept: list[list[Reference]]) -> bool:
    """Whether the ops just before the loop show that its cells may be read, and written too."""
    addresses = [value for users in kept for each in users for value in address_of(each.op)]
    # A subscript that the body computes may be poison if the body never runs.
    if not all(loop.is_outside(each) or constant_of(each) is not None for each in addresses):
        return False
    touched: set[object] = set()
    op = loop.op.previous
    while op is not None and not op.regions and not behavior(op).effects & (FREES | OBSERVABLE):
        for each in nests.references([op]):
            touched.update([(_cell(each), False), (_cell(each), each.writes)])
        op = op.previous
    return all((_cell(each), each.writes) in touched for users in kept for each in users)


def _promote(
    loop: CountedLoop,
    kept: list[list[Operation]],
    handed: list[tuple[Operation, Operation]],
    is_safe: bool,
) -> None:
    if not is_safe:
        guard(loop)
    before, after = Builder.before(loop.op), Builder.after(loop.op)
    stores = [[op for op in users if behavior(op).kind == STORE] for users in kept]
    firsts = [users[0] for users in kept] + [load for load, _ in handed]
    ends = firsts + [each[-1] for each in stores if each]
    values = {loop.variable: loop.indices().value(loop.lower[0])} if handed else {}
    copy_ops(formulas_of(loop, [v for op in ends for v in address_of(op)]) or [], before, values)
    starts = [_first_value(op, before, values) for op in firsts]
    written = [n for n, each in enumerate(stores) if each]
    carried = written + list(range(len(kept), len(firsts)))
    count = len(loop.carried)
    inputs = dict(zip(carried, loop.carry([starts[n] for n in carried]), strict=True))
    finals = [stores[n][-1] for n in written] + [source for _, source in handed]
    loop.set_yielded(loop.yielded[:count] + [moved_value(op) for op in finals])
    for n, result in zip(written, loop.op.results[count:], strict=False):
        store = after.insert(clone(stores[n][-1], values))
        store.set_operand(behavior(store).other, result)
    for n, users in enumerate([*kept, *[[load] for load, _ in handed]]):
        latest: Operation | None = None
        for op in users:
            if behavior(op).kind == STORE:
                latest = op
            else:
                op.replace_with([moved_value(latest) if latest else inputs.get(n, starts[n])])
    for op in [op for each in stores for op in each]:
        op.erase()


def _first_value(op: Operation, builder: Builder, values: dict[Value, Value]) -> Value:
    zero = _zero(op) if behavior(op).kind == STORE else None
    operands = [values.get(each, each) for each in op.operands]
    return builder.insert(Operation(zero, []) if zero else Operation(op.shape, operands)).result
