"""The cache, stale results, and explanations."""

import pytest

import dfa
from dfa import StaleResultError, UsageError
from dfa.analyses.constants import Constants
from dfa.analyses.liveness import Liveness
from dfa.analyses.ranges import Ranges
from dfa.analyses.reaching_definitions import ReachingDefinitions
from dfa.ir import Builder
from dfa.lattices import TOP
from dfa.solver import AnalysisCache

MODULE = """func.func private @callee(%x: i32) -> i32 {
  return %x : i32
}
func.func @caller(%any: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = call @callee(%one) : (i32) -> i32
  return %r : i32
}
func.func @apart(%y: i32) -> i32 {
  %ten = arith.constant 10 : i32
  %slot = memref.alloca() : memref<i32>
  %small = arith.cmpi ult, %y, %ten : i32
  scf.if %small {
    %twice = arith.addi %y, %y : i32
    memref.store %twice, %slot[] : memref<i32>
  }
  %loaded = memref.load %slot[] : memref<i32>
  return %loaded : i32
}"""


@pytest.fixture
def counted():
    class Counted(Constants):
        solved = []  # noqa: RUF012

        def prepare(self, graphs):
            self.solved += [graph.scope for graph in graphs if graph.scope.parent is not None]

    return Counted


def test_an_edit_costs_only_the_functions_that_it_can_affect(named, counted):
    p, cache = named(MODULE), AnalysisCache()
    callee, caller, apart = p.module.regions[0].entry.ops
    assert cache.get(counted, p.module)[p["x"]] == 1
    counted.solved.clear()
    cache.get(counted, p.module)
    assert counted.solved == []
    p["twice"].op.set_operand(0, p["ten"])
    cache.get(counted, p.module)
    assert counted.solved == [apart]
    p["r"].op.set_operand(0, p["any"])
    assert cache.get(counted, p.module)[p["x"]] is TOP
    assert counted.solved == [apart, callee, caller]


def test_taking_an_address_elsewhere_changes_the_facts_of_a_function(named):
    p, cache = named(MODULE), AnalysisCache()
    assert cache.get(Constants, p.module)[p["x"]] == 1
    mention = {"f": p["r"].op.attr("callee")}
    Builder.before(p["ten"].op).create("other.op", attributes=mention)
    assert cache.get(Constants, p.module)[p["x"]] is TOP


def test_a_stale_result_refuses_to_answer(named):
    p = named(MODULE)
    sparse, dense = Constants().run(p.module), ReachingDefinitions().run(p.module)
    op = p["loaded"].op
    dense.before(op)
    p["twice"].op.set_operand(0, p["ten"])
    for read in (lambda: sparse[p["x"]], lambda: sparse.reachable(op), lambda: dense.before(op)):
        with pytest.raises(StaleResultError, match="edited after"):
            read()


def test_a_local_result_outlives_an_edit_to_another_function(named):
    p = named(MODULE)
    facts = AnalysisCache().local(Constants, p["one"].op.parent_op)
    p["twice"].op.set_operand(0, p["ten"])
    assert facts[p["one"]] == 1


@pytest.mark.parametrize("whole", [True, False])
def test_a_value_from_elsewhere_has_no_fact(named, whole):
    p = named(MODULE)
    facts = Constants().run(p.module if whole else p["one"].op.parent_op)
    with pytest.raises(UsageError, match="not inside"):
        facts[named(MODULE)["one"]]


def chain(steps):
    return [(step.op.position.line, step.reason) for step in steps]


def test_why_follows_a_fact_through_a_call(named):
    p = named(MODULE)
    assert chain(Constants().run(p.module).why(p["r"])) == [
        (2, "returned here"),
        (6, "passed by this call"),
        (5, "by the rule for 'arith.constant'"),
    ]


def test_why_names_the_branch_that_refined_a_fact(named):
    p = named(MODULE)
    steps = Ranges().run(p.module).why(p["twice"])
    assert [(step.op.position.line, str(step.fact)) for step in steps[:2]] == [
        (14, "[0, 18]"),
        (13, "[0, 9]"),
    ]
    assert "ult" in steps[1].reason


def test_why_explains_a_counter_by_its_bounds(named):
    p = named("""func.func @f(%n: index) {
      %one = arith.constant 1 : index
      scf.for %i = %one to %n step %one {}
      return
    }""")
    steps = Ranges().run(p.module).why(p["i"])
    assert [step.value.name for step in steps] == ["%i", "%one", "%n"]


def test_why_follows_a_demand_to_the_op_that_makes_it(named):
    p = named(MODULE)
    assert [line for line, _ in chain(Liveness().run(p.module).why(p["ten"]))] == [12, 13]


def test_why_lists_the_ops_that_changed_a_dense_fact(named):
    p = named(MODULE)
    steps = chain(ReachingDefinitions().run(p.module).why(p["loaded"]))
    assert {line for line, reason in steps if reason.startswith("changed")} == {11, 15}


def test_a_module_without_functions_can_be_analysed():
    module = dfa.parse("")
    assert Ranges().run(module).reachable(module.regions[0].entry)
