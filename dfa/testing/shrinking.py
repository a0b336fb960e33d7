"""Makes a counterexample small, by edits of its IR that keep it valid and keep its fault.

It is delta debugging (Zeller and Hildebrandt) over runs of ops, and then a greedy search over the
edits of `dfa.testing.reductions`. An edit only has to be right often: the verifier and the claim
judge each result.
"""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic
from typing import Any

from dfa.errors import DfaError
from dfa.interfaces import Constant, behavior
from dfa.interpreter import Frame, Interpreter, Observer
from dfa.interpreter.stops import OutOfTime, check_time
from dfa.ir import Value
from dfa.testing.faults import Claim, Fault
from dfa.testing.program import Program
from dfa.testing.reductions import Candidate, Edit, Inapplicable, edits_of, erase_all
from dfa.verifier import verify

PATIENCE = 60
"""Seconds after which shrinking stops. Only a slow claim, such as a tool that hangs, needs them."""


class _Samples(Observer):
    """The last concrete value of each SSA value."""

    def __init__(self) -> None:
        self.values: dict[Value, object] = {}

    def define(self, frame: Frame, value: Value, concrete: object) -> object:
        self.values[value] = concrete
        return concrete


def _weight(program: Program) -> tuple[int, ...]:
    """What every step lowers, so that shrinking ends."""
    ops = program.module.walk()
    blocks = [block for op in ops for block in op.blocks]
    return (
        sum(behavior(op).primitive is not Constant for op in ops),
        len(ops),
        sum(len(op.operands) + len(op.results) + len(op.successors) for op in ops),
        sum(len(block.arguments) for block in blocks),
        len(program.module.shape.attributes),
        sum(len(each.overlaps) for each in program.inputs),
        sum(len(str(each)) + sum(map(str(each).count, "23456789")) for each in program.inputs),
    )


def _simpler(argument: Any) -> list[Any]:
    if isinstance(argument, list):
        return [
            [_simpler(each)[0] if isinstance(each, list) else type(each)() for each in argument]
        ]
    if isinstance(argument, dict):
        return []
    return [type(argument)(number) for number in (0, 1, -1, 2) if number != argument]


class _Shrinker:
    def __init__(
        self, program: Program, claim: Claim, fault: Fault, progress: Callable[[int], object]
    ) -> None:
        self.claim = claim
        self.progress = progress
        self.deadline = monotonic() + PATIENCE
        self.program, self.fault, self.weight = program, fault, _weight(program)
        self.samples = _Samples()

    def start(self) -> None:
        self._adopt(self.program, self.fault)
        self.offer(Program(self.program.module, [self.fault.input or self.program.inputs[0]]))

    def _adopt(self, program: Program, fault: Fault) -> None:
        self.program, self.fault, self.weight = program, fault, _weight(program)
        self.samples = _Samples()
        program.inputs[0].run(Interpreter(program.module), observer=self.samples)
        self.progress(program.size)

    def refuted(self, program: Program) -> Fault | None:
        check_time()
        try:
            self.claim(program)
        except Fault as fault:
            return fault if fault.kind == self.fault.kind else None
        except Exception:
            # It was discarded, or an edit gave some op operands that its rule does not expect.
            pass
        return None

    def offer(self, program: Program) -> bool:
        fault = _weight(program) < self.weight and self.refuted(program)
        if fault:
            self._adopt(program, fault)
        return bool(fault)

    def attempt(self, edit: Edit, at: int, sweep: bool = True) -> bool:
        """Tries an edit at the op with this number, with each kind of stand-in that it needs."""
        for constants in (False, True):
            if monotonic() > self.deadline or at > self.program.size:
                break
            candidate = Candidate(self.program, self.samples.values, constants)
            try:
                edit(candidate, candidate.ops[at])
                swept = sweep and candidate.sweep()
                verify(candidate.module)
            except (Inapplicable, DfaError):
                swept = False
            else:
                if self.offer(Program(candidate.module, candidate.inputs)):
                    return True
            if not candidate.added_arguments:
                return swept and self.attempt(edit, at, sweep=False)
        return False

    def erase_runs(self) -> None:
        length = self.program.size // 2
        while length > 1:
            for at in range(self.program.size - length + 1, 0, -length):
                self.attempt(erase_all(at, length), at)
            length //= 2

    def edit_ops(self) -> None:
        at = self.program.size
        while at > 0:
            edits = edits_of(self.program.module.walk()[at])
            changed = any(self.attempt(edit, at) for edit in edits)
            at = min(at if changed else at - 1, self.program.size)

    def drop_target(self) -> None:
        """The module's attributes stay only if the fault needs them."""
        module = self.program.copy()
        module.set_attrs(dict.fromkeys(module.shape.attributes))
        self.offer(Program(module, self.program.inputs))

    def separate_arguments(self) -> None:
        """They overlap only if the fault needs that."""
        self.offer(Program(self.program.module, [self.program.inputs[0].separated()]))

    def simplify_input(self) -> None:
        for at, argument in enumerate(self.program.inputs[0].arguments):
            for simpler in _simpler(argument):
                input = self.program.inputs[0]
                arguments = [*input.arguments[:at], simpler, *input.arguments[at + 1 :]]
                if self.offer(Program(self.program.module, [input.given(arguments)])):
                    break


def _renumbered(program: Program) -> Program:
    """The program as its text reads back, without the generator's names."""
    module = program.copy()
    for op in module.walk():
        blocks = op.blocks
        for named in [*op.results, *[value for block in blocks for value in block.arguments]]:
            named.name = ""
        for block in blocks:
            block.name = ""
    return Program.read(Program(module, program.inputs).text, count=0)


def shrink(
    program: Program, claim: Claim, fault: Fault, progress: Callable[[int], object]
) -> tuple[Program, Fault]:
    """A small program with a fault of the same kind. `progress` is told each new size."""
    shrinker = _Shrinker(program, claim, fault, progress)
    try:
        return _shrunk(shrinker)
    except OutOfTime:
        inputs = [shrinker.fault.input] if shrinker.fault.input else shrinker.program.inputs
        return Program(shrinker.program.module, inputs), shrinker.fault


def _shrunk(shrinker: _Shrinker) -> tuple[Program, Fault]:
    shrinker.start()
    shrinker.separate_arguments()
    shrinker.erase_runs()
    weight = None
    while weight != shrinker.weight and monotonic() < shrinker.deadline:
        weight = shrinker.weight
        shrinker.edit_ops()
    shrinker.drop_target()
    shrinker.separate_arguments()
    shrinker.simplify_input()
    tidy = _renumbered(shrinker.program)
    again = shrinker.refuted(tidy)
    return (tidy, again) if again else (shrinker.program, shrinker.fault)
