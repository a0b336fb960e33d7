"""Reading only some of a file's function bodies, so that several processes can share the reading.

Where the bodies are is guessed from the layout. Each guess is confirmed by the one reader that
does read that body, so if no reader objects, together they have read what one alone would have.
"""

from __future__ import annotations

import re
from typing import Final

from dfa.ir.nodes import Region

_MODULE: Final = re.compile(r'\n(?:module|"builtin\.module")')
_BORDERS: Final = r"\n {%d}(?:\}|[^ \n^/#].*+(?<=\{))"
"""The lines that close and that open a body, at an indentation."""
_EMPTY: Final = len("{\n  }")


def guess_bodies(text: str) -> list[tuple[int, int]]:
    """From each `{` to just past its `}`, for the bodies that are not empty."""
    wrapped = _MODULE.match("\n" + text[:20]) or _MODULE.search(text)
    spans = []
    start = -1
    for border in re.finditer(_BORDERS % (2 if wrapped else 0), text):
        end = border.end()
        if text[end - 1] == "{":
            start = end - 1
        elif start >= 0:
            if end - start > _EMPTY:
                spans.append((start, end))
            start = -1
    return spans


class Bodies:
    """What one reader does with the guessed bodies: it reads its `own`, and skips the `others`.

    Both map a start to an end. The reader lists the regions that it `read` and `skipped`, and
    sets `misled` if one of its own ends elsewhere.
    """

    def __init__(self, own: list[tuple[int, int]], others: list[tuple[int, int]]) -> None:
        self.own = dict(own)
        self.others = dict(others)
        self.read: set[Region] = set()
        self.skipped: set[Region] = set()
        self.misled = False
