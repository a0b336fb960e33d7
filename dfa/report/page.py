"""One HTML page that needs nothing else. It holds data, which its script draws."""

from __future__ import annotations

import json
import re
from importlib.resources import files
from typing import Final

from dfa.analyses.dependences import Dependences
from dfa.graph import Node
from dfa.interfaces import behavior
from dfa.ir import Operation, Value
from dfa.ir.diagnostics import Diagnostic
from dfa.ir.nodes import nesting
from dfa.ir.symbols import symbol_name
from dfa.limits import BulkWork
from dfa.report.causes import NO_ENTRY, Causes
from dfa.report.greyed import greyed_lines
from dfa.report.notes import Notes, one_line, values_of
from dfa.report.outline import title_of
from dfa.report.own_steps import OwnSteps
from dfa.report.remarks import remarks, unreachable_lines
from dfa.report.report import Report
from dfa.report.text import callers_of
from dfa.report.why import origin
from dfa.solver import DenseFacts, SparseFacts

_SCRIPTS: Final = ("data", "address", "listing", "header", "marks", "panel", "sidebar", "input")
_ESCAPES: Final = re.compile(r"\\\\|(?:\\[89A-F][0-9A-F])+")


def to_html(*reports: Report) -> str:
    """Returns the explorer as one self-contained page, with a section for each report."""
    parts: list[dict[str, object]] = []
    for report in reports:
        with BulkWork(nesting(report.root)):
            parts.append(_Part(report).data())
    data = json.dumps(parts, separators=(",", ":"))
    script = "\n".join(['"use strict";', *[_asset(f"{name}.js") for name in _SCRIPTS]])
    page = _asset("page.html").replace("/*STYLE*/", _asset("page.css"))
    # Without a `<`, no text can end the element that holds the data.
    return page.replace("/*SCRIPT*/", script).replace("/*DATA*/", data.replace("<", "\\u003c"))


def _asset(name: str) -> str:
    return files("dfa.report").joinpath("assets", name).read_text("utf-8")


def _letters(escapes: re.Match[str]) -> str:
    """MLIR prints each byte outside ASCII as an escape. Those that spell no text are kept."""
    try:
        text = bytes.fromhex(escapes[0].replace("\\", "")).decode()
    except UnicodeDecodeError:
        return escapes[0]
    return text if text and text.isprintable() else escapes[0]


class _Part:
    """A report's data. Texts are numbers in `strings`, and the top of data.js lists the fields."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._outline = report.outline
        self._strings: dict[str, int] = {}
        self._values: dict[Value, int] = {}
        self._mentions: dict[int, list[int]] = {}
        self._shown = set(report.shown_lines)
        self._elsewhere: dict[int, int] = {}

    def _string(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def data(self) -> dict[str, object]:
        report, outline = self._report, self._outline
        for notes in report.notes.values():
            self._add_values(notes[0])
        analyses = [self._analysis(title) for title in report.results]
        findings = [each for each in report.findings if outline.line_of(each.op) in self._shown]
        paths = [self._finding(each) for each in findings]
        position, greyed = report.root.position, greyed_lines(report)
        wanted = {*self._shown, *self._mentions, *self._elsewhere}
        aliases = outline.aliases_for([outline.lines[line] for line in wanted])
        return {
            "file": one_line(position.source.name) if position else "",
            "functions": self._functions(),
            "lines": [
                self._line(line, greyed.get(line, 0)) if line in wanted else 0
                for line in range(len(outline.lines))
            ],
            "values": [[self._string(outline.name(v)), outline.line_of(v)] for v in self._values],
            "aliases": [[each.partition(" ")[0], self._string(each)] for each in aliases],
            "findings": paths,
            "elsewhere": self._elsewhere,
            "asked": [self._values[value] for value in report.questions],
            "analyses": analyses,
            "strings": [
                one_line(_ESCAPES.sub(_letters, text) if "\\" in text else text)
                for text in self._strings
            ],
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
        if line not in self._shown:
            while symbol_name(op) is None and op.parent_op is not None:
                op = op.parent_op
            self._elsewhere[line] = self._string(title_of(op))
        return line

    def _line(self, line: int, greyed: int) -> list[int]:
        owner, text = self._outline.owners.get(line), self._outline.lines[line]
        position = owner.position if isinstance(owner, Operation) else None
        place = (position.line, position.column) if position else (0, 0)
        return [self._string(text), *place, greyed, *self._mentions.get(line, [])]

    def _functions(self) -> list[tuple[str, bool, list[list[int]]]]:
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
        return [
            (one_line(title_of(scope)), behavior(scope).function is not None, own)
            for scope, own in runs.items()
        ]

    def _finding(self, finding: Diagnostic) -> dict[str, object]:
        path = [
            [self._string(each.message), self._cite(each.op), one_line(origin(each.op) or "")]
            for each in [finding, *finding.notes]
        ]
        return {"severity": finding.severity, "check": one_line(finding.check), "path": path}

    def _analysis(self, title: str) -> dict[str, object]:
        report, outline = self._report, self._outline
        causes = Causes(self._string, self._cite)
        said: list[int] = []
        contexts: list[list[object]] = []
        for notes in [each for own in report.notes.values() for each in own if each.title == title]:
            said += self._remarks(notes, causes, 0)
            views = notes.contexts()
            never = unreachable_lines([notes], outline) if len(views) > 1 else set()
            for view in views if len(views) > 1 else []:
                assert view.facts.context is not None
                calls = [self._cite(op) for op in view.facts.context.callers]
                lines = sorted(unreachable_lines([view], outline) - never)
                top = outline.starts[notes.graph.scope]
                contexts.append([top, self._string(callers_of(view)), calls, lines])
                said += self._remarks(view, causes, len(contexts))
                for line in lines:
                    said += [line, self._string("unreachable"), NO_ENTRY, 0, len(contexts)]
        for value in report.questions:
            self._answer(title, value, causes)
        return {
            "title": one_line(title),
            "remarks": said,
            "contexts": contexts,
            "entryOf": [causes.of_value.get(value, NO_ENTRY) for value in self._values],
            "entries": causes.entries,
        }

    def _remarks(self, notes: Notes, causes: Causes, context: int) -> list[int]:
        found = list(remarks(notes, self._outline, len(self._outline.lines)))
        said: list[int] = []
        for each, entry in zip(found, causes.add(notes, found), strict=True):
            line, above = each.line, each.above
            if above and isinstance(notes.analysis, Dependences):
                # On the first line of its body, a loop's verdict would seem to be an inner loop's.
                assert isinstance(each.subject, tuple) and isinstance(each.subject[0], Node)
                line, above = self._outline.line_of(each.subject[0].block), False
            said += [line, self._string(each.text), entry, int(above), context]
        return said

    def _answer(self, title: str, value: Value, causes: Causes) -> None:
        """What was asked is answered in full, and with contexts, along matching calls."""
        facts = self._report.results[title]
        assert isinstance(facts, (SparseFacts, DenseFacts))
        notes = self._report.notes_on(title, facts.graph_of(value.block))
        if (OwnSteps(notes).exist or notes.contexts()) and (steps := facts.why(value)):
            causes.of_value[value] = causes.add_steps(notes, steps)
