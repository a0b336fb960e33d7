"""Building constants and primitives in a given dialect, without naming any op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from dfa.caches import cached
from dfa.interfaces.elements import Materializes
from dfa.interfaces.primitives import Computes, MakesConstants, Primitive
from dfa.interfaces.resolved import declaration, shape_behavior
from dfa.ir.attributes import DenseAttr, FloatAttr, IntegerAttr
from dfa.ir.builder import Builder
from dfa.ir.definition import Dialect, OpDefinition
from dfa.ir.nodes import Operation, Value
from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute, Type
from dfa.ir.types import FloatType, TensorType, VectorType, bit_width, integer_width

_NEARBY: Final = 16


def fallback_dialect() -> Dialect:
    """Returns `arith`, which supplies constants and primitives to dialects that lack them."""
    return Dialect.get("arith")


def constant_attribute(value: object, type: Type) -> Attribute | None:
    """Returns the attribute for a concrete number, vector or tensor, or None."""
    if isinstance(type, TensorType):
        # An encoding may call for another kind of constant, as that of a sparse tensor does.
        fits = type.count and type.encoding is None and bit_width(type.element)
        elements = value if isinstance(value, tuple) else (value,)
        plain = all(isinstance(each, int) for each in elements)
        return DenseAttr.get(elements, type) if fits and plain else None
    if isinstance(value, int):
        if isinstance(type, FloatType):
            return FloatAttr.from_bits(value, type)
        return IntegerAttr.get(value, type) if integer_width(type) else None
    if isinstance(value, tuple) and isinstance(type, VectorType) and bit_width(type.element):
        return DenseAttr.get(value, type) if all(isinstance(v, int) for v in value) else None
    return None


@cached
def constant_shape(dialect: Dialect, value: object, type: Type) -> Shape | None:
    """Returns the shape of the dialect's constant op for a concrete value, or None."""
    maker = dialect.interface(MakesConstants) or fallback_dialect().interface(MakesConstants)
    return None if maker is None else maker.shape(value, type)


def constant_for(value: Value, concrete: object, near: Operation) -> Shape | None:
    """Returns the shape of a constant op that may replace `value`, or None.

    The op is of the dialect of `near`, where the value arises. Functions and calls are shared by
    programs whose consumers accept different tensor constants, so for their tensors the dialect is
    taken from nearby ops. If none of those decides it, the result is None.
    """
    if not isinstance(value.type, TensorType):
        return constant_shape(near.shape.definition.dialect, concrete, value.type)
    if value.op is not None and declaration(value.op, Materializes) is not None:
        return None
    ops = [near] if value.first_use is None else [near, value.first_use.op]
    op = None if value.block is None else value.block.first
    while op is not None and len(ops) < _NEARBY:
        ops.append(op)
        op = op.next
    for op in ops:
        known, dialect = shape_behavior(op.shape), op.shape.definition.dialect
        if dialect.interface(MakesConstants) is not None or (
            dialect.built_in and (known.moved or known.region_branch is not None)
        ):
            return constant_shape(dialect, concrete, value.type)
    return None


def build_constant(builder: Builder, dialect: Dialect, value: object, type: Type) -> Value | None:
    """Builds the dialect's constant op and returns its result, or None if there is none."""
    shape = constant_shape(dialect, value, type)
    return None if shape is None else builder.insert(Operation(shape, [])).result


@cached
def with_predicate(shape: Shape, predicate: str) -> Shape | None:
    """Returns the same comparison with another predicate, or None if the op lacks that one."""
    variants = [
        shape.evolve({name: choice})
        for name, kind in shape.definition.properties.items()
        for choice in kind.choices.values()
    ]
    fitting = [each for each in variants if shape_behavior(each).predicate == predicate]
    return fitting[0] if fitting else None


def primitive_op(dialect: Dialect, primitive: Primitive) -> OpDefinition | None:
    """Returns the dialect's first op that declares this primitive, or None."""
    for definition in dialect.ops.values():
        computes = definition.interface(Computes)
        if computes is not None and computes.primitive is primitive:
            return definition
    return None


def build_primitive(
    builder: Builder, dialect: Dialect, primitive: Primitive, operands: Sequence[Value], type: Type
) -> Value:
    """Builds the dialect's op for a primitive that has no predicate, and returns its result.

    The dialect must have such an op. `primitive_op` says whether it does.
    """
    definition = primitive_op(dialect, primitive)
    assert definition is not None, f"{dialect.name} has no {primitive.name}"
    return builder.create(definition, operands, [type]).result
