"""Types and attributes that a dialect declares by their parameters and a format."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, Final

from mypy_extensions import mypyc_attr

from dfa.errors import ParseError, Source, UsageError, VerifyError
from dfa.ir.attributes import OpaqueAttr
from dfa.ir.constraints import Constraint
from dfa.ir.definition import Dialect
from dfa.ir.terms import Attribute, Term, Type, intern
from dfa.ir.types import NONE, OpaqueType
from dfa.text.format_tokens import FormatTokens
from dfa.text.parameters import Defaulted, Parameter, Parts, parameter_kind
from dfa.text.properties import Spelled
from dfa.text.reader import Reader
from dfa.text.term_formats import REQUIRED, Spelling, TermElement, TermFormatCompiler, Values
from dfa.text.terms import DeclaredTerms, TermReader
from dfa.text.writer import Writer

_PLAIN_MNEMONIC: Final = re.compile(r"[A-Za-z][A-Za-z0-9._]*")


class DeclaredType(OpaqueType):
    """A type whose class was declared with `declare_type`. `parameters` has its values by name."""

    __slots__ = ("definition", "parameters")

    def __init__(self, parts: Parts, definition: TermDefinition, values: Values) -> None:
        super().__init__(tuple(parts))
        self.definition = definition
        self.parameters: Mapping[str, Any] = MappingProxyType(values)


class DeclaredAttr(OpaqueAttr):
    """An attribute of a class from `declare_attribute`. `parameters` has its values by name."""

    __slots__ = ("definition", "parameters")

    def __init__(self, parts: Parts, definition: TermDefinition, values: Values) -> None:
        super().__init__(tuple(parts))
        self.definition = definition
        self.parameters: Mapping[str, Any] = MappingProxyType(values)


@mypyc_attr(allow_interpreted_subclasses=True)
class TermDefinition(Parameter):
    """A declared class of types or attributes, as returned by `declare_type`.

    It can also be the kind of a parameter that holds such a term. Where only this class is allowed,
    a term may be *stripped*, that is, written without `!dialect.name`. If the class has no format,
    its terms are opaque text that starts with its name.
    """

    def __init__(self, sigil: str, dialect: str, mnemonic: str) -> None:
        self.name = f"{sigil}{dialect}.{mnemonic}"
        self.is_type = sigil == "!"
        self.lenient = False
        """If set, text that does not match the format is kept opaque and is not an error."""
        self._mnemonic = mnemonic
        self._long_start = f"{sigil}{dialect}<{mnemonic}"
        self._kinds: dict[str, Parameter] = {}
        self._defaults: Values = {}
        self._typed = ""
        self._format: TermElement | None = None
        self._verify: Callable[[Any], object] | None = None

    def __repr__(self) -> str:
        return f"<definition of {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _definition_named, (self.name,)

    @property
    def has_format(self) -> bool:
        """Whether the class has a format with which to parse its parameters."""
        return self._format is not None

    def declare(
        self,
        parameters: Mapping[str, object],
        format: str | None,
        custom: Mapping[str, Parameter],
        verify: Callable[[Any], object] | None,
        typed: str,
    ) -> None:
        """Internal: sets the parameters and the format."""
        for spelling, given in parameters.items():
            name = spelling.removesuffix("?")
            if isinstance(given, Defaulted):
                self._kinds[name], self._defaults[name] = given.kind, given.default
            else:
                self._kinds[name] = kind = parameter_kind(given)
                self._defaults[name] = REQUIRED if name == spelling else kind.absent()
        if format is None:
            format = "`<` params `>`" if parameters else ""
        tokens = FormatTokens(format, self.name)
        self._format = TermFormatCompiler(tokens, self._kinds, self._defaults, custom).whole()
        self._verify, self._typed = verify, typed
        if typed:
            self._kinds[typed], self._defaults[typed] = parameter_kind(Type), NONE

    def get(self, /, **parameters: Any) -> Any:
        """Returns the term with these parameters. Those that have a default may be omitted."""
        values: Values = {}
        for name, value in parameters.items():
            if name not in self._kinds:
                raise UsageError(f"{self.name} has no parameter '{name}'")
            absent = value is None and self._defaults[name] is None
            values[name] = None if absent else self._kinds[name].checked(value)
        try:
            return self._term(values)
        except VerifyError as error:
            raise UsageError(f"{self.name} {error.message}") from None

    def _term(self, given: Values) -> Term:
        if self._format is None:
            raise UsageError(f"{self.name} has no format that dfa can write")
        values = {**self._defaults, **given}
        for name, value in values.items():
            if value is REQUIRED:
                raise VerifyError(f"needs the parameter '{name}'")
        out = Spelling()
        self._format.write(out, values)
        for name, value in values.items():
            if name not in out.shown and name != self._typed and value != self._defaults[name]:
                raise VerifyError(f"has no way to write '{name}' beside its other parameters")
        parts = self._whole(out.parts)
        if self._typed and values[self._typed] is not NONE:
            parts += [" : ", values[self._typed]]
        term: DeclaredType | DeclaredAttr = (
            DeclaredType(parts, self, values) if self.is_type else DeclaredAttr(parts, self, values)
        )
        if self._verify is not None:
            self._verify(term)
        term = intern(term)
        if term.definition is not self:  # It has been declared again.
            term.definition, term.parameters = self, MappingProxyType(values)
        return term

    def _whole(self, body: Parts) -> Parts:
        """`!dialect.name<...>` if the body has that form, and else `!dialect<name ...>`."""
        first, last = (body[0], body[-1]) if body else ("<", ">")
        short = str(first).startswith("<") and isinstance(last, str) and last.endswith(">")
        short = short and _PLAIN_MNEMONIC.fullmatch(self._mnemonic) is not None
        whole = Spelling()
        for part in [self.name, *body] if short else [self._long_start, *body, ">"]:
            whole.add(part)
        return whole.parts

    def accepts(self, term: object) -> bool:
        """Returns whether a term belongs to this class."""
        if isinstance(term, (DeclaredType, DeclaredAttr)) and term.definition is self:
            return True
        if not isinstance(term, (OpaqueType, OpaqueAttr)):
            return False
        head = str(term.parts[0])
        return head == self.name or head.startswith(self.name + "<") or self._starts_long(head)

    def _starts_long(self, head: str) -> bool:
        start = self._long_start
        return head.startswith(start) and not re.match(r"[\w.$]", head[len(start) :])

    @property
    def constraint(self) -> Constraint:
        """The type rule for an operand or a result of this class. Formats strip it."""
        return OfDeclaredClass(self, f"a {self.name}", self.accepts)

    def as_property(self, default: Attribute | None = None) -> Spelled:
        """Returns a property that holds an attribute of this class. Formats strip it."""
        return DeclaredProperty(self, default)

    def read_rest(self, reader: TermReader, closed: bool, type: Type | None) -> Term | None:
        """Internal: parses what follows the mnemonic, and a `>` if `closed`. None means opaque."""
        if self._format is None:
            return None
        start = reader.end
        values: Values = {}
        try:
            if closed or reader.touches("<"):
                self._format.read(reader, values)
                if closed:
                    reader.expect(">")
                elif reader.touches("<"):
                    raise reader.error(f"{self.name} has no such parameters")
            else:
                self._read_nothing(reader, values)
            if not self.is_type and type is None and reader.take(":"):
                type = reader.type()
            if self._typed and type is not None:
                values[self._typed] = type
            return self._located(reader, values, start)
        except ParseError:
            if self.lenient:
                return None
            raise

    def _read_nothing(self, reader: TermReader, values: Values) -> None:
        assert self._format is not None
        try:
            self._format.read(TermReader(Source("", "")), values)
        except ParseError:
            raise reader.error(f"expected the parameters of {self.name}", reader.end) from None

    def _located(self, reader: TermReader, values: Values, position: int) -> Term:
        try:
            return self._term(values)
        except VerifyError as error:
            raise reader.error(f"{self.name} {error.message}", position) from None

    def sees(self, reader: TermReader) -> bool:
        if reader.char == self.name[0]:
            return True
        return reader.char == "<" if self._format is None else self._format.sees(reader)

    def read(self, reader: TermReader) -> Any:
        """Parses a term of this class, stripped or in full."""
        start, before = reader.position, reader.end
        if reader.char == self.name[0]:
            term: Term = reader.type() if self.is_type else reader.attribute()
            if not self.lenient and not self.accepts(term):
                raise reader.error(f"expected a {self.name}", start)
            return term
        depth = reader.depth
        if self._format is not None:
            try:
                reader.descend()
                values: Values = {}
                self._format.read(reader, values)
                term = self._located(reader, values, start)
                reader.ascend(term)
                return term
            except ParseError:
                if not self.lenient or not reader.text.startswith("<", start):
                    raise
        reader.depth = depth
        reader.advance_to(before)
        if reader.char != "<":
            raise reader.expected(f"a {self.name}")
        return reader.opaque_term(reader.body(self.name))

    def spell(self, value: Any) -> Parts:
        """Returns a term's stripped spelling, or its full one if that would not parse back."""
        first, last = value.parts[0], value.parts[-1]
        if self._typed or not isinstance(first, str) or not isinstance(last, str):
            return [value]
        if first.startswith(self.name + "<"):
            return [first[len(self.name) :], *value.parts[1:]]
        if self._format is None or not self._starts_long(first):
            return [value]
        body: Parts = [first[len(self._long_start) :].lstrip(), *value.parts[1:]]
        body[-1] = str(body[-1])[:-1]
        # A body that starts with a term could be taken for the whole.
        return body if body[0] and not str(body[0]).startswith(self.name[0]) else [value]

    def write_stripped(self, out: Writer, term: Term) -> None:
        """Prints a term stripped, or as its alias if it has one."""
        if out.speller.has_alias(term):
            out.term(term)
        else:
            out.parts(self.spell(term))

    def checked(self, value: Any) -> Any:
        if not self.accepts(value):
            raise UsageError(f"{value!r} is not a {self.name}")
        return value

    def qualified(self) -> Parameter:
        return _Qualified(self)


class _Qualified(Parameter):
    def __init__(self, definition: TermDefinition) -> None:
        self._definition = definition

    def sees(self, reader: TermReader) -> bool:
        return self._definition.sees(reader)

    def read(self, reader: TermReader) -> Any:
        return self._definition.read(reader)

    def spell(self, value: Any) -> Parts:
        return [value]


class OfDeclaredClass(Constraint):
    """A constraint that only types of one declared class meet, so that a format may strip them."""

    def __init__(
        self, definition: TermDefinition, summary: str, accepts: Callable[[Type], object]
    ) -> None:
        super().__init__(summary, accepts)
        self.definition = definition


class DeclaredProperty(Spelled):
    """A property that holds an attribute of one declared class. See `as_property`."""

    def __init__(self, definition: TermDefinition, default: Attribute | None) -> None:
        super().__init__(f"a {definition.name}", None, default)
        self.definition = definition

    def has_prefix(self) -> bool:
        return True

    def accepts(self, attribute: Attribute) -> bool:
        return self.definition.accepts(attribute)

    def read(self, reader: Reader) -> Attribute | None:
        attribute: Attribute | None = None
        if self.definition.sees(reader):
            attribute = self.definition.read(reader)
        return attribute

    def write(self, out: Writer, attribute: Attribute) -> None:
        self.definition.write_stripped(out, attribute)


class TermTable(DeclaredTerms):
    """A dialect's definitions, by sigil and mnemonic. `declare_late` may supply a missing one."""

    def __init__(self) -> None:
        self.definitions: dict[str, TermDefinition] = {}
        self.declare_late: list[Callable[[str], TermDefinition | None]] = []

    @staticmethod
    def of(dialect: Dialect) -> TermTable:
        table = dialect.interface(TermTable)
        if table is None:
            table = TermTable()
            dialect.interfaces.append(table)
        return table

    def find(self, key: str) -> TermDefinition | None:
        definition = self.definitions.get(key)
        for declare in self.declare_late:
            definition = definition or declare(key)
        return definition

    def read(self, reader: TermReader, key: str, closed: bool, type: Type | None) -> Term | None:
        definition = self.find(key)
        return None if definition is None else definition.read_rest(reader, closed, type)


def _definition_named(name: str) -> TermDefinition:
    dialect, _, mnemonic = name[1:].partition(".")
    definition = TermTable.of(Dialect.get(dialect)).find(name[0] + mnemonic)
    if definition is None:
        raise UsageError(f"cannot unpickle a {name}, which this process has not declared")
    return definition


def declare_type(
    dialect: Dialect,
    mnemonic: str,
    parameters: Mapping[str, object] | None = None,
    format: str | None = None,
    *,
    custom: Mapping[str, Parameter] | None = None,
    verify: Callable[[Any], object] | None = None,
) -> TermDefinition:
    """Declares the class of types `!dialect.mnemonic<...>`, like a `TypeDef`.

    `parameters` maps each name to its kind, and a name that ends in `?` is optional. `format` is an
    assembly format as in MLIR, and the default is `` `<` params `>` ``. `custom` has the syntax of
    each custom directive in it. `verify(term)` may raise `VerifyError`.
    """
    definition = TermDefinition("!", dialect.name, mnemonic)
    definition.declare(parameters or {}, format, custom or {}, verify, "")
    TermTable.of(dialect).definitions["!" + mnemonic] = definition
    return definition


def declare_attribute(
    dialect: Dialect,
    mnemonic: str,
    parameters: Mapping[str, object] | None = None,
    format: str | None = None,
    *,
    custom: Mapping[str, Parameter] | None = None,
    verify: Callable[[Any], object] | None = None,
    typed: str = "",
) -> TermDefinition:
    """Declares the class of attributes `#dialect.mnemonic<...>`. See `declare_type`.

    `typed` names an extra parameter, which holds the `: type` after the attribute.
    """
    definition = TermDefinition("#", dialect.name, mnemonic)
    definition.declare(parameters or {}, format, custom or {}, verify, typed)
    TermTable.of(dialect).definitions["#" + mnemonic] = definition
    return definition
