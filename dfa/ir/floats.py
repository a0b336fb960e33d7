"""Floats as bit patterns: to and from Python's floats, and to MLIR's literals.

A pattern tells 0.0 from -0.0 and one NaN from another, which `==` on floats does not. All of
this is for the formats whose `fraction` is known: f16, bf16, f32 and f64.
"""

from __future__ import annotations

import math
import struct

from dfa.ir.types import FloatType


def float_value(bits: int, type: FloatType) -> float:
    """Converts a bit pattern of f16, bf16, f32 or f64 to a Python float."""
    if type.width == 64:
        return float(struct.unpack("<d", bits.to_bytes(8, "little"))[0])
    if type.fraction == 10:
        return float(struct.unpack("<e", bits.to_bytes(2, "little"))[0])
    return float(struct.unpack("<f", (bits << (32 - type.width)).to_bytes(4, "little"))[0])


def float_bits(value: float | int, type: FloatType) -> int:
    """Returns the bit pattern of the nearest float of this type, with ties to even.

    An integer is rounded directly, not by way of a Python float.
    """
    fraction = type.fraction
    infinity = (1 << (type.width - 1)) - (1 << fraction)
    if isinstance(value, int):
        negative, digits, exponent = value < 0, abs(value), 0
    elif math.isnan(value):
        return infinity | 1 << (fraction - 1)
    elif type.width == 64:
        return int.from_bytes(struct.pack("<d", value), "little")
    elif math.isinf(value):
        negative, digits, exponent = value < 0, 1, 1 << 12
    else:
        mantissa, exponent = math.frexp(abs(value))
        negative, digits = math.copysign(1.0, value) < 0, int(math.ldexp(mantissa, 53))
        exponent -= 53
    sign = int(negative) << (type.width - 1)
    if not digits:
        return sign
    bias = infinity >> (fraction + 1)
    biased = max(digits.bit_length() - 1 + exponent + bias, 1)
    dropped = biased - bias - fraction - exponent
    if dropped <= 0:
        digits <<= -dropped
    else:
        digits = (digits + (1 << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped
    return sign | min(((biased - 1) << fraction) + digits, infinity)


def float_literal(bits: int, type: FloatType) -> str:
    """Six digits if they are exact, else all digits; hexadecimal where those show no point."""
    value = float_value(bits, type)
    if math.isfinite(value):
        short = f"{value:.5e}".replace("e", "0e")
        if float_bits(float(short), type) == bits:
            return short
        text = _all_digits(abs(value), 2 + (type.fraction + 1) * 59 // 196)
        if "." in text:
            return "-" + text if value < 0 else text
    return f"0x{bits:X}"


def _all_digits(value: float, precision: int) -> str:
    mantissa, _, power = format(value, f".{precision - 1}e").partition("e")
    digits, leading = mantissa.replace(".", "").rstrip("0"), int(power)
    zeros = leading + 1 - len(digits)
    if zeros > 3 or leading >= precision or leading < -3:
        return f"{digits[0]}.{digits[1:] or '0'}E{leading:+d}"
    if zeros >= 0:
        return digits + "0" * zeros
    if leading < 0:
        return "0." + "0" * (-leading - 1) + digits
    return f"{digits[: leading + 1]}.{digits[leading + 1 :]}"
