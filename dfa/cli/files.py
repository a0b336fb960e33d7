"""The input of subcommands, and the options for their files. `-` stands for a standard stream."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from typing import Final

from dfa.errors import DfaError, Source
from dfa.inputs import decode, is_binary, parse_source, read_source
from dfa.ir import Module
from dfa.text.files import clean
from dfa.verifier import verify

_MARKER: Final = "// -----"


def add_input(parser: ArgumentParser) -> None:
    """Declares `arguments.input`. `--load` is declared and carried out for every subcommand."""
    explanation = "the MLIR to read; '-' or nothing reads standard input"
    parser.add_argument("input", nargs="?", default="-", metavar="FILE", help=explanation)
    add_via(parser)


def add_via(parser: ArgumentParser) -> None:
    """Declares `arguments.via`."""
    explanation = "first convert the input to the generic form with this tool, such as mlir-opt"
    parser.add_argument("--via", metavar="CMD", help=explanation)


def add_output(parser: ArgumentParser) -> None:
    """Declares `arguments.output`."""
    explanation = "write to this file, which is replaced only on success"
    parser.add_argument("-o", "--output", default="-", metavar="OUT", help=explanation)


def add_splitting(parser: ArgumentParser) -> None:
    """Declares `arguments.split_input_file`, which is the marker or None."""
    parser.add_argument(
        "--split-input-file",
        nargs="?",
        const=_MARKER,
        metavar="=MARKER",
        help=f"treat the parts between '{_MARKER}' lines as separate files",
    )


def read_input(path: str, via: str | None) -> Source:
    if path not in ("-", "/dev/stdin"):
        return read_source(path, via is not None)
    try:
        data = sys.stdin.buffer.read()
    except OSError as error:
        raise DfaError(f"cannot read standard input: {error.strerror}") from None
    return decode(data, "<stdin>" if path == "-" else path, via is not None)


def read_cases(arguments: Namespace) -> list[Source]:
    """The input, split if that was asked for."""
    source, marker = read_input(arguments.input, arguments.via), arguments.split_input_file
    if not marker or is_binary(source):
        return [source]
    text = clean(source.text)
    cases, line = [], 1
    for part in re.split(rf"(?m)^[ \t]*{re.escape(marker)}[ \t]*$", text):
        cases.append(Source(source.name, part, line))
        line += part.count("\n")
    return cases


def read_module(path: str, via: str | None) -> Module:
    """Reads and verifies."""
    module = parse_source(read_input(path, via), via)
    verify(module)
    return module
