"""The IR with facts as comments, and explanations as lines that an editor can follow."""

from __future__ import annotations

from functools import partial
from itertools import takewhile
from typing import Final

from dfa.ir import Operation
from dfa.report.notes import Notes, one_line
from dfa.report.outline import Outline, indent_of, title_of
from dfa.report.remarks import remarks, unreachable_lines
from dfa.report.report import Report
from dfa.report.why import Answer, answers, origin

_DEEPEST_INDENT: Final = 24
"""Deeper steps are numbered instead, so that a long chain's text stays linear."""
_MOST_CALLERS: Final = 4
_ByLine = dict[int, list[str]]


def to_comments(report: Report) -> str:
    """Returns the MLIR text with facts as comments, or the explanations if `why` was given."""
    if report.questions:
        return "\n".join([_explanation(answer) for answer in answers(report)])
    outline = report.outline
    if report.functions == [report.root]:
        lines = commented(report, list(range(len(outline.lines))))
    else:
        plain = [outline.lines[line] for line in report.shown_lines]
        indent = indent_of(plain[0])
        lines = outline.aliases_for(plain)
        lines += [line.removeprefix(indent) for line in commented(report, report.shown_lines)]
    return "\n".join(lines) + "\n"


def commented(report: Report, wanted: list[int]) -> list[str]:
    """Some lines, given in order, with their comments."""
    outline, stop = report.outline, wanted[-1] + 1
    above: _ByLine = {}
    beside: _ByLine = {}
    scopes = list(takewhile(lambda scope: outline.starts[scope] < stop, report.notes))
    for own_above, own_beside in report.for_scopes(partial(_of_scope, report, stop), scopes):
        for total, own in ((above, own_above), (beside, own_beside)):
            for line, texts in own.items():
                total.setdefault(line, []).extend(texts)
    lines = []
    for line in wanted:
        text, before = outline.lines[line], above.get(line, [])
        if line in beside and line not in outline.broken:
            text += "  // " + "; ".join(beside[line])
        elif line in beside:
            before = [*before, "below, " + "; ".join(beside[line])]
        lines += [f"{indent_of(text)}// {comment}" for comment in before]
        lines.append(text)
    return lines


def _of_scope(report: Report, stop: int, scope: Operation) -> tuple[_ByLine, _ByLine]:
    """The comments above and beside the lines of one scope, up to the line `stop`."""
    outline, each = report.outline, report.notes[scope]
    above: _ByLine = {}
    beside: _ByLine = {}
    never = unreachable_lines(each, outline)
    for line in never:
        beside.setdefault(line, []).append("unreachable")
    for notes in each:
        overall = _comments(notes, outline, stop, above)
        for line, text in overall.items():
            beside.setdefault(line, []).append(f"{one_line(notes.title)}: {text}")
        contexts = notes.contexts()
        for own in contexts if len(contexts) > 1 else []:
            title = one_line(own.title)
            above.setdefault(outline.starts[scope], []).append(f"{title}: {callers_of(own)}")
            texts = _comments(own, outline, stop, above)
            texts |= dict.fromkeys(unreachable_lines([own], outline) - never, "unreachable")
            for line, text in texts.items():
                if own.is_dense or text != overall.get(line):
                    beside.setdefault(line, []).append(f"{title}: {text}")
    return above, beside


def _comments(notes: Notes, outline: Outline, stop: int, above: _ByLine) -> dict[int, str]:
    """What stands beside each line. What stands above one is added to `above`."""
    texts: _ByLine = {}
    for remark in remarks(notes, outline, stop):
        if remark.above:
            above.setdefault(remark.line, []).append(f"{one_line(notes.title)}: {remark.text}")
        else:
            texts.setdefault(remark.line, []).append(remark.text)
    return {line: ", ".join(parts) for line, parts in texts.items()}


def callers_of(notes: Notes) -> str:
    context = notes.facts.context
    assert context is not None
    calls = context.callers
    places = [
        f"{at.line}:{at.column}" if (at := op.position) else op.name for op in calls[:_MOST_CALLERS]
    ]
    places = ["outside"] * context.is_open + places
    more = f" and {len(calls) - _MOST_CALLERS} more" * (len(calls) > _MOST_CALLERS)
    return "merged, " * context.merged + f"called from {', '.join(places)}{more}"


def _explanation(answer: Answer) -> str:
    notes = answer.notes
    lines = [f"{notes.title}: {notes.name(answer.value)} in {title_of(notes.graph.scope)}"]
    for step in answer.steps:
        indent = "  " * min(step.depth, _DEEPEST_INDENT)
        indent += f"({step.depth}) " if step.depth > _DEEPEST_INDENT else ""
        subject = "" if step.value is None else f"{notes.name(step.value)} = "
        source = origin(step.op)
        fact = notes.show(step.fact, step.value)
        lines.append(
            f"{step.op.position or '?'}: {indent}{subject}{fact}: {step.reason}"
            + (f" (from {source})" if source else "")
        )
    return "".join([one_line(line) + "\n" for line in lines])
