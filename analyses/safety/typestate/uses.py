"""Where each address is used, by node."""

from __future__ import annotations

from dfa.analyses.safety.cycles import Cycles
from dfa.analyses.safety.program import AnalyzedFunction
from dfa.graph import Node, Search, predecessors_of
from dfa.interfaces import DESCRIBE, VIEW, Compare, Measures, behavior, declaration
from dfa.ir import Operation, Value


class Usage:
    """How an address and its views are used. `ops` do more than forward it or measure it.

    It is defined in the node `home`, and is not used after the node `horizon`. It `is_hidden` if
    it is used in a region that may run at any time, and `is_merged` if an edge forwards it.
    """

    def __init__(self, home: int) -> None:
        self.home = home
        self.horizon = home
        self.dominator = -1
        """The nearest node that dominates all its uses, if it has any."""
        self.ops: dict[Node, list[Operation]] = {}
        self.is_hidden = False
        self.is_merged = False
        self.is_returned = False


class AddressUses:
    """The `Usage` of each address of one function."""

    def __init__(self, function: AnalyzedFunction) -> None:
        self._function = function
        self._usages: dict[Value, Usage] = {}
        exits = [node.index for node in function.exits]
        self._from_exits = Search(predecessors_of(function.graph.successors()), exits)

    def can_return(self, node: Node) -> bool:
        return self._from_exits.number[node.index] >= 0

    def of(self, base: Value) -> Usage:
        if base not in self._usages:
            self._usages[base] = self._survey(base)
        return self._usages[base]

    def _survey(self, base: Value) -> Usage:
        function, addresses = self._function, [base]
        home, cycles = function.prover.node_of(base), function.graph.derived(Cycles)
        usage = Usage(home.index)
        for address in addresses:
            for use in address.uses:
                op, node = use.op, function.graph.node_of(use.op)
                usage.horizon = max(usage.horizon, cycles.horizon(node, home.index))
                usage.dominator = self._common_dominator(usage.dominator, node.index)
                usage.is_hidden |= node.border is not home.border
                usage.is_returned |= behavior(op).returns
                usage.is_merged |= self._forwards(op, use.index)
                if behavior(op).kind == VIEW and use.index == behavior(op).address:
                    addresses.append(op.results[0])
                elif behavior(op).primitive is Compare:
                    tests = [function.graph.node_of(each.op) for each in op.results[0].uses]
                    usage.horizon = max([usage.horizon, *[each.index for each in tests]])
                elif self.counts(op, use.index):
                    node.block.number()
                    usage.ops.setdefault(node, []).append(op)
        for ops in usage.ops.values():
            ops.sort(key=lambda op: op.order)
        return usage

    def _common_dominator(self, so_far: int, index: int) -> int:
        graph = self._function.graph
        if index >= graph.reachable:
            return so_far
        while so_far > 0 and not graph.dominators.dominates(so_far, index):
            so_far = max(graph.dominators.parent[so_far], 0)
        return index if so_far < 0 else so_far

    def _forwards(self, op: Operation, position: int) -> bool:
        node = self._function.graph.node_of(op)
        return node.last is op and any(edge.forwards(position) for edge in node.outgoing)

    def counts(self, op: Operation, position: int) -> bool:
        known = behavior(op)
        looks = known.returns or known.kind == DESCRIBE or position in known.inspects
        return not looks and declaration(op, Measures) is None and not self._forwards(op, position)
