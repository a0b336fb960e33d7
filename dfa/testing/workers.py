"""Runs tasks in forked processes, or in this one, and gives their results in order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Generic, TypeVar

from dfa.children import flush_streams, fork_child
from dfa.interpreter.stops import check_time, time_left

T = TypeVar("T")
R = TypeVar("R")
_LONGEST_WAIT = 3600.0


class Workers(Generic[T, R]):
    """`count` processes that call `work`. With none, a task is done when its result is taken.

    Tasks and results are pickled. A task that raises, or whose process dies, is done again in this
    process, so that its error is the same as without workers. `take` raises `OutOfTime` at the time
    limit whatever the workers are doing, and they end with the context.
    """

    def __init__(self, work: Callable[[T], R], count: int) -> None:
        self._work = work
        self._count = count if hasattr(os, "fork") else 0
        self._tasks: dict[int, T] = {}
        self._waiting: deque[int] = deque()
        self._results: dict[int, list[R]] = {}
        self._idle: list[Connection] = []
        self._busy: dict[Connection, int] = {}
        self._taken = 0
        self._to_close = ExitStack()

    def __enter__(self) -> Workers[T, R]:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._to_close.close()

    def submit(self, task: T) -> None:
        number = self._taken + len(self._tasks)
        self._tasks[number] = task
        self._waiting.append(number)

    def take(self) -> R:
        """The result of the oldest task."""
        self._hand_out()
        while self._taken not in self._results and self._busy:
            ready = wait(list(self._busy), min(max(time_left(), 0), _LONGEST_WAIT))
            for line in [each for each in self._busy if each in ready]:
                self._receive(line)
            if not ready:
                check_time()
            self._hand_out()
        found = self._results.pop(self._taken, [])
        if not found:
            check_time()
            found = [self._work(self._tasks[self._taken])]
        self.skip()
        return found[0]

    def skip(self) -> None:
        """Forgets the oldest task."""
        if self._waiting and self._waiting[0] == self._taken:
            self._waiting.popleft()
        del self._tasks[self._taken]
        self._taken += 1

    def _hand_out(self) -> None:
        while self._waiting and (self._idle or self._count):
            line, number = self._idle.pop() if self._idle else self._fork(), self._waiting.popleft()
            self._busy[line] = number
            with suppress(OSError):
                line.send(self._tasks[number])

    def _receive(self, line: Connection) -> None:
        number = self._busy.pop(line)
        try:
            self._results[number] = line.recv()
            self._idle.append(line)
        except (EOFError, OSError):
            self._results[number] = []

    def _fork(self) -> Connection:
        self._count -= 1
        ours, theirs = Pipe()
        self._to_close.callback(ours.close)
        with theirs:
            fork_child(lambda: self._serve(theirs, ours), self._to_close)
        return ours

    def _serve(self, line: Connection, parents: Connection) -> None:
        parents.close()
        while True:
            task = line.recv()
            try:
                found = [self._work(task)]
            except Exception:
                found = []
            flush_streams()
            line.send(found)
