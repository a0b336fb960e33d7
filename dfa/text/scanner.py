"""Tokens, read on demand. `position` is always at the start of the next one."""

from __future__ import annotations

import re
from binascii import a2b_hex
from collections.abc import Callable
from typing import Final, TypeVar

from dfa.errors import ParseError, Position, Source
from dfa.ir.terms import unquote

T = TypeVar("T")

SUFFIX: Final = r"(?:[0-9]+|[A-Za-z$._-][A-Za-z0-9$._-]*)"
"""What follows `%`, `^`, `#` or `!`."""
STRING: Final = r'"(?:[^"\\\n]++|\\(?:["\\nt]|[0-9A-Fa-f]{2}))*+"'
BLANK: Final = r"(?:[ \t\n]++|//[^\n]*+)*+"

_BLANK: Final = re.compile(BLANK)
_WORD: Final = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
_NUMBER: Final = re.compile(r"0x[0-9A-Fa-f]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?")
_DIGITS: Final = re.compile(r"0*[0-9]{1,19}(?![0-9])")
_STRING: Final = re.compile(STRING)
_UNESCAPED: Final = r"[ !#-\[\]-~]*+"
_PRINTED_STRING: Final = rf'"{_UNESCAPED}(?:\\(?:[0189A-F][0-9A-F]|22|7F|\\){_UNESCAPED})*+"'
_LONG_STRING: Final = 200
_PREFIXED: Final = re.compile(rf"[%^#!]{SUFFIX}")
_LONGEST_NUMBER: Final = 20_000
"""The digits of the widest integer."""
_CHUNK: Final = 1 << 16


class Scanner:
    """Reads tokens on demand.

    A `sees` method only looks ahead, and a `take` method consumes a token if it is there. The other
    methods raise `ParseError` if their token is missing.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.size = len(source.text)
        self.position = 0
        self.end = 0
        """Where the previous token ended."""
        self.char = ""
        """The first character of the next token, or NUL at the end."""
        self._word = ""
        self._word_position = -1
        self.advance_to(0)

    def advance_to(self, position: int) -> None:
        """Moves to the end of a token, and then past any blanks and comments."""
        self.end = position
        char = self._char_at(position)
        if char == " ":
            position += 1
            char = self._char_at(position)
        if char == " " or char == "\n" or char == "/" or char == "\t":
            blank = _BLANK.match(self.text, position)
            assert blank is not None
            position = blank.end()
            char = self._char_at(position)
        self.position = position
        self.char = char

    def _char_at(self, position: int) -> str:
        return self.text[position] if position < self.size else "\0"

    @property
    def at_end(self) -> bool:
        """Whether the whole text has been consumed."""
        return self.position >= self.size

    def error(self, message: str, position: int = -1) -> ParseError:
        """Returns a `ParseError` at `position`, which is the next token by default."""
        offset = min(self.position if position < 0 else position, self.size)
        return ParseError(message, Position(self.source, offset))

    def expected(self, what: str) -> ParseError:
        """Returns the `ParseError` "expected ..." at the next token."""
        if self.at_end:
            return self.error(f"expected {what}, but the input ends", self.end)
        return self.error(f"expected {what}")

    def sees(self, punctuation: str) -> bool:
        """Returns whether this punctuation comes next."""
        return self.char == punctuation[0] and (
            len(punctuation) == 1 or self.text.startswith(punctuation, self.position)
        )

    def touches(self, char: str) -> bool:
        """Returns whether this character follows the previous token without a blank."""
        return self.position == self.end and self.char == char

    def take(self, punctuation: str) -> bool:
        """Consumes this punctuation if it comes next, and returns whether it did."""
        if not self.sees(punctuation):
            return False
        self.advance_to(self.position + len(punctuation))
        return True

    def expect(self, token: str) -> None:
        """Consumes this punctuation or keyword."""
        if not (self.take_keyword(token) if token[0].isalpha() else self.take(token)):
            raise self.expected(f"'{token}'")

    def take_match(self, pattern: re.Pattern[str]) -> str:
        """Consumes and returns a match of the pattern, or returns an empty string."""
        match = pattern.match(self.text, self.position)
        if match is None:
            return ""
        self.advance_to(match.end())
        return match.group()

    def peek_word(self) -> str:
        """Returns the bare identifier that comes next, or an empty string."""
        if self._word_position != self.position:
            match = _WORD.match(self.text, self.position)
            self._word = "" if match is None else match.group()
            self._word_position = self.position
        return self._word

    def take_keyword(self, keyword: str) -> bool:
        """Consumes this keyword if it comes next, and returns whether it did."""
        if self.char != keyword[0] or self.peek_word() != keyword:
            return False
        self.advance_to(self.position + len(keyword))
        return True

    def word(self, what: str = "a name") -> str:
        """Parses a bare identifier. `what` describes it in an error."""
        word = self.peek_word()
        if not word:
            raise self.expected(what)
        self.advance_to(self.position + len(word))
        return word

    def prefixed(self, sigil: str, what: str) -> str:
        """Parses a name that starts with `%`, `^`, `#` or `!`, including that character."""
        name = self.take_match(_PREFIXED) if self.char == sigil else ""
        if not name:
            raise self.expected(what)
        return name

    def string(self) -> str:
        """Parses a string literal, and returns it without quotes or escapes."""
        literal = self.take_match(_STRING)
        if literal:
            return unquote(literal)
        if self.char == '"':
            raise self.error("this string does not end on its line, or has an unknown escape")
        raise self.expected("a string")

    def long_printed_string(self) -> str:
        """Consumes a long string literal that is spelled exactly as dfa would print it.

        Such a literal needs no decoding.
        """
        if self.text.find('"', self.position + 1, self.position + _LONG_STRING) >= 0:
            return ""
        return self.take_match(re.compile(_PRINTED_STRING))

    def hex_data_end(self) -> int:
        """Returns where the next `"0x..."` ends if it has whole bytes, and otherwise 0."""
        text, start = self.text, self.position + 3
        end = text.find('"', start) if self.sees('"0x') else -1
        try:
            # Decoding is several times as fast as a pattern, and its result stays in the cache.
            for at in range(start, end, _CHUNK):
                a2b_hex(text[at : min(at + _CHUNK, end)])
        except ValueError:
            return 0
        return end + 1

    def word_or_string(self, what: str = "a name") -> str:
        """Parses a bare identifier or a string literal."""
        return self.string() if self.char == '"' else self.word(what)

    def symbol(self) -> str:
        """Parses `@name` or `@"name"`, and returns the name."""
        self.expect("@")
        if self.end != self.position:
            raise self.error("expected a name after '@'", self.end)
        return self.word_or_string("a name after '@'")

    def sees_number(self) -> bool:
        """Returns whether a number comes next."""
        return "0" <= self.char <= "9" or (self.char == "-" and not self.sees("->"))

    def number(self) -> str:
        """Parses an integer or a float, and returns its text with the sign."""
        sign = "-" if self.take("-") else ""
        start = self.position
        literal = self.take_match(_NUMBER)
        if not literal:
            raise self.expected("a number")
        if len(literal) > _LONGEST_NUMBER:
            raise self.error("this number has too many digits", start)
        return sign + literal

    def integer_value(self, literal: str, position: int) -> int:
        """Converts an integer literal to a number. An error points at `position`."""
        if "." in literal:
            raise self.error("expected an integer", position)
        if "x" in literal:
            return int(literal, 16)
        if len(literal) < 4000:
            return int(literal)
        from decimal import Decimal  # `int` refuses so many digits

        return int(Decimal(literal))

    def integer(self) -> int:
        """Parses an integer that fits in 64 signed bits."""
        start = self.position
        value = self.integer_value(self.number(), start)
        if not -(1 << 63) <= value < 1 << 63:
            raise self.error("this integer does not fit in 64 bits", start)
        return value

    def dimension(self) -> int:
        """Parses the decimal size of a dimension, which an `x` may follow directly."""
        start = self.position
        digits = self.take_match(_DIGITS)[-19:]
        if not digits or int(digits) >> 63:
            raise self.error("expected a size that fits in 63 bits", start)
        return int(digits)

    def times(self) -> None:
        """Parses the `x` after a dimension."""
        if not self.take("x"):
            raise self.expected("'x'")

    def separated(self, read: Callable[[], T]) -> list[T]:
        """Parses one or more items with `read`, separated by commas."""
        items = [read()]
        while self.take(","):
            items.append(read())
        return items

    def enclosed(self, brackets: str, read: Callable[[], T]) -> list[T]:
        """Parses zero or more comma-separated items between two brackets, such as "()"."""
        self.expect(brackets[0])
        if self.take(brackets[1]):
            return []
        items = self.separated(read)
        if not self.take(brackets[1]):
            raise self.expected(f"',' or '{brackets[1]}'")
        return items
