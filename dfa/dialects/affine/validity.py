"""Which values may be the dimensions and the symbols of an affine op.

A symbol is fixed throughout the nearest affine scope: it is defined directly in that scope or
outside it, or is a pure function of symbols. A dimension may also be an affine function of the
variables of affine loops. An unknown op may be a scope, a constant or pure, and gets the benefit
of the doubt.
"""

from __future__ import annotations

from _thread import get_ident

from dfa.caches import new_cache
from dfa.errors import VerifyError, require
from dfa.interfaces import RECURSIVE, THREAD, TRAPS, behavior, integer_of
from dfa.ir import AFFINE_SCOPE, DYNAMIC, INDEX, MemRefType, Operation, Region, Snapshot, Value
from dfa.ir.affine import AffineAttr
from dfa.ir.rules import check_shape

# What a value is, as bits. Every symbol is a dimension.
_DIMENSION = 1
_SYMBOL = 2
_CERTAIN = 4
"""No doubt went into the other two."""
_ANY_ROLE = _DIMENSION | _SYMBOL

_AFFINE_FUNCTIONS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
_SIZE_OPERANDS = {"memref.alloc": "dynamicSizes", "memref.view": "sizes", "memref.subview": "sizes"}


def _may_be_anything(op: Operation) -> bool:
    """Whether some dialect may give the op traits that dfa does not know of."""
    return not op.shape.definition.known and "." in op.name


def is_top_level(value: Value) -> bool:
    block = value.block
    owner = None if block is None else block.parent_op
    return owner is not None and owner.shape.traits & AFFINE_SCOPE != 0


def is_loop_variable(value: Value) -> bool:
    loop = None if value.owner is None else value.owner.parent_op
    if loop is None:
        return False
    return loop.name == "affine.parallel" or (loop.name == "affine.for" and value.index == 0)


def _size_operands(source: Value, axis: int | None) -> list[Value] | None:
    """The operand that gave a memref this size, none for a static size, or None if not known."""
    while source.op is not None and source.op.name == "memref.cast":
        check_shape(source.op.shape)
        source = source.op.operands[0]
    maker, sizes = source.op, source.type.shape if isinstance(source.type, MemRefType) else None
    if maker is None or maker.name not in _SIZE_OPERANDS or axis is None:
        return None
    if sizes is None or not 0 <= axis < len(sizes):
        return None
    check_shape(maker.shape)
    if sizes[axis] != DYNAMIC:
        return []
    return [maker.group(_SIZE_OPERANDS[maker.name])[sizes[:axis].count(DYNAMIC)]]


class _Roles:
    """What is known of the values in one isolated op, for as long as that is not edited."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.snapshot = Snapshot(root)
        self.depths: dict[Region, tuple[int, int]] = {}
        """For each region, how deep it is and how deep the nearest possible scope is."""
        self._roles: dict[tuple[Value, int], int] = {}
        pending = [(root, 0, 0)]
        while pending:
            op, depth, scope = pending.pop()
            if op.shape.traits & AFFINE_SCOPE or _may_be_anything(op):
                scope = depth
            for region in op.regions:
                self.depths[region] = depth, scope
                for block in region.blocks:
                    inner = [each for each in block.ops if each.regions and not each.is_isolated]
                    pending += [(each, depth + 1, scope) for each in inner]

    def of(self, value: Value, scope: int) -> int:
        """Visits the definitions that the value depends on, each once, operands first."""
        roles = self._roles
        stack: list[tuple[Value, list[Value] | None, int]] = [(value, None, 0)]
        while stack:
            current, inputs, limit = stack.pop()
            if inputs is not None:
                for each in inputs:
                    limit &= roles[each, scope]
                keeps = limit & _SYMBOL or (current.op and current.op.name in _AFFINE_FUNCTIONS)
                roles[current, scope] = limit if keeps else 0
            elif (current, scope) not in roles:
                limit, inputs = self._rule(current, scope)
                # A cycle, which a graph region may have, meets this doubtful answer.
                roles[current, scope] = _ANY_ROLE if inputs else limit
                if inputs:
                    stack.append((current, inputs, limit))
                    stack += [(each, None, 0) for each in inputs]
        return roles[value, scope]

    def _rule(self, value: Value, scope: int) -> tuple[int, list[Value]]:
        """The most that a value can be, and the values that it can be no more than."""
        op, block = value.op, value.block
        if value.type is not INDEX:
            return 0, []
        if is_top_level(value):
            return _ANY_ROLE | _CERTAIN, []
        region = None if block is None else block.parent
        if region is None or region not in self.depths or self.depths[region][0] <= scope:
            return _ANY_ROLE, []
        if op is None:
            return (_DIMENSION | _CERTAIN if is_loop_variable(value) else 0), []
        if _may_be_anything(op):
            return _ANY_ROLE, []
        check_shape(op.shape)
        if op.name in ("memref.dim", "tensor.dim"):
            source = op.operands[0]
            sizes = [] if is_top_level(source) else _size_operands(source, _constant(op, 1))
            return (0, []) if sizes is None else (_ANY_ROLE, sizes)
        effects = behavior(op).effects
        if effects & ~(TRAPS | RECURSIVE | THREAD):
            return 0, []
        return (_ANY_ROLE if effects else _ANY_ROLE | _CERTAIN), op.operands


def _constant(op: Operation, position: int) -> int | None:
    operand = op.operands[position]
    if operand.op is not None:
        check_shape(operand.op.shape)
    return integer_of(operand)


_latest: dict[int, _Roles] = new_cache()
"""Each thread's last table. Ops are verified one by one, and sharing it keeps that linear."""


def _role(user: Operation, value: Value) -> int:
    region = None if user.parent is None else user.parent.parent
    root = user.parent_op
    if region is None or root is None:
        return _ANY_ROLE
    roles = _latest.get(get_ident())
    if roles is None or region not in roles.depths or roles.snapshot.stale:
        while not root.is_isolated and root.parent_op is not None:
            root = root.parent_op
        roles = _latest[get_ident()] = _Roles(root)
    return roles.of(value, roles.depths[region][1])


def check_arity(map: AffineAttr, positions: range) -> None:
    count = map.dims + map.symbols
    require(len(positions) == count, f"needs {count} operands for {map}, not {len(positions)}")


def check_operands(op: Operation, positions: range, dims: int) -> None:
    """The first `dims` of these operands are valid dimensions, and the rest valid symbols."""
    for at in positions:
        value, is_dim = op.operands[at], at - positions.start < dims
        if (is_dim and is_loop_variable(value)) or is_top_level(value):
            continue
        if not _role(op, value) & (_DIMENSION if is_dim else _SYMBOL):
            raise VerifyError(f"cannot use {value!r} as a {'dimension' if is_dim else 'symbol'}")


def check_no_dimensions(op: Operation, values: list[Value]) -> None:
    """None of these is a dimension that is no symbol. They need not be either."""
    for value in values:
        if not is_top_level(value) and _role(op, value) == _DIMENSION | _CERTAIN:
            raise VerifyError(f"cannot use the dimension {value!r} as a symbol")


def may_be_only_dimension(op: Operation, value: Value) -> bool:
    return not is_top_level(value) and _role(op, value) & _ANY_ROLE == _DIMENSION


def is_valid_operand(op: Operation, value: Value, as_symbol: bool) -> bool:
    """Whether a value is certain to be a dimension, or a symbol, for an affine op beside `op`."""
    wanted = _CERTAIN | (_SYMBOL if as_symbol else _DIMENSION)
    known = is_top_level(value) or (not as_symbol and is_loop_variable(value))
    return known or integer_of(value) is not None or _role(op, value) & wanted == wanted
