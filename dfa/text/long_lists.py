"""Checking a long list of numbers in bulk, with no Python step for each number.

It knows only the usual spellings. Whatever it has a doubt about is read number by number instead.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod
from typing import Final

from dfa.ir.terms import Type
from dfa.ir.types import I1, INDEX, ComplexType, FloatType, IntegerType, bit_width
from dfa.limits import MAX_TERM_DEPTH

_ALL_BUT_STRUCTURE: Final = {code: None for code in range(128) if chr(code) not in "[](),"}
_BRACKETS: Final = str.maketrans("[]()", "    ")
_BLANKS: Final = str.maketrans("", "", " \t\n")
_CHUNK: Final = 1 << 16


def is_plain_list(text: str, start: int, end: int) -> bool:
    """Whether the `>` at `end` surely closes the list: it is in no string and in no comment."""
    return text.find('"', start, end) < 0 and text.find("/", start, end) < 0


def _number_pattern(type: Type) -> str:
    if isinstance(type, FloatType):
        decimal = r"-?+[0-9]++\.[0-9]*+(?:[eE][-+]?+[0-9]++)?+"
        return rf"(?:{decimal}|0x[0-9A-Fa-f]{{1,{type.width // 4}}}+)"
    return "(?:true|false|0|1)" if type is I1 else "(?:-?+[1-9][0-9]{0,39}+|0)"


def _integers_fit(literal: str, type: Type) -> bool:
    width = bit_width(type)
    sign = type.signedness if isinstance(type, IntegerType) else "s"
    least = 0 if sign == "u" else -(1 << (width - 1))
    limit = -least if sign == "s" else 1 << width
    start = 0
    while start < len(literal):
        end = literal.find(",", start + _CHUNK)
        end = len(literal) if end < 0 else end
        words = set(literal[start:end].translate(_BRACKETS).split(","))
        if not all(least <= number < limit for number in map(int, words)):
            return False
        start = end + 1
    return True


def checked_list(literal: str, sizes: Sequence[int], element: Type) -> str | None:
    """The literal with the usual blanks, if it surely has these sizes and elements."""
    part = element.element if isinstance(element, ComplexType) else element
    numeric = part is INDEX or (isinstance(part, (IntegerType, FloatType)) and bit_width(part) > 0)
    if not numeric or not 0 < len(sizes) < MAX_TERM_DEPTH or not 0 < prod(sizes) < len(literal):
        return None
    structure = "" if part is element else "(,)"
    for size in reversed(sizes):
        structure = "[" + (structure + ",") * (size - 1) + structure + "]"
    if literal.translate(_ALL_BUT_STRUCTURE) != structure:
        return None
    number = _number_pattern(part)
    pattern = rf"[\[( \t\n]*+{number}(?:(?:, |[\]) \t\n]*+,[\[( \t\n]*+){number})*+[\]) \t\n]*+"
    if re.fullmatch(pattern, literal) is None:
        return None
    if not isinstance(part, FloatType) and part is not I1 and not _integers_fit(literal, part):
        return None
    spaced = literal.count(" ") == literal.count(", ") == structure.count(",")
    if spaced and "\n" not in literal and "\t" not in literal:
        return literal
    return literal.translate(_BLANKS).replace(",", ", ")
