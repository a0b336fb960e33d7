"""Following one object along the paths of a program, through views, merges and calls.

This is property simulation (Das, Lerner and Seigle, "ESP: path-sensitive program verification in
polynomial time"). A path knows which values point into the object, a state that an `Automaton`
keeps, and those conditions that a later branch can still use. Paths that agree on all three are
one. A callee is walked once for each distinct input, and its outcomes are restated at each call
(Padhye and Khedker's value contexts). Past a limit paths are dropped, which can only hide findings.

Conditions are costly, so a first walk ignores them, and most objects need no second.
"""

from __future__ import annotations

from bisect import bisect_right
from functools import partial
from typing import Final

from dfa.analyses.relations import Formula
from dfa.analyses.safety.call_mapping import CallMapping
from dfa.analyses.safety.program import AnalyzedFunction, AnalyzedProgram, Notes
from dfa.analyses.safety.typestate.automaton import Automaton
from dfa.analyses.safety.typestate.conditions import (
    NO_FACTS,
    PathConditions,
    PathFacts,
    implied,
    in_order,
    tested_boolean,
)
from dfa.analyses.safety.typestate.traces import Trace, is_choice
from dfa.analyses.safety.typestate.uses import AddressUses
from dfa.analyses.safety.typestate.value_numbering import ValueNumbering
from dfa.graph import Edge, Node, leaves
from dfa.interfaces import Compare, PointerLike, Select, behavior
from dfa.ir import Operation, Value

_MOST_PATHS: Final = 16
"""How many paths may reach one point. The shortest are kept."""
_MOST_STEPS: Final = 20_000
_MOST_OUTCOMES: Final = 8
_DEEPEST: Final = 8


class Path:
    """It is in `node`, after the op whose order is `order`. `aliases` point into the object."""

    __slots__ = ("aliases", "facts", "node", "order", "state", "trace")

    def __init__(
        self,
        node: Node,
        order: int,
        aliases: frozenset[Value],
        state: object,
        facts: PathFacts,
        trace: Trace | None,
    ) -> None:
        self.node = node
        self.order = order
        self.aliases = aliases
        self.state = state
        self.facts = facts
        self.trace = trace


class SimulatedPath:
    """One path through a function, which ends at `op`: a return, or the place of a `fault`."""

    def __init__(self, path: Path, op: Operation, fault: str, returned: list[int]) -> None:
        self.path = path
        self.op = op
        self.fault = fault
        self.returned = returned
        """The positions of the results that point into the object."""

    @property
    def depends_on_data(self) -> bool:
        """Whether a caller may rule out the path through memory or a null pointer.

        No fact would show that.
        """
        trace = self.path.trace
        pointers = any(isinstance(each.type, PointerLike) for each in self.op.operands)
        return pointers or (trace is not None and trace.depends_on_data)

    @property
    def notes(self) -> Notes:
        """The path, as the notes of a diagnostic."""
        return [] if self.path.trace is None else self.path.trace.notes()


class Simulation:
    """Runs an `Automaton` along the paths of a program.

    `faults` has the faults that it finds, under the function in which the cause can be seen.
    """

    def __init__(self, program: AnalyzedProgram, automaton: Automaton) -> None:
        self.program = program
        self.automaton = automaton
        self.faults: dict[AnalyzedFunction, list[SimulatedPath]] = {}
        self._made: dict[AnalyzedFunction, list[SimulatedPath]] = {}
        """How each function returns the objects that it makes."""
        self._summaries: dict[object, list[SimulatedPath] | None] = {}
        self._stopping: set[AnalyzedFunction] = set()
        self._depth = 0
        seen: set[tuple[Operation, str]] = set()
        for procedure in program.call_graph.order:
            function = program.functions[procedure.op]
            self.faults[function] = []
            for outcome in self._in(function):
                if not outcome.fault:
                    self._made.setdefault(function, []).append(outcome)
                elif (outcome.op, outcome.fault) not in seen:
                    seen.add((outcome.op, outcome.fault))
                    self.faults[function].append(outcome)

    def _in(self, function: AnalyzedFunction) -> list[SimulatedPath]:
        found: list[SimulatedPath] = []
        for root, state, note in self.automaton.roots(function):
            node = function.prover.node_of(root)
            maker = root.op if function.graph.node_fed(root) is None else None
            trace = Trace(root.op, note, None) if note and root.op is not None else None
            start = Path(node, _order(maker), frozenset([root]), state, NO_FACTS, trace)
            if _reportable(self._screen(function, root, start), bool(note)):
                walk = Walk(self, function, root, False, True)
                start.facts = function.derived(PathConditions).at(node)
                found += _reportable(walk.run([start]), bool(note))
        for op in function.ops:
            callee = self.program.callee(op) if self._made and op.results else None
            made = [] if callee is None else self._made.get(callee, [])
            for number in sorted({each.returned[0] for each in made}):
                node = function.graph.node_of(op)
                facts = function.derived(PathConditions).at(node)
                walk = Walk(self, function, op.results[number], False, True)
                start = Path(node, 0, frozenset(), None, facts, None)
                ends = [each for each in made if each.returned[0] == number][:_MOST_OUTCOMES]
                outcomes = walk.run(walk.returns(start, op, ends, "it comes from this call"))
                found += _reportable(outcomes, True)
        return found

    def _screen(self, function: AnalyzedFunction, root: Value, start: Path) -> list[SimulatedPath]:
        """The outcomes if every branch may go either way. A variable of a large function is mostly
        used in a small part of it, and it may be enough to walk that."""
        walk = Walk(self, function, root, False, False)
        top = function.derived(AddressUses).of(root).dominator
        if not self.automaton.starts_worst() or top <= start.node.index:
            return walk.run([start])
        node = function.graph.nodes[top]
        return walk.run([Path(node, -1, start.aliases, start.state, NO_FACTS, None)], top)

    def summary(
        self, callee: AnalyzedFunction, numbers: list[int], state: object, exact: bool
    ) -> list[SimulatedPath] | None:
        """Returns what a callee does to an object in these arguments, or None if unknown."""
        key, entry = (callee, state, exact, *numbers), callee.graph.entries[0]
        if numbers[-1] >= len(entry.inputs):
            return None
        if key not in self._summaries and self._depth < _DEEPEST:
            self._summaries[key] = None
            aliases = frozenset([entry.inputs[each] for each in numbers])
            self._depth += 1
            walk = Walk(self, callee, entry.inputs[numbers[0]], True, exact)
            self._summaries[key] = walk.run([Path(entry, -1, aliases, state, NO_FACTS, None)])
            self._depth -= 1
            self._stopping.update([callee] if walk.has_stopped else [])
        return self._summaries.get(key)

    def stops(self, callee: AnalyzedFunction) -> bool:
        """Returns whether the automaton has ended a path in this function."""
        return callee in self._stopping


class Walk:
    """The paths of one object in one function. If it is `borrowed`, a caller goes on with them.
    Unless it is `exact`, every branch may go either way."""

    def __init__(
        self,
        simulation: Simulation,
        function: AnalyzedFunction,
        root: Value,
        borrowed: bool,
        exact: bool,
    ) -> None:
        self._exact = exact
        self.has_stopped = False
        self._simulation = simulation
        self._automaton = simulation.automaton
        self._function = function
        self._root = root
        self._borrowed = borrowed
        self._uses = function.derived(AddressUses)
        self._outcomes: dict[object, list[SimulatedPath]] = {}
        self._initial = NO_FACTS

    @property
    def _conditions(self) -> PathConditions:
        return self._function.derived(PathConditions)

    def run(self, starts: list[Path], top: int = 0) -> list[SimulatedPath]:
        """A path ends where it leaves the nodes that `top` dominates, unless it has new aliases."""
        pending, dominators = list(starts), self._function.graph.dominators
        self._initial = frozenset([fact for each in starts for fact in each.facts])
        seen: dict[tuple[Node, int], set[object]] = {}
        for steps, path in enumerate(pending):
            is_outside = top > 0 and not dominators.dominates(top, path.node.index)
            if is_outside and path.aliases == starts[0].aliases:
                continue
            here = seen.setdefault((path.node, path.order), set())
            key = (path.aliases, path.state, path.facts)
            if key not in here and len(here) < _MOST_PATHS and steps < _MOST_STEPS:
                here.add(key)
                pending += self._step(path)
        found = [each for alike in self._outcomes.values() for each in alike]
        if self._borrowed and self.has_stopped:
            # A helper that sets an out-parameter only on success may never fail for this caller.
            return [each for each in found if each.fault or not each.depends_on_data]
        return found

    def _end(self, path: Path, op: Operation, fault: str, returned: list[int]) -> None:
        alike = self._outcomes.setdefault((op, fault, None if fault else path.state, *returned), [])
        if len(alike) < _MOST_OUTCOMES and not any(a.path.facts <= path.facts for a in alike):
            alike.append(SimulatedPath(path, op, fault, returned))

    def _step(self, path: Path) -> list[Path]:
        following: Operation | None = None
        for alias in path.aliases:
            if self._uses.of(alias).is_hidden:
                return []
            ops = self._uses.of(alias).ops.get(path.node, [])
            at = bisect_right(ops, path.order, key=_order)
            if at < len(ops) and (following is None or ops[at].order < following.order):
                following = ops[at]
        if following is not None:
            return self._use(path, following)
        last = path.node.block.last
        if last is not None and leaves(path.node) and behavior(last).returns:
            returned = self._positions(path, last)
            self._return(path, last, returned)
        return [each for edge in path.node.outgoing for each in self._take(path, edge)]

    def _return(self, path: Path, op: Operation, returned: list[int]) -> None:
        if returned and not self._borrowed:
            transition = self._automaton.returning(self._function, op, path.state)
            if transition.fault:
                self._end(path, op, transition.fault, [])
            if transition.state is None:
                return
            trace = self._noted(path, op, transition.state)
            path = Path(path.node, path.order, path.aliases, transition.state, path.facts, trace)
        self._end(path, op, "", returned)
        if not returned:
            self._lose(path)

    def _noted(self, path: Path, op: Operation, state: object) -> Trace | None:
        """The trace of a path, once an op has put the object in this state."""
        note = "" if state is path.state else self._automaton.note(state)
        return Trace(op, note, path.trace) if note else path.trace

    def _positions(self, path: Path, op: Operation) -> list[int]:
        base = self._function.memory.base
        return [at for at, each in enumerate(op.operands) if base(each) in path.aliases]

    def _lose(self, path: Path) -> None:
        fault = "" if self._borrowed else self._automaton.lost(path.state)
        if fault and self._root.op is not None:
            self._end(path, self._root.op, fault, [])

    def _use(self, path: Path, op: Operation) -> list[Path]:
        function, known = self._function, behavior(op)
        positions = [at for at in self._positions(path, op) if self._uses.counts(op, at)]
        after = Path(path.node, op.order, path.aliases, path.state, path.facts, path.trace)
        if known.primitive is Select:
            return [each for arm in (1, 2) for each in self._choose(after, op, arm, positions)]
        callee = function.program.callee(op)
        entering = None if callee is None else self._automaton.entering(path.state)
        if callee is not None and entering is not None:
            numbers = [at - known.arguments.start for at in positions]
            outcomes = self._simulation.summary(callee, numbers, entering, self._exact)
            if outcomes is not None:
                self.has_stopped |= self._simulation.stops(callee)
                return self.returns(after, op, outcomes, "it is passed to this call")
        for position in positions:
            transition = self._automaton.use(function, self._root, op, position, after.state)
            if transition.fault:
                self._end(path, op, transition.fault, [])
            if transition.state is None:
                self.has_stopped = True
                return []
            after.trace = self._noted(after, op, transition.state)
            after.state = transition.state
        return [after]

    def _choose(self, path: Path, op: Operation, arm: int, positions: list[int]) -> list[Path]:
        facts: PathFacts | None = NO_FACTS
        if self._exact:
            fact = self._conditions.of_boolean(op.operands[0], arm == 1, path.node)
            facts = self._conditions.assume(path.facts, fact, path.node)
        aliases = path.aliases | {op.results[0]} if arm in positions else path.aliases
        if facts is None:
            return []
        return [Path(path.node, path.order, aliases, path.state, facts, path.trace)]

    def returns(
        self, path: Path, call: Operation, outcomes: list[SimulatedPath], note: str
    ) -> list[Path]:
        """The paths after a call, one for each of the callee's outcomes that can happen there."""
        found = []
        for outcome in outcomes:
            facts: PathFacts | None = NO_FACTS
            if self._exact:
                fact = self._conditions.fact((call, outcome), self._restated(call, outcome))
                # It may name a test that this function repeats only further on.
                fact.home = min(fact.home, path.node.index)
                facts = self._conditions.assume(path.facts, fact, path.node)
            if facts is None:
                continue
            inner, trace = outcome.path, path.trace
            if outcome.fault or (inner.trace is not None and inner.trace.has_event):
                trace = Trace(call, note, trace)
                for op, text in outcome.notes:
                    trace = Trace(op, text, trace)
            aliases = path.aliases | {call.results[at] for at in outcome.returned}
            after = Path(path.node, _order(call), aliases, inner.state, facts, trace)
            if outcome.fault:
                self._end(after, outcome.op, outcome.fault, [])
            else:
                found.append(after)
        return found

    def _restated(self, call: Operation, outcome: SimulatedPath) -> Formula:
        function, callee = self._function, self._function.program.callee(call)
        assert callee is not None
        same = partial(
            function.derived(ValueNumbering).at_call, call, callee.derived(ValueNumbering)
        )
        mapping = CallMapping(callee, function, call, same)
        found = mapping.formula([p for fact in in_order(outcome.path.facts) for p in fact.formula])
        for result in [] if outcome.fault else call.results:
            paths = function.prover.theory(function.graph.node_of(call)).paths
            if paths.width(result):
                given = callee.prover.form(outcome.op.operands[result.index], outcome.op)
                found.append(paths.read(result).equals(mapping.form(given)))
        return found + mapping.bounds

    def _take(self, path: Path, edge: Edge) -> list[Path]:
        function, target = self._function, edge.target
        if self._exact and self._contradicts(path, edge):
            return []
        facts: PathFacts | None = NO_FACTS
        if self._exact:
            facts = self._conditions.along(edge, path.facts, self._borrowed, self._initial)
        state = self._automaton.along(function, self._root, edge, path.state)
        if facts is None or state is None or not function.ranges.taken(edge):
            return []
        given = [(each, edge.value_for(each)) for each in target.inputs]
        aliases = [
            v for v, source in given if source and function.memory.base(source) in path.aliases
        ]
        for alias in path.aliases:
            uses = self._uses.of(alias)
            replaced = edge.goes_back and uses.home >= target.index
            aliases += [alias] if not replaced and target.index <= uses.horizon else []
        trace = self._noted(path, edge.op, state)
        if self._exact and is_choice(edge):
            trace = Trace(edge.op, edge, trace)
            trace.depends_on_data |= self._conditions.goes_by_data(edge)
        after = Path(target, -1, frozenset(aliases), state, facts, trace)
        if aliases or self._borrowed:
            return [after]
        if self._uses.can_return(target):
            self._lose(after)
        return []

    def _contradicts(self, path: Path, edge: Edge) -> bool:
        """The object is neither null nor another object."""
        test, base = tested_boolean(edge), self._function.memory.base
        for value, holds in [] if test is None else implied(self._function, test[0], test[1]):
            op = value.op
            if op is not None and behavior(op).primitive is Compare:
                bases = [base(each) for each in op.operands]
                own = [each in path.aliases or each.op is path.state for each in bases]
                if own[0] != own[1] and behavior(op).predicate == ("eq" if holds else "ne"):
                    return True
        return False


def _reportable(outcomes: list[SimulatedPath], is_new: bool) -> list[SimulatedPath]:
    """The faults, and the returns of a new object, which the callers follow."""
    return [each for each in outcomes if each.fault or (each.returned and is_new)]


def _order(op: Operation | None) -> int:
    if op is None or op.parent is None:
        return -1
    op.parent.number()
    return op.order
