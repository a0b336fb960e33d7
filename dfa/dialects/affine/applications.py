"""Where each affine op keeps its maps and sets, and their operands."""

from __future__ import annotations

from dfa.dialects.affine.accesses import TRANSFER_MAPS, transfer_elements
from dfa.dialects.affine.control import parallel_positions
from dfa.ir import Operation, Shape, Value
from dfa.ir.affine import AffineAttr

_GROUPS = {
    "affine.apply": {"map": "mapOperands"},
    "affine.min": {"map": "operands"},
    "affine.max": {"map": "operands"},
    "affine.if": {"condition": "operands"},
    "affine.for": {"lowerBoundMap": "lowerBoundOperands", "upperBoundMap": "upperBoundOperands"},
    "affine.load": {"map": "indices"},
    "affine.store": {"map": "indices"},
    "affine.vector_load": {"map": "indices"},
    "affine.vector_store": {"map": "indices"},
    "affine.prefetch": {"map": "indices"},
}


class Application:
    """The map or the set in the attribute `name`, and its operands, which are within `group`."""

    def __init__(self, shape: Shape, name: str, group: str, positions: range) -> None:
        self.name = name
        self.map = shape.expect(name, AffineAttr)
        self.group = group
        self.positions = positions

    def operands(self, op: Operation) -> list[Value]:
        return op.operands[self.positions.start : self.positions.stop]

    def replace(self, op: Operation, map: AffineAttr, operands: list[Value]) -> None:
        """This moves the operands of the op's later applications, so replace those first."""
        values, first = op.group(self.group), op.shape.positions(self.group).start
        values[self.positions.start - first : self.positions.stop - first] = operands
        op.set_group(self.group, values)
        op.set_attrs({self.name: map})


def applications(shape: Shape) -> list[Application]:
    """In the order of their operands. An op of another dialect has none."""
    if shape.name == "affine.parallel":
        return [
            Application(shape, side + "BoundsMap", "mapOperands", parallel_positions(shape, side))
            for side in ("lower", "upper")
        ]
    if shape.name in TRANSFER_MAPS:
        elements = transfer_elements(shape).items()
        return [Application(shape, name, "operands", at[1:]) for name, at in elements]
    groups = _GROUPS.get(shape.name, {}).items()
    return [Application(shape, name, group, shape.positions(group)) for name, group in groups]
