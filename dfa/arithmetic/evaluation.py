"""From a shape to the function that computes it: kernels, lifted to special values and vectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from dfa.arithmetic.affine import affine_kernel
from dfa.arithmetic.denormals import flushing, is_left_open
from dfa.arithmetic.floats import float_kernel, from_integer
from dfa.arithmetic.integers import integer_kernel
from dfa.arithmetic.structure import structural_evaluator
from dfa.arithmetic.values import (
    MAX_MEMBERS,
    Kernel,
    UndefinedBehavior,
    arbitrary_bits,
    member_count,
    scalar_width,
    unpacked,
)
from dfa.interfaces.layout import Aggregate
from dfa.interfaces.primitives import POISON, UNDEF, ZERO
from dfa.interfaces.resolved import shape_behavior
from dfa.interfaces.target import UNSTATED, Target
from dfa.ir.affine import AffineMap
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import FloatType, ShapedType, TensorType, scalar_of

STRUCTURAL: Final = frozenset(["select", "freeze", "expect", "bitcast", "extract", "insert"])


def evaluator(shape: Shape, target: Target = UNSTATED) -> Callable[..., object] | None:
    """Returns the function that computes an op's result, or results, from concrete operands.

    There is none, and this returns None, if the op has no primitive, has types that dfa cannot
    compute in, or depends on something that is unknown about the target.

    The function may raise `UndefinedBehavior`, and returns several results as a tuple. It reads
    `UNDEF` as one fixed bit pattern, which is also what `Freeze` gives. It ignores `INEXACT`, and
    treats pointers as addresses.
    """
    behavior = shape_behavior(shape)
    key = target.key if behavior.on_target else ""
    known = behavior.evaluators
    if known is None:
        known = behavior.evaluators = {}
    if key not in known:
        known[key] = _build(shape, target)
    found: Kernel | None = known[key]
    return found


def kernel(shape: Shape, target: Target = UNSTATED) -> Kernel | None:
    """Like `evaluator` but faster: it takes only scalars, and neither poison nor undef."""
    behavior = shape_behavior(shape)
    if behavior.primitive is None or behavior.primitive.name in STRUCTURAL:
        return None
    if behavior.on_index and not target.index_width:
        return None
    name = behavior.primitive.name
    if name.startswith("affine-"):
        map = shape.expect("map", AffineMap)
        return affine_kernel(map, name == "affine-max", target.index_width)
    types = [scalar_of(type) for type in shape.operand_types]
    if not types or not all(target.width(type) for type in types):
        return None
    results = [scalar_of(type) for type in result_parts(shape)]
    width, result = target.width(types[0]), results[0]
    if isinstance(types[0], FloatType):
        plain = float_kernel(name, types, result, behavior.predicate)
        return None if plain is None else flushing(plain, name, types, results, target)
    if isinstance(result, FloatType):
        plain = from_integer(name, width, result, behavior.flags)
    elif target.width(result):
        flags, predicate = behavior.flags, behavior.predicate
        plain = integer_kernel(name, width, target.width(result), flags, predicate)
    else:
        return None
    narrow = any(target.width(type) != scalar_width(type) for type in types + results)
    return _narrowed(plain, types, results, target) if plain is not None and narrow else plain


def _narrowed(plain: Kernel, types: list[Type], results: list[Type], target: Target) -> Kernel:
    """Cuts indices and addresses to the target's width, and extends the indices that result."""
    masks = [(1 << target.width(type)) - 1 for type in types]

    def narrowed(*operands: int) -> object:
        result = plain(*[operand & masks[at] for at, operand in enumerate(operands)])
        if isinstance(result, tuple):
            return tuple([target.wrapped(part, results[at]) for at, part in enumerate(result)])
        return target.wrapped(result, results[0])

    return narrowed


def depends_on_denormals(shape: Shape, operands: Sequence[object], target: Target) -> bool:
    """Whether the target's denormal mode leaves open what an op gives for these operands."""
    primitive, types = shape_behavior(shape).primitive, shape.operand_types
    if not target.states_denormals or primitive is None or not types:
        return False
    if not isinstance(scalar_of(types[0]), FloatType) or primitive.name in STRUCTURAL:
        return False
    evaluate = evaluator(shape, target.keeping_denormal_results())
    exact = None if evaluate is None else evaluate(*operands)
    return is_left_open(primitive.name, operands, types, exact, result_parts(shape)[0], target)


def result_parts(shape: Shape) -> Sequence[Type]:
    """The result types of an op that has a kernel, with a struct of two taken as two results."""
    first = shape.result_types[0]
    if isinstance(first, Aggregate):
        return [first.member(at) for at in range(first.count)]
    return shape.result_types


def _build(shape: Shape, target: Target) -> Kernel | None:
    behavior = shape_behavior(shape)
    primitive, constant = behavior.primitive, behavior.constant
    if primitive is None or isinstance(shape.result_types[0], TensorType):
        return None
    if constant is not None:
        wrapped = target.wrapped(constant, shape.result_types[0])
        return lambda: wrapped
    if primitive.name in STRUCTURAL:
        return structural_evaluator(primitive.name, shape, target)
    scalar, types = element_evaluator(shape, target), shape.operand_types
    if scalar is None or not types or not isinstance(types[0], ShapedType):
        return scalar
    lanes = member_count(types[0])
    if lanes is None or lanes > MAX_MEMBERS:
        return None
    return _elementwise(scalar, types, lanes, len(result_parts(shape)))


def element_evaluator(shape: Shape, target: Target = UNSTATED) -> Kernel | None:
    """Like `kernel`, for one element of each operand, but it also takes poison and undef."""
    plain, primitive = kernel(shape, target), shape_behavior(shape).primitive
    if plain is None or primitive is None:
        return None
    widths = [target.width(scalar_of(type)) for type in shape.operand_types]
    return _on_special_values(plain, widths, primitive.traps, len(result_parts(shape)))


def _on_special_values(plain: Kernel, widths: list[int], divides: bool, results: int) -> Kernel:
    poison: object = POISON if results == 1 else (POISON,) * results

    def evaluate(*operands: object) -> object:
        for operand in operands:
            if not isinstance(operand, int):
                break
        else:
            return plain(*operands)
        bits = [
            arbitrary_bits(widths[at]) if operand is UNDEF else 0 if operand is ZERO else operand
            for at, operand in enumerate(operands)
        ]
        if divides and (operands[1] is POISON or operands[1] is UNDEF):
            raise UndefinedBehavior(f"division by {operands[1]}")
        if divides and bits[0] is POISON:
            # Poison may be refined to the one dividend that overflows.
            plain(1 << widths[0] >> 1, bits[1])
        return poison if POISON in bits else plain(*bits)

    return evaluate


def _elementwise(scalar: Kernel, types: Sequence[Type], lanes: int, results: int) -> Kernel:
    def evaluate(*operands: object) -> object:
        columns = [
            unpacked(operand, types[at])
            if isinstance(types[at], ShapedType)
            else (operand,) * lanes
            for at, operand in enumerate(operands)
        ]
        rows = tuple(map(scalar, *columns))
        return rows if results == 1 else tuple(zip(*rows, strict=True))

    return evaluate
