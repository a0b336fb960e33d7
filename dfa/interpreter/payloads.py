"""Rules for ops on tensors, and running a region on their elements.

An observed run enters the region once for each element. Otherwise a region of elementwise ops runs
once, on whole arrays, and gives the same bits.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Any, TypeVar

from dfa.interfaces import POISON, Constant, behavior
from dfa.interpreter.code import Code, rule, translation_of
from dfa.interpreter.elementwise import FEW, Lifted, common_sizes, lifted, summed
from dfa.interpreter.frames import Frame
from dfa.interpreter.kernels import running_sum
from dfa.interpreter.rules.primitives import constant
from dfa.interpreter.stops import STOPS, Unsupported
from dfa.interpreter.tensors import ELEMENTS_PER_STEP, Tensor, as_tensor, from_tensor
from dfa.ir.nodes import Operation, Region, Value
from dfa.ir.shape import Shape
from dfa.ir.terms import Attribute, Type
from dfa.ir.types import ShapedType, TensorType, VectorType, scalar_of

F = TypeVar("F", bound=Callable[..., Any])

_ELEMENTWISE: dict[str, tuple[Callable[..., Any], object]] = {}
"""By op name: a function that takes tensors of any sizes, and the translation that it goes with."""


def tensor_rule(*names: str, elementwise: bool = False) -> Callable[[F], F]:
    """Like `rule`, but each operand that is a tensor or a vector comes as a `Tensor`.

    A `Tensor` may be returned for any result. If the sizes of an operand are poison, so are the
    results. An `elementwise` rule gets its scalars as tensors too, and must work at any sizes.
    """

    def register(function: F) -> F:
        def adapted(frame: Frame, op: Operation, *operands: object) -> object:
            types, given = op.shape.result_types, list(operands)
            for at, type in enumerate(op.shape.operand_types):
                unsized = isinstance(type, TensorType) and type.count is None
                if unsized and not isinstance(given[at], Tensor) and types:
                    return [POISON] * len(types)
                if elementwise or isinstance(type, (TensorType, VectorType)):
                    given[at] = as_tensor(given[at], type)
            answer = function(frame, op, *given)
            listed = [answer] if isinstance(answer, Tensor) else answer
            if not isinstance(listed, list) or len(listed) != len(types):
                return answer
            made = sum([each.bits.size for each in listed if isinstance(each, Tensor)])
            frame.code.machine.spend(made // ELEMENTS_PER_STEP)
            return [
                from_tensor(each, type) if isinstance(each, Tensor) else each
                for each, type in zip(listed, types, strict=True)
            ]

        rule(*names)(adapted)
        if elementwise:
            _ELEMENTWISE.update({name: (function, translation_of(name)) for name in names})
        return function

    return register


def compute(
    frame: Frame, name: str, *operands: Tensor, result: Type | None = None, **properties: Attribute
) -> Tensor:
    """What a scalar op, such as "arith.addi", gives at each position. The operands broadcast.

    `result` is the element type of the result, if it is not that of the last operand.
    """
    types = [each.element for each in operands]
    shape = Shape.get(name, types, [result or types[-1]], properties)
    return lifted(shape, frame.code)(*operands)[0]


def _is_element(type: Type) -> bool:
    return not isinstance(type, ShapedType) or (isinstance(type, TensorType) and type.shape == ())


class Payload:
    """A region whose arguments and results are elements: scalars, or tensors of rank 0.

    `Payload.of(frame, region)` gives it. It is `whole` if it may run on whole arrays.
    """

    def __init__(self, code: Code, region: Region) -> None:
        self._code, self._run = code, code.region(region)
        block = region.entry
        *ops, end = block.ops
        self._arguments, self._yielded = list(block.arguments), list(end.operands)
        self.types = [value.type for value in self._yielded]
        """The element types of the results."""
        self._boxed = any(isinstance(v.type, TensorType) for v in self._arguments + self._yielded)
        if self._boxed:
            self.types = list(map(scalar_of, self.types))
        values = [*self._arguments, *self._yielded, *[v for op in ops for v in op.results]]
        self.whole = (
            not code.observed
            and len(region.blocks) == 1
            and all(_is_element(value.type) for value in values)
        )
        self._steps: list[tuple[Operation, Lifted]] = []
        for op in ops if self.whole else ():
            step = self._lifted(op)
            if step is None:
                self.whole = False
                break
            self._steps.append((op, step))

    @staticmethod
    def of(frame: Frame, region: Region) -> Payload:
        known = frame.code.lifted
        if region not in known:
            known[region] = Payload(frame.code, region)
        found: Payload = known[region]
        return found

    def _lifted(self, op: Operation) -> Lifted | None:
        code, translation = self._code, translation_of(op.name)
        if not all(_is_element(value.type) for value in op.operands):
            return None
        function, registered = _ELEMENTWISE.get(op.name, (None, None))
        if function is not None and translation is registered:

            def step(*operands: Tensor) -> Sequence[Tensor]:
                sizes = common_sizes(operands)
                answer = function(code.machine.frame, op, *[t.broadcast(sizes) for t in operands])
                return [answer] if isinstance(answer, Tensor) else answer

            return step
        if translation is not None or behavior(op).primitive is None:
            return None
        try:
            if behavior(op).primitive is not Constant:
                return lifted(op.shape, code)
            fixed = [as_tensor(constant(op), op.result.type)]
        except Unsupported:
            return None
        return lambda: fixed

    def once(self, frame: Frame, arguments: Sequence[object]) -> Sequence[Any]:
        """Runs the region on one concrete scalar for each argument, and gives scalars."""
        if not self._boxed:
            return self._run(frame.values, arguments)
        boxed = [
            Tensor.of([each], (), value.type.element) if type(value.type) is TensorType else each
            for each, value in zip(arguments, self._arguments, strict=True)
        ]
        results = self._run(frame.values, boxed)
        return [each.at() if isinstance(each, Tensor) else each for each in results]

    def on_arrays(
        self, frame: Frame, arguments: Sequence[Tensor], known: Mapping[Value, Tensor] | None = None
    ) -> list[Tensor]:
        """Runs a `whole` region once. `known` has results of its ops, which then do not run.

        A result has only the sizes that its own operands broadcast to.
        """
        return self._evaluate(frame, arguments, known, self._yielded)

    def sum(
        self,
        frame: Frame,
        arguments: Sequence[Tensor],
        known: Mapping[Value, Tensor],
        sizes: Sequence[int],
    ) -> Tensor | None:
        """Runs a `whole` region over these sizes at once, if it only adds to its last argument.

        That argument has size 1 in the dimensions that are summed, in row-major order.
        """
        total, adder = self._arguments[-1], self._yielded[0].op
        if len(self._yielded) != 1 or len(total.uses) != 1 or len(self._yielded[0].uses) != 1:
            return None
        if adder is None or total not in adder.operands or translation_of(adder.name):
            return None
        if running_sum(adder.shape, self._code.target) is None:
            return None
        start, term = arguments[-1], adder.operands[adder.operands[0] is total]
        (terms,) = self._evaluate(frame, arguments, {**known, adder.result: start}, [term])
        order = sorted(range(len(sizes)), key=lambda axis: start.sizes[axis] > 1)
        rows = terms.broadcast(tuple(sizes)).transpose(order).reshape([-1, *start.sizes])
        return summed(adder.shape, self._code, start, rows)

    def _evaluate(
        self,
        frame: Frame,
        arguments: Sequence[Tensor],
        known: Mapping[Value, Tensor] | None,
        wanted: Sequence[Value],
    ) -> list[Tensor]:
        machine = self._code.machine
        values = {**dict(zip(self._arguments, arguments, strict=True)), **(known or {})}

        def read(value: Value) -> Tensor:
            return values[value] if value in values else as_tensor(frame[value], value.type)

        machine.spend(len(self._steps) + 1)
        for op, step in self._steps:
            if op.results[0] not in values:
                try:
                    values.update(zip(op.results, step(*map(read, op.operands)), strict=True))
                except STOPS:
                    machine.culprit = machine.culprit or op
                    raise
        return list(map(read, wanted))

    def map(self, frame: Frame, arguments: Sequence[Tensor]) -> list[Tensor]:
        """Runs the region at each position, in row-major order. The arguments broadcast."""
        sizes = common_sizes(arguments)
        if self.whole and prod(sizes) > FEW:
            return [each.broadcast(sizes) for each in self.on_arrays(frame, arguments)]
        columns = [each.broadcast(sizes).elements() for each in arguments]
        return self._tensors([self.once(frame, row) for row in zip(*columns, strict=True)], sizes)

    def reduce(
        self, frame: Frame, initial: Sequence[Tensor], inputs: Sequence[Tensor]
    ) -> list[Tensor]:
        """Folds the last dimension of `inputs` from the left, as `region(*totals, *elements)`.

        `initial` broadcasts to the other dimensions.
        """
        *sizes, length = inputs[0].sizes
        totals = [each.broadcast(tuple(sizes)) for each in initial]
        if self.whole and prod(sizes) > (1 if self._boxed else FEW):
            for at in range(length):
                totals = self.on_arrays(frame, [*totals, *[each[..., at] for each in inputs]])
            return [each.broadcast(tuple(sizes)) for each in totals]
        items = list(zip(*[each.elements() for each in inputs], strict=True))
        rows: list[Sequence[Any]] = list(zip(*[each.elements() for each in totals], strict=True))
        for at in range(len(rows)):
            for item in items[at * length : (at + 1) * length]:
                rows[at] = self.once(frame, (*rows[at], *item))
        return self._tensors(rows, sizes)

    def _tensors(self, rows: Sequence[Sequence[Any]], sizes: Sequence[int]) -> list[Tensor]:
        return [Tensor.of([row[at] for row in rows], sizes, t) for at, t in enumerate(self.types)]
