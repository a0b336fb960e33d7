"""The conditions that dominate each node, found by the symbols that they are about.

As in LLVM's constraint elimination, they are gathered down the dominator tree. Here each symbol
has lists that share their older parts, so any node can be asked about at any time, and conditions
on other symbols cost nothing however many lie between.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from dfa.analyses.relations.paths import Paths
from dfa.analyses.relations.symbols import Choice, Symbol, forms_in, roots_of
from dfa.arithmetic.linear import Linear, LinearConstraint
from dfa.graph import Node
from dfa.ir import Operation

# The kinds of condition on a symbol, which are listed apart so that none crowds out another.
_BELOW: Final = 0
_ABOVE: Final = 1
_LINK: Final = 2
_CHOICE: Final = 3
_DEAD_END: Final = 4
"""It relates the symbol to one of which nothing else is known."""
_MOST: Final = (4, 4, 16, 6, 2)
"""How many of each kind a question reads, latest first."""


class Guard:
    """A part of the condition with which `op` sends control on."""

    __slots__ = ("op", "part", "roots")

    def __init__(self, op: Operation, part: LinearConstraint | Choice) -> None:
        self.op = op
        self.part = part
        self.roots = roots_of(forms_in([part]))


class _Cell:
    __slots__ = ("earlier", "guard")

    def __init__(self, guard: Guard, earlier: _Cell | None) -> None:
        self.guard = guard
        self.earlier = earlier


class _History:
    """The head of one list, from each place in the preorder of the dominator tree onward."""

    def __init__(self) -> None:
        self.places = [-1]
        self.heads: list[_Cell | None] = [None]

    def change(self, place: int, head: _Cell | None) -> None:
        self.places.append(place)
        self.heads.append(head)


class Guards:
    def __init__(self, paths: Paths, nodes: list[Node]) -> None:
        """The nodes are those within the border, in the preorder of the dominator tree."""
        self._dominators = dominators = paths.graph.dominators
        self._lists: dict[Symbol, dict[int, _History]] = {}
        own = [_guards_of(paths, node) for node in nodes]
        self._testers: dict[Symbol, set[Operation]] = {}
        for node, guards in zip(nodes, own, strict=True):
            for guard in guards:
                for root in guard.roots if node.entering_edge() is not None else []:
                    self._testers.setdefault(root, set()).add(guard.op)
        undo: list[tuple[int, _History, _Cell | None]] = []
        for node, guards in zip(nodes, own, strict=True):
            place = dominators.number[node.index]
            while undo and not dominators.dominates(undo[-1][0], node.index):
                _, history, head = undo.pop()
                history.change(place, head)
            for guard in guards:
                for symbol in dict.fromkeys(guard.roots + [s for r in guard.roots for s in r.near]):
                    lists = self._lists.setdefault(symbol, {})
                    history = lists.setdefault(self._kind(guard, symbol), _History())
                    undo.append((node.index, history, history.heads[-1]))
                    history.change(place, _pushed(guard, history.heads[-1]))

    def _kind(self, guard: Guard, symbol: Symbol) -> int:
        part = guard.part
        if isinstance(part, Choice):
            return _CHOICE
        if guard.roots == [symbol]:
            return _BELOW if min(part[0].terms.values()) > 0 else _ABOVE
        for root in guard.roots:
            if root is not symbol and root.define is None and self.testers(root) == 1:
                return _DEAD_END
        return _LINK

    def about(self, symbol: Symbol, node: Node) -> list[Guard]:
        found: list[Guard] = []
        place = self._dominators.number[node.index]
        for kind, history in self._lists.get(symbol, {}).items() if place >= 0 else []:
            cell, end = history.heads[bisect_right(history.places, place) - 1], len(found)
            while cell is not None and len(found) < end + _MOST[kind]:
                found.append(cell.guard)
                cell = cell.earlier
        return found

    def testers(self, symbol: Symbol) -> int:
        """How many branches in the function depend on a symbol."""
        return len(self._testers.get(symbol, ()))


def _guards_of(paths: Paths, node: Node) -> list[Guard]:
    edge = node.entering_edge()
    if edge is not None:
        within = edge.source.border is node.border
        return [Guard(edge.op, part) for part in paths.on_edge(edge)] if within else []
    return [Guard(node.incoming[0].op, p) for p in paths.at_merge(node)] if node.incoming else []


def _inequality(guard: Guard) -> Linear | None:
    part = guard.part
    return None if isinstance(part, Choice) or part[1] else part[0]


def _pushed(guard: Guard, head: _Cell | None) -> _Cell:
    """Of two parallel inequalities in a row, only the stronger stays."""
    new, old = _inequality(guard), None if head is None else _inequality(head.guard)
    if head is None or new is None or old is None or new.terms != old.terms:
        return _Cell(guard, head)
    return _Cell(guard, head.earlier) if new.constant < old.constant else head
