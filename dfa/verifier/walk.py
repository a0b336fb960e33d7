"""The verifier's walk over the IR, and the rules of dominance and isolation."""

from __future__ import annotations

from collections.abc import Collection

from dfa.errors import VerifyError
from dfa.graph.dominance import Dominators
from dfa.interfaces.resolved import behavior
from dfa.ir.definition import GRAPH_REGIONS, SYMBOL_TABLE, TERMINATOR
from dfa.ir.nodes import Block, Operation, Region, Value, nesting
from dfa.ir.rules import check_shape
from dfa.ir.shape import Shape
from dfa.ir.symbols import SymbolTables, nearest_table
from dfa.limits import in_bulk
from dfa.verifier.structure import check_regions, check_return, check_routes, check_successors
from dfa.verifier.symbols import check_symbol_uses, check_table


class Symbols:
    """The symbol tables, and the shapes whose uses of each were found to be right."""

    def __init__(self) -> None:
        self.tables = SymbolTables()
        self.checked: set[object] = set()


def verify(op: Operation, skip: Collection[Operation] = (), symbols: Symbols | None = None) -> None:
    """Checks an op and everything inside it, and raises `VerifyError` at the first fault.

    The bodies of the isolated ops in `skip` are not checked. Several calls may share one `symbols`
    cache if no symbol changes between them.
    """
    in_bulk(nesting(op), _Verifier(op, skip, symbols or Symbols()).run)


def all_faults(root: Operation) -> list[VerifyError]:
    """The first fault of each isolated op inside `root`, or else the first one outside those."""
    symbols, faults = Symbols(), []
    members = [op for op in root.children if op.is_isolated and op.regions]
    try:
        verify(root, set(members), symbols)
    except VerifyError as error:
        return [error]
    for op in members:
        if op.shape.traits & SYMBOL_TABLE:
            faults += all_faults(op)
            continue
        try:
            verify(op, (), symbols)
        except VerifyError as error:
            faults.append(error)
    return faults


class _Open:
    """A region that the walk is in. `at` is the op of it that the walk last went into."""

    __slots__ = ("at", "dominators", "ordered", "region", "scope", "table")

    def __init__(self, region: Region, at: Operation, scope: Region, table: _Table | None) -> None:
        self.region = region
        self.at = at
        self.scope = scope
        """The nearest isolated region."""
        self.table = table
        shape = at.shape
        unknown = not shape.definition.known and len(region.blocks) == 1
        self.ordered = not unknown and not shape.traits & GRAPH_REGIONS
        self.dominators: Dominators | None = None

    def dominates(self, above: Block, below: Block) -> bool:
        """MLIR lets an unreachable block use any value of its region."""
        if self.dominators is None:
            blocks = self.region.blocks
            self.dominators = Dominators([self._successors(block) for block in blocks])
        reached = self.dominators.number[below.index] >= 0
        return not reached or (
            above is not below and self.dominators.dominates(above.index, below.index)
        )

    def _successors(self, block: Block) -> list[int]:
        if block.last is None:
            return []
        return [each.index for each in block.last.successors if each.parent is self.region]


class _Table:
    """A symbol table, and one op of each shape that may use its symbols."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.users: dict[Shape, Operation] = {}


class _Verifier:
    """Checks every shape and the structure first, since the ops' own rules rely on those."""

    def __init__(self, root: Operation, skip: Collection[Operation], symbols: Symbols) -> None:
        self._symbols = symbols
        self._root = root
        self._skip = skip
        self._current = root
        self._open: dict[Region, _Open] = {}
        self._tables: list[_Table] = []
        self._later: list[Operation] = []

    def run(self) -> None:
        try:
            self._verify()
        except VerifyError as error:
            if error.position is not None:
                raise
            op = self._current
            raise VerifyError(f"'{op.name}' op {error.message}", op.position) from None

    def _verify(self) -> None:
        root = self._root
        around = nearest_table(root)
        check_shape(root.shape)
        self._regions(root, None, None if around is None else self._table(around))
        self._later.append(root)
        routed: set[object] = set()
        for op in self._later:
            self._current = op
            own_rule = op.shape.definition.verify_op
            if own_rule is not None:
                own_rule(op)
            if op.regions:
                check_routes(op, routed)
            elif behavior(op).returns:
                check_return(op)
        symbols = self._symbols
        for table in self._tables:
            for shape, op in table.users.items():
                key: object = (table.op, shape)
                if key not in symbols.checked:
                    self._current = op
                    check_symbol_uses(op, table.op, symbols.tables)
                    symbols.checked.add(key)

    def _table(self, op: Operation) -> _Table:
        self._tables.append(_Table(op))
        return self._tables[-1]

    def _regions(self, op: Operation, scope: Region | None, table: _Table | None) -> None:
        check_regions(op)
        if op.shape.traits & SYMBOL_TABLE:
            check_table(op)
            table = self._table(op)
        elif not op.shape.definition.known and len(op.regions) == 1:
            table = None
        for region in op.regions:
            inner = region if scope is None or op.is_isolated else scope
            here = self._open[region] = _Open(region, op, inner, table)
            for block in region.blocks:
                self._block(block, here)
            del self._open[region]

    def _block(self, block: Block, here: _Open) -> None:
        block.number()
        table = here.table
        op = block.first
        while op is not None:
            self._current = op
            shape = op.shape
            if not shape.verified:
                check_shape(shape)
            for value in op.operands:
                source = value.op
                if source is None or source.parent is not block or source.order >= op.order:
                    self._check_use(value, block, here)
            if op.successors:
                check_successors(op)
            elif shape.traits & TERMINATOR and op.next is not None:
                raise VerifyError("is a terminator, so it must end its block")
            known = behavior(op)
            if known.uses_symbols and table is not None and shape not in table.users:
                table.users[shape] = op
            if op.regions:
                if op not in self._skip:
                    here.at = op
                    self._regions(op, here.scope, table)
                    self._later.append(op)
            elif known.returns or shape.definition.verify_op is not None:
                self._later.append(op)
            op = op.next

    def _check_use(self, value: Value, block: Block, here: _Open) -> None:
        home = value.block
        if home is None or home.parent is None:
            raise VerifyError(f"uses {value!r}, which has been erased")
        around = here if home.parent is here.region else self._open.get(home.parent)
        if around is None:
            owner = home.parent.parent
            if owner is not None and not self._root.is_isolated and not self._root.contains(owner):
                return
            raise VerifyError(f"uses {value!r} outside the region that defines it")
        if around.scope is not here.scope:
            raise VerifyError(f"uses {value!r}, which is defined outside its isolated region")
        user = self._current
        if around is not here:
            user = around.at
            assert user.parent is not None
            block = user.parent
        if home is block:
            if value.op is None or not around.ordered or value.op.order < user.order:
                return
        elif home.index == 0:
            return
        if not around.dominates(home, block):
            raise VerifyError(f"uses {value!r}, whose definition does not dominate this use")
