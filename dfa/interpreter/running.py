"""Running a function of a module."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import attrs

import dfa.interpreter.rules  # noqa: F401
from dfa.arithmetic import UndefinedBehavior
from dfa.errors import DfaError, UsageError
from dfa.interpreter.frames import Observer
from dfa.interpreter.inputs import (
    Buffer,
    buffer_argument,
    concrete,
    is_array,
    is_memory,
    moved_into,
)
from dfa.interpreter.launches import Launch
from dfa.interpreter.machine import Externals, Machine, signature
from dfa.interpreter.memory import Allocation, targets
from dfa.interpreter.outcomes import Event, Outcome, Status
from dfa.interpreter.statics import has_body
from dfa.interpreter.stops import STOPS, Aborted, OutOfFuel, Unsupported
from dfa.interpreter.tensors import Tensor
from dfa.ir.attributes import SymbolRefAttr
from dfa.ir.nodes import Operation
from dfa.ir.symbols import symbols_in
from dfa.ir.terms import Type
from dfa.ir.types import FunctionType, TensorType
from dfa.limits import MAX_REGION_DEPTH, in_bulk
from dfa.suggestions import did_you_mean
from dfa.verifier.redeclared import verify_if_redeclared

DEFAULT_FUEL = 250_000_000

_STATUSES: dict[type[DfaError], Status] = {
    UndefinedBehavior: Status.UNDEFINED,
    Aborted: Status.ABORTED,
    OutOfFuel: Status.OUT_OF_FUEL,
    Unsupported: Status.UNSUPPORTED,
}


class Interpreter:
    """Runs the functions of a valid module, one run at a time. Make a new one after an edit.

    Each function is translated only once, and each run starts with fresh memory.
    """

    def __init__(self, module: Operation) -> None:
        self._machine = Machine(module)

    def signature(self, entry: str = "main") -> FunctionType:
        """Returns the type of the function `entry`."""
        return self._find(entry)[1]

    def run(
        self,
        entry: str = "main",
        args: Sequence[object] = (),
        *,
        fuel: int = DEFAULT_FUEL,
        observer: Observer | None = None,
        externals: Externals | None = None,
        on_event: Callable[[Event], None] | None = None,
        launch: Launch | None = None,
    ) -> Outcome:
        """Calls the function `entry`, and returns how the run ended.

        Each op uses one unit of `fuel`. An argument is a concrete value or a Python number. For a
        memref or a pointer it is a `Buffer` or a list.

        `externals` maps the name of a function that has no body to `function(frame, *arguments)`.
        Any other external function returns values that depend only on its name and its position in
        the trace. If `on_event` is given, it gets each event as it happens, and the outcome keeps
        no trace. `launch` selects the programs of a Triton kernel that run.
        """
        machine = self._machine
        function, type = self._find(entry)
        verify_if_redeclared(function)
        if len(args) != len(type.inputs):
            raise UsageError(f"@{entry} takes {len(type.inputs)} arguments, not {len(args)}")
        machine.start(fuel, observer, externals or {}, on_event)
        machine.launch = launch or machine.launch
        arguments = self._arguments(args, type.inputs)
        # Calls nest as deep as the program makes them, so this takes all the room there is.
        outcome = in_bulk(MAX_REGION_DEPTH, self._call, function, arguments, fuel)
        return attrs.evolve(
            outcome,
            result_types=type.results,
            arguments=tuple(arguments),
            bulk_steps=machine.bulk,
            trace=tuple(machine.trace),
            arbitrary=machine.encoding.arbitrary or machine.encoding.inexact,
            only_inexact=machine.encoding.inexact and not machine.encoding.arbitrary,
        )

    def _call(self, function: Operation, arguments: list[object], fuel: int) -> Outcome:
        machine = self._machine
        try:
            shared = [*targets(arguments), *machine.statics.mutable(only_public=True)]
            machine.escaped = dict.fromkeys(shared)
            for program in machine.launch.programs():
                machine.program = program
                results = tuple(machine.invoke(function, arguments, None))
            steps = fuel - machine.fuel - machine.reserve
            machine.reserve, machine.observed = DEFAULT_FUEL, False
            machine.escaped.update(dict.fromkeys(machine.statics.mutable(only_public=False)))
            memory = machine.visible_memory(results)
            return Outcome(Status.RETURNED, results, memory=memory, steps=steps)
        except RecursionError:
            return self._stopped(OutOfFuel("calls and regions are nested too deep"), fuel)
        except STOPS as stop:
            return self._stopped(stop, fuel)

    def _stopped(self, stop: DfaError, fuel: int) -> Outcome:
        status = next(status for kind, status in _STATUSES.items() if isinstance(stop, kind))
        steps = fuel - max(self._machine.fuel + self._machine.reserve, 0)
        return Outcome(status, message=stop.message, op=self._machine.culprit, steps=steps)

    def _find(self, entry: str) -> tuple[Operation, FunctionType]:
        machine = self._machine
        function = machine.symbols.resolve_in(machine.module, SymbolRefAttr.get(entry))
        type = None if function is None else signature(function)
        if function is None or type is None:
            names = [name for name, op in symbols_in(machine.module).items() if signature(op)]
            raise UsageError(f"there is no function @{entry}{did_you_mean(entry, names)}")
        if not has_body(function):
            raise UsageError(f"@{entry} has no body", function.position)
        return function, type

    def _arguments(self, args: Sequence[object], types: Sequence[Type]) -> list[object]:
        made: dict[Buffer, Allocation] = {}
        arguments: list[object] = []
        for at, (given, type) in enumerate(zip(args, types, strict=True)):
            listed = isinstance(given, (list, bytes, Tensor)) or is_array(given)
            if listed and is_memory(type):
                given = Buffer(given)
            if isinstance(given, Buffer) and not isinstance(type, TensorType):
                view = buffer_argument(given, type, f"arg{at}", self._machine.encoding)
                given = moved_into(
                    view, made.setdefault(given.within or given, view.target), given.offset
                )
            arguments.append(concrete(given, type, self._machine.target))
        return arguments


def run(
    module: Operation,
    entry: str = "main",
    args: Sequence[object] = (),
    *,
    fuel: int = DEFAULT_FUEL,
    observer: Observer | None = None,
    externals: Externals | None = None,
    launch: Launch | None = None,
) -> Outcome:
    """Runs one function of a module once. See `Interpreter.run`."""
    return Interpreter(module).run(
        entry, args, fuel=fuel, observer=observer, externals=externals, launch=launch
    )
