"""The input and output of subcommands. `-` stands for a standard stream."""

from __future__ import annotations

import os
import re
import signal
import stat
import sys
from argparse import ArgumentParser, Namespace
from typing import Final

from dfa.errors import DfaError, Source
from dfa.inputs import decode, read_source
from dfa.ir import Module
from dfa.text import parse
from dfa.text.files import clean
from dfa.verifier import verify

_MARKER: Final = "// -----"


def add_input(parser: ArgumentParser) -> None:
    """Declares `arguments.input`. `--load` is declared and carried out for every subcommand."""
    explanation = "the MLIR to read; '-' or nothing reads standard input"
    parser.add_argument("input", nargs="?", default="-", metavar="FILE", help=explanation)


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


def read_input(path: str) -> Source:
    return decode(sys.stdin.buffer.read(), "<stdin>") if path == "-" else read_source(path)


def read_cases(arguments: Namespace) -> list[Source]:
    """The input, split if that was asked for."""
    source, marker = read_input(arguments.input), arguments.split_input_file
    if not marker:
        return [source]
    text = clean(source.text)
    cases, line = [], 1
    for part in re.split(rf"(?m)^[ \t]*{re.escape(marker)}[ \t]*$", text):
        cases.append(Source(source.name, part, line))
        line += part.count("\n")
    return cases


def read_module(path: str) -> Module:
    """Reads and verifies."""
    source = read_input(path)
    module = parse(source.text, source.name)
    verify(module)
    return module


def is_stream(path: str) -> bool:
    """Whether writing goes to a pipe, a device or a descriptor, which cannot be replaced."""
    if path in ("-", "/dev/stdout", "/dev/stderr") or path.startswith(("/dev/fd/", "/proc/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def write_output(path: str, text: str) -> None:
    """Writes UTF-8 whatever the locale. A file is replaced in one step, or not at all."""
    data = text.encode("utf-8", "surrogateescape")
    try:
        if path in ("-", "/dev/stdout"):
            sys.stdout.flush()
            rest = memoryview(data)
            # An unbuffered stream may take only a part.
            while rest:
                rest = rest[sys.stdout.buffer.write(rest) or 0 :]
            sys.stdout.buffer.flush()
        elif is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        target = "standard output" if path == "-" else f"'{path}'"
        raise DfaError(f"cannot write {target}: {error.strerror}") from None


def _replace(path: str, data: bytes) -> None:
    temporary = os.path.join(os.path.dirname(path), f".dfa-{os.urandom(6).hex()}.tmp")
    # Ctrl-C has to raise here, or the temporary file would stay behind.
    abrupt = signal.getsignal(signal.SIGINT) is signal.SIG_DFL
    if abrupt:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(path):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)
        if abrupt:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
