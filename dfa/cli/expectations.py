"""`--verify-diagnostics`: comments such as `// expected-error @+1 {{text}}`, and their check."""

from __future__ import annotations

import re
from typing import Final

from attrs import frozen

from dfa.errors import DfaError, Position, Source

_COMMENT: Final = re.compile(
    r"expected-(?P<kind>error|warning|remark|note)(?P<regex>-re)?\s*"
    r"(?:@\s*(?P<place>[+-]\d{1,9}|above|below|unknown))?\s*\{\{(?P<text>.*)\}\}"
)


@frozen
class _Expectation:
    kind: str
    text: str
    pattern: re.Pattern[str]
    written_at: Position


class Expectations:
    """The diagnostics that one case announces. Tell it of those that arise with `meet`."""

    def __init__(self, source: Source, only_expected: bool = False) -> None:
        self._name = source.name
        self._only_expected = only_expected
        self._problems: list[DfaError] = []
        self._by_line: dict[int | None, list[_Expectation]] = {}
        self._unmet: dict[_Expectation, None] = {}
        self._read(source)

    def _read(self, source: Source) -> None:
        """`@above` and `@below` mean the nearest line that is not itself an expectation."""
        above, offset = source.first_line - 1, 0
        below: list[_Expectation] = []
        for line, text in enumerate(source.text.split("\n"), source.first_line):
            match = _COMMENT.search(text)
            if match is None:
                above = line
                self._by_line.setdefault(line, []).extend(below)
                below.clear()
            elif expected := self._expectation(match, Position(source, offset + match.start())):
                place = match["place"]
                if place == "below":
                    below.append(expected)
                else:
                    named = {"above": above, "unknown": None, None: line}
                    target = named[place] if place in named else line + int(place)
                    self._by_line.setdefault(target, []).append(expected)
            offset += len(text) + 1

    def _expectation(self, match: re.Match[str], position: Position) -> _Expectation | None:
        text = match["text"]
        pieces = re.split(r"\{\{(.*?\}*)\}\}", text) if match["regex"] else [text]
        spelled = [f"(?:{each})" if at % 2 else re.escape(each) for at, each in enumerate(pieces)]
        try:
            expected = _Expectation(match["kind"], text, re.compile("".join(spelled)), position)
        except re.error as error:
            self._problems.append(DfaError(f"invalid regular expression: {error.msg}", position))
            return None
        self._unmet[expected] = None
        return expected

    def meet(
        self, kind: str, message: str, position: Position | None, optional: bool = False
    ) -> None:
        line = position.line if position and position.source.name == self._name else None
        fitting = [
            expected
            for expected in self._by_line.get(line, [])
            if expected.kind == kind and expected.pattern.search(message)
        ]
        for expected in fitting:
            if expected in self._unmet:
                del self._unmet[expected]
                break
        if not fitting and not self._only_expected and not optional:
            self._problems.append(DfaError(f"unexpected {kind}: {message}", position))

    def problems(self) -> list[DfaError]:
        """What arose unannounced, and what was announced and did not arise."""
        return self._problems + [
            DfaError(f'expected {each.kind} "{each.text}" was not produced', each.written_at)
            for each in self._unmet
        ]
