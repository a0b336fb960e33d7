"""Fusion: two loops over the same array become one, in which the second may run a little behind.

With a shift of `k`, iteration `n` of the second loop runs after iteration `n + k` of the first.
Copies of the loops do the iterations that have no partner (Manjikian and Abdelrahman, "Fusion of
loops for parallelism and locality"). A round fuses disjoint pairs, and the next one may fuse the
results, or the inner loops that have become neighbours.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.dependences import Ordering, Reference, directions
from dfa.analyses.memory import is_allocated
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.errors import UsageError
from dfa.graph import free_values
from dfa.interfaces import ALLOCATES
from dfa.ir import Builder, Operation, Value
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops import options
from dfa.transforms.loops.copies import continuation, copy_body
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import form_of, operands_in
from dfa.transforms.loops.motion import nested_effects, unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of
from dfa.transforms.loops.temporaries import contract

_ROUNDS: Final = 8
_MOST_SHIFT: Final = 8
_NEIGHBOURS: Final = 4
"""A loop looks for its partner among this many of the loops before it."""
_MODES: Final = ("greedy", "producer", "sibling")
_OPTIONS: Final = {
    "mode": "greedy",
    "maximal": "false",
    # Nothing is computed twice and no buffer is made, so these three change nothing.
    "compute-tolerance": "0.3",
    "fast-mem-space": "0",
    "local-buf-threshold": "0",
}


@scope_pass(
    "affine-loop-fusion", "Fuse loops that share an array, and shrink temporaries", _OPTIONS
)
def affine_loop_fusion(scope: Operation, context: PassContext) -> None:
    mode = context.options.get("mode", "greedy")
    if mode not in _MODES:
        raise UsageError(f"the option 'mode' is greedy, producer or sibling, not '{mode}'")
    maximal = options.flag(context, "maximal") and mode == "greedy"
    peeled: set[Operation] = set()
    arrays: dict[Value, None] = {}
    for _ in range(_ROUNDS):
        nests = nests_of(scope, context)
        if nests is None:
            break
        for fusion in Round(nests, "maximal" if maximal else mode, peeled).fusions():
            arrays.update(dict.fromkeys(fusion.temporaries))
            fusion.plan(nests)
        if not nests.apply():
            break
    contract(scope, context, list(arrays))


class _Fusion:
    """Counter `j` of `second` runs with counter `j + offset` of `first`, which has a `lead`.

    `second` then ends `lag` after `first`, or before it if that is negative. The `raised` ops
    between the two move above both.
    """

    def __init__(self, first: CountedLoop, second: CountedLoop, peeled: set[Operation]) -> None:
        self.first = first
        self.second = second
        self.offset = 0
        self.lead = 0
        self.lag = 0
        self.raised: list[Operation] = []
        self.temporaries: list[Value] = []
        self.end_fits = True
        self._peeled = peeled

    def plan(self, nests: Nests) -> None:
        nests.plan(self.second.op, "fused a loop into an earlier one", self._apply)

    def _apply(self) -> None:
        first, second, main = self.first, self.second, self.first
        block = Builder.before(first.op).block
        for op in self.raised:
            block.insert(op, first.op)
        if self.lead:
            main, start = continuation(first), first.lower[0] + self.lead
            main.set_bounds(lower=[start])
            first.set_bounds(upper=[start] if first.trips else [start, *first.upper])
            self._peeled.add(first.op)
        if self.lag < 0:
            end, rest = self._end(main), continuation(main)
            rest.set_bounds(lower=[end] if main.trips else [end, *main.lower])
            main.set_bounds(upper=[end])
            self._peeled.add(rest.op)
        added = main.carry(second.inits) if second.inits else []
        builder, own = main.at_end(), len(main.carried) - len(added)
        variable = main.indices(builder).value(form_of(main.variable) - self.offset)
        yielded = copy_body(second, builder, variable, added)
        main.set_yielded([*main.yielded[:own], *yielded])
        if self.lag > 0:
            end = self._end(second)
            second.set_inits(main.op.results[own:])
            second.set_bounds(lower=[end] if second.trips else [end, *second.lower])
            self._peeled.add(second.op)
        else:
            second.op.replace_with(main.op.results[own:])

    def _end(self, loop: CountedLoop) -> Linear:
        """Where the iterations begin that the longer loop does alone."""
        low, high, extra, trips = loop.lower[0], loop.upper[0], abs(self.lag), loop.trips
        if trips:
            return low + max(trips * loop.constant_step - extra, 0)
        if not self.end_fits:
            high = form_of(loop.indices().greatest([high, low + extra]), True, loop.unsigned)
        return high - extra


class Round:
    """Besides the pass's modes, `mode` may be "maximal", for any two loops, or "temporary", for
    those that sweep a local array once each. The `peeled` loops of earlier rounds are left alone.
    """

    def __init__(self, nests: Nests, mode: str, peeled: set[Operation]) -> None:
        self._nests = nests
        self._mode = mode
        self._peeled = peeled
        self._references: dict[Operation, list[Reference]] = {}

    def fusions(self) -> list[_Fusion]:
        """No two of them touch the same op, or an op inside another's."""
        found: list[_Fusion] = []
        taken: set[Operation] = set()
        pending = [loop for loop in self._nests.loops if loop.op not in self._peeled]
        for second in sorted(pending, key=self._nests.depth):
            fusion = None if second.op in taken else self._find(second, taken)
            op = None if fusion is None else second.op
            while fusion is not None and op is not None:
                taken.update(op.walk())
                op = None if op is fusion.first.op else op.previous
            if fusion is not None:
                found.append(fusion)
        return found

    def _find(self, second: CountedLoop, taken: set[Operation]) -> _Fusion | None:
        between: list[Operation] = []
        op, seen = second.op.previous, 0
        while op is not None and op not in taken and seen < _NEIGHBOURS:
            first = self._nests.loop(op)
            if first is not None:
                seen += 1
                fusion = _Fusion(first, second, self._peeled)
                if op not in self._peeled and self._pays(fusion):
                    why = self._obstacle(fusion, between[::-1])
                    if not self._nests.refuse(second, "fused", why):
                        return fusion
            between.append(op)
            op = op.previous
        return None

    def _of(self, op: Operation) -> list[Reference]:
        if op not in self._references:
            self._references[op] = self._nests.references([op])
        return self._references[op]

    def _pays(self, fusion: _Fusion) -> bool:
        firsts, seconds = self._of(fusion.first.op), self._of(fusion.second.op)
        read = {each.base for each in seconds if not each.writes}
        produced = [each for each in firsts if each.writes and each.base in read]
        bases = [each.access.extent.base for each in produced]
        fusion.temporaries = [base for base in bases if base is not None and is_allocated(base)]
        if self._mode == "temporary":
            depth, local = self._nests.depth(fusion.first), set(fusion.temporaries)
            uses = [each for each in [*firsts, *seconds] if each.access.extent.base in local]
            kept = any(self._nests.memory.escapes(base) for base in local)
            return bool(uses) and not kept and all(_sweeps(each, depth) for each in uses)
        if self._mode == "producer":
            return bool(produced)
        if self._mode == "sibling":
            return not produced and any(each.base in read for each in firsts)
        shared = {each.base for each in seconds}
        return self._mode == "maximal" or any(each.base in shared for each in firsts)

    def _obstacle(self, fusion: _Fusion, between: list[Operation]) -> str:
        first, second = fusion.first, fusion.second
        why = unknown_inside(first) or unknown_inside(second)
        if not why and second.inits and not first.can_carry:
            why = "the loop before it cannot carry its values"
        why = why or self._align(fusion) or self._shift(fusion)
        if not why and self._mode == "temporary" and self._is_far(fusion):
            why = "it would read values too long after they are written"
        for op in [first.op, *between, second.op]:
            why = why or self._nests.interruption(op)
        return why or self._clear(fusion, between)

    def _is_far(self, fusion: _Fusion) -> bool:
        """Whether a fused innermost loop would pass values on in memory, which defeats vectors.

        Scalar replacement hands a value only to the next iteration.
        """
        nests, first = self._nests, fusion.first
        writes = [each for each in self._of(first.op) if each.writes]
        reach = fusion.offset - first.constant_step

        def ordering(ours: list[Linear], theirs: list[Linear]) -> list[LinearConstraint]:
            return [ours[0] < theirs[0] + reach]

        pairs = nests.conflicts(writes, self._of(fusion.second.op), nests.depth(first), ordering)
        return not nests.inside(first) and next(pairs, None) is not None

    def _align(self, fusion: _Fusion) -> str:
        """Pairs the first iterations of the two."""
        first, second = fusion.first, fusion.second
        if not first.is_like(second) or first.step.key != second.step.key:
            return "it counts in another way than the loop before it"
        if first.trips == 0 or second.trips == 0:
            return "one of the two loops never runs"
        offset = self._gap(second, second.lower, first, first.lower)
        lag = self._gap(first, first.upper, second, second.upper)
        if offset is not None and first.trips and second.trips:
            lag = (second.trips - first.trips) * first.constant_step - offset
        if offset is None or lag is None:
            return "its bounds are not a constant away from those of the loop before it"
        fusion.offset, fusion.lag = offset, lag + offset
        return ""

    def _gap(
        self, one: CountedLoop, bounds: list[Linear], other: CountedLoop, others: list[Linear]
    ) -> int | None:
        """The constant by which each of `others` exceeds its counterpart in `bounds`."""
        if len(bounds) != len(others):
            return None
        gaps = set()
        for low, high in zip(bounds, others, strict=True):
            gap = high - low
            if gap.terms and not one.is_affine:
                form, unsigned = self._nests.form, one.unsigned
                gap = form(high, other.op, unsigned) - form(low, one.op, unsigned)
            gaps.add(None if gap.terms else gap.constant)
        return gaps.pop() if len(gaps) == 1 else None

    def _shift(self, fusion: _Fusion) -> str:
        """Delays the second loop by the fewest iterations that reverse no dependence."""
        nests, leads = self._nests, _leads(fusion)
        firsts, seconds = self._of(fusion.first.op), self._of(fusion.second.op)
        depth = nests.depth(fusion.first)

        def obstacle(lead: int) -> str:
            return nests.obstacle(firsts, seconds, depth, _overtaken(fusion.offset + lead))

        why = obstacle(0)
        if why and obstacle(leads[-1]):
            return why
        if why:
            fusion.lead = next(lead for lead in leads[1:] if not obstacle(lead))
        fusion.offset += fusion.lead
        fusion.lag += fusion.lead
        if self._can_peel(fusion):
            return ""
        return why or "the iterations that are left over have no valid bounds"

    def _can_peel(self, fusion: _Fusion) -> bool:
        nests, first, lag = self._nests, fusion.first, fusion.lag
        if abs(fusion.offset) > first.limits[1] >> first.unsigned:
            return False
        start = first.lower[0] + fusion.lead
        if fusion.lead and (len(first.lower) > 1 or not nests.fits(start, first)):
            return False
        longer = fusion.second if lag > 0 else first
        if not lag:
            return True
        if len(longer.lower) > 1 or len(longer.upper) > 1 or not first.constant_step:
            return False
        if first.trips and fusion.second.trips:
            return True
        if first.constant_step != 1 or longer.trips:
            return False
        low, high = longer.lower[0] if lag > 0 else start, longer.upper[0]
        fusion.end_fits = nests.fits(high - abs(lag), longer)
        symbols = not longer.is_affine or all(each.is_symbol for each in operands_in([low, high]))
        return fusion.end_fits or (symbols and nests.fits(low + abs(lag), longer))

    def _clear(self, fusion: _Fusion, between: list[Operation]) -> str:
        """Each op between the two goes above the first if it can, and else ends up below both."""
        nests, first, second = self._nests, fusion.first, fusion.second
        depth, anyhow = nests.depth(first), directions("")
        late = set(first.op.results)
        below: list[Operation] = []
        touches_below = False
        for op in between:
            own = self._of(op)
            if (
                late.isdisjoint(free_values(op))
                and not (touches_below and nested_effects(op) & ~ALLOCATES)
                and not (own and nests.obstacle(self._of(first.op), own, depth, anyhow))
            ):
                fusion.raised.append(op)
            else:
                late.update(op.results)
                below.append(op)
                touches_below = touches_below or bool(own)
        if not late.isdisjoint(free_values(second.op)):
            return "it needs a value that is known only after the loop before it"
        passed = [each for op in below for each in self._of(op)]
        return nests.obstacle(passed, self._of(second.op), depth, anyhow)


def _leads(fusion: _Fusion) -> list[int]:
    """The delays worth trying: short ones from the first iterations, or from equal counters."""
    step, trips = fusion.first.constant_step, fusion.first.trips
    if not step:
        return [0]
    equal = max(-fusion.offset // step, 0)
    shifts = {0}
    for start in (0, equal):
        most = _MOST_SHIFT if trips is None else min(_MOST_SHIFT, (trips - start - 1) // 2)
        shifts.update(range(start, start + most + 1))
    return [shift * step for shift in sorted(shifts)]


def _sweeps(reference: Reference, depth: int) -> bool:
    """Whether it has a subscript for each loop around it, from this depth on."""
    subscripts = reference.access.subscripts
    return bool(subscripts) and len(reference.levels) - depth <= len(subscripts[0].first)


def _overtaken(offset: int) -> Ordering:
    """The iterations of the first loop that would run after one of the second."""

    def ordering(first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
        return [first[0] > second[0] + offset]

    return ordering
