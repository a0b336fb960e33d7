"""Sharing a module's functions out among processes, to be transformed, verified and printed.

If every pass works on one function at a time, the processes fork first and share the reading too.
Otherwise they fork after the last pass that needs the whole module. Whatever goes wrong in a child
is done again by the parent, so errors are reported in one place.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from dfa.cli.processes import Child
from dfa.errors import DfaError, Source
from dfa.ir import Module, Operation, Rewriter
from dfa.passes import Step
from dfa.passes.local import members, run_on_member
from dfa.passes.runner import Runner, verify_result
from dfa.text.bodies import Bodies, guess_bodies
from dfa.text.files import clean, read_module
from dfa.text.printer import Printer
from dfa.verifier import verify

T = TypeVar("T")
PrinterOf = Callable[[Module], Printer]
_Finished = tuple[dict[int, str], list[str], list[str]]
"""The texts by each op's place among the members, the aliases they use, and the spare aliases."""


def _shares(items: list[T], weights: list[int], count: int) -> list[list[T]]:
    """Neighbours stay together, so that the processes write to different pages of memory."""
    total, passed = sum(weights), 0
    shares: list[list[T]] = [[] for _ in range(count)]
    for item, weight in zip(items, weights, strict=True):
        shares[(2 * passed + weight) * count // (2 * total)].append(item)
        passed += weight
    return [share for share in shares if share]


def _weight(op: Operation) -> int:
    """About the length of its text."""
    last = op.regions[-1].blocks[-1].last if op.regions[-1].blocks else None
    return 1 if last is None else max(last.offset - op.offset, 1)


class _Work:
    """One process's module and its members. `transformed` says that passes have run on it."""

    def __init__(
        self, printer: Printer, module: Module, ops: list[Operation], transformed: bool
    ) -> None:
        self._printer = printer
        self._module = module
        self._ops = ops
        self._transformed = transformed

    def finish(self, share: list[Operation], steps: Sequence[Step]) -> _Finished:
        module, printer, elsewhere = self._module, self._printer, set(self._ops).difference(share)
        if not self._transformed:
            verify(module, elsewhere)
        runner = Runner(Rewriter(), (), False)
        for op in share if steps else []:
            run_on_member(steps, op, runner)
        if steps or self._transformed:
            verify_result(module, "the passes", elsewhere)
        texts = {at: printer.member(op) for at, op in enumerate(self._ops) if op not in elsewhere}
        return texts, printer.speller.used, [alias.name for alias in module.spare_aliases]

    def text(self, parts: list[_Finished]) -> str:
        module, printer = self._module, self._printer
        for texts, used, spare in parts:
            printer.ready.update({self._ops[at]: text for at, text in texts.items()})
            printer.speller.use(used)
            unused = set(spare)
            module.spare_aliases = [alias for alias in module.spare_aliases if alias.name in unused]
        return printer.text()


def finish_module(
    module: Module, ops: list[Operation], steps: Sequence[Step], printer_of: PrinterOf, count: int
) -> str:
    """The text of a transformed module, whose members are `ops`, after some more local steps."""
    work = _Work(printer_of(module), module, ops, True)
    own, *others = _shares(ops, [_weight(op) for op in ops], count)
    with ExitStack() as stack:
        children = [stack.enter_context(Child(partial(work.finish, s, steps))) for s in others]
        parts = [work.finish(own, steps)]
        for share, child in zip(others, children, strict=True):
            parts.append(child.result() or work.finish(share, steps))
        return work.text(parts)


def process_text(
    source: Source, steps: Sequence[Step], printer_of: PrinterOf, count: int
) -> str | None:
    """The output for local steps, or None if the input is bad or cannot be shared out this way."""
    source = Source(source.name, clean(source.text), source.first_line)
    spans = guess_bodies(source.text)
    shares = _shares(spans, [end - start for start, end in spans], count)

    def part(number: int) -> tuple[_Work, _Finished]:
        others = [span for share in shares if share is not shares[number] for span in share]
        bodies = Bodies(shares[number], others)
        module = read_module(source, bodies)
        ops = members(module) or []
        whole = {op.regions[0] for op in ops if len(op.regions) == 1}
        if bodies.misled or not ops or not whole >= bodies.read | bodies.skipped:
            raise DfaError("the layout does not show where the functions are")
        work = _Work(printer_of(module), module, ops, False)
        if number:
            return work, work.finish([op for op in ops if op.regions[0] in bodies.read], steps)
        return work, work.finish([op for op in ops if op.regions[0] not in bodies.skipped], steps)

    def finished(number: int) -> _Finished:
        return part(number)[1]

    if len(shares) < 2:
        return None
    with ExitStack() as stack:
        children = [stack.enter_context(Child(partial(finished, n))) for n in range(1, len(shares))]
        try:
            work, own = part(0)
        except DfaError:
            return None
        parts = [own, *[child.result() for child in children]]
        return work.text(parts) if all(parts) else None
