import pickle

import pytest

import dfa
from dfa import Diagnostic
from dfa.analyses.ranges import Ranges
from dfa.ir.places import places

CHECKS = """
from dfa import Diagnostic
from dfa.analyses.constants import Constants
from dfa.passes import scope_pass

@scope_pass("complain", "Reports each toy op with the severity that it is named for")
def complain(scope, context):
    for op in scope.walk() * 2:
        if op.name.startswith("toy."):
            context.report(Diagnostic(op.name[4:], op, "found").note(op.parent_op, "inside"))

class Zeros(Constants):
    def diagnose(self, op, facts):
        if op.name == "arith.divsi" and facts[op.operands[1]] == 0:
            yield Diagnostic("error", op, "by zero")

class Broken(Constants):
    def diagnose(self, op, facts):
        yield "text"
"""
LOOP = """func.func @f(%n: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  scf.for %i = %c0 to %n step %c1 iter_args(%d = %c0) -> index {
    %early = arith.divsi %n, %d : index
    %bad = arith.divsi %n, %c0 : index
    scf.if %false {
      %dead = arith.divsi %n, %c0 : index
    }
    scf.yield %c1 : index
  }
  return
}"""


@pytest.fixture
def run(dfa_cli, tmp_path):
    (tmp_path / "checks.py").write_text(CHECKS)
    return lambda *words, stdin: dfa_cli(*words, "--load", "checks.py", stdin=stdin, cwd=tmp_path)


def function(name, severity, expected=False):
    note, own = ("// expected-note {{inside}}", f"// expected-{severity} {{{{found}}}}")
    if not expected:
        note = own = ""
    return f'func.func @{name}() {{ {note}\n"toy.{severity}"() : () -> () {own}\nreturn\n}}\n'


@pytest.mark.parametrize(("severity", "status"), [("error", 1), ("warning", 0), ("remark", 0)])
def test_only_an_error_fails_the_command(run, severity, status):
    done = run("opt", "--complain", stdin=function("f", severity))
    assert (done.returncode, bool(done.stdout)) == (status, not status)
    assert done.stderr.count(f"<stdin>:2:1: {severity}: found") == 1
    assert "<stdin>:1:1: note: inside" in done.stderr


def test_every_error_and_note_of_a_case_is_verified(run):
    text = function("f", "error", True) + function("g", "error", True)
    words = ["opt", "--pass-pipeline=builtin.module(func.func(complain))", "--verify-diagnostics"]
    assert run(*words, stdin=text).returncode == 0
    done = run(*words, stdin=text.replace("expected-note", "", 1))
    assert done.returncode == 1 and "unexpected note" in done.stderr


def test_each_function_s_first_fault_is_verified(run):
    text = "func.func @f() -> i32 {\n  return // expected-error {{return}}\n}\n"
    done = run("opt", "--verify-diagnostics", stdin=text + text.replace("@f", "@g"))
    assert (done.returncode, done.stderr) == (0, "")


def test_an_analysis_reports_once_on_final_facts_of_code_that_runs(run):
    done = run("analyze", "--analysis=checks.py:Zeros", stdin=LOOP)
    assert done.returncode == 1 and "%bad" in done.stdout
    assert done.stderr.count("error:") == 1 and done.stderr.startswith("<stdin>:7:")


def test_a_bad_hook_is_a_located_error(run):
    done = run("analyze", "--analysis=checks.py:Broken", stdin=LOOP)
    assert done.returncode == 1 and done.stderr.startswith("<stdin>:1:1: error: the analysis")


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("unknown", []),
        ('"a \\"x\\":9:9, [b"("a.py":1:2 to :9)', ["a.py:1:2"]),
        ('callsite(#a at callsite("b.py":3 at #a))', ["a.py:1:2", "b.py:3", "a.py:1:2"]),
        ('fused<"m">["name", #a, "b.py":3:4]', ["a.py:1:2"]),
        ('callsite(fused[#a, fused[#a, #a]] at "c.py":5:6)', ["a.py:1:2", "c.py:5:6"]),
    ],
)
def test_places_are_found_inside_any_location(location, expected):
    op = dfa.parse(f'#a = loc("a.py":1:2)\n"toy.op"() : () -> () loc({location})').body.first
    assert list(map(str, places(op.location))) == expected
    start = expected[0] if expected else "<string>:2:1"
    assert str(Diagnostic("warning", op, "hm", check="c")).startswith(f"{start}: warning: hm [c]")


def test_diagnostics_can_be_pickled():
    module = dfa.parse(LOOP)
    diagnostic = Diagnostic("error", module.body.first, "bad", [(module, "in")])
    assert str(pickle.loads(pickle.dumps(diagnostic))) == str(diagnostic)
    assert Ranges().run(module).diagnostics() == []
