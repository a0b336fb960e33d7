"""Common subexpressions, and loads of what is already known to be in memory.

One walk of the dominator tree keeps the latest op of each kind. Only a load that has a match asks
memory SSA for a write in between, so memory costs little where there is nothing to gain.
"""

from __future__ import annotations

from typing import Final

from dfa.analyses.memory import Calls, Extent, FunctionMemory, symbol_of
from dfa.graph import FlowGraph, Node, is_in_order
from dfa.interfaces import (
    ANYWHERE,
    LOAD,
    READS,
    RECURSIVE,
    STORE,
    THREAD,
    TRAPS,
    WRITES,
    AddressOf,
    Behavior,
    behavior,
    moved_value,
)
from dfa.ir import Operation, Region, Value
from dfa.passes import PassContext, scope_pass

_DEEPEST: Final = 8
"""Of the regions that are compared. Each op is described once for every region op around it."""


class _Content:
    """A place holds `value` after `op`, in `node`.

    `earlier` is what was known of the place further up the dominator tree.
    """

    __slots__ = ("earlier", "node", "op", "value")

    def __init__(self, value: Value, op: Operation, node: Node, earlier: _Content | None) -> None:
        self.value = value
        self.op = op
        self.node = node
        self.earlier = earlier


class _Elimination:
    def __init__(self, memory: FunctionMemory, context: PassContext, summarised: bool) -> None:
        self._graph = memory.graph
        self._dominators = memory.graph.dominators
        self._rewriter = context.rewriter
        self._memory = memory
        self._summarised = summarised
        self._computed: dict[Region, dict[object, tuple[Operation, int]]] = {}
        self._contents: dict[Region, dict[object, _Content]] = {}
        self._spans: dict[Region | None, tuple[int, int]] = {}
        self._replaced: list[Operation] = []
        self._analyses = context.analyses
        self._of_thread: set[Value] = set()
        """The values that another thread would have computed differently."""

    def run(self) -> None:
        nodes = self._graph.nodes
        root: Region | None = None
        computed: dict[object, tuple[Operation, int]] = {}
        contents: dict[object, _Content] = {}
        for index in self._dominators.preorder:
            node = nodes[index]
            if node.sequential_root is not root:
                root = node.sequential_root
                computed = self._computed.setdefault(node.border, {})
                contents = self._contents.setdefault(node.sequential_root, {})
            op = node.first
            while op is not None:
                known = behavior(op)
                if not known.effects & ~(TRAPS | THREAD):
                    if known.disposable and op.results:
                        self._compute(op, _key(op, known), known, node, computed)
                elif known.effects & ~TRAPS == RECURSIVE:
                    key = _key_with_regions(op, known)
                    if key is not None:
                        self._compute(op, key, known, node, computed)
                elif (known.kind == LOAD or known.kind == STORE) and not known.effects & ANYWHERE:
                    self._access(op, known, node, contents)
                elif len(op.results) == 1 and self._only_reads(op, known):
                    self._read(op, node, contents)
                op = None if op is node.last else op.next
        # Nodes name their first and last ops, so those had to stay until now.
        for replaced in self._replaced:
            replaced.erase()

    def _compute(
        self,
        op: Operation,
        key: object,
        known: Behavior,
        node: Node,
        computed: dict[object, tuple[Operation, int]],
    ) -> None:
        if self._depends_on_thread(op, known):
            self._of_thread.update(op.results)
            key = (key, self._graph.derived(_same_thread).get(op))
        found = computed.get(key)
        if found is not None:
            twin, index = found
            if self._dominators.dominates(index, node.index) and self._sees(op, twin.results[0]):
                self._replace(op, twin.results, "reused the result of an equal op")
                return
        computed[key] = (op, node.index)

    def _depends_on_thread(self, op: Operation, known: Behavior) -> bool:
        if known.primitive is AddressOf:
            reference = symbol_of(op.results[0])
            symbol = None if reference is None else self._analyses.symbol(op, reference)
            return symbol is None or behavior(symbol).effects & THREAD != 0
        if known.effects & THREAD:
            return True
        return bool(self._of_thread) and not self._of_thread.isdisjoint(op.operands)

    def _access(
        self, op: Operation, known: Behavior, node: Node, contents: dict[object, _Content]
    ) -> None:
        memory, address = self._memory, known.address
        key, value = memory.key(op, address), moved_value(op)
        found = self._dominating(contents.get(key), node)
        loads, what = known.kind == LOAD and known.removable, "reused what memory is known to hold"
        if loads and found is not None:
            if self._reuse(op, found, [memory.extent(op, address)], what):
                value = found.value
        elif self._summarised and found is not None and found.value is value and _is_plain(op):
            what = "erased a store of what memory holds"
            self._reuse(op, found, [memory.extent(op, address)], what)
        contents[key] = _Content(value, op, node, found)

    def _only_reads(self, op: Operation, known: Behavior) -> bool:
        if known.call is None:
            return known.disposable and known.effects & ~TRAPS == READS
        plain = self._summarised and not op.successors and not known.rigid_call
        return plain and not self._memory.effects(op) & ~READS

    def _read(self, op: Operation, node: Node, contents: dict[object, _Content]) -> None:
        """An op or a call that only reads gives the same while nothing changes what it reads."""
        start = self._graph.derived(_same_thread).get(op) if behavior(op).call else None
        key, value = (op.shape, start, *op.operands), op.results[0]
        found = self._dominating(contents.get(key), node)
        what = "reused the result of an equal read"
        if found is not None and self._reuse(op, found, self._memory.touched(op), what):
            value = found.value
        contents[key] = _Content(value, op, node, found)

    def _reuse(self, op: Operation, found: _Content, extents: list[Extent], what: str) -> bool:
        for extent in extents:
            if not self._memory.is_unchanged(extent, found.op, op):
                return False
        return self._sees(op, found.value) and self._replace(op, [found.value], what)

    def _dominating(self, found: _Content | None, node: Node) -> _Content | None:
        while found is not None and not self._dominators.dominates(found.node.index, node.index):
            found = found.earlier
        return found

    def _replace(self, op: Operation, values: list[Value], what: str) -> bool:
        if not self._rewriter.allow(op, what):
            return False
        for result in op.results:
            self._memory.replace(result, values[result.index])
        self._replaced.append(op)
        return True

    def _sees(self, op: Operation, value: Value) -> bool:
        """Whether a value that dominates an op is in scope there: its region may have ended."""
        block, home = op.parent, value.block
        assert block is not None and home is not None
        if block.parent is home.parent:
            return True
        if not self._spans:
            self._spans = _spans(self._graph)
        first, last = self._spans[home.parent]
        return first <= self._spans[block.parent][0] <= last


def _is_plain(store: Operation) -> bool:
    plain = behavior(store).effects & ~TRAPS == WRITES and not store.shape.may_terminate
    return plain and not store.results and not store.regions


def _key(op: Operation, known: Behavior) -> object:
    operands = op.operands
    if not operands:
        return op.shape
    if len(operands) == 1:
        return (op.shape, operands[0])
    if len(operands) > 2:
        return (op.shape, *operands)
    left, right, primitive = operands[0], operands[1], known.primitive
    if primitive is None or id(left) < id(right):
        return (op.shape, left, right)
    if primitive.commutative or known.predicate == "eq" or known.predicate == "ne":
        return (op.shape, right, left)
    return (op.shape, left, right)


def _key_with_regions(op: Operation, known: Behavior) -> object:
    """None unless each region is at most one block, of ops without effects."""
    key: list[object] = []
    fits = known.removable and bool(op.results) and _describe(op, {}, key, _DEEPEST)
    return tuple(key) if fits else None


def _describe(op: Operation, numbers: dict[Value, int], key: list[object], depth: int) -> bool:
    """A value from inside goes by its number, and one from outside by itself."""
    known = behavior(op)
    if known.effects & ~(TRAPS | RECURSIVE) or op.successors or known.primitive is AddressOf:
        return False
    key.append(op.shape)
    key += [numbers.get(value, value) for value in op.operands]
    for region in op.regions:
        if len(region.blocks) > 1 or not depth:
            return False
        for block in region.blocks:
            for argument in block.arguments:
                numbers[argument] = len(numbers)
                key.append(argument.type)
            for inner in block.ops:
                if not _describe(inner, numbers, key, depth - 1):
                    return False
        key.append(None)
    for result in op.results:
        numbers[result] = len(numbers)
    return True


def _same_thread(graph: FlowGraph) -> dict[Operation, Operation]:
    """For each op, one from which the same thread surely runs up to it. Empty if one runs all."""
    starts: dict[Operation, Operation] = {}
    suspends = False
    for node in graph.nodes:
        start = None
        for op in node.ops:
            start = starts[op] = start or op
            if behavior(op).suspends:
                start, suspends = None, True
    several = suspends or any(
        node.sequential_root is not graph.nodes[0].sequential_root for node in graph.nodes
    )
    return starts if several else {}


def _spans(graph: FlowGraph) -> dict[Region | None, tuple[int, int]]:
    """Each region's number in preorder, and the last number inside it."""
    spans: dict[Region | None, tuple[int, int]] = {}
    pending = [(region, -1) for region in graph.scope.regions]
    count = 0
    while pending:
        region, number = pending.pop()
        if number >= 0:
            spans[region] = (number, count - 1)
            continue
        pending.append((region, count))
        count += 1
        for block in region.blocks:
            for part in graph.nodes_of(block):
                if part.after is not None:
                    pending += [(inner, -1) for inner in part.after.regions]
    return spans


@scope_pass("cse", "Eliminate common subexpressions and redundant loads")
def cse(scope: Operation, context: PassContext) -> None:
    if is_in_order(scope):
        memory = FunctionMemory(context.analyses.graph(scope), Calls(context.analyses.symbols))
        _Elimination(memory, context, False).run()


def cse_across_calls(memory: FunctionMemory, context: PassContext) -> None:
    """With summaries of calls, it also removes the calls and the stores that change nothing."""
    _Elimination(memory, context, True).run()
