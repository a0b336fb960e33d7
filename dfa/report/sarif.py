"""Findings in SARIF 2.1.0, the format that code-scanning services read."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

from dfa.errors import DfaError, Position
from dfa.ir import Diagnostic
from dfa.ir.places import Place

_SCHEMA: Final = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
Record = dict[str, Any]


def to_sarif(
    findings: Sequence[Diagnostic],
    checks: Mapping[str, str] | None = None,
    failures: Sequence[DfaError] = (),
) -> str:
    """Returns findings as a SARIF 2.1.0 log.

    `checks` maps the name of each check that ran to its description. `failures` are the errors that
    kept an input from being checked.
    """
    from importlib.metadata import version

    rules = {each.check or "dfa": each.check or "dfa" for each in findings} | dict(checks or {})
    numbers = {name: number for number, name in enumerate(sorted(rules))}
    driver = {
        "name": "dfa",
        "version": version("mlir-dfa"),
        "rules": [{"id": name, "shortDescription": _text(rules[name])} for name in numbers],
    }
    invocation = {
        "executionSuccessful": not failures,
        "toolExecutionNotifications": [_notification(each) for each in failures],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, numbers) for each in findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(finding: Diagnostic, numbers: Mapping[str, int]) -> Record:
    """Its place is in the original source if that is known, and the op's own is then related."""
    places, rule = _places(finding), finding.check or "dfa"
    result: Record = {
        "ruleId": rule,
        "ruleIndex": numbers[rule],
        "level": finding.severity if finding.severity in ("error", "warning") else "note",
        "message": _text(finding.message),
        "locations": [_location(each) for each in places[:1]],
    }
    related = [_location(each, "called from here") for each in finding.origins[1:]]
    related += [_location(each, "this is the op") for each in places[1:]]
    steps = [_location(at, note.message) for note in finding.notes for at in _places(note)[:1]]
    if related or steps:
        result["relatedLocations"] = [{"id": n, **each} for n, each in enumerate(related + steps)]
    if steps:
        steps += [_location(each, finding.message) for each in places[:1]]
        result["codeFlows"] = [{"threadFlows": [{"locations": [{"location": s} for s in steps]}]}]
    return result


def _notification(failure: DfaError) -> Record:
    places = [] if failure.position is None else [_location(_place(failure.position))]
    return {"level": "error", "message": _text(failure.message), "locations": places}


def _places(diagnostic: Diagnostic) -> list[Place]:
    own = [] if diagnostic.position is None else [_place(diagnostic.position)]
    return list(dict.fromkeys(diagnostic.origins[:1] + own))


def _place(position: Position) -> Place:
    return Place(position.source.name, position.line, position.column)


def _location(place: Place, message: str = "") -> Record:
    """Compilers write 0 for a line or a column that they do not know, which SARIF forbids."""
    physical: Record = {"artifactLocation": {"uri": _uri(place.file)}}
    if place.line:
        column = {"startColumn": place.column} if place.column else {}
        physical["region"] = {"startLine": place.line, **column}
    return {"physicalLocation": physical, **({"message": _text(message)} if message else {})}


def _uri(file: str) -> str:
    """JAX writes absolute paths, but code-scanning services match paths within the checkout."""
    path = Path(file)
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        file = path.relative_to(Path.cwd()).as_posix()
    return path.as_uri() if os.path.isabs(file) else quote(os.fsencode(file))


def _text(text: str) -> Record:
    return {"text": text}
