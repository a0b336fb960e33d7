"""Adding and erasing the values that edges forward, for any op that declares its edges.

One operand can feed several inputs, as a loop's `yield` feeds both the next iteration and the
results. That *ties* them: none can be added or erased without the others.
"""

from __future__ import annotations

from collections.abc import Sequence

from dfa.graph.elements import ElementRegion
from dfa.graph.flow import Edge, Node
from dfa.interfaces.resolved import behavior
from dfa.ir.builder import Builder
from dfa.ir.nodes import Block, Operation, Value
from dfa.ir.terms import Type


class Bundle:
    """A set of nodes whose inputs are tied, so that they can only be added and erased together.

    For example, a loop's `yield` ties the region's arguments to the loop's results. The lists of
    inputs are aligned at their ends. `feeds` has one edge for each operand list that feeds them.
    `erasable` is the number of trailing inputs that every edge feeds. The bundle is `extensible` if
    every edge can take one more operand.
    """

    def __init__(self, node: Node) -> None:
        self.nodes = [node]
        self.feeds: list[Edge] = []
        self.extensible = True
        self.erasable = len(node.inputs)
        if node.after is None and not node.block.is_entry:
            self.feeds = node.incoming
        else:
            self._close()
        for member in self.nodes:
            if member in member.graph.entries:
                self.extensible, self.erasable = False, 0
            for edge in member.incoming:
                if edge.segment < 0:
                    self.extensible = self.extensible and _filler(edge) != ""
                fed = len(edge.handed) if edge.segment < 0 else edge.count
                self.erasable = min(self.erasable, fed)

    def _close(self) -> None:
        seen: set[tuple[Operation, int]] = set()
        members = set(self.nodes)
        for member in self.nodes:
            tied = handed_to(member) if member.after is None else []
            for edge in member.incoming:
                if edge.handed:
                    tied.append(member.graph.nodes_of(_owner(edge.handed[0]))[0])
                elif edge.segment < 0:
                    self.feeds.append(edge)
                elif (edge.op, edge.segment) not in seen:
                    seen.add((edge.op, edge.segment))
                    self.feeds.append(edge)
                    tied += [e.target for e in edge.source.outgoing if e.segment == edge.segment]
            for node in tied:
                if node not in members:
                    members.add(node)
                    self.nodes.append(node)


def _owner(argument: Value) -> Block:
    assert argument.owner is not None
    return argument.owner


def handed_to(entry: Node) -> list[Node]:
    """Given a region's first node, returns the nodes that its arguments are forwarded to."""
    region = entry.block.parent
    if region is None or not entry.block.is_entry:
        return []
    tails = [entry.graph.nodes_of(block)[-1] for block in region.blocks]
    return [edge.target for tail in tails for edge in tail.outgoing if edge.handed]


def _filler(edge: Edge) -> str:
    """The terminator that can fill the empty region which this edge skips, if there is one."""
    declared = None if edge.skips is None else behavior(edge.op).region_branch
    return "" if declared is None else declared.terminator


class Forwarding:
    """Collects changes to the values that edges forward, and applies them with one edit per op.

    The graph is stale after the first change, but its nodes and edges can be used until `apply`.
    """

    def __init__(self) -> None:
        self._appended: dict[Operation, dict[int, list[Value]]] = {}
        self._erased: dict[Operation, set[int]] = {}
        self._inputs: dict[Node, set[int]] = {}
        self._resized: dict[Operation, None] = {}
        self._routes: dict[ElementRegion, set[int]] = {}

    def add_inputs(self, node: Node, types: Sequence[Type]) -> list[Value]:
        """Adds block arguments or results to a node at once, and returns them.

        Do the same for every node of its `Bundle`, and call `feed` for each of the bundle's
        `feeds`.
        """
        self._note(node)
        return (node.block.add_arguments if node.after is None else node.after.add_results)(types)

    def feed(self, edge: Edge, values: list[Value]) -> None:
        """Makes an edge also forward these values, to the inputs that `add_inputs` added."""
        if edge.skips is None:
            self._appended.setdefault(edge.op, {})[edge.segment] = values
        else:
            Builder(edge.skips.append(Block()), None, edge.op).create(_filler(edge), values)

    def erase(self, bundle: Bundle, from_end: int) -> None:
        """Erases one set of tied inputs, and the operands that feed them.

        `from_end` is their position from the end, where 1 is the last. When `apply` runs, only
        erased operands may still use those inputs.
        """
        for node in bundle.nodes:
            self._inputs.setdefault(node, set()).add(len(node.inputs) - from_end)
            self._note(node)
        for edge in bundle.feeds:
            self.erase_operand(edge.op, edge.start + edge.count - from_end)

    def erase_route(self, region: ElementRegion, number: int) -> None:
        """Erases an element route that its op does not need, with its operands and inputs."""
        self._routes.setdefault(region, set()).add(number)
        route = region.routes[number]
        for position in route.operands:
            self.erase_operand(region.op, position)
        if route.yielded >= 0:
            self.erase_operand(region.terminator, route.yielded)

    def erase_operand(self, op: Operation, position: int) -> None:
        """Erases one operand of an op, when `apply` runs."""
        self._erased.setdefault(op, set()).add(position)

    def _note(self, node: Node) -> None:
        owner = node.owner
        if owner is not None:
            self._resized[owner] = None

    def apply_operands(self) -> None:
        """Applies only the changes to operands, which is the first half of `apply`.

        After it, ops that only fed erased inputs are unused and can be erased.
        """
        for op, appended in self._appended.items():
            op.edit_operands(self._erased.pop(op, ()), appended)
        for op, erased in self._erased.items():
            op.edit_operands(erased)
        self._appended, self._erased = {}, {}

    def apply(self) -> None:
        """Applies all the collected changes."""
        self.apply_operands()
        for node, indices in self._inputs.items():
            if node.after is None:
                node.block.erase_arguments(indices)
            else:
                node.after.erase_results(indices)
        for region, numbers in self._routes.items():
            op, routes = region.op, [region.routes[number] for number in numbers]
            op.regions[0].entry.erase_arguments({at for each in routes for at in each.arguments})
            op.erase_results({each.result for each in routes if each.result >= 0})
            op.set_attrs(region.without(numbers) or {})
        for op in self._resized:
            declared = behavior(op).region_branch
            if declared is not None and declared.resized is not None:
                declared.resized(op)
