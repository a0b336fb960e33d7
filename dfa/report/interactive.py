"""What a REPL and a notebook show of a result: the start of its text, however large it is."""

from __future__ import annotations

from html import escape
from typing import Any, Final

from dfa.errors import StaleResultError
from dfa.ir.nodes import nesting
from dfa.limits import BulkWork
from dfa.report.report import Report
from dfa.report.text import commented
from dfa.solver import Facts

_MOST_LINES: Final = 100
_MOST_COLUMNS: Final = 240


def text_view(facts: Facts[Any]) -> str:
    """Returns what a REPL shows for a result: the first lines of the IR, with facts."""
    blocks = [graph.nodes[0].block for graph in facts.graphs if graph.nodes]
    if not blocks:
        return "<no facts: there is no code>"
    try:
        title = type(facts.analysis_at(blocks[0])).__name__
    except StaleResultError as error:
        return f"<stale facts: {error.message}>"
    with BulkWork(nesting(facts.root)):
        report = Report({title: facts})
        lines = commented(report, report.shown_lines[:_MOST_LINES])
    lines = [line if len(line) <= _MOST_COLUMNS else line[:_MOST_COLUMNS] + "..." for line in lines]
    if (rest := len(report.shown_lines) - _MOST_LINES) > 0:
        lines.append(f"// ... and {rest} more lines; dfa.report.to_comments gives them all")
    return "\n".join(lines)


def notebook_view(facts: Facts[Any]) -> str:
    """Returns `text_view` as HTML with coloured facts, using no script or style sheet."""
    lines = []
    for line in text_view(facts).split("\n"):
        code, mark, comment = line.partition("  // ")
        if comment.startswith("unreachable"):
            lines.append(f'<span style="opacity:.5">{escape(line)}</span>')
        elif mark:
            lines.append(f'{escape(code)}<b style="color:#1a8f6e">{escape(mark + comment)}</b>')
        else:
            lines.append(escape(line))
    return "<pre>" + "\n".join(lines) + "</pre>"
