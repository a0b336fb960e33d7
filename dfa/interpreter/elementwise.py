"""Primitives on whole tensors. Each element gets what the op gives for scalars."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.evaluation import element_evaluator
from dfa.arithmetic.values import arbitrary_bits
from dfa.interfaces import INEXACT, POISON, UNDEF, shape_behavior
from dfa.interpreter.code import Code
from dfa.interpreter.computations import Computation, computation, has_computed_nan, primitive_name
from dfa.interpreter.kernels import running_sum, shortcut
from dfa.interpreter.stops import Unsupported, assume
from dfa.interpreter.tensors import ELEMENTS_PER_STEP, Tensor, as_tensor, checked_sizes, from_tensor
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, ShapedType, scalar_of

Lifted = Callable[..., Sequence[Tensor]]
"""From a tensor for each operand to one for each result. Operands broadcast as in NumPy."""

FEW = 8
"""For no more elements than this, NumPy costs more than it saves."""


def same_sizes(tensors: Sequence[Tensor]) -> tuple[int, ...]:
    assume(len({each.sizes for each in tensors}) == 1, "the operands differ in their sizes")
    return tensors[0].sizes


def common_sizes(tensors: Sequence[Tensor]) -> tuple[int, ...]:
    """The sizes that these tensors broadcast to."""
    distinct = {each.sizes for each in tensors}
    if len(distinct) == 1:
        return distinct.pop()
    try:
        sizes = np.broadcast_shapes(*distinct)
    except ValueError:
        raise UndefinedBehavior("the operands differ in their sizes") from None
    return checked_sizes(sizes)


def map_elements(
    function: Callable[..., Any], operands: Sequence[Tensor], types: Sequence[Type]
) -> list[Tensor]:
    """Calls a function of concrete values at each position, for results of these element types.

    It gives one value, or a sequence if there are several types.
    """
    sizes = common_sizes(operands)
    rows = list(map(function, *[each.broadcast(sizes).elements() for each in operands]))
    if len(types) == 1:
        return [Tensor.of(rows, sizes, types[0])]
    return [Tensor.of([row[at] for row in rows], sizes, type) for at, type in enumerate(types)]


def lifted(shape: Shape, code: Code) -> Lifted:
    """The primitive of a shape, whose own types may be scalars, vectors or tensors."""
    if shape not in code.lifted:
        code.lifted[shape] = _lift(shape, code)
    found: Lifted = code.lifted[shape]
    return found


def _lift(shape: Shape, code: Code) -> Lifted:
    declared, machine = shape_behavior(shape), code.machine
    name = primitive_name(shape)
    types = [scalar_of(type) for type in shape.result_types]
    if name == "select":
        return lambda *operands: [_select(code, *operands)]
    source = scalar_of(shape.operand_types[0]) if shape.operand_types else None
    if name == "bitcast" and source and code.target.width(source) == code.target.width(types[0]):
        return lambda operand: [reinterpreted(code, operand, types[0])]
    evaluate = element_evaluator(shape, code.target)
    if evaluate is None or source is None:
        raise Unsupported(f"cannot compute '{shape.name}' on these types")
    scalar, quick = computation(shape, code, evaluate), shortcut(shape, code.target)
    traps = declared.primitive is not None and declared.primitive.traps

    def compute(*operands: Tensor) -> Sequence[Tensor]:
        largest = max([each.bits.size for each in operands])
        plain = largest > FEW and all(each.bits.dtype != object for each in operands)
        if quick is not None and plain and not (traps and any(t.has_poison for t in operands)):
            common_sizes(operands)
            with np.errstate(all="ignore"):
                bits = quick(*[np.atleast_1d(each.bits) for each in operands])
            if bits is not None:
                machine.spend(bits.size // ELEMENTS_PER_STEP)
                machine.encoding.inexact |= bool(declared.flags & INEXACT)
                return [Tensor(types[0], bits).poisoned(*[each.poison for each in operands])]
        machine.spend(prod(common_sizes(operands)))
        return map_elements(scalar, operands, types)

    return compute


def summed(
    shape: Shape, code: Code, start: Tensor, rows: Tensor, mask: Tensor | None = None
) -> Tensor | None:
    """Adds each of `rows` to `start` in turn, if the op is an addition that NumPy can repeat."""
    key = (shape, "sum")
    if key not in code.lifted:
        code.lifted[key] = running_sum(shape, code.target)
    add, given = code.lifted[key], [start, rows] if mask is None else [start, rows, mask]
    if add is None or any(each.bits.dtype == object for each in given):
        return None
    active = None if mask is None else mask.bits != 0
    with np.errstate(all="ignore"):
        bits = add(start.bits, rows.bits, active)
    if bits is None:
        return None
    code.machine.spend(rows.bits.size // ELEMENTS_PER_STEP)
    spoiled = [rows.poison if active is None or rows.poison is None else rows.poison & active]
    spoiled += [] if mask is None else [mask.poison]
    total = Tensor(start.element, bits.reshape(start.sizes), start.poison)
    return total.poisoned(*[np.asarray(each.any(0)) for each in spoiled if each is not None])


def _select(code: Code, condition: Tensor, first: Tensor, second: Tensor) -> Tensor:
    chosen = condition.bits
    if chosen.dtype == object:
        undefined = np.equal(chosen, np.array(UNDEF))
        code.machine.encoding.arbitrary |= bool(undefined.any())
        chosen = np.where(undefined, arbitrary_bits(1), chosen)
    code.machine.spend(prod(common_sizes([condition, first, second])) // ELEMENTS_PER_STEP)
    return first.where(chosen.astype(bool), second).poisoned(condition.poison)


def reinterpreted(code: Code, operand: Tensor, element: Type) -> Tensor:
    """The same bits as elements of another type."""
    code.machine.spend(operand.bits.size // ELEMENTS_PER_STEP)
    if isinstance(operand.element, FloatType) and operand.element.fraction:
        nans = operand[np.isnan(operand.numpy())]
        code.machine.encoding.arbitrary |= has_computed_nan(tuple(nans.elements()), nans.element)
    return Tensor(element, operand.bits, operand.poison)


def on_tensors(shape: Shape, code: Code) -> Computation:
    """Like `computation`, for an op on tensors or on long vectors."""
    compute, inputs, results = lifted(shape, code), shape.operand_types, shape.result_types
    shaped = [at for at, type in enumerate(inputs) if isinstance(type, ShapedType)]
    unsized = [at for at in shaped if getattr(inputs[at], "count", None) is None]
    if primitive_name(shape) == "select":
        # A condition of rank 0 chooses between whole tensors.
        shaped = [at for at in shaped if at or getattr(inputs[0], "shape", ()) != ()]

    def run(*operands: object) -> object:
        if any(not isinstance(operands[at], Tensor) for at in unsized):
            return POISON if len(results) == 1 else [POISON] * len(results)
        tensors = list(map(as_tensor, operands, inputs))
        assume(len({tensors[at].sizes for at in shaped}) <= 1, "the operands differ in their sizes")
        values = list(map(from_tensor, compute(*tensors), results))
        return values[0] if len(results) == 1 else values

    return run
