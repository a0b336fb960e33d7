"""Stack objects, loads and stores, and atomic operations."""

from __future__ import annotations

from dfa.dialects.constraints import SIGNLESS_INTEGER, is_signless, number_width
from dfa.dialects.llvm.addresses import advance, element_type
from dfa.dialects.llvm.properties import ALIASING, DEREFERENCEABLE, INT64, has, number, optional
from dfa.dialects.llvm.types import (
    POINTER,
    STORABLE,
    VALUE,
    PointerType,
    StructType,
    is_float,
    is_pointer,
    lane,
    llvm,
)
from dfa.dialects.spaces import is_shared
from dfa.errors import require
from dfa.interfaces import UNDEF, Allocates, Loads, SlotOps, Stores, Target, constant_of
from dfa.ir import (
    I1,
    I32,
    Attribute,
    Builder,
    Derived,
    IntegerAttr,
    OpaqueType,
    Operation,
    Same,
    Shape,
    Type,
    TypeAttr,
    Value,
)
from dfa.text import STRING, TYPE, Keywords

_ORDERINGS = "not_atomic unordered monotonic _ acquire release acq_rel seq_cst"
_ORDERING = Keywords.numbered(_ORDERINGS)
_ACCESS = {"alignment?": INT64, "syncscope?": STRING, **optional("volatile_"), **ALIASING}
_PLAIN_ACCESS = {
    "ordering": Keywords.numbered(_ORDERINGS, default="not_atomic"),
    **optional("nontemporal invariantGroup"),
    **_ACCESS,
}
_UNALIGNED = {"alignment": IntegerAttr.get(1)}
_VOLATILE = "(`volatile` $volatile_^)?"
_SCOPE = "(`syncscope` `(` $syncscope^ `)`)?"
_ATOMIC = f"(`atomic` {_SCOPE} $ordering^)?"
_GROUP = "(`invariant_group` $invariantGroup^)?"


def _count(op: Operation) -> int | None:
    """An `inalloca` object is part of a call's arguments, so it is never a slot."""
    count = constant_of(op.operands[0])
    return count if isinstance(count, int) and op.attr("inalloca") is None else None


def _is_shared(op: Operation) -> bool:
    type = op.result.type
    return not isinstance(type, PointerType) or is_shared(op, type.space)


def _allocate(builder: Builder, like: Operation, type: Type) -> Value:
    """The slot is as aligned as any part of `like` was, since accesses that stay may rely on it."""
    layout = Target.of(like)
    old = number(like.shape, "alignment") or layout.alignment(element_type(like.shape)) or 1
    alignment = IntegerAttr.get(max(old, layout.alignment(type) or 1))
    properties: dict[str, Attribute] = {"elem_type": TypeAttr.get(type), "alignment": alignment}
    one = like.operands[0]
    if _count(like) != 1 or builder.anchor is not like:
        one = builder.create(
            "llvm.mlir.constant", [], [I32], {"value": IntegerAttr.get(1, I32)}
        ).result
    return builder.create(like.shape.definition, [one], [like.result.type], properties).result


def _load(builder: Builder, address: Value, type: Type) -> Value:
    return builder.create("llvm.load", [address], [type], _UNALIGNED).result


def _store(builder: Builder, value: Value, address: Value) -> Operation:
    return builder.create("llvm.store", [value, address], [], _UNALIGNED)


llvm.op(
    "alloca",
    Allocates(
        element_type,
        _count,
        initial=UNDEF,
        split=SlotOps(_allocate, _load, _store, advance),
        shared=_is_shared,
    ),
    operands={"arraySize": SIGNLESS_INTEGER},
    results={"res": POINTER},
    properties={"elem_type": TYPE, "alignment?": INT64, **optional("inalloca")},
    format="(`inalloca` $inalloca^)? $arraySize `x` $elem_type attr-dict"
    " `:` functional-type(operands, results)",
)


def _is_atomic(shape: Shape) -> bool:
    return number(shape, "ordering") != 0


def _refuse_orderings(shape: Shape, name: str, refused: str) -> None:
    word = _ORDERING.words[shape.properties[name]]
    require(word not in refused.split(), f"cannot have '{word}' as its {name}")


def _require_atomic_type(type: Type) -> None:
    width = number_width(type)
    fits = (
        is_pointer(type) or isinstance(type, OpaqueType) or (width > 7 and width.bit_count() == 1)
    )
    require(fits, f"cannot access {type} atomically")


def _verify_access(shape: Shape, type: Type, refused: str) -> None:
    if _is_atomic(shape):
        _require_atomic_type(type)
        _refuse_orderings(shape, "ordering", refused)
        require(shape.attr("alignment"), "needs an alignment, since it is atomic")
    else:
        require(shape.attr("syncscope") is None, "cannot have a syncscope unless it is atomic")


llvm.op(
    "load",
    Loads("addr", volatile=has("volatile_"), atomic=_is_atomic),
    operands={"addr": POINTER},
    results={"res": STORABLE},
    properties={**_PLAIN_ACCESS, **optional("invariant"), **DEREFERENCEABLE},
    format=f"{_VOLATILE} $addr {_ATOMIC} (`invariant` $invariant^)? {_GROUP}"
    " (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($addr) `->` type($res)",
    verify=lambda shape: _verify_access(shape, shape.result_types[0], "release acq_rel"),
)
llvm.op(
    "store",
    Stores("value", "addr", volatile=has("volatile_"), atomic=_is_atomic),
    operands={"value": STORABLE, "addr": POINTER},
    properties=_PLAIN_ACCESS,
    format=f"{_VOLATILE} $value `,` $addr {_ATOMIC} {_GROUP} attr-dict"
    " `:` type($value) `,` type($addr)",
    verify=lambda shape: _verify_access(shape, shape.operand_types[0], "acquire acq_rel"),
)

_UPDATES = Keywords.numbered(
    "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap"
    " usub_cond usub_sat fmaximum fminimum"
)


def _verify_update(shape: Shape) -> None:
    update, type = _UPDATES.words[shape.properties["bin_op"]], shape.result_types[0]
    if update.startswith("f"):
        require(is_float(lane(type)), f"needs floats for '{update}'")
    else:
        require(update == "xchg" or is_signless(type), f"needs an integer for '{update}'")
        _require_atomic_type(type)
    _refuse_orderings(shape, "ordering", "not_atomic unordered")


def _verify_exchange(shape: Shape) -> None:
    _require_atomic_type(shape.operand_types[1])
    _refuse_orderings(shape, "success_ordering", "not_atomic unordered")
    _refuse_orderings(shape, "failure_ordering", "not_atomic unordered release acq_rel")


# The rest order the memory of other threads, or move a cursor that is not theirs to describe, so
# they declare no effects.
_VALUE = Same(VALUE)
llvm.op(
    "atomicrmw",
    operands={"ptr": POINTER, "val": _VALUE},
    results={"res": _VALUE},
    properties={"bin_op": _UPDATES, "ordering": _ORDERING, **_ACCESS},
    format=f"{_VOLATILE} $bin_op $ptr `,` $val {_SCOPE} $ordering attr-dict"
    " `:` type($ptr) `,` type($val)",
    verify=_verify_update,
)
llvm.op(
    "cmpxchg",
    operands={"ptr": POINTER, "cmp": _VALUE, "val": _VALUE},
    results={"res": Derived("val", lambda type: StructType.get([type, I1]))},
    properties={
        "success_ordering": _ORDERING,
        "failure_ordering": _ORDERING,
        **optional("weak"),
        **_ACCESS,
    },
    format=f"(`weak` $weak^)? {_VOLATILE} $ptr `,` $cmp `,` $val {_SCOPE}"
    " $success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)",
    verify=_verify_exchange,
)
llvm.op(
    "fence",
    properties={"ordering": _ORDERING, "syncscope?": STRING},
    format=f"{_SCOPE} $ordering attr-dict",
    verify=lambda shape: _refuse_orderings(shape, "ordering", "not_atomic unordered monotonic"),
)
llvm.op(
    "va_arg",
    operands={"arg": POINTER},
    results={"res": VALUE},
    format="$arg attr-dict `:` functional-type($arg, $res)",
)
