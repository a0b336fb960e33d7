"""The lattice protocol, and the two simplest lattices."""

from __future__ import annotations

from typing import Any, Final, Generic, TypeVar

F = TypeVar("F")


class Lattice(Generic[F]):
    """A set of immutable facts that `==` compares, ordered from `bottom` to `top`.

    A subclass gives `bottom`, `top` and `join`. Higher facts say less. One with infinite rising
    chains also gives `widen`.
    """

    bottom: F
    top: F
    lifted = False
    """If so, a sparse rule is called only on facts between bottom and top."""

    def join(self, left: F, right: F) -> F:
        """The least fact that is above both."""
        raise NotImplementedError

    def leq(self, left: F, right: F) -> bool:
        return self.join(left, right) == right

    def meet(self, left: F, right: F) -> F:
        """A fact that holds wherever both do. The default is exact only for ordered facts."""
        return right if self.leq(right, left) else left

    def widen(self, old: F, new: F) -> F:
        """A fact above `new`, which is above `old`. Repeated widening must settle."""
        return new

    def narrow(self, old: F, new: F) -> F:
        """A fact between `new` and `old`, which is above it. It is applied only a few times."""
        return new


class BooleanLattice(Lattice[bool]):
    """False is bottom, and join is `or`: the fact is that something may be so."""

    bottom = False
    top = True

    def join(self, left: bool, right: bool) -> bool:
        return left or right


class Extreme:
    """The top or the bottom of a lattice that has no natural one."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str | tuple[Any, ...]:
        """`TOP` and `BOTTOM` are known by identity, so they are pickled and copied by name."""
        return "TOP" if self is TOP else "BOTTOM" if self is BOTTOM else (Extreme, (self.name,))


TOP: Final[Any] = Extreme("top")
BOTTOM: Final[Any] = Extreme("bottom")


class FlatLattice(Lattice[F]):
    """Any values, side by side between `BOTTOM` and `TOP`. Rules see only the values."""

    bottom = BOTTOM
    top = TOP
    lifted = True

    def join(self, left: F, right: F) -> F:
        if left is BOTTOM:
            return right
        return left if right is BOTTOM or _identical(left, right) else self.top

    def meet(self, left: F, right: F) -> F:
        if left is TOP:
            return right
        return left if right is TOP or _identical(left, right) else self.bottom


def _identical(left: object, right: object) -> bool:
    """`==`, but 0.0 and -0.0 differ."""
    if isinstance(left, float) and isinstance(right, float):
        return repr(left) == repr(right)
    return left == right
