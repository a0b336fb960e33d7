"""Turns a function into closures over a list of values, one closure for each op.

Feeley and Lapalme, "Using closures for code generation". A block is translated when it is first
entered. Control flow follows the rules registered here by op name, and never an op's declared
edges, so that running a program can refute those.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dfa.errors import UsageError
from dfa.interfaces import Target, behavior
from dfa.interpreter.inputs import concrete
from dfa.interpreter.stops import STOPS, Unsupported
from dfa.ir.definition import TERMINATOR
from dfa.ir.nodes import Block, Operation, Region, Value
from dfa.ir.types import INDEX, scalar_of

if TYPE_CHECKING:
    from dfa.interpreter.machine import Machine

Values = list[Any]
StepFunction = Callable[[Values], Any]
"""Runs an op. A terminator gives the position of a successor, or `EXIT`, and the values passed."""
Runner = Callable[[Values, Sequence[Any]], Sequence[Any]]
Translation = Callable[[Operation, "Code"], StepFunction]
F = TypeVar("F", bound=Callable[..., Any])

EXIT = -1
ANY_PRIMITIVE = ""
"""The name under which the translation of ops that declare a primitive is registered."""
_TRANSLATIONS: dict[str, Translation] = {}
_RULED: set[str] = set()
_SOUGHT: set[str] = set()


class Jump(NamedTuple):
    """Returned by a terminator's rule to branch to successor number `successor`."""

    successor: int
    arguments: Sequence[object] = ()


class Exit(NamedTuple):
    """Returned by a terminator's rule to leave its region. `Frame.run` returns these values."""

    values: Sequence[object] = ()


def translates(*names: str) -> Callable[[Translation], Translation]:
    """Registers a function that does an op's fixed work once, and gives its step."""

    def register(translation: Translation) -> Translation:
        _TRANSLATIONS.update(dict.fromkeys(names, translation))
        return translation

    return register


def translation_of(name: str) -> Translation | None:
    """The rules in `rules/DIALECT.py` load when they are first needed, and yield to a user's."""
    dialect = name.partition(".")[0]
    if name not in _TRANSLATIONS and dialect not in _SOUGHT and dialect.isidentifier():
        module = f"dfa.interpreter.rules.{dialect}"
        if find_spec(module) is not None:
            kept = dict(_TRANSLATIONS)
            import_module(module)
            _TRANSLATIONS.update(kept)
        _SOUGHT.add(dialect)
    return _TRANSLATIONS.get(name)


def ruled_ops() -> list[str]:
    """The names of the ops that have a rule so far."""
    return list(_TRANSLATIONS)


def rule(*names: str) -> Callable[[F], F]:
    """Returns a decorator that registers `function(frame, op, *operands)` to interpret these ops.

    The function returns the result, or a sequence if the op has several. For a terminator it
    returns a `Jump` or an `Exit`. Integers are wrapped to their type. It can run a region with
    `frame.run`. There, a terminator that has neither a rule nor successors exits with its operands.
    """

    def register(function: F) -> F:
        translates(*names)(lambda op, code: _rule_step(function, op, code))
        _RULED.update(names)
        return function

    return register


def _rule_step(function: Callable[..., Any], op: Operation, code: Code) -> StepFunction:
    machine, operands, results = code.machine, code.reader(op.operands), code.span(op.results)

    def checked(given: Any, wanted: Sequence[Value]) -> list[object]:
        if not isinstance(given, (tuple, list)) or len(given) != len(wanted):
            raise UsageError(f"the rule of '{op.name}' must give {len(wanted)} values", op.position)
        return [
            concrete(each, value.type, code.target) if isinstance(each, (int, float)) else each
            for each, value in zip(given, wanted, strict=True)
        ]

    def step(v: Values) -> object:
        answer = function(machine.frame, op, *operands(v))
        if isinstance(answer, Jump) and 0 <= answer.successor < len(op.successors):
            return answer[0], checked(answer.arguments, op.successors[answer[0]].arguments)
        if isinstance(answer, Exit) and op.next is None:
            return EXIT, answer.values
        if isinstance(answer, (Jump, Exit)) or op.successors or op.shape.traits & TERMINATOR:
            message = f"the rule of '{op.name}' must give a Jump or an Exit just if it ends a block"
            raise UsageError(message, op.position)
        if op.results:
            bare = len(op.results) == 1 and not isinstance(answer, list) and answer is not None
            v[results] = checked([answer] if bare else answer, op.results)
        return None

    return step


def exit_step(op: Operation, code: Code) -> StepFunction:
    """Leaves the region with all the operands."""
    operands = code.reader(op.operands)
    return lambda v: (EXIT, operands(v))


def _has_index(op: Operation) -> bool:
    types = op.shape.operand_types + op.shape.result_types
    return bool(behavior(op).counters) or any(scalar_of(type) is INDEX for type in types)


class _Body:
    """A block's steps. They are None until it is first entered."""

    __slots__ = ("arguments", "block", "cost", "ops", "steps", "successors")

    def __init__(self, block: Block, arguments: slice) -> None:
        self.block = block
        self.arguments = arguments
        self.ops = block.ops
        self.cost = len(self.ops) or 1
        self.steps: list[StepFunction] | None = None
        self.successors: list[_Body] = []


class Code:
    """The closures of one function. Those of `observed` code also call the observer."""

    def __init__(self, machine: Machine, function: Operation, observed: bool) -> None:
        self.machine = machine
        self.function = function
        self.target = Target.of(function).assumed()
        self.observed = observed
        self.slots: dict[Value, int] = {}
        for op in function.walk():
            blocks = op.blocks
            for values in [op.results, *[block.arguments for block in blocks]]:
                for value in values:
                    self.slots[value] = len(self.slots)
        self.lifted: dict[object, Any] = {}
        """What runs a shape or a region on whole tensors."""
        self._bodies: dict[Block, _Body] = {}
        self._runners: dict[Region, Runner] = {}

    def slot(self, value: Value) -> int:
        if value not in self.slots:
            raise Unsupported("an operand is defined outside the function")
        return self.slots[value]

    def span(self, values: Sequence[Value]) -> slice:
        """The slots of all of an op's results, or of all of a block's arguments."""
        start = self.slots[values[0]] if values else 0
        return slice(start, start + len(values))

    def reader(self, values: Sequence[Value]) -> Callable[[Values], Sequence[Any]]:
        slots = [self.slot(value) for value in values]
        return itemgetter(*slots) if len(slots) > 1 else itemgetter(self.span(values))

    def segments(self, op: Operation) -> list[Callable[[Values], Sequence[Any]]]:
        """A reader for each of the op's operand segments."""
        return [self.reader(op.operands[each.start : each.stop]) for each in op.shape.segments]

    def region(self, region: Region) -> Runner:
        """The function that runs a region. An empty region exits at once, with nothing."""
        if region not in self._runners:
            self._runners[region] = self._runner(region) if region.blocks else lambda v, _: ()
        return self._runners[region]

    def _runner(self, region: Region) -> Runner:
        machine, entry = self.machine, self._body(region.entry)

        def run(v: Values, values: Sequence[Any]) -> Sequence[Any]:
            body = entry
            while True:
                steps = body.steps or self._translate(body)
                machine.fuel -= body.cost
                if machine.fuel < 0:
                    machine.culprit = body.block.first
                    machine.refuel()
                    machine.culprit = None
                v[body.arguments] = values
                try:
                    for step in steps:
                        transfer: tuple[int, Sequence[Any]] | None = step(v)
                except STOPS:
                    if machine.culprit is None and body.ops:
                        machine.culprit = body.ops[max(steps.index(step) - self.observed, 0)]
                    raise
                if transfer is None:
                    return ()
                successor, values = transfer
                if successor < 0:
                    return values
                body = body.successors[successor]

        return run

    def _body(self, block: Block) -> _Body:
        if block not in self._bodies:
            self._bodies[block] = _Body(block, self.span(block.arguments))
        return self._bodies[block]

    def _translate(self, body: _Body) -> list[StepFunction]:
        steps = [self._step(op) for op in body.ops]
        if self.observed:
            steps = [self._observed_entry(body), *map(self._observed_step, body.ops, steps)]
        if body.ops:
            body.successors = [self._body(block) for block in body.ops[-1].successors]
        body.steps = steps or [lambda v: None]
        return body.steps

    def _step(self, op: Operation) -> StepFunction:
        translation, around = translation_of(op.name), op.parent_op
        if translation is None and behavior(op).primitive is not None:
            translation = _TRANSLATIONS[ANY_PRIMITIVE]
        elif translation is None and around is not None and around.name in _RULED:
            ends = op.shape.traits & TERMINATOR or not op.shape.definition.known
            if ends and op.next is None and not (op.successors or op.results or op.regions):
                translation = exit_step
        message = f"no rule says how to run '{op.name}'"
        if not self.target.index_width and _has_index(op):
            translation, message = None, "the width of index is not known, or is over 64 bits"
        if translation is not None:
            try:
                return translation(op, self)
            except Unsupported as error:
                message = error.message

        def refuse(v: Values) -> None:
            raise Unsupported(message)

        return refuse

    def _observed_entry(self, body: _Body) -> StepFunction:
        machine, block = self.machine, body.block

        def enter(v: Values) -> None:
            frame, observer, passed = machine.frame, machine.observer, v[body.arguments]
            for value in block.arguments:
                slot = self.slots[value]
                v[slot] = observer.define(frame, value, v[slot])
            observer.enter_block(frame, block, passed, frame.op, frame.successor)

        return enter

    def _observed_step(self, op: Operation, step: StepFunction) -> StepFunction:
        machine = self.machine
        results = [(value, self.slots[value]) for value in op.results]

        def observed(v: Values) -> object:
            frame, observer = machine.frame, machine.observer
            frame.op, frame.successor = op, None
            observer.before_op(frame, op)
            outer, machine.running = machine.running, op
            transfer = step(v)
            machine.running = outer
            for value, slot in results:
                v[slot] = observer.define(frame, value, v[slot])
            observer.after_op(frame, op)
            if transfer is not None:
                frame.op, frame.successor = op, None if transfer[0] < 0 else transfer[0]
            return transfer

        return observed
