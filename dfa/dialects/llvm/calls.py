"""Calls of functions, of intrinsics by name, and of inline assembly."""

from __future__ import annotations

from collections.abc import Mapping

from dfa.dialects.branches import check_weights, destination
from dfa.dialects.functions import SIGNATURE_ATTRIBUTES, read_call_signature, write_call_signature
from dfa.dialects.llvm.control import JUMP, WEIGHTS
from dfa.dialects.llvm.properties import (
    ALIASING,
    ANY_ATTRIBUTE,
    CONVENTION,
    FAST_MATH,
    FUNC_TYPE,
    Stripped,
    optional,
)
from dfa.dialects.llvm.types import VALUE, VOID, FuncType, is_pointer, llvm
from dfa.dialects.properties import ARRAY, array_of_class
from dfa.errors import require
from dfa.interfaces import Asserts, Branch, Call, Effects, Goes, Suspends, UsesSymbol, When
from dfa.interfaces.linkage import has_tied_argument, passes_through
from dfa.ir import (
    I1,
    TERMINATOR,
    ArrayAttr,
    Attribute,
    OpDefinition,
    Operation,
    Shape,
    StringAttr,
    TypeAttr,
)
from dfa.ir.shape import segment_sizes
from dfa.text import (
    FLAT_SYMBOL_REF,
    STRING,
    Draft,
    Format,
    Inexpressible,
    Keywords,
    Reader,
    Syntax,
    Writer,
)

_BUNDLED = "op_bundle_operands"
_BUNDLE_OPERANDS = {f"{_BUNDLED}*op_bundle_sizes": VALUE}
_BUNDLE_TAGS = optional("op_bundle_tags", array_of_class(StringAttr, "strings"))
_TAIL = Keywords.opaque("llvm.tailcallkind", "none notail musttail tail", default="none")


def _read_bundles(reader: Reader, draft: Draft) -> None:
    if reader.char != "[":
        return
    names = draft.operands[_BUNDLED] = []
    types = draft.types[_BUNDLED] = []
    lengths = draft.lengths[_BUNDLED] = []

    def bundle() -> StringAttr:
        tag = StringAttr.get(reader.string())
        reader.expect("(")
        operands = reader.operands()
        names.extend(operands)
        lengths.append(len(operands))
        if operands:
            reader.expect(":")
            types.extend(reader.types())
        if len(types) != len(names):
            raise reader.error("expected one type for each operand of the bundle")
        reader.expect(")")
        return tag

    tags = reader.enclosed("[]", bundle)
    if tags:
        draft.attributes["op_bundle_tags"] = ArrayAttr.get(tags)


def _write_bundles(out: Writer) -> None:
    shape, segments = out.shape, out.shape.segments_of(_BUNDLED)
    tags = out.take("op_bundle_tags")
    if not segments or not isinstance(tags, ArrayAttr):
        return
    for at, segment in enumerate(segments):
        operands = shape.segments[segment]
        out.parts([", " if at else " [", tags.items[at], "("])
        if operands:
            out.operands(operands)
            out.text(" : ")
            out.types(shape.operand_types[operands.start : operands.stop])
        out.text(")")
    out.text("]")


def _verify_bundles(shape: Shape) -> None:
    tags = shape.attr("op_bundle_tags")
    count = len(tags.items) if isinstance(tags, ArrayAttr) else 0
    require(count == len(shape.segments_of(_BUNDLED)), "needs one tag for each operand bundle")


def _read_callee(reader: Reader, draft: Draft) -> None:
    pointer = [reader.operand()] if reader.char == "%" else []
    if not pointer:
        reader.symbol_property(draft, "callee")
    reader.expect("(")
    draft.operands["callee_operands"] = pointer + reader.operands()
    reader.expect(")")


def _write_callee(out: Writer) -> None:
    callee, operands = out.take("callee"), out.shape.positions("callee_operands")
    out.text(" ")
    if callee is None:
        out.operand(0)
    else:
        out.symbol_property("callee")
    out.text("(")
    out.operands(operands[1:] if callee is None else operands)
    out.text(")")


def _is_indirect(definition: OpDefinition, given: Mapping[str, Attribute]) -> bool:
    return "callee" in definition.properties and "callee" not in given


def _read_types(reader: Reader, draft: Draft) -> None:
    definition = draft.definition
    pointer = []
    if _is_indirect(definition, draft.attributes):
        pointer.append(reader.type())
        reader.expect(",")
    inputs, results = read_call_signature(reader, draft)
    require(len(results) < 2 and VOID not in results, "has at most one result, which is not void")
    draft.types[definition.operands[0].name] = pointer + inputs
    draft.types[definition.results[0].name] = results


def _write_types(out: Writer) -> None:
    shape = out.shape
    if VOID in shape.result_types:
        raise Inexpressible
    inputs = shape.operand_types[: len(shape.segments[0])]
    out.text(" ")
    if _is_indirect(shape.definition, shape.properties):
        out.parts([inputs[0], ", "])
        inputs = inputs[1:]
    write_call_signature(out, inputs, shape.result_types)


def _format(text: str) -> Format:
    return Format(
        text,
        Callee=Syntax(_read_callee, _write_callee),
        Bundles=Syntax(_read_bundles, _write_bundles),
        Types=Syntax(_read_types, _write_types),
    )


def _verify_call(shape: Shape) -> None:
    _verify_bundles(shape)
    check_weights(shape)
    inputs = shape.operand_types[: len(shape.segments[0])]
    if shape.attr("callee") is None:
        require(inputs and is_pointer(inputs[0]), "needs a callee, or a pointer to one")
        inputs = inputs[1:]
    stated = shape.attr("var_callee_type")
    if isinstance(stated, TypeAttr) and isinstance(type := stated.value, FuncType):
        require(type.variadic, "needs a variadic function type after 'vararg'")
        fits = inputs[: len(type.inputs)] == type.inputs and shape.result_types == type.results
        require(fits, "needs arguments and a result that fit the type after 'vararg'")


def _check_callee(call: Shape, callee: Shape) -> None:
    callable = callee.name in ("llvm.func", "llvm.mlir.ifunc", "llvm.mlir.alias")
    require(callable, "can only call an llvm function, ifunc or alias")
    stated = callee.attr("function_type")
    if isinstance(stated, TypeAttr) and isinstance(type := stated.value, FuncType):
        if type.variadic:
            require(call.attr("var_callee_type"), "needs 'vararg' to call a variadic function")
        else:
            fits = len(call.segments[0]) == len(type.inputs)
            require(fits, f"needs to pass {len(type.inputs)} arguments")


def _is_rigid(shape: Shape) -> bool:
    return shape.attr("TailCallKind") is _TAIL.choices["musttail"]


def _is_fixed(shape: Shape) -> bool:
    """A bundle may speak of the result or of the arguments, as `clang.arc.attachedcall` does."""
    variadic = shape.attr("var_callee_type") is not None
    return variadic or bool(shape.segments_of(_BUNDLED)) or has_tied_argument(shape)


def _is_mergeable(call: Shape, callee: Shape | None) -> bool:
    """An intrinsic may need constant arguments, and a `swifterror` one must be a slot."""
    if _is_fixed(call) or call.attributes or "swifterror" in str(call.attr("arg_attrs")):
        return False
    if callee is not None and (callee.name != "llvm.func" or _is_intrinsic(call)):
        return False
    shapes = [call] if callee is None else [call, callee]
    return not any(each.attr("convergent") or passes_through(each, _UNIQUE) for each in shapes)


def _is_intrinsic(call: Shape) -> bool:
    return str(call.attr("callee")).lstrip('@"').startswith("llvm.")


def _without_unwinding(invoke: Shape, callee: Shape) -> Shape | None:
    if callee.attr("no_unwind") is None or invoke.segments_of(_BUNDLED) or invoke.attributes:
        return None
    types = invoke.operand_types[: len(invoke.segments[0])]
    kept = {name: value for name, value in invoke.properties.items() if name != "branch_weights"}
    sizes = segment_sizes(_PLAIN_CALL, [[len(types)], []])
    return Shape.get(_PLAIN_CALL, types, invoke.result_types, {**kept, **sizes})


_UNIQUE = ("convergent", "nomerge", "returns_twice")
"""Attributes of a function for which it matters from where it is called."""
_SUSPENDS = When(lambda shape: "llvm.coro." in str(shape.attr("callee")), Suspends())
_CALL = {
    "callee?": FLAT_SYMBOL_REF,
    "var_callee_type?": FUNC_TYPE,
    "CConv": CONVENTION,
    **_BUNDLE_TAGS,
    **SIGNATURE_ATTRIBUTES,
}
_ENDING = "(`vararg` `(` $var_callee_type^ `)`)? custom<Bundles> attr-dict `:` custom<Types>"
_PLAIN_CALL = llvm.op(
    "call",
    Call(
        "callee_operands",
        rigid=_is_rigid,
        fixed=_is_fixed,
        pointer="callee_operands",
        mergeable=_is_mergeable,
    ),
    _SUSPENDS,
    UsesSymbol("callee", _check_callee),
    operands={"callee_operands*": VALUE, **_BUNDLE_OPERANDS},
    results={"result?": VALUE},
    properties={
        "TailCallKind": _TAIL,
        "memory_effects?": ANY_ATTRIBUTE,
        **optional("convergent no_unwind will_return no_inline always_inline inline_hint"),
        **_CALL,
        **FAST_MATH,
        **ALIASING,
    },
    format=_format(f"($CConv^)? ($TailCallKind^)? custom<Callee> {_ENDING}"),
    verify=_verify_call,
)


def _verify_unwinding(op: Operation) -> None:
    first = op.successors[1].first
    landed = first is not None and first.name == "llvm.landingpad"
    require(landed, "needs to unwind to a block that starts with 'llvm.landingpad'")


llvm.op(
    "invoke",
    Call(
        "callee_operands",
        fixed=_is_fixed,
        pointer="callee_operands",
        without_unwinding=_without_unwinding,
    ),
    _SUSPENDS,
    Branch(Goes("normalDestOperands"), Goes("unwindDestOperands"), jump=JUMP, pinned=True),
    UsesSymbol("callee"),
    operands={
        "callee_operands*": VALUE,
        "normalDestOperands*": VALUE,
        "unwindDestOperands*": VALUE,
        **_BUNDLE_OPERANDS,
    },
    results={"result?": VALUE},
    successors="normalDest unwindDest",
    properties={**_CALL, **WEIGHTS},
    traits=TERMINATOR,
    format=_format(
        f"($CConv^)? custom<Callee> `to` {destination('normalDest', 'normalDestOperands')}"
        f" `unwind` {destination('unwindDest', 'unwindDestOperands')} {_ENDING}"
    ),
    verify=_verify_call,
    verify_op=_verify_unwinding,
)


def _verify_intrinsic(shape: Shape) -> None:
    name = shape.expect("intrin", StringAttr).value
    require(name.startswith("llvm."), "needs a name that starts with 'llvm.'")
    _verify_bundles(shape)


llvm.op(
    "call_intrinsic",
    operands={"args*": VALUE, **_BUNDLE_OPERANDS},
    results={"results?": VALUE},
    properties={"intrin": STRING, **FAST_MATH, **_BUNDLE_TAGS, **SIGNATURE_ATTRIBUTES},
    format=_format("$intrin `(` $args `)` custom<Bundles> attr-dict `:` custom<Types>"),
    verify=_verify_intrinsic,
)
llvm.op(
    "intr.assume",
    Effects(observable=True, traps=True),
    When(lambda shape: not shape.segments_of(_BUNDLED), Asserts("cond")),
    operands={"cond": I1, **_BUNDLE_OPERANDS},
    properties=_BUNDLE_TAGS,
    format=_format("$cond custom<Bundles> `:` type($cond) attr-dict"),
    verify=_verify_bundles,
)
llvm.op(
    "inline_asm",
    operands={"operands*": VALUE},
    results={"res?": VALUE},
    properties={
        "asm_string": STRING,
        "constraints": STRING,
        "tail_call_kind": Stripped("tailcallkind", _TAIL.default),
        "asm_dialect?": Keywords.numbered("att intel"),
        "operand_attrs?": ARRAY,
        **optional("has_side_effects is_align_stack"),
    },
    format="(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?"
    " (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)?"
    " (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints $operands"
    " `:` functional-type(operands, results)",
)
