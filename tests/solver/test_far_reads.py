"""`self.fact` gives the same solution whenever, and from wherever, it is called."""

import pytest

import dfa
from dfa.lattices import BooleanLattice, Lattice, MaySet
from dfa.solver import DenseBackward, DenseForward, SparseBackward, SparseForward, rule

TEXT = """
func.func @f(%x: i32) -> i32 {
  %early = "my.peek"() {at = "%late"} : () -> i32
  %next = "my.copy"(%early) : (i32) -> i32
  %far = "my.peek"() {at = "%z"} : () -> i32
  %r = "my.region"() ({
  ^bb0(%a: i32):
    %y = "my.source"(%a) : (i32) -> i32
    "my.yield"(%y) : (i32) -> ()
  }) : () -> i32
  %other = "my.peek"() {at = "%g"} : () -> i32
  %late = "my.source"() : () -> i32
  cf.br ^end(%next : i32)
^end(%z: i32):
  return %z : i32
}
func.func @g(%g: i32) {
  return
}"""


@pytest.fixture
def module():
    return dfa.parse(TEXT)


@pytest.fixture
def values(module):
    ops = module.walk()
    blocks = [block for op in ops for region in op.regions for block in region.blocks]
    found = [v for op in ops for v in op.results] + [v for b in blocks for v in b.arguments]
    return {value.name: value for value in found}


@pytest.fixture
def sources(values):
    class Sources(SparseForward):
        lattice = MaySet()

        def entry(self, argument):
            return frozenset()

        @rule("my.source")
        def source(self, op, *operands):
            return frozenset([op.result.name])

        @rule("my.copy")
        def copy(self, op, fact):
            return fact

        @rule("my.peek")
        def peek(self, op):
            return self.fact(values[op.attr("at").value])

        @rule("my.region")
        def region(self, op):
            return self.fact(values["%y"])

    return Sources


def test_a_rule_reads_values_that_come_later(module, values, sources):
    facts = sources().run(module)
    for name in ("%early", "%next", "%far", "%late", "%z"):
        assert facts[values[name]] == {"%late"}
    assert facts[values["%r"]] == facts[values["%y"]] == {"%y"}


def test_a_value_of_a_function_that_is_solved_apart_is_unknown(module, values, sources):
    assert sources().run(module)[values["%other"]] == sources.lattice.top


def test_hooks_read_values_that_come_later(module, values, sources):
    class Hooked(sources):
        def prepare(self, graphs):
            self.prepared = self.fact(values["%late"])

        def entry(self, argument):
            return self.fact(values["%z"]) if argument.name == "%x" else frozenset()

        def unknown(self, value):
            return self.fact(values["%y"]) if value.name == "%a" else self.lattice.top

    facts = Hooked().run(module)
    assert facts[values["%x"]] == {"%late"}
    assert facts[values["%a"]] == {"%y"}
    solved = facts.analysis_at(values["%x"].block)
    assert solved.prepared == Hooked.lattice.top
    assert solved.fact(values["%z"]) == {"%late"}


class Counts(Lattice):
    bottom, top = 0, float("inf")
    join = staticmethod(max)

    def widen(self, old, new):
        return self.top


@pytest.mark.parametrize("hook", ["rule", "entry", "unknown"])
def test_a_cycle_of_reads_is_widened(module, values, hook):
    name = {"rule": "%late", "entry": "%x", "unknown": "%a"}[hook]

    class Counting(SparseForward):
        lattice = Counts()

        def unknown(self, value):
            return self.fact(value) + 1 if value.name == name else 0

        @rule("my.source")
        def source(self, op, *operands):
            return self.unknown(op.result)

    facts = Counting().run(module)
    assert facts[values[name]] == Counts.top
    assert facts[values["%y"]] == 0


def test_a_backward_analysis_reads_in_any_order(module, values):
    class Demand(SparseBackward):
        lattice = Counts()

        def prepare(self, graphs):
            self.fact(values["%z"])

        def exit(self, operand):
            return min(self.fact(values["%early"]), 1) + 1

        @rule("my.copy")
        def copy(self, op, fact):
            return fact

        @rule("my.source")
        def source(self, op, fact):
            return self.fact(op.operands[0]) + 1

    facts = Demand().run(module)
    assert facts[values["%early"]] >= 2
    assert facts[values["%a"]] == Counts.top


@pytest.mark.parametrize("kind", [DenseForward, DenseBackward])
def test_a_dense_analysis_is_told_where_to_find_the_facts_of_values(module, values, kind):
    class Dense(kind):
        lattice = BooleanLattice()

        def boundary(self, graph):
            return self.fact(values["%x"])

    with pytest.raises(dfa.AnalysisError, match="facts_of"):
        Dense().run(module)
