"""Imported types and attributes. Each is declared when it is first met."""

from __future__ import annotations

import marshal
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dfa.dialects.directives import read_dimensions, spell_dimensions
from dfa.errors import ParseError, Source, UsageError
from dfa.ir import Attribute, DenseArrayAttr, Dialect, Type
from dfa.ir.attributes import scalar_literal
from dfa.ir.definition import is_built_in
from dfa.ir.terms import Term
from dfa.text import Defaulted, ListOf, OneOf, ParameterSyntax, SetOf, TermDefinition, TermReader
from dfa.text.declared import TermTable

_CONDENSED: dict[str, bytes] = {}
_DEFINITIONS: dict[str, TermDefinition] = {}
_DIALECTS: set[str] = set()


def _read_prefixed(reader: TermReader) -> Attribute:
    """An attribute of a class without a record. Stripped, it might pass for a builtin one."""
    if reader.char != "#":
        raise reader.error("only C++ knows this attribute's short form; read the file with --via")
    return reader.attribute()


_PLAIN = {
    "prefixed": ParameterSyntax(_read_prefixed, lambda attribute: [attribute]),
    "int": int,
    "bool": bool,
    "float": float,
    "str": str,
    "type": Type,
    "attribute": Attribute,
}
_DIRECTIVES = {
    "DimensionList": ParameterSyntax(lambda r: tuple(read_dimensions(r)), spell_dimensions)
}


def add_terms(terms: Mapping[str, bytes]) -> None:
    """A built-in dialect goes on reading its own terms."""
    for name, condensed in terms.items():
        if _CONDENSED.get(name) != condensed:
            _CONDENSED[name] = condensed
            _DEFINITIONS.pop(name, None)
        dialect = name[1:].partition(".")[0]
        if dialect not in _DIALECTS and not is_built_in(dialect):
            _DIALECTS.add(dialect)
            TermTable.of(Dialect.get(dialect)).declare_late.append(_Finder(dialect))


class _Finder:
    def __init__(self, dialect: str) -> None:
        self._dialect = dialect

    def __call__(self, key: str) -> TermDefinition | None:
        name = f"{key[0]}{self._dialect}.{key[1:]}"
        return definition_of(name) if name in _CONDENSED else None


def term_names() -> list[str]:
    return sorted(_CONDENSED)


def condensed(name: str) -> Any:
    return marshal.loads(_CONDENSED[name])


def is_opaque(name: str) -> bool:
    return not definition_of(name).has_format


def read_term(text: str, outer: TermReader | None = None) -> Term:
    reader = TermReader(Source("<TableGen>", text))
    if outer is not None:
        reader.aliases = outer.aliases
    return reader.type() if reader.sees_type() else reader.attribute()


class _OfBuiltInDialect(TermDefinition):
    """Knows the stripped spelling of a term, and leaves the term itself to its dialect."""

    def accepts(self, term: object) -> bool:
        dialect = self.name.partition(".")[0]
        return isinstance(term, Term) and str(term.parts[0]).startswith(dialect)

    def read(self, reader: TermReader) -> Any:
        start, whole = reader.position, reader.char == self.name[0]
        term = super().read(reader)
        try:
            return term if whole else read_term(str(term), reader)
        except ParseError as error:
            raise reader.error(f"expected a {self.name}", start) from error


def definition_of(name: str) -> TermDefinition:
    """The class `!dialect.mnemonic`. One that Python code declares comes before an imported one."""
    dialect, _, mnemonic = name[1:].partition(".")
    table = Dialect.get(dialect).interface(TermTable)
    definition = table and table.definitions.get(name[0] + mnemonic)
    definition = definition or _DEFINITIONS.get(name)
    if definition is None:
        kind = _OfBuiltInDialect if is_built_in(dialect) else TermDefinition
        definition = _DEFINITIONS[name] = kind(name[0], dialect, mnemonic)
        definition.lenient = True
        term = condensed(name)
        if term["format"] is not None:
            parameters = dict(_parameter(*each) for each in term["parameters"].items())
            # A format that is beyond us leaves the term opaque.
            with suppress(UsageError):
                definition.declare(parameters, term["format"], _DIRECTIVES, None, term["typed"])
    return definition


def _parameter(name: str, condensed: Any) -> tuple[str, object]:
    kind, default = condensed
    if not default or default[0] is None:
        return name + "?" * len(default), _kind(kind)
    value = enum_value(kind, default[0]) if kind[0] in ("enum", "bits") else default[0]
    return name, Defaulted(_kind(kind), value)


def enum_value(kind: Any, number: int) -> object:
    """The word of a number, or its flags."""
    if kind[0] == "enum":
        return next(word for word, each in kind[1].items() if each == number)
    return [word for word, bit in kind[1].items() if bit.bit_count() == 1 and number & bit]


def flag_set(kind: Any) -> SetOf:
    numbers: dict[str, int] = kind[1]
    flags = [word for word, bits in numbers.items() if bits.bit_count() == 1]
    groups = {
        word: " ".join(flag for flag in flags if numbers[flag] & bits)
        for word, bits in numbers.items()
        if bits.bit_count() > 1
    }
    none = next((word for word, bits in numbers.items() if not bits), "")
    return SetOf(" ".join(flags), kind[4], none, groups)


def _kind(kind: Any) -> object:
    if kind[0] == "list":
        return ListOf(_kind(kind[1]))
    if kind[0] == "term":
        return definition_of(kind[1])
    if kind[0] == "enum":
        return OneOf(list(kind[1]))
    if kind[0] == "array":
        return _dense_array(kind[1])
    return flag_set(kind) if kind[0] == "bits" else _PLAIN[kind[0]]


def _dense_array(element: str) -> ParameterSyntax:
    type = read_term(element)
    assert isinstance(type, Type)
    return ParameterSyntax(
        lambda reader: DenseArrayAttr.get(reader.enclosed("[]", lambda: reader.scalar(type)), type),
        lambda array: f"[{', '.join(scalar_literal(value, type) for value in array.values)}]",
        lambda reader: reader.char == "[",
    )
