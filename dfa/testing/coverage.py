"""Which rules of an analysis a check has run, and what it takes to run the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

from dfa.interfaces import Constant, IsConstant, Primitive
from dfa.ir import Operation, lookup
from dfa.solver import Analysis, SparseBackward, SparseForward
from dfa.solver.rules import RuleTable
from dfa.testing.generator.declared import runnable_ops
from dfa.testing.steering import Aim

_SHARE = 0.04


def _label(key: object) -> str:
    if isinstance(key, Primitive):
        return key.name
    return key if isinstance(key, str) else getattr(key, "__name__", "Pure")


def _fits(key: object, name: str) -> bool:
    """Whether a rule with this key may be for an op of this name."""
    if isinstance(key, str):
        return key == name
    interfaces = lookup(name).interfaces
    if isinstance(key, Primitive):
        return any(getattr(each, "primitive", None) is key for each in interfaces) or (
            key is Constant and any(isinstance(each, IsConstant) for each in interfaces)
        )
    if isinstance(key, type) and key is not Operation:
        return any(isinstance(each, key) for each in interfaces)
    return True


def _candidates(key: object) -> Sequence[str]:
    if isinstance(key, str):
        return [key]
    dialects = ["arith", "math"] if isinstance(key, Primitive) else []
    return [name for dialect in dialects for name in runnable_ops(dialect) if _fits(key, name)][:3]


def op_aim(name: str) -> Aim:
    """That the op of this name runs."""
    return Aim(name, 0.3, name.__eq__, lambda: [name], urgent=True)


class RuleCoverage:
    """A rule has run once the analysis has called it for an op that a checked run reaches."""

    def __init__(self, analysis: Analysis[Any, Any]) -> None:
        self._analysis = analysis
        self._table = RuleTable.of(type(analysis))
        self._methods = {key: rule.function.__name__ for key, rule in self._table.rules.items()}

    def aims(self) -> list[Aim]:
        return [
            Aim(
                f"key {_label(key)}",
                _SHARE,
                cache(partial(_fits, key)),
                cache(partial(_candidates, key)),
                urgent=isinstance(key, str),
            )
            for key in self._methods
            if not _label(key).startswith("@")
        ]

    def counts(self, ops: Iterable[Operation], facts: Any) -> Counter[str]:
        """What to count for a program, in which these ops ran."""
        found: Counter[str] = Counter()
        for op in ops:
            match = self._table.match(op.shape)
            name = f"key {_label(match.key)}"
            if match.function is None or name in found:
                continue
            if not (match.lifted and match.key is not Constant and self._is_skipped(op, facts)):
                found[name] = found[f"rule {self._methods[match.key]}"] = 1
        return found

    def _is_skipped(self, op: Operation, facts: Any) -> bool:
        """A sparse rule is not called on the ends of a flat lattice."""
        analysis, lattice = self._analysis, self._analysis.lattice
        if not lattice.lifted:
            return False
        if isinstance(analysis, SparseForward):
            inputs = [facts.at_use(op, at) for at in range(len(op.operands))]
        else:
            inputs = [facts[x] for x in op.results] if isinstance(analysis, SparseBackward) else []
        return any(fact is lattice.top or fact is lattice.bottom for fact in inputs)

    def ran(self, programs: Counter[str]) -> dict[str, int]:
        counts = {name: programs[f"rule {name}"] for name in self._methods.values()}
        return {name: count for name, count in counts.items() if count}

    def idle(self, programs: Counter[str]) -> list[str]:
        missed: dict[str, list[str]] = {}
        for key, name in self._methods.items():
            if not programs[f"key {_label(key)}"]:
                missed.setdefault(name, []).append(_label(key))
        return [f"{name} (for {', '.join(keys)})" for name, keys in missed.items()]
