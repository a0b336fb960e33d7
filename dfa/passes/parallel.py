"""Running the end of a pipeline on a large module, in as many processes as pay.

Each function is read, verified, transformed and printed while it is in the processor's cache, by
the process that claims it. At a pass on the whole module every process runs that pass on its own
partition. An error stops only its function at first, so that the one which a single process would
have met first can be told from the others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any, Final, NamedTuple

from dfa.children import flush_streams
from dfa.errors import DfaError, ParseError, Source
from dfa.graph import scopes
from dfa.ir import SYMBOL_TABLE, Diagnostic, Module, Operation, Region, Rewriter
from dfa.ir.disposal import dispose_of_body
from dfa.ir.nodes import nesting
from dfa.limits import in_bulk
from dfa.passes.local import (
    anchored,
    first_shared,
    is_local,
    isolated_ops,
    run_on_member,
    run_on_outline,
)
from dfa.passes.outcome import When, WorkerOutcome, report
from dfa.passes.partition import Partition, Stopped
from dfa.passes.pipeline import Invocation, PipelineItem
from dfa.passes.processes import ProcessGroup, WorkerLost
from dfa.passes.runner import Runner, verify_result
from dfa.text.bodies import OutlineReader
from dfa.text.files import clean
from dfa.text.printer import Printer
from dfa.verifier import verify
from dfa.verifier.walk import Symbols

PrinterOf = Callable[[Module], Printer]
_READING: Final = -2
_VERIFYING: Final = -1


class _BadSplit(Exception):
    """The text is not laid out as the quick scan took it to be."""


class _Result(NamedTuple):
    """What one process has made."""

    outputs: dict[Operation, Any]
    notes: Any
    outcome: WorkerOutcome


class _Run:
    """One process's part in the steps. A subclass says what becomes of each finished member."""

    def __init__(self, module: Module, steps: Sequence[PipelineItem], rewriter: Rewriter) -> None:
        self.module = module
        self.members = isolated_ops(module)
        self.steps = steps
        self.exchanges = not all(map(is_local, steps))
        self._places = {op: at for at, op in enumerate(self.members)}
        self._rewriter = rewriter
        self._runner = Runner(Rewriter(on_diagnostic=self._note), (), False)
        self._outcome = WorkerOutcome()
        self._outputs: dict[Operation, object] = {}

    def load(self, op: Operation) -> None:
        """Gives a member its body."""

    def output(self, op: Operation) -> object:
        raise NotImplementedError

    def share_of_outline(self) -> list[Operation]:
        """The module's other ops of which this process gives an output."""
        return []

    def notes(self) -> object:
        """What else the parent needs to know, once this process has finished its members."""

    def weight(self, op: Operation) -> int:
        """About the length of its text."""
        lasts = [region.blocks[-1].last for region in op.regions if region.blocks]
        return 1 + sum([max(last.offset - op.offset, 0) for last in lasts if last is not None])

    def is_possible(self) -> bool:
        return bool(self.members) and set(self.members).issuperset(
            anchored(self.module, self.steps)
        )

    def run(self, count: int) -> list[_Result]:
        with ProcessGroup([self.weight(op) for op in self.members], count) as self.group:
            self.partition = Partition(self.module, self.members, self.group)
            messages = self.partition.messages
            self.group.start(lambda: messages.encode(self._work()))
            return [self._work(), *map(messages.decode, self.group.results())]

    def _work(self) -> _Result:
        ready: Iterable[Operation] = self._claimed()
        try:
            for at, step in enumerate(self.steps):
                self._attempt(at, self.module, partial(run_on_outline, step, runner=self._runner))
                ready = self._each(ready, at, step)
                if isinstance(step, Invocation) and not is_local(step):
                    ready = self._on_module(ready, at, step)
            for op in chain(self.share_of_outline(), ready):
                self._attempt(len(self.steps), op, self._finish)
        except Stopped as stop:
            self._outcome.errors += [(self._now(), error) for error in stop.args]
        flush_streams()
        self._outcome.statistics = self._runner.rewriter.statistics
        return _Result(self._outputs, self.notes(), self._outcome)

    def _finish(self, op: Operation) -> None:
        self._runner.release(op)
        self._outputs[op] = self.output(op)

    def _claimed(self) -> Iterator[Operation]:
        for at in self.group.claims():
            if self._attempt(_READING, self.members[at], self.load):
                yield self.members[at]

    def _each(self, ops: Iterable[Operation], at: int, step: PipelineItem) -> Iterator[Operation]:
        """Yields each member as soon as the step has run on it."""
        for op in ops:
            if self._attempt(at, op, lambda op: run_on_member(step, op, self._runner)):
                yield op

    def _on_module(self, ops: Iterable[Operation], at: int, step: Invocation) -> list[Operation]:
        """The exchanges around it tell every process of an error in any."""
        partition = self.partition
        partition.held = set(ops)
        partition.step = at
        partition.exchange(None)
        self._attempt(at, self.module, lambda op: self._runner.invoke(step, op, partition))
        partition.step = at + 1
        partition.exchange(None)
        return list(partition.scopes(self.members))

    def _attempt(self, at: int, op: Operation, work: Callable[[Operation], object]) -> bool:
        partition, reported = self.partition, len(self._runner.rewriter.errors)
        partition.step, partition.current = at, op
        try:
            work(op)
            if len(self._runner.rewriter.errors) == reported:
                return True
        except WorkerLost:
            raise
        except Exception as error:
            self._outcome.errors.append((self._now(), error))
        partition.failed = True
        return False

    def _now(self) -> When:
        return self.partition.step, self._places.get(self.partition.current, -1)

    def _note(self, diagnostic: Diagnostic) -> None:
        self._outcome.add_diagnostic(self._now(), diagnostic, self.partition.current)


class _InPlace(_Run):
    """The workers send their members back to the parent's module."""

    def output(self, op: Operation) -> object:
        if self.group.rank == 0:
            return None
        made = Operation(op.shape, [], [], [Region(each.take_blocks()) for each in op.regions])
        made.location = op.location
        return made

    def finish(self, count: int) -> None:
        results = self.run(count)
        report([result.outcome for result in results], self._rewriter)
        for result in results[1:]:
            for op, made in result.outputs.items():
                old, new = op.shape, made.shape
                removed = dict.fromkeys([*old.properties, *old.attributes])
                if old is not new:
                    op.set_attrs({**removed, **new.properties, **new.attributes})
                op.location = made.location
                for region, body in zip(op.regions, made.regions, strict=True):
                    region.take_blocks()
                    for block in body.take_blocks():
                        region.append(block)


class _ToText(_Run):
    """Each member is verified and printed. Without a `reader`, all have been read and verified."""

    def __init__(
        self,
        module: Module,
        steps: Sequence[PipelineItem],
        rewriter: Rewriter,
        printer: Printer,
        reader: OutlineReader | None,
    ) -> None:
        super().__init__(module, steps, rewriter)
        self._printer = printer
        self._reader = reader
        self._unread = {} if reader is None else reader.unread
        self._misread = False
        self.symbols = Symbols()
        self._final_symbols = Symbols() if self.exchanges else self.symbols

    def is_possible(self) -> bool:
        regions = {region for op in self.members for region in op.regions}
        return super().is_possible() and regions.issuperset(self._unread)

    def weight(self, op: Operation) -> int:
        bodies = [self._unread[region] for region in op.regions if region in self._unread]
        return super().weight(op) + sum([body.end - body.start for body in bodies])

    def load(self, op: Operation) -> None:
        if self._reader is None:
            return
        try:
            for region in op.regions:
                if region in self._unread and not self._misread:
                    self._reader.fill(region)
        except ParseError:
            self._misread = True
        if self._misread or (self.exchanges and len(scopes(op)) > 1):
            raise _BadSplit
        self.partition.step = _VERIFYING
        verify(op, (), self.symbols)

    def output(self, op: Operation) -> object:
        if op in self._places and (self.steps or self._reader is None):
            # The passes may have changed the symbols of a module inside.
            symbols = None if op.shape.traits & SYMBOL_TABLE else self._final_symbols
            verify_result(op, "the passes", (), symbols)
        text = self._printer.member(op)
        if not self.exchanges and op.regions and op.regions[0] in self._unread:
            dispose_of_body(op.regions[0])
        return text

    def share_of_outline(self) -> list[Operation]:
        """Before any exchange it all falls to the parent, which then claims less."""
        others = [op for op in self.module.regions[0].entry.ops if op not in self._places]
        rank, size = self.group.rank, self.partition.size
        return others[len(others) * rank // size : len(others) * (rank + 1) // size]

    def notes(self) -> object:
        reader = self._reader
        if reader is None:
            return self._printer.speller.used, b"", set()
        used = reader.used_aliases
        unused = bytes([each not in used for each in self.module.spare_aliases])
        return self._printer.speller.used, unused, reader.choices

    def text(self, count: int) -> str:
        module, printer = self.module, self._printer
        results = self.run(count)
        choices = set().union(*[result.notes[2] for result in results])
        if len(dict(choices)) < len(choices):
            raise _BadSplit
        report([result.outcome for result in results], self._rewriter)
        if self.exchanges or self._reader is None:
            verify_result(module, "the passes", set(self.members))
        for result in results:
            printer.ready.update(result.outputs)
        for result in results[1:]:
            printer.speller.use(result.notes[0])
        if self._reader is not None:
            unused = map(all, zip(*[result.notes[1] for result in results], strict=True))
            module.spare_aliases = list(compress(module.spare_aliases, unused))
        return printer.text()


def _run_unshared(
    module: Module, steps: Sequence[PipelineItem], runner: Runner
) -> Sequence[PipelineItem]:
    """Runs the steps that processes cannot share, and gives the rest.

    A partition knows only the module's own ops, so with deeper scopes it takes only local steps.
    """
    for only_local in (False, True):
        if only_local and len(scopes(module)) <= len(isolated_ops(module)) + 1:
            break
        at = first_shared(steps, only_local)
        in_bulk(nesting(module), runner.run_or_raise, steps[:at], module)
        steps = steps[at:]
    return steps


def run_in_processes(
    root: Operation, steps: Sequence[PipelineItem], runner: Runner, count: int
) -> None:
    if isinstance(root, Module):
        steps = _run_unshared(root, steps, runner)
        run = _InPlace(root, steps, runner.rewriter)
        if steps and run.is_possible():
            return run.finish(count)
    return runner.run_or_raise(steps, root)


def module_to_text(
    module: Module, steps: Sequence[PipelineItem], runner: Runner, printer_of: PrinterOf, count: int
) -> str:
    """The text of a valid module after the steps. The module is of no use afterwards."""
    steps = _run_unshared(module, steps, runner)
    run = _ToText(module, steps, runner.rewriter, printer_of(module), None)
    if run.is_possible():
        return run.text(count)
    in_bulk(nesting(module), runner.run_or_raise, steps, module)
    verify_result(module, "the passes")
    return printer_of(module).text()


def source_to_text(
    source: Source,
    steps: Sequence[PipelineItem],
    rewriter: Rewriter,
    printer_of: PrinterOf,
    count: int,
) -> str | None:
    """The same for a file, whose reading is shared too. None if it has to be read from the top."""
    if first_shared(steps):
        return None
    try:
        reader = OutlineReader(Source(source.name, clean(source.text), source.first_line))
        module = reader.module()
        run = _ToText(module, steps, rewriter, printer_of(module), reader)
        if not run.is_possible():
            return None
        # A function that the scan cut short can make the outline look invalid.
        verify(module, set(run.members), run.symbols)
    except DfaError:
        return None
    try:
        return run.text(count)
    except _BadSplit:
        return None
