"""Making ops at a place in the IR, and copying them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from dfa.errors import EditError
from dfa.ir.definition import OpDefinition, lookup
from dfa.ir.module import Module
from dfa.ir.nodes import Block, Operation, Region, Value
from dfa.ir.shape import Shape, segment_sizes
from dfa.ir.terms import Attribute, Type

Operands = Value | Sequence[Value] | Sequence[Sequence[Value]]


class Builder:
    """Creates ops at an insertion point: in `block` before `anchor`, or else at its end.

    New ops take the location of the op `origin`.
    """

    def __init__(
        self, block: Block, anchor: Operation | None = None, origin: Operation | None = None
    ) -> None:
        self.block = block
        self.anchor = anchor
        self.origin = origin

    @staticmethod
    def before(op: Operation) -> Builder:
        """Returns a builder that inserts before this op and uses its location."""
        return Builder(_block_of(op), op, op)

    @staticmethod
    def after(op: Operation) -> Builder:
        """Returns a builder that inserts after this op and uses its location."""
        return Builder(_block_of(op), op.next, op)

    def insert(self, op: Operation) -> Operation:
        """Inserts an existing op at the insertion point, and returns it."""
        if self.origin is not None and op.source is None and op.location is None:
            op.inherit_location(self.origin)
        self.block.insert(op, self.anchor)
        return op

    def create(
        self,
        name: str | OpDefinition,
        operands: Sequence[Value] | Mapping[str, Operands] = (),
        result_types: Sequence[Type] = (),
        attributes: Mapping[str, Attribute] | None = None,
        successors: Sequence[Block] = (),
        regions: Sequence[Region] = (),
    ) -> Operation:
        """Creates an op, inserts it, and returns it.

        For an op with `operandSegmentSizes`, give `operands` as a dict from group names to values.
        The sizes are then filled in.
        """
        definition = lookup(name) if isinstance(name, str) else name
        if isinstance(operands, Mapping):
            values, sizes = _flatten(definition, operands)
            attributes = {**(attributes or {}), **sizes}
        else:
            values = list(operands)
        if any(region.parent is not None for region in regions):
            raise EditError("the region already belongs to an op")
        types = [value.type for value in values]
        shape = Shape.get(
            definition, types, result_types, attributes, len(successors), len(regions)
        )
        return self.insert(Operation(shape, values, list(successors), list(regions)))


def _block_of(op: Operation) -> Block:
    if op.parent is None:
        raise EditError(f"'{op.name}' is not in a block", op.position)
    return op.parent


def _flatten(
    definition: OpDefinition, groups: Mapping[str, Operands]
) -> tuple[list[Value], dict[str, Attribute]]:
    for name in groups.keys() - {group.name for group in definition.operands}:
        raise EditError(f"'{definition.name}' has no operands called '{name}'")
    values: list[Value] = []
    lengths = []
    for group in definition.operands:
        given = groups.get(group.name, ())
        items = [given] if isinstance(given, Value) else given
        lists = [[item] if isinstance(item, Value) else item for item in items]
        lengths.append([len(each) for each in lists])
        for each in lists:
            values.extend(each)
    return values, segment_sizes(definition, lengths)


def split_block(op: Operation) -> Block:
    """Moves an op and the ops after it to a new last block of the region, and returns that."""
    old = _block_of(op)
    if old.parent is None:
        raise EditError("the block is not in a region", op.position)
    block = old.parent.append(Block())
    moving: Operation | None = op
    while moving is not None:
        following = moving.next
        block.append(moving)
        moving = following
    return block


def clone(op: Operation, values: dict[Value, Value] | None = None) -> Operation:
    """Returns a deep copy of an op. The copy is in no block.

    An operand that is a key of `values` is replaced by its entry. Each copied result and block
    argument is added to `values`, as in MLIR's `IRMapping`.
    """
    values = {} if values is None else values
    blocks: dict[Block, Block] = {}
    copies: list[Operation] = []
    for original in op.walk():
        regions = [Region() for _ in original.regions]
        for at, region in enumerate(original.regions):
            for block in region.blocks:
                twin = blocks[block] = regions[at].append(Block([a.type for a in block.arguments]))
                twin.name = block.name
                _pair(block.arguments, twin.arguments, values)
        if isinstance(original, Module):
            module = Module(original.shape, regions[0])
            module.aliases, module.metadata = list(original.aliases), list(original.metadata)
            module.spare_aliases, module.revision = list(original.spare_aliases), original.revision
            copy: Operation = module
        else:
            successors = [blocks.get(block, block) for block in original.successors]
            copy = Operation(original.shape, list(original.operands), successors, regions)
        copy.inherit_location(original)
        _pair(original.results, copy.results, values)
        if original is not op and original.parent is not None:
            blocks[original.parent].append(copy)
        copies.append(copy)
    for copy in copies:
        for at, operand in enumerate(copy.operands):
            if operand in values:
                copy.set_operand(at, values[operand])
    return copies[0]


def _pair(originals: list[Value], copies: list[Value], values: dict[Value, Value]) -> None:
    for at, original in enumerate(originals):
        copies[at].name = original.name
        copies[at].location = original.location
        values[original] = copies[at]
