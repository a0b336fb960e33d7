"""Interchange: a loop and the only loop in it change places (Allen and Kennedy, chapter 5.2).

Where the inner bounds depend on the outer counter, one step of Fourier-Motzkin elimination gives
the new bounds.
"""

from __future__ import annotations

from dfa.analyses.dependences import directions
from dfa.arithmetic.linear import Linear
from dfa.interfaces import DISJOINT, NSW, NUW, TRAPS, behavior
from dfa.ir import Builder, Operation, Value
from dfa.passes import PassContext, scope_pass
from dfa.transforms.loops import options
from dfa.transforms.loops.accumulators import hands_on
from dfa.transforms.loops.copies import copy_ops, formulas_of, guard, is_formula
from dfa.transforms.loops.costs import iteration_cost, rows
from dfa.transforms.loops.counted import CountedLoop
from dfa.transforms.loops.indices import coefficient, form_of, replaced, values_in
from dfa.transforms.loops.motion import unknown_inside
from dfa.transforms.loops.nests import Nests, nests_of


@scope_pass(
    "affine-loop-interchange",
    "Swap the two innermost loops of each nest",
    {"only-profitable": "false"},
)
def affine_loop_interchange(scope: Operation, context: PassContext) -> None:
    choosy = options.flag(context, "only-profitable")
    nests = nests_of(scope, context)
    if nests is None:
        return
    for inner in reversed(nests.innermost()):
        outer = nests.loop(inner.op.parent_op)
        if outer is None:
            continue
        cells = rows(nests, inner) if choosy else []
        if choosy and iteration_cost(nests, cells, outer) >= iteration_cost(nests, cells, inner):
            continue
        swap = Interchange(nests, outer, inner)
        why = imperfection(nests, outer, inner) or swap.obstacle()
        if not nests.refuse(outer, "interchanged", why):
            swap.plan()
    nests.apply()


def imperfection(nests: Nests, outer: CountedLoop, inner: CountedLoop) -> str:
    """Why the outer loop does more than to work out values and then run the inner one."""
    others = [op for op in outer.ops if op is not inner.op and not is_formula(op)]
    if inner.op.next is not outer.terminator or (
        others and set(others) - nests.steady_loads(outer)
    ):
        return "it holds more than the inner loop"
    carried = [*outer.carried, *inner.carried]
    if carried and not _is_reduction(nests, outer, inner):
        return f"each iteration needs {carried[0]!r} from the one before"
    return ""


def _is_reduction(nests: Nests, outer: CountedLoop, inner: CountedLoop) -> bool:
    """Whether the outer loop only hands on what the inner one accumulates, in any order."""
    if not hands_on(outer, inner):
        return False
    deeper = nests.loop(inner.terminator.previous)
    if deeper is not None and _is_reduction(nests, inner, deeper):
        return True
    found = [each for each in nests.dependences.reductions(inner.op) if each.reorderable]
    # In another order, a partial sum might break the promise of a flag.
    flags = [behavior(op).flags & (NSW | NUW | DISJOINT) for each in found for op in each.ops]
    return len(found) == len(inner.carried) and not any(flags)


def extremes(
    form: Linear, variable: Value, bounds: list[list[Linear]], is_lower: bool
) -> list[Linear]:
    """Limits of a linear form, while a variable is within a loop's lower and upper bounds."""
    slope = coefficient(form, variable) or 0
    ends = bounds[0] if (slope > 0) == is_lower else [each - 1 for each in bounds[1]]
    return [replaced(form, {variable: end}) for end in ends] if slope else [form]


def _bound_ops(outer: CountedLoop, inner: CountedLoop) -> list[Operation] | None:
    """The ops that give the inner loop its operands, if they can run before the outer loop."""
    ops = formulas_of(outer, [v for v in inner.op.operands if v not in outer.carried])
    if ops is None or any(outer.variable in op.operands for op in [*ops, inner.op]):
        return None
    return ops


def _move_out(inner: CountedLoop, ops: list[Operation], builder: Builder) -> None:
    """Makes the loop take its operands from copies of its `_bound_ops`."""
    values: dict[Value, Value] = {}
    copy_ops(ops, builder, values)
    for at, operand in enumerate(list(inner.op.operands)):
        inner.op.set_operand(at, values.get(operand, operand))


class Interchange:
    """`obstacle` leaves out what `imperfection` says, since distribution may mend that."""

    def __init__(self, nests: Nests, outer: CountedLoop, inner: CountedLoop) -> None:
        self._nests = nests
        self._outer = outer
        self._inner = inner
        self._is_entered = False
        self._bounds: list[list[Linear]] = []
        """In a triangular nest: the new lower and upper bounds of `inner`, then of `outer`."""

    def obstacle(self) -> str:
        nests, outer, inner = self._nests, self._outer, self._inner
        ops = _bound_ops(outer, inner)
        if ops is None and not self._solve():
            return "the bounds of the inner loop cannot be solved for the outer counter"
        constant = not values_in([*inner.lower, *inner.upper, inner.step])
        safe = constant and not any(behavior(op).effects & TRAPS for op in ops or [])
        self._is_entered = safe or nests.is_entered(outer)
        inside = nests.references([inner.op])
        why = unknown_inside(inner)
        why = why or nests.obstacle(inside, inside, nests.depth(outer), directions("< >"))
        return why or nests.interruption(inner.op)

    def _solve(self) -> bool:
        nests, outer, inner = self._nests, self._outer, self._inner
        if not outer.is_like(inner) or outer.constant_step != 1 or inner.constant_step != 1:
            return False
        i, j = outer.variable, form_of(inner.variable)
        bounds: list[list[Linear]] = [[], [], outer.lower, outer.upper]
        solved: list[Linear] = []
        for side, forms in enumerate((inner.lower, inner.upper)):
            for form in [nests.exact(each, inner) for each in forms]:
                slope, others = coefficient(form, i), [v for v in values_in([form]) if v is not i]
                if slope not in (-1, 0, 1) or not all(map(outer.is_outside, others)):
                    return False
                bounds[side] += extremes(form, i, [outer.lower, outer.upper], side == 0)
                if slope:
                    # `j >= form` or `j + 1 <= form`, with `i` alone on one side.
                    limit = (j + side - (form - form_of(i) * slope)) * slope
                    is_upper = (slope > 0) == (side == 0)
                    solved.append(limit + 1 if is_upper else limit)
                    bounds[3 if is_upper else 2].append(solved[-1])
        ends = [bounds[0][0], bounds[1][0] - 1]
        checked = [replaced(form, {inner.variable: end}) for form in solved for end in ends]
        self._bounds = bounds
        return all(nests.fits(each, outer, inner.op) for each in bounds[0] + bounds[1] + checked)

    def plan(self) -> None:
        """The forms of new bounds name values, so plan the nests of a block last first."""
        self._nests.plan(self._outer.op, "interchanged two loops", self._apply)

    def _apply(self) -> None:
        outer, inner, bounds = self._outer, self._inner, self._bounds
        if not self._is_entered:
            guard(outer)
        builder = Builder.before(outer.op)
        if not bounds:
            _move_out(inner, _bound_ops(outer, inner) or [], builder)
        builder.insert(inner.op)
        for op in inner.ops:
            outer.body.insert(op, outer.terminator)
        inner.body.insert(outer.op, inner.terminator)
        for own, other in zip(inner.carried, outer.carried, strict=True):
            own.replace_with(other)
        for own, other in zip(outer.op.results, inner.op.results, strict=True):
            own.replace_with(other)
        inner.set_inits(outer.inits)
        outer.set_inits(inner.carried)
        outer.set_yielded(inner.yielded)
        inner.set_yielded(outer.op.results)
        if bounds:
            inner.set_bounds(bounds[0], bounds[1], inner.step)
            outer.set_bounds(bounds[2], bounds[3])
