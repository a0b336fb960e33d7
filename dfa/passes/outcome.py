"""The errors and diagnostics of several processes, told as a single process would tell them."""

from __future__ import annotations

from typing import Any

from dfa.ir import Diagnostic, Operation, Rewriter
from dfa.ir.diagnostics import failure

When = tuple[int, int]
"""A step's place in the pipeline, and a member's in the module, or -1 for the module itself."""


class WorkerOutcome:
    """What one process has met."""

    def __init__(self) -> None:
        self.errors: list[tuple[When, Exception]] = []
        self.statistics: dict[str, int] = {}
        self._diagnostics: list[tuple[When, Diagnostic, list[Any]]] = []

    def add_diagnostic(self, when: When, diagnostic: Diagnostic, scope: Operation) -> None:
        """Its ops may be unknown to the parent, so the scope stands for them."""
        notes = [(scope, each.message) for each in diagnostic.notes]
        copy = Diagnostic(diagnostic.severity, scope, diagnostic.message, notes, diagnostic.check)
        places = [(each.position, each.origins) for each in [diagnostic, *diagnostic.notes]]
        self._diagnostics.append((when, copy, places))

    def diagnostics(self) -> list[tuple[When, Diagnostic]]:
        for _, diagnostic, places in self._diagnostics:
            for at, part in enumerate([diagnostic, *diagnostic.notes]):
                part.position, part.origins = places[at]
        return [(when, diagnostic) for when, diagnostic, _ in self._diagnostics]


def report(outcomes: list[WorkerOutcome], rewriter: Rewriter) -> None:
    """Passes on all that comes before the first error, and raises that."""
    errors = [each for outcome in outcomes for each in outcome.errors]
    first = min(errors, key=lambda each: each[0], default=None)
    before, last_step = len(rewriter.errors), None
    for when, diagnostic in sorted(_diagnostics(outcomes), key=_order):
        if (first and when > first[0]) or (last_step is not None and when[0] > last_step):
            break
        rewriter.record(diagnostic)
        last_step = when[0] if diagnostic.severity == "error" else last_step
    if first and (last_step is None or first[0][0] <= last_step):
        raise first[1]
    if last_step is not None:
        raise failure(rewriter.errors[before:])
    for what, count in [each for outcome in outcomes for each in outcome.statistics.items()]:
        rewriter.statistics[what] = rewriter.statistics.get(what, 0) + count
        rewriter.count += count


def _diagnostics(outcomes: list[WorkerOutcome]) -> list[tuple[When, Diagnostic]]:
    """Every process has worked on the module itself, and may have found the same there."""
    finders: dict[object, WorkerOutcome] = {}
    return [
        (when, diagnostic)
        for outcome in outcomes
        for when, diagnostic in outcome.diagnostics()
        if finders.setdefault((when, str(diagnostic)), outcome) is outcome
    ]


def _order(found: tuple[When, Diagnostic]) -> tuple[When, int]:
    when, position = found[0], found[1].position
    return when, position.offset if when[1] < 0 and position else 0
