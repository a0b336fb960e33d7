"""What the loop passes must gain, and the loop traps under their options."""

import re
from pathlib import Path

import pytest

import dfa
from dfa.interpreter import run
from dfa.passes import run_passes

CASES = Path(__file__).resolve().parent
PIPELINES = [
    "optimize,optimize-loops,optimize",
    "affine-loop-tile{tile-sizes=2,3},affine-loop-unroll{unroll-factor=3}",
    "affine-loop-distribute,affine-loop-interchange,affine-loop-unroll-jam{unroll-jam-factor=2}",
    "affine-loop-unroll{unroll-full},affine-scalrep",
]


def each_file(folder):
    paths = sorted((CASES / folder).glob("*.mlir"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def stated(path, key):
    return re.search(rf"// {key}: (.*)", path.read_text())[1].strip()


def checked(path, passes):
    module = dfa.read(path)
    run_passes(module, passes, verify_each=True)
    assert str(run(module)) == f"returned ({stated(path, 'EXPECT')})"
    return dfa.to_text(module)


@each_file("loop-gains")
def test_its_passes_remove_what_a_case_names(path, run_mlir):
    flags = stated(path, "PASSES").split()
    after = checked(path, ["optimize" if flag == "-O" else flag[2:] for flag in flags])
    assert re.search(stated(path, "GONE"), checked(path, []))
    assert not re.search(stated(path, "GONE"), after)
    assert run_mlir(after) == int(stated(path, "EXPECT"))


@each_file("loop-traps")
def test_a_trap_keeps_its_value_under_sequences_of_loop_passes(path):
    for passes in PIPELINES:
        checked(path, passes)
