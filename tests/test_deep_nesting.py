"""Every pass and analysis copes with regions nested 1,500 deep.

Each runs in a process of its own, because compiled code that recurses too deeply crashes.
"""

import runpy
import subprocess
import sys

import pytest

DEPTH = 1500
# Python's recursion limit is left as it is, so each entry point has to make its own room.
WORK = """
import sys

import dfa
from dfa.passes import pass_names
from dfa.solver.registry import analysis_names, find_analysis

text = sys.stdin.read()
module = dfa.parse(text)
for generic in (False, True):
    assert len(dfa.parse(dfa.to_text(module, generic=generic)).walk()) == len(module.walk())
innermost = next(op for op in module.walk() if op.name == "arith.addi")
for name in analysis_names():
    print(name, flush=True)
    assert find_analysis(name)().run(module).reachable(innermost)
for name in pass_names():
    print(name, flush=True)
    assert any(op.name == "arith.addi" for op in dfa.optimize(dfa.parse(text), name).walk())
print("done")
"""


@pytest.fixture(scope="module")
def nest(repository):
    shapes = runpy.run_path(str(repository / "benchmarks" / "shapes.py"))
    return lambda *kinds: shapes["nest"](DEPTH, kinds)


@pytest.mark.parametrize(
    "kinds",
    [("scf.for", "scf.if", "scf.while"), ("affine.for", "affine.if")],
    ids=["scf", "affine"],
)
def test_every_pass_and_analysis_works_on_a_deep_nest(nest, kinds):
    command = [sys.executable, "-P", "-c", WORK]
    done = subprocess.run(command, input=nest(*kinds), capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1:]) == (0, ["done"]), done.stderr[-2000:]


def test_mem2reg_carries_a_slot_through_a_deep_nest(nest, dfa_cli):
    text = nest("affine.for", "scf.for", "affine.if", "scf.if", "scf.while")
    done = dfa_cli("opt", "-", "--mem2reg", stdin=text)
    assert done.returncode == 0, done.stderr
    assert "arith.addi" in done.stdout
    assert "memref" not in done.stdout


def test_facts_about_a_deep_nest_can_be_shown(nest, dfa_cli):
    done = dfa_cli("analyze", "-", "--analysis", "constants", stdin=nest("scf.for", "scf.if"))
    assert done.returncode == 0, done.stderr
    assert f"%k{DEPTH - 1}" in done.stdout
