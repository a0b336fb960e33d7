"""Inputs made up from a function's signature, which keep the promises on its arguments."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from math import prod
from random import Random
from typing import Any

from dfa.interfaces import PointerLike, behavior, integer_of
from dfa.interpreter import Launch
from dfa.interpreter.inputs import is_memory
from dfa.interpreter.launches import pointee_of
from dfa.interpreter.statics import has_body
from dfa.interpreter.tensors import shape_of
from dfa.ir import DYNAMIC, MemRefType, Operation, TensorType, Type, Value, VectorType, symbols_in
from dfa.testing.inputs import STYLES, Input, element_of, random_value
from dfa.testing.promises import Promise, promises
from dfa.testing.sizes import Sizes, dynamic_dimensions

_MOST_LISTED = 16
_SMALL_SIZES = (1, 2, 3, 3, 4, 4, 5, 5, 7, 8, 8, 9, 16, 17)
_ROOMY = 4096
"""The size of memory that a function never measures. It costs nothing until it is touched."""
_MOST_ELEMENTS = 1 << 15
"""Only an array that stays below this gets sizes that are next to the program's constants."""


def entries(module: Operation) -> Iterator[tuple[str, Operation]]:
    """The functions that can be called from outside, by name."""
    for name, op in symbols_in(module).items():
        function = behavior(op).function
        if function and has_body(op) and not function.private(op.shape):
            yield name, op


class Caller:
    """Makes up calls of a module's functions.

    Integers are often next to a constant of the module, or of one of `others`. The calls take
    turns, by their number modulo 4: corner cases; ordinary numbers; memory that overlaps; and small
    numbers, which suits functions that take sizes. In the odd ones all memory is distinct.
    """

    def __init__(self, module: Operation, seed: int, others: Sequence[Operation] = ()) -> None:
        self._module = module
        self._random = Random(seed)
        ops = [op for each in [module, *others] for op in each.walk()]
        numbers = [integer_of(op.result) for op in ops if op.results and not op.operands]
        self._integers = [number for number in numbers if number is not None]
        self._ops = ops

    @cached_property
    def _sizes(self) -> Sizes:
        return Sizes(self._module)

    @cached_property
    def _notable(self) -> list[int]:
        """Static sizes, and sizes that pass a bound or leave a remainder after a tile."""
        counters = [counter for op in self._ops for counter in behavior(op).counters]
        maps = [bound.map for each in counters for bound in (each.upper, each.step)]
        bounds = [each.value for map in maps for each in map.expressions if not each.sides]
        static = {size for op in self._ops for value in op.operands for size in shape_of(value)}
        beyond = {number + 1 for number in [*self._integers, *bounds]}
        return sorted(size for size in static | beyond if 2 < size <= _ROOMY)

    def calls(self, name: str, function: Operation, numbers: range) -> list[Input]:
        """The calls with these numbers, less repeats. There are none if it cannot make one up."""
        values, made = function.regions[0].entry.arguments, promises(function)
        found = {}
        for number in numbers:
            call = Input(name, self._arguments(values, made, number), self._launch(number))
            if None not in call.arguments:
                found[str(call)] = call
        return list(found.values())

    @cached_property
    def _has_grid(self) -> bool:
        return any(op.name in ("tt.get_program_id", "tt.get_num_programs") for op in self._ops)

    def _launch(self, number: int) -> Launch | None:
        """The first program mostly has work to do, whatever the sizes are."""
        if not self._has_grid:
            return None
        ids = (0, 1, 2, 3, 4, 7, 16) if number % 2 == 0 else (0, 0, 0, 1) if number > 1 else (0,)
        program = tuple([self._random.choice(ids) for _ in range(3)])
        return Launch(program, tuple([at + self._random.choice([1, 1, 2, 4]) for at in program]))

    def _arguments(self, values: Sequence[Value], made: list[Promise], number: int) -> list[Any]:
        random, turn = self._random, number % 4
        has_arrays = any(is_memory(x.type) or isinstance(x.type, TensorType) for x in values)
        ordinary = has_arrays and (turn == 1 or number % 8 == 2)
        style = "small" if turn == 3 else "wide" if ordinary else "extreme"
        sizes = self._dynamic_sizes(values, number)
        arguments = []
        for value, promise in zip(values, made, strict=True):
            if is_memory(value.type) or isinstance(value.type, TensorType):
                argument = self._array(value, promise, style, sizes[value])
            else:
                argument = random_value(random, value.type, style, self._integers)
                if isinstance(argument, int) and style != "extreme" and promise.width > 3:
                    lengths = [size for each in sizes.values() for size in each if size < 64]
                    argument = argument if turn == 3 else random.randint(1, 7)
                    argument = min(lengths) if lengths and random.random() < 0.6 else argument
            arguments.append(None if promise.opaque else promise.kept(argument))
        if turn % 2 == 0 and None not in arguments:
            self._overlap(arguments, values, made, surely=turn == 2)
        return arguments

    def _dynamic_sizes(self, values: Sequence[Value], number: int) -> dict[Value, list[int]]:
        """Those that must agree do. In half of the calls, so do all that nothing fixes."""
        if not any(map(dynamic_dimensions, values)):
            return {value: [] for value in values}
        random, sizes = self._random, self._sizes
        lazy = not sizes.measured and not any(isinstance(x.type, TensorType) for x in values)

        def elements(size: int) -> int:
            shapes = [shape_of(value) for value in values if dynamic_dimensions(value)]
            return max(prod(size if n == DYNAMIC else n for n in shape) for shape in shapes)

        def pick() -> int:
            if lazy and (number % 4 == 1 or random.random() < 0.4):
                return _ROOMY
            fitting = [size for size in self._notable if elements(size) <= _MOST_ELEMENTS]
            if fitting and (number % 8 == 2 or random.random() < 0.15):
                return random.choice(fitting)
            return random.choice(_SMALL_SIZES[2 * (number == 1) :])

        common = pick() if number % 4 in (1, 2) else None
        chosen: dict[Hashable, int] = {}

        def size_of(value: Value, dimension: int) -> int:
            found, static = sizes.class_of(value, dimension)
            if found not in chosen:
                chosen[found] = (common or pick()) if static is None else static
            return chosen[found]

        return {value: [size_of(value, at) for at in dynamic_dimensions(value)] for value in values}

    def _array(self, value: Value, promise: Promise, style: str, sizes: list[int]) -> Any:
        random, type, element = self._random, value.type, element_of(value.type)
        if random_value(Random(0), element, "small") is None:
            return None
        shape = type.shape if isinstance(type, (MemRefType, TensorType)) else None
        count = prod(shape) if shape is not None and not sizes else 0
        limited = promise.limits_numbers and isinstance(type, TensorType)
        if (0 < count <= _MOST_LISTED or (count and limited)) and not isinstance(
            element, VectorType
        ):
            return [random_value(random, element, style, self._integers) for _ in range(count)]
        style = random.choice(STYLES) if style == "extreme" else style
        seeded: dict[str, Any] = {"seed": random.randrange(1000), "values": style}
        if pointee_of(type):
            return seeded | {"size": _ROOMY**2}
        if isinstance(type, PointerLike):
            # Small bytes make small integers, whatever their width, and are valid booleans.
            seeded["values"] = "small"
            return seeded | {"size": max(_ROOMY, promise.size)}
        if shape is None:
            return seeded | {"size": random.choice(_SMALL_SIZES)}
        return None if limited else seeded | ({"sizes": sizes} if sizes else {})

    def _overlap(
        self, arguments: list[Any], values: Sequence[Value], made: list[Promise], surely: bool
    ) -> None:
        """Moves some arguments into the memory of others: wholly, or a few elements along."""
        random = self._random
        free = [at for at, x in enumerate(values) if is_memory(x.type) and not made[at].apart]
        random.shuffle(free)
        owners: list[int] = []
        for at in free:
            type = values[at].type
            peers = [each for each in owners if _may_share(values[each].type, type)]
            if not peers or not (surely or random.random() < 0.4):
                owners.append(at)
                continue
            owner, own, surely = random.choice(peers), arguments[at], False
            arguments[at] = {"same": owner}
            if random.random() < 0.4:
                unit = 1 if pointee_of(type) or isinstance(type, MemRefType) else 16
                step = max(unit, made[at].multiple, 1)
                arguments[at]["offset"] = step * random.choice([1, 1, 2, 3, 5])
            if isinstance(own, dict):
                sized = {key: own[key] for key in ("size", "sizes") if key in own}
                arguments[at] |= sized or ({} if type is values[owner].type else {"sizes": []})
            elif isinstance(arguments[owner], dict):
                arguments[at]["sizes"] = []


def _may_share(first: Type, second: Type) -> bool:
    if isinstance(first, MemRefType) and isinstance(second, MemRefType):
        return first.element is second.element and first.space is second.space
    return first is second


def random_inputs(module: Operation, seed: int, count: int) -> list[Input]:
    """`count` calls of each public function whose arguments can be made up, less repeats."""
    caller = Caller(module, seed)
    return [call for name, op in entries(module) for call in caller.calls(name, op, range(count))]
