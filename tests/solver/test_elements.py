"""Facts flow through ops that move elements, pass them to a region, or hand arguments on."""

import pytest

import dfa
from dfa.analyses.liveness import Liveness
from dfa.analyses.ranges import Ranges
from dfa.interfaces import (
    ARGUMENTS,
    OP,
    Computes,
    If,
    IsConstant,
    MovesElements,
    PassesElements,
    Pure,
    RegionBranch,
    Route,
    Unless,
    Yields,
)
from dfa.ir import EVEN_SEGMENTS, TERMINATOR, Dialect
from dfa.lattices import BooleanLattice
from dfa.solver import DenseBackward, DenseForward, SparseBackward, SparseForward, rule

el = Dialect.get("el")
el.op("give", Yields("values"), operands="values*", traits=TERMINATOR)
el.op("pick", Pure, MovesElements("source"), operands="source index", results="result")
el.op("map", PassesElements.mapping("ins"), operands="ins*", results="outs*", regions="body")
el.op(
    "reduce",
    PassesElements.reducing("ins inits"),
    operands="ins* inits*",
    results="outs*",
    regions="body",
    traits=EVEN_SEGMENTS,
)
el.op(
    "while",
    RegionBranch(
        Route(OP, "test", "inits"),
        Route("test", "body", ARGUMENTS, when=If("values")),
        Route("test", OP, ARGUMENTS, when=Unless("values")),
        Route("body", "test"),
    ),
    operands="inits*",
    results="outs*",
    regions="test body",
)

PASSING = """
func.func @f(%secret: tensor<4xi32>, %open: tensor<4xi32>, %s: i32, %o: i32)
    -> (tensor<4xi32>, i32) {
  %m:2 = "el.map"(%secret, %open) ({
  ^bb0(%a: i32, %b: i32):
    %twice = arith.addi %b, %b : i32
    "el.give"(%a, %twice) : (i32, i32) -> ()
  }) : (tensor<4xi32>, tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  %r:2 = "el.reduce"(%m#0, %m#1, %o, %o) ({
  ^bb0(%x0: i32, %x1: i32, %y0: i32, %y1: i32):
    %z0 = arith.addi %x0, %y0 : i32
    %z1 = arith.addi %x1, %y1 : i32
    "el.give"(%z0, %z1) : (i32, i32) -> ()
  }) : (tensor<4xi32>, tensor<4xi32>, i32, i32) -> (i32, i32)
  %first = "el.pick"(%open, %o) : (tensor<4xi32>, i32) -> i32
  %chosen = "el.pick"(%open, %s) : (tensor<4xi32>, i32) -> i32
  return %m#1, %r#1 : tensor<4xi32>, i32
}
"""

LOOP = """
func.func @f(%s: i32, %o: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %r:3 = "el.while"(%zero, %s, %o) ({
  ^bb0(%i: i32, %unused: i32, %same: i32):
    %go = arith.cmpi slt, %i, %ten : i32
    "el.give"(%go) : (i1) -> ()
  }, {
  ^bb0(%j: i32, %u: i32, %k: i32):
    %next = arith.addi %j, %one : i32
    %more = arith.addi %u, %j : i32
    "el.give"(%next, %more, %k) : (i32, i32, i32) -> ()
  }) : (i32, i32, i32) -> (i32, i32, i32)
  return %r#0, %r#2 : i32, i32
}
"""


class Secret(SparseForward):
    lattice = BooleanLattice()
    per_element = True

    def entry(self, argument):
        return argument.name.lstrip("%").startswith("s")

    def selection(self, fact):
        return fact

    @rule(Computes, IsConstant)
    def compute(self, op, *operands):
        return any(operands)


def where(analysis, text, wanted=True):
    """The names of the values that have this fact."""
    module = dfa.parse(text)
    facts, listing = analysis.run(module), dfa.text.Listing(module)
    values = [result for op in module.walk() for result in op.results]
    for op in module.walk():
        values += [a for region in op.regions for block in region.blocks for a in block.arguments]
    assert all(facts.why(value) for value in values)
    return {listing.name(value) for value in values if facts[value] is wanted}


def test_facts_of_elements_flow_forward_with_no_rule():
    secret = {"%secret", "%s", "%a", "%m#0", "%x0", "%y0", "%z0", "%r#0", "%chosen"}
    assert where(Secret(), PASSING) == secret


def test_an_analysis_of_whole_values_gets_top_there():
    class Whole(Secret):
        per_element = False

    assert where(Whole(), PASSING, False) == {"%open", "%o"}


@pytest.mark.parametrize("elements", [False, True])
def test_a_rule_for_the_op_gives_its_results(elements):
    class Ruled(Secret):
        per_element = elements

        @rule("el.reduce")
        def reduce(self, op, *operands):
            return [False, True]

    assert where(Ruled(), PASSING) & {"%r#0", "%r#1"} == {"%r#1"}


def test_a_dynamic_size_selects_the_results():
    assert "%m#1" in where(Secret(), PASSING.replace("4x", "?x"))


def test_demands_flow_backward_along_the_routes():
    dead = {"%secret", "%s", "%a", "%m#0", "%x0", "%y0", "%z0", "%r#0", "%first", "%chosen"}
    assert where(Liveness(), PASSING, False) == dead


def test_demands_flow_backward_through_an_op_that_moves_elements():
    class Returned(SparseBackward):
        lattice = BooleanLattice()
        per_element = True

    text = """func.func @f(%a: tensor<4xi32>, %b: tensor<4xi32>, %i: i32) -> i32 {
      %x = "el.pick"(%a, %i) : (tensor<4xi32>, i32) -> i32
      %y = "el.pick"(%b, %i) : (tensor<4xi32>, i32) -> i32
      return %x : i32
    }"""
    assert where(Returned(), text) == {"%a", "%i", "%x"}


@pytest.mark.parametrize("direction", [DenseForward, DenseBackward])
@pytest.mark.parametrize("text", [PASSING, LOOP])
def test_a_dense_fact_crosses_the_regions(direction, text):
    class Touched(direction):
        lattice = BooleanLattice()

        def boundary(self, graph):
            return False

        @rule(Pure)
        def pure(self, op, fact):
            return fact

    function = dfa.parse(text)["f"]
    facts = Touched().run(function)
    assert not any(facts.before(op) for op in function.walk() if op is not function)


def test_a_dead_route_goes_only_where_the_op_allows_it():
    printed = str(dfa.optimize(dfa.parse(PASSING), "remove-dead-successor-inputs"))
    assert '"el.reduce"(%m#1, %o)' in printed and "%z0" not in printed
    assert '"el.map"(%secret, %open)' in printed


def test_handed_arguments_carry_facts_both_ways():
    assert where(Secret(), LOOP) == {"%s", "%unused", "%u", "%more", "%r#1"}
    assert where(Liveness(), LOOP, False) == {"%s", "%unused", "%u", "%more", "%r#1"}


def test_the_condition_refines_what_is_handed_on():
    function = dfa.parse(LOOP)["f"]
    loop, facts = function.regions[0].entry.last.previous, Ranges().run(function)
    inside, after = facts[loop.regions[1].entry.arguments[0]], facts[loop.results[0]]
    assert (inside.smin, inside.smax, after.smin, after.smax) == (0, 9, 10, 10)


def test_dead_and_unchanging_values_leave_a_loop_that_hands_arguments_on():
    printed = str(dfa.optimize(dfa.parse(LOOP), "remove-dead-successor-inputs"))
    assert '"el.while"(%zero)' in printed and ", %o : i32, i32" in printed


def test_a_loop_whose_test_fails_at_once_gives_its_initial_values():
    printed = str(dfa.optimize(dfa.parse(LOOP.replace("%i, %ten", "%ten, %ten")), "canonicalize"))
    assert "el.while" not in printed and "return %zero, %o" in printed


def test_handed_arguments_must_have_the_types_of_their_target():
    with pytest.raises(dfa.VerifyError, match="as value 1"):
        dfa.parse(
            LOOP.replace("%unused: i32", "%unused: i64")
            .replace("%s: i32", "%s: i64")
            .replace("}) : (i32, i32", "}) : (i32, i64")
        )
