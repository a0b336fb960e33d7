"""Constants that a pass makes or finds, each kept once at the start of its zone."""

from __future__ import annotations

from dfa.graph.flow import Node
from dfa.interfaces import AddressOf, Constant, behavior, constant_shape
from dfa.ir import Dialect, Operation, Region, Shape, Type, Value


def is_constant(op: Operation) -> bool:
    """Whether the op gives the same result wherever it stands."""
    primitive = behavior(op).primitive
    return (primitive is Constant or primitive is AddressOf) and not op.operands


class ConstantPool:
    """A zone is a region that no value may be lifted out of: see `Node.zone`."""

    def __init__(self) -> None:
        self._zones: dict[Region, dict[Shape, Operation]] = {}

    def _shelf(self, zone: Region) -> dict[Shape, Operation]:
        shelf = self._zones.get(zone)
        if shelf is None:
            shelf = self._zones[zone] = {}
            op = zone.entry.first
            while op is not None and is_constant(op):
                shelf.setdefault(op.shape, op)
                op = op.next
        return shelf

    def find(self, zone: Region, shape: Shape) -> Operation | None:
        op = self._shelf(zone).get(shape)
        return op if op is not None and op.parent is not None else None

    def add(self, zone: Region, op: Operation) -> None:
        """Moves a constant op to the start of a zone that does not have it yet."""
        self._shelf(zone)[op.shape] = op
        zone.entry.insert(op, zone.entry.first)

    def of_shape(self, zone: Region, shape: Shape, origin: Operation | None = None) -> Value:
        """A new constant takes the location of `origin`."""
        op = self.find(zone, shape)
        if op is None:
            op = Operation(shape, [])
            if origin is not None:
                op.inherit_location(origin)
            self.add(zone, op)
        return op.results[0]

    def get(self, node: Node, dialect: Dialect, value: object, type: Type) -> Value | None:
        """A constant that can be used in a node, or None if the dialect cannot make it."""
        shape = constant_shape(dialect, value, type)
        return None if shape is None else self.of_shape(node.zone, shape)
