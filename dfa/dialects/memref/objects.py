"""The memref ops that make, name and free objects."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.dialects.bodies import (
    check_entry,
    check_exit,
    inside,
    read_arrow,
    write_arrow,
    write_body,
)
from dfa.dialects.memref.layouts import RANKED, as_memref, has_identity_layout
from dfa.dialects.properties import ALIGNMENT
from dfa.dialects.shaped import MEMREF, STATIC_MEMREF, check_dynamic_sizes, sizes_of
from dfa.dialects.spaces import is_shared
from dfa.errors import require
from dfa.interfaces import (
    OP,
    AddressOf,
    Allocates,
    Computes,
    Effects,
    Global,
    HasSizes,
    Reallocates,
    RegionBranch,
    Route,
    SlotOps,
    UsesSymbol,
    Yields,
    build_constant,
)
from dfa.interfaces.memory import dense_contents
from dfa.ir import (
    DYNAMIC,
    INDEX,
    SINGLE_BLOCK,
    TERMINATOR,
    UNIT,
    AffineMap,
    Builder,
    DenseAttr,
    Dialect,
    MemRefType,
    OpaqueAttr,
    Operation,
    Property,
    Shape,
    ShapedType,
    StridedLayoutAttr,
    TensorType,
    Type,
    TypeAttr,
    Value,
    type_of,
)
from dfa.text import (
    FLAG,
    FLAT_SYMBOL_REF,
    STRING,
    SYMBOL_NAME,
    TYPE,
    Draft,
    Format,
    Inexpressible,
    Reader,
    Syntax,
    Writer,
)

memref = Dialect.get("memref")


def _layout_symbols(type: MemRefType) -> int | None:
    layout = type.layout
    if isinstance(layout, StridedLayoutAttr):
        return (*layout.strides, layout.offset).count(DYNAMIC)
    if isinstance(layout, AffineMap):
        return layout.symbols
    return 0 if layout is None else None


def verify_allocation(shape: Shape) -> None:
    type = as_memref(shape.result_types[0])
    check_dynamic_sizes(type, len(shape.positions("dynamicSizes")))
    symbols = len(shape.positions("symbolOperands"))
    require(_layout_symbols(type) in (None, symbols), "needs an operand for each layout symbol")


def _element(shape: Shape) -> Type:
    return as_memref(shape.result_types[0]).element


def _count(op: Operation) -> int | None:
    type = as_memref(op.result.type)
    return type.count if type.layout is None else None


def _is_shared(op: Operation) -> bool:
    return is_shared(op, as_memref(op.result.type).space)


def _allocate_slot(builder: Builder, like: Operation, type: Type) -> Value:
    slot = MemRefType.get((), type, None, as_memref(like.result.type).space)
    return builder.create("memref.alloca", {}, [slot]).result


def _first_element(builder: Builder, address: Value) -> list[Value]:
    rank = len(sizes_of(address.type))
    zero = build_constant(builder, memref, 0, INDEX) if rank else None
    return [address] if zero is None else [address, *[zero] * rank]


def _load_slot(builder: Builder, address: Value, type: Type) -> Value:
    return builder.create("memref.load", _first_element(builder, address), [type]).result


def _store_slot(builder: Builder, value: Value, address: Value) -> None:
    builder.create("memref.store", [value, *_first_element(builder, address)])


def _verify_has_frame(op: Operation) -> None:
    around = op.parent_op
    while around is not None and around.name == "builtin.module":
        around = around.parent_op
    require(around is not None, "must be inside a function or another allocation scope")


def allocation(stack: bool) -> Allocates:
    slots = SlotOps(_allocate_slot, _load_slot, _store_slot) if stack else None
    return Allocates(_element, _count, stack, split=slots, shared=_is_shared)


def _define_allocation(name: str, stack: bool) -> None:
    memref.op(
        name,
        allocation(stack),
        HasSizes.given("dynamicSizes"),
        operands={"dynamicSizes*": INDEX, "symbolOperands*": INDEX},
        results={"memref": RANKED},
        properties={"alignment?": ALIGNMENT},
        format="`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
        result_name=lambda _: name,
        verify=verify_allocation,
        verify_op=_verify_has_frame if stack else None,
    )


_define_allocation("alloc", False)
_define_allocation("alloca", True)

memref.op(
    "dealloc",
    Effects(frees="memref"),
    operands={"memref": MEMREF},
    format="$memref attr-dict `:` type($memref)",
)


def _verify_realloc(shape: Shape) -> None:
    source, result = as_memref(shape.operand_types[0]), as_memref(shape.result_types[0])
    for type in (source, result):
        plain = len(sizes_of(type)) == 1 and has_identity_layout(type)
        require(plain, "needs plain memrefs of rank 1")
    require(source.space is result.space, "cannot change the memory space")
    require(source.element is result.element, "cannot change the element type")
    sized = len(shape.operand_types) == 2
    require(sized == (result.count is None), "needs a size operand just if the size is dynamic")


memref.op(
    "realloc",
    Reallocates("source"),
    HasSizes.given("dynamicResultSize"),
    operands={"source": RANKED, "dynamicResultSize?": INDEX},
    results={"result": RANKED},
    properties={"alignment?": ALIGNMENT},
    format="$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)",
    verify=_verify_realloc,
)

_SCOPE_RETURN = "memref.alloca_scope.return"


def _read_scope(reader: Reader, draft: Draft) -> None:
    draft.types["results"] = read_arrow(reader)
    draft.regions["bodyRegion"] = [reader.region()]
    reader.attr_dict(draft)


def _write_scope(out: Writer) -> None:
    out.text(" ")
    write_arrow(out)
    write_body(out, 0)
    out.attr_dict()


def _verify_scope(op: Operation) -> None:
    check_entry(op, 0, ())
    check_exit(op, 0, _SCOPE_RETURN, op.shape.result_types)


memref.op(
    "alloca_scope",
    RegionBranch(
        Route(OP, "bodyRegion"),
        Route("bodyRegion", OP),
        terminator=_SCOPE_RETURN,
        scopes_allocations=True,
    ),
    results="results*",
    regions="bodyRegion",
    traits=SINGLE_BLOCK,
    format=Syntax(_read_scope, _write_scope),
    implicit_terminator=_SCOPE_RETURN,
    verify_op=_verify_scope,
)

memref.op(
    "alloca_scope.return",
    Yields("results"),
    operands="results*",
    traits=TERMINATOR,
    format="attr-dict ($results^ `:` type($results))?",
    verify_op=inside("memref.alloca_scope"),
)


def _contents_type(type: Type) -> TensorType:
    require(
        STATIC_MEMREF.accepts(type), f"needs its type to be {STATIC_MEMREF.summary}, not {type}"
    )
    return TensorType.get(sizes_of(type), as_memref(type).element)


def _read_initial_value(reader: Reader, draft: Draft) -> None:
    declared = draft.attributes["type"]
    assert isinstance(declared, TypeAttr)
    contents = _contents_type(declared.value)
    if reader.take("="):
        uninitialized = reader.take_keyword("uninitialized")
        draft.attributes["initial_value"] = UNIT if uninitialized else reader.attribute(contents)


def _write_initial_value(out: Writer) -> None:
    initial = out.take("initial_value")
    if initial is UNIT:
        out.text(" = uninitialized")
    elif initial is not None:
        if type_of(initial) is not _contents_type(out.shape.expect("type", TypeAttr).value):
            raise Inexpressible
        *parts, colon, _ = initial.parts
        out.parts([" = ", *parts, str(colon).removesuffix(" : ")])


def _contents(shape: Shape) -> tuple[Type, int, Sequence[int]] | None:
    return dense_contents(shape.attr("initial_value")) if shape.attr("constant") else None


def _verify_global(shape: Shape) -> None:
    contents = _contents_type(shape.expect("type", TypeAttr).value)
    initial = shape.attr("initial_value")
    if initial is not None and initial is not UNIT:
        type = type_of(initial) if isinstance(initial, (DenseAttr, OpaqueAttr)) else None
        given = (type.shape, type.element) if isinstance(type, ShapedType) else None
        fits = given == (contents.shape, contents.element)
        require(fits, f"needs its initial value to be the elements of a {contents}")


memref.op(
    "global",
    Global(_contents),
    properties={
        "sym_name": SYMBOL_NAME,
        "sym_visibility?": STRING,
        "type": TYPE,
        "initial_value?": Property(),
        "constant?": FLAG,
        "alignment?": ALIGNMENT,
    },
    format=Format(
        "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` $type custom<Value> attr-dict",
        Value=Syntax(_read_initial_value, _write_initial_value),
    ),
    verify=_verify_global,
)


def _check_global(user: Shape, symbol: Shape) -> None:
    require(symbol.name == "memref.global", "must name a 'memref.global'")
    fits = symbol.attr("type") is TypeAttr.get(user.result_types[0])
    require(fits, "needs the type of the global that it names")


memref.op(
    "get_global",
    Computes(AddressOf),
    UsesSymbol("name", _check_global),
    results={"result": STATIC_MEMREF},
    properties={"name": FLAT_SYMBOL_REF},
    format="$name `:` type($result) attr-dict",
)
