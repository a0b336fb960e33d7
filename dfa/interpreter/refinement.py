"""Whether one value or one run may stand in for another (Lopes et al., "Alive2").

Anything refines poison, and anything but poison refines undef. Stack and heap objects are matched
as they are met, so the order of allocation does not matter. One object may stand for several that
are never alive together, since those might have had the same address.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from math import isfinite

from dfa.arithmetic.floats import is_computed_nan, is_nan
from dfa.arithmetic.values import contains, member_type, unpacked
from dfa.interfaces import POISON, UNDEF, ZERO, Special
from dfa.interpreter.display import show
from dfa.interpreter.memory import Allocation, Fragment, MemRef, Pointer
from dfa.interpreter.outcomes import Event, Outcome, Status
from dfa.interpreter.tensors import Tensor, as_tensor
from dfa.ir.floats import float_value
from dfa.ir.terms import Type
from dfa.ir.types import I8, FloatType

Memory = Mapping[str, Allocation]
_MOST_SHOWN = 16


def refines(after: object, before: object, type: Type | None = None, tolerance: float = 0) -> bool:
    """Returns whether `after` may replace `before`. They are two outcomes or two concrete values.

    For outcomes, see `difference`. For float values, give `type` so that NaNs can be recognised.
    """
    if isinstance(after, Outcome) and isinstance(before, Outcome):
        return difference(after, before, tolerance) is None
    return _Matching(tolerance).value(after, before, type)


def difference(after: Outcome, before: Outcome, tolerance: float = 0) -> str | None:
    """Describes the first way in which `after` does not refine `before`, or returns None.

    If the original run has undefined behaviour, only its trace up to the last call must match,
    since a call need not return. If a run is cut short, only the part of the trace that both runs
    have must match. It is a difference if `before` ends and `after` runs out of fuel, so give
    `after` more fuel. Trust a difference only if `before.conclusive` is true and `after` is not
    unsupported.

    Two finite floats may differ by `tolerance` times the magnitude of the old one, or by
    `tolerance` if that magnitude is below 1.
    """
    matching = _Matching(tolerance)
    bound = list(before.trace)
    while before.status is Status.UNDEFINED and bound and bound[-1].kind != "call":
        bound.pop()
    for at, (new, old) in enumerate(zip(after.trace, bound, strict=False)):
        found = matching.event(new, old)
        if found is not None:
            return f"event {at} of the trace: {found}"
    finished = before.status in (Status.RETURNED, Status.ABORTED)
    if finished and after.status is not before.status:
        return f"{_brief(after)}, but before it {_brief(before)}"
    if len(after.trace) < len(bound) and after.status is not Status.OUT_OF_FUEL:
        return f"{_brief(after)} without the event {bound[len(after.trace)]}"
    if not finished:
        return None
    if len(after.trace) > len(bound):
        return f"the trace has the extra event {after.trace[len(bound)]}"
    if after.result_types != before.result_types or not matching.values(
        after.results, before.results, before.result_types
    ):
        found = _unlike_element(after, before, tolerance)
        return found or f"{_brief(after)}, but before it {_brief(before)}"
    return matching.memory(after.memory, before.memory)


def _brief(outcome: Outcome) -> str:
    """A large tensor is shown as its type."""
    if outcome.status is not Status.RETURNED:
        return str(outcome)
    shown = [
        str(each.type)
        if isinstance(each, Tensor) and each.bits.size > _MOST_SHOWN
        else show(each, type)
        for each, type in zip(outcome.results, outcome.result_types, strict=True)
    ]
    return f"returned ({', '.join(shown)})"


def _unlike_element(after: Outcome, before: Outcome, tolerance: float) -> str | None:
    for at, (new, old) in enumerate(zip(after.results, before.results, strict=False)):
        if isinstance(new, Tensor) and isinstance(old, Tensor) and new.type is old.type:
            places, type = product(*map(range, old.sizes)), old.element
            for place, now, then in zip(places, new.elements(), old.elements(), strict=True):
                if not refines(now, then, type, tolerance):
                    held = (
                        f"{show(now, type)} at {list(place)}, but before it held {show(then, type)}"
                    )
                    return f"result {at} holds {held}"
    return None


class _Matching:
    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._partners: dict[str, str] = {}
        self._taken: dict[str, Allocation] = {}
        """For each object of the new run, the latest object of the old run that it stands for."""
        self._newly_matched: list[str] = []
        self._compared: set[tuple[Allocation, Allocation]] = set()

    def event(self, after: Event, before: Event) -> str | None:
        same = (after.kind, after.name, after.types) == (before.kind, before.name, before.types)
        if not same or not self.values(after.values, before.values, before.types):
            return f"{after}, but before it was {before}"
        found = self.memory(after.memory, before.memory)
        return None if found is None else f"at {before}, {found}"

    def values(
        self, after: Sequence[object], before: Sequence[object], types: Sequence[Type | None]
    ) -> bool:
        return len(after) == len(before) and all(map(self.value, after, before, types))

    def value(self, after: object, before: object, type: Type | None) -> bool:
        if before is not POISON and (isinstance(after, Tensor) or isinstance(before, Tensor)):
            return self._tensors(after, before)
        if before is POISON or before is UNDEF:
            return before is POISON or not contains(after, POISON)
        if isinstance(after, Fragment) or isinstance(before, Fragment):
            return (
                isinstance(after, Fragment)
                and isinstance(before, Fragment)
                and after.position == before.position
                and self.value(after.whole, before.whole, None)
            )
        if isinstance(after, tuple) or isinstance(before, tuple):
            return self._members(after, before, type)
        if isinstance(after, Pointer) and isinstance(before, Pointer):
            return after.offset == before.offset and self._object(after.target, before.target)
        if isinstance(after, MemRef) and isinstance(before, MemRef):
            return _geometry(after) == _geometry(before) and self._object(
                after.target, before.target
            )
        if isinstance(type, FloatType) and isinstance(after, int) and isinstance(before, int):
            return after == before or self._floats(after, before, type)
        return (0 if after is ZERO else after) == (0 if before is ZERO else before)

    def _floats(self, after: int, before: int, type: FloatType) -> bool:
        if self._tolerance and type.fraction:
            new, old = float_value(after, type), float_value(before, type)
            if isfinite(old):
                return abs(new - old) <= self._tolerance * max(abs(old), 1)
        return is_computed_nan(before, type) and is_nan(after, type)

    def _tensors(self, after: object, before: object) -> bool:
        known = after if isinstance(after, Tensor) else before
        assert isinstance(known, Tensor)
        new, old = as_tensor(after, known.type), as_tensor(before, known.type)
        if new.sizes != old.sizes:
            return False
        new, old = new.reshape([-1]), old.reshape([-1])
        if object not in (new.bits.dtype, old.bits.dtype):
            unlike = new.bits != old.bits
            unlike = unlike if new.poison is None else unlike | new.poison
            unlike = unlike if old.poison is None else unlike & ~old.poison
            new, old = new[unlike], old[unlike]
        return self.values(new.elements(), old.elements(), [old.element] * old.bits.size)

    def _members(self, after: object, before: object, type: Type | None) -> bool:
        if type is not None:
            new, old = unpacked(after, type), unpacked(before, type)
            return self.values(new, old, [member_type(type, at) for at in range(len(old))])
        count = max(len(each) for each in (after, before) if isinstance(each, tuple))
        new, old = (
            each if isinstance(each, tuple) else (each,) * count for each in (after, before)
        )
        return self.values(new, old, [None] * count)

    def _object(self, after: Allocation, before: Allocation) -> bool:
        if not (_is_anonymous(after.name) and _is_anonymous(before.name)):
            return after.name == before.name
        earlier = self._taken.get(after.name)
        if before.name not in self._partners and (earlier is None or earlier.precedes(before)):
            self._partners[before.name] = after.name
            self._taken[after.name] = before
            self._newly_matched.append(before.name)
        return self._partners.get(before.name) == after.name

    def memory(self, after: Memory, before: Memory) -> str | None:
        pending = [name for name in before if name in self._partners or not _is_anonymous(name)]
        for name in pending:
            old, new = before[name], after.get(self._partners.get(name, name))
            if new is None and old.kind != "global":
                return f"the object {name} is no longer alive"
            if new is not None and (new, old) not in self._compared:
                self._compared.add((new, old))
                self._newly_matched = []
                found = self._contents(new, old)
                if found is not None:
                    return found
                pending += [each for each in self._newly_matched if each in before]
        return None

    def _contents(self, after: Allocation, before: Allocation) -> str | None:
        if after.size < before.size:
            return f"the object {before.name} has {after.size} bytes, but before had {before.size}"
        whole = before.cell_type is not None and after.cell_type is before.cell_type
        offsets = {
            at
            for each in (after, before)
            for start in each.cells
            for at in range(start, start + (1 if whole or each.cell_type is None else each.scale))
        }
        # Memory that neither run wrote is alike throughout, or is a global's initial value.
        step = before.scale if whole else 1
        unwritten = (at for at in range(0, before.size, step) if at not in offsets)
        alike = isinstance(before.initial, Special) or before.kind != "global"
        sample = [at for at, _ in zip(unwritten, range(1 if alike else 256), strict=False)]
        type = before.element if whole else I8
        for at in sorted(at for at in [*offsets, *sample] if at < before.size):
            new, old = (
                each.read(at, type) if whole else each.read_bytes(at, 1)[0]
                for each in (after, before)
            )
            if not self.value(new, old, type):
                now, then = (
                    "part of a pointer" if isinstance(each, Fragment) else show(each, type)
                    for each in (new, old)
                )
                return f"{before.name} holds {now} at byte {at}, but before it held {then}"
        return None


def _is_anonymous(name: str) -> bool:
    return name.startswith("#")


def _geometry(view: MemRef) -> tuple[object, ...]:
    strides = [stride for stride, size in zip(view.strides, view.sizes, strict=True) if size > 1]
    return view.start.offset, view.sizes, strides
