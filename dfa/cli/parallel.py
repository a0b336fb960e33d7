"""Taking a large module a function at a time, in as many processes as pay.

Each function is read, verified, transformed and printed while it is in the processor's cache, by
the process that claims it. At `--sccp` the processes stop, and solve the constants together. An
error is not reported from here: the caller starts again, and meets it in the order of the text.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dfa.cli.processes import Team
from dfa.errors import DfaError, Source
from dfa.graph import scopes
from dfa.ir import SYMBOL_TABLE, Module, Operation, Rewriter
from dfa.ir.disposal import dispose_of_body
from dfa.passes import PipelineItem
from dfa.passes.local import anchored, isolated_ops, run_on_member, stages
from dfa.passes.runner import Runner
from dfa.text.bodies import OutlineReader
from dfa.text.files import clean
from dfa.text.printer import Printer
from dfa.verifier import verify
from dfa.verifier.walk import Symbols

PrinterOf = Callable[[Module], Printer]


class _Part(NamedTuple):
    """What one process has made."""

    texts: dict[int, str]
    """By each member's place."""
    printed_aliases: list[str]
    read_aliases: list[str]
    choices: set[tuple[object, str]]


class _Work:
    """One process's view of a module. Without a `reader`, all of it has been read and verified."""

    def __init__(
        self,
        module: Module,
        steps: Sequence[PipelineItem],
        printer: Printer,
        reader: OutlineReader | None,
    ) -> None:
        self._module = module
        self._members = isolated_ops(module)
        self._scopes = scopes(module)
        self._anchored = anchored(module, steps)
        self._stages = stages(steps)
        self._printer = printer
        self._reader = reader
        self._unread = {} if reader is None else reader.unread
        self._transformed = bool(steps) or reader is None
        self._rewriter = Rewriter()
        self._runner = Runner(self._rewriter, (), False)
        self._symbols = Symbols()

    def text(self, count: int) -> str | None:
        own = set(self._members)
        regions = {region for op in own for region in op.regions}
        if not own or not regions.issuperset(self._unread) or not own.issuperset(self._anchored):
            return None
        verify(self._module, own, self._symbols)
        with Team([self._weight(op) for op in self._members], count) as team:
            team.start(lambda: tuple(self._part(team)))
            for op in self._module.regions[0].entry.ops:
                if op not in own:
                    self._printer.ready[op] = self._printer.member(op)
            return self._joined([self._part(team), *map(_Part._make, team.results())])

    def _weight(self, op: Operation) -> int:
        """About the length of its text."""
        weight = 1
        for region in op.regions:
            body = self._unread.get(region)
            last = region.blocks[-1].last if region.blocks else None
            if body is not None:
                weight += body.end - body.start
            elif last is not None:
                weight += max(last.offset - op.offset, 0)
        return weight

    def _part(self, team: Team) -> _Part:
        first, *later = self._stages
        ready: Iterable[int] = self._each(team.claims(), self._read, first)
        for steps in later:
            ready = self._after_sccp(ready, steps, team)
        texts = {}
        for at in ready:
            op = self._members[at]
            if self._transformed:
                # The passes may have changed the symbols of a module inside.
                verify(op, (), None if op.shape.traits & SYMBOL_TABLE else self._symbols)
            texts[at] = self._printer.member(op)
            if not later and op.regions[0] in self._unread:
                dispose_of_body(op.regions[0])
        reader = self._reader
        read_with = [] if reader is None else [alias.name for alias in reader.used_aliases]
        choices = set() if reader is None else reader.choices
        return _Part(texts, self._printer.speller.used, read_with, choices)

    def _each(
        self,
        places: Iterable[int],
        prepare: Callable[[Operation], None],
        steps: Sequence[PipelineItem],
    ) -> Iterable[int]:
        """Yields each member's place as soon as the steps have run on it."""
        for at in places:
            prepare(self._members[at])
            run_on_member(steps, self._members[at], self._runner)
            yield at

    def _read(self, op: Operation) -> None:
        if self._reader is not None:
            for region in op.regions:
                if region in self._unread:
                    self._reader.fill(region)
            verify(op, (), self._symbols)

    def _after_sccp(
        self, ready: Iterable[int], steps: Sequence[PipelineItem], team: Team
    ) -> Iterable[int]:
        from dfa.cli.shared_constants import SharedConstants

        constants = SharedConstants(self._rewriter)
        own = []
        for at in ready:
            constants.add(self._members[at])
            own.append(at)
        constants.solve(self._scopes, team.exchange)
        return self._each(own, constants.replace, steps)

    def _joined(self, parts: list[_Part]) -> str | None:
        module, printer = self._module, self._printer
        choices = set().union(*[part.choices for part in parts])
        if len(dict(choices)) < len(choices):
            return None
        for part in parts:
            printer.ready.update({self._members[at]: text for at, text in part.texts.items()})
            printer.speller.use(part.printed_aliases)
            used = set(part.read_aliases)
            module.spare_aliases = [each for each in module.spare_aliases if each.name not in used]
        return printer.text()


def finish_module(
    module: Module, steps: Sequence[PipelineItem], printer_of: PrinterOf, count: int
) -> str | None:
    """The text of a module after some more steps that can be shared. None if anything is amiss."""
    try:
        return _Work(module, steps, printer_of(module), None).text(count)
    except (DfaError, OSError):
        return None


def process_text(
    source: Source, steps: Sequence[PipelineItem], printer_of: PrinterOf, count: int
) -> str | None:
    """The same for a file, whose reading is shared too."""
    try:
        reader = OutlineReader(Source(source.name, clean(source.text), source.first_line))
        module = reader.module()
        return _Work(module, steps, printer_of(module), reader).text(count)
    except (DfaError, OSError):
        return None
