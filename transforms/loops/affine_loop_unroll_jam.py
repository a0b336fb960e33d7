"""Unroll-and-jam: the copies of an outer loop's body share its inner loops.

The loops that the copies share cut the body into runs of other ops. Each run is done for all copies
in turn, and then comes the shared loop (Allen and Kennedy, chapter 8.4). Where an inner loop's
bounds rise with the outer counter, the copies share the iterations that all of them have. Each does
its earlier ones at the end of the run before, and its later ones at the start of the run after.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.analyses.dependences import Reference
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.interfaces import OP, RECURSIVE, SEQUENTIAL, behavior
from dfa.ir import Block, Builder, Operation, Region, Value, clone, erase_together
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops import options
from dfa.transforms.loops.copies import MOST_OPS, copy_ops, is_formula
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.grouping import group, grouping
from dfa.transforms.loops.indices import coefficient, form_of, operands_in, replaced, values_in
from dfa.transforms.loops.motion import unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of

_MOST_SHARED: Final = 16
"""In one block. Each is checked against all that follows it."""

Copies = list[dict[Value, Value]]


@scope_pass(
    "affine-loop-unroll-jam",
    "Unroll the outermost loops, and merge the copies of their inner loops",
    {"unroll-jam-factor": "4"},
)
def affine_loop_unroll_jam(scope: Operation, context: PassContext) -> None:
    factor = options.integer(context, "unroll-jam-factor")
    nests = nests_of(scope, context) if factor > 1 else None
    if nests is not None:
        for loop in nests.loops:
            if nests.around(loop.op) is None:
                jam = Jam(nests, loop, factor)
                if not nests.refuse(loop, "unrolled and jammed", jam.obstacle()):
                    jam.plan()
        nests.apply()


class _Shared:
    """A loop or a conditional. From one copy to the next, a loop's bounds rise by these amounts."""

    def __init__(self, loop: CountedLoop | None, lower: int = 0, upper: int = 0) -> None:
        self.loop = loop
        self.lower = lower
        self.upper = upper


class Jam:
    """With a `lag`, each copy runs that many inner iterations behind the one before."""

    def __init__(self, nests: Nests, loop: CountedLoop, factor: int, lag: int = 0) -> None:
        self._nests = nests
        self._loop = loop
        self._factor = factor
        self._lag = lag
        self._how = ""
        self._varying = set(loop.body.arguments)
        self.shared: dict[Operation, _Shared] = {}
        self._find_shared(loop.body)

    def _find_shared(self, block: Block) -> None:
        count = 0
        for op in block.ops:
            same = not any(each in self._varying for each in op.operands)
            if not same or not is_formula(op):
                self._varying.update(op.results)
            inner, found = self._nests.loop(op), None
            if inner is not None:
                found = self._as_shared(inner)
                self._varying.update(inner.carried)
            elif same and _is_conditional(op) and any(map(self._nests.loop, op.walk())):
                found = _Shared(None)
            if found is not None and count < _MOST_SHARED:
                count += 1
                self.shared[op] = found
                for each in op.blocks:
                    self._find_shared(each)

    def _as_shared(self, inner: CountedLoop) -> _Shared | None:
        lower, upper = self._rise(inner, inner.lower), self._rise(inner, inner.upper)
        if lower < 0 or upper < 0 or self._varies([inner.step]):
            return None
        if (lower or upper or self._lag) and inner.constant_step != 1:
            return None
        if self._lag:
            reach = self._lag * (self._factor - 1)
            ends = [each + reach for each in inner.lower] + [each - reach for each in inner.upper]
            if lower or upper or len(ends) != 2 or self._nests.inside(inner):
                return None
            if not all(self._nests.fits(each, inner) for each in ends):
                return None
        if (lower or upper) and len(inner.lower) + len(inner.upper) > 2:
            return None
        return _Shared(inner, lower, upper)

    def _varies(self, forms: Sequence[Linear]) -> bool:
        return any(each in self._varying for each in values_in(forms))

    def _rise(self, inner: CountedLoop, bounds: list[Linear]) -> int:
        """Negative unless it is a known amount."""
        if not self._varies(bounds):
            return 0
        loop, form = self._loop, self._nests.exact(bounds[0], inner)
        others = [each for each in values_in([form]) if each is not loop.variable]
        slope = coefficient(form, loop.variable) or 0
        plain = slope > 0 and loop.is_like(inner) and all(map(loop.is_outside, others))
        return slope * loop.constant_step if plain and loop.constant_step else -1

    def _runs(self, block: Block) -> tuple[list[list[Operation]], list[Operation]]:
        """There is one run more than there are shared ops. The terminator is left out."""
        runs: list[list[Operation]] = [[]]
        shared = []
        for op in block.ops[:-1]:
            if op in self.shared:
                shared.append(op)
                runs.append([])
            else:
                runs[-1].append(op)
        return runs, shared

    def obstacle(self) -> str:
        loop, trips = self._loop, self._loop.trips
        if trips is not None and trips < self._factor:
            return f"it has fewer than {self._factor} iterations"
        if len(loop.op.walk()) * self._factor > MOST_OPS:
            return f"that would take more than {MOST_OPS} ops"
        if self._lag and loop.constant_step != 1:
            return "its step is not 1"
        if not self.shared and self._nests.inside(loop):
            return "the bounds of its inner loops differ between its iterations"
        last = {each for op in self._runs(loop.body)[0][-1] for each in op.walk()}
        for use in [use for value in loop.carried for use in value.uses]:
            if use.op not in last and use.op is not loop.terminator:
                return f"each iteration needs {use.value!r} from the one before"
        self._how = grouping(self._nests, loop, self._factor)
        if not self._how:
            return "its remainder has no valid bound"
        why = unknown_inside(loop) or self._reversal(loop.body, 0)
        return why or (self._nests.interruption(loop.op) if self.shared else "")

    def _reversal(self, block: Block, depth: int) -> str:
        """A dependence from an earlier copy to a later one that would now run first."""
        references = self._nests.references
        runs, shared = self._runs(block)
        for at, op in enumerate(shared):
            own, found = references([op]), self.shared[op]
            before, after = references(runs[at]), references(runs[at + 1])
            later = references([*shared[at + 1 :], *[o for run in runs[at + 2 :] for o in run]])
            why = (
                self._conflict(after + later, before, depth, "", found)
                or self._conflict(later, own, depth, "", found)
                or self._conflict(own, before, depth, "lower", found)
                or self._conflict(after, own, depth, "upper", found)
                or (self._conflict(own, own, depth, "inner", found) if found.loop else "")
            )
            for each in op.blocks:
                why = why or self._reversal(each, depth + (found.loop is not None))
            if why:
                return why
        return ""

    def _conflict(
        self, firsts: list[Reference], seconds: list[Reference], depth: int, kind: str, at: _Shared
    ) -> str:
        """In one group, and in one iteration of the `depth` shared loops around."""
        nests, loop, inner = self._nests, self._loop, at.loop
        step = loop.constant_step

        def ordering(first: list[Linear], second: list[Linear]) -> list[LinearConstraint]:
            gap = second[0] - first[0]
            found = [gap > 0, gap < step * self._factor] if step else [gap > 0]
            found += [first[n].equals(second[n]) for n in range(1, depth + 1)]
            if kind == "inner":
                found.append(first[depth + 1] > second[depth + 1] + gap * self._lag)
            elif inner is not None and kind == "upper" and at.upper and not at.lower:
                bound = nests.form(inner.upper[0], inner.op, inner.unsigned)
                found.append(second[depth + 1] < bound)
            elif inner is not None and kind == "lower" and at.lower:
                bound = nests.form(inner.lower[0], inner.op, inner.unsigned)
                found.append(first[depth + 1] >= bound + gap * (at.lower // step))
            return found

        return nests.obstacle(firsts, seconds, nests.depth(loop), ordering)

    def plan(self) -> None:
        """Only after `obstacle` has found none."""
        self._nests.plan(self._loop.op, "unrolled and jammed a loop", self._apply)

    def _apply(self) -> None:
        loop, step = self._loop, self._loop.step
        group(loop, self._factor, self._how)
        old, yielded, builder = loop.ops, loop.yielded, loop.at_end()
        runs, shared = self._runs(loop.body)
        indices, start = loop.indices(builder), form_of(loop.variable)
        copies = [{loop.variable: indices.value(start + step * n)} for n in range(self._factor)]
        self._emit(runs, shared, builder, copies)
        loop.set_yielded(_mapped(yielded, copies[-1]))
        erase_together(old)

    def _emit(
        self, runs: list[list[Operation]], shared: list[Operation], builder: Builder, copies: Copies
    ) -> None:
        outer = self._loop
        for at, run in enumerate(runs):
            starts: list[list[Value]] = []
            for n, values in enumerate(copies):
                if at:
                    self._later_part(shared[at - 1], builder, copies, n)
                if n and at == len(shared) and builder.block is outer.body:
                    handed = _mapped(outer.yielded, copies[n - 1])
                    values.update(zip(outer.carried, handed, strict=True))
                copy_ops(run, builder, values)
                if at < len(shared):
                    starts.append(self._earlier_part(shared[at], builder, copies, n))
            if at < len(shared):
                self._common_part(shared[at], builder, copies, starts)

    def _common(self, op: Operation, copies: Copies, n: int) -> tuple[list[Linear], list[Linear]]:
        """The bounds of those iterations of copy `n` that are shared."""
        found, last = self.shared[op], self._factor - 1
        assert found.loop is not None
        lower, upper = _bounds(found.loop, copies[0])
        delay = (found.lower + self._lag) * last - self._lag * n
        return [each + delay for each in lower], [each - self._lag * n for each in upper]

    def _earlier_part(self, op: Operation, builder: Builder, copies: Copies, n: int) -> list[Value]:
        """Gives what the copy carries into the shared loop."""
        found, values = self.shared[op], copies[n]
        if found.loop is None:
            return []
        if n == self._factor - 1 or not (found.lower or self._lag):
            return _mapped(found.loop.inits, values)
        part = CountedLoop(builder.insert(clone(op, dict(values))))
        part.set_bounds(upper=[*part.upper, *self._common(op, copies, n)[0]])
        return list(part.op.results)

    def _later_part(self, op: Operation, builder: Builder, copies: Copies, n: int) -> None:
        found, values = self.shared[op], copies[n]
        if n and found.loop is not None and (found.upper or self._lag):
            inits = _mapped(op.results, values)
            part = CountedLoop(builder.insert(clone(op, values)))
            part.set_inits(inits)
            lower, upper = self._common(op, copies, n)
            part.set_bounds(lower=[*lower, *upper])

    def _common_part(
        self, op: Operation, builder: Builder, copies: Copies, starts: list[list[Value]]
    ) -> None:
        inner = self.shared[op].loop
        if inner is None:
            regions = [Region([Block() for _ in each.blocks]) for each in op.regions]
            made = builder.insert(Operation(op.shape, _mapped(op.operands, copies[0]), [], regions))
            for old, new in zip(op.blocks, made.blocks, strict=True):
                runs, shared = self._runs(old)
                self._emit(runs, shared, Builder(new, None, op), copies)
                new.append(clone(old.ops[-1]))
            return
        joint = inner.empty_copy(builder)
        for at, operand in enumerate(_mapped(joint.op.operands, copies[0])):
            joint.op.set_operand(at, operand)
        joint.carry([value for each in starts for value in each])
        if self.shared[op].lower or self._lag:
            joint.set_bounds(lower=self._common(op, copies, 0)[0])
        size, indices = len(inner.carried), joint.indices(joint.at_end())
        for n, values in enumerate(copies):
            values[inner.variable] = indices.value(form_of(joint.variable) - self._lag * n)
            values.update(zip(inner.carried, joint.carried[n * size :], strict=False))
            values.update(zip(op.results, joint.op.results[n * size :], strict=False))
        runs, shared = self._runs(inner.body)
        self._emit(runs, shared, joint.at_end(), copies)
        joint.set_yielded([value for each in copies for value in _mapped(inner.yielded, each)])


def _mapped(values: Sequence[Value], changes: dict[Value, Value]) -> list[Value]:
    return [changes.get(each, each) for each in values]


def _bounds(loop: CountedLoop, values: dict[Value, Value]) -> tuple[list[Linear], list[Linear]]:
    """Those of a copy of the loop."""
    used = [each for each in values_in([*loop.lower, *loop.upper]) if each in values]
    symbols = {each.value for each in operands_in([*loop.lower, *loop.upper]) if each.is_symbol}
    changes = {each: form_of(values[each], each in symbols, loop.unsigned) for each in used}
    return [replaced(f, changes) for f in loop.lower], [replaced(f, changes) for f in loop.upper]


def _is_conditional(op: Operation) -> bool:
    """Its operands choose one plain block to run once, and it has no results."""
    known = behavior(op)
    branch = known.region_branch
    if branch is None or known.execution != SEQUENTIAL or known.effects != RECURSIVE or op.results:
        return False
    if any(len(each.blocks) > 1 for each in op.regions) or any(b.arguments for b in op.blocks):
        return False
    return all(each.target == OP if each.source != OP else each.when for each in branch.routes)
