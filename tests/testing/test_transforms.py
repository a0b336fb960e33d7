import re

import pytest

from dfa.errors import UsageError
from dfa.testing import CheckFailed, check_equivalent, check_external, check_transform

COPY = """
func.func @copy(%from: memref<?xi32>, %to: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %from[%i] : memref<?xi32>
    affine.store %x, %to[%i] : memref<?xi32>
  }
  return
}"""
UNDEFINED = """
func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %y = arith.divui %x, %zero : i32
  return %y : i32
}"""


def test_a_check_that_discards_most_examples_fails():
    def unknown(code):
        code.define('"own.unknown"() : () -> i32', "i32")

    with pytest.raises(CheckFailed, match=r"discarded.*no rule says how to run 'own.unknown'"):
        check_transform("cse", examples=20, features=[], ops=[unknown] * 9)


def test_a_mistake_of_the_caller_is_not_a_counterexample():
    with pytest.raises(UsageError, match="no pass 'cze'"):
        check_transform("cze")
    with pytest.raises(UsageError, match="no option 'example'"):
        check_transform("cse", example=3)
    with pytest.raises(UsageError, match="cannot run"):
        check_external("./no-such-tool")


def test_mlir_opt_without_passes_is_sound(tool):
    assert check_external([tool("mlir-opt")], examples=15, allow_vacuous=True).checked >= 13


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("false", "exited with status 1"),
        ("sh -c 'kill -SEGV $$'", "crashed"),
        ("sleep 5", "did not finish"),
        ("echo nonsense", "output is invalid"),
        ("true", "no public function @copy"),
    ],
)
def test_a_tool_that_breaks_is_refuted(command, message, tmp_path):
    timeout = 0.05 if "sleep" in command else 10
    with pytest.raises(CheckFailed, match=message):
        check_external(command, timeout=timeout, examples=0, programs=[COPY], directory=tmp_path)


def test_two_programs_are_compared_on_the_memory_that_they_write(tmp_path):
    assert check_equivalent(COPY, COPY, examples=20).checked >= 5
    with pytest.raises(CheckFailed, match="arg1 holds"):
        check_equivalent(COPY, COPY.replace("= 0 to", "= 1 to"), directory=tmp_path)


def test_a_function_that_is_never_defined_cannot_be_compared():
    with pytest.raises(CheckFailed, match="@main could not be compared on any input"):
        check_equivalent(UNDEFINED, UNDEFINED)


@pytest.mark.parametrize(
    "subject", ["--pass=cse", "--pass=-O", "--pass=random", "--analysis=ranges"]
)
def test_the_command_says_how_much_it_checked(subject, dfa_cli):
    done = dfa_cli("check", subject, "--examples", 5)
    first, second, *_ = done.stdout.splitlines()
    assert (done.returncode, first) == (0, "no counterexample in 5 examples")
    assert re.fullmatch(r"changed [1-5] of 5 programs|\d+ of \d+ facts said more than top", second)


def test_the_command_saves_a_counterexample_that_it_can_check_again(dfa_cli, tmp_path):
    tool = "--external", "sed s/arith.subi/arith.addi/", "--save", tmp_path
    first = dfa_cli("check", *tool, "--seed", 3)
    assert first.returncode == 1 and "seed 3" in first.stderr and "arith.subi" in first.stderr
    (saved,) = tmp_path.iterdir()
    assert dfa_cli("check", *tool, saved).returncode == 1
    assert dfa_cli("check", saved, saved).returncode == 0


def test_the_command_needs_exactly_one_subject(dfa_cli):
    assert dfa_cli("check").returncode == 2
    assert dfa_cli("check", "--pass=cse", "--analysis=ranges").returncode == 2


def test_the_command_writes_the_ops_of_a_dialect_that_it_loads(dfa_cli, tmp_path):
    (tmp_path / "own.py").write_text("""
from dfa.interfaces import Computes, Pure, Sub
from dfa.ir import I32, Dialect

own = Dialect.get("own")
own.op("minus", Pure, Computes(Sub), operands={"a": I32, "b": I32}, results={"c": I32})
""")
    tool = "--external", "sed s/own.minus/arith.addi/", "--save", tmp_path
    done = dfa_cli("check", "--load", tmp_path / "own.py", *tool, "--features", "externals")
    assert done.returncode == 1 and "is refuted" in done.stderr and "own.minus" in done.stderr


@pytest.mark.parametrize("option", ["--time=0", "--tolerance=nan", "--tolerance=-1", "--jobs=-1"])
def test_the_command_refuses_a_bad_number(option, dfa_cli):
    done = dfa_cli("check", "--pass=cse", option)
    assert done.returncode == 2 and "expected" in done.stderr
