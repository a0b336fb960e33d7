"""Pointing a module that another program has printed back at the input that it came from.

MLIR gives an op its place in the text as its location, unless the text spells one out. Those places
become our positions, and lead to the names that the values had.
"""

from __future__ import annotations

import re
from itertools import accumulate
from typing import Final

from dfa.errors import Source
from dfa.ir import Module, Operation, Value
from dfa.ir.attributes import LocationAttr
from dfa.ir.places import first_place
from dfa.ir.terms import Alias, encode, unquote
from dfa.text.scanner import STRING, SUFFIX

_PLACE: Final = re.compile(rf"({STRING}):(\d+)(?::(\d+))?")
_NAME: Final = re.compile(rf"(%{SUFFIX})(?:\s*:\s*(\d{{1,9}})\b)?")
_RESULTS: Final = re.compile(rf"{_NAME.pattern}(?:\s*,\s*{_NAME.pattern})*+(?P<equals>\s*=\s*)?")
_OPENING: Final = re.compile(rf"{STRING}|//[^\n]*|(?<![\w$.%@^#!-])(loc)\s*\(")
_BRACKET: Final = re.compile(rf"{STRING}|//[^\n]*|[()]")
_COLUMNS: Final = 1 << 24


def without_locations(text: str) -> str:
    """The text with blanks over the locations of its ops and arguments."""
    pieces: list[str] = []
    done, at = 0, 0 if re.search(r"\bloc\s*\(", text) else len(text)
    while match := _OPENING.search(text, at):
        at, before = match.end(), match.start() - 1
        if match[1] is None:
            continue
        depth = 1
        while depth and (bracket := _BRACKET.search(text, at)):
            at, depth = bracket.end(), depth + (bracket[0] == "(") - (bracket[0] == ")")
        while before > 0 and text[before].isspace():
            before -= 1
        # After one of these, a location is the value of an alias or an attribute.
        if text[before] not in "=,[<(:":
            pieces += text[done : match.start()], re.sub(".", " ", text[match.start() : at])
            done = at
    return "".join([*pieces, text[done:]])


class Lines:
    """Turns the lines and columns of LLVM's tools, which count bytes, into offsets in a text."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def offset(self, line: int, column: int | None) -> int:
        index = max(min(line, len(self._lines)), 1) - 1
        text, before = self._lines[index], max((column or 1) - 1, 0)
        if not text.isascii():
            start = encode(text[:before])[:before]
            before = len(start.decode("utf-8", "surrogateescape"))
        return self._starts[index] + min(before, len(text))


class _NamedFile(Source):
    """A file that is known only from locations. An offset in it encodes a line and a column."""

    def line_and_column(self, offset: int) -> tuple[int, int]:
        return divmod(offset, _COLUMNS)


def _holders(module: Module) -> list[Operation | Value]:
    """All that can have a location."""
    holders: list[Operation | Value] = []
    for op in module.walk():
        holders.append(op)
        for region in op.regions:
            for block in region.blocks:
                holders += block.arguments
    return holders


def _is_only_in(file: str | None, part: object) -> bool:
    """Whether a location says nothing but places in this file."""
    if isinstance(part, Alias):
        return _is_only_in(file, part.target)
    if isinstance(part, LocationAttr):
        return all(_is_only_in(file, each) for each in part.parts)
    if not isinstance(part, str):
        return False
    return '"' not in _PLACE.sub(lambda match: '"' * (unquote(match[1]) != file), part)


def _drop_spare_locations(module: Module) -> None:
    """MLIR defines an alias for an argument's location, and then spells the location out."""
    spare = module.spare_aliases
    module.spare_aliases = [each for each in spare if not isinstance(each.target, LocationAttr)]


def _drop_if_all_unknown(holders: list[Operation | Value]) -> None:
    if all(_is_only_in(None, holder.location) for holder in holders):
        for holder in holders:
            holder.location = None


def follow_locations(module: Module, name: str) -> None:
    """For input that has no text. An op's position is the first place in its own location."""
    files: dict[str, Source] = {}
    for op in module.walk():
        op.source, op.offset = None, 0
        if place := first_place(op.location):
            op.source = files.setdefault(place.file, _NamedFile(place.file, ""))
            op.offset = place.line * _COLUMNS + min(place.column or 0, _COLUMNS - 1)
    _drop_if_all_unknown(_holders(module))
    module.source = module.source or _NamedFile(name, "")
    _drop_spare_locations(module)


def restore(module: Module, source: Source, twin: Module, twins_text: str) -> None:
    """Gives a module the positions and names of `source`, and only the locations that it spells.

    `twin` was made in the same way from `twins_text`, which is the source without its locations.
    """
    _drop_spare_locations(module)
    holders = _holders(module)
    twins = holders if twin is module else _holders(twin)
    if twin is not module and list(map(_kind, holders)) != list(map(_kind, twins)):
        twins, twins_text = holders, source.text
    top = first_place(twin.location)
    if top is None:
        # The tool gave no places, so positions stay those in its output.
        _drop_if_all_unknown(holders)
        return
    lines = Lines(twins_text)
    results = {each.end(): each[0] for each in _RESULTS.finditer(twins_text) if each["equals"]}
    for holder, other in zip(holders, twins, strict=True):
        place = first_place(other.location)
        same = other is holder or first_place(holder.location) == place
        if same and _is_only_in(top.file, holder.location):
            holder.location = None
        inside = place is not None and place.file == top.file
        offset = lines.offset(place.line, place.column) if place and inside else 0
        if isinstance(holder, Operation):
            holder.source, holder.offset = source if inside else None, offset
            _name_results(holder, results.pop(offset, ""))
        else:
            match = _NAME.match(twins_text, offset) if offset else None
            holder.name = match[1] if match else ""


def _kind(holder: Operation | Value) -> str:
    return holder.name if isinstance(holder, Operation) else ""


def _name_results(op: Operation, spelled: str) -> None:
    """A value that the text does not name gets a free name when it is printed."""
    groups = [(name, int(count or 1)) for name, count in _NAME.findall(spelled)]
    names = [""] * len(op.results)
    if sum(count for _, count in groups) == len(names):
        names = [f"{name}#{at}" if n > 1 else name for name, n in groups for at in range(n)]
    for result, name in zip(op.results, names, strict=True):
        result.name = name
