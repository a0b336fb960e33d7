"""How one program refutes a claim, and how a check reports that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from dfa.errors import describe
from dfa.interpreter import Interpreter, Outcome, Status
from dfa.testing.arguments import entries
from dfa.testing.inputs import FUEL, Input
from dfa.testing.program import Program
from dfa.testing.promises import promises, readonly_arguments, unkept_promise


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

    def __reduce__(self) -> tuple[object, ...]:
        return Fault, (self.kind, self.message, self.input, self.evidence)

    @staticmethod
    def raised(who: str, error: Exception) -> Fault:
        fault = Fault(f"raises {type(error).__name__}", f"{who} failed: {describe(error)}")
        fault.__cause__ = error
        return fault


class Discard(Exception):
    """Raised by a claim when the program says nothing about it. The message is the reason."""


Claim = Callable[[Program], Counter[str]]
"""Returns if it holds of the program, with counts of what the program exercised."""
Verdict = Counter[str] | Discard | Fault


def judge(claim: Claim, program: Program) -> Verdict:
    try:
        return claim(program)
    except (Discard, Fault) as verdict:
        return verdict


class CheckFailed(AssertionError):
    """Raised when a check finds a counterexample, or could not check enough.

    If a program shows the fault, `program` is the smallest one found, with the input that matters,
    and `path` is where it was saved. `examples` is the number of programs that had been tried.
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


def defined_runs(
    program: Program, fuel: int = FUEL, inexact: bool = False
) -> list[tuple[Input, Outcome]]:
    """The inputs on which the program has just one right outcome. Discards it if there are none.

    With `inexact`, outcomes that differ only as fast-math allows count as one.
    """
    interpreter, functions = Interpreter(program.module), dict(entries(program.module))
    defined, reasons = [], []
    for input in program.inputs:
        function = functions.get(input.entry)
        reason = unkept_promise(promises(function), input) if function else None
        if reason is None:
            outcome = input.run(interpreter, fuel, readonly=readonly_arguments(function))
            reason = _unusable(outcome, inexact)
            defined += [(input, outcome)] if reason is None else []
        reasons.append(reason)
    if not defined:
        raise Discard(
            reasons[0] if reasons else "no public function takes arguments that can be made up"
        )
    return defined


def _unusable(outcome: Outcome, inexact: bool) -> str | None:
    if outcome.status not in (Status.RETURNED, Status.ABORTED):
        return outcome.message
    if outcome.only_inexact:
        return None if inexact else "the run has fast-math results, which need a tolerance"
    return "the run depends on a choice that the program leaves open" if outcome.arbitrary else None
