"""LLVM's integer intrinsics that are no primitive: most work across the lanes of a vector."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.values import unpacked
from dfa.interfaces import POISON, UNDEF, constant_of
from dfa.interpreter.code import Code, StepFunction, translates
from dfa.interpreter.computations import Computation, computation
from dfa.interpreter.properties import integer
from dfa.interpreter.rules.primitives import binary, lane_count, pure_step
from dfa.interpreter.stops import Unsupported, defined
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import I1, IntegerType, bit_width, scalar_of

_EXTREMES = "smax smin umax umin"
_REDUCTIONS = f"add and mul or xor {_EXTREMES}"
_Lanes = Sequence[object]


def _named(prefix: str, names: str) -> list[str]:
    return [f"llvm.intr.{prefix}{name}" for name in names.split()]


def _on_lanes(op: Operation, code: Code, function: Computation) -> StepFunction:
    """Like `pure_step`, but each vector operand comes as a tuple of its lanes."""
    types = op.shape.operand_types
    whole = [type is scalar_of(type) or not lane_count(type) for type in types]

    def spread(*operands: object) -> object:
        return function(
            *[x if whole[at] else unpacked(x, types[at]) for at, x in enumerate(operands)]
        )

    return pure_step(op, code, spread)


def _scalar_op(op: Operation, code: Code, inputs: Sequence[Type]) -> Computation:
    """The plain op that an intrinsic is named after, on one lane of each of these types."""
    name = op.name.rpartition(".")[2]
    name = ("llvm.intr." if name in _EXTREMES.split() else "llvm.") + name
    shape = Shape.get(name, [scalar_of(type) for type in inputs], [scalar_of(op.result.type)])
    return computation(shape, code)


@translates(*_named("vector.reduce.", _REDUCTIONS))
def _reduction(op: Operation, code: Code) -> StepFunction:
    combine = _scalar_op(op, code, [op.result.type] * 2)
    return _on_lanes(op, code, lambda lanes: reduce(combine, lanes))


def _enabled(mask: _Lanes, length: object) -> list[object]:
    """The mask, cleared from the explicit vector length on."""
    count = defined(length, "the vector length")
    if count > len(mask):
        raise UndefinedBehavior("the vector length is more than the vector has")
    return [*mask[:count], *[0] * (len(mask) - count)]


@translates(
    *_named("vp.", f"{_REDUCTIONS} sub shl ashr lshr sdiv srem udiv urem sext zext trunc"),
    *_named("vp.", "ptrtoint inttoptr fptosi fptoui sitofp uitofp"),
)
def _predicated(op: Operation, code: Code) -> StepFunction:
    compute = _scalar_op(op, code, op.shape.operand_types[:-2])

    def predicated(*operands: _Lanes) -> object:
        *vectors, mask, length = operands
        rows = zip(_enabled(mask, length), *vectors, strict=False)
        return tuple([compute(*lanes) if on == 1 else POISON for on, *lanes in rows])

    return _on_lanes(op, code, predicated)


@translates(*_named("vp.reduce.", _REDUCTIONS))
def _predicated_reduction(op: Operation, code: Code) -> StepFunction:
    combine = _scalar_op(op, code, [op.result.type] * 2)

    def reduction(start: object, lanes: _Lanes, mask: _Lanes, length: object) -> object:
        rows = zip(_enabled(mask, length), lanes, strict=False)
        return reduce(combine, [lane if on == 1 else on for on, lane in rows if on != 0], start)

    return _on_lanes(op, code, reduction)


@translates(*_named("vp.", "merge select"))
def _predicated_choice(op: Operation, code: Code) -> StepFunction:
    """Past the length, a merge takes the second vector and a select has no value."""
    lane, merges = scalar_of(op.result.type), op.name.endswith("merge")
    select = computation(Shape.get("llvm.select", [I1, lane, lane], [lane]), code)

    def choice(mask: _Lanes, chosen: _Lanes, other: _Lanes, length: object) -> object:
        count = defined(length, "the vector length")
        rest = other[count:] if merges else [POISON] * _enabled([1] * len(mask), count).count(0)
        return (*map(select, mask[:count], chosen, other), *rest)

    return _on_lanes(op, code, choice)


@translates("llvm.intr.stepvector")
def _steps(op: Operation, code: Code) -> StepFunction:
    limit = 1 << bit_width(scalar_of(op.result.type))
    steps = tuple([at % limit for at in range(lane_count(op.result.type))])
    return pure_step(op, code, lambda: steps)


@translates("llvm.intr.get.active.lane.mask")
def _lane_mask(op: Operation, code: Code) -> StepFunction:
    count = lane_count(op.result.type)

    def mask(base: object, limit: object) -> object:
        if isinstance(base, int) and isinstance(limit, int):
            return tuple([int(base + at < limit) for at in range(count)])
        return POISON if POISON in (base, limit) else UNDEF

    return pure_step(op, code, mask)


@translates(*_named("vector.", "extract insert"))
def _subvector(op: Operation, code: Code) -> StepFunction:
    start = integer(op, "pos")
    end = start + lane_count(op.operands[1].type if len(op.operands) > 1 else op.result.type)

    def subvector(whole: _Lanes, part: _Lanes | None = None) -> object:
        if not 0 <= start <= end <= len(whole):
            return POISON
        return whole[start:end] if part is None else (*whole[:start], *part, *whole[end:])

    return _on_lanes(op, code, subvector)


@translates("llvm.intr.vector.interleave2")
def _interleave(op: Operation, code: Code) -> StepFunction:
    return _on_lanes(op, code, lambda *two: tuple([x for xs in zip(*two, strict=True) for x in xs]))


@translates("llvm.intr.vector.deinterleave2")
def _deinterleave(op: Operation, code: Code) -> StepFunction:
    return _on_lanes(op, code, lambda lanes: (lanes[::2], lanes[1::2]))


@translates("llvm.intr.matrix.transpose")
def _transpose(op: Operation, code: Code) -> StepFunction:
    """A matrix is stored column by column."""
    rows = min(integer(op, "rows"), lane_count(op.result.type))
    return _on_lanes(op, code, lambda m: tuple([x for row in range(rows) for x in m[row::rows]]))


@translates("llvm.intr.matrix.multiply")
def _product(op: Operation, code: Code) -> StepFunction:
    rows, inner, columns = [integer(op, n) for n in ("lhs_rows", "lhs_columns", "rhs_columns")]
    lane = scalar_of(op.result.type)
    counts = [lane_count(value.type) for value in (*op.operands, op.result)]
    wanted = [rows * inner, inner * columns, rows * columns]
    if not isinstance(lane, IntegerType) or counts != wanted:
        raise Unsupported("cannot multiply these matrices")
    add, times = binary("llvm.add", lane, code), binary("llvm.mul", lane, code)

    def product(left: _Lanes, right: _Lanes) -> object:
        return tuple(
            reduce(add, map(times, left[row::rows], right[start : start + inner]))
            for start in range(0, len(right), inner)
            for row in range(rows)
        )

    return _on_lanes(op, code, product)


@translates(*_named("", "annotation ptr.annotation"))
def _annotation(op: Operation, code: Code) -> StepFunction:
    return pure_step(op, code, lambda value, *_: value)


@translates("llvm.intr.is.constant")
def _is_constant(op: Operation, code: Code) -> StepFunction:
    """An optimiser may find any other value to be a constant too, so false is a choice."""
    manifest = constant_of(op.operands[0]) is not None

    def is_constant(_: object) -> int:
        code.machine.encoding.arbitrary |= not manifest
        return int(manifest)

    return pure_step(op, code, is_constant)
