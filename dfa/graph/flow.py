"""The successor graph: blocks and regions in one multigraph, for one isolated scope."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeVar, cast

from dfa.caches import cached
from dfa.graph.dominance import Dominators
from dfa.graph.elements import ElementFlow, ElementRegion, element_region
from dfa.graph.links import BARE, Link, RegionLink, branch_links, exits, region_links
from dfa.graph.order import WeakOrder
from dfa.interfaces.conditions import Condition
from dfa.interfaces.control import PARALLEL
from dfa.interfaces.resolved import behavior
from dfa.ir.nodes import NO_VALUES, Block, Operation, Region, Value, item_of
from dfa.ir.snapshot import Snapshot

T = TypeVar("T")


class Node:
    """A node of a `FlowGraph`: a block, or the part of one between ops with regions.

    A block is split after each op whose regions are in the graph. In the part that follows, `after`
    is that op. `inputs` are the values that incoming edges define: the block's arguments, or the
    results of `after` if it is sequential. `steers` says that the node's `last` op is such a
    sequential op. An op that `PassesElements` counts as sequential here, but its region is a
    `sequential_root`.

    `sequential_root` is the nearest enclosing region whose op is not sequential. `border` is the
    nearest whose op is neither sequential nor parallel. Nothing may be moved across a border.
    """

    __slots__ = (
        "after",
        "block",
        "border",
        "first",
        "graph",
        "incoming",
        "index",
        "inputs",
        "last",
        "outgoing",
        "sequential_root",
        "steers",
    )

    def __init__(
        self, graph: FlowGraph, block: Block, after: Operation | None, root: Region, border: Region
    ) -> None:
        self.graph = graph
        self.block = block
        self.after = after
        self.sequential_root = root
        self.border = border
        self.index = 0
        self.first: Operation | None = block.first if after is None else after.next
        self.last: Operation | None = None if self.first is None else block.last
        self.inputs = block.arguments if after is None else NO_VALUES
        self.steers = False
        self.incoming: list[Edge] = []
        self.outgoing: list[Edge] = []

    @property
    def ops(self) -> list[Operation]:
        """A new list of the ops from `first` to `last`."""
        ops = []
        op = self.first
        while op is not None:
            ops.append(op)
            op = None if op is self.last else op.next
        return ops

    @property
    def owner(self) -> Operation | None:
        """The region op that passes control to this node, which follows it or starts its region."""
        return self.after or (self.block.parent_op if self.block.is_entry else None)

    def entering_edge(self) -> Edge | None:
        """Returns the edge by which every path first arrives here, or None if there are several."""
        dominators, only = self.graph.dominators, None
        for edge in self.incoming:
            source = edge.source.index
            if source < self.graph.reachable and not dominators.dominates(self.index, source):
                if only is not None:
                    return None
                only = edge
        return only

    def __repr__(self) -> str:
        return f"<node {self.index}>"

    def __reduce__(self) -> tuple[object, ...]:
        return item_of, (self.graph, "nodes", self.index)


class Edge:
    """An edge of a `FlowGraph`. `op` is the terminator or the region op that takes it.

    It forwards `count` operands of `op`, from position `start`, to the target's inputs from
    position `first`. `condition` holds when it is taken. A `foreign` edge enters or leaves a region
    that is not sequential, and forwards nothing. If the edge stands for an empty region, `skips` is
    that region.

    Inputs can also be fed without operands: by the region arguments in `handed`, or by the
    `elements` of other values.
    """

    __slots__ = (
        "condition",
        "constraint",
        "count",
        "elements",
        "first",
        "foreign",
        "handed",
        "op",
        "segment",
        "skips",
        "source",
        "start",
        "target",
    )

    def __init__(self, source: Node, target: Node, op: Operation, link: Link) -> None:
        self.source = source
        self.target = target
        self.op = op
        self.segment = link.segment
        self.start = link.start
        self.count = link.count
        self.first = len(target.inputs) - link.count
        self.condition: Condition | None = link.condition
        self.constraint = link.constraint
        self.foreign = False
        self.skips: Region | None = None
        self.handed = link.operands(op) if link.hands_arguments else NO_VALUES
        self.elements: ElementFlow | None = None

    @property
    def operands(self) -> list[Value]:
        """The operands that the edge forwards."""
        return self.op.operands[self.start : self.start + self.count]

    @property
    def goes_back(self) -> bool:
        """Whether it is a back edge. Every cycle has one, which leads to a component's head."""
        return self.target.index <= self.source.index

    @property
    def leaves_region(self) -> bool:
        """Whether `op` is a terminator that returns control to the enclosing op."""
        return not self.op.successors and not self.op.regions

    def forwards(self, position: int) -> bool:
        """Returns whether the edge forwards the operand of `op` at this position."""
        return self.start <= position < self.start + self.count

    def operand_for(self, input: Value) -> int:
        """Returns the position of the operand that feeds an input of the target, or -1."""
        return -1 if input.index < self.first else self.start + input.index - self.first

    def value_for(self, input: Value) -> Value | None:
        """Returns the value that the edge gives to an input of the target, or None."""
        if input.index >= self.first:
            return self.op.operands[self.start + input.index - self.first]
        at = input.index - self.first + len(self.handed)
        return self.handed[at] if at >= 0 else None

    def input_for(self, position: int) -> Value:
        """Returns the input of the target that the operand at this position feeds."""
        return self.target.inputs[self.first + position - self.start]

    def __repr__(self) -> str:
        return f"<edge {self.source.index} -> {self.target.index}>"

    def __reduce__(self) -> tuple[object, ...]:
        return item_of, (self.source, "outgoing", self.source.outgoing.index(self))


_NO_NODES: Final[list[Node]] = []
_NO_EDGES: Final[list[Edge]] = []


class FlowGraph:
    """The successor graph of a verified op: one control-flow graph over its blocks and regions.

    An isolated op inside it counts as an ordinary op. `nodes` are in weak topological order, and
    `ends` is as in `WeakOrder`. The first `reachable` nodes are those that a path from `entries`
    leads to. The graph does not follow later edits of the IR.
    """

    def __init__(self, scope: Operation) -> None:
        self.scope = scope
        self.nodes: list[Node] = []
        self.ends: list[int] = []
        self.reachable = 0
        self.conditional = False
        """Whether any edge has a condition."""
        self.element_regions: dict[Operation, ElementRegion] = {}
        """The ops that pass elements to their region."""
        self.masked: set[Operation] = set()
        """The ops whose results do not follow from their own operands alone."""
        self._starts: dict[Block, Node] = {}
        self._parts: dict[Block, list[Node]] = {}
        self._derived: dict[object, object] = {}
        self._snapshot = Snapshot(scope)
        self._following: dict[Operation, Node] = {}
        self._regions: list[tuple[Node, Node, Operation, list[RegionLink] | None]] = []
        pending = [(region, region, region) for region in reversed(scope.regions)]
        while pending:
            region, root, border = pending.pop()
            self._add_region(region, root, border, pending)
        for before, after, op, links in self._regions:
            if op in self.element_regions:
                self._connect_elements(before, after, self.element_regions[op])
            elif links is None:
                self._connect_foreign(before, after, op)
            else:
                self._connect_routes(before, after, links)
        self.entries = [self._starts[region.entry] for region in scope.regions if region.blocks]
        self._sort()
        while self.reachable < len(self.nodes) and self._bridge_endless_ops():
            self._sort()

    def __reduce__(self) -> tuple[object, ...]:
        """A copy is built again from a copy of the IR, and its nodes and edges found by place."""
        return FlowGraph, (self.scope,)

    @property
    def stale(self) -> bool:
        """Whether the IR has been edited since the graph was made."""
        return self._snapshot.stale

    def dispose(self) -> None:
        """Empties the graph, so that its memory is freed without the cyclic collector."""
        for node in self.nodes:
            node.incoming = node.outgoing = _NO_EDGES
        for derived in self._derived.values():
            if _is_disposable(type(derived)):
                cast(Any, derived).dispose()
        self.nodes, self.entries, self._regions = [], [], []
        self._starts, self._parts, self._following, self._derived = {}, {}, {}, {}

    def _add_region(
        self,
        region: Region,
        root: Region,
        border: Region,
        pending: list[tuple[Region, Region, Region]],
    ) -> None:
        """Adds a region's nodes and the edges between its blocks, and queues the regions in it."""
        starts, tails = [], []
        for block in region.blocks:
            node = self._starts[block] = Node(self, block, None, root, border)
            starts.append(node)
            self.nodes.append(node)
            if block.nested:
                for op in block.region_ops:
                    if not op.is_isolated:
                        node = self._split_after(node, op, pending)
            tails.append(node)
        for tail in tails:
            last = tail.block.last
            if last is not None and last.successors:
                links = branch_links(last.shape)
                for at, successor in enumerate(last.successors):
                    self._connect(tail, starts[successor.index], last, links[at])

    def _split_after(
        self, node: Node, op: Operation, pending: list[tuple[Region, Region, Region]]
    ) -> Node:
        following = Node(self, node.block, op, node.sequential_root, node.border)
        node.last = op
        self.nodes.append(following)
        self._parts.setdefault(node.block, [node]).append(following)
        links = region_links(op)
        elements = element_region(op) if links is None else None
        if elements is not None:
            self.element_regions[op] = elements
        if links is not None or elements is not None:
            node.steers = True
            following.inputs = op.results
        self._following[op] = following
        self._regions.append((node, following, op, links))
        declared = behavior(op).region_branch
        parallel = declared is not None and declared.kind == PARALLEL
        shared = links is not None or (parallel and declared is not None and not declared.sealed)
        for region in reversed(op.regions):
            if declared is not None and declared.masks:
                self.masked.update([each for block in region.blocks for each in block.ops])
            root = region if links is None else node.sequential_root
            pending.append((region, root, node.border if shared else region))
        return following

    def _connect(self, source: Node, target: Node, op: Operation, link: Link) -> Edge:
        edge = Edge(source, target, op, link)
        source.outgoing.append(edge)
        target.incoming.append(edge)
        if link.condition is not None:
            self.conditional = True
        return edge

    def _connect_routes(self, before: Node, after: Node, links: list[RegionLink]) -> None:
        for each in links:
            source = before if each.source is before.last else self._tail(each.source)
            region = each.region
            if region is None or region.blocks:
                target = after if region is None else self._starts[region.entry]
                self._connect(source, target, each.source, each.link)
            else:
                bare = Link(-1, 0, 0, each.link.condition)
                self._connect(source, after, each.source, bare).skips = region

    def _connect_elements(self, before: Node, after: Node, region: ElementRegion) -> None:
        op, terminator = region.op, region.terminator
        entry, tail = self._starts[op.regions[0].entry], self._tail(terminator)
        self._connect(before, entry, op, BARE).elements = region.entering
        self._connect(tail, entry, terminator, BARE).elements = region.repeating
        self._connect(tail, after, terminator, BARE).elements = region.leaving
        self._connect(before, after, op, BARE).elements = region.skipping

    def _connect_foreign(self, before: Node, after: Node, op: Operation) -> None:
        """Each region may run any number of times. No fact may rely on an order among them."""
        for region in op.regions:
            if region.blocks:
                entry = self._starts[region.entry]
                self._connect(before, entry, op, BARE).foreign = True
                for terminator in exits(region):
                    self._connect(self._tail(terminator), entry, terminator, BARE).foreign = True
                    self._connect(self._tail(terminator), after, terminator, BARE).foreign = True
        self._connect(before, after, op, BARE).foreign = True

    def _bridge_endless_ops(self) -> bool:
        """MLIR's dominance takes every op to end, so what follows one must count as reachable."""
        endless = [
            each for each in self._regions if each[0].index < self.reachable <= each[1].index
        ]
        for before, after, op, _ in endless:
            self._connect(before, after, op, BARE)
        return bool(endless)

    def _tail(self, terminator: Operation) -> Node:
        assert terminator.parent is not None
        return self.nodes_of(terminator.parent)[-1]

    def _sort(self) -> None:
        nodes = self.nodes
        for index, node in enumerate(nodes):
            node.index = index
        if len(nodes) == 1 and not nodes[0].outgoing:
            self.ends, self.reachable = [-1], 1
            return
        successors = self.successors()
        order = WeakOrder(successors, [entry.index for entry in self.entries])
        self.nodes = [nodes[index] for index in order.nodes]
        self.ends = order.ends
        self.reachable = len(order.nodes)
        if self.reachable < len(nodes):
            reached = set(order.nodes)
            rest = [index for index in range(len(nodes)) if index not in reached]
            order = WeakOrder([[t for t in each if t not in reached] for each in successors], rest)
            self.nodes += [nodes[index] for index in order.nodes]
            self.ends += [end + self.reachable if end >= 0 else -1 for end in order.ends]
        for index, node in enumerate(self.nodes):
            node.index = index

    @property
    def region_ops(self) -> list[Operation]:
        """The ops whose regions are in the graph, outer ones first."""
        return list(self._following)

    def successors(self) -> list[list[int]]:
        """Returns, for each node, the indices of its successors."""
        return [[edge.target.index for edge in node.outgoing] for node in self.nodes]

    def nodes_of(self, block: Block) -> list[Node]:
        """Returns the nodes of a block in order, or none if it is not in this graph."""
        start = self._starts.get(block)
        return _NO_NODES if start is None else self._parts.get(block) or [start]

    def node_of(self, op: Operation) -> Node:
        """Returns the node that contains an op."""
        block = op.parent
        assert block is not None
        parts = self._parts.get(block) if self._parts else None
        if parts is None:
            return self._starts[block]
        block.number()
        low, high = 0, len(parts) - 1
        while low < high:
            middle = (low + high) // 2
            last = parts[middle].last
            if last is not None and last.order < op.order:
                low = middle + 1
            else:
                high = middle
        return parts[low]

    def node_fed(self, value: Value) -> Node | None:
        """Returns the node that has this value as an input, or None for an ordinary result."""
        op = value.op
        if op is None:
            assert value.owner is not None
            return self._starts[value.owner]
        node = self._following.get(op) if op.regions else None
        return node if node is not None and node.inputs else None

    def node_after(self, op: Operation) -> Node:
        """Returns the node that follows an op whose regions are in the graph."""
        return self._following[op]

    def contains(self, op: Operation) -> bool:
        """Returns whether an op is in one of the graph's nodes."""
        return op.parent in self._starts

    def derived(self, make: Callable[[FlowGraph], T]) -> T:
        """Returns `make(graph)`, and caches it. Its `dispose`, if any, runs with the graph's."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])

    @property
    def dominators(self) -> Dominators:
        """The dominator tree, over node indices.

        A value that is defined in a region may dominate a node at which it is out of scope.
        """
        return self.derived(_dominators)


@cached
def _is_disposable(kind: Any) -> bool:
    """A failed `hasattr` makes an exception and its message, in compiled code."""
    return hasattr(kind, "dispose")


def _dominators(graph: FlowGraph) -> Dominators:
    return Dominators(graph.successors(), [entry.index for entry in graph.entries])
