from itertools import product

from dfa.analyses.conditions import Conditions
from dfa.analyses.conditions.implications import Implications
from dfa.graph import FlowGraph
from dfa.testing import check_analysis
from dfa.text import parse

PREDICATES = ["eq", "ne"] + [sign + name for sign in "su" for name in ("lt", "le", "gt", "ge")]


def shown_at_marks(text):
    module = parse(text)
    facts = Conditions().run(module)
    marks = [op for op in module.walk() if op.name == "some.mark"]
    return [Conditions().show(facts.before(op), lambda value: value.name) for op in marks]


def test_a_condition_lasts_until_the_paths_join():
    assert shown_at_marks("""
    func.func @f(%p: i1, %x: i8, %y: i8) {
      cf.cond_br %p, ^out, ^loop
    ^loop:
      "some.mark"() : () -> ()
      %q = arith.cmpi ult, %x, %y : i8
      cf.cond_br %q, ^body, ^out
    ^body:
      "some.mark"() : () -> ()
      cf.br ^loop
    ^out:
      "some.mark"() : () -> ()
      return
    }""") == ["{!%p}", "{!%p, %q, %x ult %y}", "{}"]


def test_two_edges_to_one_block_say_nothing():
    assert shown_at_marks("""
    func.func @f(%p: i1) {
      cf.cond_br %p, ^both, ^both
    ^both:
      "some.mark"() : () -> ()
      return
    }""") == ["{}"]


def outcome(predicate, left, right):
    if predicate[0] == "s":
        left, right = (left ^ 2) - 2, (right ^ 2) - 2
    orders = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
    return ("<" if left < right else ">" if left > right else "=") in orders[predicate[-2:]]


def test_implied_comparisons_agree_with_every_pair_of_two_bit_integers():
    """What one comparison of two values tells of another is also found in full."""
    tests = list(product(PREDICATES, ["%y", "%c0", "%c1", "%c2", "%c3"]))
    lines = [f"%c{n} = arith.constant {(n ^ 2) - 2} : i2" for n in range(4)]
    lines += [f"%t{at} = arith.cmpi {p}, %x, {right} : i2" for at, (p, right) in enumerate(tests)]
    lines += [f"scf.if %t{at} {{}}" for at in range(len(tests))]
    module = parse("func.func @f(%x: i2, %y: i2) {\n" + "\n".join(lines) + "\nreturn }")
    graph = FlowGraph(module.walk()[1])
    edges = [node.outgoing[0] for node in graph.nodes if node.steers]
    values = [edge.op.operands[0] for edge in edges]
    points = list(product(range(4), repeat=2))
    tables = [
        {(x, y) for x, y in points if outcome(p, x, y if right == "%y" else int(right[2]))}
        for p, right in tests
    ]
    known = Implications()
    for first, second in product(range(len(tests)), repeat=2):
        possible = tables[first] & tables[second]
        known.assume(edges[first])
        known.assume(edges[second])
        for asked in range(len(tests) if possible else 0):
            outcomes = {int(point in tables[asked]) for point in possible}
            answer = known.constant(values[asked])
            assert answer is None or outcomes == {answer}
            if first == second and tests[first][1] == tests[asked][1] == "%y":
                assert (answer is None) == (len(outcomes) == 2)
        known.retract()
        known.retract()


def test_facts_hold_on_generated_programs():
    check_analysis("conditions", examples=60)
