"""Globals, aliases and comdats, their addresses, and what a module tells the linker."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dfa.dialects.llvm.constants import string_type
from dfa.dialects.llvm.properties import (
    ANY_ATTRIBUTE,
    INT32,
    INT64,
    LINKAGE,
    UNNAMED_ADDRESS,
    VISIBILITY,
    has,
    linkage,
    number,
    optional,
)
from dfa.dialects.llvm.types import (
    LABEL,
    METADATA,
    POINTER,
    TOKEN,
    VOID,
    ArrayType,
    PointerType,
    is_compatible,
    is_pointer,
    llvm,
)
from dfa.dialects.properties import ARRAY, array_of_class
from dfa.errors import require
from dfa.interfaces import (
    AddressOf,
    Computes,
    Global,
    Interposes,
    PerThread,
    Pure,
    UsesSymbol,
    When,
)
from dfa.interfaces.linkage import LOCAL
from dfa.interfaces.memory import dense_contents
from dfa.ir import (
    I8,
    I32,
    ISOLATED,
    NO_TERMINATOR,
    SINGLE_BLOCK,
    SYMBOL_TABLE,
    ArrayAttr,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    Operation,
    Shape,
    StringAttr,
    SymbolRefAttr,
    Type,
    TypeAttr,
)
from dfa.ir.terms import encode
from dfa.text import (
    FLAT_SYMBOL_REF,
    STRING,
    SYMBOL_NAME,
    SYMBOL_REF,
    TYPE,
    Draft,
    Format,
    Inexpressible,
    Integer,
    Keywords,
    Reader,
    Syntax,
    Writer,
)

COMDAT = optional("comdat", SYMBOL_REF)
IN_COMDAT = UsesSymbol(
    "comdat",
    lambda _, symbol: require(symbol.name == "llvm.comdat_selector", "needs a comdat selector"),
)

_LINKED = {
    "sym_name": SYMBOL_NAME,
    "linkage": LINKAGE,
    "visibility_": VISIBILITY,
    "unnamed_addr?": UNNAMED_ADDRESS,
    **optional("dso_local"),
}
_PREFIX = "$linkage ($visibility_^)? (`thread_local` $thread_local_^)? ($unnamed_addr^)?"
_THREAD_LOCAL = When(has("thread_local_"), PerThread())
_FIRST_SPACE = IntegerAttr.get(0, I32)


def _read_defaults(_: Reader, draft: Draft) -> None:
    """MLIR gives these to every symbol that it reads in the custom form."""
    draft.attributes.setdefault("unnamed_addr", UNNAMED_ADDRESS.choices["named"])
    if "addr_space" in draft.definition.properties:
        draft.attributes.setdefault("addr_space", _FIRST_SPACE)


def _demand_defaults(out: Writer) -> None:
    if out.shape.attr("unnamed_addr") is None:
        raise Inexpressible


_DEFAULTS = Syntax(_read_defaults, _demand_defaults)


def _read_value(reader: Reader, draft: Draft) -> None:
    reader.expect("(")
    if reader.char != ")":
        draft.attributes["value"] = reader.attribute()
    reader.expect(")")


def _write_value(out: Writer) -> None:
    out.parts(["(", out.take("value") or "", ")"])


def _read_type(reader: Reader, draft: Draft) -> None:
    """A string implies the type."""
    value = draft.attributes.get("value")
    if isinstance(value, StringAttr) and reader.char != ":":
        draft.attributes["global_type"] = TypeAttr.get(string_type(value))
        return
    reader.expect(":")
    draft.attributes["global_type"] = TypeAttr.get(reader.type())
    if reader.char == "{" and not reader.sees("{-#"):
        draft.regions["initializer"] = [reader.region()]


def _write_type(out: Writer) -> None:
    type = out.take("global_type")
    if type is not None and not isinstance(out.shape.attr("value"), StringAttr):
        out.parts([" : ", type])
        if out.op.regions[0].blocks:
            out.text(" ")
            out.region(0)


def _verify_global(shape: Shape) -> None:
    type, value = shape.expect("global_type", TypeAttr).value, shape.attr("value")
    held = is_compatible(type) and type not in (VOID, TOKEN, LABEL, METADATA)
    require(held, "needs a type that a global can have")
    if isinstance(value, StringAttr):
        require(type is string_type(value), "needs an array of i8 that is as long as its string")
    require(linkage(shape) != "appending" or isinstance(type, ArrayType), "can only append arrays")
    alignment = shape.attr("alignment")
    require(
        not alignment or number(shape, "alignment").bit_count() == 1, "needs an alignment of 2^n"
    )


def _require_top_level(op: Operation) -> None:
    """An op that dfa does not know may be a module of some kind."""
    around = op.parent_op
    if around is not None and around.shape.definition.known:
        require(around.shape.traits & SYMBOL_TABLE, "must be directly in a module")


def _initial_type(op: Operation) -> Type:
    """The type that the region of a global or an alias returns."""
    blocks = op.regions[0].blocks
    last = blocks[0].last if blocks else None
    returns = last is not None and last.name == "llvm.return" and len(last.operands) == 1
    require(returns and not blocks[0].arguments, "needs a region that only returns one value")
    assert last is not None
    return last.operands[0].type


def _contents(shape: Shape) -> tuple[Type, int, Sequence[int]] | None:
    """Under the one-definition rule, whatever replaces a global holds the same."""
    value, type = shape.attr("value"), shape.expect("global_type", TypeAttr).value
    fixed = shape.attr("constant") and not shape.attr("externally_initialized")
    if not fixed or linkage(shape) not in (*LOCAL, "linkonce_odr", "weak_odr"):
        return None
    if isinstance(value, IntegerAttr | FloatAttr):
        return (type, 1, [value.bits]) if value.type is type and value.bits is not None else None
    found = dense_contents(value)
    if isinstance(value, StringAttr) and value.value:
        text = encode(value.value)
        found = I8, len(text), text
    count = 1
    while isinstance(type, ArrayType):
        count, type = count * type.count, type.member(0)
    return found if found is not None and found[:2] == (type, count) else None


def _object_type(shape: Shape) -> Type | None:
    """A linker may merge several definitions into a larger object."""
    merged = linkage(shape) in ("common", "appending", "weak", "linkonce", "extern_weak")
    return None if merged else shape.expect("global_type", TypeAttr).value


def _verify_initializer(op: Operation) -> None:
    _require_top_level(op)
    if op.regions[0].blocks:
        require(op.attr("value") is None, "cannot have both a value and a region")
        type = op.shape.expect("global_type", TypeAttr).value
        require(_initial_type(op) is type, "needs its region to return a value of its own type")


llvm.op(
    "mlir.global",
    Global(_contents, _object_type),
    _THREAD_LOCAL,
    IN_COMDAT,
    regions="initializer",
    properties={
        "global_type": TYPE,
        "value?": ANY_ATTRIBUTE,
        "alignment?": INT64,
        "addr_space?": INT32,
        "section?": STRING,
        **optional("constant thread_local_ externally_initialized"),
        **optional("dbg_exprs target_specific_attrs", ARRAY),
        **_LINKED,
        **COMDAT,
    },
    traits=ISOLATED | SINGLE_BLOCK,
    format=Format(
        f"{_PREFIX} (`constant` $constant^)? $sym_name custom<Value>"
        " (`comdat` `(` $comdat^ `)`)? attr-dict custom<Defaults> custom<Type>",
        Value=Syntax(_read_value, _write_value),
        Defaults=_DEFAULTS,
        Type=Syntax(_read_type, _write_type),
    ),
    verify=_verify_global,
    verify_op=_verify_initializer,
)


def _verify_alias(op: Operation) -> None:
    _require_top_level(op)
    require(is_pointer(_initial_type(op)), "needs its region to return a pointer")


def _require_definition(shape: Shape) -> None:
    word = linkage(shape)
    require(word not in ("appending", "common", "extern_weak"), f"cannot have {word} linkage")


llvm.op(
    "mlir.alias",
    _THREAD_LOCAL,
    regions="initializer",
    properties={"alias_type": TYPE, **optional("thread_local_"), **_LINKED},
    traits=ISOLATED | SINGLE_BLOCK,
    format=Format(
        f"{_PREFIX} $sym_name attr-dict custom<Defaults> `:` $alias_type $initializer",
        Defaults=_DEFAULTS,
    ),
    verify=_require_definition,
    verify_op=_verify_alias,
)


def _check_resolver(_: Shape, symbol: Shape) -> None:
    require(symbol.name in ("llvm.func", "llvm.mlir.alias"), "needs a function as its resolver")


llvm.op(
    "mlir.ifunc",
    UsesSymbol("resolver", _check_resolver),
    properties={
        "i_func_type": TYPE,
        "resolver": FLAT_SYMBOL_REF,
        "resolver_type": TYPE,
        "address_space": Integer(I32, default=0),
        **_LINKED,
    },
    format=Format(
        "$linkage ($visibility_^)? ($unnamed_addr^)? $sym_name"
        " `:` $i_func_type `,` $resolver_type $resolver attr-dict custom<Defaults>",
        Defaults=_DEFAULTS,
    ),
    verify=_require_definition,
)


def _check_addressed(shape: Shape, symbol: Shape) -> None:
    kinds = ("llvm.func", "llvm.mlir.global", "llvm.mlir.alias", "llvm.mlir.ifunc")
    require(symbol.name in kinds, "needs an llvm global, function, alias or ifunc")
    if symbol.name == "llvm.mlir.global":
        fits = shape.result_types[0] is PointerType.get(number(symbol, "addr_space"))
        require(fits, "needs a pointer into the address space of the global")


llvm.op(
    "mlir.addressof",
    Computes(AddressOf),
    UsesSymbol("global_name", _check_addressed),
    results={"res": POINTER},
    properties={"global_name": FLAT_SYMBOL_REF},
    format="$global_name attr-dict `:` type($res)",
)
llvm.op(
    "dso_local_equivalent",
    Pure,
    UsesSymbol("function_name", _check_addressed),
    results={"res": POINTER},
    properties={"function_name": FLAT_SYMBOL_REF},
    format="$function_name attr-dict `:` type($res)",
)


def _verify_comdat(op: Operation) -> None:
    for inner in op.walk()[1:]:
        require(inner.name == "llvm.comdat_selector", "can only hold comdat selectors")


llvm.op(
    "comdat",
    regions="body",
    properties={"sym_name": SYMBOL_NAME},
    traits=SYMBOL_TABLE | NO_TERMINATOR | SINGLE_BLOCK,
    format="$sym_name $body attr-dict",
    verify_op=_verify_comdat,
)
llvm.op(
    "comdat_selector",
    properties={
        "sym_name": SYMBOL_NAME,
        "comdat": Keywords.numbered("any exactmatch largest nodeduplicate samesize"),
    },
    format="$sym_name $comdat attr-dict",
)


def _verify_structors(shape: Shape) -> None:
    lengths = {len(shape.expect(name, ArrayAttr).items) for name in shape.definition.required}
    require(len(lengths) == 1, "needs a priority and data for each function")


for _name in ("ctors", "dtors"):
    llvm.op(
        "mlir.global_" + _name,
        properties={
            _name: array_of_class(SymbolRefAttr, "symbols"),
            "priorities": array_of_class(IntegerAttr, "integers"),
            "data": ARRAY,
        },
        format=f"`{_name}` `=` ${_name} `,` `priorities` `=` $priorities `,` `data` `=` $data"
        " attr-dict",
        verify=_verify_structors,
    )
llvm.op(
    "linker_options",
    properties={"options": array_of_class(StringAttr, "strings")},
    format="$options attr-dict",
    verify_op=_require_top_level,
)


def _allows_interposition(shape: Shape) -> bool:
    listed = shape.attr("flags")
    flags = listed.items if isinstance(listed, ArrayAttr) else ()
    return any(re.search(r'"SemanticInterposition"\s*,(?!\s*0\b)', str(flag)) for flag in flags)


llvm.op(
    "module_flags",
    When(_allows_interposition, Interposes()),
    properties={"flags": array_of_class(OpaqueAttr, "module flags")},
    format="$flags attr-dict",
    verify_op=_require_top_level,
)
