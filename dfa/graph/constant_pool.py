"""Constants that a pass makes or finds, each kept once at the start of a region."""

from __future__ import annotations

from dfa.graph.flow import Node
from dfa.interfaces import AddressOf, Constant, behavior, constant_shape
from dfa.ir import Dialect, Operation, Region, Shape, Type, Value


def is_constant(op: Operation) -> bool:
    """Returns whether the op is a constant or the address of a symbol, and so can go anywhere."""
    primitive = behavior(op).primitive
    return (primitive is Constant or primitive is AddressOf) and not op.operands


class ConstantPool:
    """Keeps one copy of each constant at the start of a region, like MLIR's `OperationFolder`.

    A `root` is a region out of which no value may be hoisted. See `Node.sequential_root`.
    """

    def __init__(self) -> None:
        self._roots: dict[Region, dict[Shape, Operation]] = {}

    def _constants_in(self, root: Region) -> dict[Shape, Operation]:
        constants = self._roots.get(root)
        if constants is None:
            constants = self._roots[root] = {}
            op = root.entry.first
            while op is not None and is_constant(op):
                constants.setdefault(op.shape, op)
                op = op.next
        return constants

    def find(self, root: Region, shape: Shape) -> Operation | None:
        """Returns the pooled constant op with this shape, or None."""
        op = self._constants_in(root).get(shape)
        return op if op is not None and op.parent is not None else None

    def add(self, root: Region, op: Operation) -> None:
        """Moves a constant op to the start of a root that does not have such a constant yet."""
        self._constants_in(root)[op.shape] = op
        root.entry.insert(op, root.entry.first)

    def of_shape(self, root: Region, shape: Shape, origin: Operation | None = None) -> Value:
        """Returns the constant with this shape. A new one takes the location of `origin`."""
        op = self.find(root, shape)
        if op is None:
            op = Operation(shape, [])
            if origin is not None:
                op.inherit_location(origin)
            self.add(root, op)
        return op.results[0]

    def get(self, node: Node, dialect: Dialect, value: object, type: Type) -> Value | None:
        """Returns a constant that is usable in a node, or None if the dialect cannot make it."""
        shape = constant_shape(dialect, value, type)
        return None if shape is None else self.of_shape(node.sequential_root, shape)
