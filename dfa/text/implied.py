"""Regions that a custom form leaves out, because they follow from the op's shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.errors import Source
from dfa.ir.nodes import Block, Operation, Region
from dfa.ir.shape import Shape
from dfa.ir.terms import Type


class Template:
    """A recipe for a region with one block, whose ops have no regions.

    Values are referred to by number: first the block's arguments, then the results of each op.
    """

    def __init__(self, arguments: Sequence[Type]) -> None:
        self.types = list(arguments)
        self._arguments = list(arguments)
        self._steps: list[tuple[Shape, list[int]]] = []

    def add(self, shape: Shape, operands: Sequence[int]) -> int:
        """Appends an op, and returns the number of its first result."""
        self._steps.append((shape, list(operands)))
        self.types += shape.result_types
        return len(self.types) - len(shape.result_types)

    def build(self, source: Source | None = None, offset: int = 0) -> Region:
        """Returns a new region. Its ops get the position that `source` and `offset` give."""
        block = Block(self._arguments)
        values = list(block.arguments)
        for shape, operands in self._steps:
            op = Operation(shape, [values[number] for number in operands])
            op.source = source
            op.offset = offset
            block.insert(op, None)
            values += op.results
        return Region([block])

    def matches(self, region: Region) -> bool:
        """Returns whether `build` would give this region, apart from names and locations."""
        if len(region.blocks) != 1:
            return False
        block = region.blocks[0]
        values = list(block.arguments)
        if [value.type for value in values] != self._arguments:
            return False
        op = block.first
        for shape, operands in self._steps:
            if op is None or op.shape is not shape:
                return False
            for at, number in enumerate(operands):
                if op.operands[at] is not values[number]:
                    return False
            values += op.results
            op = op.next
        return op is None


class ImpliedRegion:
    """Declares that the custom form omits the op's region, as for a named linalg op.

    The region is `template(shape)`, and an op with any other region is printed in the generic form.
    The shape may not have been verified yet, so `template` should raise `VerifyError` if it implies
    no region.
    """

    def __init__(self, template: Callable[[Shape], Template]) -> None:
        self.template = template


class Templates:
    """The templates that one reader or printer has met."""

    def __init__(self) -> None:
        self._known: dict[Shape, Template | None] = {}

    def of(self, shape: Shape) -> Template | None:
        if shape not in self._known:
            implied = shape.definition.interface(ImpliedRegion)
            self._known[shape] = None if implied is None else implied.template(shape)
        return self._known[shape]
