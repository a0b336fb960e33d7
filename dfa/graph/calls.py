"""The call graph: who calls whom, and which functions can be entered in other ways."""

from __future__ import annotations

from collections.abc import Mapping

from dfa.caches import cached
from dfa.graph.flow import FlowGraph, Node
from dfa.graph.order import WeakOrder
from dfa.interfaces.linkage import is_equivalent
from dfa.interfaces.resolved import behavior, shape_behavior
from dfa.ir.attributes import SymbolRefAttr
from dfa.ir.definition import SYMBOL_TABLE
from dfa.ir.nodes import Block, Operation, Region
from dfa.ir.shape import Shape
from dfa.ir.symbols import Mentions, SymbolTables, nearest_table, symbol_name


class ScopeCalls:
    """The direct and the indirect calls in one scope, and the shapes of all its ops."""

    def __init__(self, graph: FlowGraph) -> None:
        self.calls: list[Operation] = []
        self.stray_calls: list[Operation] = []
        """The calls inside an unknown op. It may be a symbol table, so they are not resolved."""
        self.indirect: list[Operation] = []
        self.shapes: dict[Shape, None] = {graph.scope.shape: None}
        self.size = len(graph.nodes)
        """How many ops and nodes it has."""
        for node in graph.nodes:
            plain = node.border.parent is graph.scope
            op = node.first
            while op is not None:
                self.shapes[op.shape] = None
                self.size += 1
                known = behavior(op)
                if known.callee is not None:
                    (self.calls if plain else self.stray_calls).append(op)
                elif known.call is not None and is_indirect(op):
                    self.indirect.append(op)
                op = None if op is node.last else op.next


class Procedure:
    """A node of the call graph: a function, or another isolated op with a body.

    `calls` has each call to it that analyses can follow, with the caller. If it is `closed`, it has
    no other callers. Mutually recursive procedures have the same `group`.
    """

    def __init__(self, graph: FlowGraph) -> None:
        self.graph = graph
        self.op = graph.scope
        self.calls: list[tuple[Operation, Procedure]] = []
        self.callees: list[Procedure] = []
        self.closed = False
        self.group = -1
        self.recursive = False
        self.number = 0
        self._returns: bool | None = None

    @property
    def exits(self) -> list[Node]:
        """The nodes from which it may return, through a `Returns` op or an unknown op."""
        return self.graph.derived(_exits)

    @property
    def may_return(self) -> bool:
        """False if it has a body with no exit. It is set for a scope whose body is elsewhere."""
        if self._returns is None:
            self._returns = bool(self.exits) or not self.graph.entries
        return self._returns

    @may_return.setter
    def may_return(self, returns: bool) -> None:
        self._returns = returns

    @property
    def size(self) -> int:
        """The total number of its ops, inputs and nodes."""
        return self.graph.derived(_size)


class CallGraph:
    """The call graph of the scopes with these `graphs`. The first scope contains the others.

    `scopes` maps each op to its `Procedure`, and `order` lists those with callees first.
    `AnalysisCache.call_graph` is the usual way to get one.

    The scopes in `elsewhere` can be called, but their bodies are in another process, so they have
    only an `outline_graph`. If there are any, fill in their `callees` and then call `sort`.
    """

    def __init__(
        self, graphs: list[FlowGraph], elsewhere: Mapping[Operation, FlowGraph] | None = None
    ) -> None:
        self.scopes = {graph.scope: Procedure(graph) for graph in graphs}
        for op, outline in (elsewhere or {}).items():
            self.scopes[op] = Procedure(outline)
            self.scopes[op].op = op
        self.targets: dict[Operation, Procedure] = {}
        """The callee of each call that can be followed."""
        self._tables = SymbolTables()
        self._callees: dict[Operation | None, dict[Shape, Procedure | None]] = {}
        self._interposing: dict[Block | None, bool] = {}
        self._unfollowed: set[str] = set()
        shapes: set[Shape] = set()
        mentions = Mentions()
        # A function alone has no call to follow but its own, which is not worth a search of its
        # module's symbols: a pipeline on each function would make that quadratic.
        for caller in self.scopes.values() if len(self.scopes) > 1 else []:
            self._add_calls(caller)
            for shape in caller.graph.derived(ScopeCalls).shapes:
                if shape not in shapes:
                    shapes.add(shape)
                    call = shape_behavior(shape).call
                    mentions.add_shape(shape, "" if call is None else call.callee)
        self.mentioned = mentions.names | self._unfollowed
        """The symbol names that have a use other than a call that can be followed."""
        root = graphs[0].scope
        for scope in self.scopes.values():
            function, name = behavior(scope.op).function, symbol_name(scope.op)
            if function is not None and scope.op is not root and root.shape.traits & SYMBOL_TABLE:
                used = name in self.mentioned
                owner = scope.op.parent_op
                scoped = owner is not None and owner.shape.traits & SYMBOL_TABLE != 0
                scope.closed = scoped and not used and function.private(scope.op.shape)
        self.order: list[Procedure] = []
        if not elsewhere:
            self.sort(list(self.scopes))

    def _add_calls(self, caller: Procedure) -> None:
        references = caller.graph.derived(ScopeCalls)
        scope = caller.op
        table = scope if scope.shape.traits & SYMBOL_TABLE else nearest_table(scope)
        for op in references.calls + references.stray_calls:
            reference = behavior(op).callee
            assert reference is not None
            inner = nearest_table(op) if references.stray_calls and table is not None else table
            callee = self._callee(op.shape, reference, inner)
            if callee is not None:
                self.targets[op] = callee
                callee.calls.append((op, caller))
                caller.callees.append(callee)
            else:
                self._unfollowed.update(reference.path)

    def _callee(
        self, call: Shape, reference: SymbolRefAttr, table: Operation | None
    ) -> Procedure | None:
        known = self._callees.setdefault(table, {})
        if call not in known:
            known[call] = self._resolve(call, reference, table, False)
        return known[call]

    def target(
        self, call: Operation, reference: SymbolRefAttr, user: Operation, equivalent: bool = False
    ) -> Procedure | None:
        """Returns the function that `reference` means at `user`, if `call` can be followed there.

        With `equivalent`, it also accepts a function that the linker may replace by one from the
        same source.
        """
        return self._resolve(call.shape, reference, nearest_table(user), equivalent)

    def _resolve(
        self, call: Shape, reference: SymbolRefAttr, table: Operation | None, equivalent: bool
    ) -> Procedure | None:
        symbol = self._tables.resolve_in(table, reference)
        procedure = None if symbol is None else self.scopes.get(symbol)
        if procedure is None or not _fits(call, procedure.op.shape, equivalent):
            return None
        return None if self._is_interposed(procedure.op) else procedure

    def _is_interposed(self, callee: Operation) -> bool:
        block, function = callee.parent, behavior(callee).function
        if block not in self._interposing:
            ops = [] if block is None else block.ops
            self._interposing[block] = any(behavior(op).interposes for op in ops)
        return self._interposing[block] and (function is None or function.preemptible(callee.shape))

    def sort(self, ops: list[Operation]) -> None:
        """Computes `order`, given all the scopes in the order of the text."""
        groups = recursion_groups({self.scopes[op]: self.scopes[op].callees for op in ops})
        for number, (scope, group) in enumerate(groups.items()):
            scope.number, scope.recursive = number, group >= 0
            scope.group = group if group >= 0 else number
        self.order = list(groups)[::-1]

    def components(self) -> list[list[Procedure]]:
        """Returns the connected components of the graph, each with its callees first."""
        homes: dict[Procedure, list[Procedure]] = {}
        components = []
        for scope in self.order:
            if scope not in homes:
                components.append(homes.setdefault(scope, []))
                pending = [scope]
                while pending:
                    current = pending.pop()
                    for other in current.callees + [caller for _, caller in current.calls]:
                        if other not in homes:
                            homes[other] = homes[scope]
                            pending.append(other)
            homes[scope].append(scope)
        return components


def recursion_groups(callees: dict[Procedure, list[Procedure]]) -> dict[Procedure, int]:
    """Numbers the groups of mutually recursive procedures, and gives the others -1.

    The result lists callers before their callees.
    """
    scopes = list(callees)
    numbers = {scope: number for number, scope in enumerate(scopes)}
    successors = [[numbers[callee] for callee in callees[scope]] for scope in scopes]
    order = WeakOrder(successors, range(len(scopes)))
    groups, end = {}, -1
    for position, number in enumerate(order.nodes):
        end = max(end, order.ends[position])
        groups[scopes[number]] = end if position <= end else -1
    return groups


def is_indirect(call: Operation) -> bool:
    known = behavior(call)
    return known.call is not None and known.callee is None and bool(known.call.pointer)


def leaves(node: Node) -> bool:
    """Returns whether control may return to the function's caller at the end of a node."""
    last = node.block.last
    if last is None or (node.last is not None and node.last is not last):
        return False
    if last.regions and node.last is last and not last.is_isolated:
        return False
    known = behavior(last)
    if last.successors and known.branch is not None:
        return False
    if node.block.parent_op is not node.graph.scope:
        return known.returns
    return known.halts is None


def _exits(graph: FlowGraph) -> list[Node]:
    return [node for node in graph.nodes if leaves(node)]


def _size(graph: FlowGraph) -> int:
    return sum([len(node.ops) + len(node.inputs) + 1 for node in graph.nodes])


def outline_graph(op: Operation) -> FlowGraph:
    """The graph of a copy of a function that has its arguments but no ops."""
    function = behavior(op).function
    body = Region([Block(() if function is None else function.signature(op.shape).inputs)])
    return FlowGraph(Operation(op.shape, [], [], [body]))


@cached
def _fits(call: Shape, callee: Shape, equivalent: bool) -> bool:
    """Whether the body that is here is the one that runs, with the call's own types."""
    function = shape_behavior(callee).function
    if function is None:
        return False
    if not (function.exact(callee) or (equivalent and is_equivalent(callee))):
        return False
    signature, positions = function.signature(callee), shape_behavior(call).arguments
    declared = shape_behavior(call).call
    assert declared is not None
    pointed = declared.symbol(call) is None and declared.pointer == declared.arguments
    given = call.operand_types[positions.start + pointed : positions.stop]
    inputs = signature.inputs
    return given[: len(inputs)] == inputs and call.result_types == signature.results
