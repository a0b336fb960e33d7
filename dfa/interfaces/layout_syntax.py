"""Reads the entries of an LLVM layout string and of a `#dlti.dl_spec`.

Each reader gives None for what it cannot make sense of.
"""

from __future__ import annotations

import re
from typing import Final

from dfa.interfaces.layout import Entries
from dfa.ir.terms import Alias, Term, unquote

_TOKEN: Final = r'"(?:[^"\\]|\\.)*"|//[^\n]*|[\w.#!]+|->|\S'
_LONGEST_SPEC: Final = 1_000_000
"""In characters, once its aliases are expanded."""
_WITHOUT_EFFECT_ON_TYPES: Final = "mnsSPGF"


def read_layout_string(text: str) -> Entries | None:
    entries: Entries = {}
    try:
        for item in text.split("-") if text else []:
            _read_item(item.split(":"), entries)
    except (ValueError, IndexError):
        return None
    return entries


def _read_item(fields: list[str], entries: Entries) -> None:
    name = fields[0]
    if name == "e" or name == "E":
        entries["E"] = (int(name == "E"),)
    elif name == "ni":
        for space in fields[1:]:
            entries[f"ni{int(space)}"] = ()
    elif name[0] == "p":
        number = name[1:].lstrip("ue")
        entries[f"p{int(number or '0')}"] = _pointer([int(each) for each in fields[1:]])
        if number != name[1:]:
            entries[f"ni{int(number or '0')}"] = ()
    elif name[0] == "A":
        entries["A"] = (int(name[1:]),)
    elif name[0] == "a":
        entries["a"] = (max(int(fields[1]), 8),)
    elif name[0] in "ifv":
        entries[f"{name[0]}{int(name[1:])}"] = (int(fields[1]),)
    elif name[0] not in _WITHOUT_EFFECT_ON_TYPES:
        raise ValueError(name)


def _pointer(numbers: list[int]) -> tuple[int, ...]:
    """From its size, its alignment, and maybe a preferred alignment and the width of an offset."""
    offset = numbers[3] if len(numbers) > 3 else numbers[0]
    if not 0 < offset <= numbers[0] < 1 << 24:
        raise ValueError(numbers)
    return numbers[0], numbers[1], offset


def expanded(term: Term) -> str:
    """The spelling, with what each alias stands for in its place. It is empty if that is huge."""
    pieces: list[str] = []
    pending: list[str | Term] = [term]
    length = 0
    while pending and length <= _LONGEST_SPEC:
        part = pending.pop()
        if isinstance(part, str):
            pieces.append(part)
            length += len(part)
        elif isinstance(part, Alias):
            pending.append(part.target)
        else:
            pending += reversed(part.parts)
    return "" if pending else "".join(pieces)


def tokens_of(term: Term) -> list[str]:
    return [token for token in re.findall(_TOKEN, expanded(term)) if not token.startswith("//")]


def read_spec(spec: Term) -> Entries | None:
    entries: Entries = {}
    try:
        for entry in _split(_body(tokens_of(spec), "#dlti", "dl_spec"), ","):
            if entry[0].startswith("#dlti"):
                key, value = _split(_body(entry, "#dlti", "dl_entry"), ",")
            else:
                key, value = _split(entry, "=")
            _read_entry(key, value, entries)
    except (ValueError, IndexError):
        return None
    return entries


def _body(tokens: list[str], dialect: str, name: str) -> list[str]:
    """What is between the brackets of `dialect.name<...>` or of `dialect<name<...>>`."""
    if tokens[0] == f"{dialect}.{name}":
        return tokens[2:-1]
    if tokens[:3] != [dialect, "<", name]:
        raise ValueError(name)
    return tokens[4:-2]


def _split(tokens: list[str], separator: str) -> list[list[str]]:
    """Splits at each separator that is in no brackets."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        if token == separator and not depth:
            parts.append([])
        else:
            depth += int(token in ("<", "[", "(", "{")) - int(token in (">", "]", ")", "}"))
            parts[-1].append(token)
    return parts if tokens else []


def _read_entry(key: list[str], value: list[str], entries: Entries) -> None:
    name = key[0]
    if name[0] == '"':
        if unquote(name) == "dlti.endianness":
            entries["E"] = (["little", "big"].index(unquote(value[0])),)
        elif unquote(name) == "dlti.alloca_memory_space" and value[0].isdecimal():
            entries["A"] = (int(value[0]),)
    elif name == "index":
        entries["index"] = (_integer(value[0]),)
    elif name == "!llvm.ptr" or key[:3] == ["!llvm", "<", "ptr"]:
        space = _body(key, "!llvm", "ptr")
        entries[f"p{_integer(space[0]) if space else 0}"] = _pointer(_elements(value))
    elif name[0] in "if" and name[1:].isdigit():
        entries[name] = (_elements(value)[0],)
    elif name == "bf16":
        entries["f16"] = (_elements(value)[0],)


def _integer(token: str) -> int:
    return int(token, 16 if token.startswith("0x") else 10)


def _elements(value: list[str]) -> list[int]:
    """The integers of a `dense<...>`. A splat gives four."""
    if value[0] != "dense":
        raise ValueError(value)
    literal = value[2 : value.index(">")]
    if literal[0][0] == '"':
        data = bytes.fromhex(literal[0][3:-1])
        size = int(value[-2].rpartition("i")[2]) // 8
        numbers = [
            int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)
        ]
    else:
        numbers = [_integer(token) for token in literal if token not in ("[", ",", "]")]
    return numbers * 4 if len(numbers) == 1 else numbers
