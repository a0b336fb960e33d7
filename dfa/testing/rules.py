"""Checks the rules of a sparse analysis one op at a time, on all values of 4 bits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from random import Random
from typing import Any

from dfa.arithmetic import UndefinedBehavior, evaluator
from dfa.errors import UsageError
from dfa.ir import Operation, Value, integer_width
from dfa.solver import SparseBackward, SparseForward
from dfa.solver.rules import RuleTable
from dfa.testing.analyses import AnalysisLike, instance_of, is_plain, means
from dfa.testing.faults import CheckFailed, Fault
from dfa.testing.report import Report
from dfa.text import parse
from dfa.verifier import verify

_ARGUMENTS = "%a: i4, %b: i4, %c: i1"
_MOST_FACTS = 400


def _built_in_ops() -> Iterator[str]:
    plain = "addi subi muli andi ori xori shli shrsi shrui divsi divui remsi remui ceildivsi"
    for name in f"{plain} ceildivui floordivsi minsi minui maxsi maxui".split():
        yield f"arith.{name} %a, %b : i4"
    for flags in ("nsw", "nuw", "nsw, nuw"):
        for name in ("addi", "subi", "muli", "shli"):
            yield f"arith.{name} %a, %b overflow<{flags}> : i4"
        yield f"arith.trunci %a overflow<{flags}> : i4 to i2"
    for name in ("sdiv exact", "udiv exact", "ashr exact", "lshr exact", "or disjoint"):
        yield f"llvm.{name} %a, %b : i4"
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split():
        yield f"arith.cmpi {predicate}, %a, %b : i4"
    for name in ("absi", "ctlz", "cttz", "ctpop"):
        yield f"math.{name} %a : i4"
    for name, flag in [("abs", "int_min"), ("ctlz", "zero"), ("cttz", "zero")]:
        yield f'"llvm.intr.{name}"(%a) <{{is_{flag}_poison = true}}> : (i4) -> i4'
    for name in ("arith.extsi", "arith.extui", "llvm.zext nneg"):
        yield f"{name} %a : i4 to i8"
    for name in ("index_cast", "index_castui"):
        yield f"arith.{name} %a : i4 to index"
    yield "arith.trunci %a : i4 to i2"
    yield "arith.select %c, %a, %b : i4"
    yield "arith.addui_extended %a, %b : i4, i1"
    yield "arith.mulsi_extended %a, %b : i4"
    yield "arith.mului_extended %a, %b : i4"


def _solved(analysis: Any, lines: Sequence[str]) -> tuple[Any, list[Operation]]:
    """The facts of a function with these ops, and the ops."""
    module = parse("\n".join([f"func.func @f({_ARGUMENTS}) {{", *lines, "return }"]), "<rules>")
    verify(module)
    return analysis.run(module), module["f"].regions[0].entry.ops[:-1]


def _joins(lattice: Any, seeds: Sequence[Any]) -> list[Any]:
    """The facts and their joins, the smallest first."""
    found: list[Any] = []
    for fact in seeds:
        found += [] if fact in found else [fact]
    atoms = list(found)
    for fact in found:
        for atom in atoms if len(found) < _MOST_FACTS else ():
            joined = lattice.join(fact, atom)
            found += [] if joined in found else [joined]
    return found


def _numbers(value: Value) -> range:
    return range(1 << integer_width(value.type))


class _Rule:
    """The rule for one op, beside the table of what the op computes."""

    def __init__(self, analysis: Any, op: Operation, text: str, random: Random) -> None:
        self.analysis, self.op, self.random = analysis, op, random
        self.match = RuleTable.of(type(analysis)).match(op.shape)
        compute = evaluator(op.shape)
        if compute is None or not all(0 < integer_width(v.type) <= 4 for v in op.operands):
            raise UsageError(f"`{text}` must declare a primitive, on %a, %b or %c")
        self.table: dict[tuple[int, ...], Any] = {}
        for operands in product(*map(_numbers, op.operands)):
            try:
                results = compute(*operands)
            except UndefinedBehavior:
                continue
            self.table[operands] = results if len(op.results) > 1 else (results,)

    def apply(self, inputs: Sequence[object], outputs: list[Value]) -> list[Any]:
        solver = self.analysis.solver
        try:
            answer = solver.apply(self.match, self.op, list(inputs))
            return [solver.share(answer, outputs, at) for at in range(len(outputs))]
        except Exception as error:
            raise Fault.raised(f"given {list(inputs)}, it", error) from error

    def check_monotone(
        self, inputs: Sequence[Any], pools: Sequence[Sequence[Any]], outputs: list[Value]
    ) -> None:
        if self.analysis.monotone:
            lattice, higher = self.analysis.lattice, [*inputs]
            at = self.random.randrange(len(pools))
            higher[at] = lattice.join(inputs[at], self.random.choice(pools[at]))
            low, high = self.apply(inputs, outputs), self.apply(higher, outputs)
            if not all(map(lattice.leq, low, high)):
                message = f"it is not monotone: {list(inputs)} gives {low}, but {higher} {high}"
                raise Fault("monotone", message)

    def check_forward(self, pools: Sequence[Sequence[Any]], limit: int) -> int:
        analysis, op = self.analysis, self.op
        members = [
            [[n for n in _numbers(operand) if means(analysis, "holds", fact, n)] for fact in pool]
            for operand, pool in zip(op.operands, pools, strict=True)
        ]
        choices = list(self._choices([len(pool) for pool in pools], limit))
        for choice in choices:
            inputs = [pool[at] for pool, at in zip(pools, choice, strict=True)]
            facts = self.apply(inputs, op.results)
            numbers = product(*[each[at] for each, at in zip(members, choice, strict=True)])
            witnesses = {self.table.get(operands): operands for operands in numbers}
            for results, operands in witnesses.items():
                for fact, result in zip(facts, results or (), strict=False):
                    if isinstance(result, int) and not means(analysis, "holds", fact, result):
                        claim = f"from the facts {inputs} it gives {fact!r}"
                        raise Fault("sound", f"{claim}, but {list(operands)} gives {result}")
            self.check_monotone(inputs, pools, op.results)
        return len(choices)

    def _choices(self, sizes: Sequence[int], limit: int) -> Iterator[Sequence[int]]:
        """All tuples of facts. If they are too many: all of the first 16 facts, and a sample."""
        few = prod(sizes) <= limit
        yield from product(*[range(size if few else min(size, 16)) for size in sizes])
        for _ in range(0 if few else limit):
            yield [self.random.randrange(size) for size in sizes]

    def check_backward(self, given: Sequence[Any]) -> int:
        analysis, op = self.analysis, self.op
        pools = [[analysis.lattice.bottom, analysis.unknown(each), *given] for each in op.results]
        for wanted in product(*pools):
            for at, demand in enumerate(self.apply(wanted, op.operands)):
                for old, new in product(_numbers(op.operands[at]), repeat=2):
                    if old != new and means(analysis, "holds", demand, old, new):
                        self._check_swap(wanted, at, demand, old, new)
            self.check_monotone(wanted, pools, op.operands)
        return prod(map(len, pools))

    def _check_swap(self, wanted: Sequence[Any], at: int, demand: Any, old: int, new: int) -> None:
        domains = [[old] if use.index == at else _numbers(use.value) for use in self.op.uses]
        for operands in product(*domains):
            changed = (*operands[:at], new, *operands[at + 1 :])
            results = self.table.get(operands, ()), self.table.get(changed, ())
            for fact, before, after in zip(wanted, *results, strict=False):
                if before == after or not is_plain(before) or fact == self.analysis.lattice.bottom:
                    continue
                if not (is_plain(after) and means(self.analysis, "holds", fact, before, after)):
                    claim = f"for {fact!r} it demands {demand!r} of operand {at}"
                    runs = f"{list(operands)} gives {before} and {list(changed)} gives {after}"
                    raise Fault("sound", f"{claim}, but {runs}")


def check_rules(
    analysis: AnalysisLike,
    facts: Iterable[Any] = (),
    *,
    ops: Sequence[str] | None = None,
    limit: int = 7000,
    seed: int = 0,
) -> Report:
    """Checks that each rule is monotone, and sound for all 4-bit operands that its facts allow.

    A forward rule is tried on the facts of all constants, on `facts`, on their joins and on top. It
    gets every tuple of those, or `limit` random tuples if there are more. A backward rule is tried
    on `facts`, bottom and top.

    By default the ops are the integer ops of the built-in dialects. To use others, give `ops` as
    texts such as `my.add %a, %b : i4`, in which `%a` and `%b` are `i4` and `%c` is `i1`.
    """
    made, given, random = instance_of(analysis), list(facts), Random(seed)
    name = analysis if isinstance(analysis, str) else type(made).__name__
    if not isinstance(made, (SparseForward, SparseBackward)) or not hasattr(made, "holds"):
        raise UsageError(f"{name} is not a sparse analysis with a method 'holds'")
    pools: dict[int, list[Any]] = {}
    for width in (1, 4) if isinstance(made, SparseForward) else ():
        lines = [f"%k{n} = arith.constant {n} : i{width}" for n in range(1 << width)]
        solved, constants = _solved(made, lines)
        known = [solved[op.result] for op in constants] + (given if width == 4 else [])
        pools[width] = _joins(made.lattice, [*known, made.lattice.top])
    ran: Counter[str] = Counter()
    checked = 0
    for text in _built_in_ops() if ops is None else ops:
        solved, (op,) = _solved(made, [text])
        rule = _Rule(solved.analysis_at(op.parent), op, text, random)
        if rule.match.function is None:
            continue
        ran[rule.match.function.__name__] += 1
        try:
            if pools:
                operands = [pools[integer_width(v.type)] for v in op.operands]
                checked += rule.check_forward(operands, limit)
            else:
                checked += rule.check_backward(given)
        except Fault as fault:
            message = f"the rule of {name} for `{text}` is refuted: {fault.message} (seed {seed})"
            raise CheckFailed(message) from fault.__cause__
    if not checked:
        raise CheckFailed(f"{name} could not be checked: it has no rule for any of the ops")
    return Report(checked, rules=ran)
