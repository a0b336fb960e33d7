"""Structured control flow. A parallel loop runs its iterations one by one, in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dfa.arithmetic import UndefinedBehavior
from dfa.interpreter.code import EXIT, Code, StepFunction, Values, exit_step, translates
from dfa.interpreter.machine import Machine
from dfa.interpreter.properties import integers
from dfa.interpreter.stops import defined, defined_index, indices
from dfa.interpreter.tensors import filled
from dfa.ir.nodes import Operation
from dfa.ir.types import INDEX_WIDTH, integer_width

INDEX_MASK = (1 << INDEX_WIDTH) - 1

translates("scf.yield", "scf.reduce.return")(exit_step)


def trips(machine: Machine, lower: int, upper: int, step: int, limit: int | None = None) -> range:
    """The exact values of an induction variable whose largest value is `limit`, or an index.

    Where the last increment would overflow, or a loop that is never entered has a step that is not
    positive, lowerings and folders disagree, so the run counts as arbitrary.
    """
    if step <= 0 and lower < upper:
        raise UndefinedBehavior("the step of a loop is not positive")
    if limit is None:
        limit = (1 << machine.target.index_width >> 1) - 1
    values = range(lower, upper, max(step, 1))
    if step <= 0 or (values and values[-1] + step > limit):
        machine.encoding.arbitrary = True
    return values


def points(ranges: Sequence[range]) -> Iterator[list[int]]:
    """Each combination in row-major order, as bit patterns. The ranges may be huge."""
    point = [each.start for each in ranges]
    while all(ranges):
        yield [value & INDEX_MASK for value in point]
        for at in reversed(range(len(ranges))):
            point[at] += ranges[at].step
            if point[at] < ranges[at].stop:
                break
            point[at] = ranges[at].start
        else:
            return


@translates("scf.if")
def _if(op: Operation, code: Code) -> StepFunction:
    condition, results = code.slot(op.operands[0]), code.span(op.results)
    then, otherwise = map(code.region, op.regions)

    def step(v: Values) -> None:
        v[results] = (then if defined(v[condition], "the condition") else otherwise)(v, ())

    return step


@translates("scf.execute_region")
def _execute_region(op: Operation, code: Code) -> StepFunction:
    body, results = code.region(op.regions[0]), code.span(op.results)

    def step(v: Values) -> None:
        v[results] = body(v, ())

    return step


@translates("scf.index_switch")
def _index_switch(op: Operation, code: Code) -> StepFunction:
    selector, results = code.slot(op.operands[0]), code.span(op.results)
    default, *regions = map(code.region, op.regions)
    cases = dict(zip(integers(op, "cases"), regions, strict=True))

    def step(v: Values) -> None:
        v[results] = cases.get(defined_index(v[selector], "the selector"), default)(v, ())

    return step


@translates("scf.for")
def _for(op: Operation, code: Code) -> StepFunction:
    bounds, inits = code.reader(op.operands[:3]), code.reader(op.operands[3:])
    body, results = code.region(op.regions[0]), code.span(op.results)
    type, wrapped = op.operands[0].type, code.target.wrapped
    mask = (1 << code.target.width(type)) - 1
    narrow = code.target.width(type) < integer_width(type)
    sign = 0 if op.attr("unsignedCmp") is not None else (mask + 1) >> 1

    def step(v: Values) -> None:
        lower, upper, by = [
            (defined(x, "a bound or a step") & mask ^ sign) - sign for x in bounds(v)
        ]
        carried = inits(v)
        for counter in trips(code.machine, lower, upper, by, mask - sign):
            carried = body(v, (wrapped(counter, type) if narrow else counter & mask, *carried))
        v[results] = carried

    return step


@translates("scf.while")
def _while(op: Operation, code: Code) -> StepFunction:
    inits, results = code.reader(op.operands), code.span(op.results)
    before, after = map(code.region, op.regions)

    def step(v: Values) -> None:
        values = before(v, inits(v))
        while values[0]:
            values = before(v, after(v, values[1:]))
        v[results] = values[1:]

    return step


@translates("scf.condition")
def _condition(op: Operation, code: Code) -> StepFunction:
    operands = code.reader(op.operands)

    def step(v: Values) -> object:
        values = operands(v)
        defined(values[0], "the condition")
        return EXIT, values

    return step


@translates("scf.parallel", "scf.forall")
def _parallel(op: Operation, code: Code) -> StepFunction:
    *bounds, inits = code.segments(op)
    body, results = code.region(op.regions[0]), code.span(op.results)
    statics, shares = [], op.name == "scf.forall"
    if shares:
        names = ("staticLowerBound", "staticUpperBound", "staticStep")
        statics = [integers(op, name) for name in names]

    def step(v: Values) -> None:
        lists: list[Sequence[int]] = [indices(each(v), "a bound or a step") for each in bounds]
        if statics:
            lists = list(map(filled, statics, lists))
        # The results hold the partial reductions or the shared tensors, which the body updates.
        v[results] = inits(v)
        for point in points([trips(code.machine, *each) for each in zip(*lists, strict=True)]):
            body(v, point + v[results] if shares else point)

    return step


@translates("scf.reduce")
def _reduce(op: Operation, code: Code) -> StepFunction:
    assert op.parent_op is not None
    parts = [
        (code.slot(total), code.slot(operand), code.region(region))
        for total, operand, region in zip(
            op.parent_op.results, op.operands, op.regions, strict=True
        )
    ]

    def step(v: Values) -> object:
        for total, operand, combine in parts:
            (v[total],) = combine(v, (v[total], v[operand]))
        return EXIT, ()

    return step


@translates("scf.forall.in_parallel")
def _in_parallel(op: Operation, code: Code) -> StepFunction:
    if not any(block.first for block in op.regions[0].blocks):
        return exit_step(op, code)
    updates = code.region(op.regions[0])
    return lambda v: (EXIT, updates(v, ()))
