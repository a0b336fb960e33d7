"""Type spellings, and the numbers that are most likely to show a fault."""

from __future__ import annotations

from random import Random

from dfa.ir import F32, F64, FloatType, float_bits, signed

FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 3.0, 0.1, 1e30, 1e-40, 16777217.0]
FLOATS += [0.0, -0.0, float("inf"), -float("inf"), float("nan")]


def is_memory(type: str) -> bool:
    return type.startswith(("memref", "!llvm.ptr"))


def is_number(type: str) -> bool:
    """Whether it is an integer, a float or a vector of them."""
    return type[0] in "ifv"


def lanes_of(type: str) -> tuple[int, str]:
    """The lanes and the element of a vector. Any other type has 0 lanes, and is its own element."""
    if not type.startswith("vector<"):
        return 0, type
    lanes, _, element = type[len("vector<") : -1].partition("x")
    return int(lanes), element


def width_of(type: str) -> int:
    element = lanes_of(type)[1]
    return 64 if element == "index" else int(element[1:])


def like(type: str, element: str) -> str:
    """A type with the lanes of `type`, whose elements are `element`."""
    lanes = lanes_of(type)[0]
    return f"vector<{lanes}x{element}>" if lanes else element


def random_integer(random: Random, width: int) -> int:
    """A signed integer: mostly small, and often next to a limit of this or a narrower width."""
    kind = random.random()
    if kind < 0.55:
        number = random.choice([0, 0, 1, 1, -1, 2, 2, 3, 4, 5, 7, 8, -2, -3])
    elif kind < 0.75:
        number = (1 << width >> 1) + random.choice([0, 0, -1, -1, 1, -2])
    elif kind < 0.88:
        number = (1 << random.choice([3, 4, 7, 8, 16, 31, 32])) + random.choice([0, -1, 1])
    else:
        number = random.getrandbits(width)
    return signed(number % (1 << width), width)


def random_float(random: Random, type: FloatType) -> int:
    """The bits of a float."""
    return float_bits(random.choice(FLOATS), type)


def literal(random: Random, type: str, number: int | None) -> str:
    """Spells `number` in this type, or a random value if it is None."""
    lanes, element = lanes_of(type)
    width = width_of(type)
    if lanes:
        count = lanes if number is None and random.random() < 0.6 else 1
        items = [literal(random, element, number) for _ in range(count)]
        return f"dense<{items[0]}>" if count == 1 else f"dense<[{', '.join(items)}]>"
    if element[0] == "f":
        format = F32 if width == 32 else F64
        bits = random_float(random, format) if number is None else float_bits(number, format)
        return f"0x{bits:0{width // 4}X}"
    bits = (random_integer(random, width) if number is None else number) % (1 << width)
    return str(bits if width == 1 else signed(bits, width))
