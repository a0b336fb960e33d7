"""What the two sparse front ends share: a fact for each value, and work for single ops."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Any

from dfa.graph.flow import Edge, FlowGraph, Node
from dfa.ir.nodes import Operation, Value
from dfa.solver.program import Program, Solver, Step
from dfa.solver.rules import Match


class Agenda:
    """The ops of one node that must run again, least key first."""

    __slots__ = ("keys", "ops")

    def __init__(self) -> None:
        self.keys: list[int] = []
        self.ops: dict[int, Operation] = {}

    def add(self, key: int, op: Operation) -> None:
        if key not in self.ops:
            self.ops[key] = op
            heappush(self.keys, key)

    def pop(self) -> Operation:
        return self.ops.pop(heappop(self.keys))


class Cause:
    """Part of an explanation: `op` did something, because of the facts of `sources`."""

    def __init__(self, op: Operation, reason: str, sources: list[Value]) -> None:
        self.op = op
        self.reason = reason
        self.sources = sources


class SparseSolver(Solver):
    def __init__(self, analysis: Any, program: Program, ends: list[int]) -> None:
        super().__init__(analysis, program, ends)
        self.facts: dict[Value, object] = {}
        self.readers: dict[Value, dict[Operation, None]] = {}
        """The ops that asked for a value's fact other than as their operand's or result's."""
        self.agendas: dict[Node, Agenda] = {}
        self.lifted: bool = analysis.lattice.lifted
        self.per_element: bool = analysis.per_element
        self._unknown = self.hook("unknown")
        self._edges_by_operand: dict[Node, dict[int, list[Edge]]] = {}
        self._preparing = False
        self._guessing = False
        self._solved = False

    def start(self) -> None:
        self._preparing = True
        super().start()
        self._preparing = False

    def solve(self) -> None:
        super().solve()
        self._solved = True

    def read(self, value: Value) -> object:
        """The answer to `Analysis.fact`."""
        if self._guessing:
            return self.top
        if self._preparing or not (value in self.facts or self.program.covers(value.block)):
            return self.guess(value)
        return self.fact(value) if self._solved else self.depend_on(value)

    def depend_on(self, value: Value) -> object:
        """A value's fact so far. What is running must run again if that changes."""
        raise NotImplementedError

    def guess(self, value: Value) -> object:
        """A fact that holds whatever is found later, so `unknown` gets top for what it reads."""
        self._guessing = True
        try:
            return self.unknown(value)
        finally:
            self._guessing = False

    def unknown(self, value: Value) -> object:
        return self.top if self._unknown is None else self._unknown(value)

    def fact(self, value: Value) -> object:
        return self.facts.get(value, self.bottom)

    def known(self, graph: FlowGraph) -> list[tuple[Value, object]]:
        found: list[tuple[Value, object]] = []
        for node in graph.nodes:
            if node.after is None:
                self._add_known(node.inputs, found)
            op = node.first
            while op is not None:
                self._add_known(op.results, found)
                op = None if op is node.last else op.next
        return found

    def _add_known(self, values: list[Value], found: list[tuple[Value, object]]) -> None:
        for value in values:
            fact = self.facts.get(value, self.bottom)
            if fact is not self.top and fact is not self.bottom:
                found.append((value, fact))

    def fact_near(self, value: Value, op: Operation, is_operand: bool) -> object:
        """The fact for a value where an op runs."""
        return self.fact(value)

    def refined(self, op: Operation) -> list[int]:
        return []

    def passes_elements(self, op: Operation) -> bool:
        """Whether facts follow the op's element routes. A rule for any op does not prevent it."""
        key = self.rules.match(op.shape).key
        return self.per_element and (key is None or key is Operation)

    def edges_forwarding(self, node: Node, index: int) -> list[Edge]:
        """The edges that forward operand `index` of the node's last op."""
        table = self._edges_by_operand.get(node)
        if table is None:
            table = self._edges_by_operand[node] = {}
            for edge in node.outgoing:
                for at in range(edge.start, edge.start + edge.count):
                    table.setdefault(at, []).append(edge)
        return table.get(index, [])

    def apply(self, match: Match, op: Operation, inputs: list[object]) -> object:
        """What the op's rule returns, or None if it has none."""
        function = match.function
        if function is None:
            return None
        if self.lifted and match.lifted:
            unknown = False
            for fact in inputs:
                if fact is self.bottom:
                    return fact
                unknown = unknown or fact is self.top
            if unknown:
                return None
        if len(inputs) == 2:
            return function(self.analysis, op, inputs[0], inputs[1])
        if len(inputs) == 1:
            return function(self.analysis, op, inputs[0])
        return function(self.analysis, op, *inputs)

    def share(self, answer: object, values: list[Value], at: int) -> object:
        """The part of a rule's answer that is about `values[at]`."""
        if isinstance(answer, list):
            if len(answer) != len(values):
                raise self.error(f"gave {len(answer)} facts for {len(values)} values")
            answer = answer[at]
        return self.unknown(values[at]) if answer is None else answer

    def causes(self, value: Value) -> list[Cause]:
        raise NotImplementedError

    def shown(self, value: Value) -> Value:
        """The value of the IR that one of the solver's own stands for."""
        return value

    def why(self, start: Value) -> list[Step]:
        """Reads the explanation off the solution, depth first, and explains each value once."""
        steps: list[Step] = []
        seen: set[Value] = set()
        pending: list[tuple[int, Value, Cause | None]] = [(0, start, None)]
        while pending:
            depth, value, cause = pending.pop()
            if cause is not None:
                steps.append(
                    Step(depth, self.shown(value), cause.op, self.fact(value), cause.reason)
                )
                pending += [(depth + 1, source, None) for source in reversed(cause.sources)]
            elif value not in seen:
                seen.add(value)
                pending += [(depth, value, each) for each in reversed(self.causes(value))]
        return steps

    def responsible(self, fact: object, sources: list[Value]) -> list[Value]:
        """Those of the sources that matter: all of them, unless bottom is a fact like any other."""
        if fact == self.bottom:
            return sources
        return [source for source in sources if self.fact(source) != self.bottom]
