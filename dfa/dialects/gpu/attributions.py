"""The buffers of a kernel, which it gets as the last entry arguments of its body.

The attribute `workgroup_attributions` counts those that a workgroup shares. The rest are private.
"""

from __future__ import annotations

from functools import partial

from dfa.dialects.gpu.terms import ADDRESS_SPACE
from dfa.errors import VerifyError, require
from dfa.ir import I64, ArrayAttr, DictAttr, IntegerAttr, MemRefType, Operation, Shape, Type
from dfa.text import Argument, Draft, Inexpressible, Reader, Writer

_COUNT = "workgroup_attributions"
_SPACES = ("workgroup", "private")
_EMPTY = DictAttr.get({})


def read_attributions(reader: Reader, draft: Draft) -> list[Argument]:
    """`workgroup(%a : type {...}, ...) private(...)`. Only a function's have attributes."""
    arguments: list[Argument] = []
    for space in _SPACES:
        name = space + "_attrib_attrs"
        annotated = name in draft.definition.properties
        present = reader.take_keyword(space) and reader.char == "("
        read = reader.enclosed("()", partial(_read_one, reader, annotated)) if present else []
        arguments += [argument for argument, _ in read]
        if any(dictionary is not _EMPTY for _, dictionary in read):
            draft.attributes[name] = ArrayAttr.get([dictionary for _, dictionary in read])
        if space == "workgroup":
            draft.attributes[_COUNT] = IntegerAttr.get(len(read))
    return arguments


def _read_one(reader: Reader, annotated: bool) -> tuple[Argument, DictAttr]:
    name = reader.new_name()
    reader.expect(":")
    type = reader.type()
    dictionary = DictAttr.get(reader.dictionary()) if annotated and reader.char == "{" else _EMPTY
    return Argument(name, type, reader.location()), dictionary


def _attributions(shape: Shape, entry: list[Type], start: int) -> dict[str, range]:
    """The places of each space's buffers, where `start` arguments come before them."""
    count = shape.attr(_COUNT)
    end = start + (count.value if isinstance(count, IntegerAttr) else 0)
    require(start <= end <= len(entry), f"needs a body with at least {end} arguments")
    return {"workgroup": range(start, end), "private": range(end, len(entry))}


def write_attributions(out: Writer, start: int) -> None:
    count, entry = out.take(_COUNT), out.entry_types()
    if entry is None or not isinstance(count, IntegerAttr) or count.type is not I64:
        raise Inexpressible
    for space, buffers in _attributions(out.shape, entry, start).items():
        array = out.shape.properties.get(space + "_attrib_attrs")
        items = array.items if isinstance(array, ArrayAttr) else ()
        annotated = len(items) == len(buffers) and items.count(_EMPTY) < len(items)
        if annotated:
            out.take(space + "_attrib_attrs")
        for at, buffer in enumerate(buffers):
            out.text(", " if at else f" {space}(")
            out.argument(0, buffer)
            out.parts([" : ", entry[buffer]])
            if annotated and items[at] is not _EMPTY:
                out.text(" " + out.speller.in_full(items[at]))
            out.argument_location(0, buffer)
        out.text(")" if buffers else "")


def check_attributions(op: Operation, start: int) -> None:
    require(op.regions[0].blocks, "needs a body")
    entry = [each.type for each in op.regions[0].entry.arguments]
    for space, buffers in _attributions(op.shape, entry, start).items():
        for type in entry[buffers.start : buffers.stop]:
            if not isinstance(type, MemRefType):
                raise VerifyError(f"needs a memref as a {space} buffer, not {type}")
            stated = ADDRESS_SPACE.accepts(type.space)
            if stated and type.space is not ADDRESS_SPACE.get(value=space):
                raise VerifyError(f"needs {type} to be in the {space} address space")
