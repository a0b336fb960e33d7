import itertools

import pytest

from dfa.analyses.integers import RangesAndBits
from dfa.arithmetic.intervals import between, bounded
from dfa.lattices import (
    BOTTOM,
    TOP,
    Bits,
    BitsLattice,
    BooleanLattice,
    Cofinite,
    FlatLattice,
    Interval,
    IntervalLattice,
    Map,
    MapLattice,
    MayBits,
    MaySet,
    MustBits,
    MustSet,
    ProductLattice,
)
from dfa.testing import check_lattice

FINITE = [frozenset(items) for items in ("", "a", "b", "ab", "bc")]
SETS = FINITE + [Cofinite(items) for items in FINITE]
FLAT = [BOTTOM, 0, 1, TOP]
BOUNDS = itertools.product(range(8), range(8), range(-4, 4), range(-4, 4))
INTERVALS = [*dict.fromkeys(filter(None, [bounded(3, *each) for each in BOUNDS])), Interval.full(4)]
BITS = [*dict.fromkeys(Bits(3, a, b) for a in range(8) for b in range(8)), Bits.full(4)]
MAPS = [Map(default, {"a": a, "b": b}) for default, a, b in itertools.product(FLAT, repeat=3)]


def counting(n):
    return between(64, -n, n)


def counting_both(n):
    return RangesAndBits().enclose(Interval.exactly(64, n))


LATTICES = {
    "boolean": (BooleanLattice(), [False, True], None),
    "flat": (FlatLattice(), [0, 1, "a", (1, 2)], None),
    "may set": (MaySet(), SETS, None),
    "must set": (MustSet(), SETS, None),
    "may bits": (MayBits(), range(-4, 8), None),
    "must bits": (MustBits(), range(-4, 8), None),
    "map": (MapLattice(FlatLattice()), MAPS, None),
    "map of intervals": (
        MapLattice(IntervalLattice()),
        [Map(TOP, {"a": each}) for each in INTERVALS],
        lambda n: Map(TOP, {"a": counting(n)}),
    ),
    "product": (
        ProductLattice(IntervalLattice(), FlatLattice()),
        list(itertools.product(INTERVALS, FLAT)),
        lambda n: (counting(n), 0),
    ),
    "intervals": (IntervalLattice(), INTERVALS, counting),
    "bits": (BitsLattice(), BITS, lambda n: Bits(64, n)),
    "ranges and bits": (
        RangesAndBits.lattice,
        map(RangesAndBits().enclose, INTERVALS),
        counting_both,
    ),
}


@pytest.mark.parametrize("name", LATTICES)
def test_a_ready_made_lattice_obeys_the_laws(name):
    lattice, facts, chain = LATTICES[name]
    assert check_lattice(lattice, facts, chain=chain, examples=100).checked
