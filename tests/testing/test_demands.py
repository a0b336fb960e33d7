"""What counts as a difference when the check of a backward analysis changes a value."""

import pytest

from dfa.solver import find_analysis, rule
from dfa.testing import CheckFailed, check_analysis

UNUSED_TENSOR = """
// input: @main({size}, 1)
func.func @main(%a: index, %b: index) {{
  %size = arith.remui %a, %b : index
  %unused = tensor.splat %a[%size] : tensor<?xindex>
  return
}}
"""
SPINS = """
// input: @main(0)
func.func @main(%n: i8) {
  %again = arith.trunci %n : i8 to i1
  cf.br ^loop
^loop:
  %zero = arith.constant 0 : i8
  %unused = tensor.splat %zero : tensor<256xi8>
  cf.cond_br %again, ^loop, ^exit
^exit:
  return
}
"""


@pytest.mark.parametrize("size", [5_000_000, 2**60], ids=["fuel", "size"])
def test_a_tensor_past_the_interpreters_limits_refutes_nothing(size):
    report = check_analysis("liveness", programs=[UNUSED_TENSOR.format(size=size)], examples=0)
    assert report.checked == 1


def test_a_change_that_makes_a_loop_endless_is_a_difference():
    class Forgetful(find_analysis("liveness")):
        @rule("arith.trunci")
        def truncate(self, op, needed):
            return False

    with pytest.raises(CheckFailed, match=r"has the fact dead.* ran out of fuel"):
        check_analysis(Forgetful, programs=[SPINS], examples=0)
