"""Instruments that report on a pipeline as it runs."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from time import perf_counter
from typing import Final, TextIO

from dfa.ir import Operation, Rewriter, symbol_name
from dfa.passes.runner import Instrument

_COLOURS: Final = {"-": "\x1b[31m", "+": "\x1b[32m", "@": "\x1b[36m"}


class Timing(Instrument):
    """Wall time by pass, and by whatever other stages the caller switches to."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._stage = self._outer = ""
        self._since = 0.0

    def switch(self, stage: str) -> None:
        now = perf_counter()
        if self._stage:
            self.seconds[self._stage] = self.seconds.get(self._stage, 0.0) + now - self._since
        self._stage, self._since = stage, now

    def before(self, name: str, op: Operation) -> None:
        self._outer = self._stage
        self.switch(name)

    def after(self, name: str, op: Operation) -> None:
        self.switch(self._outer)

    def report(self) -> str:
        self.switch("")
        total = sum(self.seconds.values())
        rows = [*self.seconds.items(), ("Total", total)]
        lines = [f"  {time:8.4f} s  {time / (total or 1):6.1%}  {name}\n" for name, time in rows]
        return "Execution time report\n" + "".join(lines)


class Statistics(Instrument):
    """How many rewrites of each kind each pass made."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.counts: dict[str, dict[str, int]] = {}
        self._rewriter = rewriter
        self._earlier: dict[str, int] = {}

    def before(self, name: str, op: Operation) -> None:
        self._earlier = dict(self._rewriter.statistics)

    def after(self, name: str, op: Operation) -> None:
        counts = self.counts.setdefault(name, {})
        for what, total in self._rewriter.statistics.items():
            if made := total - self._earlier.get(what, 0):
                counts[what] = counts.get(what, 0) + made

    def report(self) -> str:
        lines = ["Pass statistics report\n"]
        for name, counts in self.counts.items():
            lines.append(f"  {name}\n")
            lines += [f"  {number:8}  {what}\n" for what, number in sorted(counts.items())]
        return "".join(lines)


class Dumps(Instrument):
    """Writes the IR before and after the passes with these names. None stands for every pass."""

    def __init__(
        self,
        show: Callable[[Operation], str],
        stream: TextIO,
        before: Collection[str] | None = (),
        after: Collection[str] | None = None,
    ) -> None:
        self._show = show
        self._stream = stream
        self._wanted = {"Before": before, "After": after}

    def before(self, name: str, op: Operation) -> None:
        self._dump("Before", name, op)

    def after(self, name: str, op: Operation) -> None:
        self._dump("After", name, op)

    def _dump(self, when: str, name: str, op: Operation) -> None:
        wanted = self._wanted[when]
        if wanted is None or name in wanted:
            self._stream.write(f"// -----// IR Dump {when} {name} //----- //\n{self._show(op)}\n")


class Diffs(Instrument):
    """Writes a unified diff for each pass that changes the text, coloured on a terminal."""

    def __init__(self, show: Callable[[Operation], str], stream: TextIO) -> None:
        self._show = show
        self._stream = stream
        self._earlier = ""

    def before(self, name: str, op: Operation) -> None:
        self._earlier = self._show(op)

    def after(self, name: str, op: Operation) -> None:
        from dfa.passes.diff import hunks

        lines = hunks(self._earlier, self._show(op))
        if not lines:
            return
        symbol = symbol_name(op)
        subject = f"{name} on @{symbol}" if symbol else name
        lines = [f"--- before {subject}", f"+++ after {subject}", *lines]
        if self._stream.isatty() and not os.environ.get("NO_COLOR"):
            lines = [f"{_COLOURS.get(line[0], '')}{line}\x1b[0m" for line in lines]
        self._stream.write("\n".join(lines) + "\n")
