"""The schedules of `-O`."""

import pytest

import dfa
from dfa.errors import UsageError

ACROSS_CALLS = """
func.func private @callee(%x: i32) -> (i1, i32) {
  %limit = arith.constant 300 : i32
  %small = arith.cmpi ult, %x, %limit : i32
  return %small, %x : i1, i32
}
func.func @f(%byte: i8) -> (i1, i1) {
  %wide = arith.extui %byte : i8 to i32
  %r:2 = call @callee(%wide) : (i32) -> (i1, i32)
  %limit = arith.constant 400 : i32
  %large = arith.cmpi ugt, %r#1, %limit : i32
  return %r#0, %large : i1, i1
}
"""


def optimised(text, schedule):
    module = dfa.parse(text)
    dfa.optimize(module, f"optimize{{schedule={schedule}}}")
    return str(module)


def test_each_schedule_takes_the_range_of_an_argument_into_the_callee():
    assert "300" not in optimised(ACROSS_CALLS, "quick")
    assert "cmpi" not in optimised(ACROSS_CALLS, "thorough")


def test_an_unknown_schedule_is_refused():
    with pytest.raises(UsageError, match="auto, quick or thorough, not 'slow'"):
        optimised(ACROSS_CALLS, "slow")
