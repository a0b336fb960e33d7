"""Integer primitives on bit patterns. Each builder specialises one for a width and its flags."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from dfa.arithmetic.values import Kernel, UndefinedBehavior
from dfa.interfaces.primitives import DISJOINT, EDGE_IS_POISON, EXACT, NNEG, NSW, NUW, POISON
from dfa.ir.types import signed

Binary = Callable[[int, int], int]

RELATIONS: Final[dict[str, Kernel]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
_RING: Final[dict[str, Binary]] = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}


def _truncating(left: int, right: int) -> int:
    return left // right if (left < 0) == (right < 0) else -(-left // right)


_DIVISIONS: Final[dict[str, Binary]] = {
    "div": _truncating,
    "ceildiv": lambda left, right: -(-left // right),
    "floordiv": operator.floordiv,
    "rem": lambda left, right: left - right * _truncating(left, right),
}


def integer_kernel(name: str, width: int, result: int, flags: int, predicate: str) -> Kernel | None:
    """For operands of `width` bits and a first result of `result` bits."""
    stem, _, variant = name.partition("-")
    # Flipping this bit turns the signed order into the unsigned one.
    bias = 1 << width >> 1 if stem.endswith("s") else 0
    if name in _RING:
        return _wrapping(name, width, flags)
    if variant and stem[:-1] in _RING:
        return _extended(_RING[stem[:-1]], variant, width, bias)
    if stem[:-1] == "shl" and variant:
        return _saturating_shift(width, bias)
    if name[:-1] in _DIVISIONS:
        return _division(_DIVISIONS[name[:-1]], width, bias, flags)
    if name in ("shl", "shrs", "shru"):
        return _shift_left(width, flags) if name == "shl" else _shift_right(width, bias, flags)
    if name in ("mins", "minu"):
        return lambda a, b: a if a ^ bias < b ^ bias else b
    if name in ("maxs", "maxu"):
        return lambda a, b: a if a ^ bias > b ^ bias else b
    if name == "compare":
        return _comparison(predicate, width)
    if name in ("scmp", "ucmp"):
        less = _comparison(name[0] + "lt", width)
        return lambda a, b: (less(b, a) - less(a, b)) % (1 << result)
    if name in ("exts", "casts", "extu", "castu", "trunc", "ptrtoint", "inttoptr"):
        return _resize(width, result, bias, flags)
    if name == "ipow":
        return lambda a, b: _power(a, signed(b, width), width)
    return _bitwise(name, width, flags)


def _wrapping(name: str, width: int, flags: int) -> Kernel:
    mask, sign, exact = (1 << width) - 1, 1 << width >> 1, _RING[name]
    if not flags & (NSW | NUW):
        return lambda a, b: exact(a, b) & mask

    def checked(a: int, b: int) -> object:
        if flags & NSW and not -sign <= exact((a ^ sign) - sign, (b ^ sign) - sign) < sign:
            return POISON
        value = exact(a, b)
        return POISON if flags & NUW and not 0 <= value <= mask else value & mask

    return checked


def _extended(exact: Binary, variant: str, width: int, bias: int) -> Kernel:
    mask = (1 << width) - 1

    def extended(a: int, b: int) -> object:
        value = exact((a ^ bias) - bias, (b ^ bias) - bias)
        if variant == "wide":
            return value & mask, value >> width & mask
        nearest = max(-bias, min(value, mask - bias))
        return nearest & mask if variant == "sat" else (value & mask, int(nearest != value))

    return extended


def _division(exact: Binary, width: int, bias: int, flags: int) -> Kernel:
    mask = (1 << width) - 1

    def divide(a: int, b: int) -> object:
        if not b:
            raise UndefinedBehavior("division by zero")
        if bias and a == bias and b == mask:
            raise UndefinedBehavior("signed division overflows")
        left, right = (a ^ bias) - bias, (b ^ bias) - bias
        return POISON if flags & EXACT and left % right else exact(left, right) & mask

    return divide


def _shift_left(width: int, flags: int) -> Kernel:
    mask = (1 << width) - 1

    def shift(a: int, b: int) -> object:
        if b >= width:
            return POISON
        value = a << b & mask
        if flags & NSW and signed(value, width) >> b != signed(a, width):
            return POISON
        return POISON if flags & NUW and value >> b != a else value

    return shift


def _saturating_shift(width: int, bias: int) -> Kernel:
    mask = (1 << width) - 1

    def shift(a: int, b: int) -> object:
        if b >= width:
            return POISON
        return max(-bias, min(((a ^ bias) - bias) << b, mask - bias)) & mask

    return shift


def _shift_right(width: int, bias: int, flags: int) -> Kernel:
    mask = (1 << width) - 1

    def shift(a: int, b: int) -> object:
        if b >= width or (flags & EXACT and a >> b << b != a):
            return POISON
        return ((a ^ bias) - bias) >> b & mask

    return shift


def _comparison(predicate: str, width: int) -> Kernel:
    holds = RELATIONS[predicate[-2:]]
    if predicate[0] != "s":
        return lambda a, b: 1 if holds(a, b) else 0
    sign = 1 << width >> 1
    return lambda a, b: 1 if holds(a ^ sign, b ^ sign) else 0


def _resize(width: int, result: int, bias: int, flags: int) -> Kernel:
    mask = (1 << result) - 1
    if not flags:
        return lambda a: ((a ^ bias) - bias) & mask

    def checked(a: int) -> object:
        value = ((a ^ bias) - bias) & mask
        if flags & NSW and signed(value, result) != signed(a, width):
            return POISON
        return (
            POISON if (flags & NUW and value != a) or (flags & NNEG and a >> width - 1) else value
        )

    return checked


def _power(base: int, exponent: int, width: int) -> object:
    if exponent >= 0 or signed(base, width) in (1, -1):
        return pow(base, abs(exponent), 1 << width)
    return 0 if base else POISON


def _bitwise(name: str, width: int, flags: int) -> Kernel | None:
    mask, sign = (1 << width) - 1, 1 << width >> 1
    edge = flags & EDGE_IS_POISON
    if name == "or" and flags & DISJOINT:
        return lambda a, b: POISON if a & b else a | b
    kernels: dict[str, Kernel] = {
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "abs": lambda a: POISON if edge and a == sign else abs(signed(a, width)),
        "ctpop": lambda a: a.bit_count(),
        "ctlz": lambda a: POISON if edge and not a else width - a.bit_length(),
        "cttz": lambda a: POISON if edge and not a else (~a & (a - 1) & mask).bit_length(),
        "bswap": lambda a: int.from_bytes(a.to_bytes((width + 7) // 8, "little"), "big") & mask,
        "bitreverse": lambda a: int(bin(a)[2:].zfill(width)[::-1], 2),
        "fshl": lambda a, b, by: (a << width | b) << by % width >> width & mask,
        "fshr": lambda a, b, by: (a << width | b) >> by % width & mask,
    }
    return kernels.get(name)
