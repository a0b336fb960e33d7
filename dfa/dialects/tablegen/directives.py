"""Syntax that an upstream dialect has in C++. In another, the same name may mean other code."""

from __future__ import annotations

from collections.abc import Callable

from dfa.dialects.builtin import VISIBILITY
from dfa.dialects.directives import DIRECTIVES, dynamic_index_list
from dfa.errors import require
from dfa.text import Draft, Inexpressible, Reader, Syntax, Variable, Writer


def _semi_function_type(argument: Variable, results: Variable, *optional: Variable) -> Syntax:
    """The argument's type alone, or a function type if there are results."""

    def read(reader: Reader, draft: Draft) -> None:
        inputs, outputs = reader.signature() if reader.char == "(" else ([reader.type()], [])
        draft.types[argument.name], draft.types[results.name] = inputs, outputs

    def write(out: Writer) -> None:
        out.space()
        if out.types_of(results.name):
            out.signature(out.types_of(argument.name), out.types_of(results.name))
        else:
            out.types(out.types_of(argument.name))

    return Syntax(read, write)


def _packed_or_dynamic_index_list(*arguments: Variable) -> Syntax:
    """`*(%handle)`, or an index list. The values have their types if the format asks."""
    packed = arguments[0].name
    typed = arguments[1].kind == "types"
    values = arguments[1 + typed]
    numbers = arguments[-1]
    listed = dynamic_index_list(values, numbers, *arguments[3:4] if typed else ())

    def read(reader: Reader, draft: Draft) -> None:
        if not reader.take("*"):
            listed.read(reader, draft)
            return
        reader.expect("(")
        draft.operands[packed] = [reader.operand()]
        if typed:
            reader.expect(":")
            draft.types[packed] = [reader.type()]
        reader.expect(")")

    def write(out: Writer) -> None:
        if not out.shape.positions(packed):
            listed.write(out)
            return
        require(not numbers.element.is_present(out), "has both a packed list and numbers")
        out.space()
        out.text("*(")
        out.operands(out.shape.positions(packed))
        out.parts([" : ", *out.types_of(packed), ")"] if typed else [")"])

    return Syntax(read, write)


def _symbol_visibility(visibility: Variable) -> Syntax:
    def read(reader: Reader, draft: Draft) -> None:
        stated = VISIBILITY.read(reader)
        if stated is None:
            raise reader.expected(VISIBILITY.summary)
        draft.attributes[visibility.name] = stated

    def write(out: Writer) -> None:
        stated = out.take(visibility.name)
        if stated is None or not VISIBILITY.accepts(stated):
            raise Inexpressible
        out.literal(VISIBILITY.words[stated])

    return Syntax(read, write)


_OWN: dict[tuple[str, str], Callable[..., Syntax]] = {
    ("transform", "SemiFunctionType"): _semi_function_type,
    ("transform", "PackedOrDynamicIndexList"): _packed_or_dynamic_index_list,
    ("ml_program", "SymbolVisibility"): _symbol_visibility,
}
DEFAULT_DIALECTS = {"pdl.pattern": "pdl", "pdl.rewrite": "pdl"}
"""For the ops that name theirs in C++."""


def directives_of(dialect: str) -> dict[str, Callable[..., Syntax]]:
    return {**DIRECTIVES, **{name: make for (own, name), make in _OWN.items() if own == dialect}}
