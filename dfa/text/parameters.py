"""The kinds of parameter that a declared type or attribute can have.

A kind reads a plain Python value or a term, checks one that Python code gives, and spells it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Final

from mypy_extensions import mypyc_attr

from dfa.errors import UsageError
from dfa.ir.attributes import scalar_literal
from dfa.ir.floats import float_bits, float_value
from dfa.ir.terms import Attribute, Term, Type, quote, quote_if_needed
from dfa.ir.types import F64
from dfa.text.scanner import BLANK
from dfa.text.terms import TermReader

Parts = list[str | Term]

_NEXT_KEY: Final = re.compile(rf",{BLANK}[A-Za-z_]\w*+{BLANK}=")
"""A comma that belongs to the `struct` around a list, and not to the list."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Parameter:
    """The base class of the kinds of parameter that a declared type or attribute can have."""

    def sees(self, reader: TermReader) -> bool:
        """Returns whether a value comes next in the text, for an optional parameter."""
        raise NotImplementedError

    def read(self, reader: TermReader) -> Any:
        """Parses a value."""
        raise NotImplementedError

    def spell(self, value: Any) -> Parts:
        """Returns a value's text, as a list of strings and terms."""
        raise NotImplementedError

    def checked(self, value: Any) -> Any:
        """Converts a value from Python to what `read` would give, or raises `UsageError`."""
        return value

    def absent(self) -> Any:
        """Returns the value of an optional parameter that is omitted."""
        return None

    def qualified(self) -> Parameter:
        """Returns the variant of this kind that prints the prefix `#dialect.name`."""
        return self


def _demand(fits: bool, value: object, wanted: str) -> None:
    if not fits:
        raise UsageError(f"{value!r} is not {wanted}")


class ParameterSyntax(Parameter):
    """A hand-written kind of parameter, or a `custom<Name>` in the format of a term.

    `read(reader)` returns the value. `write(value)` returns a string, or a list of strings and
    terms. For a directive with several arguments, the value is a tuple. `sees(reader)` says whether
    an optional value comes next.
    """

    def __init__(
        self,
        read: Callable[[TermReader], object],
        write: Callable[[Any], str | Sequence[str | Term]],
        sees: Callable[[TermReader], object] | None = None,
    ) -> None:
        self._read = read
        self._write = write
        self._sees = sees

    def sees(self, reader: TermReader) -> bool:
        if self._sees is None:
            return not reader.at_end and reader.char not in ",>)]}"
        return bool(self._sees(reader))

    def read(self, reader: TermReader) -> Any:
        return self._read(reader)

    def spell(self, value: Any) -> Parts:
        spelling = self._write(value)
        return [spelling] if isinstance(spelling, str) else list(spelling)


class _Integer(Parameter):
    def sees(self, reader: TermReader) -> bool:
        return reader.sees_number()

    def read(self, reader: TermReader) -> Any:
        start = reader.position
        return reader.integer_value(reader.number(), start)

    def spell(self, value: Any) -> Parts:
        return [str(value) if value.bit_length() < 4096 else hex(value)]

    def checked(self, value: Any) -> Any:
        _demand(isinstance(value, int), value, "an integer")
        return value + 0


class _Boolean(Parameter):
    def sees(self, reader: TermReader) -> bool:
        return reader.sees_number() or reader.peek_word() in ("true", "false")

    def read(self, reader: TermReader) -> Any:
        start = reader.position
        word = reader.number() if reader.sees_number() else reader.word("true or false")
        if word not in ("true", "false", "0", "1"):
            raise reader.error("expected true or false", start)
        return word in ("true", "1")

    def spell(self, value: Any) -> Parts:
        return ["true" if value else "false"]

    def checked(self, value: Any) -> Any:
        _demand(isinstance(value, bool), value, "True or False")
        return value


class _Float(Parameter):
    def sees(self, reader: TermReader) -> bool:
        return reader.sees_number()

    def read(self, reader: TermReader) -> Any:
        return float_value(reader.scalar(F64), F64)

    def spell(self, value: Any) -> Parts:
        return [scalar_literal(float_bits(value, F64), F64)]

    def checked(self, value: Any) -> Any:
        _demand(isinstance(value, (int, float)), value, "a number")
        return float(value)


class _String(Parameter):
    def sees(self, reader: TermReader) -> bool:
        return reader.char == '"'

    def read(self, reader: TermReader) -> Any:
        return reader.string()

    def spell(self, value: Any) -> Parts:
        return [quote(value)]

    def checked(self, value: Any) -> Any:
        _demand(isinstance(value, str), value, "a string")
        return value


class _OfClass(Parameter):
    """A type or an attribute of a Python class, written in full."""

    def __init__(self, kind: type[Term]) -> None:
        self._kind = kind
        self._is_type = issubclass(kind, Type)

    def sees(self, reader: TermReader) -> bool:
        return reader.sees_type() if self._is_type else reader.sees_attribute()

    def read(self, reader: TermReader) -> Any:
        start = reader.position
        term: Term = reader.type() if self._is_type else reader.attribute()
        if not isinstance(term, self._kind):
            raise reader.error(f"{term} is not of the class {self._kind.__name__}", start)
        return term

    def spell(self, value: Any) -> Parts:
        return [value]

    def checked(self, value: Any) -> Any:
        _demand(isinstance(value, self._kind), value, f"of the class {self._kind.__name__}")
        return value


class OneOf(Parameter):
    """An enumeration parameter. Its value is one of the `words`, as a string."""

    def __init__(self, words: str | Sequence[str]) -> None:
        self.words = words.split() if isinstance(words, str) else list(words)

    def sees(self, reader: TermReader) -> bool:
        return reader.char == '"' or reader.peek_word() in self.words

    def read(self, reader: TermReader) -> Any:
        start = reader.position
        word = reader.word_or_string() if self.sees(reader) else None
        if word not in self.words:
            raise reader.error("expected one of " + ", ".join(self.words), start)
        return word

    def spell(self, value: Any) -> Parts:
        return [quote_if_needed(value)]

    def checked(self, value: Any) -> Any:
        _demand(value in self.words, value, "one of " + ", ".join(self.words))
        return value


class SetOf(Parameter):
    """A bit-enumeration parameter. Its value is a frozenset of the `words`.

    `none` is the spelling of the empty set. `groups` has the words that stand for several flags,
    such as `{"fast": "nnan ninf"}`.
    """

    def __init__(
        self,
        words: str,
        separator: str = "|",
        none: str = "none",
        groups: Mapping[str, str] | None = None,
    ) -> None:
        self._separator = separator
        self._none = none
        self._meanings = {name: frozenset(each.split()) for name, each in (groups or {}).items()}
        self._meanings.update({word: frozenset([word]) for word in words.split()})
        if none:
            self._meanings[none] = frozenset()

    def sees(self, reader: TermReader) -> bool:
        return reader.char == '"' or reader.peek_word() in self._meanings

    def read(self, reader: TermReader) -> Any:
        start, mark = reader.position, self._separator.strip()
        if reader.char == '"':
            words = [word.strip() for word in reader.string().split(mark) if word]
        else:
            words = [reader.word("a flag")]
            while reader.sees(mark):
                before = reader.end
                reader.expect(mark)
                if reader.peek_word() not in self._meanings:
                    reader.advance_to(before)
                    break
                words.append(reader.word())
        if any(word not in self._meanings for word in words):
            raise reader.error("expected some of " + ", ".join(self._meanings), start)
        return self.checked(words)

    def spell(self, value: Any) -> Parts:
        words, left = [], set(value)
        for word, meaning in self._meanings.items():
            if meaning and meaning <= left:
                words.append(word)
                left -= meaning
        return [self._separator.join(words) or self._none or '""']

    def checked(self, value: Any) -> Any:
        flags: set[str] = set()
        for word in value.split() if isinstance(value, str) else value:
            _demand(word in self._meanings, word, "one of " + ", ".join(self._meanings))
            flags |= self._meanings[word]
        return frozenset(flags)


class ListOf(Parameter):
    """A parameter that is a comma-separated list, with optional `brackets` such as "[]".

    Its value is a tuple.
    """

    def __init__(self, kind: object, brackets: str = "") -> None:
        self._kind = parameter_kind(kind)
        self._brackets = brackets

    def sees(self, reader: TermReader) -> bool:
        return reader.char == self._brackets[0] if self._brackets else self._kind.sees(reader)

    def read(self, reader: TermReader) -> Any:
        kind = self._kind
        if self._brackets:
            return tuple(reader.enclosed(self._brackets, lambda: kind.read(reader)))
        values = [kind.read(reader)] if kind.sees(reader) else []
        while values and reader.char == "," and not _NEXT_KEY.match(reader.text, reader.position):
            reader.expect(",")
            values.append(kind.read(reader))
        return tuple(values)

    def spell(self, value: Any) -> Parts:
        parts: Parts = [self._brackets[:1]]
        for at, item in enumerate(value):
            parts += [", " if at else "", *self._kind.spell(item)]
        return [*parts, self._brackets[1:]]

    def checked(self, value: Any) -> Any:
        _demand(isinstance(value, Iterable) and not isinstance(value, str), value, "a list")
        return tuple([self._kind.checked(item) for item in value])

    def absent(self) -> Any:
        return ()

    def qualified(self) -> Parameter:
        return ListOf(self._kind.qualified(), self._brackets)


class Defaulted:
    """A parameter of this `kind` that has the value `default` when it is omitted."""

    def __init__(self, kind: object, default: object) -> None:
        self.kind = parameter_kind(kind)
        self.default = self.kind.checked(default)


_PLAIN: Final[dict[object, Parameter]] = {
    int: _Integer(),
    bool: _Boolean(),
    float: _Float(),
    str: _String(),
}


def parameter_kind(kind: object) -> Parameter:
    """The kind that a declaration means. A Python class stands for its values."""
    if isinstance(kind, Parameter):
        return kind
    if isinstance(kind, type) and issubclass(kind, (Type, Attribute)):
        return _OfClass(kind)
    if isinstance(kind, type) and kind in _PLAIN:
        return _PLAIN[kind]
    raise UsageError(f"{kind!r} is not a kind of parameter, such as int, Type or OneOf(...)")
