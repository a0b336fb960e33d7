"""Running checks on a module."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Final

from dfa.analyses.lint import check_names, find_check
from dfa.analyses.lint.registry import BUILT_IN, WHOLE_PROGRAM, is_analysis
from dfa.analyses.safety import AnalyzedFunction, AnalyzedProgram
from dfa.analyses.safety.promotion import KeepsFaults, has_slots
from dfa.errors import AnalysisError, UsageError
from dfa.graph import CallGraph
from dfa.ir import Diagnostic, Operation, clone
from dfa.ir.definition import expect_instance
from dfa.ir.nodes import nesting
from dfa.ir.places import first_place
from dfa.limits import in_bulk
from dfa.passes import run_passes
from dfa.passes.processes import map_in_processes
from dfa.solver import AnalysisCache

_MOST_CALLS: Final = 10
_TASK_SIZE: Final = 10_000
"""In ops and values. A smaller program is checked in one piece."""
_WEIGHT: Final = 100
"""To check an op takes about as long as a pass takes on so many characters."""

_Task = tuple[list[str], list[AnalyzedFunction]]
"""The names of some built-in checks, and the functions to run them on."""
_Plain = tuple[str, str, list[tuple[int, str]]]
"""A finding's check and severity, and its message and notes, each with the number of its op."""


def findings(
    module: Operation, checks: Sequence[str] | None, unproved: bool, processes: int
) -> list[Diagnostic]:
    expect_instance(module, Operation)
    if processes < 1:
        raise UsageError(f"the number of processes is at least 1, not {processes!r}")
    chosen = {name: find_check(name) for name in (check_names() if checks is None else checks)}
    found: list[Diagnostic] = in_bulk(
        nesting(module), _run_all, module, chosen, unproved, processes
    )
    order = {op: number for number, op in enumerate(module.walk())} if len(found) > 1 else {}
    faulty = {(each.op, each.check) for each in found if each.severity == "error"}
    found = [d for d in found if not (_is_doubt(d) and (d.op, d.check) in faulty)]
    distinct = {each.key: each for each in reversed(found)}
    return sorted(distinct.values(), key=lambda d: (order.get(d.op, -1), d.check, d.message))


def _is_doubt(finding: Diagnostic) -> bool:
    return finding.check in BUILT_IN and finding.severity == "warning"


def _run_all(
    module: Operation, checks: dict[str, Any], unproved: bool, processes: int
) -> list[Diagnostic]:
    """A user's check may keep state, so it runs in this process. It sees the module as it is."""
    built_in = [name for name in checks if name in BUILT_IN]
    found = _run_built_in(module, built_in, unproved, processes) if built_in else []
    analyses = AnalysisCache()
    if len(built_in) < len(checks):
        program = AnalyzedProgram(module, unproved)
        analyses, functions = program.analyses, list(program.functions.values())
        for name in [each for each in checks if each not in BUILT_IN]:
            found += _run(name, checks[name], program, functions)
    for each in found:
        if not any(part.origins for part in [each, *each.notes]):
            _place_at_callers(each, analyses.call_graph(module))
    return found


def _run_built_in(
    module: Operation, names: list[str], unproved: bool, processes: int
) -> list[Diagnostic]:
    """They see a copy in which variables are values, and their findings move to the original."""
    originals = module.walk()
    copy = clone(module) if has_slots(module, AnalysisCache()) else module
    numbers = {op: number for number, op in enumerate(copy.walk())}
    if copy is not module:
        run_passes(copy, ["mem2reg"], rewriter=KeepsFaults())
    program = AnalyzedProgram(copy, unproved)
    tasks = _tasks(program, names)

    def work(at: int) -> list[_Plain]:
        program.reset()
        own, functions = tasks[at]
        found = [each for name in own for each in _run(name, find_check(name), program, functions)]
        return [
            (
                each.check,
                each.severity,
                [(_number(d.op, numbers), d.message) for d in [each, *each.notes]],
            )
            for each in found
        ]

    weights = [_WEIGHT * sum([each.size for each in functions]) for _, functions in tasks]
    found = []
    for check, severity, parts in chain(*map_in_processes(work, weights, processes)):
        (op, message), *notes = [(originals[number], text) for number, text in parts]
        found.append(Diagnostic(severity, op, message, notes, check))
    return found


def _number(op: Operation, numbers: dict[Operation, int]) -> int:
    """An op that promotion made goes by the nearest one of the original before or around it."""
    near: Operation | None = op
    while near is not None and near not in numbers:
        near = near.previous or near.parent_op
    return 0 if near is None else numbers[near]


def _tasks(program: AnalyzedProgram, names: list[str]) -> list[_Task]:
    """They depend on the program alone, so the findings do not depend on who runs which."""
    functions = list(program.functions.values())
    parts: list[list[AnalyzedFunction]] = [[]]
    size = 0
    for function in functions:
        if size >= _TASK_SIZE:
            parts.append([])
            size = 0
        parts[-1].append(function)
        size += function.size
    if len(parts) == 1:
        return [(names, functions)]
    tasks = [([name for name in names if name in group], functions) for group in WHOLE_PROGRAM]
    local = [name for name in names if not any(name in group for group in WHOLE_PROGRAM)]
    return [task for task in tasks + [(local, part) for part in parts] if task[0]]


def _run(
    name: str, check: Any, program: AnalyzedProgram, functions: list[AnalyzedFunction]
) -> Iterator[Diagnostic]:
    found: Iterable[object]
    if is_analysis(check):
        found = program.analyses.get(check, program.module).diagnostics()
    else:
        found = [each for function in functions for each in check(function) or ()]
    for each in found:
        if not isinstance(each, Diagnostic):
            raise AnalysisError(f"the check '{name}' gave {each!r}, which is no Diagnostic")
        each.check = each.check or name.rpartition(":")[2]
        yield each


def _place_at_callers(finding: Diagnostic, calls: CallGraph) -> None:
    """Leads from an op with no source line to the nearest calls that have one.

    If there are several, the finding may hold for only some, so they become notes.
    """
    scopes = calls.scopes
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
