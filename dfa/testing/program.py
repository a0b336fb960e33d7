"""A program to check on, and the inputs to run it on."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from os import PathLike

import attrs

from dfa.errors import DfaError, Source
from dfa.inputs import Command, parse_source, read_source
from dfa.interpreter import Interpreter, Launch, Outcome
from dfa.ir import Module, clone
from dfa.testing.arguments import random_inputs
from dfa.testing.inputs import FUEL, Input
from dfa.text import to_text
from dfa.verifier import verify

_INPUTS = 5
_INPUT_LINE = re.compile(
    r'(?m)^// input: @(".*?"|[^\s(]+)\((.*)\)(?: as (\[[\d, ]*\]) of (\[[\d, ]*\]))?[ \t\r]*$'
)


def _input(entry: str, arguments: str, program: str, grid: str) -> Input:
    launch = Launch(tuple(json.loads(program)), tuple(json.loads(grid))) if program else None
    name = json.loads(entry) if entry[0] == '"' else entry
    return Input(name, json.loads(f"[{arguments}]"), launch)


@attrs.frozen(repr=False)
class Program:
    """A valid module with inputs to run it on. `module` is shared, so edit only a `copy()`."""

    module: Module
    inputs: Sequence[Input]

    @staticmethod
    def read(
        text: str,
        seed: int = 0,
        count: int = _INPUTS,
        name: str = "<program>",
        via: Command | None = None,
    ) -> Program:
        """Parses a program from MLIR text.

        Its inputs are those in the `// input:` lines, and `count` random ones for each function.
        """
        module = parse_source(Source(name, text), via)
        verify(module)
        try:
            inputs = [_input(*each) for each in _INPUT_LINE.findall(text)]
        except json.JSONDecodeError as error:
            raise DfaError(f"{name} has an '// input:' line that is not JSON: {error}") from None
        for each in inputs:
            each.check(name)
        return Program(module, inputs + random_inputs(module, seed, count))

    @staticmethod
    def of(given: Given, seed: int = 0) -> Program:
        """Makes a program from a module, a path, or MLIR text.

        A string is taken as a path if it is one line that ends in ".mlir".
        """
        if isinstance(given, Program):
            return given
        if isinstance(given, Module):
            return Program(given, random_inputs(given, seed, _INPUTS))
        if isinstance(given, str) and ("\n" in given or not given.endswith(".mlir")):
            return Program.read(given, seed)
        source = read_source(given)
        return Program.read(source.text, seed, name=source.name)

    @property
    def text(self) -> str:
        """The module's text, with an `// input:` line for each input."""
        return "".join(f"// input: {each}\n" for each in self.inputs) + to_text(self.module)

    @property
    def size(self) -> int:
        """The number of ops in the module."""
        return len(self.module.walk()) - 1

    def copy(self) -> Module:
        """Returns a copy of the module that may be edited."""
        module = clone(self.module)
        assert isinstance(module, Module)
        return module

    def outcomes(self, fuel: int = FUEL) -> list[Outcome]:
        """Runs the program on each input, and returns the outcomes."""
        interpreter = Interpreter(self.module)
        return [each.run(interpreter, fuel) for each in self.inputs]

    def __repr__(self) -> str:
        return self.text


Given = Program | Module | str | PathLike[str]
