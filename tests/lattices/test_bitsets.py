"""A `Bitset` is the number that an `int` would be."""

from hypothesis import given, settings
from hypothesis import strategies as st

from dfa.lattices import bit_field, bit_positions, members, with_bit, without_bits

# Most faults would be at the borders of leaves and of subtrees.
NUMBERS = st.builds(
    lambda leaf, off: max(2048 * leaf + off, 0), st.integers(0, 17), st.integers(-2, 2)
)
PICKS = st.integers(0, 40)
STEPS = st.tuples(st.sampled_from("++++-|||&"), PICKS, PICKS, NUMBERS, NUMBERS)


@settings(max_examples=300)
@given(st.lists(STEPS, min_size=10, max_size=40))
def test_any_edits_give_what_they_give_on_an_int(steps):
    made = [(number, number) for number in (0, -1, 5, 1 << 9000 | 2, ~(1 << 5000))]
    for kind, one, other, first, count in steps:
        (bits, number), (more, theirs) = made[-1 - one % len(made)], made[other % len(made)]
        mask = (1 << count) - 1
        if kind == "+":
            made.append((with_bit(bits, first), number | 1 << first))
        elif kind == "-":
            made.append((without_bits(bits, first, count), number & ~(mask << first)))
        elif kind == "|":
            made.append((bits | more, number | theirs))
        else:
            made.append((bits & more, number & theirs))
        bits, number = made[-1]
        assert int(bits) == number and hash(bits) == hash(number) and bool(bits) == bool(number)
        assert bit_field(bits, first, count) == number >> first & mask
        assert [bits == each for each, _ in made] == [number == each for _, each in made]
        assert [bits != each for each, _ in made] == [number != each for _, each in made]
        if number >= 0:
            assert sum(1 << at for at in bit_positions(bits)) == number
            assert members(bits, range(count)) == bit_positions(number & mask)


def test_a_long_set_shares_what_an_edit_leaves_alone():
    bits = 0
    for number in range(0, 100_000, 7):
        bits = with_bit(bits, number)
    more = with_bit(bits, 99_999)
    assert more.low is bits.low and more != bits
    assert bits | more is more and more | bits is more and with_bit(more, 7) is more
