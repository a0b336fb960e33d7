"""What the two sparse front ends share: a fact for each value, and work for single ops."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Any

from dfa.graph.flow import Edge, Node
from dfa.ir.nodes import Operation, Value
from dfa.solver.calls import Site
from dfa.solver.explanations import Cause, Step
from dfa.solver.program import ProgramPart, Solver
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


class _Path:
    """The calls through which an explanation has gone in, the last one first."""

    def __init__(self, site: Site, outer: _Path | None) -> None:
        self.site = site
        self.outer = outer


class SparseSolver(Solver):
    def __init__(self, analysis: Any, program: ProgramPart, ends: list[int]) -> None:
        super().__init__(analysis, program, ends)
        self.facts: dict[Value, object] = {}
        self.readers: dict[Value, dict[Operation, None]] = {}
        """The ops that asked for a value's fact other than as their operand's or result's."""
        self.agendas: dict[Node, Agenda] = {}
        self.lifted: bool = analysis.lattice.lifted
        self.per_element: bool = analysis.per_element
        self._unknown = self.hook("unknown")
        self._edges_by_operand: dict[Node, dict[int, list[Edge]]] = {}

    def read(self, value: Value) -> object:
        """The answer to `Analysis.fact`."""
        if self.preparing or self.guessing:
            return self.guess(value)
        if not (value in self.facts or self.program.covers(value.block)):
            fact = self.calls.elsewhere(value)
            if fact is None:
                return self.guess(value)
            if self.solved:
                return fact
            self.facts[value] = fact
        return self.fact(value) if self.solved else self.depend_on(value)

    def imported(self, value: Value, fact: object) -> bool:
        old = self.fact(value)
        new = self.rise(value, old, fact, -1)
        if new is not old:
            self.facts[value] = new
            self.outdate_readers(value)
        return new is not old

    def outdate_readers(self, value: Value) -> None:
        raise NotImplementedError

    def depend_on(self, value: Value) -> object:
        """A value's fact so far. What is running must run again if that changes."""
        raise NotImplementedError

    def unknown(self, value: Value) -> object:
        return self.top if self._unknown is None else self._unknown(value)

    def fact(self, value: Value) -> object:
        return self.facts.get(value, self.bottom)

    def fact_near(self, value: Value, op: Operation, is_operand: bool) -> object:
        """The fact for a value where an op runs."""
        return self.fact(value)

    def refined(self, op: Operation) -> list[int]:
        return []

    def run_again(self, op: Operation, key: int, node: Node, position: int) -> None:
        if node not in self.agendas:
            self.agendas[node] = Agenda()
        self.agendas[node].add(key, op)
        self.schedule(position)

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

    def shown(self, value: Value) -> Value:
        """The value of the IR that one of the solver's own stands for."""
        return value

    def why(self, start: Value) -> list[Step]:
        """Reads the explanation off the solution, depth first, and explains each value once.

        Where it went into a context through a call, it comes out through that call alone.
        """
        steps: list[Step] = []
        seen: set[tuple[Solver, Value, Site | None]] = set()
        pending: list[tuple[int, Solver, _Path | None, Value, Cause | None]] = []
        pending.append((0, self, None, start, None))
        while pending:
            depth, solver, path, value, cause = pending.pop()
            entered = None if path is None else path.site
            if cause is not None:
                fact = solver.fact(value)
                steps.append(Step(depth, solver.shown(value), cause.op, fact, cause.reason))
                site = cause.site
                if site is not None and site.callee is not None:
                    solver = (site.callee if cause.inward else site.caller).solver
                    matched = cause.inward and not site.callee.merged
                    outer = None if path is None or cause.inward else path.outer
                    path = _Path(site, path) if matched else outer
                pending += [(depth + 1, solver, path, v, None) for v in reversed(cause.sources)]
            elif (solver, value, entered) not in seen:
                seen.add((solver, value, entered))
                solver.activate()
                for each in reversed(solver.causes(value)):
                    if entered is None or each.inward or each.site in (None, entered):
                        pending.append((depth, solver, path, value, each))
        return steps

    def responsible(self, fact: object, sources: list[Value]) -> list[Value]:
        """Those of the sources that matter: all of them, unless bottom is a fact like any other."""
        if fact == self.bottom:
            return sources
        return [source for source in sources if self.fact(source) != self.bottom]
