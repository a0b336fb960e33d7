"""The evaluator of a primitive as a run needs it: on pointers too, and noting its choices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dfa.arithmetic import evaluator
from dfa.arithmetic.evaluation import depends_on_denormals
from dfa.arithmetic.floats import is_computed_nan
from dfa.arithmetic.folding import CARRIERS
from dfa.arithmetic.values import contains
from dfa.interfaces import (
    INEXACT,
    POISON,
    UNDEF,
    shape_behavior,
)
from dfa.interpreter.code import Code
from dfa.interpreter.machine import Machine
from dfa.interpreter.memory import Pointer, targets
from dfa.interpreter.stops import Unsupported
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, scalar_of

Computation = Callable[..., Any]


def primitive_name(shape: Shape) -> str:
    primitive = shape_behavior(shape).primitive
    return "" if primitive is None else primitive.name


def tells_nans_apart(shape: Shape) -> bool:
    """Whether the op can tell one NaN from another."""
    return primitive_name(shape) in ("bitcast", "copysign")


def _lanewise(function: Callable[[Any], object], value: object) -> object:
    return tuple(map(function, value)) if isinstance(value, tuple) else function(value)


def computation(shape: Shape, code: Code, evaluate: Computation | None = None) -> Computation:
    """The shape's evaluator, which also takes pointers, and notes when its result is a choice."""
    machine, target = code.machine, code.target
    evaluate, name = evaluate or evaluator(shape, target), primitive_name(shape)
    if evaluate is None:
        raise Unsupported(f"cannot compute '{shape.name}' on these types")
    if name in CARRIERS:
        return evaluate
    inexact, reads_nan = shape_behavior(shape).flags & INEXACT, tells_nans_apart(shape)
    used = 1 if name == "select" else len(shape.operand_types)

    def compute(*operands: object) -> object:
        encoding = machine.encoding
        for operand in operands[:used]:
            if type(operand) is not int and (
                contains(operand, UNDEF) or (name == "freeze" and contains(operand, POISON))
            ):
                encoding.arbitrary = True
        encoding.inexact |= bool(inexact)
        if reads_nan and has_computed_nan(operands[-1], shape.operand_types[-1]):
            encoding.arbitrary = True
        if target.states_denormals and depends_on_denormals(shape, operands, target):
            encoding.arbitrary = True
        return evaluate(*operands)

    if name == "inttoptr":
        return lambda a: _lanewise(
            lambda lane: machine.encoding.pointer_at(lane) if type(lane) is int else lane,
            compute(a),
        )
    if name in ("compare", "ptrtoint"):
        return _on_addresses(compute, shape_behavior(shape).predicate, machine)
    return compute


def has_computed_nan(value: object, type: Type) -> bool:
    element, lanes = scalar_of(type), value if isinstance(value, tuple) else (value,)
    return isinstance(element, FloatType) and any(
        isinstance(lane, int) and is_computed_nan(lane, element) for lane in lanes
    )


def _on_addresses(compute: Computation, predicate: str, machine: Machine) -> Computation:
    def address(lane: object) -> object:
        return machine.encoding.address(lane) if isinstance(lane, Pointer) else lane

    def on_addresses(*operands: object) -> object:
        if targets(operands) and not (predicate and _placement_is_moot(operands, predicate)):
            machine.encoding.arbitrary = True
        return compute(*[_lanewise(address, operand) for operand in operands])

    return on_addresses


def _placement_is_moot(operands: Sequence[object], predicate: str) -> bool:
    """Whether two pointers compare the same wherever their objects lie."""
    left, right = operands
    if isinstance(left, Pointer) and isinstance(right, Pointer) and left.target is right.target:
        return True
    return predicate in ("eq", "ne") and all(
        each.target.alive and 0 <= each.offset < max(each.target.size, 1)
        if isinstance(each, Pointer)
        else each == 0
        for each in operands
    )
