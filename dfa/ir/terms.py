"""What types and attributes share: a spelling made of parts, and interning by that spelling.

Terms are immutable and unique, so `is` compares them. Make them with each class's `get`. A term
is freed once nothing refers to it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Final, TypeVar, cast

from mypy_extensions import mypyc_attr

from dfa.errors import UsageError
from dfa.ir.pool import Pool
from dfa.limits import MAX_TERM_DEPTH

_TOO_HEAVY_TO_SHOW: Final = 1_000_000
_HEAVIEST: Final = 1 << 40
_DEEPEST: Final = 4 * MAX_TERM_DEPTH
"""Only a program can build a deeper one, and compiled code would crash in spelling it."""


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True, weakrefs=True)
class Term:
    """The base class of types and attributes.

    Terms are immutable and interned: make one with its class's `get`, and compare with `is`.
    `parts` is the spelling, as strings and nested terms. `depth` is how deeply those nest, and
    `weight` is the length of the text with every alias expanded. `made_from` has the constructor's
    arguments if `interned` made the term.
    """

    __slots__ = ("__weakref__", "depth", "made_from", "parts", "weight")

    def __init__(self, parts: tuple[str | Term, ...]) -> None:
        depth = weight = 0
        for part in parts:
            if isinstance(part, str):
                weight += len(part)
            else:
                weight += part.weight
                depth = max(depth, part.depth)
        if depth > _DEEPEST:
            raise UsageError(f"types and attributes nest at most {MAX_TERM_DEPTH} deep")
        self.parts = parts
        self.made_from: tuple[Any, ...] | None = None
        self.depth: int = depth + 1
        self.weight: int = min(weight, _HEAVIEST)

    def spell(self, speller: Speller) -> str:
        """Returns the text of this term, and lets `speller` write the nested terms."""
        return "".join([p if isinstance(p, str) else speller.text(p) for p in self.parts])

    def __str__(self) -> str:
        return Speller().text(self)

    def __repr__(self) -> str:
        return str(self)

    def __copy__(self) -> Term:
        return self

    def __deepcopy__(self, memo: object) -> Term:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from dfa.ir.term_records import reduce_term

        return reduce_term(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Type(Term):
    """The base class of types. `str(type)` gives its MLIR text."""

    __slots__ = ()


@mypyc_attr(allow_interpreted_subclasses=True)
class Attribute(Term):
    """The base class of attributes, which hold the constant data of an op."""

    __slots__ = ()


class Alias(Attribute):
    """`#name` or `!name` where it must stay a name: in a location or in a dialect's own syntax."""

    __slots__ = ("_target", "name")

    def __init__(self, name: str, target: Term | None) -> None:
        super().__init__((name,))
        self.name = name
        self._target = target

    @property
    def target(self) -> Term:
        """What the name stands for."""
        assert self._target is not None
        return self._target

    @staticmethod
    def get(name: str, target: Term) -> Alias:
        return interned(Alias, name, target)


class Speller:
    """Turns terms into text. The printer's own speller puts aliases in."""

    def text(self, term: Term) -> str:
        return "..." if term.weight > _TOO_HEAVY_TO_SHOW else term.spell(self)


T = TypeVar("T", bound=Term)
_TERMS: Final[dict[type, Pool]] = {}


def _pool(kind: type) -> Pool:
    pool = _TERMS.get(kind)
    return _TERMS.setdefault(kind, Pool()) if pool is None else pool


def intern(term: T) -> T:
    """The one term of its class that is spelled like this one."""
    pool = _pool(type(term))
    found = pool.get(term.parts)
    return cast(T, pool.add(term.parts, term) if found is None else found)


def interned(kind: type[T], *arguments: Any) -> T:
    """The one `kind(*arguments)`, for a class whose terms differ wherever their arguments do."""
    pool = _pool(kind)
    found = pool.get(arguments)
    if found is None:
        term = kind(*arguments)
        term.made_from = arguments
        found = pool.add(arguments, term)
    return cast(T, found)


def intern_all(terms: list[T]) -> list[T]:
    """As `interned`, for many new terms of one class that know what they are `made_from`."""
    if not terms:
        return terms
    return _pool(type(terms[0])).add_all([term.made_from for term in terms], terms)


def separated(items: Iterable[str | Term], separator: str = ", ") -> list[str | Term]:
    """The items with a separator between them, as parts of a term."""
    parts: list[str | Term] = []
    for item in items:
        if parts:
            parts.append(separator)
        parts.append(item)
    return parts


_BARE: Final = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
_ESCAPES: Final = [bytes([c, 0, 0]) if 32 <= c < 127 else b"\\%02X" % c for c in range(256)]
"""Each byte's spelling, padded with NULs to three."""
_ESCAPES[34], _ESCAPES[92] = b"\\22", b"\\\\\0"
_COLUMNS: Final = [b"".join(_ESCAPES)[at::3] for at in range(3)]


def encode(text: str) -> bytes:
    """The bytes of an MLIR string. Bytes that are not UTF-8 are held as lone surrogates."""
    return text.encode("utf-8", "surrogateescape")


def quote(text: str) -> str:
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    # Translating bytes to bytes is many times as fast as translating them to strings.
    data = encode(text)
    padded = bytearray(3 * len(data))
    for at, column in enumerate(_COLUMNS):
        padded[at::3] = data.translate(column)
    return '"' + padded.translate(None, b"\0").decode("ascii") + '"'


def quote_if_needed(name: str) -> str:
    return name if _BARE.fullmatch(name) else quote(name)


_NAMED_ESCAPES: Final = {b"\\\\": b"\\5C", b'\\"': b"\\22", b"\\n": b"\\0A", b"\\t": b"\\09"}
"""The backslash comes first: once its pairs are gone, each backslash starts an escape."""


def unquote(literal: str) -> str:
    """The value of a string literal, given with its quotes."""
    if "\\" not in literal:
        return literal[1:-1]
    # Each escape is turned into Python's `\xHH`, so that a codec does the work.
    data = encode(literal[1:-1])
    for named, digits in _NAMED_ESCAPES.items():
        data = data.replace(named, digits)
    data = data.replace(b"\\", b"\\x").decode("unicode_escape", "ignore").encode("latin-1")
    return data.decode("utf-8", "surrogateescape")
