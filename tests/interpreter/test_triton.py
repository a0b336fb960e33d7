"""Triton's kernels, against what NumPy computes."""

import subprocess
import sys

import numpy as np
import pytest

from dfa.errors import UsageError
from dfa.interfaces import POISON
from dfa.interpreter import Launch, Status, Tensor, run
from dfa.testing import Program, check_op, check_transform, generate
from dfa.text import parse

ALIASES = """
!p = !tt.ptr<i32>
!i = tensor<4xi32>
!m = tensor<2x2xi32>
!ps = tensor<4x!p>
"""
# The lanes that this program covers, in both buffers, and which of them are below %n.
LANES = """
  %four = arith.constant 4 : i32
  %id = tt.get_program_id x : i32
  %first = arith.muli %id, %four : i32
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : !i
  %firsts = tt.splat %first : i32 -> !i
  %at = arith.addi %firsts, %range : !i
  %ns = tt.splat %n : i32 -> !i
  %mask = arith.cmpi slt, %at, %ns : !i
  %xs = tt.splat %x : !p -> !ps
  %ys = tt.splat %y : !p -> !ps
  %from = tt.addptr %xs, %at : !ps, !i
  %to = tt.addptr %ys, %at : !ps, !i
"""
COPY = "%v = tt.load %from, %mask : !ps  tt.store %to, %v, %mask : !ps"


def kernel(body):
    return f"{ALIASES} tt.func @main(%x: !p, %y: !p, %n: i32) {{ {LANES} {body}\n tt.return }}"


def written(body, x=(5, 6, 7, 8), y=(0, 0, 0, 0), n=4, launch=None):
    outcome = run(parse(kernel(body)), args=[list(x), list(y), n], launch=launch)
    assert outcome.status is Status.RETURNED, outcome
    return outcome.memory["arg1"].values()


def test_one_program_runs_or_else_the_whole_grid():
    given = {"x": range(1, 7), "y": [0] * 6, "n": 6}
    assert written(COPY, **given) == [1, 2, 3, 4, 0, 0]
    assert written(COPY, **given, launch=Launch([1])) == [0, 0, 0, 0, 5, 6]
    assert written(COPY, **given, launch=Launch(grid=[2])) == [1, 2, 3, 4, 5, 6]
    with pytest.raises(UsageError, match=r"the grid \[2, 1, 1\] has no program \[2, 0, 0\]"):
        Launch([2], [2])


def test_a_lane_that_is_masked_off_reads_other_or_else_poison():
    body = "%v = tt.load %from, %mask{} : !ps  tt.store %to, %v : !ps"
    assert written(body.format(", %ns"), x=[9, 9], n=2) == [9, 9, 2, 2]
    assert written(body.format(""), x=[9, 9], n=2) == [9, 9, POISON, POISON]


def test_a_lane_out_of_bounds_is_undefined():
    outcome = run(parse(kernel(COPY)), args=[[1, 2], [0, 0], 3])
    assert outcome.status is Status.UNDEFINED and outcome.op.name == "tt.load"


def combining(name, properties, result):
    return f""""tt.{name}"(%square) <{{{properties}}}> ({{
      ^bb0(%a: i32, %b: i32):
        %c = arith.addi %a, %b : i32
        tt.{name}.return %c : i32 }}) : (!m) -> {result}"""


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("tt.trans %square {order = array<i32: 1, 0>} : !m -> !m", [5, 7, 6, 8]),
        ("tt.dot %square, %square, %square : !m * !m -> !m", [72, 84, 98, 114]),
        (combining("scan", "axis = 0 : i32, reverse = false", "!m"), [5, 6, 12, 14]),
        (combining("scan", "axis = 1 : i32, reverse = true", "!m"), [11, 6, 15, 8]),
        ("tt.join %sums, %sums : tensor<2xi32> -> !m", [11, 11, 15, 15]),
    ],
)
def test_ops_on_tensors(op, expected):
    body = f"""
      %v = tt.load %from : !ps
      %square = tt.reshape %v : !i -> !m
      %sums = {combining("reduce", "axis = 1 : i32", "tensor<2xi32>")}
      %r = {op}
      %flat = tt.reshape %r : !m -> !i
      tt.store %to, %flat : !ps"""
    assert written(body) == expected


@pytest.mark.parametrize(("kind", "expected"), [("add", 19), ("max", 7), ("exch", 7), ("xor", 5)])
def test_atomics_apply_each_active_lane_in_turn(kind, expected):
    body = f"""
      %v = tt.load %from : !ps
      %old = tt.atomic_rmw {kind}, acq_rel, gpu, %ys, %v, %mask : (!ps, !i, tensor<4xi1>) -> !i"""
    assert written(body, y=[1], n=3) == [expected]


def test_compare_and_swap():
    body = "%old = tt.atomic_cas acq_rel, gpu, %to, %range, %ns : (!ps, !i, !i) -> !i"
    assert written(body, y=[0, 0, 2, 2]) == [4, 0, 4, 2]


def test_a_block_pointer_moves_and_is_cut_at_the_boundary():
    body = """
      %zero = arith.constant 0 : i32
      %two = arith.constant 2 : i32
      %one = arith.constant 1 : i64
      %three = arith.constant 3 : i64
      %start = tt.make_tensor_ptr %x, [%three, %three], [%three, %one], [%zero, %zero]
          {order = array<i32: 1, 0>} : !tt.ptr<!m>
      %block = tt.advance %start, [%zero, %two] : !tt.ptr<!m>
      %v = tt.load %block {boundaryCheck = array<i32: 0, 1>, padding = 1 : i32} : !tt.ptr<!m>
      %flat = tt.reshape %v : !m -> !i
      tt.store %to, %flat : !ps"""
    assert written(body, x=range(1, 10)) == [3, 0, 6, 0]


def test_prints_are_traced_and_asserts_abort():
    body = 'tt.print "n" : %n : i32  tt.assert %mask, "too few" : tensor<4xi1>'
    outcome = run(parse(kernel(body)), args=[[0], [0], 3])
    assert (outcome.status, outcome.message) == (Status.ABORTED, "assertion failed: too few")
    assert list(map(str, outcome.trace)) == ["call @print n(3)"]


def test_the_command_shows_the_buffers(tmp_path):
    (tmp_path / "copy.mlir").write_text(kernel(COPY))
    np.save(tmp_path / "x.npy", np.arange(6).reshape(2, 3))
    words = ["run", f"{tmp_path}/copy.mlir", "--args", f"{tmp_path}/x.npy", str([9] * 6), "6"]
    command = [sys.executable, "-P", "-m", "dfa", *words, "--program-id", "1", "--grid", "2,1"]
    assert (
        subprocess.check_output(command, text=True)
        == "arg0 = [0, 1, 2, 3, 4, 5]\narg1 = [9, 9, 9, 9, 4, 5]\n"
    )


def test_layer_normalisation(shared):
    module = parse((shared / "public/triton/kernel-05-layer-norm-fwd.mlir").read_text())
    x, w, b = np.split(np.random.default_rng(0).normal(size=(5, 300)).astype("float32"), [3, 4])
    args = [x, x * 0, w, b, [0] * 3, [0] * 3, 300, 300, 1e-5]
    outcome = run(module, "_layer_norm_fwd_fused_0123456789", args, launch=Launch(grid=[3]))
    y = outcome.memory["arg1"]
    normal = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    found = Tensor.of(y.values(), x.shape, y.element).numpy()
    np.testing.assert_allclose(found, normal * w + b, atol=1e-5)


def test_generated_kernels_are_defined_and_keep_their_launches_when_saved():
    programs = [generate(seed, features=["triton"]) for seed in range(20)]
    assert {each.status for program in programs for each in program.outcomes()} == {"returned"}
    assert len({each.launch for each in programs[0].inputs}) > 2
    assert Program.read(programs[0].text, count=0).inputs == programs[0].inputs


def test_the_ops_do_what_they_declare_and_survive_optimizing():
    check_op(features=["triton"], examples=25)
    check_transform("optimize", features=["triton"], examples=25)


def test_a_check_finds_a_fault_that_only_later_programs_have(tmp_path):
    def checked(after):
        (tmp_path / "before.mlir").write_text(kernel(COPY))
        (tmp_path / "after.mlir").write_text(after)
        command = [sys.executable, "-P", "-m", "dfa", "check", "before.mlir", "after.mlir"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert checked(kernel(COPY).replace("muli %id, %four", "muli %four, %id")).returncode == 0
    refuted = checked(kernel(COPY).replace("muli %id, %four", "muli %id, %id"))
    assert refuted.returncode == 1 and ") as [" in refuted.stdout + refuted.stderr
