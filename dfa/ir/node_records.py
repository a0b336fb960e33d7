"""IR as flat records, for pickle and deepcopy, which would recurse along every list of ops.

The outermost op is written whole. Anything inside it is written as a place in that op, so that a
module and the facts that mention its values still belong together when they are read back.
"""

from __future__ import annotations

from operator import getitem
from typing import Any, Final

from dfa.caches import new_cache
from dfa.errors import UsageError
from dfa.ir.module import Module
from dfa.ir.nodes import NO_BLOCKS, NO_REGIONS, Block, Operation, Region, Use, Value, item_of
from dfa.ir.shape import Shape, shape_named
from dfa.ir.snapshot import Snapshot
from dfa.ir.term_records import TermRecords, read_terms, unlinked
from dfa.ir.terms import Term
from dfa.limits import BulkWork
from dfa.plugins import load_plugins


class _Numbering:
    """The ops of a tree by number. It is read back as the list of their copies."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.snapshot = Snapshot(root)
        self.numbers = {op: at for at, op in enumerate(root.walk())}

    def __reduce__(self) -> tuple[Any, ...]:
        return _walk, (self.root,)


_NUMBERINGS: Final[dict[Operation, _Numbering]] = new_cache()


def _walk(root: Operation) -> list[Operation]:
    return root.walk()


def reduce_node(node: object) -> tuple[Any, ...]:
    if isinstance(node, Operation):
        return _reduce_op(node)
    if isinstance(node, Use):
        return item_of, (node.op, "uses", node.index)
    if isinstance(node, Value) and node.op is not None and _is_at(node, node.op.results):
        return item_of, (node.op, "results", node.index)
    if isinstance(node, Value) and node.owner is not None and _is_at(node, node.owner.arguments):
        return item_of, (node.owner, "arguments", node.index)
    if isinstance(node, Block) and node.parent is not None:
        return item_of, (node.parent, "blocks", node.index)
    if isinstance(node, Region) and node.parent is not None:
        return item_of, (node.parent, "regions", node.parent.regions.index(node))
    raise UsageError(f"cannot copy {node!r}, which belongs to no op")


def _is_at(value: Value, values: list[Value]) -> bool:
    return value.index < len(values) and values[value.index] is value


def _reduce_op(op: Operation) -> tuple[Any, ...]:
    root = op.outermost
    if root is op:
        with BulkWork(0):
            return _read_tree, _Writer(op).records()
    numbering = _NUMBERINGS.get(root)
    if numbering is None or numbering.snapshot.stale:
        numbering = _NUMBERINGS[root] = _Numbering(root)
    return getitem, (numbering, numbering.numbers[op])


class _Writer:
    """Values and blocks are numbered in the order of `walk`. Those from outside are negative."""

    def __init__(self, root: Operation) -> None:
        self._root = root
        self._terms = TermRecords()
        self._shapes: dict[Shape, int] = {}
        self._numbers: dict[object, int] = {}
        self._outside: list[object] = []

    def records(self) -> tuple[Any, ...]:
        root, numbers = self._root, self._numbers
        ops = root.walk()
        for op in ops:
            for block in op.blocks if op.regions else NO_BLOCKS:
                numbers[block] = len(numbers)
                for argument in block.arguments:
                    numbers[argument] = len(numbers)
            for result in op.results:
                numbers[result] = len(numbers)
        records = [self._op(op) for op in ops]
        shapes = [self._terms.add(shape.__reduce__()[1]) for shape in self._shapes]
        file = None
        if isinstance(root, Module):
            file = self._terms.add((root.aliases, root.spare_aliases, root.metadata))
        return self._terms.records, shapes, records, self._outside, file

    def _number(self, item: object) -> int:
        if item not in self._numbers:
            self._outside.append(item)
            self._numbers[item] = -len(self._outside)
        return self._numbers[item]

    def _term(self, term: Term | None) -> Any:
        return None if term is None else self._terms.add(term)

    def _op(self, op: Operation) -> tuple[Any, ...]:
        return (
            self._shapes.setdefault(op.shape, len(self._shapes)),
            None if op is self._root else self._numbers[op.parent],
            tuple([self._number(value) for value in op.operands]),
            tuple([self._number(block) for block in op.successors]),
            tuple([[self._block(block) for block in region.blocks] for region in op.regions]),
            tuple([(value.name, self._term(value.location)) for value in op.results]),
            self._term(op.location),
            op.source,
            op.offset,
        )

    def _block(self, block: Block) -> tuple[Any, ...]:
        arguments = [(a.name, self._term(a.location), self._term(a.type)) for a in block.arguments]
        return block.name, arguments


def _read_tree(
    term_records: list[Any],
    shape_records: list[Any],
    records: list[Any],
    outside: list[Any],
    file: Any,
) -> Operation:
    load_plugins()
    with BulkWork(0, reading=100 * len(records)):
        terms = read_terms(term_records)
        shapes = [shape_named(*unlinked(each, terms)) for each in shape_records]
        items: list[Any] = []
        ops: list[Operation] = []
        for record in records:
            ops.append(_read_op(record, shapes, terms, items, file if not ops else None))
        items += outside[::-1]
        for at, op in enumerate(ops):
            operands, successors = records[at][2:4]
            if operands:
                op.operands = [items[number] for number in operands]
                op._link_operands()
            if successors:
                op.successors = [items[number] for number in successors]
        # Last first: then no block has an op around it yet, which `insert` would have to climb.
        for at in range(len(ops) - 1, 0, -1):
            block = items[records[at][1]]
            block.insert(ops[at], block.first)
        return ops[0]


def _read_op(
    record: Any, shapes: list[Shape], terms: list[Term], items: list[Any], file: Any
) -> Operation:
    shape, _, _, _, bodies, results, location, source, offset = record
    regions = [Region([_read_block(each, terms, items) for each in body]) for body in bodies]
    if file is None:
        op = Operation(shapes[shape], [], NO_BLOCKS, regions or NO_REGIONS)
    else:
        module = Module(shapes[shape], regions[0])
        module.aliases, module.spare_aliases, module.metadata = unlinked(file, terms)
        op = module
    op.location, op.source, op.offset = unlinked(location, terms), source, offset
    _read_values(op.results, results, terms, items)
    return op


def _read_block(record: Any, terms: list[Term], items: list[Any]) -> Block:
    name, arguments = record
    block = Block([unlinked(each[2], terms) for each in arguments])
    block.name = name
    items.append(block)
    _read_values(block.arguments, arguments, terms, items)
    return block


def _read_values(values: list[Value], records: Any, terms: list[Term], items: list[Any]) -> None:
    for at, value in enumerate(values):
        value.name, value.location = records[at][0], unlinked(records[at][1], terms)
        items.append(value)
