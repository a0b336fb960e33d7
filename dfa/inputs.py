"""Getting MLIR's text from a file, and recognising what is often mistaken for it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO, Final

from dfa.errors import ParseError, Position, Source
from dfa.ir import Module
from dfa.ir.terms import encode
from dfa.text import parse

Command = str | Sequence[str]

_IMPORT: Final = "convert it with --via 'mlir-translate --import-llvm'"
_LLVM_IR: Final = (
    r"\s*(;|source_filename\s*=|target\s+(datalayout|triple)|define\s|declare\s"
    r"|[@$]\S+\s+=\s|%\S+\s+=\s+type\s)"
)
_BINARY: Final = {
    b"ML\xefR": "this is MLIR bytecode, and dfa reads text; have your own tool convert it with "
    "--via 'mlir-opt', or give dfa.parse a module of MLIR's Python bindings. Text needs no tool, "
    "if --load FILE.td gives the dialects that are not built in",
    b"BC\xc0\xde": f"this is LLVM bitcode, not MLIR; {_IMPORT}",
    b"\xde\xc0\x17\x0b": f"this is LLVM bitcode, not MLIR; {_IMPORT}",
}
_UTF_16: Final = dict.fromkeys(
    [b"\xff\xfe", b"\xfe\xff"], "this text is in UTF-16; save it as UTF-8"
)
_WORTH_MAPPING: Final = 1 << 20
"""A file of this size is decoded from the system's own pages, since fresh ones are slow to get."""


def parse_source(source: Source, via: Command | None = None) -> Module:
    """Reads without verifying. `via` is a tool that turns the source into the generic form."""
    if via is None:
        return parse(source.text, source.name, source.first_line)
    from dfa.conversion import parse_via

    return parse_via(source, via)


def read_source(path: str | os.PathLike[str], for_tool: bool = False) -> Source:
    """A file's text. Raises `ParseError` if it cannot be read, or is plainly something else."""
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            return decode(_contents(file), name, for_tool)
    except OSError as error:
        raise ParseError(f"cannot read '{name}': {error.strerror}{_way_out(name)}") from None


def _contents(file: BinaryIO) -> bytes | memoryview:
    if os.fstat(file.fileno()).st_size >= _WORTH_MAPPING:
        from mmap import ACCESS_READ, mmap

        with suppress(OSError):  # Not every file system can map.
            return memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))
    return file.read()


def _way_out(name: str) -> str:
    from dfa.suggestions import did_you_mean

    if os.path.exists(name):
        return "; give a readable file of MLIR"
    folder = os.path.dirname(name)
    try:
        beside = [os.path.join(folder, each) for each in os.listdir(folder or ".")]
    except OSError:
        beside = []
    return did_you_mean(name, beside) or "; check the path"


def is_binary(source: Source) -> bool:
    return encode(source.text[:4]).startswith(tuple(_BINARY))


def decode(data: bytes | memoryview, name: str, for_tool: bool = False) -> Source:
    """Bytes that are not UTF-8 become surrogates, which are written back as they came.

    Input `for_tool` may be in any format that the tool reads.
    """
    for magic, message in (_UTF_16 if for_tool else _UTF_16 | _BINARY).items():
        if data[: len(magic)] == magic:
            raise ParseError(message, Position(Source(name, str(data[:4], "latin-1")), 0))
    source = Source(name, str(data, "utf-8-sig", "surrogateescape"))
    # Most MLIR is told by its first word, which saves compiling the pattern.
    plainly_mlir = source.text.startswith(("//", "#", "module", "func.", "llvm.", '"'))
    if not (plainly_mlir or for_tool) and (match := re.match(_LLVM_IR, source.text)):
        raise ParseError(f"this is LLVM IR, not MLIR; {_IMPORT}", Position(source, match.start(1)))
    return source
