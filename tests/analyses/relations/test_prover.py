"""Each question is a comparison whose name says what the prover must answer."""

import re

import pytest

from dfa.analyses.relations import Relations, spelled
from dfa.errors import StaleResultError
from dfa.lattices import BooleanLattice
from dfa.solver import SparseForward, rule
from dfa.testing import check_analysis, check_transform
from dfa.text import parse

ANSWERS = {"yes": True, "no": False, "open": None}
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : i8\n" for n in (0, 1, 2, 3, 9, 10, 127))


def function(body, arguments="%a: i8, %b: i8, %c: i8, %p: i1"):
    module = parse(f"func.func @f({arguments}) {{\n{CONSTANTS}{body}\nreturn\n}}")
    values = {
        value.name: value
        for op in module.walk()
        for value in [*op.results, *[a for r in op.regions for b in r.blocks for a in b.arguments]]
    }
    return Relations().run(module).prover(values["%c0"]), values


def check(body, *arguments):
    prover, values = function(body, *arguments)
    asked = {name: re.fullmatch(r"%(yes|no|open)\d*", name or "") for name in values}
    wanted = {name: ANSWERS[match[1]] for name, match in asked.items() if match}
    assert wanted
    assert {name: prover.outcome(values[name].op) for name in wanted} == wanted


def test_comparisons_chain_within_one_signedness():
    check("""
    %ab = arith.cmpi slt, %a, %b : i8
    %bc = arith.cmpi slt, %b, %c : i8
    %next = arith.addi %a, %c1 : i8
    %open = arith.cmpi slt, %a, %next : i8
    scf.if %ab {
      %yes = arith.cmpi slt, %a, %next : i8
      scf.if %bc {
        %yes2 = arith.cmpi slt, %next, %c : i8
        %no = arith.cmpi eq, %a, %c : i8
        %open2 = arith.cmpi ult, %a, %c : i8
      } else {
        %open3 = arith.cmpi slt, %a, %c : i8
      }
    }""")


def test_a_flag_says_nothing_unless_its_result_is_asked_about():
    check("""
    %next = arith.addi %a, %c1 overflow<nsw> : i8
    %yes = arith.cmpi slt, %a, %next : i8
    %open = arith.cmpi ult, %a, %next : i8
    %open2 = arith.cmpi slt, %a, %c127 : i8
    %safe = arith.select %p, %next, %a : i8
    %yes2 = arith.cmpi sle, %a, %safe : i8
    %open3 = arith.cmpi ne, %a, %safe : i8
    %up = arith.addi %b, %a overflow<nuw> : i8
    %yes3 = arith.cmpi uge, %up, %a : i8
    %open4 = arith.cmpi sge, %up, %a : i8""")


def test_extremes_divisions_and_masks_bound_their_results():
    check("""
    %least = arith.minsi %a, %b : i8
    %yes = arith.cmpi sle, %least, %b : i8
    %open = arith.cmpi ule, %least, %b : i8
    %rest = arith.remui %a, %b : i8
    %yes2 = arith.cmpi ult, %rest, %b : i8
    %half = arith.shrui %a, %c1 : i8
    %yes3 = arith.cmpi ule, %half, %a : i8
    %open2 = arith.cmpi sle, %half, %a : i8
    %low = arith.andi %a, %c3 : i8
    %rounded = arith.subi %a, %low : i8
    %yes4 = arith.cmpi sle, %rounded, %a : i8""")


def test_a_disjunction_is_split():
    check("""
    %ab = arith.cmpi slt, %a, %b : i8
    %ba = arith.cmpi sgt, %a, %b : i8
    %either = arith.ori %ab, %ba : i1
    scf.if %either {
      %no = arith.cmpi eq, %a, %b : i8
      %open = arith.cmpi sle, %a, %b : i8
    }""")


@pytest.mark.parametrize("between", [0, 300])
def test_conditions_in_between_do_not_hide_an_earlier_one(between):
    lines = ["%ab = arith.cmpi slt, %a, %b : i8", "cf.cond_br %ab, ^b0, ^out"]
    for at in range(between):
        lines += [f'^b{at}: %x{at} = "some.value"() : () -> i8']
        lines += [f"%t{at} = arith.cmpi slt, %{'abc'[at % 3]}, %x{at} : i8"]
        lines += [f"cf.cond_br %t{at}, ^b{at + 1}, ^out"]
    lines += [f"^b{between}: %bc = arith.cmpi slt, %b, %c : i8", "cf.cond_br %bc, ^last, ^out"]
    check("\n".join([*lines, "^last: %yes = arith.cmpi slt, %a, %c : i8", "cf.br ^out", "^out:"]))


def test_a_long_sum_needs_no_deep_stack():
    sums = [f"%s{at + 1} = arith.addi %s{at}, %c1 : i8" for at in range(2048)]
    check(
        "\n".join(["%s0 = arith.addi %a, %c0 : i8", *sums, "%yes = arith.cmpi eq, %s2048, %a : i8"])
    )


WHILE = """
%r:2 = scf.while (%i = %c0, %j = %c3) : (i8, i8) -> (i8, i8) {{
  %more = arith.cmpi {test}, %i, %a : i8
  scf.condition(%more) %i, %j : i8, i8
}} do {{
^body(%k: i8, %l: i8):
  {inside}
  %k2 = arith.addi %k, %c1 : i8
  %l2 = arith.addi %l, %c2 : i8
  scf.yield %k2, %l2 : i8, i8
}}
"""


def test_counters_in_step_are_equal_even_where_they_wrap():
    inside = """
    %twice = arith.muli %k, %c2 : i8
    %want = arith.addi %twice, %c3 : i8
    %yes = arith.cmpi eq, %l, %want : i8
    %open = arith.cmpi sgt, %l, %k : i8"""
    check(WHILE.format(test="slt", inside=inside))


def test_a_counter_that_must_meet_its_bound_stays_below_it_only_if_it_starts_there():
    inside = "%yes = arith.cmpi ult, %k, %a : i8\n%open = arith.cmpi slt, %k, %a : i8"
    check(WHILE.format(test="ne", inside=inside))


def test_a_loop_that_may_wrap_has_no_counter():
    prover, _ = function(WHILE.format(test="sle", inside=""))
    [loop] = prover.loops()
    assert [each.step.constant for each in loop.inductions.values()] == [1, 2]
    assert loop.counters == [] and loop.trips is None


FOR = "scf.for %i = %c0 to %a step %c1 : i8 {}"
BLOCKS = """
cf.br ^head(%c0 : i8)
^head(%i: i8):
  %done = arith.cmpi sge, %i, %a : i8
  %i2 = arith.addi %i, %c1 : i8
  cf.cond_br %done, ^out, ^head(%i2 : i8)
^out:"""


@pytest.mark.parametrize("text", [FOR, BLOCKS, WHILE.format(test="slt", inside="")])
def test_each_spelling_of_a_loop_has_the_same_model(text):
    prover, values = function(text)
    [loop] = prover.loops()
    [counter] = loop.counters
    forms = [*counter.lower, *counter.upper, counter.step, loop.trips]
    assert counter.value is values["%i"]
    assert [spelled(form, lambda value: value.name) for form in forms] == ["0", "%a", "1", "%a"]


def test_a_result_of_a_counted_loop_has_moved_once_for_each_trip():
    check("""
    %positive = arith.cmpi sgt, %a, %c0 : i8
    %r = scf.for %i = %c0 to %a step %c1 iter_args(%s = %c0) -> i8 : i8 {
      %t = arith.addi %s, %c1 : i8
      scf.yield %t : i8
    }
    %open = arith.cmpi eq, %r, %a : i8
    scf.if %positive {
      %yes = arith.cmpi eq, %r, %a : i8
    }""")


def test_sizes_are_symbols():
    check(
        """
    %x0 = arith.constant 0 : index
    %x1 = arith.constant 1 : index
    %new = memref.alloc(%n) : memref<4x?xf32>
    %size = memref.dim %new, %x1 : memref<4x?xf32>
    %yes = arith.cmpi eq, %size, %n : index
    %first = tensor.dim %t, %x0 : tensor<?x?xf32>
    %again = tensor.dim %t, %x0 : tensor<?x?xf32>
    %other = tensor.dim %t, %x1 : tensor<?x?xf32>
    %yes2 = arith.cmpi eq, %first, %again : index
    %yes3 = arith.cmpi sge, %first, %x0 : index
    %open = arith.cmpi eq, %first, %other : index""",
        "%n: index, %t: tensor<?x?xf32>",
    )


def test_a_portable_op_must_agree_at_both_widths():
    check(
        """
    %x1 = index.constant 1
    %wide = arith.extui %w : i32 to i64
    %x = arith.index_cast %wide : i64 to index
    %y = index.add %x, %x1
    %open = index.cmp slt(%x, %y)
    %yes = index.cmp ne(%x, %y)""",
        "%w: i32",
    )


def test_two_copies_of_a_nest_share_only_what_the_loop_does_not_change():
    prover, values = function(
        """
    affine.for %i = 0 to %n {
      affine.for %j = 0 to affine_map<(i) -> (i)>(%i) step 2 {
        %x = affine.apply affine_map<(i, j) -> (i + j)>(%i, %j)
      }
    }""",
        "%n: index",
    )
    op = values["%x"].op
    inner = prover.loop_around(op)
    i, j, x = [prover.form(values[name], op) for name in ("%i", "%j", "%x")]
    for loop, possible in [(inner, False), (inner.parent, True), (None, True)]:
        pair = prover.pair(op, op, loop)
        assert pair.is_possible([pair.second(x).equals(x), pair.second(j) > j]) == possible
    assert not pair.is_possible([pair.second(x).equals(x), pair.second(i).equals(i + 1)])
    assert not pair.is_possible([pair.second(j) >= prover.form(values["%n"])])


def test_a_rule_can_ask():
    class InOrder(SparseForward):
        lattice = BooleanLattice()

        @rule("arith.subi")
        def subtract(self, op, *_):
            prover = self.facts_of(Relations).prover(op)
            left, right = [prover.form(each, op) for each in op.operands]
            return not prover.holds(left >= right, op)

    module = parse("""func.func @f(%a: i8, %b: i8) {
      %most = arith.maxsi %a, %b : i8
      %x = arith.subi %most, %b : i8
      %y = arith.subi %a, %b : i8
      return
    }""")
    facts = InOrder().run(module)
    assert [facts[op.result] for op in module.walk() if op.name == "arith.subi"] == [False, True]


def test_a_prover_refuses_once_the_function_is_edited():
    prover, values = function("%x = arith.addi %a, %b : i8")
    values["%x"].op.erase()
    with pytest.raises(StaleResultError):
        prover.form(values["%a"])


FEATURES = "relations scf cfg llvm index poison externals targets"


def test_statements_hold_on_generated_programs():
    check_analysis("relations", examples=10, features=FEATURES)


def test_the_pass_that_asks_keeps_behaviour():
    check_transform("int-range-optimizations", examples=15, features=FEATURES)


def test_a_combination_of_values_is_exact_where_their_sum_wraps():
    prover, values = function("%sum = arith.addi %a, %c127 : i8")
    a, at = values["%a"], values["%sum"].op
    exact = prover.combination({a: 1, values["%c127"]: 2}, -127, at)
    assert prover.holds(exact.equals(prover.form(a) + 127), at)
    assert not prover.holds(exact.equals(prover.form(values["%sum"])), at)
