import pytest

from dfa.errors import UsageError
from dfa.interfaces import Add, Constant, DivU, Mul, ShrU, Sub, Xor
from dfa.lattices import TOP, FlatLattice, MayBits
from dfa.solver import SparseBackward, SparseForward, rule
from dfa.testing import CheckFailed, check_rules


class Parity(SparseForward):
    lattice = FlatLattice()

    @rule(Constant)
    def constant(self, op, bits):
        return bits % 2

    @rule(Add, Sub)
    def add(self, op, left, right):
        return (left + right) % 2

    def holds(self, fact, value):
        return value % 2 == fact


class Demand(SparseBackward):
    lattice = MayBits()

    @rule(Xor)
    def same_bits(self, op, wanted):
        return wanted

    def holds(self, fact, value, other):
        return (value ^ other) & fact == 0


def test_sound_rules_pass_on_every_pair_of_facts():
    assert check_rules(Parity).checked == 8 * 3 * 3
    assert check_rules(Demand, range(16)).checked == 18


@pytest.mark.parametrize("name", ["constants", "ranges", "known-bits"])
def test_the_rules_of_a_built_in_analysis_are_sound(name):
    assert check_rules(name, limit=40).checked > 5000


def test_an_unsound_rule_is_shown_with_its_operands():
    class Halves(Parity):
        @rule(DivU)
        def divide(self, op, left, right):
            return left

    with pytest.raises(
        CheckFailed, match=r"arith.divui.*facts \[0, 0\] it gives 0, but .* gives 1"
    ):
        check_rules(Halves)


def test_a_rule_that_is_not_monotone_is_refuted():
    class KnowsLessOfMore(Parity):
        @rule(Mul, lifted=False)
        def multiply(self, op, left, right):
            return 0 if left == 0 and right is TOP else TOP

    with pytest.raises(CheckFailed, match="not monotone"):
        check_rules(KnowsLessOfMore)


def test_an_unsound_backward_rule_is_refuted():
    class Shifts(Demand):
        @rule(ShrU)
        def shift(self, op, wanted):
            return [wanted, -1]

    with pytest.raises(CheckFailed, match=r"arith.shrui.*of operand 0"):
        check_rules(Shifts, range(16))


def test_a_check_of_no_rule_fails():
    with pytest.raises(CheckFailed, match="no rule for any"):
        check_rules(Parity, ops=["arith.muli %a, %b : i4"])
    with pytest.raises(UsageError, match="not a sparse analysis"):
        check_rules("slot-liveness")
