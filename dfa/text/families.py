"""Lines that differ only in their `@symbols`, such as calls, and the headers of functions.

The reader parses one of them. The others take over what it made of that line, with a shape of the
same `Family`.
"""

from __future__ import annotations

import re
from typing import Final

from dfa.ir.attributes import StringAttr, SymbolRefAttr
from dfa.ir.shape import Family, Shape
from dfa.ir.terms import Attribute
from dfa.text.readings import Line

_SYMBOL: Final = re.compile(r'@([A-Za-z_][A-Za-z0-9_$.]*|"[^"\\\r]+")')


class _Model:
    """A line that was parsed. Each of the family's properties has a run of its symbols.

    A run of length 0 is one symbol that becomes a string. The `fixed` symbols went somewhere
    else, or are no symbols at all, so another line must have the very same there.
    """

    def __init__(self, line: Line, family: Family) -> None:
        self.reading = line.reading
        self.frame = line.frame
        self.family = family
        self.runs: list[tuple[int, int]] = []
        self.fixed: dict[int, str] = {}


class Families:
    def __init__(self) -> None:
        self._models: dict[str, _Model] = {}

    def learn(self, line: Line, shape: Shape, places: dict[str, int]) -> None:
        """`places` has the properties that were read as symbols, and how many `@` precede each."""
        pieces: list[str] = _SYMBOL.split(line.skeleton)
        symbols = pieces[1::2]
        if len(symbols) != line.skeleton.count("@") or max(places.values()) >= len(symbols):
            return
        model = _Model(line, Family.of(shape, list(places)))
        model.fixed = dict(enumerate(symbols))
        for name, first in places.items():
            symbol = shape.attr(name)
            length = len(symbol.path) if isinstance(symbol, SymbolRefAttr) else 0
            model.runs.append((first, length))
            for place in range(first, first + (length or 1)):
                del model.fixed[place]
        self._models["\n".join(pieces[::2])] = model

    def adopt(self, line: Line) -> None:
        """Gives a new line the reading or the frame of its family, if that has a model."""
        pieces: list[str] = _SYMBOL.split(line.skeleton)
        model = self._models.get("\n".join(pieces[::2]))
        if model is None:
            return
        symbols = pieces[1::2]
        for place, symbol in model.fixed.items():
            if symbols[place] != symbol:
                return
        names = [each[1:-1] if each[0] == '"' else each for each in symbols]
        values: list[Attribute] = []
        for first, length in model.runs:
            path = names[first : first + length]
            values.append(SymbolRefAttr.get(*path) if path else StringAttr.get(names[first]))
        line.reading, line.frame = model.reading, model.frame
        line.shape = model.family.member(values)
