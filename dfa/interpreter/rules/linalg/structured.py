"""A structured op is the loop nest of its indexing maps, in row-major order, around its region.

The loops that subscript every output write distinct elements. So where no output overlaps another
operand, those loops can run at once on arrays, inside the others, and each element still goes
through the same ops in the same order.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from dfa.arithmetic import UndefinedBehavior
from dfa.interfaces import POISON, Iterates, indexing_maps
from dfa.interpreter.code import rule
from dfa.interpreter.elementwise import FEW
from dfa.interpreter.frames import Frame
from dfa.interpreter.indexing import Base, base_of, gather, grid, places, scatter
from dfa.interpreter.memory import MemRef
from dfa.interpreter.payloads import Payload, tensor_rule
from dfa.interpreter.properties import integer
from dfa.interpreter.rules.tensor import index_tensor
from dfa.interpreter.stops import Unsupported
from dfa.interpreter.tensors import ELEMENTS_PER_STEP, MAX_RANK, Array, Tensor, as_tensor
from dfa.ir import Dialect
from dfa.ir.affine import DIM, AffineExpr, AffineMap
from dfa.ir.nodes import Operation
from dfa.ir.types import MemRefType, TensorType

_WIDE = 1024
"""With this many outputs, it costs little to take a reduction one step at a time."""
_MOST_AT_ONCE = 1 << 22


def _loop_of(subscript: AffineExpr, loops: int) -> int | None:
    """The loop whose variable this is, however it is written."""
    if not subscript.sides:
        return subscript.value if subscript.kind == DIM else None
    point = [1_000_003 * 7**loop + loop for loop in range(loops)]
    value = subscript.evaluate(point, ())
    return point.index(value) if value in point else None


def _trips(maps: Sequence[AffineMap], bases: Sequence[Base]) -> list[int]:
    """Each loop has the size of the first dimension that it subscripts, and of all the others."""
    count = maps[0].dims
    sized = [
        (_loop_of(subscript, count), size)
        for map, base in zip(maps, bases, strict=True)
        for subscript, size in zip(map.expressions, base.sizes, strict=True)
    ]
    first = dict(reversed(sized))
    trips = [max(first[loop], 0) for loop in range(count)]
    for loop, size in sized:
        if loop is not None and size != trips[loop] and all(trips):
            raise UndefinedBehavior(f"loop {loop} has both the sizes {trips[loop]} and {size}")
    return trips


class _Nest:
    """One run of a structured op, whose loops are not empty."""

    def __init__(
        self,
        frame: Frame,
        op: Operation,
        maps: list[AffineMap],
        bases: list[Base],
        trips: list[int],
    ) -> None:
        self.frame, self.maps, self.bases, self.trips = frame, maps, bases, trips
        self.payload, self.block = Payload.of(frame, op.regions[0]), op.regions[0].entry
        self.outputs = range(op.shape.segments[0].stop, len(bases))
        self.counters = [
            (each.result, integer(each, "dim"))
            for each in self.block.ops
            if each.name == "linalg.index"
        ]
        self.grid = grid(trips)
        self.places = [self._places(map, base) for map, base in zip(maps, bases, strict=True)]
        """Where each operand's element lies, with an axis for each loop: of size 1 if unused."""

    def _places(self, map: AffineMap, base: Base) -> Array:
        exact: Any = [each.astype(object) for each in self.grid] if _computes(map) else self.grid
        found = places(base, [np.asarray(each.evaluate(exact, ())) for each in map.expressions])
        return found if found.ndim else found.reshape([1] * len(self.trips))

    def run(self) -> list[Tensor | None]:
        """Gives each output that is a tensor."""
        written = [
            {_loop_of(e, m.dims) for e in m.expressions} for m in self.maps[self.outputs[0] :]
        ]
        parallel = [loop for loop in range(len(self.trips)) if loop in written[0]]
        regular = None not in written[0] and all(each == written[0] for each in written)
        whole = self.payload.whole and regular and prod(self.trips) > FEW
        totals = self._on_arrays(parallel) if whole and not self._overlaps(parallel) else None
        if totals is None:
            return self.by_element()
        machine, targets = self.frame.code.machine, [self.places[at] for at in self.outputs]
        return [
            scatter(machine, self.bases[at], target, total.broadcast(target.shape))
            for at, target, total in zip(self.outputs, targets, totals, strict=True)
        ]

    def _overlaps(self, parallel: list[int]) -> bool:
        """Whether a point may read or write memory that another writes, but for a reduction."""
        for at in self.outputs:
            output, own = self.bases[at], self.places[at]
            if not isinstance(output, MemRef):
                continue
            if np.unique(own).size < own.size:
                return True
            for other, base in enumerate(self.bases):
                if other == at or not isinstance(base, MemRef) or base.target is not output.target:
                    continue
                theirs, types = self.places[other], self.block.arguments
                apart = (
                    theirs.max() + base.scale <= own.min()
                    or own.max() + output.scale <= theirs.min()
                )
                in_place = len(parallel) == len(self.trips) and np.array_equal(own, theirs)
                if not apart and not (in_place and types[at].type is types[other].type):
                    return True
        return False

    def _on_arrays(self, parallel: list[int]) -> list[Tensor] | None:
        """The outputs, with an axis for each loop. None if the arrays would be too short."""
        machine, start = self.frame.code.machine, self.outputs[0]
        values = [
            gather(machine, base, argument.type, at)
            if argument.uses or isinstance(base, Tensor)
            else Tensor.full(POISON, at.shape, argument.type)
            for base, at, argument in zip(
                self.bases, self.places, self.block.arguments, strict=True
            )
        ]
        counters = {value: index_tensor(self.grid[loop]) for value, loop in self.counters}
        width, points = prod(self.trips[loop] for loop in parallel), prod(self.trips)
        if width < min(points, _WIDE) and points <= _MOST_AT_ONCE:
            total = self.payload.sum(self.frame, values, counters, self.trips)
            if total is not None:
                return [total]
        if width <= FEW:
            return None
        totals, everything = values[start:], slice(None)
        steps = [
            [everything] if loop in parallel else [slice(at, at + 1) for at in range(trip)]
            for loop, trip in enumerate(self.trips)
        ]

        def part(tensor: Tensor, key: Sequence[slice]) -> Tensor:
            pairs = zip(key, tensor.sizes, strict=True)
            return tensor[tuple([each if size > 1 else everything for each, size in pairs])]

        for key in product(*steps):
            arguments = [part(each, key) for each in values[:start]] + totals
            known = {value: part(each, key) for value, each in counters.items()}
            totals = self.payload.on_arrays(self.frame, arguments, known)
        return totals

    def by_element(self) -> list[Tensor | None]:
        frame, machine = self.frame, self.frame.code.machine
        types = [argument.type for argument in self.block.arguments]
        stores: list[Any] = [
            b.elements() if isinstance(b, Tensor) else b.target for b in self.bases
        ]
        counters = [(frame.code.slot(value), loop) for value, loop in self.counters]
        rows = zip(
            *[map(int, np.broadcast_to(at, self.trips).flat) for at in self.places], strict=True
        )
        for point, row in zip(product(*map(range, self.trips)), rows, strict=True):
            for slot, loop in counters:
                frame.values[slot] = point[loop]
            arguments = [
                store[at] if store.__class__ is list else machine.read(store, at, type)
                for store, at, type in zip(stores, row, types, strict=True)
            ]
            for at, value in zip(self.outputs, self.payload.once(frame, arguments), strict=True):
                if stores[at].__class__ is list:
                    stores[at][row[at]] = value
                else:
                    machine.write(stores[at], row[at], types[at], value)
        return [
            Tensor.of(stores[at], self.bases[at].sizes, types[at])
            if isinstance(self.bases[at], Tensor)
            else None
            for at in self.outputs
        ]


def _computes(map: AffineMap) -> bool:
    return any(each.sides for each in map.expressions)


def _structured(frame: Frame, op: Operation, *operands: object) -> Sequence[object]:
    maps, bases = indexing_maps(op) or [], []
    for value, type in zip(operands, op.shape.operand_types, strict=True):
        if isinstance(type, TensorType) and type.count is None and not isinstance(value, Tensor):
            return [POISON] * len(op.results)
        if isinstance(type, TensorType):
            value = as_tensor(value, type)
        elif not isinstance(type, MemRefType):
            value = Tensor.of([value], (), type)
        bases.append(base_of(value))
    if maps[0].dims > MAX_RANK:
        raise Unsupported(f"cannot run more than {MAX_RANK} loops")
    outputs: Sequence[Base | None] = bases[op.shape.segments[0].stop :]
    try:
        trips = _trips(maps, bases)
        frame.code.machine.spend(prod(trips) // ELEMENTS_PER_STEP)
        nest = _Nest(frame, op, maps, bases, trips) if all(trips) else None
    except ZeroDivisionError:
        raise UndefinedBehavior("an affine divisor is not positive") from None
    if nest is not None:
        outputs = nest.run() if outputs else nest.by_element()
    results = [each for each in outputs if isinstance(each, Tensor)]
    if len(results) != len(op.results):
        raise Unsupported("cannot run a structured op whose result is a memref")
    return results


rule(*[op.name for op in Dialect.get("linalg").ops.values() if op.interface(Iterates)])(_structured)


@tensor_rule("linalg.index", elementwise=True)
def _index(frame: Frame, op: Operation) -> object:
    """The op around it has put the value in place."""
    if frame[op.result] is None:
        raise Unsupported("'linalg.index' is not inside a structured op")
    return frame[op.result]
