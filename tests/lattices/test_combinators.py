from dfa.lattices import (
    BOTTOM,
    TOP,
    Bits,
    BitsLattice,
    FlatLattice,
    Interval,
    IntervalLattice,
    Map,
    MapLattice,
    MaySet,
    ProductLattice,
)


def test_a_map_joins_key_by_key_and_forgets_what_equals_its_default():
    lattice = MapLattice(FlatLattice())
    left, right = lattice.top.set("a", 1).set("b", 2), lattice.top.set("a", 1).set("b", 3)
    assert lattice.join(left, right) == Map(TOP, {"a": 1})
    assert lattice.join(lattice.bottom.set("c", 4), left) == left
    assert lattice.meet(left, right)["b"] is BOTTOM
    assert left.set("a", TOP).set("b", TOP) == lattice.top
    assert left["b"] == 2


def test_a_product_reduces_what_it_makes():
    def reduce(parity, numbers):
        return parity, frozenset(n for n in numbers if parity in (TOP, n % 2))

    lattice = ProductLattice(FlatLattice(), MaySet(), reduce=reduce)
    odd, even = lattice.make(1, {1, 2, 3}), lattice.make(0, {1, 2})
    assert odd == (1, {1, 3})
    assert lattice.join(odd, even) == (TOP, {1, 2, 3})
    assert lattice.make(BOTTOM, {1}) is lattice.bottom


def test_products_and_maps_widen_their_parts():
    intervals = IntervalLattice()
    old = Interval.exactly(8, 1)
    new = intervals.join(old, Interval.exactly(8, 2))
    assert ProductLattice(intervals).widen((old,), (new,))[0].limits(True) == (1, 127)
    wide = MapLattice(intervals).widen(Map(TOP, {"i": old}), Map(TOP, {"i": new}))
    assert wide["i"].limits(True) == (1, 127)


def test_facts_of_different_widths_have_nothing_in_common():
    assert IntervalLattice().join(Interval.full(8), Interval.full(16)) is TOP
    assert BitsLattice().meet(Bits.full(8), Bits.full(16)) is BOTTOM
