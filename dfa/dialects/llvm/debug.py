"""Describing a source variable again, once its object is promoted or cut into pieces."""

from __future__ import annotations

import re

from dfa.caches import cached
from dfa.ir import Builder, OpaqueAttr, Operation, Shape, Value
from dfa.ir.terms import Alias, Term
from dfa.text.scanner import STRING

_TOKEN = rf"{STRING}|[#\w.]+|\S"
_FRAGMENT = r"#llvm\.di_expression<(?:\[(?:DW_OP_LLVM_fragment\((\d+),(\d+)\))?\])?>"
_Tokens = list[str | Alias]


def _tokens(term: Term) -> _Tokens:
    """The aliases inside stay whole, since a type may lead to all of a program's types."""
    tokens: _Tokens = []
    for part in term.parts:
        if isinstance(part, str):
            tokens += re.findall(_TOKEN, part)
        else:
            tokens += [part] if isinstance(part, Alias) else _tokens(part)
    return tokens


def _field(tokens: _Tokens, name: str) -> _Tokens:
    """The tokens from the value of `name` on, in the `#attribute<...>` that these start with."""
    while tokens and isinstance(tokens[0], Alias):
        target = tokens[0].target
        tokens = [target] if isinstance(target, Alias) else _tokens(target)
    depth = 0
    for at, token in enumerate(tokens):
        if token in ("<", "(", "[", ">", ")", "]"):
            depth += 1 if token in ("<", "(", "[") else -1
            if not depth:
                break
        elif depth == 1 and token == name and tokens[at + 1 : at + 2] == ["="]:
            return tokens[at + 2 :]
    return []


@cached
def _variable_bits(variable: Term) -> int:
    """A typedef or a qualifier has the size of its base. It is 0 if it is not known.

    It is asked once for each piece of an object.
    """
    type = _field(_tokens(variable), "type")
    while type:
        size = _field(type, "sizeInBits")[:1]
        if size and size != ["0"]:
            return int(size[0]) if isinstance(size[0], str) and size[0].isdecimal() else 0
        if _field(type, "tag")[:1] == ["DW_TAG_array_type"]:
            break
        type = _field(type, "baseType")
    return 0


def describe_part(shape: Shape, start: int, end: int) -> list[Shape] | None:
    """See `Describes`. LLVM demands that a fragment is inside its variable and not all of it."""
    plain = re.fullmatch(_FRAGMENT, "".join(str(shape.properties["locationExpr"]).split()))
    if plain is None:
        return None
    first, bits = int(plain[1] or 0), int(plain[2] or _variable_bits(shape.properties["varInfo"]))
    start, end = 8 * start, 8 * end
    if not bits:
        return None
    if end <= 0 or start >= bits:
        return []
    if start < 0 or end > bits:
        return None
    if end - start == bits:
        return [shape]
    fragment = f"#llvm.di_expression<[DW_OP_LLVM_fragment({first + start}, {end - start})]>"
    return [shape.evolve({"locationExpr": OpaqueAttr.get(fragment)})]


def describe_value(builder: Builder, declaration: Operation, value: Value) -> Operation:
    op = builder.create("llvm.intr.dbg.value", [value], [], declaration.shape.properties)
    # A debug intrinsic must be located in the scope of its variable.
    op.inherit_location(declaration)
    return op
