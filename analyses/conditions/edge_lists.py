"""The facts of `Conditions`: lists of edges that share their older parts, and so form a tree."""

from __future__ import annotations

from typing import Final

from dfa.graph import Edge


class EdgeList:
    """The condition of `edge` holds, and so does all that `earlier` says.

    `jump` is an ancestor, chosen so that any other is a logarithmic number of steps away (Myers,
    "An applicative random-access stack").
    """

    __slots__ = ("depth", "earlier", "edge", "jump")

    def __init__(self, edge: Edge | None = None, earlier: EdgeList | None = None) -> None:
        self.edge = edge
        self.earlier: EdgeList = self if earlier is None else earlier
        self.jump: EdgeList = self.earlier
        self.depth: int = 0
        if earlier is not None:
            self.depth = earlier.depth + 1
            far = earlier.jump
            if earlier.depth - far.depth == far.depth - far.jump.depth:
                self.jump = far.jump

    def __reduce__(self) -> tuple[object, ...]:
        return _list_of, (self.edges(), self is UNREACHABLE)

    def edges(self, most: int = -1) -> list[Edge]:
        """The edges, or the `most` latest of them, latest first."""
        edges: list[Edge] = []
        fact = self
        while fact.edge is not None and len(edges) != most:
            edges.append(fact.edge)
            fact = fact.earlier
        return edges


EMPTY: Final = EdgeList()
UNREACHABLE: Final = EdgeList()


def _list_of(edges: list[Edge], never: bool) -> EdgeList:
    fact = UNREACHABLE if never else EMPTY
    for edge in reversed(edges):
        fact = EdgeList(edge, fact)
    return fact


def common_tail(left: EdgeList, right: EdgeList) -> EdgeList:
    """What holds wherever either does: their nearest common ancestor."""
    if left is UNREACHABLE or right is UNREACHABLE:
        return right if left is UNREACHABLE else left
    if left.depth < right.depth:
        left, right = right, left
    while left.depth > right.depth:
        left = left.jump if left.jump.depth >= right.depth else left.earlier
    while left is not right:
        if left.jump is right.jump:
            left, right = left.earlier, right.earlier
        else:
            left, right = left.jump, right.jump
    return left
