"""Memory is read before anything has written it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from dfa.analyses.lint.contents import Contents, may_write, needs_contents, starts_unwritten
from dfa.analyses.lint.objects import Objects
from dfa.analyses.lint.overlap import Overlap
from dfa.analyses.lint.pins import Pins
from dfa.analyses.lint.program import Function, Program
from dfa.analyses.lint.spans import Reach
from dfa.analyses.lint.uses import Uses
from dfa.analyses.relations import Formula
from dfa.interfaces import READS, behavior
from dfa.ir import Diagnostic, Operation, Value

_MESSAGE: Final = "this reads memory that has not been written"
_MOST_PAIRS: Final = 256


def uninitialised_read(function: Function) -> Iterator[Diagnostic]:
    for fault in function.program.derived(_follow).faults[function]:
        yield Diagnostic("error", fault.op, _MESSAGE, fault.notes)
    for op in function.ops:
        if starts_unwritten(function, op) and not function.derived(Overlap).is_scalar(
            op.results[0]
        ):
            yield from _beyond_the_writes(function, op, op.results[0])


def _follow(program: Program) -> Objects:
    return Objects(program, Contents())


def _beyond_the_writes(function: Function, maker: Operation, root: Value) -> Iterator[Diagnostic]:
    """A loop reads, in its first or its last iteration, an element that no op ever writes."""
    usage, overlap = function.derived(Uses).of(root), function.derived(Overlap)
    ops = [op for some in usage.ops.values() for op in some]
    writes = [op for op in ops if may_write(function, op, root)]
    if usage.is_merged or usage.is_hidden or len(ops) * len(writes) > _MOST_PAIRS:
        return
    for read in ops if writes and all(overlap.is_partial(root, op) for op in writes) else []:
        box = overlap.box(root, read, READS)
        if not box or not function.runs(read) or not needs_contents(read, behavior(read).reads[0]):
            continue
        pins = Pins(function, function.graph.node_of(read), [], [form for form, _ in box])
        # What lies outside the object is for another check to report.
        spans = Reach(function, read).spans
        inside: Formula = [
            end for each in spans for end in (each.first >= 0, each.last < each.size)
        ]
        for pin in [pin for group in pins.groups for pin in group]:
            is_written = any(overlap.may_meet_at(root, read, write, [pin]) for write in writes)
            if not is_written and function.prover.is_possible(pin.formula + inside, read):
                notes = [(maker, "it is allocated here"), (pin.op, pin.note)]
                yield Diagnostic("error", read, _MESSAGE, notes)
                break
