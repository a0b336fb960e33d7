import pytest
from hypothesis import strategies as st

from dfa import lattices
from dfa.arithmetic.intervals import between
from dfa.lattices import Bits, Cofinite, Lattice
from dfa.testing import CheckFailed, check_lattice

SETS = [frozenset(), frozenset("a"), frozenset("ab"), frozenset("c"), Cofinite("a"), Cofinite("bc")]
FLAT, MAPS = lattices.FlatLattice(), lattices.MapLattice(lattices.FlatLattice())
INTERVALS = [
    between(4, a, b, sign) for a in range(8) for b in range(a, 8) for sign in (False, True)
]
INTERVALS += [between(4, -a, b) for a in range(9) for b in range(8)]
INTERVALS += [between(4, a, b, False) for a in range(8) for b in range(8, 16)]


@pytest.mark.parametrize(
    ("lattice", "facts"),
    [
        (lattices.BooleanLattice(), [False, True]),
        (FLAT, [0, 1, "a"]),
        (lattices.MaySet(), SETS),
        (lattices.MustSet(), SETS),
        (lattices.MayBits(), range(-4, 8)),
        (lattices.MustBits(), range(-4, 8)),
        (
            lattices.ProductLattice(FLAT, lattices.MayBits()),
            [(0, 1), (1, 2), (0, 3), (FLAT.top, 1)],
        ),
        (
            MAPS,
            [
                lattices.Map(d, {k: v})
                for d in (FLAT.bottom, FLAT.top)
                for k in "ab"
                for v in (0, 1)
            ],
        ),
        (lattices.IntervalLattice(), INTERVALS),
        (
            lattices.BitsLattice(),
            [Bits(4, a, b) for a in range(16) for b in range(16) if not a & b],
        ),
    ],
)
def test_a_built_in_lattice_keeps_the_laws(lattice, facts):
    assert check_lattice(lattice, facts, examples=60).checked >= 64


def test_widening_intervals_ends():
    facts = [between(64, 0, 1)]
    assert check_lattice(
        lattices.IntervalLattice(), facts, chain=lambda n: between(64, -n, n)
    ).checked


class Greatest(Lattice):
    bottom, top = 0, float("inf")

    def join(self, left, right):
        return max(left, right)


def test_an_endless_chain_needs_widening():
    assert check_lattice(Greatest(), st.integers(0, 99), examples=30).checked >= 30
    with pytest.raises(CheckFailed, match="still rises after 1000 widenings"):
        check_lattice(Greatest(), [1], chain=lambda n: n)


def test_a_broken_law_is_shown_with_small_facts():
    class Sum(Greatest):
        def join(self, left, right):
            return left + right

    with pytest.raises(CheckFailed, match=r"Sum breaks the law .* for a = [01]\b"):
        check_lattice(Sum(), st.integers(0, 10**6))


def test_a_widening_that_falls_is_refuted():
    class Stuck(Greatest):
        def widen(self, old, new):
            return old

    with pytest.raises(CheckFailed, match="widen"):
        check_lattice(Stuck(), [1, 2])
