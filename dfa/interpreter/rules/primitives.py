"""Ops that declare a primitive, whatever their dialect, and the other ops on plain values."""

from __future__ import annotations

from math import inf, nan

from dfa.arithmetic import kernel, neutral_and_absorbing
from dfa.arithmetic.structure import structural_evaluator
from dfa.arithmetic.values import MAX_MEMBERS, member_count, unpacked
from dfa.interfaces import (
    INEXACT,
    POISON,
    UNDEF,
    Constant,
    PointerLike,
    Target,
    behavior,
    constant_of,
    shape_behavior,
)
from dfa.interpreter.code import ANY_PRIMITIVE, Code, StepFunction, Values, translates
from dfa.interpreter.computations import Computation, computation, primitive_name, tells_nans_apart
from dfa.interpreter.constants import attribute_constant, dense_tensor, with_resource
from dfa.interpreter.inputs import concrete
from dfa.interpreter.properties import integers
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import as_tensor
from dfa.ir.attributes import DenseAttr
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import ShapedType, TensorType, VectorType

_LONG_VECTOR = 128
"""From this many lanes on, it pays to take a vector through NumPy."""
_FLOAT_IDENTITIES = {
    **{"arith.addf": 0.0, "arith.mulf": 1.0, "arith.minnumf": nan, "arith.maxnumf": nan},
    **{"arith.minimumf": inf, "arith.maximumf": -inf},
}


@translates(ANY_PRIMITIVE)
def _primitive(op: Operation, code: Code) -> StepFunction:
    declared, result = behavior(op), code.slot(op.results[0])
    if declared.primitive is Constant:
        return _constant(op, result)
    general, slots = _any_computation(op.shape, code), [code.slot(x) for x in op.operands]
    operands, results = code.reader(op.operands), code.span(op.results)

    def several(v: Values) -> None:
        v[results] = general(*operands(v))

    def single(v: Values) -> None:
        v[result] = general(*operands(v))

    if len(op.results) > 1:
        return several
    plain = kernel(op.shape, code.target)
    if (
        plain is None
        or declared.flags & INEXACT
        or len(slots) not in (1, 2)
        or tells_nans_apart(op.shape)
        or not code.target.keeps_denormals(op.operands[0].type)
        or not code.target.keeps_denormals(op.result.type)
    ):
        return single
    if any(isinstance(t, (PointerLike, ShapedType)) for t in [op.result.type, op.operands[0].type]):
        return single
    first, second = slots[0], slots[-1]

    def unary(v: Values) -> None:
        a = v[first]
        v[result] = plain(a) if type(a) is int else general(a)

    def binary(v: Values) -> None:
        a, b = v[first], v[second]
        v[result] = plain(a, b) if type(a) is int and type(b) is int else general(a, b)

    return unary if len(slots) == 1 else binary


def _any_computation(shape: Shape, code: Code) -> Computation:
    first = shape.operand_types[0] if shape.operand_types else None
    if primitive_name(shape) == "select" and not isinstance(first, ShapedType):
        return computation(shape, code, structural_evaluator("select", shape, code.target))
    long = isinstance(first, VectorType) and (first.count or 0) >= _LONG_VECTOR
    if isinstance(first, TensorType) or (long and shape.name.startswith("arith.")):
        from dfa.interpreter.elementwise import on_tensors

        return on_tensors(shape, code)
    return computation(shape, code)


def constant(op: Operation) -> object:
    """The concrete value of an op whose primitive is `Constant`."""
    type, attribute = op.result.type, with_resource(op, "value")
    if isinstance(type, TensorType) and isinstance(attribute, DenseAttr):
        return dense_tensor(attribute, Target.of(op).assumed())
    value = constant_of(op.result)
    if value is None:
        value = attribute_constant(attribute, type)
    sized = isinstance(type, TensorType) and type.count is not None
    return as_tensor(value, type) if sized else value


def _constant(op: Operation, result: int) -> StepFunction:
    value = constant(op)

    def step(v: Values) -> None:
        v[result] = value

    return step


def binary(name: str, type: Type, code: Code) -> Computation:
    """What the op of this name computes from two values of one type."""
    return computation(Shape.get(name, [type, type], [type]), code)


def identity(name: str, type: Type, code: Code) -> object:
    """The value from which a reduction by the arith op of this name starts."""
    primitive = shape_behavior(Shape.get(name, [type, type], [type])).primitive
    width = code.target.width(type)
    if primitive is None or not width:
        raise Unsupported(f"cannot reduce {type} with '{name}'")
    number = _FLOAT_IDENTITIES.get(name, neutral_and_absorbing(primitive, width)[0])
    return concrete(number, type, code.target)


def pure_step(op: Operation, code: Code, function: Computation) -> StepFunction:
    """Sets the op's one result to `function(*operands)`."""
    operands, result = code.reader(op.operands), code.slot(op.result)

    def step(v: Values) -> None:
        v[result] = function(*operands(v))

    return step


@translates("builtin.unrealized_conversion_cast")
def _conversion(op: Operation, code: Code) -> StepFunction:
    if len(op.operands) == len(op.results) == 1:
        source, target = op.operands[0].type, op.result.type
        if source is target:
            return _unchanged(op, code)
        if code.target.width(source) == code.target.width(target) > 0:
            return pure_step(op, code, lambda a: concrete(a, target, code.target))
    raise Unsupported("cannot convert between these types")


@translates("index.sizeof")
def _index_width(op: Operation, code: Code) -> StepFunction:
    return pure_step(op, code, lambda: code.target.index_width)


@translates(
    "llvm.addrspacecast",
    "llvm.intr.invariant.start",
    "llvm.intr.launder.invariant.group",
    "llvm.intr.ssa.copy",
    "llvm.intr.strip.invariant.group",
    "llvm.intr.threadlocal.address",
    "memref.distinct_objects",
)
def _unchanged(op: Operation, code: Code) -> StepFunction:
    operands, results = code.reader(op.operands), code.span(op.results)

    def step(v: Values) -> None:
        v[results] = operands(v)

    return step


def lane_count(type: Type) -> int:
    count = member_count(type)
    if count is None or count > MAX_MEMBERS:
        raise Unsupported(f"cannot take {type} apart")
    return count


@translates("llvm.extractelement", "llvm.insertelement")
def _element(op: Operation, code: Code) -> StepFunction:
    type, count = op.operands[0].type, lane_count(op.operands[0].type)

    def element(vector: object, *rest: object) -> object:
        *inserted, at = rest
        if not isinstance(at, int) or at >= count:
            code.machine.encoding.arbitrary |= at is UNDEF
            return POISON
        lanes = unpacked(vector, type)
        return (*lanes[:at], *inserted, *lanes[at + 1 :]) if inserted else lanes[at]

    return pure_step(op, code, element)


@translates("llvm.shufflevector")
def _shuffle(op: Operation, code: Code) -> StepFunction:
    type, mask = op.operands[0].type, integers(op, "mask")
    count = 2 * lane_count(type)

    def shuffle(first: object, second: object) -> object:
        lanes = unpacked(first, type) + unpacked(second, type)
        return tuple([lanes[at] if 0 <= at < count else POISON for at in mask])

    return pure_step(op, code, shuffle)
