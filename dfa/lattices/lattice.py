"""The lattice protocol, and the two simplest lattices."""

from __future__ import annotations

from typing import Any, Final, Generic, TypeVar

F = TypeVar("F")


class Lattice(Generic[F]):
    """The base class of lattices: a set of facts, ordered from `bottom` to `top`.

    Facts are immutable and are compared with `==`. A higher fact says less about the program. A
    subclass defines `bottom`, `top` and `join`, and also `widen` if it has infinite ascending
    chains.
    """

    bottom: F
    top: F
    lifted = False
    """If true, sparse rules are not called on bottom or top, unless they ask for it."""

    def join(self, left: F, right: F) -> F:
        """Returns the least upper bound of two facts."""
        raise NotImplementedError

    def leq(self, left: F, right: F) -> bool:
        """Returns whether `left` is at or below `right`, that is, at least as precise."""
        return self.join(left, right) == right

    def meet(self, left: F, right: F) -> F:
        """Returns a fact that holds wherever both facts hold.

        The default is the greatest lower bound only if one fact is below the other.
        """
        return right if self.leq(right, left) else left

    def widen(self, old: F, new: F) -> F:
        """Returns a fact at or above `new`, given that `new` is above `old`.

        Repeated widening must reach a fixpoint.
        """
        return new

    def narrow(self, old: F, new: F) -> F:
        """Returns a fact between `new` and `old`, given that `new` is below `old`.

        The solver narrows only a few times, so this need not converge.
        """
        return new


class BooleanLattice(Lattice[bool]):
    """False is bottom, True is top, and join is `or`. True means "this may be so"."""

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
"""The top of the flat and integer lattices: nothing is known."""
BOTTOM: Final[Any] = Extreme("bottom")
"""The bottom of the flat and integer lattices: the value is never computed."""


class FlatLattice(Lattice[F]):
    """The lattice of constant propagation: two different facts join to `TOP`.

    A fact is any Python value, `BOTTOM` or `TOP`. The lattice is lifted, so rules see only the
    values.
    """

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
