"""Getting a file's records: from `llvm-tblgen --dump-json`, or from a dump that was saved."""

from __future__ import annotations

import codecs
import json
import marshal
import os
import re
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from dfa.children import run_tool
from dfa.dialects.tablegen.cache import Condensed
from dfa.dialects.tablegen.op_records import condense
from dfa.errors import LoadError, Position, Source, describe
from dfa.relocation import Lines

_TOOL = "llvm-tblgen"
_DIAGNOSTIC = re.compile(r"(?m)^(.+?):(\d+):(\d+): error: (.*)")


def condense_file(path: str, folders: list[str], tool: str) -> Condensed:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise LoadError(f"cannot load '{path}': {error.strerror}") from None
    if not path.endswith(".json"):
        data = _dump(path, data, folders, tool or _find_tool(tuple(os.get_exec_path())))
    try:
        ops, terms = condense(json.loads(data))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problem = f"its records are not those that '{_TOOL} --dump-json' gives for a dialect"
        raise LoadError(f"cannot load '{path}': {problem} ({describe(error)})") from error
    return (
        {name: marshal.dumps(op) for name, op in ops.items()},
        {name: marshal.dumps(term) for name, term in terms.items()},
    )


def _version(program: str) -> int:
    suffix = program.rpartition("-")[2]
    if suffix.isdigit():
        return int(suffix)
    match = re.search(rb"version (\d+)", run_tool([program, "--version"], b"").stdout)
    return int(match[1]) if match else 0


@cache
def _find_tool(search_path: tuple[str, ...]) -> str:
    """The newest, with or without a suffix. An older one fails on a newer MLIR's files."""
    names = {path.name for folder in search_path for path in Path(folder).glob(f"{_TOOL}*")}
    names = {name for name in names if re.fullmatch(rf"{_TOOL}(-[0-9]+)?", name)}
    programs = [program for name in sorted(names) if (program := shutil.which(name))]
    if programs:
        return max(programs, key=_version)
    raise LoadError(
        f"a .td file needs {_TOOL}, which is not on the path; name it with --tblgen, or load the "
        f"output of '{_TOOL} --dump-json' as a .json file"
    )


def _dump(path: str, data: bytes, folders: list[str], tool: str) -> bytes:
    """The file goes in on standard input, since TableGen refuses a byte order mark."""
    words = [tool, "--dump-json", *[f"-I={folder}" for folder in folders]]
    done = run_tool(words, data.removeprefix(codecs.BOM_UTF8))
    if done.returncode == 0:
        return done.stdout
    said = done.stderr.decode(errors="replace")
    match = _DIAGNOSTIC.search(said)
    if match is None:
        reason = said.strip()[:400] or f"it ended with status {done.returncode}"
        raise LoadError(f"cannot load '{path}': {os.path.basename(tool)} failed: {reason}")
    name, position = path if match[1] == "<stdin>" else match[1], None
    with suppress(OSError):
        text = Path(name).read_text(encoding="utf-8-sig", errors="replace")
        position = Position(Source(name, text), Lines(text).offset(int(match[2]), int(match[3])))
    hint = "; name its folder with -I" if "not find include file" in match[4] else ""
    raise LoadError(f"cannot load '{path}': {match[4]}{hint}", position)
