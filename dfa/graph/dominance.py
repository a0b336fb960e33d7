"""Dominators by Semi-NCA (Georgiadis, "Linear-time algorithms for dominators and related
problems"), and dominance frontiers (Cooper, Harvey and Kennedy)."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.graph.order import Search, predecessors_of


class Dominators:
    """The dominator tree, or forest, of a graph whose nodes are numbered from 0.

    `parent` has each node's immediate dominator, or -1 for a root or an unreachable node.
    `preorder` lists the reachable nodes so that each subtree is contiguous. `number` has each
    node's position in that list, or -1.
    """

    def __init__(self, successors: list[list[int]], roots: Sequence[int] = (0,)) -> None:
        size = len(successors)
        joined = [*successors, list(roots)]
        search = Search(joined, [size])
        self._predecessors = predecessors_of(joined)
        nodes = search.preorder
        dominator = _immediate_dominators(search, self._predecessors)
        sizes = [1] * len(nodes)
        for at in range(len(nodes) - 1, 0, -1):
            sizes[dominator[at]] += sizes[at]
        self.parent = [-1] * size
        self.number = [-1] * size
        self._last = [-1] * size
        self.preorder = [0] * (len(nodes) - 1)
        free = [0] * len(nodes)
        for node in search.reverse_postorder[1:]:
            at = search.number[node]
            above = dominator[at]
            place = free[above]
            free[above] += sizes[at]
            free[at] = place + 1
            self.parent[node] = nodes[above] if above else -1
            self.number[node] = place
            self._last[node] = place + sizes[at] - 1
            self.preorder[place] = node

    def dominates(self, above: int, below: int) -> bool:
        """Returns whether `below` is reachable, and every path to it passes `above`."""
        return 0 <= self.number[above] <= self.number[below] <= self._last[above]

    def frontiers(self) -> list[list[int]]:
        """Returns the dominance frontier of each node."""
        size = len(self.parent)
        frontiers: list[list[int]] = [[] for _ in range(size)]
        for join in self.preorder:
            if len(self._predecessors[join]) > 1:
                for runner in self._predecessors[join]:
                    if runner == size or self.number[runner] < 0:
                        continue
                    while runner != self.parent[join]:
                        frontier = frontiers[runner]
                        if frontier and frontier[-1] == join:
                            break
                        frontier.append(join)
                        runner = self.parent[runner]
        return frontiers


def _immediate_dominators(search: Search, predecessors: list[list[int]]) -> list[int]:
    """Each node's immediate dominator, with both given by their preorder numbers."""
    nodes, number = search.preorder, search.number
    count = len(nodes)
    dominator = [0] * count
    for at in range(1, count):
        dominator[at] = number[search.parent[nodes[at]]]
    ancestor = list(dominator)
    semi = list(range(count))
    least = list(semi)
    path: list[int] = []
    for at in range(count - 1, 0, -1):
        best = at
        for source in predecessors[nodes[at]]:
            candidate = number[source]
            if candidate > at:
                top = candidate
                while ancestor[top] > at:
                    path.append(top)
                    top = ancestor[top]
                while path:
                    below = path.pop()
                    least[below] = min(least[below], least[ancestor[below]])
                    ancestor[below] = ancestor[top]
                candidate = least[candidate]
            if 0 <= candidate < best:
                best = candidate
        semi[at] = least[at] = best
    for at in range(1, count):
        above = dominator[at]
        while above > semi[at]:
            above = dominator[above]
        dominator[at] = above
    return dominator
