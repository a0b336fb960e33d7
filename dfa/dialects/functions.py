"""The syntax that functions and calls have in every dialect.

Attributes on arguments and results live in the properties `arg_attrs` and `res_attrs`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dfa.dialects.builtin import VISIBILITY
from dfa.dialects.properties import array_of_class
from dfa.errors import require
from dfa.interfaces.calls import plain_signature
from dfa.ir import ArrayAttr, DictAttr, FunctionType, Property, Shape, StringAttr, Type, TypeAttr
from dfa.text import SYMBOL_NAME, Argument, Draft, Inexpressible, Reader, Syntax, Writer

DICTIONARIES = array_of_class(DictAttr, "dictionaries")
SIGNATURE_ATTRIBUTES = {"arg_attrs?": DICTIONARIES, "res_attrs?": DICTIONARIES}
"""For the `properties` of a function or a call."""
FUNCTION_TYPE = Property(
    "a function type",
    lambda type: isinstance(type, TypeAttr) and isinstance(type.value, FunctionType),
)
FUNCTION_PROPERTIES = {
    "sym_name": SYMBOL_NAME,
    "function_type": FUNCTION_TYPE,
    "sym_visibility?": VISIBILITY,
    **SIGNATURE_ATTRIBUTES,
}
"""The `properties` of an op that is like `func.func`."""

_EMPTY = DictAttr.get({})
_Entry = tuple[Type, DictAttr]


class Signature:
    """A function's signature as it was read. `arguments` is empty unless the inputs have names."""

    def __init__(self) -> None:
        self.arguments: list[Argument] = []
        self.inputs: list[Type] = []
        self.results: list[Type] = []
        self.variadic = False


def _read_entry(reader: Reader) -> _Entry:
    type = reader.type()
    return type, DictAttr.get(reader.dictionary()) if reader.char == "{" else _EMPTY


def _record(draft: Draft, name: str, entries: Sequence[_Entry]) -> list[Type]:
    dictionaries = [each for _, each in entries]
    if dictionaries.count(_EMPTY) < len(entries):
        draft.attributes[name] = ArrayAttr.get(dictionaries)
    return [type for type, _ in entries]


def _read_results(reader: Reader, draft: Draft) -> list[Type]:
    if reader.char != "(":
        return [reader.type()]
    return _record(draft, "res_attrs", reader.enclosed("()", lambda: _read_entry(reader)))


def read_signature(reader: Reader, draft: Draft, variadic: bool = False) -> Signature:
    """`(%a: i32 {...} loc(...), ...) -> (i32 {...})`. The attributes go into the draft."""
    signature = Signature()
    entries: list[_Entry] = []

    def read_input() -> None:
        if signature.variadic:
            raise reader.error("nothing can follow '...'")
        if variadic and reader.take("..."):
            signature.variadic = True
            return
        if entries and (reader.char == "%") != bool(signature.arguments):
            raise reader.error("either all arguments have names, or none has")
        name = reader.new_name() if reader.char == "%" else None
        if name is not None:
            reader.expect(":")
        entries.append(_read_entry(reader))
        location = reader.location()
        if name is not None:
            signature.arguments.append(Argument(name, entries[-1][0], location))

    reader.enclosed("()", read_input)
    signature.inputs = _record(draft, "arg_attrs", entries)
    if reader.take("->"):
        signature.results = _read_results(reader, draft)
    return signature


def read_body(reader: Reader, draft: Draft, signature: Signature) -> None:
    """The function's one region, if it is there."""
    if reader.char == "{" and not reader.sees("{-#"):
        start, arguments = reader.position, signature.arguments
        sealed = draft.definition.built_in  # A user's syntax may go on to look into the body.
        body = reader.sealed_region(draft, arguments) if sealed else reader.region(arguments)
        if not body.blocks:
            raise reader.error("a function's body cannot be empty", start)
        draft.regions[draft.definition.regions[0].name] = [body]


def _take_dictionaries(out: Writer, name: str, count: int) -> list[str]:
    """The text after each type. An array that this cannot stand for is left to `attr_dict`."""
    array = out.shape.attr(name)
    items = array.items if isinstance(array, ArrayAttr) else ()
    if len(items) != count or items.count(_EMPTY) == count:
        return [""] * count
    out.take(name)
    return ["" if each is _EMPTY else " " + out.speller.in_full(each) for each in items]


def _write_inputs(out: Writer, types: Sequence[Type], named: bool) -> None:
    for at, dictionary in enumerate(_take_dictionaries(out, "arg_attrs", len(types))):
        out.text(", " if at else "")
        if named:
            out.argument(0, at)
            out.text(": ")
        out.parts([types[at], dictionary])
        if named:
            out.argument_location(0, at)


def _write_results(out: Writer, types: Sequence[Type]) -> None:
    dictionaries = _take_dictionaries(out, "res_attrs", len(types))
    bare = len(types) == 1 and not dictionaries[0] and not isinstance(types[0], FunctionType)
    out.text(" -> " if bare else " -> (")
    for at, type in enumerate(types):
        out.parts([", " if at else "", type, dictionaries[at]])
    out.text("" if bare else ")")


def write_signature(
    out: Writer,
    inputs: Sequence[Type],
    results: Sequence[Type],
    variadic: bool = False,
    extra: bool = False,
) -> None:
    """What `read_signature` reads. The inputs have names if the function has a body.

    With `extra`, the body may have further arguments, which the caller writes.
    """
    entry = out.entry_types()
    if entry is not None and (entry[: len(inputs)] if extra else entry) != list(inputs):
        raise Inexpressible
    out.text("(")
    _write_inputs(out, inputs, entry is not None)
    out.text(")" if not variadic else ", ...)" if inputs else "...)")
    if results:
        _write_results(out, results)


def write_body(out: Writer) -> None:
    if out.entry_types() is not None:
        out.text(" ")
        out.region(0, arguments=False)


def function_syntax(
    visibility: bool = True,
    read_clauses: Callable[[Reader, Draft, Signature], object] | None = None,
    write_clauses: Callable[[Writer], object] | None = None,
) -> Syntax:
    """`private @name(%a: i32) -> i32 attributes {...} {...}`, as the `format` of a function op.

    Without `visibility`, that is an attribute like any other. A dialect's own clauses come after
    the signature, and `read_clauses` may add entry arguments to `signature.arguments`.
    """

    def read(reader: Reader, draft: Draft) -> None:
        stated = VISIBILITY.read(reader) if visibility else None
        if stated is not None:
            draft.attributes["sym_visibility"] = stated
        reader.symbol_property(draft, "sym_name")
        signature = read_signature(reader, draft)
        type = FunctionType.get(signature.inputs, signature.results)
        draft.attributes["function_type"] = TypeAttr.get(type)
        if read_clauses is not None:
            read_clauses(reader, draft, signature)
        reader.attr_dict(draft, keyword=True)
        late = visibility and draft.attributes.get("sym_visibility") is not stated
        require(not late, "takes its visibility before its name")
        read_body(reader, draft, signature)

    def write(out: Writer) -> None:
        stated = out.take("sym_visibility") if visibility else None
        name, held = out.take("sym_name"), out.take("function_type")
        type = held.value if isinstance(held, TypeAttr) else None
        plain = stated is None or VISIBILITY.accepts(stated)
        if not (plain and isinstance(name, StringAttr) and isinstance(type, FunctionType)):
            raise Inexpressible
        out.text(" " if stated is None else f" {VISIBILITY.words[stated]} ")
        out.symbol_property("sym_name")
        write_signature(out, type.inputs, type.results, extra=write_clauses is not None)
        if write_clauses is not None:
            write_clauses(out)
        out.attr_dict(keyword=True)
        write_body(out)

    return Syntax(read, write)


def verify_signature(shape: Shape) -> None:
    """The `verify` of an op whose `function_type` is a builtin function type."""
    type = plain_signature(shape)
    check_signature_attributes(shape, len(type.inputs), len(type.results))


def read_call_signature(reader: Reader, draft: Draft) -> tuple[list[Type], list[Type]]:
    """`(i32 {...}) -> (i32 {...})`: the inputs and the results. Attributes go into the draft."""
    if reader.char != "(":
        return reader.signature()
    inputs = _record(draft, "arg_attrs", reader.enclosed("()", lambda: _read_entry(reader)))
    reader.expect("->")
    return inputs, _read_results(reader, draft)


def write_call_signature(out: Writer, inputs: Sequence[Type], results: Sequence[Type]) -> None:
    out.text("(")
    _write_inputs(out, inputs, False)
    out.text(")")
    _write_results(out, results)


def check_signature_attributes(shape: Shape, inputs: int, results: int) -> None:
    """A function's rule: one dictionary for each input and result, with names of dialects."""
    for name, count in (("arg_attrs", inputs), ("res_attrs", results)):
        array = shape.attr(name)
        if isinstance(array, ArrayAttr):
            require(len(array.items) == count, f"needs {count} dictionaries in '{name}'")
            for each in array.items:
                for key in each.entries if isinstance(each, DictAttr) else ():
                    require("." in key, f"needs a dialect's prefix on '{key}' in '{name}'")
