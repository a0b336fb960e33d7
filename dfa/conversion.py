"""Having the user's own tool, or MLIR's Python bindings, give the input in the generic form."""

from __future__ import annotations

import os
import re
import signal
import sys
from contextlib import suppress
from typing import Any, Final

from dfa.children import command_words, run_tool
from dfa.errors import ParseError, Position, Source, UsageError
from dfa.inputs import Command, decode, is_binary, parse_source
from dfa.ir import Module
from dfa.ir.terms import encode
from dfa.limits import BulkWork
from dfa.relocation import Lines, follow_locations, restore, without_locations
from dfa.text import parse
from dfa.text.files import clean

_FLAGS: Final = ("mlir-print-op-generic", "mlir-print-debuginfo", "allow-unregistered-dialect")
_DIAGNOSTIC: Final = re.compile(r"(?m)^<stdin>:(\d+):(\d+): (\w+): (.*)")
_MOST_LINES: Final = 20
_LONGEST_LINE: Final = 400


def parse_via(source: Source, command: Command) -> Module:
    """Reads what a tool prints when it is given the source on standard input."""
    with BulkWork(0):
        if is_binary(source):
            module = _Tool(command, source).read(source.text)
            follow_locations(module, source.name)
            return module
        source = Source(source.name, clean(source.text), source.first_line)
        tool = _Tool(command, source)
        # A location in the text hides its op's place, which takes a second run to learn.
        bare = without_locations(source.text)
        try:
            module = tool.read(source.text)
        except ParseError as error:
            if bare != source.text and (not error.position or error.position.source is not source):
                tool.read(bare, quiet=True)
            raise
        twin, text = module, source.text
        if bare != text:
            with suppress(ParseError):
                twin, text = tool.read(bare, quiet=True), bare
        restore(module, source, twin, text)
        return module


def parse_binding(given: Any, name: str, via: Command | None) -> Module:
    """Reads a module or an op of any project's bindings, or what JAX has lowered or exported.

    Each project has its own classes, so they are recognised by their methods.
    """
    if hasattr(given, "mlir_module"):
        return _read_binding(given.mlir_module().encode(), name, via)
    if hasattr(given, "compiler_ir"):
        given = given.compiler_ir()
    op: Any = getattr(given, "operation", None)
    if not hasattr(op, "get_asm"):
        wanted = "MLIR text, or a module or an operation of MLIR's Python bindings"
        raise UsageError(f"expected {wanted}, not {type(given).__name__}")
    # Only an op without a parent is printed with the resources that it refers to.
    whole = op if op.parent is None else op.clone(ip=False).operation
    try:
        data = whole.get_asm(binary=True, print_generic_op_form=True, enable_debug_info=True)
    finally:
        if whole is not op:
            whole.erase()
    try:
        return _read_binding(data, name, via)
    except ParseError as error:
        if error.position and "<<UNKNOWN SSA VALUE>>" in error.position.excerpt():
            problem = f"'{op.name}' uses a value that is defined outside it"
            raise ParseError(f"{problem}; give the function or the module around it") from None
        raise


def _read_binding(data: bytes, name: str, via: Command | None) -> Module:
    module = parse_source(decode(data, name), via)
    with BulkWork(0):
        follow_locations(module, name)
    return module


class _Tool:
    def __init__(self, command: Command, source: Source) -> None:
        self._words = command_words(command)
        self._name = os.path.basename(self._words[0])
        self._source = source
        given = {word.lstrip("-").partition("=")[0] for word in self._words}
        self._flags = [flag for flag in _FLAGS if flag not in given]

    def read(self, text: str, quiet: bool = False) -> Module:
        data = encode(text)
        while True:
            done = run_tool([*self._words, *(f"--{flag}" for flag in self._flags)], data)
            said = done.stderr.decode(errors="replace")
            # A tool that is not built on MLIR's driver refuses a flag by name.
            accepted = [flag for flag in self._flags if flag not in said]
            if done.returncode == 0 or accepted == self._flags:
                break
            self._flags = accepted
        if done.returncode or not done.stdout.strip():
            raise self._failure(done.returncode, said)
        if said and not quiet:
            sys.stderr.write(self._renamed(said))
        output = decode(done.stdout, f"{self._source.name} (via {self._name})")
        try:
            return parse(output.text, output.name)
        except ParseError as error:
            raise self._unreadable(error) from None

    def _renamed(self, said: str) -> str:
        name, before = self._source.name, self._source.first_line - 1
        return re.sub(r"<stdin>:(\d+)", lambda match: f"{name}:{int(match[1]) + before}", said)

    def _position(self, line: str, column: str) -> Position:
        return Position(self._source, Lines(self._source.text).offset(int(line), int(column)))

    def _failure(self, status: int, said: str) -> ParseError:
        found = list(_DIAGNOSTIC.finditer(said)) if status > 0 else []
        first = next((each for each in found if each[3] == "error"), None)
        position = None
        if first is not None and not is_binary(self._source):
            message = f"{self._name}: {first[4].strip()}"
            position = self._position(first[1], first[2])
            others = [each[0] for each in found if each is not first]
            said = "\n".join(each for each in others if "see current operation" not in each)
        else:
            ending = f"exited with status {status}" if status else "printed nothing"
            if status < 0:
                ending = f"crashed ({signal.strsignal(-status)})"
            message = f"{self._name} {ending} when it was given '{self._source.name}'"
        lines = [f"  {line[:_LONGEST_LINE]}" for line in self._renamed(said).splitlines()]
        return ParseError("\n".join([message, *lines[:_MOST_LINES]]), position)

    def _unreadable(self, error: ParseError) -> ParseError:
        """The error at the original op, if its line in the tool's output leads there."""
        at = error.position
        if at is None or is_binary(self._source):
            return error
        text = at.source.text
        alias = re.compile(r".* loc\((#\w+)\)$", re.MULTILINE).match(text, at.offset)
        place = alias and re.search(rf'(?m)^{alias[1]} = loc\("<stdin>":(\d+):(\d+)\)', text)
        if not place:
            return error
        message = f"in what {self._name} prints for this op: {error.message}"
        return ParseError(message, self._position(place[1], place[2]))
