"""The loop that all checks on programs share: generate, refute, shrink, report."""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from hashlib import sha256
from time import monotonic
from typing import TypedDict

import attrs

from dfa.errors import UsageError, counted
from dfa.interpreter.stops import OutOfTime, time_left, time_limit
from dfa.testing.faults import CheckFailed, Claim, Discard, Fault, Verdict, judge
from dfa.testing.generator import Draw, Generator, Statement
from dfa.testing.program import Given, Program
from dfa.testing.report import Report
from dfa.testing.shrinking import shrink
from dfa.testing.steering import Aim, Steering
from dfa.testing.workers import Workers

DEFAULT_EXAMPLES = 300
_MOST_AHEAD = 32
_SLOW = 10
"""Seconds. The report names an example that has taken so long when the time is up."""
OVERLAP_ADVICE = "If they never do, mark them `llvm.noalias`, or check with --no-alias."


class Options(TypedDict, total=False):
    """The keyword arguments that every check on programs takes."""

    examples: int
    """How many programs to generate."""
    seed: int
    """The same seed gives the same programs."""
    features: Collection[str] | None
    """What generated programs may use. This and `ops` are as for the function `programs`."""
    ops: Sequence[Statement | str]
    programs: Sequence[Given]
    """Your own programs, to try first: paths, MLIR texts, modules or `Program`s."""
    no_alias: bool
    """If set, no two arguments overlap."""
    tolerance: float
    """How far floats may differ, as for `dfa.interpreter.difference`."""
    time: float | None
    """The number of seconds after which the check stops and reports how far it got."""
    jobs: int
    """How many processes to fork. The default is none."""
    allow_vacuous: bool
    """If set, the check passes even if it exercised nothing."""
    directory: str | os.PathLike[str] | None
    """Where to save a counterexample. The default is a new temporary directory."""
    progress: Callable[[str, int, int], object]
    """Called as `progress(text, done, total)` while the check runs."""


@attrs.define
class Tally:
    """The verdicts so far. Of what the claim counted, `totals` has the sums, and `programs` the
    number of programs that had any."""

    checked: int = 0
    reasons: Counter[str] = attrs.Factory(Counter)
    totals: Counter[str] = attrs.Factory(Counter)
    programs: Counter[str] = attrs.Factory(Counter)
    stopped: str = ""

    @property
    def tried(self) -> int:
        return self.checked + self.reasons.total()

    def add(self, verdict: Counter[str] | Discard) -> None:
        if isinstance(verdict, Discard):
            self.reasons[str(verdict)] += 1
        else:
            self.checked += 1
            self.totals += verdict
            self.programs.update(list(+verdict))

    def report(self) -> Report:
        reason = self.reasons.most_common(1)[0][0] if self.reasons else ""
        return Report(self.checked, self.reasons.total(), reason, stopped=self.stopped)


def restricted(program: Program, options: Options) -> Program:
    """With only such inputs as the options ask for."""
    inputs = [each.separated() if options.get("no_alias") else each for each in program.inputs]
    return Program(program.module, [x.tamed() if options.get("tolerance") else x for x in inputs])


def validate(options: Options) -> None:
    for name in sorted(options.keys() - Options.__annotations__.keys()):
        raise UsageError(f"a check has no option '{name}'")
    if not 0 <= options.get("tolerance", 0) < 1:
        raise UsageError("a tolerance must be at least 0, and below 1")


def search(subject: str, claim: Claim, options: Options, aims: Sequence[Aim] = ()) -> Tally:
    """Raises `CheckFailed` if a program refutes the claim, or if most say nothing about it."""
    validate(options)
    with time_limit(options.get("time")):
        tally = _Search(subject, claim, options, aims).run()
    if not tally.tried:
        raise CheckFailed(f"{subject} could not be checked: {tally.stopped}")
    if tally.reasons.total() > tally.checked:
        raise CheckFailed(
            f"{subject} could not be checked: {tally.reasons.total()} of {tally.tried} examples"
            f" were discarded, most often because {tally.report().reason}",
            examples=tally.tried,
        )
    return tally


def unless_vacuous(subject: str, report: Report, lack: str, options: Options) -> Report:
    """Gives the report, unless the check has a `lack`: something that it never exercised."""
    if not lack or options.get("allow_vacuous"):
        return report
    advice = "Give it more examples, or programs that it applies to, or pass --allow-vacuous."
    lines = [f"{subject} was not exercised: {lack}", *report.exercised, advice]
    raise CheckFailed("\n".join(lines), examples=report.checked + report.discarded)


class _Search:
    def __init__(self, subject: str, claim: Claim, options: Options, aims: Sequence[Aim]) -> None:
        self.subject, self.claim, self.options = subject, claim, options
        seed, examples = options.get("seed", 0), options.get("examples", DEFAULT_EXAMPLES)
        given = options.get("programs", ())
        self.given = [Program.of(each, seed) for each in given]
        self.total = len(given) + examples
        if self.total <= 0:
            raise UsageError("a check needs at least one example")
        self.generator = Generator(options.get("features"), options.get("ops", ()))
        self.steering = Steering(self.generator, aims, seed, examples)
        self.progress = options.get("progress", lambda *_: None)

    def program(self, task: int | Draw) -> Program:
        whole = self.given[task] if isinstance(task, int) else self.generator.program(task)
        return restricted(whole, self.options)

    def verdict(self, task: int | Draw) -> Verdict:
        return judge(self.claim, self.program(task))

    def run(self) -> Tally:
        tally, tasks = Tally(), list[int | Draw]()
        verdict: Verdict = Counter()
        with Workers(self.verdict, self.options.get("jobs", 0)) as workers:
            for number in range(self.total):
                # Steering lags by the same amount however many workers there are.
                while len(tasks) < min(number + 2 + min(number // 3, _MOST_AHEAD), self.total):
                    at = len(tasks) - len(self.given)
                    tasks.append(len(tasks) if at < 0 else self.steering.draw(at))
                    workers.submit(tasks[-1])
                self.progress(f"checking {self.subject}", number + 1, self.total)
                task, started = tasks[number], monotonic()
                try:
                    verdict = workers.take()
                except OutOfTime:
                    self.stop(tally, monotonic() - started)
                    break
                if isinstance(verdict, Fault):
                    break
                tally.add(verdict)
                if isinstance(task, Draw):
                    self.steering.learn(task, +verdict if isinstance(verdict, Counter) else ())
        if isinstance(verdict, Fault):
            raise self.refutation(self.program(task), verdict, number + 1)
        return tally

    def stop(self, tally: Tally, waited: float) -> None:
        """An example that was cut off refutes nothing: it might have finished with more time."""
        tally.stopped = f"the time ran out after {tally.tried} of {counted(self.total, 'example')}"
        if waited > _SLOW:
            tally.stopped += f"; example {tally.tried + 1} had not finished after {waited:.0f} s"

    def refutation(self, program: Program, first: Fault, number: int) -> CheckFailed:
        small, fault = shrink(
            program, self.claim, first, lambda size: self.progress(f"shrinking: {size} ops", 0, 0)
        )
        notes = []
        if time_left() <= 0:
            notes.append("The time ran out before the program was fully shrunk.")
        elif fault.input is not None and fault.input.overlaps:
            notes.append(f"It fails here only because arguments overlap. {OVERLAP_ADVICE}")
        error = failure(self.subject, small, fault, number, self.options, notes)
        error.__cause__ = fault.__cause__
        return error


def failure(
    subject: str,
    program: Program,
    fault: Fault,
    number: int,
    options: Options,
    notes: Sequence[str] = (),
) -> CheckFailed:
    """Saves the program, and describes the fault."""
    headline = f"{subject} is refuted: {fault.message}"
    text = "".join(f"// {line}\n" for line in headline.splitlines()) + program.text
    directory = options.get("directory") or tempfile.mkdtemp(prefix="dfa-check-")
    path = os.path.join(directory, f"counterexample-{sha256(text.encode()).hexdigest()[:8]}.mlir")
    try:
        os.makedirs(directory, exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        saved = f"Saved as {path}"
    except OSError as error:
        saved = f"Cannot save it as {path}: {error.strerror}"
    origin = f"Found with seed {options.get('seed', 0)}, at example {number}. {saved}"
    parts = [headline, program.text.rstrip(), fault.evidence.rstrip(), *notes, origin]
    return CheckFailed("\n\n".join(filter(None, parts)), program, path, number)
