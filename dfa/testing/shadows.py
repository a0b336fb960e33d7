"""Shadow execution, for facts about how a value came to be rather than about what it is.

`shadow(value, inputs)` gives the least fact that is true of a value on one run, from the shadows of
what it was made of there: its op's operands, or what the edge just taken handed it. A tensor has
one shadow for all its elements. Nothing is carried across a call, so there `inputs` is empty.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dfa.graph import FlowGraph
from dfa.interfaces import behavior
from dfa.interpreter import Frame, Observer
from dfa.ir import Operation, Value


class Shadows(Observer):
    """Watches one run. `seen` has each value with each shadow that it had, and the `context`."""

    def __init__(
        self,
        shadow: Callable[[Value, list[Any]], Any],
        graphs: list[FlowGraph],
        context: Callable[[Frame], Any],
    ) -> None:
        self.seen: list[tuple[Value, Any, Any]] = []
        self._context = context
        self._shadow = shadow
        self._graphs = {graph.scope: graph for graph in graphs}
        self._current: dict[tuple[Frame, Value], Any] = {}
        self._started: dict[Frame, tuple[Operation, dict[Value, Any]]] = {}
        """The last op to start, and its operands' shadows before an edge could overwrite them."""

    def before_op(self, frame: Frame, op: Operation) -> None:
        self._context(frame)
        known = [each for each in op.operands if (frame, each) in self._current]
        self._started[frame] = op, {each: self._current[frame, each] for each in known}

    def _sources(self, frame: Frame, value: Value) -> list[Value]:
        graph, last = self._graphs.get(frame.function), self._started.get(frame)
        if value.op is not None and not value.op.regions:
            return value.op.operands if behavior(value.op).call is None else []
        if graph is None or last is None or value.block is None or not graph.nodes_of(value.block):
            return []
        node = graph.node_fed(value) if value.op is None or not value.op.is_isolated else None
        edges = [] if node is None else node.incoming
        if node is not None and node.owner in graph.element_regions:
            flows = [e.elements for e in edges if e.elements and e.op in (last[0], node.owner)]
            return [source for flow in flows for source in flow.sources.get(value, [])]
        handed = {edge.value_for(value) for edge in edges if edge.op is last[0]}
        return [each for each in handed if each is not None] if len(handed) == 1 else []

    def define(self, frame: Frame, value: Value, concrete: object) -> object:
        before = self._started[frame][1] if frame in self._started else {}
        inputs = [
            before.get(each, self._current[frame, each])
            for each in self._sources(frame, value)
            if (frame, each) in self._current
        ]
        shadow = self._current[frame, value] = self._shadow(value, inputs)
        self.seen.append((value, shadow, self._context(frame)))
        return concrete
