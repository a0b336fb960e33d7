"""Checks that what ops do when they run agrees with what they declare."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product
from math import prod
from typing import Any, Unpack

import attrs

from dfa.arithmetic import UndefinedBehavior, evaluator
from dfa.arithmetic.affine import affine_kernel
from dfa.errors import UsageError
from dfa.graph import Link, branch_links, element_region, region_links
from dfa.interfaces import (
    ALLOCATES,
    ANYWHERE,
    OBSERVABLE,
    TRAPS,
    VIEW,
    Bound,
    Condition,
    Differs,
    Equals,
    InSet,
    Target,
    Trips,
    behavior,
)
from dfa.interpreter import (
    Allocation,
    Event,
    Frame,
    Interpreter,
    MemRef,
    Observer,
    Pointer,
    Status,
    refines,
    show,
)
from dfa.interpreter.inputs import concrete
from dfa.interpreter.memory import targets
from dfa.ir import AffineMap, Block, Operation, Region, lookup, signed
from dfa.suggestions import did_you_mean
from dfa.testing.coverage import op_aim
from dfa.testing.elements import Routes, broken_promise, elements_of
from dfa.testing.faults import CheckFailed, Fault, defined_runs
from dfa.testing.inputs import Input
from dfa.testing.program import Program
from dfa.testing.report import Report
from dfa.testing.search import Options, search


@attrs.define
class _Started:
    """An op that has started. `source` is it, or the terminator that last left a region of it."""

    operands: Sequence[Any]
    source: Operation
    trips: list[tuple[object, ...]] = attrs.Factory(list)
    routes: Routes | None = None


def _target(concrete: object) -> Allocation | None:
    return concrete.target if isinstance(concrete, (Pointer, MemRef)) else None


def _affine(map: AffineMap, operands: Sequence[object], greatest: bool) -> int:
    return int(affine_kernel(map, greatest)(*operands))


def _counted(op: Operation, operands: Sequence[object]) -> list[range]:
    """What each induction variable runs through, by the declaration."""
    ranges = []
    for counter in behavior(op).counters:
        width = Target.of(op).width(op.regions[0].entry.arguments[counter.argument].type)
        bounds: list[tuple[Bound, bool]]
        bounds = [(counter.lower, True), (counter.upper, False), (counter.step, True)]
        bits = [_affine(b.map, [operands[at] for at in b.operands], most) for b, most in bounds]
        bits = [each % 2**width for each in bits]
        lower, upper, step = [each if counter.unsigned else signed(each, width) for each in bits]
        ranges.append(range(lower, upper, step) if step > 0 else range(0))
    return ranges


def _length(numbers: range) -> int:
    """`len`, which does not go up to 2**64."""
    return max(-((numbers.start - numbers.stop) // numbers.step), 0)


def _is_inside(condition: InSet, operands: Sequence[int]) -> bool:
    point = [signed(operands[at], 64) for at in condition.operands]
    return condition.set.contains(point)


class _Watcher(Observer):
    def __init__(self, names: Collection[str], input: Input, ran: set[str]) -> None:
        self.names, self.input, self.ran = names, input, ran
        self.started: dict[tuple[Frame, Operation], _Started] = {}

    def watches(self, op: Operation) -> bool:
        return not self.names or op.name in self.names

    def require(self, holds: object, op: Operation, kind: str, message: str) -> None:
        if not holds and self.watches(op):
            raise Fault(kind, f"on {self.input}, '{op.name}' {message}", self.input)

    def before_op(self, frame: Frame, op: Operation) -> None:
        self.ran.add(op.name)
        started = self.started[frame, op] = _Started([frame[each] for each in op.operands], op)
        region = element_region(op) if op.regions and self.watches(op) else None
        if region is not None:
            started.routes = Routes(region, started.operands)

    def _meets(
        self, frame: Frame, op: Operation, source: Operation, test: Condition | None
    ) -> bool:
        operands = self.started[frame, source].operands
        if isinstance(test, Equals):
            return elements_of(operands[test.operand]) == [test.constant]
        if isinstance(test, Differs):
            return test.constants.isdisjoint(elements_of(operands[test.operand]))
        if isinstance(test, InSet):
            return _is_inside(test, operands) == test.inside
        if isinstance(test, Trips):
            trips = prod(map(_length, _counted(op, self.started[frame, op].operands)))
            return trips >= test.least if test.least else trips == 0
        return True

    def _check_edge(
        self,
        frame: Frame,
        op: Operation,
        source: Operation,
        links: Sequence[Link],
        received: Sequence[object],
        target: str,
    ) -> None:
        """Control went from `source` to `target`, so one of the links must allow that."""
        went = f"went from {'its start' if source is op else repr(source.name)} to {target}"
        self.require(links, op, "edge", f"{went}, but declares no such edge")
        links = [link for link in links if self._meets(frame, op, source, link.condition)]
        self.require(links, op, "guard", f"{went}, but the declared condition of that is false")
        operands = self.started[frame, source].operands
        sent = [
            [frame[each] for each in link.operands(source)]
            if link.hands_arguments
            else [*operands[link.start :][: link.count]]
            for link in links
        ]
        agrees = any(each == [*received[len(received) - len(each) :]] for each in sent)
        self.require(agrees, op, "values", f"{went} with {[*received]}, not the declared operands")

    def _check_route(
        self, frame: Frame, op: Operation, region: Region | None, received: Sequence[object]
    ) -> None:
        declared, source = region_links(op), self.started[frame, op].source
        if declared is not None:
            links = [
                each.link
                for each in declared
                if each.source is source
                and (each.region if each.region and each.region.blocks else None) is region
            ]
            target = "its results" if region is None else f"region {op.regions.index(region)}"
            self._check_edge(frame, op, source, links, received, target)

    def enter_block(
        self,
        frame: Frame,
        block: Block,
        arguments: Sequence[object],
        source: Operation | None,
        successor: int | None,
    ) -> None:
        op = block.parent_op
        if source is not None and successor is not None:
            links = [branch_links(source.shape)[successor]]
            self._check_edge(frame, source, source, links, arguments, f"successor {successor}")
        elif op is not None and (frame, op) in self.started:
            self._check_route(frame, op, block.parent, arguments)
            if routes := self.started[frame, op].routes:
                problem = routes.entering(arguments)
                self.require(not problem, op, "elements", problem)
            if block.parent is op.regions[0]:
                counters = behavior(op).counters
                self.started[frame, op].trips.append(tuple(arguments[c.argument] for c in counters))

    def after_op(self, frame: Frame, op: Operation) -> None:
        around = op.parent_op
        if op.next is None and around is not None and (frame, around) in self.started:
            self.started[frame, around].source = op
            if routes := self.started[frame, around].routes:
                routes.yields(self.started[frame, op].operands)
        if not self.watches(op):
            return
        started, known = self.started[frame, op], behavior(op)
        results = [frame[result] for result in op.results]
        if op.regions:
            self._check_route(frame, op, None, results)
        problem = started.routes.leaving(results) if started.routes else ""
        problem = problem or broken_promise(op, started.operands, results)
        self.require(not problem, op, "elements", problem)
        if known.counters:
            self._check_counters(op, started)
        if known.kind == VIEW and (base := _target(started.operands[known.address])):
            self.require(_target(results[0]) is base, op, "view", "left the object that it views")
        if results and all(isinstance(each, int) for each in started.operands):
            self._check_primitive(op, started.operands, results)

    def _check_counters(self, op: Operation, started: _Started) -> None:
        ranges, arguments = _counted(op, started.operands), op.regions[0].entry.arguments
        target, types = Target.of(op), [arguments[c.argument].type for c in behavior(op).counters]
        agrees = prod(map(_length, ranges)) == len(started.trips)
        if agrees and started.trips:
            patterns = [
                [concrete(n, type, target) for n in each]
                for each, type in zip(ranges, types, strict=True)
            ]
            agrees = set(started.trips) == set(product(*patterns))
        message = f"counted {started.trips}, but declares {', '.join(map(str, ranges))}"
        self.require(agrees, op, "counter", message)

    def _check_primitive(self, op: Operation, operands: Sequence[int], results: list[Any]) -> None:
        compute = evaluator(op.shape, Target.of(op).assumed())
        type = op.result.type if len(results) == 1 else None
        if compute is not None and not any(map(_target, results)):
            try:
                declared = compute(*operands)
            except UndefinedBehavior:
                return
            actual = results[0] if type else tuple(results)
            agrees = refines(actual, declared, type) and refines(declared, actual, type)
            if not agrees:
                shown = [show(each, type) if type else each for each in (actual, declared)]
                message = f"gave {shown[0]}, but its primitive gives {shown[1]}"
                self.require(False, op, "primitive", message)

    def _touch(
        self, frame: Frame, op: Operation, target: Allocation, verb: str, positions: Sequence[int]
    ) -> None:
        started = self.started.get((frame, op))
        if started is not None and not behavior(op).effects & ANYWHERE:
            # A block pointer keeps its pointer in `base`.
            operands = [started.operands[at] for at in positions]
            declared = targets([*operands, *[getattr(each, "base", None) for each in operands]])
            own = target.op is op and target.kind in ("stack", "heap")
            message = f"{verb} memory that it does not declare"
            self.require(own or target in declared, op, verb, message)

    def read(self, frame: Frame, op: Operation, target: Allocation, offset: int, size: int) -> None:
        self._touch(frame, op, target, "read", behavior(op).reads)

    def write(
        self, frame: Frame, op: Operation, target: Allocation, offset: int, size: int
    ) -> None:
        self._touch(frame, op, target, "wrote", behavior(op).writes)

    def free(self, frame: Frame, op: Operation, target: Allocation) -> None:
        if target.kind != "stack":
            self._touch(frame, op, target, "freed", behavior(op).frees)

    def allocate(self, frame: Frame, op: Operation, target: Allocation) -> None:
        self.require(behavior(op).effects & ALLOCATES, op, "allocation", "allocated, undeclared")

    def event(self, frame: Frame, op: Operation, event: Event) -> None:
        message = f"did {event}, but does not declare that it is observable"
        self.require(behavior(op).effects & OBSERVABLE, op, "event", message)


def check_op(*names: str, **options: Unpack[Options]) -> Report:
    """Checks that these ops behave in the interpreter as they declare.

    That covers their edges, guards, counters, primitives, elements and effects. With no names, it
    checks every op that runs. An op of your own needs an interpreter rule. Unless it can be
    generated from its declaration, it also needs a function in `ops` that writes it.
    """
    for name in names:
        if not lookup(name).known:
            ops = [op.name for op in lookup(name).dialect.ops.values()]
            raise UsageError(f"there is no op '{name}'{did_you_mean(name, ops)}")

    def claim(program: Program) -> Counter[str]:
        interpreter, ran = Interpreter(program.module), set[str]()
        for input in program.inputs:
            watcher = _Watcher(names, input, ran)
            outcome = input.run(interpreter, observer=watcher)
            op = outcome.op if outcome.status is Status.UNDEFINED else None
            if op is not None and behavior(op).disposable:
                message = f"has undefined behaviour ({outcome.message}), but declares no trap"
                watcher.require(behavior(op).effects & TRAPS, op, "trap", message)
        defined_runs(program)
        return Counter(ran)

    subject = f"the declaration of {', '.join(names) or 'an op'}"
    tally = search(subject, claim, options, [op_aim(name) for name in names])
    for name in names:
        if not tally.programs[name]:
            raise CheckFailed(f"'{name}' could not be checked: no program ran it; add it to `ops`")
    ran = {name: tally.programs[name] for name in names or sorted(tally.programs)}
    return attrs.evolve(tally.report(), ops=ran)
