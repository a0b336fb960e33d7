"""How one program refutes a claim, and how a check reports that."""

from __future__ import annotations

from collections.abc import Callable

from dfa.errors import DfaError, describe
from dfa.interpreter import Interpreter, Outcome, Status
from dfa.testing.program import FUEL, Input, Program


class Fault(Exception):
    """Raised by a claim. While the program shrinks, its fault keeps the same `kind`.

    `input` is the one that shows it, if that matters. `evidence` is shown after the program.
    """

    def __init__(
        self, kind: str, message: str, input: Input | None = None, evidence: str = ""
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.input = input
        self.evidence = evidence

    @staticmethod
    def raised(who: str, error: Exception) -> Fault:
        what = error.message if isinstance(error, DfaError) else describe(error)
        fault = Fault(f"raises {type(error).__name__}", f"{who} failed: {what}")
        fault.__cause__ = error
        return fault


class Discard(Exception):
    """Raised by a claim when the program says nothing about it. The message is the reason."""


Claim = Callable[[Program], object]
"""Returns if it holds of the program."""


class CheckFailed(AssertionError):
    """A check found a counterexample, or could not check enough.

    Where a program shows the fault, `program` is the smallest that was found, with the input that
    matters. `path` is where it was saved. `examples` is how many programs had been tried.
    """

    def __init__(
        self,
        message: str,
        program: Program | None = None,
        path: str | None = None,
        examples: int = 0,
    ) -> None:
        super().__init__(message)
        self.program = program
        self.path = path
        self.examples = examples


def defined_runs(program: Program, fuel: int = FUEL) -> list[tuple[Input, Outcome]]:
    """The inputs on which the program has just one right outcome. Discards it if there are none."""
    interpreter = Interpreter(program.module)
    runs = [(each, each.run(interpreter, fuel)) for each in program.inputs]
    ended = (Status.RETURNED, Status.ABORTED)
    defined = [run for run in runs if run[1].status in ended and not run[1].arbitrary]
    if not runs:
        raise Discard("no public function takes arguments that can be made up")
    if not defined:
        outcome = runs[0][1]
        raise Discard(outcome.message or "the run depends on a choice that the program leaves open")
    return defined
