"""Checks that the facts of an analysis hold on every run. See `dfa.interpreter.history`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Unpack

import attrs

from dfa.arithmetic.values import contains
from dfa.errors import UsageError
from dfa.interfaces import POISON, UNDEF, ZERO, behavior
from dfa.interpreter import Frame, Interpreter, Observer, Outcome, Status, Tensor, difference, show
from dfa.interpreter.history import Future, History, Moment
from dfa.ir import Block, Operation, TensorType, Type, Value, bit_width, scalar_of
from dfa.ir.types import ShapedType
from dfa.solver import (
    Analysis,
    Dense,
    DenseForward,
    SparseBackward,
    SparseForward,
    find_analysis,
)
from dfa.testing.contexts import ContextRecording, RunningFacts
from dfa.testing.coverage import RuleCoverage
from dfa.testing.faults import Fault, defined_runs
from dfa.testing.inputs import Input
from dfa.testing.program import Program
from dfa.testing.report import Report
from dfa.testing.search import Options, search, unless_vacuous
from dfa.testing.shadows import Shadows
from dfa.testing.steering import Aim
from dfa.text import Listing

AnalysisLike = str | Analysis[Any, Any] | type[Analysis[Any, Any]]
Change = Callable[[Value, Any], object]
"""Gives what an SSA value gets in place of a concrete value."""
_ARRAYS = (Tensor, tuple)


def instance_of(analysis: AnalysisLike) -> Analysis[Any, Any]:
    found = find_analysis(analysis) if isinstance(analysis, str) else analysis
    made = found() if isinstance(found, type) else found
    if not isinstance(made, Analysis):
        raise UsageError(f"{analysis!r} is not an analysis")
    return made


def is_plain(concrete: object) -> bool:
    """Poison and undef satisfy every fact."""
    if isinstance(concrete, Tensor):
        return not concrete.has_poison
    return not any(contains(concrete, special) for special in (POISON, UNDEF, ZERO))


def means(analysis: Any, method: str, fact: object, *arguments: object) -> bool:
    """Asks the analysis. Like its rules, it never sees the ends of a flat lattice."""
    lattice = analysis.lattice
    if lattice.lifted and (fact is lattice.top or fact is lattice.bottom):
        backward = isinstance(analysis, SparseBackward)
        return (fact is lattice.top) != backward
    try:
        return bool(getattr(analysis, method)(fact, *arguments))
    except Exception as error:
        raise Fault.raised(f"its method '{method}'", error) from error


def _allows(
    analysis: Any, method: str, fact: object, type: Type, values: Sequence[Any], *extra: object
) -> bool:
    """Asks about some concrete values of one SSA value: element by element, if facts are so."""
    if isinstance(type, TensorType) and fact == analysis.lattice.top:
        return True
    rows = [(fact, *values)]
    if analysis.per_element and isinstance(type, ShapedType) and isinstance(values[0], _ARRAYS):
        lists = [each.elements() if isinstance(each, Tensor) else each for each in values]
        facts = analysis.element_facts(fact) if hasattr(analysis, "element_facts") else None
        if facts is None:
            rows = [(fact, *row) for row in dict.fromkeys(zip(*lists, strict=False))]
        elif len(facts) == len(lists[0]):
            rows = list(zip(facts, *lists, strict=False))
        else:
            return False
    plain = [row for row in rows if all(map(is_plain, row[1:]))]
    return all(means(analysis, method, *row, *extra) for row in plain)


def _flipped(concrete: Any, mask: int) -> object:
    if isinstance(concrete, Tensor):
        flipped = [_flipped(each, mask) for each in concrete.elements()]
        return Tensor.of(flipped, concrete.sizes, concrete.element)
    if isinstance(concrete, tuple):
        return tuple(_flipped(lane, mask) for lane in concrete)
    return concrete ^ mask if isinstance(concrete, int) else concrete


def _width(value: Value) -> int:
    return bit_width(scalar_of(value.type))


class _Perturbation(Observer):
    """Changes values as they are defined. `log` has the path, with the values along it."""

    def __init__(self, change: Change, running: RunningFacts) -> None:
        self.change = change
        self.running = running
        self.facts: dict[int, Any] = {}
        """For each value in the log, by its place there, the results in its context."""
        self.log: list[tuple[object, object, object]] = []
        self.changed: dict[Value, tuple[object, object]] = {}

    def define(self, frame: Frame, value: Value, concrete: object) -> object:
        self.facts[len(self.log)] = self.running.of(frame)
        other = self.change(value, concrete)
        if other != concrete:
            self.changed.setdefault(value, (concrete, other))
        self.log.append((value, frame.successor, other))
        return other

    def enter_block(
        self,
        frame: Frame,
        block: Block,
        arguments: Sequence[object],
        source: Operation | None,
        successor: int | None,
    ) -> None:
        self.log.append((block, successor, None))

    def before_op(self, frame: Frame, op: Operation) -> None:
        """The sizes of its operands decide how often an op runs its region, as a branch would."""
        self.running.of(frame)
        if op.regions:
            sizes = [getattr(frame[operand], "sizes", None) for operand in op.operands]
            self.log.append((op, sizes, None))


class _Audit:
    """The solved facts of one program, to hold against its runs."""

    def __init__(
        self, analysis: Analysis[Any, Any], program: Program, contexts: int | None
    ) -> None:
        self.analysis = analysis
        self.module = program.module
        self.interpreter = Interpreter(program.module)
        self.ran: dict[Operation, None] = {}
        self.sources: set[Value] = set()
        self.tested: dict[object, bool] = {}
        """For each fact that a run has been held against, whether it says more than top."""
        try:
            self.facts = analysis.run(program.module, contexts=contexts)
        except Exception as error:
            raise Fault.raised("it", error) from error
        self.running = RunningFacts(self.facts)

    def fault(
        self, input: Input, place: Operation | Block, fact: object, template: str, *values: Value
    ) -> Fault:
        """`template` has `{fact}`, `{place}`, and `{0}` for the name of the first value."""
        listing = Listing(self.module)
        lines = [listing.lines[at] for at, owner in listing.owners.items() if owner is place]
        where = f"`{lines[0].strip()}`" if lines else f"'{place.name}'"
        block = place if isinstance(place, Block) else place.parent
        shown = "" if fact is None else self.facts.analysis_at(block).show(fact, listing.name)
        message = template.format(*map(listing.name, values), fact=shown, place=where)
        return Fault("unreachable" if fact is None else "fact", f"on {input}, {message}", input)

    def _note(self, place: object, fact: object, value: Value | None = None) -> None:
        if place not in self.tested:
            says = fact != self.analysis.lattice.top
            if says and value is not None:
                says = fact != self.facts.analysis_at(value.block).unknown(value)
            self.tested[place] = says

    def check(self, input: Input, outcome: Outcome) -> None:
        analysis, recording = self.analysis, ContextRecording(self.running)
        input.run(self.interpreter, observer=recording)
        for moment in recording.moments:
            place, facts = moment.place, recording.facts[moment.activation]
            if isinstance(place, Operation) and not facts.reachable(place):
                raise self.fault(input, place, None, "{place} runs, but is called unreachable")
            if isinstance(place, Operation):
                self.ran[place] = None
            if isinstance(analysis, SparseForward):
                self._check_values(input, moment, facts)
            elif isinstance(analysis, Dense) and isinstance(place, Operation):
                self._check_point(input, moment, place, facts)
        if hasattr(analysis, "holds_between"):
            self._check_pairs(input)
        if hasattr(analysis, "shadow"):
            self._check_shadows(input)
        if isinstance(analysis, SparseBackward):
            self._check_demands(input, outcome)

    def _check_point(self, input: Input, moment: Moment, op: Operation, facts: Any) -> None:
        fact = facts.after(op) if moment.after else facts.before(op)
        self._note((op, moment.after), fact)
        view = History if isinstance(self.analysis, DenseForward) else Future
        analysis = self.facts.analysis_at(op.parent)
        if not means(analysis, "holds", fact, view(moment.activation, moment.time)):
            side = "after" if moment.after else "before"
            raise self.fault(input, op, fact, f"the fact {side} {{place}} is false: {{fact}}")

    def _check_values(self, input: Input, moment: Moment, facts: Any) -> None:
        place, where = moment.place, ""
        if isinstance(place, Block) or moment.after:
            values = place.arguments if isinstance(place, Block) else place.results
            claims = [(value, facts[value]) for value in values]
        else:
            where = " at {place}"
            claims = [(place.operands[at], facts.at_use(place, at)) for at in facts.refined(place)]
        history = History(moment.activation, moment.time)
        for value, fact in claims:
            concrete, analysis = history[value], facts.analysis_at(value.block)
            if concrete is not POISON and concrete is not UNDEF:
                self._note((value, place) if where else value, fact, value)
            for method, extra in [("holds", ()), ("holds_in", (history,))]:
                asked = hasattr(analysis, method)
                if asked and not _allows(analysis, method, fact, value.type, [concrete], *extra):
                    actual = _literal(show(concrete, value.type))
                    template = f"{{0}} is {actual}{where}, but its fact is {{fact}}"
                    raise self.fault(input, place, fact, template, value)

    def _run(self, input: Input, change: Change) -> tuple[_Perturbation, Outcome]:
        perturbation = _Perturbation(change, self.running)
        return perturbation, input.run(self.interpreter, observer=perturbation)

    def _check_pairs(self, input: Input) -> None:
        def change(value: Value, concrete: object) -> object:
            source = _width(value) and self.facts.analysis_at(value.block).is_source(value)
            return _flipped(concrete, 1) if source else concrete

        first, second = self._run(input, lambda _, same: same)[0], self._run(input, change)[0]
        self.sources.update(second.changed)
        pairs = enumerate(zip(first.log, second.log, strict=False))
        for at, ((value, edge, old), (twin, other_edge, new)) in pairs:
            if value is not twin or edge != other_edge:
                break
            comparable = isinstance(old, (int, tuple, Tensor)) and type(old) is type(new)
            if isinstance(value, Value) and value.block is not None and comparable:
                fact, analysis = first.facts[at][value], self.facts.analysis_at(value.block)
                if not _allows(analysis, "holds_between", fact, value.type, [old, new]):
                    shown = _change(value, old, new)
                    template = f"the sources change {{0}} {shown}, but its fact is {{fact}}"
                    raise self.fault(input, value.block, fact, template, value)

    def _check_shadows(self, input: Input) -> None:
        def shadow(value: Value, inputs: list[Any]) -> Any:
            return self.facts.analysis_at(value.block).shadow(value, inputs)

        shadows = Shadows(shadow, self.facts.graphs, self.running.of)
        input.run(self.interpreter, observer=shadows)
        for value, least, facts in shadows.seen:
            fact = facts[value]
            if self.analysis.lattice.join(fact, least) != fact and value.block is not None:
                template = f"{{0}} has the shadow {_literal(str(least))}, but its fact is {{fact}}"
                raise self.fault(input, value.block, fact, template, value)

    def _allowed_changes(self, many_bits: bool) -> Change:
        """Flips one bit, or as many as the value's fact says do not matter."""
        known: dict[tuple[Value, object, object], object] = {}

        def change(value: Value, concrete: object) -> object:
            if not (
                _width(value) and isinstance(concrete, (int, tuple, Tensor)) and is_plain(concrete)
            ):
                return concrete
            facts = self.running.last
            if (value, concrete, facts) not in known:
                fact, analysis = facts[value], self.facts.analysis_at(value.block)
                self._note(value, fact, value)
                other: object = concrete
                for bit in range(0 if fact == analysis.unknown(value) else _width(value)):
                    flipped = _flipped(other, 1 << bit)
                    if _allows(analysis, "holds", fact, value.type, [concrete, flipped]):
                        other = flipped
                        if not many_bits:
                            break
                known[value, concrete, facts] = other
            return known[value, concrete, facts]

        return change

    def _differs(self, new: Outcome, old: Outcome) -> str | None:
        """Undefined behaviour does not count in an op that nothing needs, and that could go.

        Nor does running out of fuel on larger data, if no more ops have run than before.
        """
        no_longer = new.steps - new.bulk_steps <= old.steps - old.bulk_steps
        if not new.conclusive or (new.status is Status.OUT_OF_FUEL and no_longer):
            return None
        op = new.op if new.status is Status.UNDEFINED else None
        if op is not None and behavior(op).disposable:
            bottom = self.analysis.lattice.bottom
            if all(self.running.last[result] == bottom for result in op.results):
                return None
        return difference(new, old)

    def _check_demands(self, input: Input, outcome: Outcome) -> None:
        """Changes all values at once. Each fact is about one, so it then looks for that one."""
        for many_bits in (True, False):
            change = self._allowed_changes(many_bits)
            together, new = self._run(input, change)
            if new.status is outcome.status and difference(new, outcome) is None:
                continue
            for value in together.changed:
                alone, new = self._run(input, _only(value, change))
                found = self._differs(new, outcome)
                if found is not None and value in alone.changed and value.block is not None:
                    shown = _change(value, *alone.changed[value])
                    template = f"{{0}} has the fact {{fact}}, but if it changes {shown}: "
                    fact = self.facts[value]
                    raise self.fault(input, value.block, fact, template + _literal(found), value)


def _only(chosen: Value, change: Change) -> Change:
    return lambda value, concrete: change(value, concrete) if value is chosen else concrete


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _change(value: Value, old: object, new: object) -> str:
    return _literal(f"from {show(old, value.type)} to {show(new, value.type)}")


def check_analysis(
    analysis: AnalysisLike, *, contexts: int | None = None, **options: Unpack[Options]
) -> Report:
    """Checks that every fact holds on every run, and that no "unreachable" op runs.

    `analysis` is a class, an instance or a name. Its method `holds` says what a fact means. With
    `contexts`, a run is compared with the facts of the calling context that it is in.
    """
    made = instance_of(analysis)
    name = analysis if isinstance(analysis, str) else type(made).__name__
    meanings = ["holds", *["holds_in", "holds_between", "shadow"] * isinstance(made, SparseForward)]
    if not any(hasattr(made, method) for method in meanings):
        raise UsageError(f"{name} needs a method 'holds', which says what its facts mean")
    if hasattr(made, "holds_between") and not hasattr(made, "is_source"):
        raise UsageError(f"{name} needs a method 'is_source', to go with 'holds_between'")

    coverage = RuleCoverage(made)

    def claim(program: Program) -> Counter[str]:
        runs, audit = defined_runs(program), _Audit(made, program, contexts)
        for input, outcome in runs:
            audit.check(input, outcome)
        tested = Counter(facts=len(audit.tested), informative=sum(audit.tested.values()))
        tested["sources"] = len(audit.sources)
        return tested + coverage.counts(audit.ran, audit.facts)

    tally = search(name, claim, options, [*coverage.aims(), Aim("informative", share=0.1)])
    report = attrs.evolve(
        tally.report(),
        facts=tally.totals["facts"],
        informative=tally.totals["informative"],
        rules=coverage.ran(tally.programs),
        idle=coverage.idle(tally.programs),
    )
    lack = "" if report.informative else "no fact said more than top"
    if not (
        tally.totals["sources"] or any(hasattr(made, x) for x in meanings if x != "holds_between")
    ):
        lack = "`is_source` picked no value, so the two runs never differed"
    lack = "none of its rules ran" if report.idle and not report.rules else lack
    return unless_vacuous(name, report, lack, options)
