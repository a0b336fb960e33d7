"""A check says what it exercised, looks for what it has not, and fails if it was nothing."""

import pytest

from dfa import interpreter
from dfa.errors import UsageError
from dfa.interfaces import Add, Computes, Constant, Pure, behavior
from dfa.ir import I32, Dialect, Same
from dfa.lattices import FlatLattice
from dfa.solver import SparseForward, rule
from dfa.testing import CheckFailed, check_analysis, check_external, check_op, check_transform

SUM = """
func.func @main(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}"""

simple = Dialect.get("simple")
T = Same()
simple.op("plus", Pure, Computes(Add), operands={"a": T, "b": T}, results={"sum": T})
simple.op("double", Pure, operands={"a": I32}, results={"twice": I32})
simple.op("opaque", Pure, operands={"a": I32}, results={"b": I32})
interpreter.rule("simple.double")(lambda frame, op, a: 2 * a if isinstance(a, int) else a)


class Parity(SparseForward):
    lattice = FlatLattice()

    @rule(Constant)
    def constant(self, op, bits):
        return bits % 2

    @rule(Add)
    def add(self, op, left, right):
        return (left + right) % 2

    def holds(self, fact, value):
        return value % 2 == fact


def calls_odd(name):
    class Odd(SparseForward):
        lattice = FlatLattice()
        per_element = True

        @rule(name, lifted=False)
        def odd(self, op, *operands):
            return 1

        def holds(self, fact, value):
            return value % 2 == fact

    return Odd


def test_a_report_says_which_rules_ran_and_how_many_facts_said_something():
    report = check_analysis(Parity, examples=20)
    assert set(report.rules) == {"constant", "add"} and not report.idle
    assert 0 < report.informative < report.facts
    assert f"{report.informative} of {report.facts} facts said more than top" in str(report)


def test_a_rule_that_only_meets_top_has_not_run():
    with pytest.raises(CheckFailed, match=r"(?s)none of its rules ran.*never ran: .*add \(for add"):
        check_analysis(Parity, examples=0, programs=[SUM])
    report = check_analysis(Parity, examples=0, programs=[SUM], allow_vacuous=True)
    assert (report.checked, report.informative, report.rules) == (1, 0, {})


def test_an_analysis_that_only_says_top_fails():
    class Silent(Parity):
        @rule(Constant)
        def constant(self, op, bits):
            return None

    with pytest.raises(CheckFailed, match="no fact said more than top"):
        check_analysis(Silent, examples=5)


def test_two_runs_that_never_differ_test_nothing():
    class Blind(SparseForward):
        lattice = FlatLattice()

        @rule(Constant)
        def constant(self, op, bits):
            return "public"

        def is_source(self, value):
            return False

        def holds_between(self, fact, value, other):
            return value == other

    with pytest.raises(CheckFailed, match="picked no value"):
        check_analysis(Blind, examples=3)


@pytest.mark.parametrize(
    "name", ["tensor.pad", "stablehlo.transpose", "memref.realloc", "math.tanh", "simple.double"]
)
def test_a_rule_gets_programs_with_its_op_unasked(name, tmp_path):
    with pytest.raises(CheckFailed, match="is refuted") as caught:
        check_analysis(calls_odd(name), examples=24, directory=tmp_path)
    assert name in caught.value.program.text and caught.value.program.size <= 15
    with pytest.raises(CheckFailed, match="is refuted"):
        saved = next(tmp_path.iterdir()).read_text()
        check_analysis(calls_odd(name), examples=0, programs=[saved], directory=tmp_path)


def test_a_transform_that_changes_nothing_fails():
    with pytest.raises(CheckFailed, match=r"(?s)changed no program.*changed 0 of"):
        check_transform(lambda module: None, examples=5)


def test_reading_and_printing_is_no_change(tool):
    with pytest.raises(CheckFailed, match="changed no program"):
        check_external([tool("mlir-opt")], examples=12, features=["affine"])


def test_a_transform_of_rare_programs_gets_mostly_those():
    def marks_neighbouring_nests(module):
        for op in module.walk():
            if op.name == "affine.for" and op.next.name == op.name and "noalias" in str(module):
                op.parent_op.set_attrs({"seen": op.attr("step")})

    report = check_transform(marks_neighbouring_nests, examples=100)
    assert report.changed > report.checked / 3


def test_a_dialect_is_written_from_its_declarations(tmp_path):
    def adds_the_first_twice(module):
        for op in module.walk():
            if op.name == "simple.plus" and behavior(op).primitive is Add:
                op.set_operand(1, op.operands[0])

    with pytest.raises(CheckFailed, match=r"(?s)is refuted.*simple\.plus"):
        check_transform(adds_the_first_twice, examples=30, ops=["simple"], directory=tmp_path)
    assert check_op("simple.double", examples=6).ops["simple.double"] >= 1
    with pytest.raises(UsageError, match=r"cannot write 'simple\.opaque'"):
        check_transform("cse", ops=["simple.opaque"])


def test_mlirs_loop_fusion_is_refuted_by_generated_programs(tool, tmp_path, monkeypatch):
    monkeypatch.setattr("dfa.testing.shrinking.PATIENCE", 0)
    command = [tool("mlir-opt"), "--affine-loop-fusion"]
    with pytest.raises(CheckFailed, match="is refuted"):
        check_external(command, examples=1000, directory=tmp_path)
