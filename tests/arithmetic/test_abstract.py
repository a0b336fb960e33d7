"""Intervals and known bits against the concrete kernels, on every pattern of small widths."""

import itertools
import random

import pytest

from dfa.arithmetic import UndefinedBehavior
from dfa.arithmetic.bits import Bits
from dfa.arithmetic.bounded_bits import compute_bounded, reduced
from dfa.arithmetic.integers import integer_kernel
from dfa.arithmetic.intervals import Interval, between, bounded, union, wrapped
from dfa.arithmetic.on_bits import compute_bits
from dfa.arithmetic.on_intervals import compute_interval, restrict
from dfa.interfaces import DISJOINT, EDGE_IS_POISON, EXACT, NNEG, NSW, NUW, POISON, primitive

PREDICATES = ["eq", "ne", *[order + test for order in "su" for test in ("lt", "le", "gt", "ge")]]
WRAPS = (0, NSW, NUW, NSW | NUW)
BINARY = {
    **dict.fromkeys(["add", "sub", "mul", "shl"], WRAPS),
    **dict.fromkeys(["divs", "divu", "shrs", "shru"], (0, EXACT)),
    **dict.fromkeys(["ceildivs", "ceildivu", "floordivs", "rems", "remu", "and", "xor"], (0,)),
    **dict.fromkeys(["mins", "minu", "maxs", "maxu", "scmp", "ucmp"], (0,)),
    **dict.fromkeys(["adds-sat", "addu-sat", "subs-sat", "subu-sat"], (0,)),
    "or": (0, DISJOINT),
}
UNARY = dict.fromkeys(["abs", "ctlz", "cttz"], (0, EDGE_IS_POISON)) | {"ctpop": (0,)}
CASES = [
    *[(name, flags, "", 2, 0) for name in BINARY for flags in BINARY[name]],
    *[(name, flags, "", 1, 0) for name in UNARY for flags in UNARY[name]],
    *[("compare", 0, predicate, 2, None) for predicate in PREDICATES],
    *[("trunc", flags, "", 1, -2) for flags in WRAPS],
    *[(name, 0, "", 1, change) for name in ("casts", "castu") for change in (-2, 0, 2)],
    *[("exts", 0, "", 1, 2), ("extu", 0, "", 1, 2), ("extu", NNEG, "", 1, 2)],
    ("bitreverse", 0, "", 1, 0),
]


def hull(width, patterns):
    result = None
    for pattern in patterns:
        result = union(result, Interval.exactly(width, pattern))
    return result


def some_interval(rng, width):
    return hull(width, [rng.randrange(1 << width) for _ in range(rng.choice([1, 2, 2, 3, 5]))])


def some_bits(rng, width):
    return Bits(width, rng.getrandbits(width), rng.getrandbits(width) & rng.getrandbits(width))


def some_product(rng, width):
    interval, bits = (
        some_interval(rng, width),
        Bits(width, rng.getrandbits(width), ~rng.randrange(4)),
    )
    return reduced(interval, bits) or reduced(interval, Bits.full(width))


def patterns_of(fact):
    return [pattern for pattern in range(1 << fact.width) if pattern in fact]


def outcomes(kernel, operands):
    for patterns in itertools.product(*map(patterns_of, operands)):
        try:
            result = kernel(*patterns)
        except UndefinedBehavior:
            continue
        if result is not POISON:
            yield result


DOMAINS = {
    "intervals": (some_interval, compute_interval),
    "bits": (some_bits, lambda which, flags, *rest: compute_bits(which, *rest)),
    "both": (some_product, compute_bounded),
}


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_result_has_every_pattern_that_the_primitive_can_give(domain):
    rng, (some, compute) = random.Random(1), DOMAINS[domain]
    for (name, flags, predicate, arity, change), width in itertools.product(CASES, (1, 3, 4)):
        result = 1 if change is None else max(width + change, 1)
        kernel = integer_kernel(name, width, result, flags, predicate)
        for _ in range(60):
            operands = [some(rng, width) for _ in range(arity)]
            fact = compute(primitive(name), flags, predicate, result, operands)
            for pattern in outcomes(kernel, operands):
                assert fact is not None, (name, flags, operands)
                assert pattern in fact, (name, flags, predicate, operands, fact)


@pytest.mark.parametrize("name", ["add", "sub", "mins", "maxu"])
def test_a_result_is_the_least_interval_that_will_do(name):
    rng, kernel = random.Random(2), integer_kernel(name, 4, 4, 0, "")
    for _ in range(300):
        operands = [some_interval(rng, 4), some_interval(rng, 4)]
        fact = compute_interval(primitive(name), 0, "", 4, operands)
        assert fact == hull(4, outcomes(kernel, operands)), operands


@pytest.mark.parametrize("predicate", PREDICATES)
def test_a_comparison_restricts_an_interval_to_just_what_can_satisfy_it(predicate):
    rng, holds = random.Random(3), integer_kernel("compare", 4, 1, 0, predicate)
    for _ in range(300):
        left, right = some_interval(rng, 4), some_interval(rng, 4)
        able = [a for a in patterns_of(left) if any(holds(a, b) for b in patterns_of(right))]
        assert restrict(left, predicate, right) == hull(4, able)


def test_every_way_to_make_an_interval_gives_tight_bounds():
    for low, high in itertools.combinations_with_replacement(range(-12, 13), 2):
        numbers = range(low, high + 1)
        assert wrapped(3, low, high) == hull(3, numbers)
        assert between(3, low, high) == hull(3, [n for n in numbers if -4 <= n < 4])
        assert between(3, low, high, False) == hull(3, [n for n in numbers if 0 <= n < 8])
        assert bounded(3, 1, 6, low, high) == hull(
            3, [n for n in (1, 2, 3, -4, -3, -2) if n in numbers]
        )


def test_swapping_bytes_moves_the_unknown_bits_too():
    swapped = compute_bits(primitive("bswap"), "", 16, [Bits(16, 0x1200, 0x000F)])
    assert swapped == Bits(16, 0x0012, 0x0F00)
