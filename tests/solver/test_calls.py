"""Which calls are followed, by each of the four kinds of analysis."""

import pytest

from dfa.analyses.constants import Constants
from dfa.analyses.liveness import Liveness
from dfa.analyses.ranges import Ranges
from dfa.interfaces import Pure
from dfa.lattices import BOTTOM, TOP, Interval, MaySet
from dfa.solver import DenseBackward, DenseForward, rule

PROGRAM = """
func.func VISIBILITY @callee(%x: i32) -> i32 {
  return %x : i32
}
func.func private @external(i32) -> i32
func.func @main() -> i32 {
  %seven = arith.constant 7 : i32
  %direct = call @callee(%seven) : (i32) -> i32
  %outside = call @external(%seven) : (i32) -> i32
  EXTRA
  return %direct : i32
}"""
INDIRECT = """%address = func.constant @callee : (i32) -> i32
  %indirect = func.call_indirect %address(%seven) : (i32) -> i32"""


@pytest.fixture
def program(named):
    return lambda visibility="private", extra="": named(
        PROGRAM.replace("VISIBILITY", visibility).replace("EXTRA", extra)
    )


def test_facts_go_into_and_out_of_a_private_function(program):
    p = program()
    facts = Constants().run(p.module)
    assert (facts[p["x"]], facts[p["direct"]], facts[p["outside"]]) == (7, 7, TOP)


@pytest.mark.parametrize(
    ("visibility", "extra"),
    [("", ""), ("private", INDIRECT), ("private", '"other.op"() {f = @callee} : () -> ()')],
)
def test_a_function_that_others_can_reach_knows_nothing_of_its_arguments(
    program, visibility, extra
):
    p = program(visibility, extra)
    facts = Constants().run(p.module)
    assert facts[p["x"]] is facts[p["direct"]] is TOP


def test_an_indirect_call_gives_top(program):
    p = program(extra=INDIRECT)
    assert Constants().run(p.module)[p["indirect"]] is TOP


def test_calls_can_be_switched_off(program):
    p = program()
    facts = Constants().run(p.module, interprocedural=False)
    assert facts[p["x"]] is facts[p["direct"]] is TOP


def test_a_rule_for_a_name_models_the_callee(program):
    class Modelled(Constants):
        @rule("@external", "@callee")
        def successor(self, op, argument):
            return argument + 1

    p = program()
    facts = Modelled().run(p.module)
    assert (facts[p["outside"]], facts[p["direct"]], facts[p["x"]]) == (8, 8, TOP)


RECURSION = """
func.func private @count(%n: i32, %idle: i32) -> i32 {
  %one = arith.constant 1 : i32
  %limit = arith.constant 1000000000 : i32
  %more = arith.cmpi slt, %n, %limit : i32
  %r = scf.if %more -> i32 {
    %next = arith.addi %n, %one : i32
    %same = arith.addi %idle, %one : i32
    %inner = func.call @count(%next, %same) : (i32, i32) -> i32
    scf.yield %inner : i32
  } else {
    scf.yield %n : i32
  }
  return %r : i32
}
func.func private @unused(%never: i32) {
  return
}
func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %total = call @count(%zero, %zero) : (i32, i32) -> i32
  return %total : i32
}"""


def test_recursion_is_widened_and_then_narrowed(named):
    p = named(RECURSION)
    facts = Ranges().run(p.module)
    assert facts[p["n"]].limits(True) == (0, 10**9)
    assert facts[p["total"]].smin == 10**9
    assert facts[p["idle"]] == Interval.full(32)
    assert facts[p["never"]] is BOTTOM


def test_an_argument_that_only_feeds_itself_is_not_demanded(named):
    p = named(RECURSION)
    facts = Liveness().run(p.module)
    assert [facts[p[name]] for name in ("n", "inner", "idle", "same")] == [True, True, False, False]


@pytest.mark.parametrize("visibility", ["", "private"])
def test_a_recursion_that_never_returns_settles(named, visibility):
    p = named(f"""
    func.func {visibility} @forever(%n: i32) -> i32 {{
      %one = arith.constant 1 : i32
      %r = call @forever(%one) : (i32) -> i32
      return %r : i32
    }}
    func.func @main() -> i32 {{
      %two = arith.constant 2 : i32
      %never = call @forever(%two) : (i32) -> i32
      return %never : i32
    }}""")
    facts = Ranges().run(p.module)
    assert 1 in facts[p["n"]] and 2 in facts[p["n"]]
    assert facts[p["never"]] is BOTTOM
    assert not facts.reachable(p["never"].op.next)


class Marks:
    """The marks that control may have passed, or may yet pass."""

    lattice = MaySet()

    def boundary(self, graph):
        return frozenset()

    @rule(Pure)
    def nothing(self, op, marks):
        return marks

    @rule("other.mark")
    def mark(self, op, marks):
        return marks | {op.result.name[1:]}


class Passed(Marks, DenseForward):
    pass


class Ahead(Marks, DenseBackward):
    pass


DENSE = """
func.func private @helper(%again: i1) {
  %b = "other.mark"() : () -> i1
  scf.if %again {
    func.call @helper(%b) : (i1) -> ()
    %c = "other.mark"() : () -> i1
  }
  return
}
func.func private @external()
func.func @main() {
  %a = "other.mark"() : () -> i1
  call @helper(%a) : (i1) -> ()
  %d = "other.mark"() : () -> i1
  EXTRA
  %e = "other.mark"() : () -> i1
  return
}"""


def test_a_dense_forward_fact_passes_through_a_recursive_callee(named):
    p = named(DENSE.replace("EXTRA", "call @external() : () -> ()"))
    facts = Passed().run(p.module)
    assert facts.before(p["b"].op) == {"a", "b"}
    assert facts.before(p["d"].op) == {"a", "b", "c"}
    assert facts.before(p["e"].op) == Passed.lattice.top


def test_a_dense_backward_fact_passes_through_a_recursive_callee(named):
    p = named(DENSE.replace("EXTRA", ""))
    facts = Ahead().run(p.module)
    assert facts.after(p["c"].op) == {"c", "d", "e"}
    assert facts.after(p["a"].op) == {"b", "c", "d", "e"}
    assert Ahead().run(p.module, interprocedural=False).after(p["a"].op) == Ahead.lattice.top
