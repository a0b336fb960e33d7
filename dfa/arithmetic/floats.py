"""Float primitives on bit patterns, rounded to nearest even in their own format.

They compute in f64 and round once more. For the four basic operations and the square root that is
exact, as f64 has over twice the digits of the narrower formats (Figueroa, "When is double rounding
innocuous?"). Every computed NaN is the positive quiet one with no payload.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable
from typing import Final

from dfa.arithmetic.integers import RELATIONS
from dfa.arithmetic.values import Kernel
from dfa.interfaces.primitives import NNEG, POISON
from dfa.ir.floats import float_bits, float_value
from dfa.ir.terms import Type
from dfa.ir.types import F32, F64, FloatType, bit_width, signed

_NATIVE: Final = {
    F64: (struct.Struct("<d"), struct.Struct("<Q")),
    F32: (struct.Struct("<f"), struct.Struct("<I")),
}


def is_nan(bits: int, type: FloatType) -> bool:
    return bool(type.fraction) and math.isnan(float_value(bits, type))


def is_computed_nan(bits: int, type: FloatType) -> bool:
    """Whether this is the NaN that arithmetic gives here, with either sign.

    On a real machine it could have any sign and payload.
    """
    return bool(type.fraction) and bits % (1 << type.width - 1) == float_bits(math.nan, type)


def _decoder(type: FloatType) -> Callable[[int], float]:
    if type not in _NATIVE:
        return lambda bits: float_value(bits, type)
    unpack, pack = _NATIVE[type][0].unpack, _NATIVE[type][1].pack
    return lambda bits: unpack(pack(bits))[0]


def _encoder(type: FloatType) -> Callable[[float], int]:
    if type not in _NATIVE:
        return lambda value: float_bits(value, type)
    pack, unpack = _NATIVE[type][0].pack, _NATIVE[type][1].unpack
    return lambda value: unpack(pack(value))[0] if abs(value) < 1e38 else float_bits(value, type)


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _extreme(sign: float, keep_nan: bool) -> Kernel:
    """The maximum for a `sign` of 1 and the minimum for -1, with -0.0 below 0.0."""

    def pick(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return a if math.isnan(a) == keep_nan else b
        if a == b:
            return a if math.copysign(1.0, a) == sign else b
        return a if sign * a > sign * b else b

    return pick


def _integral(rounding: Kernel) -> Kernel:
    return lambda a: math.copysign(float(rounding(a)), a) if math.isfinite(a) else a


def _half_away(a: float) -> int:
    whole = math.floor(abs(a))
    return whole + int(abs(a) - whole >= 0.5)


def _total(function: Kernel, pole: float = math.nan, odd: bool = False) -> Kernel:
    """C's version of a function of `math`, which gives infinities and NaNs where Python raises."""

    def total(a: float) -> object:
        try:
            return function(a)
        except OverflowError:
            return math.copysign(math.inf, a) if odd else math.inf
        except ValueError:
            if odd and abs(a) == pole:
                return math.copysign(math.inf, a)
            return -math.inf if a == pole else math.nan

    return total


def _remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b and math.isfinite(a) else math.nan


def _power(a: float, b: float) -> float:
    if a < 0 and math.isfinite(a) and math.isfinite(b) and b % 1:
        return math.nan
    try:
        return math.pow(a, b)
    except (OverflowError, ValueError):
        return math.copysign(math.inf, a) if b % 2 == 1 else math.inf


def _fused(a: float, b: float, c: float, narrow: bool) -> float:
    """`a * b + c`, rounded once. For a `narrow` format it rounds to odd, to be rounded again."""
    if not (math.isfinite(a) and math.isfinite(b) and a and b):
        return a * b + c
    if not math.isfinite(c):
        return c
    (p, q), (r, s), (t, u) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    top, bottom = p * r * u + t * q * s, q * s * u
    try:
        nearest = float(operator.truediv(top, bottom))
    except OverflowError:
        return math.inf if top > 0 else -math.inf
    digits, scale = nearest.as_integer_ratio()
    error = top * scale - digits * bottom
    if narrow and error and not float_bits(nearest, F64) & 1:
        return math.nextafter(nearest, math.inf if error > 0 else -math.inf)
    return nearest


_SQRT: Final = _total(math.sqrt)
_EXACT_FUNCTIONS: Final[dict[str, Kernel]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _divide,
    "frem": _remainder,
    "fconvert": operator.pos,
    "maximum": _extreme(1.0, True),
    "minimum": _extreme(-1.0, True),
    "maxnum": _extreme(1.0, False),
    "minnum": _extreme(-1.0, False),
    "ceil": _integral(math.ceil),
    "floor": _integral(math.floor),
    "ftrunc": _integral(math.trunc),
    "round": _integral(_half_away),
    "roundeven": _integral(round),
    "sqrt": _SQRT,
}
_LIBRARY_FUNCTIONS: Final[dict[str, Kernel]] = {
    "rsqrt": lambda a: _divide(1.0, _SQRT(a)),
    "pow": _power,
    "exp10": lambda a: _power(10.0, a),
    "atan2": math.atan2,
    "log1p": _total(math.log1p, -1.0),
    "sinh": _total(math.sinh, odd=True),
    "atanh": _total(math.atanh, 1.0, odd=True),
}
for _name in "log log2 log10".split():
    _LIBRARY_FUNCTIONS[_name] = _total(getattr(math, _name), 0.0)
for (
    _name
) in "cbrt exp exp2 expm1 sin cos tan asin acos atan cosh tanh asinh acosh erf erfc".split():
    _LIBRARY_FUNCTIONS[_name] = _total(getattr(math, _name))

TARGET_DEPENDENT: Final = frozenset([*_LIBRARY_FUNCTIONS, "sincos", "fpowi", "fmuladd"])
"""The primitives whose last digits depend on the maths library or on the instructions chosen."""


def float_kernel(name: str, types: list[Type], result: Type, predicate: str) -> Kernel | None:
    """For a primitive whose first operand is a float. `types` are the operands' scalar types."""
    type = types[0]
    assert isinstance(type, FloatType)
    if not type.fraction or (isinstance(result, FloatType) and not result.fraction):
        return None
    read = _decoder(type)
    write = _encoder(result if isinstance(result, FloatType) else type)
    function = _EXACT_FUNCTIONS.get(name) or _LIBRARY_FUNCTIONS.get(name)
    if function is not None and len(types) == 2 and type in _NATIVE and result is type:
        return _native_binary(function, type)
    if function is not None:
        return _lifted(function, len(types), read, write)
    if name == "fcompare":
        return _comparison(predicate, read)
    if name in ("fptosi", "fptoui"):
        return _to_integer(read, bit_width(result), name == "fptosi")
    sign, last_width, narrow = 1 << type.width - 1, bit_width(types[-1]), type is not F64
    sin, cos = _LIBRARY_FUNCTIONS["sin"], _LIBRARY_FUNCTIONS["cos"]
    high, low = _EXACT_FUNCTIONS["maximum"], _EXACT_FUNCTIONS["minimum"]
    smallest_normal = read(1 << type.fraction)
    kernels: dict[str, Kernel] = {
        "fneg": lambda a: a ^ sign,
        "fabs": lambda a: a & ~sign,
        "copysign": lambda a, b: a & ~sign | b & sign,
        "fma": lambda a, b, c: write(_fused(read(a), read(b), read(c), narrow)),
        "fmuladd": lambda a, b, c: write(read(write(read(a) * read(b))) + read(c)),
        "fpowi": lambda a, b: write(_power(read(a), _exponent(signed(b, last_width)))),
        "sincos": lambda a: (write(sin(read(a))), write(cos(read(a)))),
        "clampf": lambda a, b, c: (
            POISON if read(b) > read(c) else write(high(low(read(a), read(c)), read(b)))
        ),
        "isnan": lambda a: int(math.isnan(read(a))),
        "isinf": lambda a: int(math.isinf(read(a))),
        "isfinite": lambda a: int(math.isfinite(read(a))),
        "isnormal": lambda a: int(smallest_normal <= abs(read(a)) < math.inf),
    }
    return kernels.get(name)


def _exponent(power: int) -> float:
    """A float with the parity of `power`, and its value unless it is huge."""
    limit = (1 << 52) + power % 2
    return float(max(-limit, min(power, limit)))


def _lifted(function: Kernel, arity: int, read: Kernel, write: Kernel) -> Kernel:
    if arity == 1:
        return lambda a: write(function(read(a)))
    return lambda a, b: write(function(read(a), read(b)))


def _native_binary(function: Kernel, type: FloatType) -> Kernel:
    """As `_lifted`, in half the calls. A kernel in the interpreter spends much of its time here."""
    real, whole = _NATIVE[type]
    pack, unpack = real.pack, whole.unpack
    pack_both = struct.Struct(whole.format + whole.format[-1]).pack
    unpack_both = struct.Struct(real.format + real.format[-1]).unpack

    def apply(a: int, b: int) -> object:
        left, right = unpack_both(pack_both(a, b))
        value: float = function(left, right)
        return unpack(pack(value))[0] if -1e38 < value < 1e38 else float_bits(value, type)

    return apply


def _comparison(predicate: str, read: Callable[[int], float]) -> Kernel:
    unordered = int(predicate == "true" or predicate[0] == "u")
    ordered = int(predicate in ("true", "ord"))
    holds = RELATIONS.get(predicate[1:])

    def compare(a: int, b: int) -> int:
        left, right = read(a), read(b)
        if math.isnan(left) or math.isnan(right):
            return unordered
        return ordered if holds is None else int(holds(left, right))

    return compare


def _to_integer(read: Callable[[int], float], width: int, is_signed: bool) -> Kernel:
    least = -(1 << width >> 1) if is_signed else 0

    def convert(a: int) -> object:
        value = read(a)
        if math.isfinite(value) and least <= int(value) < least + (1 << width):
            return int(value) % (1 << width)
        return POISON

    return convert


def from_integer(name: str, width: int, result: FloatType, flags: int) -> Kernel | None:
    if not result.fraction:
        return None
    if name == "sitofp":
        return lambda a: float_bits(signed(a, width), result)
    return lambda a: POISON if flags & NNEG and a >> width - 1 else float_bits(a, result)
