"""A team of forked processes that share out work, and tell each other only plain data."""

from __future__ import annotations

import marshal
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final

from dfa.errors import DfaError

SMALLEST_SHARE: Final = 200_000
"""Characters of input. Less work than this does not pay for a fork."""
_MOST_PROCESSES: Final = 8
_LOTS: Final = 128
"""The work is claimed in about so many parts. One byte must be able to number them."""
_LENGTH: Final = 8


def processors() -> int:
    if not hasattr(os, "fork"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_PROCESSES)


class _Line:
    """One process's ends of the two pipes between it and another."""

    def __init__(self, reading: int, writing: int) -> None:
        self._reading = open(reading, "rb")  # noqa: SIM115
        self._writing = writing

    def send(self, message: Any) -> None:
        data = marshal.dumps(message)
        rest = memoryview(len(data).to_bytes(_LENGTH) + data)
        try:
            while rest:
                rest = rest[os.write(self._writing, rest) :]
        except BrokenPipeError:
            raise DfaError("a process has stopped") from None

    def receive(self) -> Any:
        try:
            return marshal.loads(self._reading.read(int.from_bytes(self._reading.read(_LENGTH))))
        except EOFError:
            raise DfaError("a process has stopped") from None

    def close(self) -> None:
        self._reading.close()
        os.close(self._writing)


def _runs(weights: Sequence[int], count: int) -> list[list[int]]:
    """The positions, in `count` runs of about equal weight. A run may be empty."""
    total, passed = sum(weights), 0
    runs: list[list[int]] = [[] for _ in range(count)]
    for at, weight in enumerate(weights):
        runs[(2 * passed + weight) * count // (2 * total)].append(at)
        passed += weight
    return runs


class Team:
    """Up to `count` processes, for items of work that have these positive weights, in characters.

    A child never reports an error itself: it stops, and the others then get a `DfaError`.
    """

    def __init__(self, weights: Sequence[int], count: int) -> None:
        self._lots = _runs(weights, _LOTS)
        self._number = 0
        self._children: list[int] = []
        self._lines: list[_Line] = []
        self._queues: list[int] = []
        count = min(count, 1 + (sum(weights) - max(weights)) // SMALLEST_SHARE)
        loads = [sum(weights[at] for at in lot) for lot in self._lots]
        for run in _runs([load + 1 for load in loads], count):
            queue, filling = os.pipe()
            os.write(filling, bytes(sorted(run, key=lambda lot: -loads[lot])))
            os.close(filling)
            self._queues.append(queue)

    def start(self, work: Callable[[], Any]) -> None:
        """Forks the children, which do `work` and end. The first process goes on."""
        for number in range(1, len(self._queues)):
            down, up = os.pipe(), os.pipe()
            try:
                child = os.fork()
            except OSError:
                child = -1
            ends = (down[0], up[1]), (up[0], down[1])
            line, unused = _Line(*ends[child != 0]), _Line(*ends[child == 0])
            unused.close()
            if child == 0:
                self._serve(number, line, work)
            elif child < 0:
                line.close()
            else:
                self._children.append(child)
                self._lines.append(line)

    def _serve(self, number: int, line: _Line, work: Callable[[], Any]) -> None:
        try:
            for inherited in self._lines:
                inherited.close()
            self._number, self._lines = number, [line]
            line.send(work())
        finally:
            os._exit(0)

    def claims(self) -> Iterator[int]:
        """The positions of the items that fall to this process.

        It starts on a run of its own, since neighbours have much in common, and then helps out.
        """
        for queue in self._queues[self._number :] + self._queues[: self._number]:
            while lot := os.read(queue, 1):
                yield from self._lots[lot[0]]

    def exchange(self, message: Any) -> list[Any]:
        """Every process gives a message, and gets those of the others."""
        if self._number:
            self._lines[0].send(message)
            return list(self._lines[0].receive())
        messages = [*self.results(), message]
        for at, line in enumerate(self._lines):
            line.send(messages[:at] + messages[at + 1 :])
        return messages[:-1]

    def results(self) -> list[Any]:
        """In the first process, what each child's work returned."""
        return [line.receive() for line in self._lines]

    def __enter__(self) -> Team:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        for line in self._lines:
            line.close()
        for queue in self._queues:
            os.close(queue)
        for child in self._children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
