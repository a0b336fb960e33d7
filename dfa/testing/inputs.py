"""A call of a function from outside, in a form that can be saved beside a program."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from math import prod
from random import Random
from typing import Any

import attrs

from dfa.errors import UsageError
from dfa.interfaces import Aggregate
from dfa.interpreter import Buffer, Interpreter, Launch, Observer, Outcome
from dfa.interpreter.inputs import is_memory
from dfa.interpreter.launches import pointee_of
from dfa.ir import I8, FloatType, MemRefType, Type, VectorType, float_bits, integer_width, signed
from dfa.ir.types import ShapedType
from dfa.testing.literals import FLOATS, random_integer

FUEL = 50_000
"""Far more steps than a generated program takes."""
STYLES = ("small", "wide", "extreme")
"""Sums of `small` floats are exact. Those of `wide` ones are rounded, and so show their order."""
_TABLE = 1021
_LARGEST_TAME = 1e3


@attrs.frozen
class Input:
    """One test input: the function `entry`, and its `arguments` as JSON values.

    A vector, a struct, or a small tensor or memref is a list. Any other array or memory is
    `{"seed": s, "values": style, "sizes": [...]}`, whose contents are generated from `s` in one of
    the `STYLES`. `sizes` are its dynamic dimensions, or `"size": n` gives one size to them all.
    `{"same": n}` is the memory of argument `n`, starting at the element `"offset"`.

    The input of a Triton kernel also has a `launch`, which is written `as [1, 0, 0] of [4, 1, 1]`.
    """

    entry: str
    arguments: Sequence[Any]
    launch: Launch | None = None

    def __str__(self) -> str:
        name = self.entry if re.fullmatch(r"[\w$.]+", self.entry) else json.dumps(self.entry)
        call, launch = f"@{name}({json.dumps(list(self.arguments))[1:-1]})", self.launch
        return f"{call} as {list(launch.first)} of {list(launch.sizes)}" if launch else call

    def given(self, arguments: Sequence[Any]) -> Input:
        """Returns the same call with other arguments."""
        return attrs.evolve(self, arguments=arguments)

    @property
    def overlaps(self) -> dict[int, int]:
        """Maps the position of each argument that shares another's memory to that of the other."""
        listed = enumerate(self.arguments)
        return {
            at: each["same"] for at, each in listed if isinstance(each, dict) and "same" in each
        }

    def separated(self) -> Input:
        """Returns the same call with separate memory for each argument."""
        arguments = list(self.arguments)
        for at, owner in self.overlaps.items():
            sizes = _sizes(arguments[at], self.arguments[owner])
            arguments[at] = {"seed": at, "values": "wide"}
            arguments[at]["size" if isinstance(sizes, int) else "sizes"] = sizes
        return self.given(arguments)

    def tamed(self) -> Input:
        """Returns the call without floats that overflow or absorb others when reordered."""
        return self.given(_tamed(list(self.arguments)))

    def run(
        self,
        interpreter: Interpreter,
        fuel: int = FUEL,
        observer: Observer | None = None,
        readonly: Collection[int] = (),
    ) -> Outcome:
        """Runs the call.

        Arguments at the positions `readonly` are read-only, unless they overlap.
        """
        types, overlaps = interpreter.signature(self.entry).inputs, self.overlaps
        if len(types) != len(self.arguments):
            raise UsageError(f"@{self.entry} takes {len(types)} arguments, and {self} does not fit")
        given = [_argument(*each) for each in zip(self.arguments, types, strict=True)]
        for at in set(readonly) - {*overlaps, *overlaps.values()}:
            if isinstance(given[at], Buffer):
                given[at] = attrs.evolve(given[at], writable=False)
        for at, owner in overlaps.items():
            whole, own = given[owner], self.arguments[at]
            if not (isinstance(whole, Buffer) and isinstance(given[at], Buffer)):
                raise UsageError(f"in {self}, only memory can be the same as other memory")
            if own.keys() == {"same"} and types[at] is types[owner]:
                given[at] = whole
            else:
                sizes, offset = _sizes(own, self.arguments[owner]), own.get("offset", 0)
                contents = given[at].contents
                given[at] = Buffer(contents, sizes, whole.element, whole, offset)
        return interpreter.run(self.entry, given, fuel=fuel, observer=observer, launch=self.launch)

    def check(self, name: str) -> None:
        """Raises `UsageError` if an argument that was read from the file `name` is malformed."""
        for each in self.arguments:
            if isinstance(each, dict):
                sizes = each.get("sizes", [])
                numbers = [each.get(key, 0) for key in ("seed", "size", "same", "offset")]
                numbers += sizes if isinstance(sizes, list) else [None]
                if (
                    not all(isinstance(number, int) and number >= 0 for number in numbers)
                    or each.get("same", 0) >= len(self.arguments)
                    or each.get("values", "small") not in STYLES
                ):
                    raise UsageError(
                        f"{name} has an input with the bad argument {json.dumps(each)}"
                    )


def _tamed(argument: Any) -> Any:
    if isinstance(argument, list):
        return [_tamed(each) for each in argument]
    if isinstance(argument, dict) and argument.get("values") == "extreme":
        return argument | {"values": "wide"}
    return 1.5 if isinstance(argument, float) and not abs(argument) < _LARGEST_TAME else argument


def _sizes(*arguments: Any) -> int | list[int]:
    """The dynamic sizes, from the first of these that gives any."""
    given = [each.get("sizes", each.get("size")) for each in arguments if isinstance(each, dict)]
    return next((each for each in given if each is not None), 1)


def element_of(type: Type) -> Type:
    """What an array holds, or a pointer points to. An untyped pointer points to bytes."""
    return type.element if isinstance(type, ShapedType) else pointee_of(type) or I8


def _argument(argument: Any, type: Type) -> Any:
    if not isinstance(argument, dict):
        listed = is_memory(type) and isinstance(argument, list)
        return Buffer(argument, element=element_of(type)) if listed else argument
    contents = _contents(argument, element_of(type))
    if isinstance(type, VectorType):
        return [contents(number) for number in range(type.count or 0)]
    if "values" in argument and "strided<" in str(type) and "?" not in str(type):
        # Only a list is laid out by its indices, as it is for a type with another layout.
        assert isinstance(type, MemRefType)
        return Buffer([contents(number) for number in range(prod(type.shape or ()))])
    return Buffer(contents, _sizes(argument), element_of(type))


def _contents(memory: Mapping[str, Any], element: Type) -> Callable[[int], object]:
    seed = memory.get("seed", 0)
    if "values" not in memory:
        return lambda number: random_value(Random(seed << 40 | number), element, "small")
    table, start = _table(element, memory["values"]), (seed + 1) * 0x9E3779B1
    return lambda number: table[((start + number) ** 3 * 0x9E3779B97F4A7C15 >> 48) % _TABLE]


@lru_cache(64)
def _table(element: Type, style: str) -> list[object]:
    """Large arrays pick from these, since seeding a source for each element would be slow."""
    random = Random(style)
    styles = [style if style != "extreme" or at % 8 == 0 else "wide" for at in range(_TABLE)]
    values = [random_value(random, element, each) for each in styles]
    if isinstance(element, FloatType) and element.fraction:
        return [float_bits(each, element) for each in values]
    return values


def random_value(random: Random, type: Type, style: str, integers: Sequence[int] = ()) -> Any:
    """A number, or a list of them. It is None for a type that has no such values.

    An `extreme` integer is often next to one of `integers`.
    """
    if width := integer_width(type):
        if style != "extreme":
            number = random.randrange(8) if style == "small" else random.randint(-100, 100)
        elif integers and random.random() < 0.35:
            number = random.choice(integers) + random.choice([0, 0, 1, -1])
        else:
            number = random_integer(random, width)
        return number % 2 if width == 1 else signed(number % (1 << width), width)
    if isinstance(type, FloatType) and type.fraction:
        if style == "extreme":
            return random.choice(FLOATS)
        return (
            random.randint(-32, 32) / 4 if style == "small" else random.randint(-1999, 1999) / 1e3
        )
    if isinstance(type, VectorType) and type.count:
        members = [type.element] * type.count
    elif isinstance(type, Aggregate):
        members = [type.member(at) for at in range(type.count)]
    else:
        return None
    values = [random_value(random, member, style, integers) for member in members]
    return None if None in values else values
