"""A cache of what the reader made of each line, keyed by the line with its names cut out.

The lines of a large program differ mostly in their `%value`, `^block` and `#loc` names. The reader
parses each distinct remainder once, and this module repeats the result with other names. It never
parses: a line that it has not seen, or has any doubt about, goes back to the reader.
"""

from __future__ import annotations

import re
from typing import Final

from dfa.ir.nodes import NO_BLOCKS, NO_REGIONS, NO_VALUES, Block, Operation, Region, Value
from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute
from dfa.text.draft import Argument, Parsed
from dfa.text.families import Families
from dfa.text.readings import CUT, Head, Line, Reading, RegionReading, Wrapped
from dfa.text.scanner import SUFFIX, Scanner
from dfa.text.scopes import Name, Scopes

_NAME: Final = re.compile(r"(%[A-Za-z0-9$._^#\r-]*)")
"""It is twice as fast to search for one character as for several, so blocks get a `%` in front
and locations a `%\\r`. It is twice as fast again to take what may be a name, and check it later."""
_DEFINABLE: Final = re.compile(rf"%\^?{SUFFIX}")
_WINDOW: Final = 1 << 15
"""The text is cut up this much at a time, so that the pieces stay in the processor's cache."""
_LONGEST: Final = 1 << 12
"""Of a longer line that ends a window, only the start is looked at. Such lines hold weights."""
_REST: Final = "\0\0"
"""Stands for the rest of such a line, which is never remembered."""


def _is_plain_alias(name: str) -> bool:
    return name.startswith("%\r#") and name[3:].isidentifier()


class LineCache:
    """Walks the lines in step with the reader. `block` is the one that ops are added to."""

    def __init__(self, scanner: Scanner, scopes: Scopes) -> None:
        self._names: list[str] = []
        self._skeletons: list[str] = []
        self._lines: dict[str, Line] = {}
        self._families = Families()
        self._definable: set[str] = set()
        self._scanner = scanner
        self._scopes = scopes
        self._index = 0
        self._start = 0
        self._end = -1
        self._first_name = 0
        self.limit = scanner.size
        """The text past the line that has this position will not be read next."""
        self.located: list[Operation | Value] = []
        self.location_names: list[str] = []
        """The aliases of the locations of `located`, which the file may define later."""

    def _line(self, index: int) -> Line:
        skeleton = self._skeletons[index]
        line = self._lines.get(skeleton)
        if line is None:
            line = self._lines[skeleton] = Line(skeleton)
            if "@" in skeleton:
                self._families.adopt(line)
        return line

    def _load(self, start: int) -> None:
        """Cuts up the lines from this one on."""
        text = self._scanner.source.text
        stop = max(min(start + _WINDOW, self.limit), start)
        data = text.find('"0x', start, stop)
        end = text.find("\n", stop if data < 0 else data)
        self._end = len(text) if end < 0 else end
        cut = max(text.rfind("\n", start, self._end), start) + _LONGEST
        window = text[start : self._end] if self._end <= cut else text[start:cut] + _REST
        window = window.replace("^", "%^").replace("loc(#", "loc(%\r#")
        pieces: list[str] = _NAME.split(window)
        self._names = pieces[1::2]
        self._skeletons = CUT.join(pieces[::2]).split("\n")
        self._start = start
        self._index = self._first_name = 0

    def _name(self, place: int) -> str:
        """A name of the current line, as it is in the text."""
        name = self._names[self._first_name + place]
        return name[1:] if name.startswith("%^") else name.removeprefix("%\r")

    def _can_define(self, name: str, as_block: bool) -> bool:
        if name not in self._definable:
            if _DEFINABLE.fullmatch(name) is None:
                return False
            self._definable.add(name)
        return (name[1] == "^") == as_block

    def _seek(self, position: int) -> None:
        """Moves to the line that has this position."""
        text = self._scanner.text
        start = text.rfind("\n", 0, position) + 1
        if not self._start <= position <= self._end:
            self._load(start)
            return
        passed = text.count("\n", self._start, position)
        for index in range(self._index, self._index + passed):
            self._first_name += self._skeletons[index].count(CUT)
        self._index += passed
        self._start = start

    def _starts_line(self, position: int) -> bool:
        before = position - 1
        text = self._scanner.text
        while before >= 0 and (text[before] == " " or text[before] == "\t"):
            before -= 1
        if before >= 0 and text[before] != "\n":
            return False
        self._seek(position)
        return True

    def _equalities(self, count: int) -> tuple[int, ...]:
        seen: dict[str, int] = {}
        names = self._names[self._first_name : self._first_name + count]
        return tuple([seen.setdefault(name, len(seen)) for name in names])

    def replay(self, block: Block, dialect: str) -> Block:
        """Takes in lines for as long as they are known, and returns the block that it ends in."""
        scanner = self._scanner
        if scanner.at_end or not self._starts_line(scanner.position):
            return block
        text, began = scanner.text, self._start
        line = self._line(self._index)
        while line.is_known and (self._index + 1 < len(self._skeletons) or self._slide()):
            following = self._line(self._index + 1)
            if not line.blank:
                reading = line.reading
                if line.variants is not None:
                    reading = line.variants.get(self._equalities(line.count))
                if reading is None or not following.opens:
                    break
                if (following.blank or following.label) and not self._is_followed_by_opening(line):
                    break
                shape = line.shape or reading.shape
                if shape is not None:
                    if not self._add_op(reading, shape, block, dialect):
                        break
                elif (labelled := self._add_block(reading, line)) is not None:
                    block = labelled
                else:
                    break
            self._index += 1
            self._first_name += line.count
            self._start = text.find("\n", self._start) + 1
            line = following
        if self._start != began:
            scanner.advance_to(self._start)
        return block

    def _slide(self) -> bool:
        """Starts a new window at the last line of this one. Says whether a line now follows."""
        if self._end < self.limit:
            self._load(self._start)
        return self._index + 1 < len(self._skeletons)

    def _is_followed_by_opening(self, line: Line) -> bool:
        first_name = self._first_name
        for index in range(self._index + 1, len(self._skeletons)):
            first_name += line.count
            line = self._line(index)
            if not line.blank:
                return self._names[first_name].startswith("%^") if line.label else line.opens
        return False

    def label(self) -> Block | None:
        """Takes in the label that comes next, if it fills a known line, and returns its block."""
        if not self._starts_line(self._scanner.position):
            return None
        line = self._line(self._index)
        if line.reading is None or line.reading.shape is not None:
            return None
        end = self._scanner.text.find("\n", self._start)
        block = None if end < 0 else self._add_block(line.reading, line)
        if block is not None:
            self._scanner.advance_to(end)
        return block

    def _add_block(self, reading: Reading, line: Line) -> Block | None:
        names, first, scopes = self._names, self._first_name, self._scopes
        if not self._can_define(names[first], True):
            return None
        if not reading.types:
            return scopes.define_block(self._name(0), self._start + line.indent)
        arguments = names[first + 1 : first + 1 + len(reading.types)]
        for name in arguments:
            if not self._can_define(name, False) or name in scopes.values:
                return None
        if len(set(arguments)) < len(arguments):
            return None
        block = scopes.define_block(self._name(0), self._start + line.indent)
        for value in block.add_arguments(reading.types):
            scopes.define(arguments[value.index], value, self._start + line.indent)
        return block

    def _add_op(self, reading: Reading, shape: Shape, block: Block, dialect: str) -> bool:
        names, first, scopes = self._names, self._first_name, self._scopes
        if reading.dialect is not None and reading.dialect != dialect:
            return False
        operands = NO_VALUES
        if reading.operands:
            operands = []
            values, types = scopes.values, shape.operand_types
            for place in reading.operands:
                value = values.get(names[first + place])
                if value is None or value.type is not types[len(operands)]:
                    return False
                operands.append(value)
        offset = self._start + reading.column
        for place in reading.results:
            name = names[first + place]
            if not self._can_define(name, False) or name in scopes.values:
                return False
            offset += len(name)
        if reading.location >= 0 and not _is_plain_alias(names[first + reading.location]):
            return False
        inner = None if reading.wrapped is None else self._wrapped_region(reading.wrapped)
        if inner is None and reading.wrapped is not None:
            return False
        successors = NO_BLOCKS
        if reading.successors:
            successors = []
            for place in reading.successors:
                if not self._can_define(names[first + place], True):
                    return False
                successors.append(scopes.block(self._name(place), offset))
        template = reading.template
        regions = NO_REGIONS if template is None else [template.build(self._scanner.source, offset)]
        op = Operation(shape, operands, successors, regions if inner is None else [inner])
        op.source = self._scanner.source
        op.offset = offset
        block.insert(op, None)
        if len(reading.results) == len(op.results):
            for result in op.results:
                scopes.define(names[first + reading.results[result.index]], result, offset)
        else:
            taken = 0
            for at, place in enumerate(reading.results):
                group = op.results[taken : taken + reading.counts[at]]
                scopes.define_group(names[first + place], group, offset)
                taken += len(group)
        if reading.location >= 0:
            self.located.append(op)
            self.location_names.append(self._name(reading.location))
        else:
            op.location = reading.fixed_location
        return True

    def _wrapped_region(self, wrapped: Wrapped) -> Region | None:
        names, first, types = self._names, self._first_name, wrapped.shape.operand_types
        operands: list[Value] = []
        for place in wrapped.operands:
            value = self._scopes.values.get(names[first + place])
            if value is None or value.type is not types[len(operands)]:
                return None
            operands.append(value)
        offset = self._start + wrapped.column
        for place in range(wrapped.preceding):
            offset += len(names[first + place])
        block, op = Block(), Operation(wrapped.shape, operands)
        for each in (op, Operation(wrapped.terminator, list(op.results))):
            each.source, each.offset = self._scanner.source, offset
            block.insert(each, None)
        return Region([block])

    def _wrapping(self, op: Operation, operands: list[Name], places: dict[int, int]) -> Wrapped:
        """For an op of the line that `_places` was last asked about, and its terminator."""
        assert op.next is not None
        wrapped = Wrapped(op.shape, op.next.shape, [places[name.position] for name in operands])
        before = [self._name(place) for at, place in places.items() if at < op.offset]
        wrapped.preceding = len(before)
        wrapped.column = op.offset - self._start - sum([len(name) for name in before])
        return wrapped

    def _places(self, start: int) -> dict[int, int] | None:
        """If what was read since `start` fills one line, the place of each name by its position."""
        scanner = self._scanner
        text, end = scanner.text, scanner.end
        if text.find("\n", start, end) >= 0 or text.find("\n", end, scanner.position) < 0:
            return None
        if not self._starts_line(start) or self._skeletons[self._index].endswith(_REST):
            return None
        places = {}
        position = self._start
        for place, piece in enumerate(self._skeletons[self._index].split(CUT)[:-1]):
            position += len(piece)
            if position < end:
                places[position] = place
            position += len(self._name(place))
        return places

    def head(self) -> Head | None:
        """The line that has the next token, with its names, if that line may have a frame."""
        self._seek(self._scanner.position)
        skeleton = self._skeletons[self._index]
        if not skeleton.endswith("{"):
            return None
        line = self._line(self._index)
        if line.irregular:
            return None
        names: list[Name] = []
        position = self._start
        for piece in skeleton.split(CUT)[:-1]:
            name = Name(self._name(len(names)), position + len(piece))
            position = name.position + len(name.text)
            names.append(name)
        return Head(line, names, self._start + line.indent)

    def known_head(self) -> Head | None:
        """The line that was looked at last, if it has a frame that fits its names."""
        if self._index >= len(self._skeletons) or self._scanner.position > self._end:
            return None
        line = self._line(self._index)
        frame = line.frame
        if frame is None or self._scanner.position != self._start + line.indent:
            return None
        operands = set(frame.operands)
        for place in range(line.count):
            name = self._names[self._first_name + place]
            if place in operands:
                if name not in self._scopes.values:
                    return None
            elif not self._can_define(name, False):
                return None
        return self.head()

    def sees_opening(self) -> bool:
        """Whether the next token starts a line that cannot continue an op."""
        if self._scanner.at_end or not self._starts_line(self._scanner.position):
            return False
        line = self._line(self._index)
        return self._scanner.char == "^" if line.label else line.opens

    def _locate(self, names: list[Name], places: dict[int, int]) -> list[int] | None:
        """The places of these names, if each is just what was cut out there."""
        found = []
        for name in names:
            place = places.get(name.position, -1)
            if place < 0 or self._name(place) != name.text:
                return None
            found.append(place)
        return found

    def remember_label(self, name: Name, arguments: list[Argument]) -> None:
        located = any(each.location is not None for each in arguments)
        places = None if located else self._places(name.position)
        names = [name] + [each.name for each in arguments]
        if places is not None and self._locate(names, places) == list(range(len(places))):
            reading = self._line(self._index).reading = Reading(None)
            reading.types = [each.type for each in arguments]

    def remember_op(
        self,
        op: Operation,
        parsed: Parsed,
        results: list[tuple[Name, int]],
        location: Attribute | Name | None,
        start: int,
        dialect: str | None,
    ) -> None:
        """Caches the op's line, if each name that was cut out of it played a known part."""
        places = self._places(start)
        if places is None:
            return
        defined = [name for name, _ in results]
        aliases = [location] if isinstance(location, Name) else []
        names = defined + parsed.operands + parsed.successors + aliases + (parsed.merged or [])
        found = self._locate(names + (parsed.wrapped or []), places)
        if found is None or len(set(found)) != len(places):
            return
        line, reading = self._line(self._index), Reading(op.shape)
        reading.results = [places[name.position] for name in defined]
        reading.counts = [count for _, count in results]
        reading.operands = [places[name.position] for name in parsed.operands]
        reading.successors = [places[name.position] for name in parsed.successors]
        reading.location = places[aliases[0].position] if aliases else -1
        reading.fixed_location = op.location
        reading.dialect = dialect
        reading.template = parsed.template
        if parsed.wrapped is not None:
            reading.wrapped = self._wrapping(op.regions[0].entry.ops[0], parsed.wrapped, places)
        reading.column = line.indent + op.offset - start - sum([len(name.text) for name in defined])
        line.shape = None
        if parsed.merged is None:
            line.reading = reading
            self._remember_family(line, parsed, start)
        else:
            line.variants = line.variants or {}
            line.variants[self._equalities(line.count)] = reading

    def remember_frame(
        self, parsed: Parsed, head: Head, results: list[tuple[Name, int]], start: int, offset: int
    ) -> None:
        """Caches the text around the op's sealed region, which has just been read."""
        line, defined = head.line, [name for name, _ in results]
        if line.frame is not None or line.irregular or start != head.start:
            return
        places = head.places(defined + parsed.operands + [each.name for each in parsed.arguments])
        if places is None or parsed.merged is not None:
            return
        column = offset - start - sum([len(name.text) for name in defined])
        tail = self._scanner.text[head.end : self._scanner.end]
        frame = RegionReading(parsed.shape, [count for _, count in results], column, tail)
        frame.keyword, frame.takes_empty = head.keyword, not parsed.regions[0].blocks
        first = len(defined) + len(parsed.operands)
        frame.operands = places[len(defined) : first]
        for at, each in enumerate(parsed.arguments):
            location = each.location
            if isinstance(location, Name):
                return
            frame.arguments.append((places[first + at], each.type, location))
        line.frame, line.shape = frame, None
        self._remember_family(line, parsed, start)

    def _remember_family(self, line: Line, parsed: Parsed, start: int) -> None:
        if parsed.symbols:
            text = self._scanner.text
            places = {name: text.count("@", start, at) for name, at in parsed.symbols.items()}
            self._families.learn(line, parsed.shape, places)
