"""The rules for symbols and their uses."""

from __future__ import annotations

from dfa.errors import VerifyError, require
from dfa.interfaces.calls import UsesSymbol
from dfa.interfaces.resolved import behavior
from dfa.ir.attributes import SymbolRefAttr
from dfa.ir.nodes import Operation
from dfa.ir.symbols import SymbolTables, symbol_name
from dfa.verifier.structure import check_types


def check_table(table: Operation) -> None:
    seen = set()
    for op in table.children:
        name = symbol_name(op)
        if name in seen:
            raise VerifyError(f"the symbol '@{name}' is already defined", op.position)
        if name is not None:
            seen.add(name)


def check_symbol_uses(op: Operation, table: Operation, tables: SymbolTables) -> None:
    """Depends only on the op's shape and on the table."""
    known = behavior(op)
    if known.callee is not None:
        _check_call(op, _resolve(known.callee, table, tables))
    for declaration in op.shape.definition.interfaces:
        if isinstance(declaration, UsesSymbol):
            reference = op.attr(declaration.name)
            if declaration.search is not None:
                declaration.search(op, lambda name: tables.resolve_in(table, name))
            elif isinstance(reference, SymbolRefAttr):
                symbol = _resolve(reference, table, tables)
                if declaration.check is not None:
                    declaration.check(op.shape, symbol.shape)


def _resolve(reference: SymbolRefAttr, table: Operation, tables: SymbolTables) -> Operation:
    symbol = tables.resolve_in(table, reference)
    if symbol is None:
        raise VerifyError(f"refers to '{reference}', which is not defined")
    return symbol


def _check_call(op: Operation, callee: Operation) -> None:
    known, function = behavior(op), behavior(callee).function
    if function is None:
        # An op of an unknown dialect, or an alias of the call's own, may stand for a function.
        same_dialect = callee.shape.definition.dialect is op.shape.definition.dialect
        foreign = not callee.shape.definition.known
        require(same_dialect or foreign, f"calls '{known.callee}', which is not a function")
        return
    signature = function.signature(callee.shape)
    given = op.shape.operand_types[known.arguments.start : known.arguments.stop]
    if function.rigid(callee.shape):
        given = given[: len(signature.inputs)]
    check_types(given, signature.inputs, f"the arguments of '{known.callee}'")
    check_types(op.shape.result_types, signature.results, f"the results of '{known.callee}'")
