"""Inlining takes a function's ops out of their affine scope, where every value was a symbol."""

from __future__ import annotations

from dfa.dialects.affine.validity import is_loop_variable, is_top_level, is_valid_operand
from dfa.interfaces import behavior
from dfa.interfaces.inlining import Inlining, declare_inlining
from dfa.ir import AFFINE_SCOPE, INDEX, AffineMap, Dialect, Operation, SymbolTables, Value


def _needs(op: Operation, symbols: bool) -> list[tuple[Value, bool]]:
    """An op's indices, and whether each must be a symbol. If in doubt, it must."""
    map, count = op.attr("map"), len(op.operands)
    if not isinstance(map, AffineMap):
        indices = [] if behavior(op).yields else [v for v in op.operands if v.type is INDEX]
        return [(value, True) for value in indices]
    first = count - map.dims - map.symbols
    return [(op.operands[at], symbols or at >= first + map.dims) for at in range(first, count)]


class _Rules(Inlining):
    def obstacle(
        self, call: Operation, callee: Operation, ops: list[Operation], symbols: SymbolTables
    ) -> str:
        if call.parent_op is not None and call.parent_op.shape.traits & AFFINE_SCOPE:
            return ""
        entry, given = callee.regions[0].entry, call.operands[behavior(call).arguments.start :]
        pending = [need for op in ops for need in _needs(op, False)]
        seen = set(pending)
        while pending:
            value, symbol = pending.pop()
            op, more = value.op, []
            if value.owner is entry:
                valid = is_valid_operand(call, given[value.index], symbol)
            elif op is None:
                valid = is_loop_variable(value)
            elif op.name in ("memref.dim", "tensor.dim"):
                source = op.operands[0]
                valid = source.owner is entry and is_top_level(given[source.index])
            elif op.name == "affine.apply":
                valid, more = True, _needs(op, symbol)
            else:
                valid = not behavior(op).effects and all(v.type is INDEX for v in op.operands)
                more = [(each, True) for each in op.operands]
            if not valid:
                return f"{value.name or 'a value'} would not be a valid affine operand here"
            pending += [need for need in more if need not in seen]
            seen.update(more)
        return ""


declare_inlining(Dialect.get("affine"), _Rules())
