"""A sequential loop with one counter, whatever its op is, and the edits to its head."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.arithmetic.counting import is_regular
from dfa.arithmetic.linear import Linear
from dfa.interfaces import (
    OP,
    RECURSIVE,
    SEQUENTIAL,
    YIELDED,
    Bound,
    Counter,
    Counts,
    Target,
    Trips,
    behavior,
    declaration,
)
from dfa.ir import AFFINE_SCOPE, INDEX, INDEX_WIDTH, Block, Builder, Operation, Region, Value
from dfa.transforms.loops.indices import Indices, applied, as_map, form_of, is_writable

_ROUTES: Final = [(False, False), (False, True), (True, False), (True, True)]


class CountedLoop:
    """`variable` starts at the greatest of `lower`, and rises by `step` while below all `upper`.

    Everything is read from the op when it is asked for, so it is still right after other edits.
    A loop that `is_affine` has maps for bounds. Its variable may be a dimension of affine ops, so
    only what its `indices` build may replace that.
    """

    def __init__(self, op: Operation) -> None:
        """For an op that is known to be one. `counted_loop` finds out."""
        self.op = op
        counts, branch = declaration(op, Counts), behavior(op).region_branch
        assert counts is not None and branch is not None
        self._counts = counts
        self._resized = branch.resized
        self._inits = next(route.operands for route in branch.routes if route.source == OP)
        self.is_affine = counts.assign is not None
        self.unsigned = self._counter().unsigned

    def _counter(self) -> Counter:
        return behavior(self.op).counters[0]

    @property
    def body(self) -> Block:
        return self.op.regions[0].entry

    @property
    def terminator(self) -> Operation:
        last = self.body.last
        assert last is not None
        return last

    @property
    def ops(self) -> list[Operation]:
        """Those of the body, without the terminator."""
        return self.body.ops[:-1]

    @property
    def variable(self) -> Value:
        return self.body.arguments[0]

    @property
    def carried(self) -> list[Value]:
        """The `iter_args`. They start as `inits`, and are then what was `yielded`."""
        return self.body.arguments[1:]

    @property
    def inits(self) -> list[Value]:
        return self.op.group(self._inits) if self._inits else []

    @property
    def yielded(self) -> list[Value]:
        return list(self.terminator.operands)

    @property
    def lower(self) -> list[Linear]:
        return self._forms(self._counter().lower)

    @property
    def upper(self) -> list[Linear]:
        return self._forms(self._counter().upper)

    @property
    def step(self) -> Linear:
        return self._forms(self._counter().step)[0]

    @property
    def constant_step(self) -> int:
        """0 if it is not constant."""
        step = self.step
        return 0 if step.terms else step.constant

    def _forms(self, bound: Bound) -> list[Linear]:
        operands = [self.op.operands[at] for at in bound.operands]
        if self.is_affine:
            return applied(bound.map, operands)
        return [form_of(operands[0], False, self.unsigned)]

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest number that the variable can hold."""
        width = Target.of(self.op).width(self.variable.type)
        return (0, (1 << width) - 1) if self.unsigned else (-1 << width - 1, (1 << width - 1) - 1)

    @property
    def trips(self) -> int | None:
        """How often the body runs, if the bounds show it."""
        lower, upper, step = self.lower, self.upper, self.constant_step
        spans = [high - low for low in lower for high in upper]
        if any(not span.terms and span.constant <= 0 for span in spans):
            return 0
        if not step or any(span.terms for span in spans):
            return None
        return -(-min([span.constant for span in spans]) // step)

    def is_outside(self, value: Value) -> bool:
        """Whether a value is defined outside the body."""
        owner = None if value.block is None else value.block.parent_op
        return owner is None or not self.op.contains(owner)

    def is_like(self, other: CountedLoop) -> bool:
        """Whether the two count in the same way, so that one can take the other's bounds."""
        same = self.variable.type is other.variable.type and self.unsigned == other.unsigned
        return same and self.is_affine == other.is_affine

    def indices(self, builder: Builder | None = None) -> Indices:
        """Builds numbers like the variable, by default just before the loop."""
        place = builder or Builder.before(self.op)
        return Indices(place, self.variable.type, self.is_affine, self.unsigned)

    def at_start(self) -> Builder:
        return Builder(self.body, self.body.first, self.op)

    def at_end(self) -> Builder:
        return Builder(self.body, self.terminator, self.op)

    def set_bounds(
        self,
        lower: Sequence[Linear] | None = None,
        upper: Sequence[Linear] | None = None,
        step: Linear | None = None,
    ) -> None:
        """Each form must fit within `limits`. The step of an affine loop is a constant."""
        op, counter, assign = self.op, self._counter(), self._counts.assign
        if assign is not None:
            by = self.constant_step if step is None else step.constant
            assign(op, as_map(lower or self.lower), as_map(upper or self.upper), by)
            return
        indices = self.indices()
        if lower is not None:
            op.set_operand(counter.lower.operands[0], indices.greatest(lower))
        if upper is not None:
            op.set_operand(counter.upper.operands[0], indices.least(upper))
        if step is not None:
            op.set_operand(counter.step.operands[0], indices.value(step))

    def set_inits(self, values: Sequence[Value]) -> None:
        if self._inits:
            self.op.set_group(self._inits, values)

    def set_yielded(self, values: Sequence[Value]) -> None:
        yields = behavior(self.terminator).yields
        if yields is not None and yields.operands:
            self.terminator.set_group(yields.operands, values)

    @property
    def can_carry(self) -> bool:
        yields = behavior(self.terminator).yields
        return bool(self._inits) and yields is not None and bool(yields.operands)

    def carry(self, inits: Sequence[Value]) -> list[Value]:
        """Adds `iter_args` and their results, if it `can_carry`. Each is yielded as it is."""
        types = [each.type for each in inits]
        added = self.body.add_arguments(types)
        self.set_inits([*self.inits, *inits])
        self.set_yielded([*self.yielded, *added])
        self.op.add_results(types)
        if self._resized is not None:
            self._resized(self.op)
        return added

    def carry_nothing(self) -> None:
        """Erases the `iter_args` and the results, of which only the terminator may use any."""
        self.set_inits([])
        self.set_yielded([])
        self.body.erase_arguments(range(1, len(self.body.arguments)))
        self.op.erase_results(range(len(self.op.results)))
        self.carry([])

    def empty_copy(self, builder: Builder, inits: Sequence[Value] = ()) -> CountedLoop:
        """A loop of the same kind and with the same bounds, which only carries these values."""
        op, body = self.op, Block([self.variable.type])
        body.arguments[0].name = self.variable.name
        copy = Operation(op.shape, list(op.operands), [], [Region([body])])
        last = Operation(self.terminator.shape, self.yielded)
        Builder(body, None, op).insert(last)
        loop = CountedLoop(builder.insert(copy))
        loop.carry_nothing()
        loop.carry(inits)
        return loop


def counted_loop(op: Operation | None) -> CountedLoop | None:
    """The op as a loop, if its declarations say all that it does. Its step may be unknown."""
    if op is None or len(behavior(op).counters) != 1 or not _has_plain_routes(op):
        return None
    counter, counts = behavior(op).counters[0], declaration(op, Counts)
    if counts is None or counter.argument or not is_regular(op, counter):
        return None
    variable = op.regions[0].entry.arguments[0]
    width = Target.of(op).width(variable.type)
    if width < 2 or (counter.unsigned and variable.type is INDEX and width != INDEX_WIDTH):
        return None
    bounds = (counter.lower, counter.upper, counter.step)
    if counts.assign is None:
        plain = all(len(b.operands) == 1 and b.map is Bound([0]).map for b in bounds)
        if not plain or any(op.operands[b.operands[0]].type is not variable.type for b in bounds):
            return None
    loop = CountedLoop(op)
    types = [each.type for each in loop.carried]
    if any([each.type for each in row] != types for row in (loop.inits, loop.yielded, op.results)):
        return None
    forms, step = [*loop.lower, *loop.upper], loop.step
    if loop.is_affine and not all(map(is_writable, forms)):
        return None
    # Flattening keeps the sides of a division within 64 bits, but an index may have fewer.
    if width != INDEX_WIDTH and any(term.sides for form in forms for term in form.terms):
        return None
    return loop if step.terms or 0 < step.constant <= loop.limits[1] else None


def _has_plain_routes(op: Operation) -> bool:
    """Its one block may be skipped or repeated, and only the counter decides which."""
    known = behavior(op)
    branch = known.region_branch
    if branch is None or known.execution != SEQUENTIAL or known.effects != RECURSIVE:
        return False
    if len(op.regions) != 1 or len(op.regions[0].blocks) != 1 or op.is_isolated:
        return False
    last, routes = op.regions[0].entry.last, branch.routes
    if last is None or behavior(last).yields is None or op.shape.traits & AFFINE_SCOPE:
        return False
    if sorted([(each.source == OP, each.target == OP) for each in routes]) != _ROUTES:
        return False
    if len({each.operands for each in routes if each.source == OP}) != 1:
        return False
    for route in routes:
        if route.source != OP and route.operands != YIELDED:
            return False
        shape = op.shape if route.source == OP else last.shape
        if route.when is not None and not isinstance(route.when(shape, 0), Trips):
            return False
    return not branch.scopes_allocations and all(op.attr(name) is None for name in branch.keep)
