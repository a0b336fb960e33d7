"""What a call may do to memory: by its callee's summary, or by what attributes promise."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, TypeAlias

from dfa.caches import new_cache
from dfa.graph import Procedure
from dfa.interfaces import (
    ALLOCATES,
    FREES,
    OBSERVABLE,
    READS,
    WRITES,
    Promises,
    behavior,
)
from dfa.ir import FloatType, IntegerType, Operation, Region, Shape, SymbolTables

CAPTURES: Final = 1 << 16
DIVERTS: Final = 1 << 17
RETURNS: Final = 1 << 18
"""`RETURNS + n` is the effect of returning an address as result n."""

Effect: TypeAlias = tuple[int, int | Operation | None]
"""An action and its target: an argument's number, a global, or None for all escaped memory."""


class Summary:
    """What a call of a function may do to memory, up to its return.

    `reads`, `writes` and `frees` list positions of arguments and ops of globals, with None for all
    escaped memory. The arguments in `captured` escape. `sources[n]` lists the arguments that result
    n may point into, with None for anything else. `effects` has the effect bits, such as `READS`.
    If it `diverts`, it may write anything on a path that unwinds or stops the program.
    """

    def __init__(self, effects: frozenset[Effect], arguments: int) -> None:
        self._arguments = arguments
        by_action: dict[int, list[int | Operation | None]] = {}
        bits = 0
        for action, target in sorted(effects, key=_order):
            by_action.setdefault(action, []).append(target)
            bits |= action if action < RETURNS else 0
        self.effects = bits & ~(CAPTURES | DIVERTS)
        self.diverts = bits & DIVERTS != 0
        self.reads = by_action.get(READS, [])
        self.writes = by_action.get(WRITES, [])
        self.frees = by_action.get(FREES, [])
        self.captured = set(by_action.get(CAPTURES, []))
        self.sources = {n - RETURNS: targets for n, targets in by_action.items() if n >= RETURNS}

    def keeps_nothing(self, argument: int) -> bool:
        """Returns whether an argument does not escape. Variadic arguments always escape."""
        return argument < self._arguments and argument not in self.captured


def _order(effect: Effect) -> tuple[int, str]:
    target = effect[1]
    if isinstance(target, Operation):
        return 1 << 30, str(target.attr("sym_name"))
    return -1 if target is None else target, ""


_Declared: TypeAlias = tuple[Summary | None, bool]
_DECLARED: Final[dict[tuple[Shape, Shape], _Declared]] = new_cache()


class Calls:
    """Gives the `Summary` of each call.

    Use `summarise` to make one that has analysed the callees.
    """

    def __init__(
        self, symbols: SymbolTables, targets: Mapping[Operation, Procedure] | None = None
    ) -> None:
        self.symbols = symbols
        self.summaries: dict[Operation, Summary] = {}
        """The summary of each function, by its op."""
        self._callees = {call: callee.op for call, callee in (targets or {}).items()}
        self._found: dict[tuple[Shape, Region | None], _Declared] = {}

    def summary(self, call: Operation) -> Summary | None:
        """Returns the summary of a call, or None if it may do anything."""
        known = behavior(call)
        if known.suspends or (len(known.arguments) < len(call.operands) and not call.successors):
            return None
        callee = self._callees.get(call)
        summary = None if callee is None else self.summaries.get(callee)
        if summary is None or (summary.diverts and call.successors):
            return self._declared(call)[0]
        return summary

    def is_fresh(self, call: Operation) -> bool:
        """Returns whether the call's first result is a new object, like that of `malloc`."""
        return self._declared(call)[1]

    def _declared(self, call: Operation) -> _Declared:
        key = (call.shape, None if call.parent is None else call.parent.parent)
        found = self._found.get(key)
        if found is None:
            reference = behavior(call).callee
            callee = None if reference is None else self.symbols.find(call, reference)
            found = (None, False) if callee is None else _DECLARED.get((call.shape, callee.shape))
            if found is None:
                assert callee is not None
                promises = Promises(call.shape, callee.shape)
                found = _promised(call, promises), promises.fresh_result
                _DECLARED[call.shape, callee.shape] = found
            self._found[key] = found
        return found


def _promised(call: Operation, promises: Promises) -> Summary | None:
    """No attribute allows erasing a call, so it is observable and reads all that it can reach."""
    if promises.writes_elsewhere and promises.writes_arguments and not promises.uncaptured:
        return None
    effects: set[Effect] = {(READS, None), (OBSERVABLE, None), (ALLOCATES, None)}
    effects.update([(RETURNS + result.index, None) for result in call.results])
    if promises.writes_elsewhere:
        effects.update([(WRITES, None), (FREES, None)])
    for number, position in enumerate(behavior(call).arguments):
        if number not in promises.uncaptured:
            effects.add((CAPTURES, number))
        if not isinstance(call.operands[position].type, (IntegerType, FloatType)):
            effects.add((READS, number))
            if promises.writes_arguments and number not in promises.unwritten:
                effects.update([(WRITES, number), (FREES, number)])
    return Summary(frozenset(effects), len(behavior(call).arguments))
