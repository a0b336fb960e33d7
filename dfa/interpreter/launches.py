"""Kernels that run as a grid of programs, and the pointers that they take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from dfa.errors import UsageError
from dfa.ir.terms import Type

AXES = 3
_MOST_PROGRAMS = (1 << 31) - 1


def pointee_of(type: Type) -> Type | None:
    """What a typed pointer such as `!tt.ptr<f32>` points to. None for any other type."""
    found: Type | None = getattr(type, "parameters", {}).get("pointee_type")
    return found


@attrs.frozen
class Launch:
    """Selects which `program` of a Triton kernel's `grid` runs.

    An axis that is omitted has one program. The default grid is the smallest that contains the
    program. Without a `program`, every program of the grid runs in turn, on the same memory.
    """

    program: Sequence[int] | None = None
    grid: Sequence[int] | None = None

    def __attrs_post_init__(self) -> None:
        if max(len(self.program or ()), len(self.grid or ())) > AXES:
            raise UsageError(f"a grid has at most {AXES} axes")
        if not all(0 <= at < size for at, size in zip(self.first, self.sizes, strict=True)):
            raise UsageError(f"the grid {list(self.sizes)} has no program {list(self.first)}")
        if max(self.sizes) > _MOST_PROGRAMS:
            raise UsageError(f"a grid has at most {_MOST_PROGRAMS} programs along an axis")

    @property
    def first(self) -> tuple[int, ...]:
        """The id of the first program to run, on all three axes."""
        return (*(self.program or ()), *[0] * AXES)[:AXES]

    @property
    def sizes(self) -> tuple[int, ...]:
        """The size of the grid on all three axes."""
        return (*(self.grid or [at + 1 for at in self.first]), *[1] * AXES)[:AXES]

    def programs(self) -> Iterator[tuple[int, ...]]:
        """Yields the id of each program to run."""
        if self.program is not None:
            return iter([self.first])
        xs, ys, zs = map(range, self.sizes)
        return ((x, y, z) for z in zs for y in ys for x in xs)
