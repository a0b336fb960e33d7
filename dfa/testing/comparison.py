"""Holds the runs of a transformed function against those of the original.

Bufferisation and vectorisation change a signature. So a tensor may have become a memref or a
vector. A result may have become a last argument to write to, or have been left in an argument.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod

import attrs

from dfa.errors import UsageError
from dfa.interpreter import (
    Allocation,
    Event,
    Interpreter,
    MemRef,
    Outcome,
    Status,
    Tensor,
    UndefinedBehavior,
    difference,
    refines,
)
from dfa.interpreter.tensors import as_tensor, fits
from dfa.ir import DYNAMIC, FunctionType, MemRefType, Operation, TensorType, Type, VectorType
from dfa.ir.types import ShapedType
from dfa.testing.arguments import entries
from dfa.testing.faults import Discard, Fault
from dfa.testing.inputs import Input
from dfa.testing.promises import readonly_arguments

_SLOWDOWN = 20
"""A transformed program that takes this many times the steps is taken not to end."""
_LOWERING = 100
"""How much more again an op on whole arrays may take as loops, where its elements cost little."""
_HINTED_TOLERANCES = (1e-12, 1e-6, 1e-5, 1e-4, 1e-3)


def works_on_arrays(module: Operation) -> bool:
    """Whether some op takes or gives all the elements of an array at once."""
    return any(
        op.name.startswith("linalg.")
        or any(isinstance(type, (TensorType, VectorType)) for type in op.shape.result_types)
        for op in module.walk()
    )


def _stands_for(new: Type, old: Type) -> bool:
    if new is old or not (isinstance(new, ShapedType) and isinstance(old, ShapedType)):
        return new is old
    kinds = isinstance(old, TensorType) or type(new) is type(old)
    return kinds and new.element is old.element and new.shape == old.shape


def _all_stand_for(new: Sequence[Type], old: Sequence[Type]) -> bool:
    return len(new) == len(old) and all(map(_stands_for, new, old))


def _kept_results(new: FunctionType, old: FunctionType) -> list[int] | None:
    """The positions of the results that are still results, if only arrays have gone."""
    kept: list[int] = []
    for at, type in enumerate(old.results):
        if len(kept) < len(new.results) and _stands_for(new.results[len(kept)], type):
            kept.append(at)
        elif not isinstance(type, (TensorType, MemRefType)):
            return None
    return kept if len(kept) == len(new.results) else None


def _contents(value: object, type: Type, memory: Mapping[str, Allocation]) -> object:
    """An array of any kind as a tensor. Any other value stays as it is."""
    if not isinstance(value, MemRef) or not isinstance(type, MemRefType):
        return as_tensor(value, type) if isinstance(type, VectorType) else value
    if value.target.name not in memory:
        raise UndefinedBehavior("a result is memory that has been freed")
    read = memory[value.target.name].read
    return Tensor.of([read(at, type.element) for at in value.offsets()], value.sizes, type.element)


class Comparison:
    """The module `after`, as a replacement for `before`."""

    def __init__(self, before: Operation, after: Operation, tolerance: float = 0) -> None:
        self._tolerance = tolerance
        self._before, self._interpreter = Interpreter(before), Interpreter(after)
        self._originals, self._functions = dict(entries(before)), dict(entries(after))
        self._slowdown = _SLOWDOWN * (_LOWERING if works_on_arrays(before) else 1)

    def mismatch(self, entry: str) -> str | None:
        """Why the function cannot be compared, if it cannot."""
        if entry not in self._functions:
            return f"there is no public function @{entry}"
        old, new = self._before.signature(entry), self._interpreter.signature(entry)
        kept, count = _kept_results(new, old), len(old.inputs)
        gone = [type for at, type in enumerate(old.results) if kept is None or at not in kept]
        outputs = new.inputs[count:]
        if (
            _all_stand_for(new.inputs[:count], old.inputs)
            and kept is not None
            and (not outputs or _all_stand_for(outputs, gone))
            and all(isinstance(type, MemRefType) for type in outputs)
        ):
            return None
        return f"@{entry} has the type {new}, which cannot stand for {old}"

    def check(self, input: Input, old: Outcome) -> Outcome:
        """Raises `Fault` unless the run on this input refines `old`. Gives that run."""
        mismatch = self.mismatch(input.entry)
        if mismatch is not None:
            raise Fault("interface", f"in the output, {mismatch}", input)
        try:
            new, old = self._comparable(input, old)
        except UsageError as error:
            raise Fault("interface", f"in the output, {error.message}", input) from None
        except UndefinedBehavior as error:
            raise Fault("behaviour", f"on {input}, {error.message}", input) from None
        if new.status is Status.UNSUPPORTED:
            raise Discard(f"in the output, {new.message}")
        found = difference(new, old, self._tolerance)
        if found is None:
            return new
        enough = [each for each in _HINTED_TOLERANCES if each > self._tolerance]
        if enough and difference(new, old, enough[-1]) is None:
            least = next(each for each in enough if difference(new, old, each) is None)
            found += f"; floats differ only slightly here, which --tolerance {least:g} allows"
        raise Fault("behaviour", f"on {input}, {found}", input)

    def _comparable(self, input: Input, old: Outcome) -> tuple[Outcome, Outcome]:
        """Runs `after`. Gives both outcomes, with tensors for the arrays whose types differ."""
        entry, fuel = input.entry, self._slowdown * old.steps + 1000
        before, after = self._before.signature(entry), self._interpreter.signature(entry)
        readonly = readonly_arguments(self._originals.get(entry))
        kept = _kept_results(after, before) or []
        gone = [at for at in range(len(before.results)) if at not in kept]
        if old.status is Status.RETURNED and before is not after:
            old = self._with_tensors(old, before.results)
        outputs = []
        for at, type in zip(gone, after.inputs[len(before.inputs) :], strict=False):
            assert isinstance(type, MemRefType)
            outputs.append(_output(old.results[at] if old.results else None, type))
        call = Input(entry, [*input.arguments, *outputs], input.launch)
        new = call.run(self._interpreter, fuel, readonly=readonly)
        if len(new.trace) == len(old.trace):
            pairs = [_comparable_events(*pair) for pair in zip(new.trace, old.trace, strict=True)]
            new = attrs.evolve(new, trace=tuple(pair[0] for pair in pairs))
            old = attrs.evolve(old, trace=tuple(pair[1] for pair in pairs))
        if before is after or not (new.status is old.status is Status.RETURNED):
            return new, old
        results = dict(zip(kept, self._with_tensors(new, after.results).results, strict=True))
        for number, at in enumerate(gone):
            places = [len(input.arguments) + number] if outputs else range(len(after.inputs))
            results[at] = self._left_in(places, after, new, old.results[at])
        ordered = tuple(results[at] for at in range(len(results)))
        return attrs.evolve(new, results=ordered, result_types=old.result_types), old

    def _with_tensors(self, outcome: Outcome, types: Sequence[Type]) -> Outcome:
        pairs = zip(outcome.results, types, strict=True)
        results = tuple(_contents(value, type, outcome.memory) for value, type in pairs)
        return attrs.evolve(outcome, results=results)

    def _left_in(
        self, places: Sequence[int], type: FunctionType, new: Outcome, wanted: object
    ) -> object:
        """What the argument holds that a result was left in: the likeliest of those at `places`."""
        arrays = [
            _contents(new.arguments[at], type.inputs[at], new.memory)
            for at in reversed(places)
            if isinstance(type.inputs[at], MemRefType)
        ]
        alike = [
            each
            for each in arrays
            if isinstance(each, Tensor)
            and (not isinstance(wanted, Tensor) or each.type is wanted.type)
        ]
        if not alike:
            raise UndefinedBehavior("a result is neither returned nor left in an argument")
        fitting = (each for each in alike if refines(each, wanted, tolerance=self._tolerance))
        return next(fitting, alike[0])


def _output(result: object, type: MemRefType) -> object:
    """An argument to hold a result. Its contents are arbitrary, so any that stay will show."""
    shape = type.shape or ()
    known = isinstance(result, Tensor) and fits(result.sizes, shape)
    sizes = result.sizes if isinstance(result, Tensor) and known else [1] * len(shape)
    dynamic = [size for size, static in zip(sizes, shape, strict=True) if static == DYNAMIC]
    return {"seed": 1000 + prod(sizes), "values": "wide", "sizes": dynamic}


def _comparable_events(new: Event, old: Event) -> tuple[Event, Event]:
    """A call of an external function that has been bufferised too gets the same elements."""
    if new.types == old.types or not _all_stand_for(new.types, old.types):
        return new, old
    pairs = zip(new.values, new.types, old.types, strict=True)
    values = tuple(
        _contents(value, type, new.memory) if isinstance(was, TensorType) else value
        for value, type, was in pairs
    )
    return attrs.evolve(new, values=values, types=old.types), old
