"""Arithmetic, comparisons and casts."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dfa import interfaces as means
from dfa.dialects.constraints import bool_like
from dfa.dialects.llvm.addresses import maps_pointer
from dfa.dialects.llvm.properties import (
    DEREFERENCEABLE,
    FAST_MATH,
    FlagWords,
    fast_math,
    flag_if,
    number,
    optional,
)
from dfa.dialects.llvm.types import (
    BOOLS,
    FLOATS,
    INTS,
    POINTERS,
    VALUE,
    is_compatible,
    is_pointer,
    lane,
    llvm,
    same_lanes,
)
from dfa.errors import require
from dfa.interfaces import Aggregate, Computes, Primitive, Pure, Views, When
from dfa.ir import Constraint, Derived, Property, Same, Shape, bit_width
from dfa.text import Keywords


class _Option:
    """A property that changes what an op computes, and its text before or after the operands."""

    def __init__(
        self,
        properties: Mapping[str, Property],
        flags: Callable[[Shape], int] | None = None,
        before: str = "",
        after: str = "",
    ) -> None:
        self.properties = properties
        self.flags = flags
        self.before = before
        self.after = after


def _keyword(word: str, name: str, flag: int) -> _Option:
    return _Option(optional(name), flag_if(name, flag), before=f"(`{word}` ${name}^)?")


_PLAIN = _Option({})
_FAST = _Option(FAST_MATH, fast_math)
_EXACT = _keyword("exact", "isExact", means.EXACT)
_DISJOINT = _keyword("disjoint", "isDisjoint", means.DISJOINT)
_NONNEGATIVE = _keyword("nneg", "nonNeg", means.NNEG)
# MLIR numbers these two flags as `dfa.interfaces` does.
_OVERFLOW = _Option(
    {"overflowFlags": FlagWords({"nsw": means.NSW, "nuw": means.NUW}, ", ", "overflow")},
    lambda shape: number(shape, "overflowFlags"),
    after="($overflowFlags^)?",
)


def _binary(types: Constraint, option: _Option, **primitives: Primitive) -> None:
    same = Same(types)
    for name, primitive in primitives.items():
        llvm.op(
            name.rstrip("_"),
            Computes(primitive, option.flags),
            operands={"lhs": same, "rhs": same},
            results={"res": same},
            properties=option.properties,
            format=f"{option.before} $lhs `,` $rhs {option.after} attr-dict `:` type($res)",
        )


_binary(INTS, _OVERFLOW, add=means.Add, sub=means.Sub, mul=means.Mul, shl=means.Shl)
_binary(INTS, _EXACT, sdiv=means.DivS, udiv=means.DivU, ashr=means.ShrS, lshr=means.ShrU)
_binary(INTS, _PLAIN, srem=means.RemS, urem=means.RemU, and_=means.And, xor=means.Xor)
_binary(INTS, _DISJOINT, or_=means.Or)
_binary(FLOATS, _FAST, fadd=means.FAdd, fsub=means.FSub, fmul=means.FMul)
_binary(FLOATS, _FAST, fdiv=means.FDiv, frem=means.FRem)

_FLOAT, _VALUE = Same(FLOATS), Same(VALUE)
llvm.op(
    "fneg",
    Computes(means.FNeg, fast_math),
    operands={"operand": _FLOAT},
    results={"res": _FLOAT},
    properties=FAST_MATH,
    format="$operand attr-dict `:` type($res)",
)
llvm.op(
    "freeze",
    Computes(means.Freeze),
    operands={"val": _VALUE},
    results={"res": _VALUE},
    format="$val attr-dict `:` type($val)",
)
llvm.op(
    "select",
    Computes(means.Select, fast_math),
    operands={"condition": BOOLS, "trueValue": _VALUE, "falseValue": _VALUE},
    results={"res": _VALUE},
    properties=FAST_MATH,
    format="$condition `,` $trueValue `,` $falseValue attr-dict"
    " `:` type($condition) `,` type($res)",
)


def _comparison(
    name: str, primitive: Primitive, types: Constraint, option: _Option, words: str
) -> None:
    predicates, same = Keywords.numbered(words, quoted=True), Same(types)

    def predicate(shape: Shape) -> str:
        return predicates.words[shape.properties["predicate"]].lstrip("_")

    llvm.op(
        name,
        Computes(primitive, option.flags, predicate),
        operands={"lhs": same, "rhs": same},
        results={"res": Derived("lhs", bool_like)},
        properties={"predicate": predicates, **option.properties},
        format="$predicate $lhs `,` $rhs attr-dict `:` type($lhs)",
    )


_comparison(
    "icmp",
    means.Compare,
    Constraint("integers or pointers", lambda type: INTS.accepts(type) or POINTERS.accepts(type)),
    _PLAIN,
    "eq ne slt sle sgt sge ult ule ugt uge",
)
_comparison(
    "fcmp",
    means.FCompare,
    FLOATS,
    _FAST,
    "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true",
)


def _verify_extension(shape: Shape) -> None:
    source, target = shape.operand_types[0], shape.result_types[0]
    require(same_lanes(source, target), "cannot change the number of elements")
    require(bit_width(lane(source)) < bit_width(lane(target)), "needs a wider result type")


def _verify_bitcast(shape: Shape) -> None:
    source, target = shape.operand_types[0], shape.result_types[0]
    if is_pointer(lane(source)) or is_pointer(lane(target)):
        require(source is target, "can only cast pointers to pointers of the same type")


def _cast(
    name: str,
    meaning: object,
    source: Constraint,
    target: Constraint,
    option: _Option = _PLAIN,
    verify: Callable[[Shape], None] | None = None,
) -> None:
    llvm.op(
        name,
        Computes(meaning, option.flags) if isinstance(meaning, Primitive) else meaning,
        When(maps_pointer, Views("arg")),
        operands={"arg": source},
        results={"res": target},
        properties=option.properties,
        format=f"{option.before} $arg {option.after} attr-dict `:` type($arg) `to` type($res)",
        verify=verify,
    )


_SIMPLE = Constraint(
    "an LLVM type other than a struct or an array",
    lambda type: is_compatible(type) and not isinstance(type, Aggregate),
)
_DEREFERENCEABLE = _Option(DEREFERENCEABLE, after="(`dereferenceable` `` $dereferenceable^)?")
_cast("sext", means.ExtS, INTS, INTS, verify=_verify_extension)
_cast("zext", means.ExtU, INTS, INTS, _NONNEGATIVE, _verify_extension)
_cast("trunc", means.Trunc, INTS, INTS, _OVERFLOW)
_cast("fpext", means.FConvert, FLOATS, FLOATS)
_cast("fptrunc", means.FConvert, FLOATS, FLOATS)
_cast("sitofp", means.SIToFP, INTS, FLOATS)
_cast("uitofp", means.UIToFP, INTS, FLOATS, _NONNEGATIVE)
_cast("fptosi", means.FPToSI, FLOATS, INTS)
_cast("fptoui", means.FPToUI, FLOATS, INTS)
_cast("ptrtoint", means.PtrToInt, POINTERS, INTS)
_cast("inttoptr", means.IntToPtr, INTS, POINTERS, _DEREFERENCEABLE)
_cast("bitcast", means.Bitcast, _SIMPLE, _SIMPLE, verify=_verify_bitcast)
_cast("addrspacecast", Pure, POINTERS, POINTERS)
