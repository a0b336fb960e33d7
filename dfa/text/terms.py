"""Reading types, attributes, locations and their aliases."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from dfa.errors import Source
from dfa.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    ArrayAttr,
    DictAttr,
    LocationAttr,
    OpaqueAttr,
    PlaceAlias,
    StridedLayoutAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from dfa.ir.definition import Dialect
from dfa.ir.terms import Alias, Attribute, Term, Type, quote_if_needed
from dfa.ir.types import (
    DYNAMIC,
    F64,
    I64,
    FunctionType,
    OpaqueType,
    ShapedType,
    bit_width,
)
from dfa.limits import MAX_TERM_DEPTH
from dfa.text.affine import read_affine
from dfa.text.builtin_types import BuiltinTypeReader, starts_type
from dfa.text.locations import PLAIN_LOCATION, LocationReader
from dfa.text.numbers import (
    DenseLiteral,
    array_attribute,
    number_attribute,
    number_value,
    read_literal,
    sparse_attribute,
)
from dfa.text.opaque import read_body, shortened, spelling_key
from dfa.text.scanner import BLANK, Scanner

_FLAT_TYPE: Final = re.compile(r'!?[\w.$-]++(?:<[^<>"\n]*+>)?')
_LOCATION_ALIASES: Final = rf"(?:#loc[0-9]*+ = loc{PLAIN_LOCATION}\n){{1,1000}}+"
_NESTING: Final = re.compile(f":{BLANK}:")
_ATTRIBUTE_WORDS: Final = re.compile(
    "true|false|unit|affine_map|affine_set|dense|sparse|dense_resource|array|strided|distinct|loc"
)

_LONGEST_REMEMBERED: Final = 2000
_PREFIX_LENGTH: Final = 40
_SPELLINGS_PER_PREFIX: Final = 16


class TypeSyntax:
    """A dialect interface for parsing its types.

    `read(reader, name)` parses what follows `!dialect.name`. To leave that type opaque, it consumes
    nothing and returns None.
    """

    def __init__(self, read: Callable[[TermReader, str], Type | None]) -> None:
        self.read = read


class DeclaredTerms:
    """A dialect's interface: the types and attributes that it declares with formats."""

    def read(self, reader: TermReader, key: str, closed: bool, type: Type | None) -> Term | None:
        """What follows the mnemonic, which `key` has after a sigil. None leaves the term opaque.

        If `closed`, the term began as `!dialect<mnemonic`. `type` is as for `attribute`.
        """
        raise NotImplementedError


class TermReader(Scanner):
    """Parses types and attributes, like MLIR's `AsmParser`."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.aliases: dict[str, Alias] = {}
        self.used_aliases: set[Alias] = set()
        self.depth = 0
        self._flat_types: dict[str, Type] = {}
        self._dictionaries: dict[str, dict[str, Attribute]] = {}
        self._long_types: dict[str, list[tuple[str, Type]]] = {}
        self._opaque_types: dict[object, Type] = {}
        self._distincts: dict[int, Attribute] = {}
        self._builtin_types = BuiltinTypeReader(self, self.type, self.attribute)
        self._locations = LocationReader(self, self.attribute, self.alias)
        self.choices: set[tuple[object, str]] = set()
        """Internal: each key whose first spelling is kept, with every spelling that it has had.

        If none has two, the order in which the parts of the file were read did not matter.
        """

    def _choose(self, key: object, term: Term) -> None:
        spelling = str(term)
        self.choices.add((key, spelling))
        if spelling == "...":  # It is too long to be compared, so it counts as two.
            self.choices.add((key, ""))

    def forget_spellings(self) -> None:
        """Internal: drops cached spellings whose aliases are no longer defined."""
        self._flat_types, self._dictionaries, self._long_types = {}, {}, {}

    def descend(self) -> None:
        """Call it before parsing a nested term other than with `type` or `attribute`."""
        self.depth += 1
        self._limit(self.depth)

    def ascend(self, term: Term) -> None:
        """Call it with that term afterwards. The two enforce the limit on nesting."""
        self.depth -= 1
        self._limit(term.depth // 2)

    def _limit(self, depth: int) -> None:
        if depth > MAX_TERM_DEPTH:
            raise self.error(f"types and attributes nest at most {MAX_TERM_DEPTH} deep")

    def alias(self, name: str, position: int) -> Alias:
        """Returns the alias with this name. If there is none, the error is at `position`."""
        alias = self.aliases.get(name)
        if alias is None:
            raise self.error(f"the alias '{name}' is not defined", position)
        self.used_aliases.add(alias)
        return alias

    def alias_definition(self) -> None:
        """Parses `#name = ...` or `!name = ...`."""
        start = self.position
        name = self.prefixed(self.char, "an alias")
        if "." in name or name in self.aliases:
            raise self.error(f"'{name}' is already defined, or has a '.' in it", start)
        self.expect("=")
        target: Term = self.type() if name[0] == "!" else self.attribute()
        if isinstance(target, LocationAttr) and len(target.parts) == 1:
            self.aliases[name] = PlaceAlias.get_all([f"{name} = {target.parts[0]}"])[0]
        else:
            self.aliases[name] = Alias.get(name, target)
        if isinstance(target, LocationAttr) and self.text.startswith("#loc", self.position):
            self._location_aliases()

    def _location_aliases(self) -> None:
        """Reads a run of plain ones at once, since a file may have one for nearly every op."""
        run = re.compile(_LOCATION_ALIASES).match(self.text, self.position)
        if run is None:
            return
        end = self.position
        for alias in PlaceAlias.get_all(self.text[end : run.end() - 1].split("\n")):
            if alias.name in self.aliases:
                break
            self.aliases[alias.name] = alias
            end += len(alias.definition) + 1
        if end > self.position:
            self.advance_to(end - 1)

    def sees_type(self) -> bool:
        """Returns whether a type comes next."""
        return self.char == "!" or self.char == "(" or starts_type(self.peek_word())

    def sees_attribute(self) -> bool:
        """Returns whether an attribute comes next."""
        if self.char in '#"[{@' or self.sees_number() or self.sees_type():
            return True
        return _ATTRIBUTE_WORDS.fullmatch(self.peek_word()) is not None

    def type(self) -> Type:
        """Parses a type. A spelling that was parsed before is only looked up."""
        start, text = self.position, self.text
        match = _FLAT_TYPE.match(text, start)
        flat = "" if match is None else match.group()
        type = self._flat_types.get(flat)
        if type is not None:
            self.advance_to(start + len(flat))
            if self.char != "<":
                return type
            self.advance_to(start)
        prefix = text[start : start + _PREFIX_LENGTH]
        for spelling, type in self._long_types.get(prefix, []):
            if text.startswith(spelling, start):
                self.advance_to(start + len(spelling))
                return type
        self.descend()
        type = self._new_type()
        self.ascend(type)
        if self.end == start + len(flat):
            self._flat_types[flat] = type
        elif flat and self.end >= start + _PREFIX_LENGTH and text[self.end - 1] == ">":
            known = self._long_types.get(prefix, [])[:_SPELLINGS_PER_PREFIX]
            self._long_types[prefix] = [(text[start : self.end], type), *known]
        return type

    def types(self) -> list[Type]:
        """Parses one or more types, separated by commas."""
        return self.separated(self.type)

    def result_types(self) -> list[Type]:
        """Parses what follows an arrow: one type, or a list in parentheses."""
        return self.enclosed("()", self.type) if self.char == "(" else [self.type()]

    def function_type(self) -> FunctionType:
        """Parses a function type."""
        start = self.position
        type = self.type()
        if not isinstance(type, FunctionType):
            raise self.error("expected a function type", start)
        return type

    def _new_type(self) -> Type:
        if self.char == "(":
            inputs = self.enclosed("()", self.type)
            self.expect("->")
            return FunctionType.get(inputs, self.result_types())
        if self.char == "!":
            return self._dialect_type()
        return self._builtin_types.read()

    def _dialect_type(self) -> Type:
        start = self.position
        name = self.prefixed("!", "a type")
        if "." not in name and not self.touches("<"):
            target = self.alias(name, start).target
            assert isinstance(target, Type)
            return target
        dialect, _, own_name = name[1:].partition(".")
        syntax = Dialect.get(dialect).interface(TypeSyntax)
        type = None if syntax is None else syntax.read(self, own_name)
        if type is not None:
            return type
        term = self._declared(name, None) or self.opaque_term(self._opaque(name))
        assert isinstance(term, Type)
        return term

    def _declared(self, name: str, type: Type | None) -> Term | None:
        """The term that starts with `name`, if its dialect declares it. Else nothing is read."""
        dialect, _, mnemonic = name[1:].partition(".")
        terms = Dialect.get(dialect).interface(DeclaredTerms)
        if terms is None:
            return None
        start, depth = self.end, self.depth
        closed = not mnemonic and self.take("<")
        if closed and self.peek_word():
            mnemonic = self.word()
        term = terms.read(self, name[0] + mnemonic, closed, type)
        if term is None:
            self.depth = depth
            self.advance_to(start)
        return term

    def opaque_term(self, parts: list[str | Term]) -> Term:
        """Returns the opaque term with this text. A type keeps its first spelling."""
        if str(parts[0])[0] == "#":
            return OpaqueAttr.get(*parts)
        opaque = OpaqueType.get(*parts)
        key = spelling_key(opaque)
        if key is not opaque:
            self._choose(key, opaque)
        return self._opaque_types.setdefault(key, opaque)

    def _opaque(self, name: str) -> list[str | Term]:
        if not self.touches("<"):
            return [name]
        dialect = Dialect.get(name[1:].partition(".")[0])
        parts = self.body(name, bool(dialect.ops or dialect.interface(DeclaredTerms)))
        return parts if "." in name else shortened(name, parts)

    def body(self, head: str, tidy: bool = True) -> list[str | Term]:
        """Parses bracketed text, and returns it after `head` as the parts of an opaque term."""
        return read_body(self, head, tidy, self.alias if tidy else self._alias_if_defined)

    def _alias_if_defined(self, name: str, position: int) -> Alias | None:
        """In the text of a dialect that dfa does not know, `#a` and `!a` may mean anything."""
        return self.alias(name, position) if name in self.aliases else None

    def attribute(self, type: Type | None = None) -> Attribute:
        """Parses an attribute. If `type` is given, it has that type and no `: type`."""
        self.descend()
        attribute = self._attribute(type)
        self.ascend(attribute)
        return attribute

    def _trailing_type(self, given: Type | None) -> Type | None:
        return self.type() if given is None and self.take(":") else given

    def _attribute(self, type: Type | None) -> Attribute:
        start, char = self.position, self.char
        if self.take_keyword("loc"):
            return self.location_body()
        if self.sees_number():
            literal = self.number()
            type = self._trailing_type(type) or (F64 if "." in literal else I64)
            return number_attribute(self, literal, type, start)
        if char == '"':
            printed = self.long_printed_string()
            if printed:
                return StringAttr.verbatim(printed, self._trailing_type(type))
            return StringAttr.get(self.string(), self._trailing_type(type))
        if char == "[":
            return ArrayAttr.get(self.enclosed("[]", self.attribute))
        if char == "{":
            return DictAttr.get(self.dictionary())
        if char == "@":
            return self.symbol_reference()
        if char == "#":
            name = self.prefixed("#", "an attribute")
            if "." in name or self.touches("<"):
                term = self._declared(name, type) or self._typed_opaque(self._opaque(name), type)
                assert isinstance(term, Attribute)
                return term
            target = self.alias(name, start).target
            assert isinstance(target, Attribute)
            return target
        if self.sees_type():
            return TypeAttr.get(self.type())
        return self._keyword_attribute(type)

    def _typed_opaque(self, parts: list[str | Term], given: Type | None) -> Attribute:
        type = self._trailing_type(given)
        return OpaqueAttr.get(*parts) if type is None else OpaqueAttr.get(*parts, " : ", type)

    def _keyword_attribute(self, type: Type | None) -> Attribute:
        start = self.position
        word = self.word("an attribute")
        if word == "true" or word == "false" or word == "unit":
            return UNIT if word == "unit" else TRUE if word == "true" else FALSE
        if word == "affine_map" or word == "affine_set":
            return read_affine(self, word == "affine_set")
        if word == "dense":
            self.expect("<")
            literal = DenseLiteral(self, True)
            self.expect(">")
            return literal.attribute(self._elements_type(type))
        if word == "sparse":
            literals = self.enclosed("<>", lambda: DenseLiteral(self))
            return sparse_attribute(self, literals, self._elements_type(type), start)
        if word == "dense_resource":
            self.expect("<")
            name = quote_if_needed(self.word_or_string("a resource's name"))
            self.expect(">")
            return OpaqueAttr.get(f"dense_resource<{name}>", " : ", self._elements_type(type))
        if word == "array":
            return self._dense_array()
        if word == "strided":
            return self._strided()
        if word == "distinct":
            return self._distinct(start)
        raise self.error("expected an attribute", start)

    def _elements_type(self, type: Type | None) -> ShapedType:
        if type is None:
            self.expect(":")
        start = self.position
        type = type or self.type()
        if not isinstance(type, ShapedType):
            raise self.error(f"elements need a vector, tensor or memref type, not {type}", start)
        return type

    def _distinct(self, start: int) -> Attribute:
        self.expect("[")
        number = self.integer()
        self.expect("]")
        self.expect("<")
        inner = UNIT if self.char == ">" else self.attribute()
        self.expect(">")
        if number < 0 or self._distincts.setdefault(number, inner) is not inner:
            raise self.error(f"{number} is negative, or stands for another attribute", start)
        self._choose(number, inner)
        head = f"distinct[{number}]<"
        return OpaqueAttr.get(head, ">") if inner is UNIT else OpaqueAttr.get(head, inner, ">")

    def location_body(self) -> LocationAttr:
        """Parses what follows the keyword `loc`."""
        return self._locations.read()

    def symbol_reference(self) -> SymbolRefAttr:
        """Parses `@name` or `@outer::@inner`."""
        path = [self.symbol()]
        while self.char == ":" and self.take_match(_NESTING):
            path.append(self.symbol())
        return SymbolRefAttr.get(*path)

    def dictionary(self) -> dict[str, Attribute]:
        """Parses `{...}`. One without nested braces is only looked up the next time."""
        start = self.position
        end = self.text.find("}", start, start + _LONGEST_REMEMBERED) + 1
        spelling = self.text[start:end] if end else ""
        entries = self._dictionaries.get(spelling)
        if entries is not None:
            self.advance_to(end)
        else:
            entries = self._new_dictionary()
            if self.end == end:
                self._dictionaries[spelling] = entries
        return dict(entries)

    def _new_dictionary(self) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}
        self.expect("{")
        while not self.take("}"):
            if entries and not self.take(","):
                raise self.expected("',' or '}'")
            start = self.position
            name = self.word_or_string("an attribute's name")
            if name in entries or not name:
                raise self.error(f"the name '{name}' is empty, or is given twice", start)
            entries[name] = self.attribute() if self.take("=") else UNIT
        return entries

    def scalar(self, type: Type) -> int:
        """Parses a number or a boolean of this type. A float is returned as its bit pattern."""
        start = self.position
        return number_value(self, read_literal(self), type, start)

    def _dense_array(self) -> Attribute:
        self.expect("<")
        start = self.position
        element = self._builtin_types.number_type()
        if bit_width(element) != 1 and bit_width(element) % 8:
            raise self.error("an array's elements are booleans or whole bytes", start)
        array = array_attribute(self, element)
        self.expect(">")
        return array

    def _static_or_dynamic(self) -> int:
        return DYNAMIC if self.take("?") else self.integer()

    def _strided(self) -> Attribute:
        self.expect("<")
        strides = self.enclosed("[]", self._static_or_dynamic)
        offset = 0
        if self.take(","):
            self.expect("offset")
            self.expect(":")
            offset = self._static_or_dynamic()
        self.expect(">")
        return StridedLayoutAttr.get(strides, offset)
