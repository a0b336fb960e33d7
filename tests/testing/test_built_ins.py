import pytest

from dfa.errors import UsageError
from dfa.lattices import BooleanLattice
from dfa.solver import SparseForward
from dfa.testing import CheckFailed, check_analysis, check_op

ANALYSES = """aliases conditions constants known-bits live-values liveness ranges
    reaching-definitions slot-liveness"""


@pytest.mark.parametrize("name", ANALYSES.split())
def test_the_facts_of_a_built_in_analysis_hold(name):
    assert check_analysis(name, examples=25).checked >= 22


def test_the_built_in_ops_do_what_they_declare():
    assert check_op(examples=100).checked >= 90


def test_an_op_that_never_runs_fails_its_check():
    with pytest.raises(CheckFailed, match="no program ran it"):
        check_op("scf.if", features=[], examples=3)


def test_an_analysis_must_say_what_it_means():
    class Silent(SparseForward):
        lattice = BooleanLattice()

    with pytest.raises(UsageError, match="needs a method 'holds'"):
        check_analysis(Silent)
