"""When the cyclic collector runs over IR."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from itertools import compress
from types import GeneratorType
from typing import Final

_LARGE: Final = 20_000
_LEAST_DEBT: Final = 100_000
_BYTES_PER_OBJECT: Final = 32
_FILES: Final = (
    io.BufferedRandom,
    io.BufferedReader,
    io.BufferedWriter,
    io.BytesIO,
    io.FileIO,
    io.StringIO,
    io.TextIOWrapper,
)
"""Once closed, these have nothing left to finalize. A subclass may have."""


class _HasFinalizer(dict[type, bool]):
    """By class. Of a million lookups, only the first for each class runs any Python code."""

    def __missing__(self, kind: type) -> bool:
        return self.setdefault(kind, hasattr(kind, "__del__"))


class Collector:
    """Stands in for the cyclic collector's own schedule, which suits IR badly.

    The collector would go through new IR once in each generation, so that is moved straight to the
    oldest. It also counts objects and not bytes, so a few large constants would never set it off.
    Both are counted here as debt, and a full collection is run when that outgrows what survived
    the last one.
    """

    def __init__(self) -> None:
        self._debt = 0
        self._promoted = False
        self._largest = 0
        self._survivors = 0

    def promote(self) -> None:
        young = gc.get_count()[0]
        if young > _LARGE and age_objects():
            self._promoted = True
            self._debt += young
            self._largest = max(self._largest, young)

    def collect_if_due(self, reading: int) -> None:
        """Reading so many bytes suggests that an earlier module is done with."""
        allowed = max(_LEAST_DEBT, self._survivors) + (0 if reading else 4 * self._largest)
        if self._debt + gc.get_count()[0] > allowed:
            self._debt = self._largest = 0
            gc.collect()
            self._survivors = sys.getallocatedblocks()
        self._debt += reading // _BYTES_PER_OBJECT

    def at_exit(self) -> None:
        """Python would go through the IR several times to free it, as slowly as it was made.

        Freezing prevents that, but also keeps finalizers from running. So it is done only if no
        object has one that matters, as a file does until it is closed.
        """
        if not self._promoted:
            return
        objects = gc.get_objects()
        final = compress(objects, map(_HasFinalizer().__getitem__, map(type, objects)))
        streams = _layers([sys.__stdin__, sys.__stdout__, sys.__stderr__])
        if all(id(each) in streams or _is_finished(each) for each in final):
            gc.freeze()


def age_objects() -> bool:
    """Moves every object to the oldest generation without looking at it, if that is possible."""
    # Thawing would also release what the program has frozen itself.
    if gc.get_freeze_count():
        return False
    gc.freeze()
    gc.unfreeze()
    return True


def _layers(streams: list[object]) -> set[int]:
    buffers = [getattr(each, "buffer", None) for each in streams]
    return set(map(id, [*streams, *buffers, *[getattr(each, "raw", None) for each in buffers]]))


def _is_finished(item: object) -> bool:
    if isinstance(item, GeneratorType):
        return item.gi_frame is None
    if type(item) not in _FILES:
        return False
    try:
        return bool(getattr(item, "closed", False))
    except ValueError:  # It was detached from its file.
        return True


COLLECTOR: Final = Collector()
atexit.register(COLLECTOR.at_exit)
