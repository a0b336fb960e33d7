"""Builds the ops that do the work of several iterations of a loop's body at once."""

from __future__ import annotations

from collections.abc import Collection
from typing import Final

from dfa.graph import free_values
from dfa.interfaces import LOAD, READS, STORE, TRAPS, behavior
from dfa.ir import (
    I64,
    Builder,
    DenseArrayAttr,
    FloatType,
    IntegerType,
    Operation,
    Shape,
    Type,
    Value,
    VectorType,
    clone,
    is_valid,
)
from dfa.transforms.loops.elements import element_of, has_map
from dfa.transforms.loops.indices import Indices, applied

_WHOLE_BYTES: Final = (8, 16, 32, 64)


def is_packed(type: Type) -> bool:
    """Whether a vector of this type lies in memory as an array of it does."""
    return isinstance(type, (IntegerType, FloatType)) and type.width in _WHOLE_BYTES


class Lanes:
    """Each value of the body is the same in all lanes, or a vector, or a list of scalars.

    An op that has no vector form is copied for each lane in turn. So is each op that gives an
    `index`, which keeps it a valid operand of affine ops.
    """

    def __init__(self, builder: Builder, count: int) -> None:
        self._builder = builder
        self._count = count
        self._uniform: dict[Value, Value] = {}
        self._vectors: dict[Value, Value] = {}
        self._scalars: dict[Value, list[Value]] = {}
        self._varying: set[Value] = set()

    def vary(self, value: Value, scalars: list[Value]) -> None:
        self._varying.add(value)
        self._scalars[value] = scalars

    def vector_type(self, element: Type) -> Type:
        return VectorType.get([self._count], element)

    def vector(self, value: Value) -> Value:
        if value not in self._vectors:
            name, operands = "vector.broadcast", [self._uniform.get(value, value)]
            if value in self._varying:
                name, operands = "vector.from_elements", self._scalars[value]
            type = self.vector_type(value.type)
            self._vectors[value] = self._builder.create(name, operands, [type]).result
        return self._vectors[value]

    def scalar(self, value: Value, lane: int) -> Value:
        if value not in self._varying:
            return self._uniform.get(value, value)
        if value not in self._scalars:
            self._scalars[value] = [self._extract(value, at) for at in range(self._count)]
        return self._scalars[value][lane]

    def _extract(self, value: Value, lane: int) -> Value:
        position = {"static_position": DenseArrayAttr.get([lane], I64)}
        operands = [self._vectors[value]]
        return self._builder.create("vector.extract", operands, [value.type], position).result

    def run(self, op: Operation, consecutive: Collection[Operation]) -> None:
        """The `consecutive` accesses move on by one element from each lane to the next."""
        known = behavior(op)
        repeatable = known.kind == STORE or not known.effects & ~(READS | TRAPS)
        if op in consecutive:
            self._access(op)
        elif repeatable and not op.regions and self._varying.isdisjoint(op.operands):
            self._uniform.update(zip(op.results, self._copy(op, 0).results, strict=True))
        elif (shape := self._widened(op)) is not None:
            wide = Operation(shape, [self.vector(each) for each in op.operands])
            wide.inherit_location(op)
            self._define(op.result, self._builder.insert(wide).result)
        else:
            copies = [self._copy(op, lane) for lane in range(self._count)]
            for at, result in enumerate(op.results):
                self.vary(result, [copy.results[at] for copy in copies])

    def _define(self, value: Value, vector: Value) -> None:
        vector.name = value.name
        self._varying.add(value)
        self._vectors[value] = vector

    def _copy(self, op: Operation, lane: int) -> Operation:
        values = {each: self.scalar(each, lane) for each in free_values(op)}
        return self._builder.insert(clone(op, values))

    def _widened(self, op: Operation) -> Shape | None:
        if behavior(op).primitive is None or len(op.results) != 1 or op.regions:
            return None
        types = [each.type for each in [*op.operands, op.result]]
        if not all(isinstance(each, (IntegerType, FloatType)) for each in types):
            return None
        vectors = [self.vector_type(each) for each in types]
        shape = op.shape.evolve(None, vectors[:-1], vectors[-1:])
        return shape if is_valid(shape) else None

    def _access(self, op: Operation) -> None:
        known, window = behavior(op), element_of(op)
        assert window is not None
        subscripts = [self.scalar(each, 0) for each in window.operands]
        if has_map(op, window):
            indices = Indices(self._builder, is_affine=True)
            subscripts = [indices.value(form) for form in applied(window.map, subscripts)]
        operands = [self.scalar(op.operands[known.address], 0), *subscripts]
        if known.kind == LOAD:
            type = self.vector_type(op.result.type)
            self._define(op.result, self._builder.create("vector.load", operands, [type]).result)
        else:
            self._builder.create("vector.store", [self.vector(op.operands[known.other]), *operands])
