"""What the scheduler does with accumulators, and with nests that share a local array."""

import random

import pytest

import dfa
from dfa.ir import Rewriter
from dfa.passes import run_passes
from dfa.testing import check_transform

GRID = "memref<10x10xi32>"


def scheduled(text, fuel=None):
    """The new text, and the remarks."""
    module, remarks = dfa.parse(text), []
    rewriter = Rewriter(fuel, lambda _, message: remarks.append(message))
    run_passes(module, ["optimize-loops"], rewriter=rewriter, verify_each=True)
    return str(module), remarks


def function(body):
    head = f"func.func @main(%a: {GRID}, %b: {GRID}, %three: i32)"
    return f"func.func private @seen(i32)\n{head} {{\n{body}\nreturn\n}}".replace("GRID", GRID)


def column_hashes(source="%a[%i, %j]", after="", second="%b[1, %j]"):
    """Two values go down each column, and change places in each row."""
    return function(f"""affine.for %j = 0 to 9 {{
      %r:2 = affine.for %i = 0 to 9 iter_args(%s = %three, %t = %three) -> (i32, i32) {{
        %x = affine.load {source} : GRID
        %times = arith.muli %t, %three : i32
        %next = arith.addi %times, %x : i32
        affine.yield %next, %s : i32, i32
      }}
      {after}
      %both = arith.subi %r#0, %r#1 : i32
      affine.store %both, %b[0, %j] : GRID
      affine.store %r#0, {second} : GRID
    }}""")


def test_accumulators_move_into_their_cells_so_that_rows_are_read_in_order():
    _, remarks = scheduled(column_hashes())
    assert {"kept accumulators in their cells", "interchanged two loops"} <= set(remarks)
    check_transform("optimize-loops", programs=[column_hashes()], examples=0)


@pytest.mark.parametrize(
    "change",
    [
        {"source": "%b[%i, %j]"},
        {"second": "%b[0, %j]"},
        {"after": "%old = affine.load %b[1, %j] : GRID"},
        {"after": "func.call @seen(%three) : (i32) -> ()"},
    ],
)
def test_an_accumulator_stays_a_value_if_its_cell_may_be_seen_too_early(change):
    assert "kept accumulators in their cells" not in scheduled(column_hashes(**change))[1]


def test_a_sum_of_integers_by_columns_is_interchanged():
    text = function("""%r = affine.for %j = 0 to 9 iter_args(%s = %three) -> i32 {
      %column = affine.for %i = 0 to 9 iter_args(%t = %s) -> i32 {
        %x = affine.load %a[%i, %j] : GRID
        %next = arith.addi %t, %x : i32
        affine.yield %next : i32
      }
      affine.yield %column : i32
    }
    affine.store %r, %b[0, 0] : GRID""")
    _, remarks = scheduled(text)
    assert "interchanged two loops" in remarks and "unrolled and jammed a loop" not in remarks
    check_transform("optimize-loops", programs=[text], examples=0)


def stage(target, one, other, size):
    return f"""affine.for %i = 0 to {size} {{ affine.for %j = 0 to {size} {{
      %x = affine.load {one} : GRID
      %y = affine.load {other} : GRID
      %times = arith.muli %x, %three : i32
      %z = arith.addi %times, %y : i32
      affine.store %z, {target} : GRID
    }} }}\n"""


def two_stages(far="%t[%i, %j]", between="", after="", source="%a[%j, %j]", target="%b[%i, %j]"):
    first = stage("%t[%i, %j]", "%a[%i, %j]", source, 10)
    second = stage(target, "%t[%i, %j]", far, 8)
    start, end = "%t = memref.alloc() : GRID\n", "\nmemref.dealloc %t : GRID"
    return function(f"{start}{first}{between}\n{second}{after}{end}")


def test_nests_are_fused_under_the_test_and_only_the_other_arm_keeps_the_whole_temporary():
    text = two_stages("%t[%i + 1, %j]", between="%unused = arith.constant 1 : i32")
    new, remarks = scheduled(text)
    fast, slow = new.split("} else {")
    assert "the new nest runs only if its arrays do not overlap" in remarks
    assert "alloc() : memref<" in fast and f"alloc() : {GRID}" not in fast
    assert f"alloc() : {GRID}" in slow and fast.count("dealloc") == slow.count("dealloc") == 1
    check_transform("optimize-loops", programs=[text], examples=0)


def test_a_temporary_that_is_read_later_keeps_its_size():
    text = two_stages(after="%v = affine.load %t[3, 3] : GRID\naffine.store %v, %b[9, 9] : GRID")
    assert scheduled(text)[0].count("memref.alloc") == 1
    check_transform("optimize-loops", programs=[text], examples=0)


def test_without_fuel_for_it_a_trial_leaves_each_op_in_its_place():
    other = "%u = memref.alloca() : GRID\n" + stage("%u[%i, %j]", "%t[%i, %j]", "%a[0, 0]", 9)
    text = two_stages(between=f"%unused = arith.constant 1 : i32\n{other}")
    text = text.replace("func.func @main", f"{column_hashes().partition(chr(10))[2]}\nfunc.func @f")
    new, remarks = scheduled(text, fuel=1)
    assert remarks.count("scheduled a loop nest") == 1
    assert new.partition("@f(")[2] == str(dfa.parse(text)).partition("@f(")[2]


def test_a_division_is_not_fused_into_a_sum_of_floats():
    def fuses(op):
        text = f"""func.func @f(%a: memref<99xf32>, %start: f32) -> f32 {{
          %t = memref.alloca() : memref<99xf32>
          affine.for %i = 0 to 99 {{
            %x = affine.load %a[%i] : memref<99xf32>
            %y = arith.{op} %start, %x : f32
            affine.store %y, %t[%i] : memref<99xf32>
          }}
          %r = affine.for %i = 0 to 99 iter_args(%s = %start) -> f32 {{
            %x = affine.load %t[%i] : memref<99xf32>
            %next = arith.addf %s, %x : f32
            affine.yield %next : f32
          }}
          return %r : f32
        }}"""
        return "fused a loop into an earlier one" in scheduled(text)[1]

    assert fuses("mulf") and not fuses("divf")


def random_stages(seed):
    pick = random.Random(seed).choice
    cell = f"[%i + {pick([0, 1, 2])}, %j + {pick([0, 1, 2])}]"
    return two_stages(
        far=pick(["%t", "%t", "%a", "%b"]) + cell,
        between=pick(
            ["", "", "%u = memref.alloca() : GRID", "affine.store %three, %t[1, 1] : GRID"]
        ),
        source=pick(["%a[%i, 0]", "%a[%j, %i]", "%b[%i, %j]"]),
        target=pick(["%b[%i, %j]", "%a[%i + 1, %j + 1]", "%b[%j, %i]"]),
    )


def test_stages_keep_their_meaning_whether_or_not_their_arrays_overlap():
    programs = [random_stages(seed) for seed in range(4)]
    assert check_transform("optimize-loops", programs=programs, examples=0).changed
