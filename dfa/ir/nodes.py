"""Values, ops, blocks and regions, and the edits that keep their links right.

Read the fields freely, but change them only through the methods: those keep use lists, shapes,
operand segments and versions in step, and refuse an edit before it would do damage.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Final

from dfa.errors import EditError, Position, Source, VerifyError
from dfa.ir.definition import ISOLATED, expect_group, expect_instance
from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute, Type
from dfa.limits import MAX_REGION_DEPTH
from dfa.views import VIEWS


class Use:
    """One use of a value: operand `index` of `op`. `next` and `previous` link the value's uses."""

    __slots__ = ("index", "next", "op", "previous")

    def __init__(self, op: Operation, index: int, next: Use | None) -> None:
        self.op = op
        self.index = index
        self.next = next
        self.previous: Use | None = None

    @property
    def value(self) -> Value:
        """The value that is used."""
        return self.op.operands[self.index]

    def __repr__(self) -> str:
        return f"<operand {self.index} of {self.op!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce(self)


class Value:
    """An SSA value: result `index` of `op`, or argument `index` of the block `owner`.

    The other of `op` and `owner` is None. `name` includes the `%`, and is empty if the value has no
    name.
    """

    __slots__ = ("first_use", "index", "location", "name", "op", "owner", "type")

    def __init__(self, type: Type, op: Operation | None, owner: Block | None, index: int) -> None:
        self.type = type
        self.op = op
        self.owner = owner
        self.index = index
        self.name = ""
        self.location: Attribute | None = None
        self.first_use: Use | None = None

    @property
    def block(self) -> Block | None:
        """The block in which the value is defined."""
        return self.owner if self.op is None else self.op.parent

    @property
    def has_one_use(self) -> bool:
        """Whether exactly one operand is this value."""
        return self.first_use is not None and self.first_use.next is None

    @property
    def uses(self) -> list[Use]:
        """A new list of the value's uses, so the IR may be edited while you go through it."""
        uses = []
        use = self.first_use
        while use is not None:
            uses.append(use)
            use = use.next
        return uses

    def replace_with(self, other: Value) -> None:
        """Replaces all uses of this value by `other`, which must have the same type."""
        expect_instance(other, Value)
        if other.type is not self.type:
            raise EditError(f"cannot replace a value of type {self.type} by one of {other.type}")
        use = None if other is self else self.first_use
        while use is not None:
            self.first_use = following = use.next
            other._link(use)
            use.op.operands[use.index] = other
            use.op._touch()
            use = following

    def _link(self, use: Use) -> None:
        first = self.first_use
        use.previous = None
        use.next = first
        if first is not None:
            first.previous = use
        self.first_use = use

    def _unlink(self, use: Use) -> None:
        previous, following = use.previous, use.next
        if previous is None:
            self.first_use = following
        else:
            previous.next = following
        if following is not None:
            following.previous = previous

    def __repr__(self) -> str:
        return self.name or f"<value of type {self.type}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce(self)


# Most ops have none of these, and share one empty list that is never changed.
NO_VALUES: Final[list[Value]] = []
NO_BLOCKS: Final[list[Block]] = []
NO_REGIONS: Final[list[Region]] = []
_NO_USES: Final[list[Use]] = []


class Operation:
    """An operation. Make one with `Builder.create`.

    `shape` has its name, attributes and types. `location` is its `loc(...)` in the input, if it had
    one. `source` and `offset` say where in the MLIR text it was read.
    """

    __slots__ = (
        "location",
        "next",
        "offset",
        "operands",
        "order",
        "parent",
        "previous",
        "regions",
        "results",
        "shape",
        "source",
        "successors",
        "uses",
    )

    def __init__(
        self,
        shape: Shape,
        operands: list[Value],
        successors: list[Block] = NO_BLOCKS,
        regions: list[Region] = NO_REGIONS,
    ) -> None:
        """Takes the lists over, and trusts them to agree with the shape."""
        self.shape = shape
        self.operands = operands
        self.successors = successors
        self.regions = regions
        self.results: list[Value] = NO_VALUES
        self.uses = _NO_USES
        """The `Use` of each operand. For the uses of a result, see `Value.uses`."""
        self.parent: Block | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        self.order = 0
        """Internal: rises along a block once `Block.number` has run. Use `is_before`."""
        self.location: Attribute | None = None
        self.source: Source | None = None
        self.offset = 0
        if operands:
            self._link_operands()
        types = shape.result_types
        if len(types) == 1:
            self.results = [Value(types[0], self, None, 0)]
        elif types:
            self.results = [Value(type, self, None, at) for at, type in enumerate(types)]
        for region in regions:
            region.parent = self

    @property
    def name(self) -> str:
        """The full name, such as "arith.addi"."""
        return self.shape.name

    @property
    def result(self) -> Value:
        """The first result."""
        return self.results[0]

    @property
    def parent_op(self) -> Operation | None:
        """The op whose region contains this one, or None."""
        block = self.parent
        return None if block is None or block.parent is None else block.parent.parent

    @property
    def blocks(self) -> list[Block]:
        """A new list of the blocks of all its regions."""
        return [block for region in self.regions for block in region.blocks]

    @property
    def children(self) -> list[Operation]:
        """A new list of the ops directly inside its regions."""
        return [op for block in self.blocks for op in block.ops]

    @property
    def outermost(self) -> Operation:
        """The op around this one that is inside no other, or else this op."""
        op, around = self, self.parent_op
        while around is not None:
            op, around = around, around.parent_op
        return op

    @property
    def position(self) -> Position | None:
        """Where this op was read. For a new op, where the nearest op around it was read."""
        op: Operation | None = self
        while op is not None:
            if op.source is not None:
                return Position(op.source, op.offset)
            op = op.parent_op
        return None

    @property
    def is_isolated(self) -> bool:
        """Whether the op is isolated from above."""
        return self.shape.traits & ISOLATED != 0

    @property
    def is_used(self) -> bool:
        """Whether any of its results has a use."""
        for result in self.results:
            if result.first_use is not None:
                return True
        return False

    def attr(self, name: str) -> Attribute | None:
        """Returns the property or attribute of this name, or None. A property comes first."""
        return self.shape.attr(name)

    def group(self, name: str) -> list[Value]:
        """Returns the operands in the group that the op declares under this name."""
        positions = self.shape.positions(name)
        return self.operands[positions.start : positions.stop]

    def operand(self, name: str) -> Value:
        """Returns the operand that the op declares under this name."""
        return self.operands[self.shape.positions(name)[0]]

    def region(self, name: str) -> Region:
        """Returns the region that the op declares under this name."""
        return self.regions[self.shape.region_positions(name)[0]]

    def walk(self) -> list[Operation]:
        """Returns this op and all ops inside it, in the order of the text.

        The result is a list, so the IR may be edited while you go through it.
        """
        ops = [self]
        resume: list[Operation] = []
        self._push_blocks(resume)
        while resume:
            op: Operation | None = resume.pop()
            while op is not None:
                ops.append(op)
                if op.regions:
                    if op.next is not None:
                        resume.append(op.next)
                    op._push_blocks(resume)
                    break
                op = op.next
        return ops

    def _push_blocks(self, stack: list[Operation]) -> None:
        for region in reversed(self.regions):
            for block in reversed(region.blocks):
                if block.first is not None:
                    stack.append(block.first)

    def contains(self, other: Operation) -> bool:
        """Returns whether `other` is this op or is nested inside it."""
        op: Operation | None = other
        while op is not None and op is not self:
            op = op.parent_op
        return op is self

    def is_before(self, other: Operation) -> bool:
        """Returns whether this op precedes `other` in their block, in amortised O(1) time."""
        block = self.parent
        if block is None or block is not other.parent:
            raise EditError("only ops of the same block have an order", self.position)
        block.number()
        return self.order < other.order

    def inherit_location(self, other: Operation) -> None:
        """Gives this op the location and the position of `other`."""
        self.location = other.location
        self.source = other.source
        self.offset = other.offset

    def _touch(self) -> None:
        if self.parent is not None and self.parent.watched:
            self.parent.touch()

    def _reshape(self, shape: Shape) -> None:
        self.shape = shape
        self._touch()
        for region in self.regions:
            region.version += 1

    def _link_operands(self) -> None:
        uses: list[Use] = []
        for value in self.operands:
            first = value.first_use
            use = Use(self, len(uses), first)
            if first is not None:
                first.previous = use
            value.first_use = use
            uses.append(use)
        self.uses = uses

    def _unlink_operands(self) -> None:
        operands = self.operands
        for use in self.uses:
            operands[use.index]._unlink(use)
        self.operands = NO_VALUES
        self.uses = _NO_USES

    def set_attrs(self, changes: Mapping[str, Attribute | None]) -> None:
        """Sets properties or attributes by name. A value of None removes one."""
        self._reshape(self.shape.evolve(changes))

    def set_operand(self, index: int, value: Value) -> None:
        """Replaces the operand at `index`."""
        expect_instance(value, Value)
        old, use = self.operands[index], self.uses[index]
        old._unlink(use)
        value._link(use)
        self.operands[index] = value
        if value.type is not old.type:
            self.shape = self.shape.evolve(None, [operand.type for operand in self.operands])
        self._touch()

    def edit_operands(
        self, erase: Collection[int] = (), append: Mapping[int, Sequence[Value]] | None = None
    ) -> None:
        """Erases the operands at the positions in `erase`, and appends new ones.

        `append` maps the number of a segment (see `Shape`) to the values to add at its end. The
        segment sizes are updated. Each call takes time linear in the op's operands, so batch the
        changes.
        """
        operands: list[Value] = []
        lengths = []
        for number, segment in enumerate(self.shape.segments):
            start = len(operands)
            for at in segment:
                if at not in erase:
                    operands.append(self.operands[at])
            if append is not None and number in append:
                operands.extend(append[number])
            lengths.append(len(operands) - start)
        try:
            shape = self.shape.with_segments(lengths, [operand.type for operand in operands])
        except VerifyError as error:
            raise EditError(f"'{self.name}' op {error.message}", self.position) from None
        self._unlink_operands()
        self.operands = operands
        self._link_operands()
        self._reshape(shape)

    def set_group(self, name: str, values: Sequence[Value]) -> None:
        """Replaces the operands of a declared group."""
        expect_group(self.shape.definition, self.shape.definition.operands, name)
        self.edit_operands(self.shape.positions(name), {self.shape.segments_of(name)[0]: values})

    def set_successor(self, index: int, block: Block) -> None:
        """Replaces the successor block at `index`."""
        expect_instance(block, Block)
        self.successors[index] = block
        self._touch()

    def add_results(self, types: Sequence[Type]) -> list[Value]:
        """Appends results of these types, and returns them."""
        added = [Value(type, self, None, len(self.results) + at) for at, type in enumerate(types)]
        self._set_results(self.results + added)
        return added

    def erase_results(self, indices: Collection[int]) -> None:
        """Erases the results at these positions. They must be unused."""
        self._set_results(_without(self.results, indices, self))

    def _set_results(self, results: list[Value]) -> None:
        self._reshape(self.shape.evolve(None, None, [result.type for result in results]))
        self.results = results

    def detach(self) -> None:
        """Takes the op out of its block, so that it can be inserted elsewhere."""
        block = self.parent
        if block is None:
            return
        previous, following = self.previous, self.next
        if previous is None:
            block.first = following
        else:
            previous.next = following
        if following is None:
            block.last = previous
        else:
            following.previous = previous
        self.parent = self.previous = self.next = None
        if self.regions:
            block.nested -= 1
        if block.watched:
            block.touch()

    def erase(self) -> None:
        """Erases the op and everything inside it. Its results must be unused."""
        if self.is_used:
            raise EditError(f"cannot erase '{self.name}': its result is in use", self.position)
        self.detach()
        if self.regions:
            for op in self.walk():
                op._discard()
        else:
            self._unlink_operands()

    def _discard(self) -> None:
        self._unlink_operands()
        self.parent = None

    def replace_with(self, values: Sequence[Value]) -> None:
        """Replaces each result by the matching one of `values`, and erases the op."""
        results = self.results
        fits = len(values) == len(results)
        for at in range(len(results) if fits else 0):
            fits = fits and values[at].type is results[at].type and values[at].op is not self
        if not fits:
            message = f"replacing '{self.name}' takes another value of each result's type"
            raise EditError(message, self.position)
        for at, result in enumerate(results):
            result.replace_with(values[at])
        self.erase()

    def __str__(self) -> str:
        return VIEWS.op_text(self).rstrip("\n")

    def __repr__(self) -> str:
        return f"<{self.name} at {self.position}>" if self.source else f"<{self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce(self)

    def __copy__(self) -> Operation:
        """Two ops cannot share results or regions, so this is `clone`."""
        from dfa.ir.builder import clone

        return clone(self)


def _reduce(node: object) -> tuple[Any, ...]:
    from dfa.ir.node_records import reduce_node

    return reduce_node(node)


def item_of(owner: object, field: str, index: int) -> object:
    """For pickle, which finds a part of something again by its place."""
    return getattr(owner, field)[index]


def nesting(op: Operation) -> int:
    """Returns how deeply regions nest inside an op.

    It raises an error far past the documented limit, where compiled code would overflow its stack.
    """
    depth = 0
    level = [op] if op.regions else []
    while level:
        depth += 1
        inner: list[Operation] = []
        for each in level:
            for region in each.regions:
                for block in region.blocks:
                    if block.nested:
                        inner += block.region_ops
        level = inner
    if depth > 2 * MAX_REGION_DEPTH:
        raise VerifyError(f"regions nest at most {MAX_REGION_DEPTH} deep", op.position)
    return depth


def _place(op: Operation | None) -> Position | None:
    return None if op is None else op.position


def _without(values: list[Value], indices: Collection[int], near: Operation | None) -> list[Value]:
    """The other values, renumbered. Those left out must be unused."""
    for at in indices:
        if not 0 <= at < len(values):
            raise EditError(f"cannot erase value {at} of {len(values)}", _place(near))
        if values[at].first_use is not None:
            raise EditError(f"cannot erase {values[at]!r}: it is in use", _place(near))
    kept = [value for value in values if value.index not in indices]
    for at, value in enumerate(kept):
        value.index = at
    return kept


class Block:
    """A basic block: arguments, and a linked list of ops from `first` to `last`.

    `name` includes the `^`, and is empty if the block has no name. `index` is its position in the
    region.
    """

    __slots__ = (
        "arguments",
        "first",
        "index",
        "last",
        "name",
        "nested",
        "numbered",
        "parent",
        "watched",
    )

    def __init__(self, types: Sequence[Type] = ()) -> None:
        self.arguments: list[Value] = NO_VALUES
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.parent: Region | None = None
        self.index = 0
        self.name = ""
        self.nested = 0
        """How many of its ops have regions."""
        self.numbered = True
        """Internal: whether the `order` of its ops is up to date."""
        self.watched = False
        """Internal: whether a `Snapshot` was taken since the last edit in or below it."""
        if types:
            self.add_arguments(types)

    @property
    def ops(self) -> list[Operation]:
        """A new list of the block's ops, so the block may be edited while you go through it."""
        ops = []
        op = self.first
        while op is not None:
            ops.append(op)
            op = op.next
        return ops

    @property
    def region_ops(self) -> list[Operation]:
        """The block's ops that have regions."""
        ops: list[Operation] = []
        op = self.first if self.nested else None
        while op is not None:
            if op.regions:
                ops.append(op)
            op = op.next
        return ops

    @property
    def parent_op(self) -> Operation | None:
        """The op whose region contains this block, or None."""
        return None if self.parent is None else self.parent.parent

    @property
    def is_entry(self) -> bool:
        """Whether this is the first block of its region."""
        return self.parent is not None and self.parent.blocks[0] is self

    def number(self) -> None:
        """Internal: makes `order` rise along the ops."""
        if not self.numbered:
            order = 0
            op = self.first
            while op is not None:
                op.order = order
                order += 1
                op = op.next
            self.numbered = True

    def touch(self) -> None:
        """Internal: records an edit in the regions around it, up to one that has a record."""
        block: Block | None = self
        while block is not None and block.watched:
            block.watched = False
            region = block.parent
            if region is None:
                break
            region.version += 1
            block = None if region.parent is None else region.parent.parent

    def append(self, op: Operation) -> None:
        """Inserts an op at the end. An op that is already in a block is moved."""
        self.insert(op, None)

    def insert(self, op: Operation, before: Operation | None) -> None:
        """Inserts an op before `before`, or at the end for None. An op in a block is moved."""
        if before is not None and (before.parent is not self or before is op):
            raise EditError("an op can only go before another op of that block", op.position)
        if op.regions:
            owner = self.parent_op
            if owner is not None and op.contains(owner):
                raise EditError("an op cannot go inside itself", op.position)
        if op.parent is not None:
            op.detach()
        previous = self.last if before is None else before.previous
        op.parent = self
        op.previous = previous
        op.next = before
        if previous is None:
            self.first = op
        else:
            previous.next = op
        if before is None:
            self.last = op
            op.order = 0 if previous is None else previous.order + 1
        else:
            before.previous = op
            self.numbered = False
        if op.regions:
            self.nested += 1
        if self.watched:
            self.touch()

    def add_arguments(self, types: Sequence[Type]) -> list[Value]:
        """Appends arguments of these types, and returns them."""
        for type in types:
            expect_instance(type, Type)
        count = len(self.arguments)
        added = [Value(type, None, self, count + at) for at, type in enumerate(types)]
        self.arguments = self.arguments + added
        self.touch()
        return added

    def erase_arguments(self, indices: Collection[int]) -> None:
        """Erases the arguments at these positions. They must be unused."""
        self.arguments = _without(self.arguments, indices, self.first)
        self.touch()

    def __repr__(self) -> str:
        return self.name or "<block>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce(self)


class Region:
    """A list of blocks that belongs to an op. `version` rises when anything inside is edited."""

    __slots__ = ("blocks", "parent", "version")

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        self.blocks: list[Block] = []
        self.parent: Operation | None = None
        self.version = 0
        for block in blocks:
            self.append(block)

    @property
    def entry(self) -> Block:
        """The first block."""
        return self.blocks[0]

    def _touch(self) -> None:
        self.version += 1
        if self.parent is not None:
            self.parent._touch()

    def append(self, block: Block) -> Block:
        """Adds a block that is in no region yet at the end, and returns it."""
        if block.parent is not None:
            raise EditError("the block is already in a region")
        block.parent = self
        block.index = len(self.blocks)
        self.blocks.append(block)
        self._touch()
        return block

    def take_blocks(self) -> list[Block]:
        """Empties the region and returns its blocks, so that another can take them."""
        blocks, self.blocks = self.blocks, []
        for block in blocks:
            block.parent = None
        self._touch()
        return blocks

    def erase_blocks(self, blocks: Collection[Block]) -> None:
        """Erases several blocks. No other block may branch to them or use their values."""
        doomed = set(blocks)
        kept = [block for block in self.blocks if block not in doomed]
        if len(kept) + len(doomed) != len(self.blocks):
            raise EditError("a region can only erase its own blocks", _place(self.parent))
        for block in kept:
            if block.last is not None:
                for successor in block.last.successors:
                    if successor in doomed:
                        message = f"cannot erase {successor!r}: this op branches to it"
                        raise EditError(message, block.last.position)
        arguments = [argument for block in blocks for argument in block.arguments]
        erase_together([op for block in blocks for op in block.ops], arguments)
        for block in doomed:
            block.parent = None
        for index, block in enumerate(kept):
            block.index = index
        self.blocks = kept
        self._touch()

    def __repr__(self) -> str:
        return "<region>" if self.parent is None else f"<region of {self.parent!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce(self)


def erase_together(ops: Sequence[Operation], unused: Sequence[Value] = ()) -> None:
    """Erases several ops, which may use each other's results.

    No other op may use those results, or the values in `unused`.
    """
    doomed: set[Operation] = set(ops)
    values = list(unused)
    for op in ops:
        values += op.results
        if op.regions:
            doomed.update(op.walk())
    for value in values:
        use = value.first_use
        while use is not None:
            if use.op not in doomed:
                raise EditError(f"cannot erase {value!r}: it is in use", use.op.position)
            use = use.next
    for op in ops:
        op.detach()
    for op in doomed:
        op._discard()
