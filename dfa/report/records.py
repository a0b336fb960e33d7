"""Results as JSON. docs/viewing.md gives the shape, and `VERSION` rises if a field changes."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from itertools import chain
from typing import Final

from dfa.graph import Node
from dfa.ir import Operation, Value
from dfa.ir.symbols import symbol_name
from dfa.report.notes import Notes
from dfa.report.report import Report
from dfa.report.why import Answer, answers, origin

VERSION: Final = 1
_COMPACT: Final = (",", ":")
_LARGEST_WHOLE_SET: Final = 256
"""Written whole at every point, larger sets would make the text quadratic."""
Record = dict[str, object]


def to_json(report: Report) -> str:
    """Returns the report as one JSON object on one line. docs/viewing.md describes its fields."""

    def written(scope: Operation) -> list[tuple[str, str]]:
        return [(notes.title, _text(_function(notes, report))) for notes in report.notes[scope]]

    functions: dict[str, list[str]] = {title: [] for title in report.results}
    for title, text in chain(*report.for_scopes(written, list(report.notes))):
        functions[title].append(text)
    position = report.root.position
    document = {
        "version": _text(VERSION),
        "file": _text(position and position.source.name),
        "analyses": _object({title: f"[{','.join(texts)}]" for title, texts in functions.items()}),
    }
    if report.questions:
        document["why"] = _text([_answer(answer) for answer in answers(report)])
    return _object(document) + "\n"


def _text(item: object) -> str:
    try:
        return json.dumps(item, separators=_COMPACT, allow_nan=False)
    except (TypeError, ValueError):
        return json.dumps(_plain(item), separators=_COMPACT)


def _object(members: dict[str, str]) -> str:
    """The members' values are JSON already."""
    return "{" + ",".join([f"{_text(name)}:{text}" for name, text in members.items()]) + "}"


def _function(notes: Notes, report: Report) -> Record:
    scope = notes.graph.scope
    record: Record = {"name": symbol_name(scope), **_place(scope), **_facts(notes, report)}
    if contexts := notes.contexts():
        record["contexts"] = [_context(each) | _facts(each, report) for each in contexts]
    return record


def _context(notes: Notes) -> Record:
    context = notes.facts.context
    assert context is not None
    callers = [_place(op) for op in context.callers]
    return {"callers": callers, "open": context.is_open, "merged": context.merged}


def _facts(notes: Notes, report: Report) -> Record:
    line_of = report.outline.line_of
    nodes = sorted(notes.graph.nodes, key=lambda node: line_of(node.first or node.block))
    record: Record = {}
    if notes.is_dense:
        record["points"] = _points(notes, nodes)
    else:
        record["values"] = [
            {"value": notes.name(value), **_place(_definer(value))}
            | {"fact": notes.to_json(fact, value)}
            for node in nodes
            for value, fact in notes.values(node)
        ]
        record["uses"] = [
            {"value": notes.name(op.operands[at]), "operand": at, **_place(op)}
            | {"fact": notes.to_json(fact, op.operands[at])}
            for node in nodes
            for op, at, fact in notes.uses(node)
        ]
    record["unreachable"] = [_place(op) for node in nodes for op in notes.unreachable(node)]
    return record


def _points(notes: Notes, nodes: list[Node]) -> list[Record]:
    points: list[Record] = []
    old: object = None
    for node in nodes:
        for op, fact in notes.states(node):
            if node.first is None or (op is not None and op.regions and not op.is_isolated):
                continue
            point = {"side": "before" if op is None else "after", **_place(op or node.first)}
            parts = notes.difference(old, fact, _LARGEST_WHOLE_SET) if points else None
            if parts is None:
                point["fact"] = notes.to_json(fact)
            else:
                point["gained"], point["lost"] = map(notes.to_json, parts)
            points.append(point)
            old = fact
    return points


def _definer(value: Value) -> Operation:
    op = value.op if value.owner is None else value.owner.parent_op
    assert op is not None
    return op


def _place(op: Operation) -> Record:
    at = op.position
    return {"op": op.name, "line": at and at.line, "column": at and at.column}


def _answer(answer: Answer) -> Record:
    notes = answer.notes
    return {
        "analysis": notes.title,
        "function": symbol_name(notes.graph.scope),
        "value": notes.name(answer.value),
        "steps": [
            {"depth": step.depth, "value": step.value and notes.name(step.value), **_place(step.op)}
            | {"origin": origin(step.op), "fact": notes.to_json(step.fact, step.value)}
            | {"reason": step.reason}
            for step in answer.steps
        ],
    }


def _plain(item: object) -> object:
    """Whatever a user's `to_json` returns, as something that strict JSON can hold."""
    if item is None or isinstance(item, (str, int)):
        return item
    if isinstance(item, (list, tuple)):
        return list(map(_plain, item))
    if isinstance(item, Mapping):
        return {str(key): _plain(each) for key, each in item.items()}
    if isinstance(item, (set, frozenset)):
        return sorted(map(_plain, item), key=str)
    return item if isinstance(item, float) and math.isfinite(item) else str(item)
