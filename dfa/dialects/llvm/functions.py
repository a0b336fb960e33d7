"""`llvm.func`, and what its linkage and attributes allow passes to assume."""

from __future__ import annotations

from collections.abc import Sequence

from dfa.caches import cached
from dfa.dialects.functions import (
    SIGNATURE_ATTRIBUTES,
    check_signature_attributes,
    read_body,
    read_signature,
    write_body,
    write_signature,
)
from dfa.dialects.llvm.properties import (
    ANY_ATTRIBUTE,
    BOOL,
    CONVENTION,
    FUNC_TYPE,
    INT32,
    INT64,
    LINKAGE,
    UNNAMED_ADDRESS,
    VISIBILITY,
    linkage,
    optional,
)
from dfa.dialects.llvm.symbols import COMDAT, IN_COMDAT
from dfa.dialects.llvm.types import VOID, FuncType, is_compatible, llvm
from dfa.dialects.properties import ARRAY
from dfa.errors import require
from dfa.interfaces import Function
from dfa.interfaces.linkage import LOCAL, is_reached_unnamed, is_rigid
from dfa.ir import (
    ISOLATED,
    FunctionType,
    OpaqueAttr,
    Operation,
    Shape,
    Type,
    TypeAttr,
)
from dfa.text import (
    FLAT_SYMBOL_REF,
    STRING,
    SYMBOL_NAME,
    Draft,
    Format,
    Inexpressible,
    Reader,
    Syntax,
    Writer,
)


def _type(shape: Shape) -> FuncType:
    type = shape.expect("function_type", TypeAttr).value
    assert isinstance(type, FuncType)
    return type


@cached
def _signature(shape: Shape) -> FunctionType:
    type = _type(shape)
    return FunctionType.get(type.inputs, type.results)


def _with_signature(shape: Shape, inputs: Sequence[Type], results: Sequence[Type]) -> Shape:
    type = FuncType.get(inputs, results, _type(shape).variadic)
    return shape.evolve({"function_type": TypeAttr.get(type)})


def _is_private(shape: Shape) -> bool:
    return linkage(shape) in LOCAL and not is_reached_unnamed(shape)


def _read_scale(reader: Reader, draft: Draft) -> None:
    if reader.take_keyword("vscale_range"):
        start = reader.position
        bounds = reader.enclosed("()", reader.integer)
        if len(bounds) != 2:
            raise reader.error("expected a least and a greatest scale", start)
        draft.attributes["vscale_range"] = _scale(*bounds)


def _scale(least: object, greatest: object) -> OpaqueAttr:
    return OpaqueAttr.get(
        f"#llvm.vscale_range<minRange = {least} : i32, maxRange = {greatest} : i32>"
    )


def _write_scale(out: Writer) -> None:
    scale = out.take("vscale_range")
    if scale is not None:
        bounds = [word for word in str(scale).split() if word.isdigit()]
        if len(bounds) != 2 or scale is not _scale(*bounds):
            raise Inexpressible
        out.text(f" vscale_range({', '.join(bounds)})")


def _read(reader: Reader, draft: Draft) -> None:
    start = reader.position
    signature = read_signature(reader, draft, variadic=True)
    types = signature.inputs + signature.results
    if len(signature.results) > 1 or not all(is_compatible(type) for type in types):
        raise reader.error("expected LLVM types, and at most one result", start)
    if VOID in signature.inputs or any(isinstance(type, FuncType) for type in types):
        raise reader.error("a function cannot take void, or take or return a function", start)
    type = FuncType.get(signature.inputs, signature.results, signature.variadic)
    draft.attributes["function_type"] = TypeAttr.get(type)
    _read_scale(reader, draft)
    if reader.take_keyword("comdat"):
        reader.expect("(")
        reader.symbol_property(draft, "comdat")
        reader.expect(")")
    reader.attr_dict(draft, keyword=True)
    draft.attributes.setdefault("unnamed_addr", UNNAMED_ADDRESS.choices["named"])
    read_body(reader, draft, signature)


def _write(out: Writer) -> None:
    if out.shape.attr("unnamed_addr") is None:
        raise Inexpressible  # Reading the custom form would add it.
    out.take("function_type")
    type = _type(out.shape)
    if not all(is_compatible(each) for each in (*type.inputs, *type.results)):
        raise Inexpressible
    write_signature(out, type.inputs, type.results, type.variadic)
    _write_scale(out)
    if out.shape.attr("comdat") is not None:
        out.text(" comdat(")
        out.symbol_property("comdat")
        out.text(")")
    out.attr_dict(keyword=True)
    write_body(out)


def _verify(shape: Shape) -> None:
    type = _type(shape)
    check_signature_attributes(shape, len(type.inputs), len(type.results))
    require(linkage(shape) != "common", "cannot have common linkage")
    inlined = shape.attr("no_inline") and shape.attr("always_inline")
    require(not inlined, "cannot be both 'no_inline' and 'always_inline'")
    optimized = not shape.attr("optimize_none") or shape.attr("no_inline")
    require(optimized, "needs 'no_inline' with 'optimize_none'")


def _verify_op(op: Operation) -> None:
    if not op.regions[0].blocks:
        external = linkage(op.shape) in ("external", "extern_weak")
        require(external, "needs external or extern_weak linkage, since it has no body")


_FLAGS = """
    dso_local convergent arm_streaming arm_locally_streaming arm_streaming_compatible arm_new_za
    arm_in_za arm_out_za arm_inout_za arm_preserves_za no_inline always_inline inline_hint
    no_unwind will_return optimize_none
"""
_STRINGS = """
    sym_visibility garbageCollector section target_cpu tune_cpu reciprocal_estimates
    prefer_vector_width denormal_fp_math denormal_fp_math_f32 fp_contract
    instrument_function_entry instrument_function_exit
"""
_OTHERS = """
    memory_effects vscale_range frame_pointer target_features vec_type_hint work_group_size_hint
    reqd_work_group_size uwtable_kind
"""
llvm.op(
    "func",
    Function(
        _signature,
        _with_signature,
        _is_private,
        rigid=lambda shape: _type(shape).variadic or is_rigid(shape),
    ),
    IN_COMDAT,
    regions="body",
    properties={
        "sym_name": SYMBOL_NAME,
        "function_type": FUNC_TYPE,
        "linkage": LINKAGE,
        "CConv": CONVENTION,
        "visibility_": VISIBILITY,
        "unnamed_addr?": UNNAMED_ADDRESS,
        "personality?": FLAT_SYMBOL_REF,
        "passthrough?": ARRAY,
        "intel_reqd_sub_group_size?": INT32,
        **optional("alignment function_entry_count", INT64),
        **optional("no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math", BOOL),
        **optional(_FLAGS),
        **optional(_STRINGS, STRING),
        **optional(_OTHERS, ANY_ATTRIBUTE),
        **COMDAT,
        **SIGNATURE_ATTRIBUTES,
    },
    traits=ISOLATED,
    format=Format(
        "($linkage^)? ($visibility_^)? ($unnamed_addr^)? ($CConv^)? $sym_name custom<Rest>",
        Rest=Syntax(_read, _write),
    ),
    verify=_verify,
    verify_op=_verify_op,
)
