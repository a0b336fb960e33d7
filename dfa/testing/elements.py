"""Checks one run of an op against what it declares about the elements of its values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from dfa.arithmetic import fold_at, fold_declared
from dfa.graph import ElementRegion
from dfa.interfaces import (
    Completes,
    Composes,
    ExtractsElement,
    HasRange,
    InsertsElement,
    Measures,
    MovesElements,
    Special,
    behavior,
    declaration,
)
from dfa.interpreter import Tensor, show
from dfa.ir import Operation, Value, integer_width, scalar_of, signed

_MOST_FOLDED = 16


def elements_of(concrete: object) -> list[Any]:
    """In row-major order. A scalar is its own one element."""
    if isinstance(concrete, Tensor):
        return [each for element in concrete.elements() for each in elements_of(element)]
    return list(concrete) if isinstance(concrete, tuple) else [concrete]


def _stray(value: Value, concrete: object, sources: Iterable[object]) -> str:
    """An element that none of the sources has, as text. Poison may come from nowhere."""
    known = {element for source in sources for element in elements_of(source)}
    strays = [e for e in elements_of(concrete) if e not in known and not isinstance(e, Special)]
    return show(strays[0], scalar_of(value.type)) if strays else ""


class Routes:
    """One run of an op that passes elements to its region. The methods say what is wrong."""

    def __init__(self, region: ElementRegion, operands: Sequence[object]) -> None:
        self._region = region
        self._given = [
            {element for at in route.operands for element in elements_of(operands[at])}
            for route in region.routes
        ]
        self._yielded: list[set[object]] = [set() for _ in region.routes]

    def yields(self, operands: Sequence[object]) -> None:
        for route, yielded in zip(self._region.routes, self._yielded, strict=True):
            yielded.update(elements_of(operands[route.yielded]) if route.yielded >= 0 else ())

    def entering(self, arguments: Sequence[object]) -> str:
        values = self._region.op.regions[0].entry.arguments
        for number, route in enumerate(self._region.routes):
            sources = [*self._given[number], *(self._yielded[number] if route.carried else ())]
            for at in route.arguments:
                if stray := _stray(values[at], arguments[at], sources):
                    return f"passed {stray} as argument {at}, which its route does not allow"
        return ""

    def leaving(self, results: Sequence[object]) -> str:
        for number, route in enumerate(self._region.routes):
            sources = [*self._yielded[number], *(self._given[number] if route.bypass else ())]
            at = route.result
            if at >= 0 and (stray := _stray(self._region.op.results[at], results[at], sources)):
                return f"has {stray} in result {at}, which its route does not allow"
        return ""


def _wanted(op: Operation, moves: MovesElements, operands: Sequence[Any]) -> list[Any] | None:
    """All the elements of the result, where the declaration gives their order."""
    sources = [operands[at] for at in behavior(op).moved]
    given = [element for source in sources for element in elements_of(source)]
    if moves.in_order:
        return given
    types = [op.operands[at].type for at in behavior(op).moved] + [op.results[0].type]
    static = all(getattr(type, "count", 1) for type in types)
    origins = moves.origins(op.shape) if moves.origins is not None and static else None
    if origins is not None:
        return [given[at] if 0 <= at < len(given) else None for at in origins]
    if not isinstance(moves, (ExtractsElement, InsertsElement)):
        return None
    place = tuple([operands[at] for at in op.shape.positions(moves.indices)])
    whole = sources[-1]
    if not isinstance(whole, Tensor) or not all(isinstance(each, int) for each in place):
        return None
    if isinstance(moves, ExtractsElement):
        return elements_of(whole.at(*place))
    return elements_of(whole.updated(place, Tensor.of(sources[:1], (), whole.element)))


def _moving(op: Operation, operands: Sequence[Any], results: Sequence[Any]) -> str:
    moves = declaration(op, MovesElements)
    if moves is None or any(isinstance(each, Special) for each in [*operands, *results]):
        return ""
    for result in op.results:
        sources = [operands[at] for at in behavior(op).moved]
        if stray := _stray(result, results[result.index], sources):
            return f"has {stray} in result {result.index}, which is in none of its sources"
    in_place = _wanted(op, moves, operands) in (None, elements_of(results[0]))
    return "" if in_place else "did not put its elements where it declares"


def _computing(op: Operation, operands: Sequence[Any], results: Sequence[Any]) -> str:
    """The first few elements of a primitive on tensors are what folding them gives."""
    builds = (declaration(op, Completes) or declaration(op, Composes)) is not None
    if len(results) != 1 or not (builds or behavior(op).on_tensors):
        return ""
    columns, type = [elements_of(each) for each in operands], scalar_of(op.result.type)
    for at, actual in enumerate(elements_of(results[0])[:_MOST_FOLDED]):
        row = [column[at % len(column)] for column in columns]
        if all(isinstance(each, int) for each in [actual, *row]):
            declared = fold_declared(op, row) if builds else fold_at(op, row)
            if declared not in (None, actual):
                return f"gave {show(actual, type)}, but its primitive gives {show(declared, type)}"
    return ""


def _bounding(op: Operation, operands: Sequence[Any], results: Sequence[Any]) -> str:
    measures, ranged = declaration(op, Measures), declaration(op, HasRange)
    size = None if measures is None else measures.size(op.shape, operands)
    if size is not None and isinstance(results[0], int | Tensor):
        return "" if elements_of(results[0]) == [size] else f"did not give the size {size}"
    for result in op.results if ranged is not None else []:
        assert ranged is not None
        umin, umax, smin, smax = ranged.bounds(op.shape)
        width = integer_width(scalar_of(result.type))
        for bits in elements_of(results[result.index]) if width else []:
            if isinstance(bits, int) and not (
                umin <= bits <= umax and smin <= signed(bits, width) <= smax
            ):
                return f"gave {show(bits, scalar_of(result.type))}, outside its declared range"
    return ""


def broken_promise(op: Operation, operands: Sequence[Any], results: Sequence[Any]) -> str:
    """What the op did against its `MovesElements`, primitive, size or range. Empty if nothing."""
    return (
        _moving(op, operands, results)
        or _computing(op, operands, results)
        or _bounding(op, operands, results)
    )
