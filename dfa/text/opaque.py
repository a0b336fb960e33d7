"""Text that dfa keeps without understanding it: it only matches brackets and finds aliases."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from dfa.ir.terms import Alias, Term
from dfa.limits import MAX_TERM_DEPTH
from dfa.text.scanner import STRING, SUFFIX, Scanner

_SIGNIFICANT: Final = re.compile(rf'{STRING}|->|[#!]{SUFFIX}|[<>()\[\]{{}}"]')
_CLOSERS: Final = {"<": ">", "(": ")", "[": "]", "{": "}"}
_UNTIDY: Final = re.compile(r"[\n\t]| [ >)\],]|[<(\[] ")
_STRING_OR_BLANK: Final = rf"({STRING})|(?:\s|//[^\n<>()\[\]{{}}\"]*+(?=\n))+"
"""A comment with a bracket or a quote in it stays, since those were matched with the rest."""
_STRING_OR_PADDING: Final = rf"({STRING})|(?<=[<(\[]) | (?=[>)\],])"
_STRING_OR_COMMENT: Final = rf"({STRING})|//[^\n]*+(?=\n)"
_TOKEN: Final = rf"{STRING}|[0-9]+|x|\w+|\S"
"""An `x` stands alone where it may follow a dimension."""
_MNEMONIC: Final = re.compile(r"<[A-Za-z][A-Za-z0-9._]*([<>])")
_LONGEST_KEY: Final = 10_000


def read_body(
    scanner: Scanner, head: str, tidy: bool, alias: Callable[[str, int], Alias | None]
) -> list[str | Term]:
    """The text up to the bracket that matches the next one. If `tidy`, layout is dropped.

    What looks like an alias stays text if `alias(name, position)` gives None.
    """
    text, start = scanner.text, scanner.position
    parts: list[str | Term] = []
    closers: list[str] = []
    copied = position = start
    while True:
        match = _SIGNIFICANT.search(text, position)
        if match is None:
            raise scanner.error(f"this '{text[start]}' is never closed", start)
        token: str = match.group()
        position = match.end()
        first = token[0]
        if first in _CLOSERS:
            closers.append(_CLOSERS[first])
            if len(closers) > MAX_TERM_DEPTH:
                message = f"types and attributes nest at most {MAX_TERM_DEPTH} deep"
                raise scanner.error(message, position - 1)
        elif first == "#" or first == "!":
            plain = "." not in token and not text.startswith("<", position)
            found = alias(token, position - len(token)) if plain else None
            if found is not None:
                parts.append(_piece(head + text[copied : position - len(token)], tidy))
                parts.append(found)
                head, copied = "", position
        elif first == closers[-1]:
            closers.pop()
            if not closers:
                break
        elif len(token) == 1 and not (first == ">" and text.startswith("=", position)):
            raise scanner.error(f"expected '{closers[-1]}'", position - 1)
    parts.append(_piece(head + text[copied:position], tidy))
    scanner.advance_to(position)
    return parts


def shortened(dialect: str, parts: list[str | Term]) -> list[str | Term]:
    """`!dialect<name<...>>` as `!dialect.name<...>`, which means the same, if it has that form."""
    first, last = parts[0], parts[-1]
    assert isinstance(first, str) and isinstance(last, str)
    match = _MNEMONIC.match(first, len(dialect))
    if match is None or dialect[1].isdigit():
        return parts
    if not (match.group(1) == ">" or _is_one_body(parts, match.end())):
        return parts
    shorter: list[str | Term] = [f"{dialect}.{first[len(dialect) + 1 :]}", *parts[1:]]
    shorter[-1] = str(shorter[-1])[:-1]
    return shorter


def _is_one_body(parts: list[str | Term], start: int) -> bool:
    """Whether the `<` before `start` is closed just before the last character."""
    text = "".join([part if isinstance(part, str) else " " for part in parts])
    depth = 1
    for match in _SIGNIFICANT.finditer(text, start):
        token: str = match.group()
        if token == "<" or (token == ">" and text[match.end() : match.end() + 1] != "="):
            depth += 1 if token == "<" else -1
            if not depth:
                return match.end() == len(text) - 1
    return False


def _piece(text: str, tidy: bool) -> str:
    if not tidy or _UNTIDY.search(text) is None:
        return text
    spaced = re.sub(_STRING_OR_BLANK, lambda match: match.group(1) or " ", text)
    return re.sub(_STRING_OR_PADDING, r"\1", spaced)


def spelling_key(term: Term) -> object:
    """Equal for two opaque terms that differ only in layout or in their use of aliases."""
    pieces = []
    pending: list[str | Term] = [term]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            pieces.append(part)
        else:
            pending += (part.target,) if isinstance(part, Alias) else reversed(part.parts)
        if len(pieces) > _LONGEST_KEY:
            return term
    return tuple(re.findall(_TOKEN, re.sub(_STRING_OR_COMMENT, r"\1", "".join(pieces))))
