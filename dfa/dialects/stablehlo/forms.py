"""The pieces of custom forms that many StableHLO ops share, and how a pure op is declared."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa.dialects.shaped import PURE_IF_STATIC
from dfa.dialects.stablehlo.meanings import MEANINGS
from dfa.dialects.stablehlo.terms import stablehlo
from dfa.interfaces import PARALLEL, RegionBranch
from dfa.ir import OpDefinition, Property, Shape, Type
from dfa.ir.constraints import TypeRule
from dfa.text import Draft, Format, Reader, Syntax, Writer
from dfa.text.variables import distribute

SIGNATURE = " attr-dict `:` functional-type(operands, results)"


APPLIES_REGIONS = RegionBranch(kind=PARALLEL, sealed=True)
"""XLA compiles such a region on its own, so it must not come to use a value from outside."""


def read_signature(reader: Reader, draft: Draft) -> None:
    inputs, results = reader.signature()
    distribute(reader, draft, draft.definition.operands, inputs)
    distribute(reader, draft, draft.definition.results, results)


def short_types(
    count: int,
    expand: Callable[[list[Type], int], list[Type]],
    shown: Callable[[Shape], list[Type]],
) -> Syntax:
    """A function type, or only the `count` types that `shown(shape)` picks.

    `expand(those, n)` gives the types of all n operands, and then that of the result.
    """

    def read(reader: Reader, draft: Draft) -> None:
        if reader.char == "(":
            read_signature(reader, draft)
            return
        given = [reader.type()]
        while len(given) < count:
            reader.expect(",")
            given.append(reader.type())
        *inputs, result = expand(given, sum(map(len, draft.operands.values())))
        distribute(reader, draft, draft.definition.operands, inputs)
        draft.types[draft.definition.results[0].name] = [result]

    def write(out: Writer) -> None:
        inputs, results = out.shape.operand_types, out.shape.result_types
        given = shown(out.shape)
        out.space()
        if expand(given, len(inputs)) == [*inputs, *results]:
            out.types(given)
        else:
            out.signature(inputs, results)

    return Syntax(read, write)


def result_type(shape: Shape) -> list[Type]:
    return [shape.result_types[0]]


SAME = " attr-dict `:` custom<Same>"
_SAME = short_types(1, lambda given, count: given * (count + 1), result_type)


def pure_op(
    name: str,
    operands: Mapping[str, TypeRule],
    results: Mapping[str, TypeRule],
    format: str | None = None,
    verify: Callable[[Shape], None] | None = None,
    properties: Mapping[str, Property] | None = None,
    **custom: Syntax,
) -> OpDefinition:
    """`format` may end in `SIGNATURE` or in `SAME`, and `custom` has its hand-written parts."""
    return stablehlo.op(
        name,
        *PURE_IF_STATIC,
        *MEANINGS.get(name, ()),
        operands=operands,
        results=results,
        properties=properties or {},
        format=None if format is None else Format(format, Same=_SAME, **custom),
        verify=verify,
    )
