"""Analyses and passes work through examples/custom_loop.py, of which they know nothing."""

import pytest

import dfa
from dfa.interpreter import run
from dfa.solver import AnalysisCache
from dfa.solver.registry import BUILT_IN
from dfa.testing import check_analysis, check_op

PROGRAM = """
func.func @main(%n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c20 = arith.constant 20 : index
  %seven = arith.constant 7 : i32
  %end = arith.minsi %n, %c20 : index
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  %kept, %idle, %view = "my.loop"(%c0, %end, %c4, %seven, %x, %x) ({
  ^body(%i: index, %same: i32, %spinning: i32, %unused: i32):
    %old = memref.load %slot[] : memref<i32>
    %small = arith.index_cast %i : index to i8
    %new = arith.addi %old, %same : i32
    memref.store %new, %slot[] : memref<i32>
    %spun = arith.muli %spinning, %spinning : i32
    "my.next"(%same, %spun, %x) : (i32, i32, i32) -> ()
  }) : (index, index, index, i32, i32, i32) -> (i32, i32, i32)
  %sum = memref.load %slot[] : memref<i32>
  %result = arith.addi %sum, %kept : i32
  return %result : i32
}"""


@pytest.fixture(scope="module", autouse=True)
def loaded(example):
    example("custom_loop")


def test_analyses_follow_its_routes():
    module, cache = dfa.parse(PROGRAM), AnalysisCache()
    values = {v.name: v for op in module.walk() for v in op.results}
    block = values["%old"].block

    def shown(analysis, fact):
        facts = cache.named(analysis, module)
        return facts.analysis_at(block).show(fact(facts), lambda value: value.name)

    assert shown("constants", lambda facts: facts[values["%kept"]]) == "7"
    assert shown("ranges", lambda facts: facts[values["%small"]]) == "[0, 16]"
    assert shown("known-bits", lambda facts: facts[values["%small"]]) == "??????00"
    assert shown("liveness", lambda facts: facts[values["%spun"]]) == "dead"
    assert shown("reaching-definitions", lambda f: f.before(block.first)) == "{%slot: 15:5 | 9:3}"
    assert shown("slot-liveness", lambda facts: facts.before(block.last)) == "{%slot}"
    assert shown("live-values", lambda facts: facts.after(block.last)) == "{%x, %slot}"


def test_its_declaration_and_all_facts_hold_when_it_runs():
    assert check_op("my.loop", programs=[PROGRAM], examples=0).checked
    for analysis in BUILT_IN:
        # The program has no branch, so `conditions` has nothing to say of it.
        silent = analysis == "conditions"
        assert check_analysis(
            analysis, programs=[PROGRAM], examples=0, allow_vacuous=silent
        ).checked


@pytest.mark.parametrize("passes", [["mem2reg", "remove-dead-successor-inputs"], []])
def test_passes_promote_a_slot_through_it_and_drop_its_dead_inputs(passes):
    module = dfa.optimize(dfa.parse(PROGRAM), *passes)
    [loop] = [op for op in module.walk() if op.name == "my.loop"]
    assert "memref" not in dfa.to_text(module)
    assert len(loop.results) <= 2
    assert [run(module, "main", [n, 100]).results for n in (0, 9)] == [(107,), (128,)]
