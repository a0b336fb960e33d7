"""One HTML page that needs nothing else. It holds data, and page.js draws a function at a time."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import Final

from dfa.analyses.constants import Constants
from dfa.analyses.liveness import Liveness
from dfa.interfaces import behavior
from dfa.ir import Operation, Value
from dfa.ir.symbols import symbol_name
from dfa.report.causes import Causes
from dfa.report.notes import Notes, one_line, values_of
from dfa.report.outline import title_of
from dfa.report.remarks import remarks, unreachable_lines
from dfa.report.report import Report
from dfa.solver import AnalysisCache

_DEAD: Final = 1
_UNREACHABLE: Final = 2


def to_html(*reports: Report) -> str:
    """Several reports make several parts of the list of functions."""
    data = json.dumps([_Part(report).data() for report in reports], separators=(",", ":"))
    assets = files("dfa.report")
    page, style, script = [
        assets.joinpath("page." + kind).read_text("utf-8") for kind in ("html", "css", "js")
    ]
    page = page.replace("/*STYLE*/", style).replace("/*SCRIPT*/", script)
    # Without a `<`, no text can end the element that holds the data.
    return page.replace("/*DATA*/", data.replace("<", "\\u003c"))


class _Part:
    """A report's data. Texts are numbers in `strings`, and the top of page.js lists the fields."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._outline = report.outline
        self._strings: dict[str, int] = {}
        self._values: dict[Value, int] = {}
        self._mentions: dict[int, list[int]] = {}

    def _string(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def data(self) -> dict[str, object]:
        report, outline = self._report, self._outline
        for notes in report.notes.values():
            self._add_values(notes[0])
        analyses = [self._analysis(title) for title in report.results]
        position, greyed = report.root.position, self._greyed()
        wanted = {*report.shown_lines, *self._mentions}
        return {
            "file": one_line(position.source.name) if position else "",
            "functions": self._functions(),
            "lines": [
                self._line(line, greyed.get(line, 0)) if line in wanted else 0
                for line in range(len(outline.lines))
            ],
            "values": [[self._string(outline.name(v)), outline.line_of(v)] for v in self._values],
            "analyses": analyses,
            "asked": [self._values[value] for value in report.questions],
            "strings": list(self._strings),
        }

    def _add_values(self, notes: Notes) -> None:
        for node in notes.graph.nodes:
            for value in values_of(node):
                self._mention(self._outline.line_of(value), [value])
            for op in node.ops:
                if op in self._outline.starts:
                    self._mention(self._outline.starts[op], op.operands)

    def _mention(self, line: int, values: list[Value]) -> None:
        known = self._values
        self._mentions.setdefault(line, []).extend(
            [known.setdefault(v, len(known)) for v in values]
        )

    def _cite(self, op: Operation) -> int:
        """An op's line, which is kept even if its function is not shown."""
        line = self._outline.line_of(op)
        self._mentions.setdefault(line, [])
        return line

    def _line(self, line: int, greyed: int) -> list[int]:
        owner, text = self._outline.owners.get(line), self._outline.lines[line]
        position = owner.position if isinstance(owner, Operation) else None
        source = position.line if position else 0
        return [self._string(one_line(text)), source, greyed, *self._mentions.get(line, [])]

    def _functions(self) -> list[tuple[str, list[list[int]]]]:
        """Each line goes to the innermost named scope that has it."""
        report, outline = self._report, self._outline
        named = [scope for scope in report.notes if symbol_name(scope) is not None]
        scopes = sorted({*report.functions, *named}, key=outline.line_of)
        homes = {line: scope for scope in scopes for line in outline.span(scope)}
        runs: dict[Operation, list[list[int]]] = {scope: [] for scope in scopes}
        for line in report.shown_lines:
            own = runs[homes[line]]
            if own and own[-1][1] == line:
                own[-1][1] += 1
            else:
                own.append([line, line + 1])
        return [(one_line(title_of(scope)), own) for scope, own in runs.items()]

    def _analysis(self, title: str) -> dict[str, object]:
        causes, said = Causes(self._string, self._cite), []
        own = [
            each for notes in self._report.notes.values() for each in notes if each.title == title
        ]
        for notes in own:
            for each in remarks(notes, self._outline, len(self._outline.lines)):
                entry = causes.number_of(each, notes)
                said += [each.line, self._string(each.text), entry, int(each.above)]
            causes.add(notes)
        sparse = own and not own[0].is_dense
        return {
            "title": one_line(title),
            "remarks": said,
            "entryOf": [causes.number(value) for value in self._values] if sparse else None,
            "entries": causes.entries,
        }

    def _greyed(self) -> dict[int, int]:
        """Whichever analyses were asked for, the page knows what is dead or never runs."""
        cache, outline, greyed = AnalysisCache(), self._outline, {}
        for scope, notes in self._report.notes.items():
            live, graph = cache.local(Liveness, scope), cache.graph(scope)
            for op in [op for node in graph.nodes for op in node.ops if op.results]:
                if not any(live[result] for result in op.results) and behavior(op).removable:
                    greyed[outline.line_of(op)] = 0 if op.regions else _DEAD
            constants = Notes("", cache.local(Constants, scope), graph, outline.name)
            greyed.update(
                dict.fromkeys(unreachable_lines([*notes, constants], outline), _UNREACHABLE)
            )
        return greyed
