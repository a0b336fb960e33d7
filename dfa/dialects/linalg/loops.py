"""The loop nest that a structured op stands for."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.errors import require
from dfa.ir import (
    DIM,
    DYNAMIC,
    NUMBER,
    AffineExpr,
    AffineMap,
    MemRefType,
    TensorType,
    Type,
)


class IterationSpace:
    """At each point of the loops, the op's region gets one element of every operand.

    `maps` has, for each operand, the subscripts of that element. `kinds` has "parallel" or
    "reduction" for each loop.
    """

    def __init__(self, maps: Sequence[AffineMap], kinds: Sequence[str]) -> None:
        self.maps = tuple(maps)
        self.kinds = tuple(kinds)


def projection(loops: int, kept: Sequence[int]) -> AffineMap:
    return AffineMap.get(loops, 0, [AffineExpr(DIM, loop) for loop in kept])


def kinds_by_output(loops: int, kept: Sequence[int]) -> list[str]:
    """A loop is a reduction unless it is among the output's subscripts."""
    return ["parallel" if loop in kept else "reduction" for loop in range(loops)]


def indexed_sizes(type: Type) -> tuple[int, ...]:
    """An operand that is neither a tensor nor a memref is one element, even if it is a vector."""
    if not isinstance(type, TensorType | MemRefType):
        return ()
    require(type.shape is not None, f"needs ranked operands, not {type}")
    return type.shape or ()


def indexed_element(type: Type) -> Type:
    return type.element if isinstance(type, TensorType | MemRefType) else type


def loop_of(subscript: AffineExpr, loops: int) -> int | None:
    """The loop whose variable this is, even if it is written as `d0 + 0`, which MLIR simplifies."""
    if not subscript.sides:
        return subscript.value if subscript.kind == DIM else None
    point = [1_000_003 * 7**loop + loop for loop in range(loops)]
    try:
        value = subscript.evaluate(point, ())
    except (ZeroDivisionError, IndexError):
        return None
    return point.index(value) if value in point else None


def check_loops(types: Sequence[Type], loops: IterationSpace) -> None:
    count = len(loops.kinds)
    require(len(loops.maps) == len(types), "needs one indexing map for each operand")
    axes: list[tuple[int, AffineExpr, int]] = []
    for at, map in enumerate(loops.maps):
        sizes = indexed_sizes(types[at])
        require(map.dims == count, f"needs map {at} to have a dimension for each of {count} loops")
        require(not map.symbols, f"cannot have symbols in map {at}")
        if len(sizes) != len(map.expressions):
            require(False, f"needs operand {at} to have rank {len(map.expressions)}")
        axes += zip([at] * len(sizes), map.expressions, sizes, strict=True)
    trips: dict[int | None, int] = {}
    for _, subscript, size in axes:
        trips.setdefault(loop_of(subscript, count), size)
    trips.pop(None, None)
    require(len(trips) == count, "needs each loop to be a whole subscript of some operand")
    if DYNAMIC not in trips.values():
        _check_bounds(axes, [trips[loop] - 1 for loop in range(count)])


def _check_bounds(axes: list[tuple[int, AffineExpr, int]], last: list[int]) -> None:
    """As in MLIR, only the first and the last point of the loops are tried."""
    first = [0] * len(last)
    for at, subscript, size in axes:
        if size in (DYNAMIC, 0):
            continue
        try:
            low, high = sorted([subscript.evaluate(first, ()), subscript.evaluate(last, ())])
        except ZeroDivisionError:
            continue
        fits = high + 1 == size if subscript.kind == DIM else high < size
        if low < 0 or not fits:
            require(False, f"indexes a size of {size} in operand {at} from {low} to {high}")


def scaled(loop: int, factor: int) -> AffineExpr:
    variable = AffineExpr(DIM, loop)
    return variable if factor == 1 else variable.combine("*", AffineExpr(NUMBER, factor))
