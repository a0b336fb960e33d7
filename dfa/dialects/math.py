"""The math dialect."""

from __future__ import annotations

from dfa.dialects.arith import FAST, elementwise, flags
from dfa.dialects.constraints import FLOAT_LIKE, SIGNLESS_INTEGER_LIKE, bool_like, same_dimensions
from dfa.interfaces import Computes, primitive
from dfa.ir import Derived, Dialect, Same

math = Dialect.get("math")

_UNARY = """
    absf=fabs trunc=ftrunc ceil floor round roundeven sqrt rsqrt cbrt exp exp2 expm1 log log2 log10
    log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc
"""
elementwise(math, _UNARY, "operand", FLOAT_LIKE, FAST)
elementwise(math, "atan2 copysign powf=pow", "lhs rhs", FLOAT_LIKE, FAST)
elementwise(math, "fma", "a b c", FLOAT_LIKE, FAST)
elementwise(math, "absi=abs ctlz cttz ctpop", "operand", SIGNLESS_INTEGER_LIKE)
elementwise(math, "ipowi=ipow", "lhs rhs", SIGNLESS_INTEGER_LIKE)

_FLOATS = Same(FLOAT_LIKE)

for _name in ("isfinite", "isinf", "isnan", "isnormal"):
    math.op(
        _name,
        Computes(primitive(_name), flags),
        operands={"operand": FLOAT_LIKE},
        results={"result": Derived("operand", bool_like)},
        properties=FAST.properties,
        format="$operand attr-dict `:` type($operand)",
    )

math.op(
    "clampf",
    Computes(primitive("clampf"), flags),
    operands={"value": _FLOATS, "min": _FLOATS, "max": _FLOATS},
    results={"result": _FLOATS},
    properties=FAST.properties,
    format=f"$value `to` ` ` `[` $min `,` $max `]` {FAST.format} attr-dict `:` type($result)",
)

math.op(
    "sincos",
    Computes(primitive("sincos"), flags),
    operands={"operand": _FLOATS},
    results={"sin": _FLOATS, "cos": _FLOATS},
    properties=FAST.properties,
    format=f"$operand {FAST.format} attr-dict `:` type($operand)",
)

math.op(
    "fpowi",
    Computes(primitive("fpowi"), flags),
    operands={"lhs": _FLOATS, "rhs": SIGNLESS_INTEGER_LIKE},
    results={"result": _FLOATS},
    properties=FAST.properties,
    format=f"$lhs `,` $rhs {FAST.format} attr-dict `:` type($lhs) `,` type($rhs)",
    verify=same_dimensions,
)
