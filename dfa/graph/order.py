"""Weak topological order (Bourdoncle, "Efficient chaotic iteration strategies with widenings").

Bourdoncle's own algorithm is quadratic in the nesting of loops. This one finds the loops with
union-find (Havlak, "Nesting of reducible and irreducible loops"), and then makes each of them
contiguous within the reverse postorder. An edge into the side of a loop is looked at only once
(Ramalingam, "Identifying loops in almost linear time").
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence


class Search:
    """A depth-first search from each root in turn, of a graph whose nodes are numbered from 0.

    `number` has each node's position in `preorder`, or -1 if it is not reached.
    """

    def __init__(self, successors: list[list[int]], roots: Sequence[int]) -> None:
        size = len(successors)
        number = [-1] * size
        parent = [-1] * size
        last = [-1] * size
        waiting = [0] * size
        preorder: list[int] = []
        order: list[int] = []
        cyclic = False
        for root in roots:
            if number[root] >= 0:
                continue
            node = root
            number[node] = len(preorder)
            preorder.append(node)
            while node >= 0:
                targets = successors[node]
                if waiting[node] == len(targets):
                    last[node] = len(preorder) - 1
                    order.append(node)
                    node = parent[node]
                    continue
                # Taking the last successor first keeps the reverse postorder close to the text.
                waiting[node] += 1
                target = targets[len(targets) - waiting[node]]
                if number[target] < 0:
                    number[target] = len(preorder)
                    preorder.append(target)
                    parent[target] = node
                    node = target
                elif last[target] < 0:
                    cyclic = True
        order.reverse()
        self.number = number
        self.parent = parent
        self.last = last
        """The greatest number in each node's subtree."""
        self.preorder = preorder
        self.reverse_postorder = order
        self.cyclic = cyclic

    def encloses(self, ancestor: int, node: int) -> bool:
        """Returns whether `node` is in the subtree of `ancestor` in the search tree."""
        return self.number[ancestor] <= self.number[node] <= self.last[ancestor]


def predecessors_of(successors: list[list[int]]) -> list[list[int]]:
    """Given each node's successors, returns each node's predecessors."""
    predecessors: list[list[int]] = [[] for _ in successors]
    for source, targets in enumerate(successors):
        for target in targets:
            predecessors[target].append(source)
    return predecessors


class WeakOrder:
    """A weak topological order of the nodes that the roots reach.

    In `nodes`, every edge goes forward or to the head of a component, which is a loop. If the node
    at position `p` is a head, `ends[p]` is the last position of its component. Otherwise it is -1.
    """

    def __init__(self, successors: list[list[int]], roots: Sequence[int]) -> None:
        search = Search(successors, roots)
        self.nodes = search.reverse_postorder
        self.ends = [-1] * len(self.nodes)
        if search.cyclic:
            self._nest(search, successors)

    def _nest(self, search: Search, successors: list[list[int]]) -> None:
        count = len(successors)
        head = [-1] * count
        outermost = list(range(count))
        sizes = [1] * count
        latches, crossings = _other_edges(search, successors)
        entries: dict[int, list[int]] = {}
        for node in reversed(search.preorder):
            if node in crossings:
                for source, target in crossings[node]:
                    entries.setdefault(_find(outermost, target), []).append(source)
            if node in latches:
                pending = latches[node]
                while pending:
                    member = _find(outermost, pending.pop())
                    if member != node:
                        head[member] = outermost[member] = node
                        sizes[node] += sizes[member]
                        pending.append(search.parent[member])
                        if member in entries:
                            pending += entries[member]
        free = [0] * count
        top = 0
        nodes = [0] * len(self.nodes)
        for node in self.nodes:
            if head[node] < 0:
                position = top
                top += sizes[node]
            else:
                position = free[head[node]]
                free[head[node]] += sizes[node]
            nodes[position] = node
            free[node] = position + 1
            if node in latches:
                self.ends[position] = position + sizes[node] - 1
        self.nodes = nodes


def _other_edges(
    search: Search, successors: list[list[int]]
) -> tuple[dict[int, list[int]], dict[int, list[tuple[int, int]]]]:
    """Of the edges outside the search's tree: the sources of back edges by their targets, and the
    others by the nearest common ancestor of their ends, below which no loop has both."""
    latches: dict[int, list[int]] = {}
    crossings: dict[int, list[tuple[int, int]]] = {}
    path: list[int] = []
    for source in search.preorder:
        while path and not search.encloses(search.preorder[path[-1]], source):
            path.pop()
        path.append(search.number[source])
        for target in successors[source]:
            if search.encloses(target, source):
                latches.setdefault(target, []).append(source)
            elif search.parent[target] != source and search.number[target] >= path[0]:
                ancestor = search.preorder[path[bisect_right(path, search.number[target]) - 1]]
                crossings.setdefault(ancestor, []).append((source, target))
    return latches, crossings


def _find(links: list[int], node: int) -> int:
    while links[node] != node:
        links[node] = links[links[node]]
        node = links[node]
    return node
