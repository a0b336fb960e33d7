"""Contiguity, divisibility and constancy for Triton."""

import pytest

import dfa
from dfa.testing import CheckFailed, check_analysis

KERNEL = """
!row = tensor<16xi32>
tt.func @kernel(%base: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 8 : i32}, %any: i32) {
  %c16 = arith.constant 16 : i32
  %fours = arith.constant dense<4> : !row
  %pid = tt.get_program_id x : i32
  %start = arith.muli %pid, %c16 : i32
  %range = tt.make_range {start = 0 : i32, end = 16 : i32} : !row
  %starts = tt.splat %start : i32 -> !row
  %offsets = arith.addi %starts, %range : !row
  %limit = tt.splat %n : i32 -> !row
  %mask = arith.cmpi slt, %offsets, %limit : !row
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %pointers = tt.addptr %bases, %offsets : tensor<16x!tt.ptr<f32>>, !row
  %group = arith.divsi %range, %fours : !row
  %lane = arith.remsi %range, %fours : !row
  %shifted = arith.subi %range, %limit : !row
  %negative = arith.divsi %shifted, %fours : !row
  %anywhere = tt.splat %any : i32 -> !row
  %unaligned = arith.addi %anywhere, %range : !row
  %wide = arith.extsi %unaligned : !row to tensor<16xi64>
  %line = tt.expand_dims %offsets {axis = 0 : i32} : !row -> tensor<1x16xi32>
  %tile = tt.broadcast %line : tensor<1x16xi32> -> tensor<4x16xi32>
  %turned = tt.trans %tile {order = array<i32: 1, 0>} : tensor<4x16xi32> -> tensor<16x4xi32>
  tt.return
}
"""


@pytest.mark.parametrize(
    ("name", "axes"),
    [
        ("%offsets", [(16, 16, 1)]),
        ("%mask", [(1, 1, 8)]),
        ("%pointers", [(16, 16, 1)]),
        ("%group", [(1, 1, 4)]),
        ("%lane", [(4, 4, 1)]),
        ("%negative", [(1, 1, 1)]),
        ("%unaligned", [(16, 1, 1)]),
        ("%wide", [(1, 1, 1)]),
        ("%tile", [(1, 1, 4), (16, 16, 1)]),
        ("%turned", [(16, 16, 1), (1, 1, 4)]),
    ],
)
def test_what_is_known_along_each_axis(example, name, axes):
    module = dfa.parse(KERNEL)
    listing = dfa.text.Listing(module)
    [value] = [each for op in module.walk() for each in op.results if listing.name(each) == name]
    fact = example("axis_info")["AxisInfo"]().run(module)[value]
    assert [(each.contiguity, each.divisibility, each.constancy) for each in fact] == axes


def test_it_is_sound(example):
    analysis = example("axis_info")["AxisInfo"]
    report = check_analysis(analysis, examples=60, features=["triton"], programs=[KERNEL])
    assert report.checked >= 50


FAULTS = {
    "a difference counts up with its right side": (" if kind is ops.Add else 1\n", "\n"),
    "a product is divisible as its runs' starts are": (
        "combine(a.starts(), b.starts())",
        "combine(a.divisibility, b.divisibility)",
    ),
    "a dividend is never negative": ("or least >= 0 else", "or True else"),
    "a comparison's sides do not matter": ("else whole(b, a)", "else whole(a, b)"),
    "a select ignores its condition": (".cut(a.constancy, same)", ""),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_shrunk(planted, fault, tmp_path):
    analysis = planted("axis_info", *FAULTS[fault])["AxisInfo"]
    with pytest.raises(CheckFailed, match="is refuted") as failure:
        check_analysis(analysis, examples=1000, features=["triton"], directory=tmp_path)
    assert failure.value.program.size <= 12
