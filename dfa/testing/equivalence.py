"""Checks that one module may replace another, on inputs made from the signatures."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest

import attrs

from dfa.errors import counted
from dfa.interpreter import DEFAULT_FUEL, Tensor
from dfa.interpreter.stops import OutOfTime, time_limit
from dfa.ir import Module
from dfa.testing.arguments import Caller, entries
from dfa.testing.comparison import Comparison, works_on_arrays
from dfa.testing.faults import CheckFailed, Fault, Verdict, defined_runs, judge
from dfa.testing.inputs import Input
from dfa.testing.program import Program
from dfa.testing.report import Report
from dfa.testing.search import OVERLAP_ADVICE, Options, Tally, failure, restricted, validate
from dfa.testing.workers import Workers

DEFAULT_INPUTS = 100
DEFAULT_TIME = 60.0
EQUIVALENCE_FUEL = 2_000_000
"""What a run gets, unless the function turns out to need more on ordinary inputs."""
_PROBES = 3
"""The first inputs of a function: ordinary numbers, the same with overlap, and small numbers."""
_EFFORT = 10_000_000
"""The scalar steps after which a function gets no more inputs, unless their number was given."""
_ARRAY_STEP = 50
"""About how many scalar steps take as long as an op of a program on whole arrays."""
_ELEMENT = 5
"""The same for making up one element of a tensor."""
_AHEAD = 16
_OUT_OF_FUEL = "ran out of fuel"


def check_equivalent(
    before: str | Module | Program,
    after: str | Module,
    *,
    examples: int | None = None,
    seed: int = 0,
    fuel: int | None = None,
    no_alias: bool = False,
    tolerance: float = 0,
    time: float | None = DEFAULT_TIME,
    jobs: int = 0,
    directory: str | os.PathLike[str] | None = None,
    progress: Callable[[str, int, int], object] = lambda *_: None,
) -> Report:
    """Checks that `after` refines `before`, on up to `examples` calls of each public function.

    The default is 100 calls, or fewer if runs are long. A call is discarded if `before` has
    undefined behaviour or takes more than `fuel` steps. The check fails if all calls of some
    function are discarded, or none finishes within `time`. The other options are those of
    `Options`.
    """
    old = Program.read(before, count=0) if isinstance(before, str) else before
    old = old if isinstance(old, Program) else Program(old, [])
    new = Program.read(after, count=0).module if isinstance(after, str) else after
    options = Options(seed=seed, no_alias=no_alias, tolerance=tolerance, jobs=jobs)
    options.update({"directory": directory, "progress": progress})
    validate(options)
    with time_limit(time):
        return _Equivalence(old, new, examples, fuel, options).run()


class _Equivalence:
    def __init__(
        self, old: Program, new: Module, examples: int | None, fuel: int | None, options: Options
    ) -> None:
        self.module, self.options, self.examples = old.module, options, examples
        self.comparison = Comparison(old.module, new, options["tolerance"])
        self.weights = [_ARRAY_STEP if works_on_arrays(each) else 1 for each in (old.module, new)]
        functions, caller = dict(entries(old.module)), Caller(old.module, options["seed"], [new])
        if not functions:
            raise CheckFailed("there is no public function with a body to compare")
        for mismatch in filter(None, map(self.comparison.mismatch, functions)):
            raise CheckFailed(f"in the second program, {mismatch}")
        numbers = range(1, 1 + (examples or DEFAULT_INPUTS))
        made = [caller.calls(name, function, numbers) for name, function in functions.items()]
        self.given = self._restricted(old.inputs)
        self.inputs = dict(zip(functions, map(self._restricted, made), strict=True))
        self.may_overlap = any(each.overlaps for calls in self.inputs.values() for each in calls)
        self.fuel = dict.fromkeys(functions, fuel or EQUIVALENCE_FUEL)
        self.may_refuel = fuel is None
        self.unchecked = dict.fromkeys(functions, "its arguments cannot be made up")
        self.tally, self.effort, self.finished = Tally(), Counter[str](), Counter[str]()
        self.total = len(self.given) + sum(map(len, self.inputs.values()))
        self.overlap: tuple[Input, Fault, int] | None = None
        self.starved: list[Input] = []

    def _restricted(self, inputs: Sequence[Input]) -> list[Input]:
        inputs = restricted(Program(self.module, inputs), self.options).inputs
        return list({str(each): each for each in inputs}.values())

    def _verdict(self, task: tuple[Input, int]) -> Verdict:
        def claim(program: Program) -> Counter[str]:
            ((input, old),) = defined_runs(program, task[1], bool(self.options["tolerance"]))
            runs = zip([old, self.comparison.check(input, old)], self.weights, strict=True)
            effort = sum(x.bulk_steps + max(x.steps - x.bulk_steps, 0) * by for x, by in runs)
            effort += _ELEMENT * sum(x.bits.size for x in old.arguments if isinstance(x, Tensor))
            return Counter(effort=effort, overlapping=bool(input.overlaps))

        return judge(claim, Program(self.module, [task[0]]))

    def run(self) -> Report:
        with Workers(self._verdict, self.options["jobs"]) as workers:
            try:
                self._compare(workers, [*self.given, *self._turns(0, _PROBES)], always=True)
                self._compare(workers, self._refuelled(), always=True)
                self._compare(workers, self._turns(_PROBES, None), always=False)
            except OutOfTime:
                tried = f"{self.tally.tried} of {counted(self.total, 'input')}"
                self.tally.stopped = f"the time ran out after {tried}"
        if self.overlap is not None:
            raise self._refuted_by_overlap(*self.overlap)
        for name, reason in self.unchecked.items():
            if self.tally.stopped:
                reason = f"{self.tally.stopped}; give it more with --time"
            raise CheckFailed(f"@{name} could not be compared on any input: {reason}")
        if self.tally.tried < self.total and not self.tally.stopped:
            tried = f"{self.tally.tried} of {self.total} inputs"
            self.tally.stopped = f"runs are long, so it tried {tried}; --examples asks for more"
        overlapping = self.tally.programs["overlapping"] if self.may_overlap else None
        return attrs.evolve(self.tally.report(), overlapping=overlapping)

    def _turns(self, start: int, stop: int | None) -> list[Input]:
        """The functions take turns, so that a slow one does not use up the time of the others."""
        rows = zip_longest(*[inputs[start:stop] for inputs in self.inputs.values()])
        return [input for row in rows for input in row if input is not None]

    def _refuelled(self) -> list[Input]:
        """The first inputs again, where they ran out of fuel: such a function is simply large."""
        counts = Counter(each.entry for each in self.starved)
        large = [
            name
            for name, count in counts.items()
            if self.may_refuel and (count >= _PROBES - 1 or name in self.unchecked)
        ]
        self.fuel.update(dict.fromkeys(large, DEFAULT_FUEL))
        again = [each for each in self.starved if each.entry in large]
        self.tally.reasons -= Counter({_OUT_OF_FUEL: len(again)})
        return again

    def _is_wanted(self, input: Input, always: bool) -> bool:
        if self.overlap is not None and input.overlaps:
            return False
        enough = self.effort[input.entry] > _EFFORT and self.finished[input.entry] >= _PROBES - 1
        return always or self.examples is not None or not enough

    def _compare(
        self, workers: Workers[tuple[Input, int], Verdict], inputs: list[Input], always: bool
    ) -> None:
        """An input is sent if it is still wanted, and counts if it is when its turn comes."""
        pending, sent = list(reversed(inputs)), list[Input]()
        while True:
            while pending and len(sent) < _AHEAD:
                if self._is_wanted(input := pending.pop(), always):
                    sent.append(input)
                    workers.submit((input, self.fuel.get(input.entry, EQUIVALENCE_FUEL)))
            if not sent:
                return
            input = sent.pop(0)
            if not self._is_wanted(input, always):
                workers.skip()
                continue
            self.options["progress"](f"comparing @{input.entry}", self.tally.tried + 1, self.total)
            self._record(input, workers.take())

    def _record(self, input: Input, verdict: Verdict) -> None:
        name = input.entry
        if isinstance(verdict, Fault):
            if not input.overlaps:
                raise self._refuted(input, verdict, self.tally.tried + 1)
            self.overlap = input, verdict, self.tally.tried + 1
            return
        self.tally.add(verdict)
        if isinstance(verdict, Counter):
            self.effort[name] += verdict["effort"]
            self.finished[name] += 1
            self.unchecked.pop(name, None)
            return
        if name in self.unchecked:
            self.unchecked[name] = str(verdict)
        if str(verdict) == _OUT_OF_FUEL:
            self.effort[name] += self.fuel.get(name, 0) // 10
            self.starved.append(input)

    def _refuted(self, input: Input, fault: Fault, number: int, *notes: str) -> CheckFailed:
        program = Program(self.module, [input])
        return failure("the equivalence", program, fault, number, self.options, notes)

    def _refuted_by_overlap(self, input: Input, fault: Fault, number: int) -> CheckFailed:
        distinct = self.tally.checked - self.tally.programs["overlapping"]
        if input.entry in self.unchecked:
            return self._refuted(input, fault, number, "The arguments of this input overlap.")
        held = f"it held on {counted(distinct, 'input')} with distinct memory"
        note = f"Only overlapping arguments refute it: {held}. {OVERLAP_ADVICE}"
        return self._refuted(input, fault, number, note)
