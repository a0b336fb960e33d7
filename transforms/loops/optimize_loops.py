"""`--optimize-loops`: a schedule for each nest, chosen by the model in `costs`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final

from dfa.analyses.dependences import directions
from dfa.arithmetic.linear import Linear
from dfa.ir import Operation, Rewriter
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops import costs
from dfa.transforms.loops.accumulators import Accumulators
from dfa.transforms.loops.affine_loop_distribute import Statements
from dfa.transforms.loops.affine_loop_fusion import Round
from dfa.transforms.loops.affine_loop_interchange import Interchange, imperfection
from dfa.transforms.loops.affine_loop_unroll import unroll_fully
from dfa.transforms.loops.affine_loop_unroll_jam import Jam
from dfa.transforms.loops.affine_scalrep import forward, promote
from dfa.transforms.loops.copies import continuation
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import form_of
from dfa.transforms.loops.nests import Nests, enclosing, nests_of
from dfa.transforms.loops.temporaries import contract
from dfa.transforms.loops.trials import Trial, trials_of

_MOST_MOVES: Final = 8
"""Distributions and interchanges, one after the other, in one nest."""
_NEAREST_FACTOR: Final = 4
_SECOND_FACTOR: Final = 2
_LAGS: Final = (1, 2)


@scope_pass("optimize-loops", "Apply the loop transforms that the cost model expects to pay")
def optimize_loops(scope: Operation, context: PassContext) -> None:
    nests = nests_of(scope, context)
    if nests is None or context.rewriter.exhausted:
        return
    trials = trials_of(nests)
    for trial in trials:
        trial.begin()
    schedule = _Schedule(scope, context, trials)
    for step in (schedule.fuse, _unroll_short, _reorder):
        for _ in range(_MOST_MOVES):
            if not schedule.run(step):
                break
    for step in (_peel, _jam_nearest, _jam_second, forward, promote):
        schedule.run(step)
    for trial in trials:
        trial.reconnect()
    # Last first, since a test may use the results of an earlier holder.
    for trial in reversed(trials):
        trial.end(context.rewriter)
    # By now scalar replacement has had the subscripts in their plain form.
    arrays = dict.fromkeys([array for trial in trials for array in trial.own_temporaries()])
    contract(scope, context, list(arrays))


class _Schedule:
    """Runs steps on all trials at once. Only the end of a trial counts as a rewrite."""

    def __init__(self, scope: Operation, context: PassContext, trials: list[Trial]) -> None:
        self._scope = scope
        self._trials = {each.holder: each for each in trials}
        self._context = PassContext(Rewriter(None, context.rewriter.on_remark), context.analyses)
        self._nests: Nests | None = None
        self._peeled: set[Operation] = set()

    def _trial(self, op: Operation) -> Trial | None:
        outer = enclosing(op, self._trials)
        return None if outer is None else self._trials[outer]

    def fuse(self, nests: Nests, loops: list[CountedLoop]) -> None:
        for fusion in Round(nests, "temporary", self._peeled).fusions():
            trial = self._trial(fusion.second.op)
            if trial is not None and costs.fusion_pays(nests, fusion.first, fusion.second):
                trial.temporaries.update(dict.fromkeys(fusion.temporaries))
                fusion.plan(nests)

    def run(self, step: Callable[[Nests, list[CountedLoop]], None]) -> bool:
        """The step is given the innermost loops."""
        nests = self._nests = self._nests or nests_of(self._scope, self._context)
        if nests is None:
            return False
        for holder, trial in self._trials.items():
            nests.separations[holder] = trial.separation(nests)
            nests.separations[holder].asked.clear()
        step(nests, [loop for loop in nests.innermost() if self._trial(loop.op) is not None])
        for op in nests.planned:
            changed = self._trial(op)
            if changed is not None:
                changed.is_changed = True
                changed.needed |= changed.separation(nests).asked
        if not nests.apply():
            return False
        self._nests = None
        self._context.analyses.release(self._scope)
        return True


class _Claims:
    """The loops that a planned edit will copy or move. No other edit may touch them."""

    def __init__(self) -> None:
        self._ops: set[Operation] = set()

    def is_free(self, loop: CountedLoop) -> bool:
        return loop.op not in self._ops

    def take(self, loop: CountedLoop) -> None:
        self._ops.update(loop.op.walk())
        outer = loop.op.parent_op
        while outer is not None and outer not in self._ops:
            self._ops.add(outer)
            outer = outer.parent_op


def _unroll_short(nests: Nests, loops: list[CountedLoop]) -> None:
    """A few iterations are better seen as one statement of the loop around them."""
    for loop in loops:
        if nests.around(loop.op) is not None and costs.is_short(loop):
            nests.plan(loop.op, "unrolled a loop fully", partial(unroll_fully, loop))


def _reorder(nests: Nests, loops: list[CountedLoop]) -> None:
    """Takes one step towards making the cheapest loop around each body its innermost."""
    claims = _Claims()
    for inner in reversed(loops):
        sums = Accumulators(nests, inner) if inner.carried else None
        chain = [inner] if sums is None else list(sums.loops)
        while sums is None or sums.stores:
            outer = nests.loop(chain[-1].op.parent_op)
            if outer is None or outer.carried:
                break
            chain.append(outer)
        if len(chain) == 1:
            continue
        cells = costs.rows(nests, inner) + ([] if sums is None else nests.references(sums.stores))
        prices = [costs.iteration_cost(nests, cells, each) for each in chain]
        for at in sorted(range(len(chain)), key=lambda n: prices[n]):
            if prices[at] >= prices[0] or _sink(nests, chain[: at + 1], sums, claims):
                break


def _sink(
    nests: Nests, chain: list[CountedLoop], sums: Accumulators | None, claims: _Claims
) -> bool:
    """Moves the last of these loops towards the first one's place. False if it cannot."""
    top, inside = chain[-1], nests.references([chain[0].op])
    for count in range(len(chain) - 1):
        passed = directions("< " + "= " * count + ">")
        why = nests.obstacle(inside, inside, nests.depth(top), passed)
        if nests.refuse(top, "made innermost", why):
            return False
    if sums is not None and len(chain) > len(sums.loops):
        if claims.is_free(chain[len(sums.loops)]):
            claims.take(chain[len(sums.loops)])
            sums.plan()
        return True
    swap = Interchange(nests, top, chain[-2])
    for at in range(1, len(chain)):
        outer, inner = chain[at], chain[at - 1]
        if why := imperfection(nests, outer, inner):
            if outer.carried:
                return not nests.refuse(outer, "interchanged", why)
            body = Statements(nests, outer)
            place = body.ops.index(inner.op)
            cuts = [cut for cut in (place, place + 1) if 0 < cut < len(body.ops)]
            if not cuts or body.allowed(cuts) != cuts:
                return not nests.refuse(outer, "distributed", body.reason or "it is not perfect")
            if outer is top and nests.refuse(top, "interchanged", swap.obstacle()):
                return False
            if claims.is_free(outer):
                claims.take(outer)
                body.plan(cuts)
            return True
    if nests.refuse(top, "interchanged", swap.obstacle()):
        return False
    if claims.is_free(top):
        claims.take(top)
        swap.plan()
    return True


def _peel(nests: Nests, loops: list[CountedLoop]) -> None:
    """Splits a loop around the one iteration that writes a cell which all the others only read."""
    for loop in loops:
        cells = costs.rows(nests, loop) if loop.constant_step == 1 else []
        moves = [(each, costs.movement(nests, each, loop)) for each in cells]
        reads = [each for each, move in moves if move == costs.FIXED and not each.writes]
        writes = [each for each, move in moves if move == costs.ADJACENT and each.writes]
        for write, read in nests.conflicts(writes, reads, nests.depth(loop), directions("")):
            counter = nests.dependences.levels(loop.op)[0].counter
            if write.base == read.base and len(write.places) == len(read.places) == 1:
                where = read.places[0].first[-1] - (write.places[0].first[-1] - counter)
                for outer in [nests.loop(each.loop.op) for each in write.levels if each.loop]:
                    if outer is None or outer is loop or not outer.is_like(loop):
                        continue
                    gap = where - nests.dependences.levels(outer.op)[0].counter
                    point = form_of(outer.variable) + gap.constant
                    if not gap.terms and nests.fits(point, loop) and nests.fits(point + 1, loop):
                        nests.plan(loop.op, "peeled an iteration", partial(_split, loop, point))
                        break
            break


def _split(loop: CountedLoop, point: Linear) -> None:
    lower, upper = loop.lower, loop.upper
    middle = continuation(loop)
    continuation(middle).set_bounds(lower=[*lower, point + 1])
    middle.set_bounds([*lower, point], [*upper, point + 1])
    loop.set_bounds(upper=[*upper, point])


def _jam_nearest(nests: Nests, loops: list[CountedLoop]) -> None:
    claims = _Claims()
    for inner in loops:
        outer = nests.around(inner.op)
        if outer is None or not claims.is_free(outer):
            continue
        # A loop that also holds deeper nests spends its time in those.
        if any(nests.around(each.op) is not outer for each in nests.inside(outer)):
            continue
        factor = costs.jam_factor(nests, inner, outer, _NEAREST_FACTOR)
        lags: tuple[int, ...] = (0,)
        if costs.is_recurrence(nests, inner):
            factor = costs.fitting_factor(inner, outer, _NEAREST_FACTOR)
            lags += _LAGS if len(nests.inside(outer)) == 1 else ()
        if factor > 1 and any(_jam(nests, inner, outer, factor, lag) for lag in lags):
            claims.take(outer)


def _jam_second(nests: Nests, loops: list[CountedLoop]) -> None:
    claims = _Claims()
    for inner in loops:
        middle = nests.around(inner.op)
        outer = None if middle is None else nests.around(middle.op)
        if outer is not None and claims.is_free(outer):
            factor = costs.jam_factor(nests, inner, outer, _SECOND_FACTOR)
            if factor > 1 and _jam(nests, inner, outer, factor, 0):
                claims.take(outer)


def _jam(nests: Nests, inner: CountedLoop, outer: CountedLoop, factor: int, lag: int) -> bool:
    jam = Jam(nests, outer, factor, lag)
    if inner.op not in jam.shared or nests.refuse(outer, "unrolled and jammed", jam.obstacle()):
        return False
    jam.plan()
    return True
