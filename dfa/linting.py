"""Running checks on a module."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Final

from dfa.analyses.lint import Program, check_names, find_check
from dfa.analyses.lint.registry import BUILT_IN, is_analysis
from dfa.analyses.lint.variables import KeepsFaults, has_slots
from dfa.errors import AnalysisError
from dfa.ir import Diagnostic, Operation, clone
from dfa.ir.definition import expect_instance
from dfa.ir.nodes import nesting
from dfa.ir.places import first_place
from dfa.limits import in_bulk
from dfa.passes import run_passes
from dfa.solver import AnalysisCache

_MOST_CALLS: Final = 10


def findings(module: Operation, checks: Sequence[str] | None, unproved: bool) -> list[Diagnostic]:
    expect_instance(module, Operation)
    chosen = {name: find_check(name) for name in (check_names() if checks is None else checks)}
    found: list[Diagnostic] = in_bulk(nesting(module), _run_all, module, chosen, unproved)
    order = {op: number for number, op in enumerate(module.walk())} if len(found) > 1 else {}
    faulty = {(each.op, each.check) for each in found if each.severity == "error"}
    found = [d for d in found if not (_is_doubt(d) and (d.op, d.check) in faulty)]
    distinct = {each.key: each for each in reversed(found)}
    return sorted(distinct.values(), key=lambda d: (order.get(d.op, -1), d.check, d.message))


def _is_doubt(finding: Diagnostic) -> bool:
    return finding.check in BUILT_IN and finding.severity == "warning"


def _run_all(module: Operation, checks: dict[str, Any], unproved: bool) -> list[Diagnostic]:
    """A user's check sees the module as it is, and a built-in one sees variables as values."""
    found: list[Diagnostic] = []
    built_in = {name: check for name, check in checks.items() if name in BUILT_IN}
    if built_in:
        copy, originals = _promoted(module)
        found += [_moved(each, originals) for each in _run(Program(copy, unproved), built_in)]
    if len(built_in) < len(checks):
        others = {name: check for name, check in checks.items() if name not in built_in}
        found += _run(Program(module, unproved), others)
    return found


def _run(program: Program, checks: dict[str, Any]) -> Iterator[Diagnostic]:
    for name, check in checks.items():
        found: Iterable[object]
        if is_analysis(check):
            found = program.analyses.get(check, program.module).diagnostics()
        else:
            found = [each for one in program.functions.values() for each in check(one) or ()]
        for each in found:
            if not isinstance(each, Diagnostic):
                raise AnalysisError(f"the check '{name}' gave {each!r}, which is no Diagnostic")
            each.check = each.check or name.rpartition(":")[2]
            if not any(part.origins for part in [each, *each.notes]):
                _place_at_callers(each, program)
            yield each


def _place_at_callers(finding: Diagnostic, program: Program) -> None:
    """Leads from an op with no source line to the nearest calls that have one.

    If there are several, the finding may hold for only some, so they become notes.
    """
    scopes = program.call_graph.scopes
    function: Operation | None = finding.op
    while function is not None and function not in scopes:
        function = function.parent_op
    pending = [] if function is None else scopes[function].calls[: _MOST_CALLS + 1]
    located: list[Operation] = []
    for call, caller in islice(pending, _MOST_CALLS):
        if first_place(call.location) is None:
            pending += [each for each in caller.calls[: _MOST_CALLS + 1] if each not in pending]
        else:
            located.append(call)
    if len(located) == 1 and len(pending) <= _MOST_CALLS:
        finding.called_from(located)
    else:
        for call in located:
            finding.note(call, "called from here")


def _promoted(module: Operation) -> tuple[Operation, dict[Operation, Operation]]:
    if not has_slots(module, AnalysisCache()):
        return module, {}
    copy = clone(module)
    originals = dict(zip(copy.walk(), module.walk(), strict=True))
    run_passes(copy, ["mem2reg"], rewriter=KeepsFaults())
    return copy, originals


def _moved(finding: Diagnostic, originals: dict[Operation, Operation]) -> Diagnostic:
    notes = [(originals.get(each.op, each.op), each.message) for each in finding.notes]
    op = originals.get(finding.op, finding.op)
    return Diagnostic(finding.severity, op, finding.message, notes, finding.check)
