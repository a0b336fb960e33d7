"""Following one object along the paths of a program, through views, merges and calls.

This is property simulation (Das, Lerner and Seigle, "ESP: path-sensitive program verification in
polynomial time"). A path knows which values point into the object, a status that a `Protocol`
keeps, and those conditions that a later branch can still use. Paths that agree on all three are
one. A callee is walked once for each distinct input, and its outcomes are restated at each call
(Padhye and Khedker's value contexts). Past a limit paths are dropped, which can only hide findings.

Conditions are costly, so a first walk ignores them, and most objects need no second.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from dfa.analyses.lint.branches import NO_FACTS, Branches, Facts, implied, in_order, tested
from dfa.analyses.lint.passage import Passage
from dfa.analyses.lint.program import Function, Program
from dfa.analyses.lint.protocol import Notes, Protocol, Trail
from dfa.analyses.lint.uses import Uses
from dfa.analyses.relations import Formula
from dfa.graph import Edge, Node, leaves
from dfa.interfaces import Compare, PointerLike, Select, Trips, behavior
from dfa.ir import Operation, Value

_MOST_PATHS: Final = 16
"""That may come to one node. They are taken shortest first."""
_MOST_STEPS: Final = 20_000
_MOST_OUTCOMES: Final = 8
_DEEPEST: Final = 8


class Path:
    """It is in `node`, after the op whose order is `order`. `aliases` point into the object."""

    __slots__ = ("aliases", "facts", "node", "order", "status", "trail")

    def __init__(
        self,
        node: Node,
        order: int,
        aliases: frozenset[Value],
        status: object,
        facts: Facts,
        trail: Trail | None,
    ) -> None:
        self.node = node
        self.order = order
        self.aliases = aliases
        self.status = status
        self.facts = facts
        self.trail = trail


class Outcome:
    """A path through a function, to the return `op` or to a `fault` at `op`."""

    def __init__(self, path: Path, op: Operation, fault: str, returned: list[int]) -> None:
        self.path = path
        self.op = op
        self.fault = fault
        self.returned = returned
        """The results that point into the object."""

    @property
    def is_blind(self) -> bool:
        """Whether a caller may rule it out by what no fact says: memory, or a null result."""
        trail = self.path.trail
        pointers = any(isinstance(each.type, PointerLike) for each in self.op.operands)
        return pointers or (trail is not None and trail.is_blind)

    @property
    def notes(self) -> Notes:
        return [] if self.path.trail is None else self.path.trail.notes()


class Objects:
    """`faults` has what a protocol finds in a program, by the function that sees the cause."""

    def __init__(self, program: Program, protocol: Protocol) -> None:
        self.program = program
        self.protocol = protocol
        self.faults: dict[Function, list[Outcome]] = {}
        self._made: dict[Function, list[Outcome]] = {}
        """How each function returns the objects that it makes."""
        self._summaries: dict[object, list[Outcome] | None] = {}
        self._stopping: set[Function] = set()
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

    def _in(self, function: Function) -> list[Outcome]:
        found: list[Outcome] = []
        for root, status, note in self.protocol.roots(function):
            node = function.prover.node_of(root)
            maker = root.op if function.graph.node_fed(root) is None else None
            trail = Trail(root.op, note, None) if note and root.op is not None else None
            start = Path(node, _order(maker), frozenset([root]), status, NO_FACTS, trail)
            for exact in (False, True):
                outcomes = Walk(self, function, root, False, exact).run([start])
                outcomes = [each for each in outcomes if each.fault or (each.returned and note)]
                if not outcomes:
                    break
            found += outcomes
        for op in function.ops:
            callee = self.program.callee(op) if self._made and op.results else None
            made = [] if callee is None else self._made.get(callee, [])
            for number in sorted({each.returned[0] for each in made}):
                walk = Walk(self, function, op.results[number], False, True)
                start = Path(function.graph.node_of(op), 0, frozenset(), None, NO_FACTS, None)
                ends = [each for each in made if each.returned[0] == number][:_MOST_OUTCOMES]
                outcomes = walk.run(walk.returns(start, op, ends, "it comes from this call"))
                found += [each for each in outcomes if each.fault or each.returned]
        return found

    def summary(
        self, callee: Function, numbers: list[int], status: object, exact: bool
    ) -> list[Outcome] | None:
        """What a function does with an object in these arguments, or None if that is not known."""
        key, entry = (callee, status, exact, *numbers), callee.graph.entries[0]
        if numbers[-1] >= len(entry.inputs):
            return None
        if key not in self._summaries and self._depth < _DEEPEST:
            self._summaries[key] = None
            aliases = frozenset([entry.inputs[each] for each in numbers])
            self._depth += 1
            walk = Walk(self, callee, entry.inputs[numbers[0]], True, exact)
            self._summaries[key] = walk.run([Path(entry, -1, aliases, status, NO_FACTS, None)])
            self._depth -= 1
            self._stopping.update([callee] if walk.has_stopped else [])
        return self._summaries.get(key)

    def stops(self, callee: Function) -> bool:
        """Whether the protocol has ended a path in a function."""
        return callee in self._stopping


class Walk:
    """The paths of one object in one function. If it is `borrowed`, a caller goes on with them.
    Unless it is `exact`, every branch may go either way."""

    def __init__(
        self, objects: Objects, function: Function, root: Value, borrowed: bool, exact: bool
    ) -> None:
        self._exact = exact
        self.has_stopped = False
        self._objects = objects
        self._protocol = objects.protocol
        self._function = function
        self._root = root
        self._borrowed = borrowed
        self._branches = function.derived(Branches)
        self._uses = function.derived(Uses)
        self._outcomes: dict[object, list[Outcome]] = {}

    def run(self, starts: list[Path]) -> list[Outcome]:
        pending = list(starts)
        seen: dict[tuple[Node, int], set[object]] = {}
        for steps, path in enumerate(pending):
            here = seen.setdefault((path.node, path.order), set())
            key = (path.aliases, path.status, path.facts)
            if key not in here and len(here) < _MOST_PATHS and steps < _MOST_STEPS:
                here.add(key)
                pending += self._step(path)
        found = [each for alike in self._outcomes.values() for each in alike]
        if self._borrowed and self.has_stopped:
            # As with an out-parameter that is set on success, it may never be the caller's lot.
            return [each for each in found if each.fault or not each.is_blind]
        return found

    def _end(self, path: Path, op: Operation, fault: str, returned: list[int]) -> None:
        alike = self._outcomes.setdefault(
            (op, fault, None if fault else path.status, *returned), []
        )
        if len(alike) < _MOST_OUTCOMES and not any(a.path.facts <= path.facts for a in alike):
            alike.append(Outcome(path, op, fault, returned))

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
            self._end(path, last, "", returned)
            if not returned:
                self._lose(path)
        return [each for edge in path.node.outgoing for each in self._take(path, edge)]

    def _positions(self, path: Path, op: Operation) -> list[int]:
        base = self._function.memory.base
        return [at for at, each in enumerate(op.operands) if base(each) in path.aliases]

    def _lose(self, path: Path) -> None:
        fault = "" if self._borrowed else self._protocol.lost(path.status)
        if fault and self._root.op is not None:
            self._end(path, self._root.op, fault, [])

    def _use(self, path: Path, op: Operation) -> list[Path]:
        function, known = self._function, behavior(op)
        positions = [at for at in self._positions(path, op) if self._uses.counts(op, at)]
        after = Path(path.node, op.order, path.aliases, path.status, path.facts, path.trail)
        if known.primitive is Select:
            return [each for arm in (1, 2) for each in self._choose(after, op, arm, positions)]
        callee = function.program.callee(op)
        entering = None if callee is None else self._protocol.entering(path.status)
        if callee is not None and entering is not None:
            numbers = [at - known.arguments.start for at in positions]
            outcomes = self._objects.summary(callee, numbers, entering, self._exact)
            if outcomes is not None:
                self.has_stopped |= self._objects.stops(callee)
                return self.returns(after, op, outcomes, "it is passed to this call")
        for position in positions:
            effect = self._protocol.use(function, self._root, op, position, after.status)
            if effect.fault:
                self._end(path, op, effect.fault, [])
            if effect.status is None:
                self.has_stopped = True
                return []
            after.status = effect.status
            after.trail = Trail(op, effect.note, after.trail) if effect.note else after.trail
        return [after]

    def _choose(self, path: Path, op: Operation, arm: int, positions: list[int]) -> list[Path]:
        facts: Facts | None = NO_FACTS
        if self._exact:
            fact = self._branches.of_boolean(op.operands[0], arm == 1, path.node)
            facts = self._branches.assume(path.facts, fact, path.node)
        aliases = path.aliases | {op.results[0]} if arm in positions else path.aliases
        if facts is None:
            return []
        return [Path(path.node, path.order, aliases, path.status, facts, path.trail)]

    def returns(
        self, path: Path, call: Operation, outcomes: list[Outcome], note: str
    ) -> list[Path]:
        """The paths after a call, one for each of the callee's outcomes that can happen there."""
        found = []
        for outcome in outcomes:
            facts: Facts | None = NO_FACTS
            if self._exact:
                fact = self._branches.fact((call, outcome), self._restated(call, outcome))
                facts = self._branches.assume(path.facts, fact, path.node)
            if facts is None:
                continue
            inner, trail = outcome.path, path.trail
            if outcome.fault or (inner.trail is not None and inner.trail.has_event):
                trail = Trail(call, note, trail)
                for op, text in outcome.notes:
                    trail = Trail(op, text, trail)
            aliases = path.aliases | {call.results[at] for at in outcome.returned}
            after = Path(path.node, _order(call), aliases, inner.status, facts, trail)
            if outcome.fault:
                self._end(after, outcome.op, outcome.fault, [])
            else:
                found.append(after)
        return found

    def _restated(self, call: Operation, outcome: Outcome) -> Formula:
        function, callee = self._function, self._function.program.callee(call)
        assert callee is not None
        passage = Passage(callee, function, call)
        found = passage.formula([p for fact in in_order(outcome.path.facts) for p in fact.formula])
        for result in [] if outcome.fault else call.results:
            paths = function.prover.theory(function.graph.node_of(call)).paths
            if paths.width(result):
                given = callee.prover.form(outcome.op.operands[result.index], outcome.op)
                found.append(paths.read(result).equals(passage.form(given)))
        return found + passage.bounds

    def _take(self, path: Path, edge: Edge) -> list[Path]:
        function, target = self._function, edge.target
        if self._exact and self._contradicts(path, edge):
            return []
        facts = self._branches.along(edge, path.facts, self._borrowed) if self._exact else NO_FACTS
        status = self._protocol.along(function, self._root, edge, path.status)
        if facts is None or status is None or not function.ranges.taken(edge):
            return []
        given = [(each, edge.value_for(each)) for each in target.inputs]
        aliases = [
            v for v, source in given if source and function.memory.base(source) in path.aliases
        ]
        for alias in path.aliases:
            uses = self._uses.of(alias)
            replaced = edge.goes_back and uses.home >= target.index
            aliases += [alias] if not replaced and target.index <= uses.horizon else []
        note = _described(edge)
        trail = Trail(edge.op, note, path.trail, False) if note else path.trail
        if trail is not None and note and self._exact and self._branches.goes_by_data(edge):
            trail.is_blind = True
        after = Path(target, -1, frozenset(aliases), status, facts, trail)
        if aliases or self._borrowed:
            return [after]
        if self._uses.can_return(target):
            self._lose(after)
        return []

    def _contradicts(self, path: Path, edge: Edge) -> bool:
        """The object is neither null nor another object."""
        test, base = tested(edge), self._function.memory.base
        for value, holds in [] if test is None else implied(self._function, test[0], test[1]):
            op = value.op
            if op is not None and behavior(op).primitive is Compare:
                bases = [base(each) for each in op.operands]
                own = [each in path.aliases or each.op is path.status for each in bases]
                if own[0] != own[1] and behavior(op).predicate == ("eq" if holds else "ne"):
                    return True
        return False


def _order(op: Operation | None) -> int:
    if op is None or op.parent is None:
        return -1
    op.parent.number()
    return op.order


def _described(edge: Edge) -> str:
    test, condition = tested(edge), edge.condition
    if test is not None:
        return f"{test[0].name or 'the condition'} is {'true' if test[1] else 'false'} here"
    if isinstance(condition, Trips):
        return (
            "the loop goes round again"
            if edge.goes_back
            else ""
            if condition.least
            else "this loop does not run"
        )
    if condition is None:
        return ""
    position = None if edge.target.first is None else edge.target.first.position
    return "" if position is None else f"control goes from here to line {position.line}"
