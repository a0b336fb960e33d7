"""Every built-in analysis, against runs of generated programs."""

import pytest

from dfa.analyses.integers import RangesAndBits
from dfa.solver.registry import BUILT_IN
from dfa.testing import check_analysis, check_rules


@pytest.mark.parametrize("analysis", [*BUILT_IN, RangesAndBits])
def test_facts_hold_on_every_run(analysis):
    assert check_analysis(analysis, examples=40).checked >= 30


@pytest.mark.parametrize("analysis", ["constants", "known-bits", "ranges"])
def test_rules_hold_for_all_small_operands(analysis):
    assert check_rules(analysis, limit=40).checked


def test_a_lifetime_mark_is_not_a_definition():
    program = """func.func @main() {
      %one = llvm.mlir.constant(1 : i32) : i32
      %slot = llvm.alloca %one x i8 : (i32) -> !llvm.ptr
      llvm.intr.lifetime.start %slot : !llvm.ptr
      return
    }"""
    assert check_analysis("reaching-definitions", programs=[program], examples=0).checked
