"""Sets of things that may be so, or that must be so: as frozensets, and as bits of an `int`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from dfa.lattices.lattice import Lattice

T = TypeVar("T")


class Cofinite(Generic[T]):
    """The set of everything except `missing`. It combines with frozensets by `|`, `&` and `-`."""

    def __init__(self, missing: Iterable[T] = ()) -> None:
        self.missing = frozenset(missing)

    def __contains__(self, item: object) -> bool:
        return item not in self.missing

    def __or__(self, other: Set[T]) -> Set[T]:
        if isinstance(other, Cofinite):
            return Cofinite(self.missing & other.missing)
        return Cofinite(self.missing - other)

    def __and__(self, other: Set[T]) -> Set[T]:
        if isinstance(other, Cofinite):
            return Cofinite(self.missing | other.missing)
        return frozenset(other - self.missing)

    def __sub__(self, other: Set[T]) -> Set[T]:
        return self & (other.missing if isinstance(other, Cofinite) else Cofinite(other))

    def __ror__(self, other: frozenset[T]) -> Set[T]:
        return self | other

    def __rand__(self, other: frozenset[T]) -> Set[T]:
        return self & other

    def __rsub__(self, other: frozenset[T]) -> Set[T]:
        return frozenset(other & self.missing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cofinite) and self.missing == other.missing

    def __hash__(self) -> int:
        return hash(self.missing)

    def __repr__(self) -> str:
        return f"all but {set(self.missing)}" if self.missing else "all"


Set = frozenset[T] | Cofinite[T]


class MaySet(Lattice[Set[T]]):
    """Sets whose join is union. Bottom is the empty frozenset, and top is `Cofinite()`."""

    def __init__(self) -> None:
        self.bottom = frozenset()
        self.top = Cofinite()

    def join(self, left: Set[T], right: Set[T]) -> Set[T]:
        return left | right

    def meet(self, left: Set[T], right: Set[T]) -> Set[T]:
        return left & right


class MustSet(Lattice[Set[T]]):
    """Sets whose join is intersection. Top is the empty frozenset, and bottom is `Cofinite()`."""

    def __init__(self) -> None:
        self.bottom = Cofinite()
        self.top = frozenset()

    def join(self, left: Set[T], right: Set[T]) -> Set[T]:
        return left & right

    def meet(self, left: Set[T], right: Set[T]) -> Set[T]:
        return left | right


class MayBits(Lattice[Any]):
    """Like `MaySet`, but a fact is the bits of an `int` or a `Bitset`. Top is -1, or all bits."""

    bottom = 0
    top = -1

    def join(self, left: Any, right: Any) -> Any:
        return left | right

    def meet(self, left: Any, right: Any) -> Any:
        return left & right


class MustBits(Lattice[int]):
    """Like `MustSet`, but a fact is the bits of an `int`. Bottom is -1, or all bits."""

    bottom = -1
    top = 0

    def join(self, left: int, right: int) -> int:
        return left & right

    def meet(self, left: int, right: int) -> int:
        return left | right
