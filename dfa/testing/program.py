"""A program to check on, and the inputs to run it on."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from math import prod
from random import Random
from typing import Any

import attrs

from dfa.errors import DfaError, Source, UsageError
from dfa.inputs import Command, parse_source
from dfa.interfaces import Aggregate, PointerLike, behavior, integer_of
from dfa.interpreter import Buffer, Interpreter, Observer, Outcome
from dfa.ir import (
    DYNAMIC,
    I8,
    ArrayAttr,
    DictAttr,
    FloatType,
    MemRefType,
    Module,
    Operation,
    Type,
    VectorType,
    clone,
    integer_width,
    signed,
    symbols_in,
)
from dfa.testing.literals import FLOATS, random_integer
from dfa.text import to_text
from dfa.verifier import verify

FUEL = 20_000
"""Far more steps than a generated program takes."""
_INPUT_LINE = re.compile(r'^// input: @(".*?"|[^\s(]+)\((.*)\)$', re.MULTILINE)
_MOST_LISTED = 16
_DYNAMIC_SIZES = (1, 3, 8, 16, 4096, 4096)
"""Small for loops that ask for the size, and large for those that assume it."""
_POINTED_BYTES = 4096


@attrs.frozen
class Input:
    """A call of a function from outside. The arguments are JSON values.

    A vector, a struct and a small memref are lists. Other memory is `{"seed": s, "size": n}`, whose
    contents follow from `s` and whose dynamic dimensions are `n`, or `{"same": n}`, which is the
    very memory of argument `n`.
    """

    entry: str
    arguments: Sequence[Any]

    def __str__(self) -> str:
        name = self.entry if re.fullmatch(r"[\w$.]+", self.entry) else json.dumps(self.entry)
        return f"@{name}({json.dumps(list(self.arguments))[1:-1]})"

    def run(
        self, interpreter: Interpreter, fuel: int = FUEL, observer: Observer | None = None
    ) -> Outcome:
        given: list[object] = []
        types = interpreter.signature(self.entry).inputs
        if len(types) != len(self.arguments):
            raise UsageError(f"@{self.entry} takes {len(types)} arguments, and {self} does not fit")
        for argument, type in zip(self.arguments, types, strict=True):
            if isinstance(argument, dict):
                same = argument.get("same")
                given.append(_seeded(argument, type) if same is None else given[same])
            else:
                given.append(Buffer(argument) if isinstance(type, MemRefType) else argument)
        return interpreter.run(self.entry, given, fuel=fuel, observer=observer)


def _seeded(memory: Mapping[str, int], type: Type) -> Buffer:
    element = type.element if isinstance(type, MemRefType) else I8
    seed, size = memory.get("seed", 0), memory.get("size", 1)
    made: dict[int, object] = {}

    def contents(number: int) -> object:
        if number not in made:
            made[number] = _plain(Random(seed << 40 | number), element, (), small=True)
        return made[number]

    return Buffer(contents, size)


def _plain(random: Random, type: Type, integers: Sequence[int], small: bool) -> Any:
    """A number, or a list of them. It is None for a type that has no such values."""
    if width := integer_width(type):
        if small:
            number = random.randrange(8)
        elif integers and random.random() < 0.35:
            number = random.choice(integers) + random.choice([0, 0, 1, -1])
        else:
            number = random_integer(random, width)
        return number % 2 if width == 1 else signed(number % (1 << width), width)
    if isinstance(type, FloatType) and type.fraction:
        return random.randint(-32, 32) / 4 if small else random.choice(FLOATS)
    if isinstance(type, VectorType) and type.count:
        members = [type.element] * type.count
    elif isinstance(type, Aggregate):
        members = [type.member(at) for at in range(type.count)]
    else:
        return None
    values = [_plain(random, member, integers, small) for member in members]
    return None if None in values else values


def _arguments(
    random: Random, types: Sequence[Type], integers: Sequence[int], small: bool, apart: set[int]
) -> list[Any]:
    arguments: list[Any] = []
    size = random.choice(_DYNAMIC_SIZES)
    for at, type in enumerate(types):
        if not isinstance(type, (MemRefType, PointerLike)):
            arguments.append(_plain(random, type, integers, small))
        elif (
            type in types[:at]
            and not small
            and apart.isdisjoint([at, types.index(type)])
            and random.random() < 0.4
        ):
            arguments.append({"same": types.index(type)})
        elif isinstance(type, MemRefType) and _plain(random, type.element, (), True) is None:
            arguments.append(None)
        elif isinstance(type, MemRefType) and _is_listed(type):
            count = type.count or 0
            arguments.append([_plain(random, type.element, integers, small) for _ in range(count)])
        else:
            extent = size if isinstance(type, MemRefType) else _POINTED_BYTES
            arguments.append({"seed": random.randrange(1000), "size": extent})
    return arguments


def _is_listed(type: MemRefType) -> bool:
    static = type.shape is not None and DYNAMIC not in type.shape
    simple = not isinstance(type.element, VectorType)
    return static and simple and 0 < prod(type.shape or ()) <= _MOST_LISTED


def entries(module: Operation) -> Iterator[tuple[str, Sequence[Type]]]:
    """The functions that can be called from outside, and the types that they take."""
    for name, op in symbols_in(module).items():
        function = behavior(op).function
        if function and op.regions and op.regions[0].blocks and not function.private(op.shape):
            yield name, function.signature(op.shape).inputs


def random_inputs(module: Operation, seed: int, count: int) -> list[Input]:
    """`count` calls of each public function whose arguments can be made up, less repeats.

    Integers are often next to a constant of the program. In a quarter of the calls all numbers are
    small and all memory is distinct, which suits functions that take sizes.
    """
    random = Random(seed)
    numbers = [integer_of(op.result) for op in module.walk() if op.results and not op.operands]
    integers = [number for number in numbers if number is not None]
    found = {}
    for name, types in entries(module):
        listed = symbols_in(module)[name].attr("arg_attrs")
        apart = {
            at
            for at, each in enumerate(listed.items if isinstance(listed, ArrayAttr) else ())
            if isinstance(each, DictAttr) and "llvm.noalias" in each.entries
        }
        for at in range(count):
            call = Input(name, _arguments(random, types, integers, at % 4 == 3, apart))
            if None not in call.arguments:
                found[str(call)] = call
    return list(found.values())


@attrs.frozen(repr=False)
class Program:
    """A valid module and some calls of it. `module` is shared: edit only a `copy()`."""

    module: Module
    inputs: Sequence[Input]

    @staticmethod
    def read(
        text: str,
        seed: int = 0,
        count: int = 5,
        name: str = "<program>",
        via: Command | None = None,
    ) -> Program:
        """It has the inputs in its `// input:` lines, and `count` random ones for each function."""
        module = parse_source(Source(name, text), via)
        verify(module)
        try:
            inputs = [
                Input(json.loads(entry) if entry[0] == '"' else entry, json.loads(f"[{arguments}]"))
                for entry, arguments in _INPUT_LINE.findall(text)
            ]
        except json.JSONDecodeError as error:
            raise DfaError(f"{name} has an '// input:' line that is not JSON: {error}") from None
        return Program(module, inputs + random_inputs(module, seed, count))

    @property
    def text(self) -> str:
        """The module, after a comment for each input."""
        return "".join(f"// input: {each}\n" for each in self.inputs) + to_text(self.module)

    @property
    def size(self) -> int:
        """The number of ops in the module."""
        return len(self.module.walk()) - 1

    def copy(self) -> Module:
        module = clone(self.module)
        assert isinstance(module, Module)
        return module

    def outcomes(self, fuel: int = FUEL) -> list[Outcome]:
        """What happens on each input."""
        interpreter = Interpreter(self.module)
        return [each.run(interpreter, fuel) for each in self.inputs]

    def __repr__(self) -> str:
        return self.text
