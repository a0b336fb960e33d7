"""The limits on input, and the interpreter settings that work within them needs."""

from __future__ import annotations

import gc
import os
import sys
from _thread import allocate_lock, get_ident, get_native_id
from collections.abc import Callable
from contextlib import suppress
from typing import Final, TypeVar

from dfa.caches import LOCK
from dfa.collector import COLLECTOR

if sys.platform == "linux":
    from resource import RLIM_INFINITY, RLIMIT_STACK, getrlimit, setrlimit

R = TypeVar("R")

MAX_REGION_DEPTH: Final = 2048
MAX_TERM_DEPTH: Final = 256
"""Nesting of types and attributes."""
MAX_AFFINE_DEPTH: Final = 1024
MAX_INTEGER_WIDTH: Final = 65536

_BASE_FRAMES: Final = 2800
"""Enough for any type, attribute or affine expression, and few enough for a thread's C stack."""
_FRAMES_PER_REGION: Final = 15
SHALLOW: Final = 32
"""So many levels of regions need no more frames."""
_DEEP_STACK: Final = 120 << 20
"""Linux keeps at least 128 MB free below the main thread's stack."""
_DEEP_THREAD: Final = "dfa-deep-stack"
_STACK_SIZE_LOCK: Final = allocate_lock()
_MAX_REENTRY: Final = 200


class _Settings:
    """The process-wide settings. The first thread in saves them, and the last out restores them."""

    def __init__(self) -> None:
        self.entries: dict[int, int] = {}
        """How many times each thread has entered."""
        self.collecting = False
        self._recursion = 0
        self._raised_to = 0
        self._stack: tuple[int, int] | None = None

    def save(self) -> None:
        self.collecting = gc.isenabled()
        self._recursion = sys.getrecursionlimit()
        self._raised_to = 0
        gc.disable()

    def make_room(self, nesting: int) -> None:
        frames = _BASE_FRAMES + _FRAMES_PER_REGION * max(nesting - SHALLOW, 0)
        if frames > sys.getrecursionlimit():
            if nesting > SHALLOW and self._stack is None:
                self._grow_stack()
            sys.setrecursionlimit(frames)
            self._raised_to = frames

    def _grow_stack(self) -> None:
        """In Python 3.11 only the recursion limit keeps recursion through C inside the stack."""
        if sys.platform == "linux":
            soft, hard = self._stack = getrlimit(RLIMIT_STACK)
            wanted = _DEEP_STACK if hard == RLIM_INFINITY else min(_DEEP_STACK, hard)
            if soft != RLIM_INFINITY and soft < wanted:
                setrlimit(RLIMIT_STACK, (wanted, hard))

    def restore(self) -> None:
        if self.collecting:
            COLLECTOR.promote()
            gc.enable()
        if self._stack is not None and sys.platform == "linux":
            setrlimit(RLIMIT_STACK, self._stack)
            self._stack = None
        if sys.getrecursionlimit() == self._raised_to:
            # This thread may have gone past the old limit while another had it raised.
            with suppress(RecursionError):
                sys.setrecursionlimit(self._recursion)

    def after_fork(self) -> None:
        """The other threads are gone, and will never leave."""
        others = [thread for thread in self.entries if thread != get_ident()]
        for thread in others:
            del self.entries[thread]
        if others and not self.entries:
            self.restore()


_settings: Final = _Settings()
_restartable: Final[set[int]] = set()
"""The threads with an ordinary stack that are in `read_in_bulk`."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_settings.after_fork)


class BulkWork:
    """A context for building or rewriting much IR. Threads may be in it together.

    It pauses the cyclic collector, whose passes over a growing IR would triple the time, and makes
    room for recursion through `nesting` levels of regions. Ask for no more than is needed, since
    the recursion limit is what stops a user's endless recursion before the C stack runs out.
    `reading` is the length of the text that is about to become a module.
    """

    def __init__(self, nesting: int = MAX_REGION_DEPTH, reading: int = 0) -> None:
        self._nesting = nesting
        self._reading = reading

    def __enter__(self) -> None:
        thread, entries = get_ident(), _settings.entries
        count = entries.get(thread, 0)
        if count >= _MAX_REENTRY:
            raise RecursionError("dfa is called from within itself too many times")
        if not count and (_settings.collecting if entries else gc.isenabled()):
            COLLECTOR.collect_if_due(self._reading)
        with LOCK:
            if not entries:
                _settings.save()
            _settings.make_room(self._nesting)
            entries[thread] = count + 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        thread, entries = get_ident(), _settings.entries
        with LOCK:
            entries[thread] -= 1
            if not entries[thread]:
                del entries[thread]
                if not entries:
                    _settings.restore()


def in_bulk(nesting: int, work: Callable[..., R], *arguments: object) -> R:
    """Calls a function that runs users' code inside `BulkWork`, on a stack that fits the room.

    Only the main thread's stack can grow, so elsewhere deep IR gets a thread of its own.
    """
    if nesting > SHALLOW and not _has_deep_stack():
        return _on_deep_stack(nesting, work, *arguments)
    thread, entries = get_ident(), _settings.entries
    if nesting <= SHALLOW and 0 < entries.get(thread, 0) < _MAX_REENTRY:
        # This happens several times for each function, and the settings are already right.
        entries[thread] += 1
        try:
            return work(*arguments)
        finally:
            entries[thread] -= 1
    with BulkWork(nesting):
        return work(*arguments)


class _TooDeep(BaseException):
    """Ends a reading that is to start again on a larger stack."""


def read_in_bulk(length: int, read: Callable[[], R]) -> R:
    """As `in_bulk`, for a text of this length, whose nesting is not known before it is read."""
    thread = get_ident()
    with BulkWork(0, length):
        if thread in _restartable or _has_deep_stack():
            return read()
        _restartable.add(thread)
        try:
            with suppress(_TooDeep):
                return read()
        finally:
            _restartable.discard(thread)
        return _on_deep_stack(0, read)


def _has_deep_stack() -> bool:
    if sys.platform == "linux" and get_native_id() == os.getpid():
        return True
    from threading import current_thread

    return current_thread().name == _DEEP_THREAD


def _on_deep_stack(nesting: int, work: Callable[..., R], *arguments: object) -> R:
    from concurrent.futures import Future
    from contextvars import copy_context
    from threading import Thread, stack_size

    outcome: Future[R] = Future()

    def run() -> None:
        try:
            outcome.set_result(in_bulk(nesting, work, *arguments))
        except BaseException as error:
            outcome.set_exception(error)

    thread = Thread(target=copy_context().run, args=[run], name=_DEEP_THREAD)
    with _STACK_SIZE_LOCK:
        usual = stack_size(_DEEP_STACK)
        try:
            thread.start()
        finally:
            stack_size(usual)
    return outcome.result()


def make_room(nesting: int) -> None:
    """Inside `BulkWork`: regions have turned out to nest this deep."""
    if get_ident() in _restartable:
        raise _TooDeep
    with LOCK:
        if _settings.entries:
            _settings.make_room(nesting)
