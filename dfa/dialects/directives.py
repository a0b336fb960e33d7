"""The `custom<Name>(...)` directives that many dialects share: `Format(text, **DIRECTIVES)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.dialects.index_lists import IndexList
from dfa.errors import UsageError
from dfa.ir import DYNAMIC, I64, DenseArrayAttr
from dfa.text import Draft, Inexpressible, Reader, Syntax, TermReader, Variable, Writer

_BRACKETS = {"Square": "[]", "Paren": "()", "LessGreater": "<>", "Braces": "{}"}


def dynamic_index_list(operands: Variable, numbers: Variable, *options: Variable) -> Syntax:
    """`[%n, 4]`. As in MLIR, scalable flags, types and a kind of bracket may follow."""
    flags = next((each.name for each in options if each.kind == "property"), "")
    typed = any(each.kind == "types" for each in options)
    delimiter = options[-1].name.rpartition("Delimiter::")[2] if options else ""
    named = bool(options) and options[-1].kind == "string" and delimiter != "{}"
    if (named and delimiter not in _BRACKETS) or numbers.kind != "property":
        raise UsageError("custom<DynamicIndexList> cannot take these arguments")
    brackets = _BRACKETS[delimiter] if named else "[]"
    return IndexList(operands.name, numbers.name, brackets, flags, typed).syntax


def read_dimensions(reader: TermReader) -> list[int]:
    """`4x?x8`, or `[]` for no dimension."""
    if reader.take("["):
        reader.expect("]")
        return []
    sizes = [DYNAMIC if reader.take("?") else reader.dimension()]
    while reader.take("x"):
        sizes.append(DYNAMIC if reader.take("?") else reader.dimension())
    return sizes


def spell_dimensions(sizes: Sequence[int]) -> str:
    """The text that `read_dimensions` reads as these sizes."""
    return "x".join("?" if size == DYNAMIC else str(size) for size in sizes) or "[]"


def dimension_list(numbers: Variable) -> Syntax:
    """An array of sizes, written as `4x?x8`."""

    def read(reader: Reader, draft: Draft) -> None:
        draft.attributes[numbers.name] = DenseArrayAttr.get(read_dimensions(reader), I64)

    def write(out: Writer) -> None:
        out.take(numbers.name)
        sizes = out.shape.expect(numbers.name, DenseArrayAttr).values
        if any(size < 0 and size != DYNAMIC for size in sizes):
            raise Inexpressible
        out.space()
        out.text(spell_dimensions(sizes))

    return Syntax(read, write)


DIRECTIVES: dict[str, Callable[..., Syntax]] = {
    "DimensionList": dimension_list,
    "DynamicIndexList": dynamic_index_list,
}
