"""The `custom<Name>(...)` directives that many dialects share: `Format(text, **DIRECTIVES)`."""

from __future__ import annotations

from collections.abc import Callable

from dfa.dialects.index_lists import IndexList
from dfa.errors import UsageError
from dfa.text import Syntax, Variable


def dynamic_index_list(operands: Variable, numbers: Variable, *options: Variable) -> Syntax:
    """`[%n, 4]`. As in MLIR, the last string may choose parentheses."""
    if any(each.kind != "string" for each in options):
        raise UsageError("custom<DynamicIndexList> takes neither types nor scalable flags")
    round = bool(options) and options[-1].name.endswith("Paren")
    return IndexList(operands.name, numbers.name, "()" if round else "[]").syntax


DIRECTIVES: dict[str, Callable[..., Syntax]] = {"DynamicIndexList": dynamic_index_list}
