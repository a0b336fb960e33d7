"""A team of forked processes that share out work, and tell each other only plain data."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, BinaryIO, Final

from dfa.children import end_child, tie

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


class _Channel:
    """One process's ends of the two pipes between it and another."""

    def __init__(self, reading: BinaryIO, writing: BinaryIO) -> None:
        self._reading = reading
        self._writing = writing

    def send(self, message: Any) -> None:
        data = marshal.dumps(message)
        rest = memoryview(len(data).to_bytes(_LENGTH) + data)
        while rest:
            rest = rest[self._writing.write(rest) :]

    def receive(self) -> Any:
        try:
            return marshal.loads(self._reading.read(int.from_bytes(self._reading.read(_LENGTH))))
        except EOFError:
            raise ChildProcessError("a process has stopped") from None

    def close(self) -> None:
        self._reading.close()
        self._writing.close()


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

    A child never reports an error itself: it stops, and the others then get an `OSError`.
    """

    def __init__(self, weights: Sequence[int], count: int) -> None:
        self._lots = _runs(weights, _LOTS)
        self._number = 0
        self._channels: list[_Channel] = []
        self._queues: list[BinaryIO] = []
        self._to_close = ExitStack()
        count = min(count, 1 + (sum(weights) - max(weights)) // SMALLEST_SHARE)
        loads = [sum(weights[at] for at in lot) for lot in self._lots]
        runs = _runs([load + 1 for load in loads], count)
        self._runs = [bytes(sorted(run, key=lambda lot: -loads[lot])) for run in runs]

    def _pipe(self) -> tuple[BinaryIO, BinaryIO]:
        reading, writing = os.pipe()
        keep = self._to_close.enter_context
        return keep(open(reading, "rb")), keep(open(writing, "wb", buffering=0))

    def start(self, work: Callable[[], Any]) -> None:
        """Forks the children, which do `work` and end. The first process goes on."""
        for run in self._runs:
            queue, filling = self._pipe()
            with filling:
                filling.write(run)
            self._queues.append(queue)
        for number in range(1, len(self._runs)):
            (from_parent, to_child), (from_child, to_parent) = self._pipe(), self._pipe()
            self._channels.append(_Channel(from_child, to_child))
            childs_channel = _Channel(from_parent, to_parent)
            lifeline = self._pipe()
            child = os.fork()
            if child == 0:
                self._serve(number, childs_channel, lifeline, work)
            self._to_close.callback(end_child, child)
            childs_channel.close()

    def _serve(
        self,
        number: int,
        channel: _Channel,
        lifeline: tuple[BinaryIO, BinaryIO],
        work: Callable[[], Any],
    ) -> None:
        try:
            # In this order, it does not matter whether the parent has ended already.
            tie(lifeline[0].fileno(), os.getpid())
            lifeline[1].close()
            for inherited in self._channels:
                inherited.close()
            self._number, self._channels = number, [channel]
            channel.send(work())
        finally:
            os._exit(0)

    def claims(self) -> Iterator[int]:
        """The positions of the items that fall to this process.

        It starts on a run of its own, since neighbours have much in common, and then helps out.
        """
        for queue in self._queues[self._number :] + self._queues[: self._number]:
            while lot := os.read(queue.fileno(), 1):
                yield from self._lots[lot[0]]

    def exchange(self, message: Any) -> list[Any]:
        """Every process gives a message, and gets those of the others."""
        if self._number:
            self._channels[0].send(message)
            return list(self._channels[0].receive())
        messages = [*self.results(), message]
        for at, channel in enumerate(self._channels):
            channel.send(messages[:at] + messages[at + 1 :])
        return messages[:-1]

    def results(self) -> list[Any]:
        """In the first process, what each child's work returned."""
        return [channel.receive() for channel in self._channels]

    def __enter__(self) -> Team:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._to_close.close()
