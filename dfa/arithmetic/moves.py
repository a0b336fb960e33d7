"""The constant results of ops that move elements, measure a tensor, or build on primitives."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.arithmetic.folding import fold_elements
from dfa.caches import cached
from dfa.interfaces.elements import ExtractsElement, InsertsElement, MovesElements
from dfa.interfaces.materialize import fallback_dialect, primitive_op
from dfa.interfaces.primitives import Completes, Composes, Primitive
from dfa.interfaces.resolved import MAX_ELEMENTS, MAX_LANES, behavior, declaration, tensor_value
from dfa.interfaces.target import Target
from dfa.ir.nodes import Operation
from dfa.ir.shape import Shape
from dfa.ir.terms import Type
from dfa.ir.types import IntegerType, ShapedType, TensorType, VectorType, bit_width, scalar_of


def uniform(value: object, type: Type) -> int | None:
    """Returns the bit pattern of a concrete scalar or splat, and None for any other value."""
    if isinstance(value, tuple) and isinstance(type, VectorType) and len(set(value)) == 1:
        value = value[0]
    return value if isinstance(value, int) else None


def filled(bits: int, type: Type) -> object | None:
    """Returns the concrete value of this type in which every element is `bits`, or None."""
    if not isinstance(type, VectorType):
        return bits if not isinstance(scalar_of(type), VectorType) else None
    lanes = type.count or 0
    return (bits,) * lanes if 0 < lanes <= MAX_LANES and bit_width(type.element) else None


def _count(type: Type) -> int:
    return (type.count or 0) if isinstance(type, ShapedType) else 1


def _elements(value: object, type: Type) -> tuple[object, ...]:
    """Empty unless all are known."""
    if isinstance(value, tuple):
        return value if isinstance(type, ShapedType) else ()
    return (value,) * _count(type) if isinstance(value, int) and _count(type) <= MAX_LANES else ()


def _offset(type: Type, indices: list[object]) -> int | None:
    """Where an element comes in row-major order, if it is inside."""
    if not isinstance(type, ShapedType) or type.shape is None or len(type.shape) != len(indices):
        return None
    offset = 0
    for at, size in enumerate(type.shape):
        index = indices[at]
        if not isinstance(index, int) or index >= size:
            return None
        offset = offset * size + index
    return offset


def fold_move(op: Operation, operands: Sequence[object]) -> object | None:
    """Folds an op that `MovesElements`, from the operands that are concrete, or returns None."""
    declared, moved, shape = declaration(op, MovesElements), behavior(op).moved, op.shape
    if declared is None or len(op.results) != 1:
        return None
    types, result = shape.operand_types, shape.result_types[0]
    patterns = {uniform(operands[at], types[at]) for at in moved}
    if len(patterns) == 1 and None not in patterns:
        return filled(patterns.pop() or 0, result)
    most = MAX_ELEMENTS if isinstance(result, TensorType) else MAX_LANES
    if not 0 < _count(result) <= most or not bit_width(scalar_of(result)):
        return None
    sources = [_elements(operands[at], types[at]) for at in moved]
    if not all(sources):
        return None
    elements: tuple[object, ...] = ()
    if isinstance(declared, (ExtractsElement, InsertsElement)):
        at = _offset(types[moved[-1]], [operands[i] for i in shape.positions(declared.indices)])
        whole = sources[-1]
        if at is not None and isinstance(declared, ExtractsElement):
            elements = whole[at : at + 1]
        elif at is not None:
            elements = whole[:at] + sources[0] + whole[at + 1 :]
    else:
        given = tuple([each for source in sources for each in source])
        origins = None if declared.origins is None else declared.origins(shape)
        if declared.in_order:
            elements = given
        elif origins is not None:
            elements = tuple([given[at] for at in origins if 0 <= at < len(given)])
    if len(elements) != _count(result) or not all(isinstance(each, int) for each in elements):
        return None
    return elements if isinstance(result, VectorType) else tensor_value(elements)


@cached
def _plain_shape(primitive: Primitive, types: tuple[Type, ...]) -> Shape | None:
    """An op that computes a primitive on one element of each type. The last is its result's."""
    definition = primitive_op(fallback_dialect(), primitive)
    if definition is None:
        return None
    scalars = [scalar_of(type) for type in types]
    scalars = [IntegerType.get(t.width) if isinstance(t, IntegerType) else t for t in scalars]
    return Shape.get(definition, scalars[:-1], scalars[-1:])


def fold_declared(op: Operation, operands: Sequence[object]) -> object | None:
    """Folds an op that `Completes` or `Composes` primitives, where those define the result."""
    shape, target = op.shape, Target.of(op)
    completes, composes = declaration(op, Completes), declaration(op, Composes)
    if completes is not None:
        plain = _plain_shape(completes.primitive, shape.operand_types + shape.result_types)
        return None if plain is None else fold_elements(plain, operands, target)
    if composes is None:
        return None
    type = shape.result_types[0]
    result = _term(composes.first, shape, operands)
    for primitive, term in composes.steps:
        plain = _plain_shape(primitive, (type, type, type))
        sides = [result, _term(term, shape, operands)]
        result = None if plain is None else fold_elements(plain, sides, target)
    return result


def _term(term: str | int, shape: Shape, operands: Sequence[object]) -> object:
    if isinstance(term, str):
        return operands[shape.positions(term)[0]]
    return term % (1 << bit_width(scalar_of(shape.result_types[0])))
