"""Programs that break optimisers, and programs that an optimiser should improve."""

import functools
import re
from pathlib import Path

import pytest

import dfa
from dfa.interpreter import run
from dfa.passes import pass_names, run_passes

CASES = Path(__file__).resolve().parent
VOLATILE = re.compile(r"llvm\.\w+ volatile")


def each_file(*folders):
    paths = [path for folder in folders for path in sorted((CASES / folder).glob("*.mlir"))]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(CASES)))


def transformed(path, *passes):
    module = dfa.read(path)
    run_passes(module, ",".join(passes) or [], verify_each=True)
    return dfa.to_text(module)


def stated(path, key):
    return re.search(rf"// {key}: (.*)", path.read_text())[1].strip()


@functools.lru_cache(maxsize=32)
def outcome(text):
    """Most passes leave a given case as it is, which then need not run again."""
    return str(run(dfa.parse(text)))


@each_file("precision")
def test_a_precision_case_returns_its_value(path):
    assert outcome(path.read_text()) == f"returned ({stated(path, 'EXPECT')})"


@each_file("traps", "loop-traps")
def test_a_trap_keeps_its_value_and_its_volatile_accesses_under_every_pass(path):
    expected, volatile = f"returned ({stated(path, 'EXPECT')})", VOLATILE.findall(path.read_text())
    assert outcome(transformed(path)) == expected
    for each in pass_names():
        after = transformed(path, each)
        assert outcome(after) == expected, f"after {each}"
        # Each call that is inlined brings one more copy of its callee's accesses.
        copies = (
            1 + path.read_text().count("call @") - after.count("call @") if each == "inline" else 1
        )
        assert VOLATILE.findall(after) == volatile * copies, f"after {each}"


@each_file("traps", "loop-traps", "precision")
def test_an_optimised_case_keeps_its_value_when_mlir_runs_it(path, run_mlir, mlir_opt):
    after = mlir_opt(transformed(path, "optimize"))
    assert "NO-RUNNER" in path.read_text() or run_mlir(after) == int(stated(path, "EXPECT"))


@each_file("traps", "precision")
def test_the_quick_schedule_keeps_the_value_of_a_case(path):
    after = transformed(path, "optimize{schedule=quick}")
    assert outcome(after) == f"returned ({stated(path, 'EXPECT')})"


@each_file("precision")
@pytest.mark.parametrize("optimize", ["optimize", "optimize{schedule=quick}"])
def test_optimising_removes_what_a_precision_case_names(path, optimize):
    assert re.search(stated(path, "GONE"), transformed(path))
    assert not re.search(stated(path, "GONE"), transformed(path, optimize))
