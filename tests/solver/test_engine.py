"""Widening and narrowing in each front end, and the errors for an analysis that misbehaves."""

import pytest

from dfa import AnalysisError, UsageError
from dfa.analyses.constants import Constants
from dfa.interfaces import Add, Constant, Pure
from dfa.lattices import TOP, BooleanLattice, FlatLattice, Lattice
from dfa.solver import DenseBackward, DenseForward, SparseBackward, SparseForward, rule

LOOP = """func.func @f(%go: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one : i32)
^loop(%i: i32):
  %next = arith.addi %i, %one : i32
  cf.cond_br %go, ^loop(%next : i32), ^end
^end:
  return %next : i32
}"""
INFINITY = float("inf")
KINDS = [SparseForward, SparseBackward, DenseForward, DenseBackward]


class Counts(Lattice):
    bottom, top = 0, INFINITY

    def join(self, left, right):
        return max(left, right)


class WidenedCounts(Counts):
    def widen(self, old, new):
        return INFINITY


def analysis(kind, counts, step):
    """All starts at 0, and the addition applies `step`."""

    class Mine(kind):
        lattice = counts

        def boundary(self, place):
            return 0

        exit = boundary

        @rule(Pure)
        def other(self, op, *facts):
            return max(facts, default=0) if kind in KINDS[2:] else 0

        @rule(Add)
        def add(self, op, fact, *others):
            return step(fact)

    return Mine()


@pytest.mark.parametrize("kind", KINDS)
def test_a_lattice_that_never_settles_is_an_error_and_not_a_hang(named, kind):
    with pytest.raises(AnalysisError, match=r"Mine, at '.*', does not settle") as caught:
        analysis(kind, Counts(), lambda n: n + 1).run(named(LOOP).module)
    assert caught.value.position.line in (3, 5, 6)


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_that_is_not_monotone_is_blamed(named, kind):
    with pytest.raises(AnalysisError, match=r"Mine, at 'arith.addi', is not monotone") as caught:
        analysis(kind, Counts(), lambda n: 1 if n else 5).run(named(LOOP).module)
    assert caught.value.position.line == 5


@pytest.mark.parametrize("kind", KINDS)
def test_an_exception_in_a_rule_names_the_op(named, kind):
    with pytest.raises(AnalysisError, match=r"'arith.addi', raised ZeroDivisionError") as caught:
        analysis(kind, Counts(), lambda n: 1 // 0).run(named(LOOP).module)
    assert caught.value.position.line == 5
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize("kind", KINDS)
def test_widening_ends_a_rise_without_end(named, kind):
    p = named(LOOP)
    facts = analysis(kind, WidenedCounts(), lambda n: n + 1).run(p.module)
    assert (facts.before(p["next"].op) if kind in KINDS[2:] else facts[p["i"]]) == INFINITY


@pytest.mark.parametrize("kind", [SparseForward, DenseForward, DenseBackward])
def test_narrowing_wins_back_a_bound(named, kind):
    p = named(LOOP)
    facts = analysis(kind, WidenedCounts(), lambda n: min(n + 1, 10**9)).run(p.module)
    op = p["next"].op
    found = [facts[p["i"]]] if kind is SparseForward else [facts.before(op), facts.after(op)]
    assert set(found) == {10**9}


def test_a_rule_with_the_wrong_number_of_facts_is_blamed(named):
    with pytest.raises(AnalysisError, match="gave 2 facts for 1 values"):
        analysis(SparseForward, Counts(), lambda n: [n, n]).run(named(LOOP).module)


def test_an_analysis_needs_a_lattice(named):
    class Bare(SparseForward):
        pass

    with pytest.raises(UsageError, match="Bare needs a `lattice`"):
        Bare().run(named(LOOP).module)


def test_an_op_without_a_rule_gives_top_and_the_most_specific_rule_wins(named):
    class Keys(SparseForward):
        lattice = FlatLattice()

        @rule(Pure, lifted=False)
        def pure(self, op, *operands):
            return "pure"

        @rule(Add, lifted=False)
        def add(self, op, *operands):
            return "add"

        @rule("llvm.add", lifted=False)
        def by_name(self, op, *operands):
            return "name"

    p = named("""func.func @f(%x: i32) {
      %a = arith.muli %x, %x : i32
      %b = arith.addi %x, %x : i32
      %c = llvm.add %x, %x : i32
      %d = "other.op"() : () -> i32
      return
    }""")
    facts = Keys().run(p.module)
    assert [facts[p[name]] for name in "abcd"] == ["pure", "add", "name", TOP]


@pytest.mark.parametrize("other", [Constants, "constants"])
def test_an_analysis_reads_the_facts_of_another(named, other):
    class Varies(SparseForward):
        lattice = BooleanLattice()

        @rule(Add, Constant)
        def ask(self, op, *operands):
            return self.facts_of(other)[op.result] is TOP

    p = named(LOOP)
    facts = Varies().run(p.module)
    assert (facts[p["one"]], facts[p["next"]]) == (False, True)


def test_an_analysis_that_depends_on_itself_is_an_error(named):
    class Circular(SparseForward):
        lattice = BooleanLattice()

        def prepare(self, graphs):
            self.facts_of(Circular)

    with pytest.raises(AnalysisError, match="Circular depends on itself"):
        Circular().run(named(LOOP).module)


@pytest.mark.parametrize(
    ("lattice", "key", "message"),
    [
        (FlatLattice, Add, r"write `FlatLattice\(\)`"),
        (Lattice(), Add, "that has `bottom`"),
        (FlatLattice(), "arith.mull", "did you mean 'arith.mul"),
        (FlatLattice(), "getchar", "'@getchar' for a function"),
    ],
)
@pytest.mark.parametrize("kind", KINDS)
def test_a_slip_in_an_analysis_is_named(named, kind, lattice, key, message):
    slip = type("Slip", (kind,), {"lattice": lattice, "any": rule(key)(lambda *_: None)})
    with pytest.raises(UsageError, match=message):
        slip().run(named(LOOP).module)


def test_a_mistyped_analysis_in_a_rule_gives_one_plain_message(named):
    class Asks(SparseForward):
        lattice = FlatLattice()

        @rule(Constant)
        def constant(self, op, bits):
            return self.facts_of("rnges")

    with pytest.raises(AnalysisError, match="failed: there is no analysis 'rnges'; did you mean"):
        Asks().run(named(LOOP).module)
