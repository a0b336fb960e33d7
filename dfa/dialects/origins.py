"""The `origins` of the ops that rearrange elements: where each comes from, in row-major order."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, product
from math import prod


def picked(
    sizes: Sequence[int], picks: Sequence[Sequence[int]], order: Sequence[int] | None = None
) -> list[int]:
    """The elements with the indices `picks[n]` in each dimension n, with the dimensions in `order`.

    An element that lies outside is the first of the next source, as a padding value is.
    """
    axes = range(len(sizes)) if order is None else order
    found = []
    for indices in product(*[picks[axis] for axis in axes]):
        pairs = list(zip(axes, indices, strict=True))
        inside = all(0 <= index < sizes[axis] for axis, index in pairs)
        place = sum([index * prod(sizes[axis + 1 :]) for axis, index in pairs])
        found.append(place if inside else prod(sizes))
    return found


def transposed(sizes: Sequence[int], order: Sequence[int]) -> list[int]:
    return picked(sizes, [range(size) for size in sizes], order)


def overwritten(sizes: Sequence[int], places: Sequence[int]) -> list[int] | None:
    """The first source is written to these `places` of the second, which has these sizes.

    None if a place lies outside, or is written twice.
    """
    count, written = prod(sizes), {place: at for at, place in enumerate(places)}
    if count in written or len(written) < len(places):
        return None
    return [written.get(place, len(places) + place) for place in range(count)]


def concatenated(sources: Sequence[Sequence[int]], along: int) -> list[int]:
    """For sources with these sizes."""
    starts = accumulate([prod(sizes) for sizes in sources[:-1]], initial=0)
    runs = [(start, prod(sizes[along:])) for start, sizes in zip(starts, sources, strict=True)]
    rows = range(prod(sources[0][:along]))
    return [start + row * size + at for row in rows for start, size in runs for at in range(size)]
