"""Erasing what `Liveness` finds dead: inputs with the operands that feed them, and ops.

Some dead values have to stay, such as the argument of a loop whose tied result is live. What feeds
those is *revived*, and stays too.
"""

from __future__ import annotations

from dfa.analyses.evident_uses import is_evidently_live
from dfa.analyses.liveness import Liveness
from dfa.analyses.redundant_inputs import RedundantInputs
from dfa.graph import Bundle, ElementRegion, FlowGraph, Forwarding, Node
from dfa.interfaces import behavior
from dfa.ir import Operation, Rewriter, Value, erase_together
from dfa.passes import PassContext
from dfa.solver import SparseFacts


class Tie:
    """Values that can only be erased together, and the operands that feed them."""

    def __init__(self, op: Operation, values: list[Value], feeders: list[Value], what: str) -> None:
        self.op = op
        self.values = values
        self.feeders = feeders
        self.what = what
        self.kept = False

    def erase(self, forwarding: Forwarding) -> None:
        raise NotImplementedError


class _InputTie(Tie):
    def __init__(self, bundle: Bundle, from_end: int, op: Operation) -> None:
        values = [node.inputs[-from_end] for node in bundle.nodes if len(node.inputs) >= from_end]
        feeders = [
            edge.op.operands[edge.start + edge.count - from_end]
            for edge in bundle.feeds
            if edge.count >= from_end
        ]
        super().__init__(op, values, feeders, "removed a successor input")
        self.kept = from_end > bundle.erasable
        self._bundle = bundle
        self._from_end = from_end

    def erase(self, forwarding: Forwarding) -> None:
        forwarding.erase(self._bundle, self._from_end)


class _RouteTie(Tie):
    """One route of an op that passes elements to its region, and those that go with it."""

    def __init__(self, region: ElementRegion, numbers: list[int]) -> None:
        values = [each for at in numbers for each in region.values_fed(region.routes[at])]
        feeders = [each for at in numbers for each in region.feeders(region.routes[at])]
        super().__init__(region.op, values, feeders, "removed an unused input or result")
        self._region = region
        self.numbers = numbers

    def erase(self, forwarding: Forwarding) -> None:
        for number in self.numbers:
            forwarding.erase_route(self._region, number)


class DeadValues:
    """Add graphs and any further ties, then `decide`, which is the last use of the facts."""

    def __init__(self, live: SparseFacts[bool], rewriter: Rewriter) -> None:
        self.live = live
        self._rewriter = rewriter
        self._ties: list[Tie] = []
        self._tie_of: dict[Value, Tie] = {}
        self._copies: dict[Value, Value] = {}
        self._revived: set[Value] = set()
        self._ops: list[Operation] = []

    def add_tie(self, tie: Tie) -> None:
        self._ties.append(tie)
        for value in tie.values:
            self._tie_of[value] = tie

    def add_inputs(self, graph: FlowGraph) -> None:
        """Considers the inputs that are dead, and those that only copy another value."""
        for region in graph.element_regions.values():
            self._add_routes(region)
        nodes = [node for node in graph.nodes if node.inputs and node not in graph.entries]
        nodes = [node for node in nodes if node.owner not in graph.element_regions]
        if not nodes:
            return
        copies, bundles = graph.derived(RedundantInputs), dict[Node, Bundle]()
        for node in nodes:
            distinct = []
            for input in node.inputs:
                if self.live[input] and input in copies.originals:
                    self._copies[input] = copies.originals[input]
                elif self.live[input]:
                    distinct.append(input)
            if len(distinct) > 1:
                self._copies.update(copies.twins(node, distinct))
            for input in node.inputs:
                if input not in self._tie_of and (input in self._copies or not self.live[input]):
                    if node not in bundles:
                        bundle = Bundle(node)
                        bundles.update(dict.fromkeys(bundle.nodes, bundle))
                    near = node.after or node.first or graph.scope
                    self.add_tie(_InputTie(bundles[node], len(node.inputs) - input.index, near))

    def _add_routes(self, region: ElementRegion) -> None:
        """A route that stays has a tie too: it keeps what feeds it, even if that is dead."""
        groups: dict[int, list[int]] = {}
        for number, route in enumerate(region.routes):
            groups.setdefault(number if route.goes_with < 0 else route.goes_with, []).append(number)
        ties = [_RouteTie(region, numbers) for numbers in groups.values()]
        dead = [tie for tie in ties if not any(self.live[m] for m in tie.values)]
        going = {number for tie in dead for number in tie.numbers}
        if dead and region.without(going) is None:
            going = set()
            for tie in dead:
                if region.without(going.union(tie.numbers)) is not None:
                    going.update(tie.numbers)
        for tie in ties:
            tie.kept = tie.numbers[0] not in going
            self.add_tie(tie)

    def _revive(self, values: list[Value]) -> None:
        """A plain search and no analysis, since what stays hangs on what the rewriter allows."""
        pending = list(values)
        while pending:
            value = pending.pop()
            if value in self._revived or self.live[value]:
                continue
            self._revived.add(value)
            tie = self._tie_of.get(value)
            if tie is not None:
                if not tie.kept:
                    tie.kept = True
                    pending += tie.feeders
            elif value.op is not None:
                pending += value.op.operands

    def _keep(self, tie: Tie) -> None:
        tie.kept = True
        self._revive(tie.feeders)

    def decide(self) -> None:
        for tie in self._ties:
            if tie.kept or any(self.live[m] and m not in self._copies for m in tie.values):
                self._keep(tie)
        for tie in self._ties:
            if not tie.kept and not self._rewriter.allow(tie.op, tie.what):
                self._keep(tie)
        self._find_users(
            [m for t in self._ties if not t.kept for m in t.values if not self.live[m]]
        )

    def _find_users(self, erased: list[Value]) -> None:
        """A dead value's uses are operands of erased ties, or of ops that are dead too."""
        seen: set[Operation] = set()
        for value in erased:
            for use in value.uses:
                op = use.op
                if op not in seen and behavior(op).disposable:
                    seen.add(op)
                    self._ops.append(op)
                    erased += op.results

    def apply(self) -> None:
        forwarding = Forwarding()
        for copy, original in self._copies.items():
            kept = self._tie_of[copy].kept
            if not kept or (copy.first_use is not None and self._allows_copy(copy)):
                copy.replace_with(self._copies.get(original, original))
        for tie in self._ties:
            if not tie.kept:
                tie.erase(forwarding)
        forwarding.apply_operands()
        erase_together(self._ops)
        forwarding.apply()

    def _allows_copy(self, copy: Value) -> bool:
        return self._rewriter.allow(self._tie_of[copy].op, "bypassed a successor input")


def _may_lose_input(node: Node) -> bool:
    graph = node.graph
    if node in graph.entries:
        return False
    copies = graph.derived(RedundantInputs)
    if copies.originals or node.owner in graph.element_regions:
        return True
    if len(node.inputs) > 1 and copies.twins(node, node.inputs):
        return True
    return not all(is_evidently_live(input, graph) for input in node.inputs)


def remove_inputs_once(scope: Operation, context: PassContext) -> bool:
    """Says whether anything changed."""
    graph, before = context.analyses.graph(scope), context.rewriter.count
    if any(node.inputs and _may_lose_input(node) for node in graph.nodes):
        dead = DeadValues(context.analyses.local(Liveness, scope), context.rewriter)
        dead.add_inputs(graph)
        dead.decide()
        dead.apply()
    return context.rewriter.count != before
