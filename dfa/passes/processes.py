"""A group of forked processes that run the same code, claim items of work, and exchange bytes."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, BinaryIO, Final, TypeVar

from dfa.children import flush_streams, fork_child
from dfa.errors import DfaError

T = TypeVar("T")

SMALLEST_SHARE: Final = 200_000
"""Characters of input. Less work than this does not pay for a fork."""
_MOST_PROCESSES: Final = 8
_CHUNKS: Final = 128
"""The work is claimed in about so many parts. One byte must be able to number them."""
_LENGTH: Final = 8


def processors() -> int:
    if not hasattr(os, "fork"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_PROCESSES)


class WorkerLost(DfaError):
    def __init__(self) -> None:
        super().__init__("a worker process ended early; the system may have run out of memory")


class _Channel:
    """One process's ends of the two pipes between it and another."""

    def __init__(self, reading: BinaryIO, writing: BinaryIO) -> None:
        self._reading = reading
        self._writing = writing

    def send(self, message: bytes | list[bytes]) -> None:
        data = marshal.dumps(message)
        rest = memoryview(len(data).to_bytes(_LENGTH) + data)
        try:
            while rest:
                rest = rest[self._writing.write(rest) :]
        except BrokenPipeError:
            raise WorkerLost from None

    def receive(self) -> Any:
        try:
            return marshal.loads(self._reading.read(int.from_bytes(self._reading.read(_LENGTH))))
        except EOFError:
            raise WorkerLost from None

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


class ProcessGroup:
    """Up to `count` processes, for items of work that have these positive weights, in characters.

    The parent has `rank` 0. The workers end with the context, or with the parent.
    """

    def __init__(self, weights: Sequence[int], count: int) -> None:
        self.rank = 0
        self._chunks = _runs(weights, _CHUNKS)
        self._channels: list[_Channel] = []
        self._queues: list[BinaryIO] = []
        self._to_close = ExitStack()
        count = min(count, _CHUNKS, 1 + (sum(weights) - max(weights)) // SMALLEST_SHARE)
        loads = [sum(weights[at] for at in chunk) for chunk in self._chunks]
        runs = _runs([load + 1 for load in loads], count if hasattr(os, "fork") else 1)
        self._runs = [bytes(sorted(run, key=lambda chunk: -loads[chunk])) for run in runs]

    def _pipe(self) -> tuple[BinaryIO, BinaryIO]:
        reading, writing = os.pipe()
        keep = self._to_close.enter_context
        return keep(open(reading, "rb")), keep(open(writing, "wb", buffering=0))

    def _queue(self, run: bytes) -> BinaryIO:
        queue, filling = self._pipe()
        with filling:
            filling.write(run)
        return queue

    def start(self, work: Callable[[], bytes]) -> None:
        """Forks workers that do `work` and end. If the system refuses, fewer do all of it."""
        with suppress(OSError):
            self._queues = [self._queue(run) for run in self._runs]
            for rank in range(1, len(self._runs)):
                (from_parent, to_child), (from_child, to_parent) = self._pipe(), self._pipe()
                ours, theirs = _Channel(from_child, to_child), _Channel(from_parent, to_parent)
                fork_child(partial(self._serve, rank, ours, theirs, work), self._to_close)
                self._channels.append(ours)
                theirs.close()

    def _serve(
        self, rank: int, parents: _Channel, own: _Channel, work: Callable[[], bytes]
    ) -> None:
        for inherited in [parents, *self._channels]:
            inherited.close()
        self.rank, self._channels = rank, [own]
        own.send(work())

    def claims(self) -> Iterator[int]:
        """The positions of the items that fall to this process.

        It starts on a run of its own, since neighbours have much in common, and then steals work.
        """
        if not self._queues:
            yield from [at for chunk in self._chunks for at in chunk]
        for queue in self._queues[self.rank :] + self._queues[: self.rank]:
            while chunk := os.read(queue.fileno(), 1):
                yield from self._chunks[chunk[0]]

    def exchange(self, message: bytes) -> list[bytes]:
        """Every process gives a message, and gets those of the others."""
        if self.rank:
            self._channels[0].send(message)
            return list(self._channels[0].receive())
        messages = [*self.results(), message]
        for at, channel in enumerate(self._channels):
            channel.send(messages[:at] + messages[at + 1 :])
        return messages[:-1]

    def results(self) -> list[bytes]:
        """In the parent, what each worker's `work` returned."""
        return [channel.receive() for channel in self._channels]

    def __enter__(self) -> ProcessGroup:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._to_close.close()


def map_in_processes(work: Callable[[int], T], weights: Sequence[int], count: int) -> list[T]:
    """Returns `work(n)` for each position in `weights`, in order. The results are pickled.

    An exception may not survive pickling. So a process stops at one, and this process then does the
    items that are left in their order, which raises the same error as it would alone.
    """

    def share() -> dict[int, T]:
        own: dict[int, T] = {}
        with suppress(Exception):
            for at in group.claims():
                own[at] = work(at)
        flush_streams()
        return own

    done: dict[int, T] = {}
    if count > 1 and sum(weights) - max(weights, default=0) >= SMALLEST_SHARE:
        import pickle

        with ProcessGroup(weights, count) as group:
            group.start(lambda: pickle.dumps(share()))
            done = share()
            for message in group.results():
                done.update(pickle.loads(message))
    return [done[at] if at in done else work(at) for at in range(len(weights))]
