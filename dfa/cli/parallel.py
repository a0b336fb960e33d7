"""Finishing a module in several processes: its last passes, its verification and its text.

After a fork every process has the whole IR. Each works on its own share of the functions, and the
children send back only text. A child that fails for any reason is ignored, and its share is done
again by the parent, so errors are reported in one place.
"""

from __future__ import annotations

import marshal
import os
import signal
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from dfa.ir import Module, Operation, Rewriter
from dfa.passes import Step
from dfa.passes.local import run_on_member
from dfa.passes.runner import Runner, verify_result
from dfa.text.printer import Printer
from dfa.verifier import verify

_SMALLEST_SHARE: Final = 200_000
"""Characters of input. Less work than this does not pay for a fork."""
_MOST_PROCESSES: Final = 8


def process_count(size: int) -> int:
    if not hasattr(os, "fork"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(min(cores or 1, size // _SMALLEST_SHARE, _MOST_PROCESSES), 1)


def _shares(ops: list[Operation], count: int) -> list[list[Operation]]:
    """Neighbours stay together, so that the processes write to different pages of memory."""
    weights = [_weight(op) for op in ops]
    total, passed = sum(weights), 0
    shares: list[list[Operation]] = [[] for _ in range(count)]
    for op, weight in zip(ops, weights, strict=True):
        shares[(2 * passed + weight) * count // (2 * total)].append(op)
        passed += weight
    return [share for share in shares if share] or [[]]


def _weight(op: Operation) -> int:
    """About the length of its text."""
    last = op.regions[-1].blocks[-1].last if op.regions[-1].blocks else None
    return 1 if last is None else max(last.offset - op.offset, 1)


class Finisher:
    """`verified` says whether the input has been checked already."""

    def __init__(
        self, module: Module, steps: Sequence[Step], printer: Printer, verified: bool
    ) -> None:
        self._module = module
        self._steps = steps
        self._printer = printer
        self._verified = verified

    def text(self, ops: list[Operation], processes: int) -> str:
        own, *others = _shares(ops, processes)
        children: list[_Child] = []
        try:
            for share in others:
                children.append(_Child(partial(self._finish, share, ops)))
            self._finish(own, ops)
            for share, child in zip(others, children, strict=True):
                texts, aliases = child.result() or self._finish(share, ops)
                self._printer.ready.update(zip(share, texts, strict=True))
                self._printer.speller.use(aliases)
        finally:
            for child in children:
                child.stop()
        return self._printer.text()

    def _finish(self, share: list[Operation], ops: list[Operation]) -> _Finished:
        module, printer, elsewhere = self._module, self._printer, set(ops).difference(share)
        if not self._verified:
            verify(module, elsewhere)
        if self._steps:
            runner = Runner(Rewriter(), (), False)
            for op in share:
                run_on_member(self._steps, op, runner)
        if self._steps or self._verified:
            verify_result(module, "the passes", elsewhere)
        for op in share:
            printer.ready[op] = printer.member(op)
        return [printer.ready[op] for op in share], printer.speller.used


_Finished = tuple[list[str], list[str]]


class _Child:
    def __init__(self, work: Callable[[], _Finished]) -> None:
        self._pipe, writing = os.pipe()
        try:
            self._process = os.fork()
        except OSError:
            self._process = -1
        if self._process == 0:
            try:
                os.close(self._pipe)
                with open(writing, "wb") as stream:
                    stream.write(marshal.dumps(work()))
            finally:
                os._exit(0)
        os.close(writing)

    def result(self) -> _Finished | None:
        with open(self._pipe, "rb", closefd=False) as stream:
            data = stream.read()
        try:
            finished: _Finished = marshal.loads(data)
        except (EOFError, ValueError):
            return None
        return finished

    def stop(self) -> None:
        os.close(self._pipe)
        if self._process > 0:
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)
