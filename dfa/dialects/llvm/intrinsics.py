"""The intrinsics, as tables. One that declares nothing here may do anything."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa import interfaces as means
from dfa.dialects.constraints import SIGNLESS_INTEGER
from dfa.dialects.functions import SIGNATURE_ATTRIBUTES
from dfa.dialects.llvm import types
from dfa.dialects.llvm.debug import describe_part, describe_value
from dfa.dialects.llvm.properties import (
    ALIASING,
    BOOL,
    FAST_MATH,
    INT32,
    INT64,
    Stripped,
    fast_math,
    number,
    optional,
)
from dfa.dialects.llvm.types import StructType, llvm
from dfa.errors import require
from dfa.interfaces import (
    Computes,
    Copies,
    Describes,
    Effects,
    Fills,
    Marks,
    Pure,
    Views,
    constant_of,
    primitive,
)
from dfa.ir import (
    F64,
    I1,
    I8,
    I32,
    Attribute,
    Derived,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    Operation,
    Property,
    Same,
    Shape,
    Type,
    bit_width,
    with_scalar,
)
from dfa.ir.constraints import TypeRule
from dfa.text import Integer, Keywords, Reader, Spelled, Writer, of_class


def _with_overflow(type: Type) -> Type:
    return StructType.get([type, with_scalar(type, I1)])


_RULES: dict[str, TypeRule] = {
    "": types.VALUE,
    "i1": I1,
    "i8": I8,
    "i32": I32,
    "int": SIGNLESS_INTEGER,
    "ints": types.INTS,
    "floats": types.FLOATS,
    "p0": types.PTR,
    "ptr": types.POINTER,
    "ptrs": types.POINTERS,
    "vec": types.VECTOR,
    "mask": types.MASK,
    "token": types.TOKEN,
    "I": Same(types.INTS),
    "F": Same(types.FLOATS),
    "P": Same(types.POINTERS),
    "V": Same(types.VECTOR),
    "T": Same(),
    "lane": Derived("in", types.lane),
    "overflow": Derived("a", _with_overflow),
}
"""The rules by their names in a signature. Values that share a capital have one type."""


def _define(
    names: str,
    signature: str,
    *interfaces: object,
    properties: Mapping[str, Property] | None = None,
    form: str | None = None,
    verify: Callable[[Shape], None] | None = None,
) -> None:
    """Defines intrinsics that are all alike. Without a `form`, MLIR has only the generic one.

    `signature` is like `a:I b:I -> I`. In the form, `...` stands for all the operands.
    """
    inputs, arrow, result = signature.partition("->")
    pairs = [each.partition(":") for each in inputs.split()]
    operands = {name: _RULES[rule] for name, _, rule in pairs}
    results = {"res": _RULES[result.strip()]} if arrow else {}
    if form is not None and "..." in form:
        form = form.replace("...", " `,` ".join(["$" + name for name in operands]))
    for name in names.split():
        llvm.op(
            "intr." + name,
            *interfaces,
            operands=operands,
            results=results,
            properties=properties or "",
            format=form,
            verify=verify,
        )


_TYPED = "attr-dict `:` functional-type(operands, results)"
_CALL, _BARE = f"`(` ... `)` {_TYPED}", f"... {_TYPED}"
_RESULT = "attr-dict `:` type($res)"
_POINTER = "... attr-dict `:` type($ptr)"
_OBSERVABLE = Effects(observable=True)


def _computing(names: str, signature: str, fast: bool = False, form: str | None = _CALL) -> None:
    """Each name is that of a primitive too, or is `name=primitive`."""
    for name, _, meaning in [each.partition("=") for each in names.split()]:
        computes = Computes(primitive(meaning or name), fast_math if fast else None)
        _define(name, signature, computes, properties=FAST_MATH if fast else None, form=form)


def _is_poison_if(name: str) -> Callable[[Shape], int]:
    return lambda shape: means.EDGE_IS_POISON if number(shape, name) else 0


# Integers.
_computing("bswap bitreverse ctpop", "in:I -> I")
_computing("smax=maxs smin=mins umax=maxu umin=minu", "a:I b:I -> I")
_computing(
    "sadd.sat=adds-sat uadd.sat=addu-sat ssub.sat=subs-sat usub.sat=subu-sat", "a:I b:I -> I"
)
_computing("fshl fshr", "a:I b:I c:I -> I")
_computing("sshl.sat=shls-sat ushl.sat=shlu-sat", "a:I b:I -> I")
for _sign in "su":
    for _name in ("add", "sub", "mul"):
        _spelling = f"{_sign}{_name}.with.overflow={_name}{_sign}-overflow"
        _computing(_spelling, "a:I b:I -> overflow", form=None)
for _name, _flag in (
    ("abs", "is_int_min_poison"),
    ("ctlz", "is_zero_poison"),
    ("cttz", "is_zero_poison"),
):
    _edge = Computes(primitive(_name), _is_poison_if(_flag))
    _define(_name, "in:I -> I", _edge, properties={_flag: BOOL})


def _verify_ordering(shape: Shape) -> None:
    operand, result = shape.operand_types[0], shape.result_types[0]
    require(types.same_lanes(operand, result), "cannot change the number of elements")
    require(bit_width(types.lane(result)) > 1, "needs a result of at least two bits")


for _name in ("scmp", "ucmp"):
    _define(
        _name, "a:I b:I -> ints", Computes(primitive(_name)), form=_CALL, verify=_verify_ordering
    )

# Floats.
_computing(
    "acos asin atan ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 round roundeven sin"
    " sinh sqrt tan tanh trunc=ftrunc",
    "in:F -> F",
    fast=True,
)
_computing("atan2 copysign maximum maxnum minimum minnum pow", "a:F b:F -> F", fast=True)
_computing("fma fmuladd", "a:F b:F c:F -> F", fast=True)
_computing("powi=fpowi", "val:F power:int -> F", fast=True)
_define("nearbyint rint", "in:F -> F", Pure, properties=FAST_MATH, form=_CALL)
_define("frexp sincos", "val:floats ->", Pure, properties=FAST_MATH, form=_CALL)
_define("ldexp", "val:floats power:int ->", Pure, properties=FAST_MATH, form=_CALL)
_define("llrint llround lrint lround", "val:floats ->", Pure, form=_CALL)
_define("is.fpclass", "in:floats ->", Pure, properties={"bit": INT32})

_EXCEPTIONS = {"fpExceptionBehavior": Keywords.numbered("ignore maytrap strict")}
_ROUNDING = Keywords.numbered("towardzero tonearest upward downward tonearestaway _ _ dynamic")
_CONSTRAINED = "$fpExceptionBehavior attr-dict `:` type($arg_0) `to` type($res)"
_define(
    "experimental.constrained.fpext", "arg_0 ->", properties=_EXCEPTIONS, form=f"... {_CONSTRAINED}"
)
_define(
    " ".join(["experimental.constrained." + name for name in ("fptrunc", "sitofp", "uitofp")]),
    "arg_0 ->",
    properties={"roundingmode": _ROUNDING, **_EXCEPTIONS},
    form=f"... $roundingmode {_CONSTRAINED}",
)


# Blocks of memory.
def _length(op: Operation) -> int | None:
    stated = op.shape.properties.get("len")
    length = stated.bits if isinstance(stated, IntegerAttr) else constant_of(op.operands[2])
    return length if isinstance(length, int) else None


def _is_volatile(shape: Shape) -> int:
    return number(shape, "isVolatile")


_BLOCK = {"isVolatile": BOOL, **ALIASING, **SIGNATURE_ATTRIBUTES}
_INLINE = {"len": of_class(IntegerAttr, "an integer"), **_BLOCK}
_COPIES = Copies("dst", "src", _length, _is_volatile)
_FILLS = Fills("dst", "val", _length, _is_volatile)
_define("memcpy memmove", "dst:ptr src:ptr len:int", _COPIES, properties=_BLOCK)
_define("memcpy.inline", "dst:ptr src:ptr", _COPIES, properties=_INLINE)
_define("memset", "dst:ptr val:i8 len:int", _FILLS, properties=_BLOCK)
_define("memset.inline", "dst:ptr val:i8", _FILLS, properties=_INLINE)

# Objects and pointers.
_define("lifetime.start", "ptr:ptr", Marks("ptr", clears=True), form=_POINTER)
_define("lifetime.end", "ptr:ptr", Marks("ptr", clears=True, ends=True), form=_POINTER)
_define(
    "invariant.start",
    "ptr:ptr -> p0",
    Marks("ptr"),
    properties={"size": INT64},
    form=f"$size `,` {_POINTER}",
)
_define(
    "invariant.end",
    "start:p0 ptr:ptr",
    Marks("ptr"),
    properties={"size": INT64},
    form="$start `,` $size `,` $ptr attr-dict `:` type($ptr)",
)
_define("strip.invariant.group", "ptr:P -> P", Views("ptr"), form=_POINTER)
# Each laundering starts a new invariant group, so two of them are not the same value.
_define("launder.invariant.group", "ptr:P -> P", Views("ptr"), _OBSERVABLE, form=_POINTER)
_define("ptrmask", "ptr:P mask:ints -> P", Pure, form=_BARE)
_define("threadlocal.address", "global:ptr ->", Pure, means.PerThread())
_define("prefetch", "addr:ptr", properties=dict.fromkeys(("rw", "hint", "cache"), INT32))
_define("stacksave", "->", means.SavesStack(), form=_RESULT)
_define("stackrestore", "ptr:ptr", means.RestoresStack(), form=_POINTER)
_define("vastart vaend", "arg_list:ptr", form="... attr-dict `:` type($arg_list)")
_define(
    "vacopy",
    "dest_list:ptr src_list:ptr",
    form="$src_list `to` $dest_list attr-dict `:` type(operands)",
)


# Debug information.
_VARIABLE = {
    "varInfo": Property(),
    "locationExpr": Property(default=OpaqueAttr.get("#llvm.di_expression<>")),
}
for _name, _signature, _describes in (
    ("dbg.declare", "addr:ptr", Describes("addr", describe_value, describe_part)),
    ("dbg.value", "value", Describes("value")),
):
    _form = f"$varInfo ($locationExpr^)? `=` ... `:` type(${_describes.address}) attr-dict"
    _define(_name, _signature, _describes, properties=_VARIABLE, form=_form)
_define(
    "dbg.label",
    "",
    _OBSERVABLE,
    properties={"label": Stripped("di_label")},
    form="$label attr-dict",
)


# Hints.
class _Probability(Spelled):
    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, FloatAttr) and attribute.type is F64

    def read(self, reader: Reader) -> Attribute | None:
        return reader.attribute(F64) if reader.sees_number() else None

    def write(self, out: Writer, attribute: Attribute) -> None:
        out.parts(attribute.parts[:1])


_define("expect", "val:I expected:I -> I", Computes(means.Expect), form=f"... {_RESULT}")
_define(
    "expect.with.probability",
    "val:I expected:I -> I",
    Computes(means.Expect),
    properties={"prob": _Probability("an f64")},
    form=f"... `,` $prob {_RESULT}",
)
_define(
    "experimental.noalias.scope.decl",
    "",
    _OBSERVABLE,
    properties={"scope": Stripped("alias_scope")},
    form="$scope attr-dict",
)
_define("is.constant", "val -> i1", Pure)
_define("ssa.copy", "operand:T -> T", Pure, form=f"... {_RESULT}")
_define("annotation", "integer:I annotation:P fileName:P line:i32 -> I")
_define("var.annotation", "val:ptr annotation:P fileName:P line:i32 attr:P")
_define("ptr.annotation", "ptr:T annotation:P fileName:P line:i32 attr:P -> T")

# Traps, exceptions and coroutines.
_define("trap debugtrap", "", form="attr-dict")
_define(
    "ubsantrap",
    "",
    properties={"failureKind": Integer(I8)},
    form="` ` `<` `{` `failureKind` `=` $failureKind `:` `i8` `}` `>` attr-dict",
)
_define("eh.typeid.for", "type_info:ptr ->", form=_BARE)
_define("coro.align coro.size", "->", form=_RESULT)
_define("coro.begin", "token:token mem:ptr ->", form=_BARE)
_define("coro.end", "handle:ptr unwind:i1 retvals:token ->", form=_BARE)
_define("coro.free", "id:token handle:ptr ->", form=_BARE)
_define("coro.id", "align:i32 promise:ptr coroaddr:ptr fnaddrs:ptr ->", form=_BARE)
_define("coro.promise", "handle:ptr align:i32 from:i1 -> ptr", form=_BARE)
_define("coro.resume", "handle:ptr", form="... attr-dict `:` type($handle)")
_define("coro.save", "handle:ptr ->", form=_BARE)
_define("coro.suspend", "save:token final:i1 ->", form=f"... {_RESULT}")


# Vectors.
def _prefixed(prefix: str, names: str) -> str:
    return " ".join([prefix + name for name in names.split()])


_INTEGER_REDUCTIONS = "add and mul or smax smin umax umin xor"
_define(_prefixed("vector.reduce.", _INTEGER_REDUCTIONS), "in:vec -> lane", Pure)
_define(
    _prefixed("vector.reduce.", "fmax fmaximum fmin fminimum"),
    "in:vec -> lane",
    Pure,
    properties=FAST_MATH,
    form=_CALL,
)
_define(
    "vector.reduce.fadd vector.reduce.fmul",
    "start_value:F input:vec -> F",
    Pure,
    properties=FAST_MATH,
)
_define("vector.deinterleave2", "vec:vec ->", Pure)
_define("vector.interleave2", "vec1:V vec2:V ->", Pure)
_define(
    "vector.extract",
    "srcvec:vec -> vec",
    Pure,
    properties={"pos": INT64},
    form=f"$srcvec `[` $pos `]` {_RESULT} `from` type($srcvec)",
)
_define(
    "vector.insert",
    "dstvec:V srcvec:vec -> V",
    Pure,
    properties={"pos": INT64},
    form="$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)",
)
_define("vscale", "->", Pure)
_define("stepvector", "-> vec", Pure, form=_RESULT)
_define(
    "get.active.lane.mask",
    "base:int n:int ->",
    Pure,
    form="... attr-dict `:` type($base) `,` type($n) `to` type($res)",
)

_ALIGNED = {"alignment": INT32}
_MASKED_LOAD = f"$mask (`,` $pass_thru^)? {_TYPED}"
_MASKED_STORE = "... attr-dict `:` type($value) `,` type($mask) `into`"
_define(
    "masked.load",
    "data:ptr mask:mask pass_thru?:vec -> vec",
    Effects(reads="data"),
    properties={**_ALIGNED, **optional("nontemporal")},
    form=f"$data `,` {_MASKED_LOAD}",
)
_define(
    "masked.gather",
    "ptrs:ptrs mask:mask pass_thru*:vec -> vec",
    properties=_ALIGNED,
    form=f"$ptrs `,` {_MASKED_LOAD}",
)
_define(
    "masked.store",
    "value:vec data:ptr mask:mask",
    properties=_ALIGNED,
    form=f"{_MASKED_STORE} type($data)",
)
_define(
    "masked.scatter",
    "value:vec ptrs:ptrs mask:mask",
    properties=_ALIGNED,
    form=f"{_MASKED_STORE} type($ptrs)",
)
_define("masked.expandload", "ptr:ptr mask:mask passthru:vec ->", properties=SIGNATURE_ATTRIBUTES)
_define("masked.compressstore", "value:vec ptr:ptr mask:mask", properties=SIGNATURE_ATTRIBUTES)

_MATRIX = {"rows": INT32, "columns": INT32}
_STRIDE = "`,` `<` `stride` `=` $stride `>` attr-dict `:`"
_define(
    "matrix.column.major.load",
    "data:ptr stride:int -> vec",
    properties={"isVolatile": BOOL, **_MATRIX},
    form=f"$data {_STRIDE} type($res) `from` type($data) `stride` type($stride)",
)
_define(
    "matrix.column.major.store",
    "matrix:vec data:ptr stride:int",
    properties={"isVolatile": BOOL, **_MATRIX},
    form=f"$matrix `,` $data {_STRIDE} type($matrix) `to` type($data) `stride` type($stride)",
)
_define(
    "matrix.multiply",
    "lhs:vec rhs:vec -> vec",
    Pure,
    properties=dict.fromkeys(("lhs_rows", "lhs_columns", "rhs_columns"), INT32),
    form=_BARE,
)
_define(
    "matrix.transpose",
    "matrix:vec -> vec",
    Pure,
    properties=_MATRIX,
    form="... attr-dict `:` type($matrix) `into` type($res)",
)

# Vectors with a mask and an explicit length.
_ACTIVE = "mask:mask evl:i32"
for _names, _signature in (
    ("add and ashr lshr mul or shl smax smin sub umax umin xor", "lhs:vec rhs:vec"),
    ("fadd fdiv fmul frem fsub", "lhs:vec rhs:vec"),
    ("fma fmuladd", "op1:vec op2:vec op3:vec"),
    ("fneg", "op:vec"),
    ("fpext fptosi fptoui fptrunc inttoptr ptrtoint sext sitofp trunc uitofp zext", "src:vec"),
    (_prefixed("reduce.", _INTEGER_REDUCTIONS + " fadd fmax fmin fmul"), "start_value val:vec"),
):
    _define(_prefixed("vp.", _names), f"{_signature} {_ACTIVE} ->", Pure)
_define("vp.sdiv vp.srem vp.udiv vp.urem", f"lhs:vec rhs:vec {_ACTIVE} ->", Effects(traps=True))
_define("vp.merge vp.select", "cond:mask true_val:vec false_val:vec evl:i32 ->", Pure)
_define("vp.load", f"ptr:ptr {_ACTIVE} ->")
_define("vp.store", f"val:vec ptr:ptr {_ACTIVE}")
_define("experimental.vp.strided.load", f"ptr:ptr stride:int {_ACTIVE} ->")
_define("experimental.vp.strided.store", f"val:vec ptr:ptr stride:int {_ACTIVE}")
