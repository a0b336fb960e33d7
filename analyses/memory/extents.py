"""Objects, the parts of them that ops touch, and which of those may overlap."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import Final

from dfa.ir import Operation, Type, Value

# The kinds of object, in an order in which those that may be the same as one kind are adjacent.
RESTRICTED: Final = 0
"""Object kind: no other address points into it, but another thread or unknown op may touch it."""
ESCAPED: Final = 1
"""Object kind: allocated in this function, and its address has escaped."""
UNKNOWN: Final = 2
"""Object kind: whatever an address of unknown origin points into."""
EVERYTHING: Final = 3
"""Object kind: all the memory that an unknown op may touch."""
ARGUMENT: Final = 4
"""Object kind: it existed before this call of the function."""
GLOBAL: Final = 5
"""Object kind: a global variable."""
PRIVATE: Final = 6
"""Object kind: newly allocated, and touched only by ops given its address, one at a time."""

_REACH: Final = [(3, 4), (2, 4), (1, 6), (0, 6), (2, 6), (2, 5), (0, 0)]
"""For each kind, the range of the kinds of the other objects that may be the same."""


class MemoryObject:
    """An abstract object: what the value `address` points into, or the global `symbol`.

    `kind` is a constant such as `ARGUMENT` or `PRIVATE`. The object `EVERYTHING` has no address or
    symbol.
    """

    __slots__ = ("address", "kind", "number", "symbol")

    def __init__(
        self, kind: int, number: int, address: Value | None, symbol: Operation | None
    ) -> None:
        self.kind = kind
        self.number = number
        self.address = address
        self.symbol = symbol

    def may_be(self, other: MemoryObject) -> bool:
        """Returns whether the two may be the same object at run time."""
        low, high = _REACH[self.kind]
        return self is other or low <= other.kind < high


class Extent:
    """A memory location: `size` bytes at `offset` bytes from `origin`, in one of `objects`.

    If `size` is None, it may be any part of those objects. `type` is the type that is accessed, if
    known. `base` is the address with all views stripped off. `origin` is `base` if the distance
    from that is constant. Otherwise it is the last view that added a variable amount, or a tuple
    that stands for the subscripts.

    A comparison of two extents assumes that the values in their `anchors` were not redefined in
    between, as they would be in the next iteration of a loop.
    """

    __slots__ = ("base", "objects", "offset", "origin", "size", "type")

    def __init__(
        self,
        objects: list[MemoryObject],
        base: Value | None,
        origin: object = None,
        offset: int = 0,
        size: int | None = None,
        type: Type | None = None,
    ) -> None:
        self.objects = objects
        self.base = base
        self.origin = origin
        self.offset = offset
        self.size = size
        self.type = type

    @property
    def key(self) -> object:
        """Equal for two loads or stores only if they access the same type at the same address."""
        return self.origin, self.offset, self.size, self.type

    @property
    def anchors(self) -> list[Value]:
        """The SSA values that the address is computed from."""
        parts = self.origin if isinstance(self.origin, tuple) else (self.origin,)
        return [each for each in (self.base, *parts) if isinstance(each, Value)]

    def covers(self, other: Extent) -> bool:
        """Returns whether this extent is known to include every byte of another."""
        if self.size is None or other.size is None:
            return self.type is not None and self.key == other.key
        inside = self.offset <= other.offset <= self.offset + self.size - other.size
        return inside and self.origin == other.origin

    def may_overlap(self, other: Extent) -> bool:
        """Returns whether the two extents may share a byte."""
        if self.size is not None and other.size is not None and self.origin == other.origin:
            return other.offset - self.size < self.offset < other.offset + other.size
        return any(one.may_be(each) for one in self.objects for each in other.objects)


class ExtentIndex:
    """An index over extents, for finding those that may overlap a given one.

    `entries` has the positions of the extents, once for each of their objects. It is sorted so that
    the answer to a query is a few ranges of it.
    """

    def __init__(self, extents: Sequence[Extent]) -> None:
        self._origins: dict[object, int] = {}
        self._sizes: list[dict[int, None]] = []
        rows: list[tuple[int, ...]] = []
        for number, extent in enumerate(extents):
            origin, size = -1, extent.size
            if size is not None:
                origin = self._origins.setdefault(extent.origin, len(self._sizes))
                if origin == len(self._sizes):
                    self._sizes.append({})
                self._sizes[origin][size] = None
            for each in extent.objects:
                rows.append((each.kind, each.number, origin, size or 0, extent.offset, number))
        rows.sort()
        self._rows = rows
        self.entries = [row[5] for row in rows]
        self._kinds = [bisect_left(rows, (kind,)) for kind in range(PRIVATE + 1)]
        """Where the rows of each kind of object start."""
        self._objects = {each for extent in extents for each in extent.objects}

    def overlapping(self, extent: Extent) -> list[tuple[int, int]]:
        """Returns the ranges of `entries` that may overlap an extent."""
        spans = []
        for each in extent.objects:
            low, high = _REACH[each.kind]
            spans.append((self._kinds[low], self._kinds[high]))
            if not low <= each.kind < high and each in self._objects:
                spans.append(self._span((each.kind,), each.number, each.number + 1))
        origin = None if extent.size is None else self._origins.get(extent.origin)
        if origin is not None:
            for each in extent.objects:
                start, end = self._span((each.kind, each.number), origin, origin + 1)
                before = [(low, min(high, start)) for low, high in spans if low < start]
                spans = before + [(max(low, end), high) for low, high in spans if high > end]
            spans += self._near(extent, False)
        return [span for span in spans if span[0] < span[1]]

    def covered(self, extent: Extent) -> list[tuple[int, int]]:
        """Returns the ranges of `entries` that lie within an extent, which must have a size."""
        return self._near(extent, True)

    def _near(self, extent: Extent, within: bool) -> list[tuple[int, int]]:
        origin, spans = self._origins.get(extent.origin), []
        if origin is not None and extent.size is not None:
            start, end = extent.offset, extent.offset + extent.size
            for size in self._sizes[origin]:
                low, high = (start, end - size + 1) if within else (start - size + 1, end)
                for each in extent.objects:
                    spans.append(self._span((each.kind, each.number, origin, size), low, high))
        return spans

    def _span(self, prefix: tuple[int, ...], low: int, high: int) -> tuple[int, int]:
        return bisect_left(self._rows, (*prefix, low)), bisect_left(self._rows, (*prefix, high))
