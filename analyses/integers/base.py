"""The base of the analyses whose facts are sets of integers: all but their arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Final

from dfa.arithmetic import fold_at
from dfa.arithmetic.counting import Reader, Span, is_regular, may_hold, set_constraints
from dfa.arithmetic.intervals import Interval, between, bounded, restrict
from dfa.arithmetic.linear import Linear, flatten, number, variable
from dfa.graph import Edge, Relation
from dfa.interfaces import (
    Add,
    AffineApply,
    AffineMax,
    AffineMin,
    Completes,
    Composes,
    Computes,
    Counter,
    Differs,
    DivS,
    DivU,
    Equals,
    Expect,
    ExtS,
    Freeze,
    HasRange,
    Insert,
    InSet,
    IsConstant,
    LoopIndex,
    Measures,
    Mul,
    Primitive,
    RemS,
    RemU,
    Select,
    Shl,
    ShrS,
    ShrU,
    Target,
    Trips,
    Trunc,
    behavior,
    constant_of,
    declaration,
    index_widths,
    loop_size,
)
from dfa.ir import (
    INDEX,
    INDEX_WIDTH,
    AffineMap,
    IntegerAttr,
    Operation,
    Shape,
    TensorType,
    Type,
    Value,
    VectorType,
    integer_width,
    scalar_of,
)
from dfa.solver import SparseForward, rule

_WIDEST: Final = 512
"""Nothing is known of a wider integer."""


def tracked_width(type: Type) -> int:
    """Returns the width of an integer type or element type, or 0 if it gets no facts."""
    width = integer_width(type.element if isinstance(type, (VectorType, TensorType)) else type)
    return width if width <= _WIDEST else 0


def _is_defined(primitive: Primitive, left: Interval, right: Interval) -> bool:
    """Whether a shift or a division gives a value for all of these operands."""
    if primitive in (Shl, ShrS, ShrU):
        return right.umax < right.width
    if primitive in (DivS, RemS):
        size = 1 << left.width
        return 0 not in right and not (size // 2 in left and size - 1 in right)
    return primitive in (DivU, RemU) and 0 not in right


class IntegerAnalysis(SparseForward[Any]):
    """The base class of analyses whose facts are sets of integers, such as `Ranges`.

    A subclass gives a lattice and defines `enclose`, `hull` and `compute`. A fact contains every
    bit pattern that a value, or any element of it, can have unless it is poison. So bottom means
    that the value is never computed or is always poison. Values that are not integers have top. The
    fact of an `index` has 64 bits, like its concrete value, and is shown at the target's width.
    """

    reachability = None
    monotone = False
    per_element = True

    def __init__(self) -> None:
        self._of_type: dict[Type, Any] = {}
        self._of_constant: dict[Shape, Any] = {}
        self._answers: dict[tuple[object, ...], tuple[Any, tuple[Any, ...]]] = {}
        """Most facts are a few shared objects, so questions recur. A key has the identities of the
        facts, which are kept beside the answer so that no others can take them."""

    def enclose(self, interval: Interval) -> Any:
        """Returns a fact that contains every bit pattern of an interval."""
        raise NotImplementedError

    def hull(self, fact: Any) -> Interval:
        """Returns an interval that contains every bit pattern of a fact."""
        raise NotImplementedError

    def compute(
        self, primitive: Primitive, flags: int, predicate: str, width: int, operands: Sequence[Any]
    ) -> Any:
        """Returns the fact for a primitive's result of `width` bits."""
        raise NotImplementedError

    def _enclosing(self, interval: Interval | None) -> Any:
        return self.lattice.bottom if interval is None else self.enclose(interval)

    def unknown(self, value: Value) -> Any:
        fact = self._of_type.get(value.type)
        if fact is None:
            width = tracked_width(value.type)
            fact = self.enclose(Interval.full(width)) if width else self.lattice.top
            self._of_type[value.type] = fact
        return fact

    @rule(IsConstant)
    def constant(self, op: Operation) -> Any:
        if behavior(op).on_target:
            return self._exactly(op.results[0], constant_of(op.results[0]))
        if op.shape not in self._of_constant:
            self._of_constant[op.shape] = self._exactly(op.results[0], behavior(op).constant)
        return self._of_constant[op.shape]

    def _exactly(self, value: Value, concrete: object) -> Any:
        width, fact = tracked_width(value.type), self.lattice.bottom
        for lane in concrete if isinstance(concrete, tuple) else [concrete]:
            if not width or not isinstance(lane, int):
                return self.unknown(value)
            fact = self.lattice.join(fact, self.enclose(Interval.exactly(width, lane)))
        return fact

    @rule(HasRange, lifted=False)
    def stated(self, op: Operation, *operands: Any) -> Any:
        declared = declaration(op, HasRange)
        assert declared is not None
        widths, bounds = (
            [tracked_width(each.type) for each in op.results],
            declared.bounds(op.shape),
        )
        return [self._enclosing(bounded(width, *bounds)) if width else None for width in widths]

    def moved(self, fact: Any, source: Value, target: Value) -> Any:
        if fact is self.lattice.top or not tracked_width(target.type):
            return self.unknown(target)
        return fact

    def _numbers(self, op: Operation, low: int, high: int | None) -> Any:
        """For a size or a position. One that does not fit the result's type may be anything."""
        value = op.results[0]
        width = tracked_width(value.type)
        fitting = Target.of(op).index_width if scalar_of(value.type) is INDEX else width
        if not width or not fitting or (high is not None and not low <= high < 1 << fitting - 1):
            return None
        return self._enclosing(
            between(width, low, (1 << fitting - 1) - 1 if high is None else high)
        )

    @rule(Measures, lifted=False)
    def measure(self, op: Operation, *operands: Any) -> Any:
        declared = declaration(op, Measures)
        assert declared is not None
        size = declared.size(op.shape, [getattr(fact, "constant", None) for fact in operands])
        return self._numbers(op, size or 0, size)

    @rule(LoopIndex)
    def loop_index(self, op: Operation) -> Any:
        declared, loops = declaration(op, LoopIndex), op.parent_op
        assert declared is not None and loops is not None
        size = loop_size(loops, op.shape.expect(declared.loop, IntegerAttr).value)
        return self._numbers(op, 0, size - 1 if size else None)

    @rule(Completes)
    def complete(self, op: Operation, *operands: Any) -> Any:
        declared = declaration(op, Completes)
        assert declared is not None
        if len(operands) != 2 or not _is_defined(declared.primitive, *map(self.hull, operands)):
            return None
        return self.compute(declared.primitive, 0, "", operands[0].width, operands)

    @rule(Composes)
    def compose(self, op: Operation, *operands: Any) -> Any:
        declared, width = declaration(op, Composes), tracked_width(op.results[0].type)
        if declared is None or not width or scalar_of(op.results[0].type) is INDEX:
            return None

        def read(term: str | int) -> Any:
            if isinstance(term, str):
                return operands[op.shape.positions(term)[0]]
            return self.enclose(Interval.exactly(width, term % (1 << width)))

        fact = read(declared.first)
        for primitive, term in declared.steps:
            if fact is not self.lattice.bottom:
                fact = self.compute(primitive, 0, "", width, [fact, read(term)])
        return fact

    @rule(Computes)
    def primitive(self, op: Operation, *operands: Any) -> Any:
        target = Target.of(op) if behavior(op).on_index else None
        key = (op.shape, target, *map(id, operands))
        known = self._answers.get(key)
        if known is None:
            known = self._answers[key] = self._evaluate(op, operands), operands
        return known[0]

    def _evaluate(self, op: Operation, operands: Sequence[Any]) -> Any:
        known, width = behavior(op), tracked_width(op.results[0].type)
        if not width or known.primitive is None:
            return None
        constants = []
        for fact in operands:
            constants.append(fact.constant)
            if constants[-1] is None:
                break
        else:
            if not any(isinstance(type, VectorType) for type in op.shape.operand_types):
                result = fold_at(op, constants)
                if isinstance(result, int):
                    return self.enclose(Interval.exactly(width, result))
                if isinstance(result, tuple) and len(op.results) > 1:
                    return [self._exactly(each, result[each.index]) for each in op.results]
        if len(op.results) > 1:
            return None
        if not known.on_index:
            return self.compute(known.primitive, known.flags, known.predicate, width, operands)
        results = [self._at_width(op, operands, each) for each in index_widths(op)]
        if len(results) < 2:
            return results[0] if results else None
        wide, narrow = results
        if wide is self.lattice.bottom or narrow is self.lattice.bottom:
            return None
        is_index = scalar_of(op.results[0].type) is INDEX
        return wide if is_index and self._covers(wide, narrow) else self.lattice.join(wide, narrow)

    def _at_width(self, op: Operation, operands: Sequence[Any], bits: int) -> Any:
        """The fact for a primitive's result where `index` has this many bits."""
        known, type = behavior(op), scalar_of(op.results[0].type)
        assert known.primitive is not None
        cut = [
            self._cut(fact, bits) if scalar_of(value.type) is INDEX else fact
            for value, fact in zip(op.operands, operands, strict=True)
        ]
        width = bits if type is INDEX else integer_width(type)
        result = self.compute(known.primitive, known.flags, known.predicate, width, cut)
        return self._extended(result) if type is INDEX else result

    def _cut(self, fact: Any, bits: int) -> Any:
        return fact if bits == INDEX_WIDTH else self.compute(Trunc, 0, "", bits, [fact])

    def _extended(self, fact: Any) -> Any:
        if fact is self.lattice.bottom or fact.width == INDEX_WIDTH:
            return fact
        return self.compute(ExtS, 0, "", INDEX_WIDTH, [fact])

    def _covers(self, wide: Any, narrow: Any) -> bool:
        """Whether the low halves of one fact include another.

        A portable op may run with 32 bits. Its fact then holds of the value once both are cut.
        """
        low = self._cut(wide, 32)
        return bool(self.lattice.join(low, self._cut(narrow, 32)) == low)

    def present(self, fact: Any, value: Value) -> Any:
        if scalar_of(value.type) is not INDEX or fact in (self.lattice.top, self.lattice.bottom):
            return fact
        return self._cut(fact, Target.of(value).index_width or INDEX_WIDTH)

    @rule(Select, lifted=False)
    def select(self, op: Operation, condition: Any, chosen: Any, other: Any) -> Any:
        if condition is self.lattice.bottom:
            return condition
        if condition is self.lattice.top or condition.constant is None:
            return self.lattice.join(chosen, other)
        return chosen if condition.constant else other

    @rule(Expect, lifted=False)
    def expect(self, op: Operation, operand: Any, *hints: Any) -> Any:
        return operand

    @rule(Freeze, Insert, lifted=False)
    def stops_poison(self, op: Operation, *operands: Any) -> Any:
        """An operand may be poison whatever its fact says. Freezing it then gives anything, and
        inserting it leaves the other members as they are."""
        return None

    @rule(AffineApply, AffineMin, AffineMax)
    def affine(self, op: Operation, *operands: Any) -> Any:
        read = self._reader(op, operands)
        forms = flatten(op.shape.expect("map", AffineMap), [read(v, False) for v in op.operands])
        if not forms or not index_widths(op):
            return None
        pick = max if behavior(op).primitive is AffineMax else min
        lows, highs = zip(*[form.bounds() for form in forms], strict=True)
        within = self._enclosing(between(INDEX_WIDTH, pick(lows), pick(highs)))
        return self.lattice.meet(within, self._any_of(forms, operands.__getitem__, INDEX_WIDTH))

    def _reader(self, op: Operation, facts: Sequence[Any] | None = None) -> Reader:
        """Each operand is a number, or the variable with its position and its range."""

        def read(value: Value, unsigned: bool) -> Linear:
            at = op.operands.index(value)
            fact = self._steering(value) if facts is None else facts[at]
            low, high = self.hull(fact).limits(not unsigned)
            return number(low) if low == high else variable(at, low, high)

        return read

    def _any_of(self, forms: list[Linear], fact_at: Callable[[int], Any], width: int) -> Any:
        """The forms in the analysis's own wrapping arithmetic, which may know of more than size."""
        result = self.lattice.bottom
        for form in forms:
            total = self.enclose(Interval.exactly(width, form.constant))
            for term, factor in form.terms.items():
                fact = self.enclose(Interval.full(width)) if term.sides else fact_at(term.number)
                total = self._step(total, fact, self.enclose(Interval.exactly(width, factor)))
            result = self.lattice.join(result, total)
        return result

    def _step(self, start: Any, count: Any, stride: Any) -> Any:
        product = self.compute(Mul, 0, "", start.width, [count, stride])
        return self.compute(Add, 0, "", start.width, [start, product])

    def _steering(self, operand: Value) -> Any:
        """A steering operand that is always poison is taken for any integer."""
        fact = self.fact(operand)
        return self.unknown(operand) if fact is self.lattice.bottom else fact

    def _span(self, op: Operation, counter: Counter) -> Span | None:
        width = tracked_width(op.regions[0].entry.arguments[counter.argument].type)
        if not width or not is_regular(op, counter):
            return None
        span = Span(op, counter, self._reader(op))
        jumps = counter.unsigned and span.limit < (1 << width) - 1 and span.end()[1] > span.limit
        return None if jumps else span

    def induction(self, op: Operation, counter: Counter, variable: Value) -> Any:
        span, anything = self._span(op, counter), self.unknown(variable)
        if span is None:
            return anything
        start, step, last = span.start(), span.step.bounds(), span.end()[1] - 1
        if start[0] == start[1] and step[0] == step[1] > 0:
            last -= (last - start[0]) % step[0]
        within = self._enclosing(between(anything.width, start[0], last, not counter.unsigned))
        first, stride = [
            self._any_of(forms, lambda at: self._steering(op.operands[at]), anything.width)
            for forms in (span.lower, [span.step])
        ]
        return self.lattice.meet(within, self._step(first, anything, stride))

    def assume(self, fact: Any, relation: Relation, other: Any) -> Any:
        if fact is self.lattice.top or fact is self.lattice.bottom:
            return fact
        widths = 1
        if scalar_of(relation.value.type) is INDEX and relation.source is not None:
            widths = len(index_widths(relation.source))
        key = (relation.predicate, relation.constant, widths, id(fact), id(other))
        known = self._answers.get(key)
        if known is None:
            answer = self._assuming(fact, relation, other, widths > 1) if widths else fact
            known = self._answers[key] = answer, (fact, other)
        return known[0]

    def _assuming(self, fact: Any, relation: Relation, other: Any, portable: bool) -> Any:
        bottom = self.lattice.bottom
        if relation.constant is not None:
            other = self.enclose(Interval.exactly(fact.width, relation.constant))
        wide = self._restrict(fact, relation.predicate, other)
        if not portable or other is bottom:
            return wide
        narrow = self._restrict(self._cut(fact, 32), relation.predicate, self._cut(other, 32))
        if narrow is bottom or (wide is not bottom and self._covers(wide, self._extended(narrow))):
            return wide
        return fact

    def _restrict(self, fact: Any, predicate: str, other: Any) -> Any:
        if predicate == "eq" or other is self.lattice.bottom:
            return self.lattice.meet(fact, other)
        part = restrict(self.hull(fact), predicate, self.hull(other))
        return self.lattice.meet(fact, self._enclosing(part))

    def feasible(self, edge: Edge) -> bool:
        """Decides the edges that `assume` is not asked about: constants and long switches."""
        condition, op = edge.condition, edge.op
        if isinstance(condition, (Equals, Differs)):
            fact = self._steering(op.operands[condition.operand])
            if fact is self.lattice.top:
                return True
            if isinstance(condition, Equals):
                return condition.constant in fact
            return self._escapes(fact, condition.constants)
        if isinstance(condition, InSet):
            return self._may_hold(op, condition)
        loop = op.parent_op if edge.leaves_region else op
        if not isinstance(condition, Trips) or loop is None or len(behavior(loop).counters) != 1:
            return True
        span = self._span(loop, behavior(loop).counters[0])
        return span is None or span.may_run(condition.least)

    def _escapes(self, fact: Any, cases: frozenset[int]) -> bool:
        runs = self.hull(fact).runs(False)
        if sum([high - low for low, high in runs]) > 4 * len(cases):
            return True
        patterns = [bits for low, high in runs for bits in range(low, high + 1)]
        return any(bits in fact and bits not in cases for bits in patterns)

    def _may_hold(self, op: Operation, condition: InSet) -> bool:
        values = [op.operands[at] for at in condition.operands]
        if not all(tracked_width(value.type) for value in values) or not index_widths(op):
            return True
        return may_hold(set_constraints(op, condition, self._reader(op)), condition.inside)

    def holds(self, fact: Any, value: object) -> bool:
        if isinstance(value, tuple) and fact is not self.lattice.top:
            return all(self.holds(fact, lane) for lane in value)
        if fact is self.lattice.top or not isinstance(value, int):
            return True
        return fact is not self.lattice.bottom and value in fact
