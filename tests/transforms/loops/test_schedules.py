"""Unrolling, jamming, tiling, interchange, distribution, scalar replacement and their scheduler."""

import re
import runpy
from pathlib import Path

import pytest

import dfa
from dfa.errors import UsageError
from dfa.interpreter import run
from dfa.ir import Rewriter
from dfa.passes import run_passes
from dfa.testing import check_transform, generate

DENSE = runpy.run_path(str(Path(__file__).with_name("dense_kernels.py")))
PASSES = [
    "affine-loop-unroll{unroll-factor=3}",
    "affine-loop-unroll-jam{unroll-jam-factor=2}",
    "affine-loop-tile{tile-size=3}",
    "affine-loop-interchange",
    "affine-loop-distribute",
    "affine-scalrep",
    "optimize-loops",
]
GRID = "memref<40x40xi64>"


@pytest.fixture(scope="module", autouse=True)
def custom_loop(repository):
    runpy.run_path(str(repository / "examples" / "custom_loop.py"))


def after(text, passes):
    """The new text, and the remarks."""
    module, remarks = dfa.parse(text), []
    rewriter = Rewriter(None, lambda _, message: remarks.append(message))
    run_passes(module, passes, rewriter=rewriter, verify_each=True)
    return dfa.to_text(module), "\n".join(remarks)


@pytest.mark.parametrize("passes", PASSES)
def test_a_pass_keeps_the_meaning_of_nests_and_changes_a_third_of_them(passes):
    report = check_transform(passes, features=["nests"], examples=15, seed=1)
    assert 3 * report.changed >= report.checked


@pytest.mark.parametrize("kind", DENSE["KINDS"])
@pytest.mark.parametrize("passes", PASSES)
def test_a_pass_works_on_each_kind_of_loop(passes, kind):
    kernels = [DENSE["kernel"](seed, kind) for seed in range(14)]
    assert check_transform(passes, programs=kernels, examples=0).changed


def test_mlir_accepts_what_the_passes_make(mlir_each):
    texts = [dfa.to_text(generate(seed, features=["nests"]).module) for seed in range(6)]
    texts += [DENSE["kernel"](seed, "affine") for seed in range(6)]
    assert all(mlir_each([after(text, passes)[0] for text in texts for passes in PASSES]))


@pytest.mark.parametrize("unsigned", ["", "unsigned"])
@pytest.mark.parametrize("step", ["%step", "%one", "%three"])
@pytest.mark.parametrize("passes", [*PASSES[:3], "affine-loop-unroll{unroll-factor=2}"])
def test_new_bounds_are_right_at_the_ends_of_a_narrow_counter(passes, step, unsigned):
    text = f"""func.func @main(%low: i6, %high: i6, %step: i6) -> i64 {{
      %one = arith.constant 1 : i6
      %three = arith.constant 3 : i6
      %prime = arith.constant 131 : i64
      %r = scf.for {unsigned} %i = %low to %high step {step} iter_args(%h = %prime) -> i64 : i6 {{
        %wide = arith.extui %i : i6 to i64
        %times = arith.muli %h, %prime : i64
        %next = arith.addi %times, %wide : i64
        scf.yield %next : i64
      }}
      return %r : i64
    }}"""
    old, (new, remarks) = dfa.parse(text), after(text, passes)
    assert "not " not in remarks or step != "%one"
    module, ends = dfa.parse(new), [0, 1, 5, 26, 30, 31, 32, 33, 60, 63]
    for by in [1, 2, 11, 17, 31] if step == "%step" else [1]:
        for arguments in [[low, high, by] for low in ends for high in ends]:
            expected = run(old, "main", arguments)
            if expected.conclusive:
                found = run(module, "main", arguments)
                assert (str(found), found.conclusive) == (str(expected), True), arguments


def sweep(body, heads=("1 to 30", "1 to 30")):
    return f"""func.func @main(%a: {GRID}, %b: {GRID}, %c: i1) {{
      affine.for %i = {heads[0]} {{ affine.for %j = {heads[1]} {{
{body}
      }} }}
      return
    }}"""


def copy(target, source):
    return f"%x = affine.load {source} : {GRID}\naffine.store %x, {target} : {GRID}"


@pytest.mark.parametrize("passes", PASSES[1:4])
def test_a_refusal_names_the_dependence(passes):
    text = sweep(copy("%a[%i, %j]", "%a[%i - 1, %j + 1]"))
    new, remarks = after(text, passes)
    assert new == after(text, [])[0]
    assert "would reverse the flow dependence from 4:1 to 3:6 at (1, -1)" in remarks


@pytest.mark.parametrize("passes", PASSES[1:4])
def test_a_known_region_is_no_obstacle_and_an_unknown_or_endless_one_is(passes):
    body = copy("%a[%i, %j]", "%a[%i - 1, %j]")
    known = f"affine.if affine_set<(i, j) : (i - j >= 0)>(%i, %j) {{ {body} }}"
    assert "not " not in after(sweep(known), passes)[1]
    unknown = '"other.region"() ({ "other.end"() : () -> () }) : () -> ()'
    assert "not known how 'other.region' runs" in after(sweep(unknown), passes)[1]
    endless = "scf.while : () -> () { scf.condition(%c) } do { scf.yield }"
    assert "'scf.while' may never end" in after(sweep(f"{body}\n{endless}"), passes)[1]


@pytest.mark.parametrize("passes", PASSES[1:4])
@pytest.mark.parametrize(
    "inner",
    [
        "1 to affine_map<(i) -> (i)>(%i)",
        "affine_map<(i) -> (i + 1)>(%i) to 30",
        "affine_map<(i) -> (i)>(%i) to affine_map<(i) -> (i + 5)>(%i)",
    ],
)
def test_a_triangular_nest_is_reordered(passes, inner):
    body = f"""%x = affine.load %a[%i - 1, %j] : {GRID}
      %y = affine.load %a[%i, %j - 1] : {GRID}
      %z = arith.subi %x, %y : i64
      affine.store %z, %a[%i, %j] : {GRID}"""
    text = sweep(body, ("1 to 30", inner))
    assert "not " not in after(text, passes)[1]
    check_transform(passes, programs=[text], examples=0)


@pytest.mark.parametrize("factor", [2, 3, 4])
def test_a_band_between_a_max_and_a_min_is_unrolled(factor):
    text = """func.func @main() -> index {
      %prime = arith.constant 131 : index
      %r = affine.for %i = -5 to 19 iter_args(%g = %prime) -> index {
        %row = affine.for %j = max affine_map<(i) -> (1, i - 6)>(%i)
            to min affine_map<(i) -> (11, i + 3)>(%i) iter_args(%h = %g) -> index {
          %times = arith.muli %h, %prime : index
          %next = arith.addi %times, %j : index
          affine.yield %next : index
        }
        affine.yield %row : index
      }
      return %r : index
    }"""
    new, remarks = after(text, f"affine-loop-unroll{{unroll-factor={factor}}}")
    assert remarks == "unrolled a loop"
    assert run(dfa.parse(new)).results == run(dfa.parse(text)).results


@pytest.mark.parametrize("kind", DENSE["KINDS"])
def test_full_tiles_can_be_separated(kind, mlir_each):
    passes = "affine-loop-tile{tile-size=3 separate}"
    kernels = [DENSE["kernel"](seed, kind) for seed in range(6)]
    assert check_transform(passes, programs=kernels, examples=0).changed
    new = after(sweep(copy("%a[%i, %j]", "%a[%i - 1, %j]")), passes)[0]
    assert (new.count("affine.for"), new.count(" min ")) == (6, 2) and all(mlir_each([new]))


@pytest.mark.parametrize(
    ("given", "steps"),
    [
        ("", ["32", "32"]),
        ("cache-size=1", ["8", "8"]),
        ("tile-sizes=5", ["5", "32"]),
        ("tile-size=4 tile-sizes=5,6", ["4", "4"]),
    ],
)
def test_the_options_choose_the_size_of_tiles(given, steps):
    text = sweep(copy("%a[%i, %j]", "%a[%i - 1, %j]"))
    assert re.findall(r"step (\d+)", after(text, f"affine-loop-tile{{{given}}}")[0]) == steps


def test_no_copy_starts_a_sliding_window_before_the_statement_that_it_needs():
    text = f"""func.func @main(%a: {GRID}) {{
      affine.for %i = 0 to 8 {{
        affine.for %j = affine_map<(i) -> (i)>(%i) to affine_map<(i) -> (i + 1)>(%i) {{
          {copy("%a[1, %j]", "%a[0, %j]")}
        }}
        {copy("%a[0, %i + 1]", "%a[2, %i]")}
      }}
      return
    }}"""
    assert "would reverse the flow dependence" in after(text, "affine-loop-unroll-jam")[1]


@pytest.mark.parametrize("passes", PASSES[2:4])
@pytest.mark.parametrize(
    ("add", "may_move"),
    [
        ("addi %t, %x : i64", True),
        ("addi %t, %x overflow<nsw> : i64", False),
        ("addf %t, %x : f64", False),
        ("addf %t, %x fastmath<reassoc> : f64", True),
    ],
)
def test_a_reduction_is_reordered_only_where_that_is_allowed(passes, add, may_move):
    type = add[-3:]
    text = f"""func.func @main(%a: memref<8x8x{type}>, %start: {type}) -> {type} {{
      %r = affine.for %i = 0 to 8 iter_args(%s = %start) -> {type} {{
        %row = affine.for %j = 0 to 8 iter_args(%t = %s) -> {type} {{
          %x = affine.load %a[%j, %i] : memref<8x8x{type}>
          %u = arith.{add}
          affine.yield %u : {type}
        }}
        affine.yield %row : {type}
      }}
      return %r : {type}
    }}"""
    assert ("needs %s from the one before" not in after(text, passes)[1]) == may_move
    if type == "i64" and may_move:
        check_transform(passes, programs=[text], examples=0)


OVERLAPPING = """
func.func @product(%a: TYPE, %b: TYPE, %c: TYPE) {
  affine.for %i = 0 to 9 { affine.for %j = 0 to 9 { affine.for %k = 0 to 9 {
    %x = affine.load %a[%i, %k] : TYPE
    %y = affine.load %b[%k, %j] : TYPE
    %z = affine.load %c[%i, %j] : TYPE
    %p = arith.muli %x, %y : i64
    %s = arith.addi %z, %p : i64
    affine.store %s, %c[%i, %j] : TYPE
  } } }
  return
}
func.func @main() -> i64 {
  %prime = arith.constant 1000003 : i64
  %zero = arith.constant 0 : index
  %at = arith.constant OFFSET : index
  %far = arith.constant 300 : index
  %all = memref.alloc() : memref<400xi64>
  affine.for %n = 0 to 400 {
    %v = arith.index_cast %n : index to i64
    affine.store %v, %all[%n] : memref<400xi64>
  }
  %mid = arith.constant 100 : index
  %a = VIEW(%mid)
  %b = VIEW(%far)
  %c = VIEW(%at)
  func.call @product(%b, %a, %c) : (TYPE, TYPE, TYPE) -> ()
  %r = affine.for %n = 0 to 400 iter_args(%h = %prime) -> i64 {
    %v = affine.load %all[%n] : memref<400xi64>
    %m = arith.muli %h, %prime : i64
    %s = arith.addi %m, %v : i64
    affine.yield %s : i64
  }
  return %r : i64
}"""


@pytest.mark.parametrize("offset", [0, 19, 20, 60, 100, 101, 180, 181, 230])
def test_the_original_nest_runs_where_the_arrays_overlap(offset):
    text = OVERLAPPING.replace("OFFSET", str(offset))
    for name in ("%mid", "%far", "%at"):
        view = f"memref.reinterpret_cast %all to offset: [{name}], sizes: [9, 9], strides: [9, 1]"
        text = text.replace(f"VIEW({name})", f"{view} : memref<400xi64> to TYPE")
    text = text.replace("TYPE", "memref<9x9xi64, strided<[9, 1], offset: ?>>")
    new, remarks = after(text, "optimize-loops")
    assert "interchanged" in remarks and "runs only if its arrays do not overlap" in remarks
    assert run(dfa.parse(new)).results == run(dfa.parse(text)).results


def test_noalias_makes_the_test_unnecessary():
    text = sweep(copy("%a[%j, %i]", "%b[%j, %i]"))
    assert "aligned_pointer" in after(text, "optimize-loops")[0]
    new, remarks = after(text.replace(GRID, GRID + " {llvm.noalias}", 1), "optimize-loops")
    assert "interchanged" in remarks and "aligned_pointer" not in new


def test_only_the_arrays_that_the_schedule_reorders_are_tested():
    text = sweep(copy("%a[%i, %j]", "%b[%i, %j]"), ("1 to 30", "0 to 3"))
    new, remarks = after(text, "optimize-loops")
    assert "unrolled a loop fully" in remarks and "aligned_pointer" not in new


def test_a_memref_that_the_nest_never_uses_may_be_poison():
    body = f"scf.if %c {{ {copy('%a[%j, %i]', '%p[%j, %i]')} }}\n{copy('%a[%j, %i]', '%b[%j, %i]')}"
    text = sweep(body).replace("affine.for", f"%p = ub.poison : {GRID}\naffine.for", 1)
    assert "aligned_pointer" in after(text, "optimize-loops")[0]
    check_transform("optimize-loops", programs=[text], examples=0)


def test_the_result_of_an_earlier_nest_can_be_tested():
    swap = f"""%r:2 = affine.for %t = 0 to 9 iter_args(%p = %a, %q = %b) -> ({GRID}, {GRID}) {{
      affine.yield %q, %p : {GRID}, {GRID}
    }}
    affine.for"""
    text = sweep(copy("%r#0[%j, %i]", "%r#1[%j, %i]")).replace("affine.for", swap, 1)
    assert "runs only if its arrays do not overlap" in after(text, "optimize-loops")[1]
    check_transform("optimize-loops", programs=[text], examples=0)


DIVISION = "%gap = arith.subi %three, %i : index\n%q = arith.divui %three, %gap : index"
SEEN = "func.call @seen(%i) : (index) -> ()"
SUM = f"{DIVISION}\n%u = arith.addi %t, %q : index\naffine.yield %u : index"
FIRST_ROW = f"affine.if affine_set<(i) : (i == 0)>(%i) {{ {SEEN} }}"


@pytest.mark.parametrize("passes", [*PASSES, "affine-parallelize{parallel-reductions=true}"])
@pytest.mark.parametrize(
    "body",
    [
        f"{DIVISION}\n%u = arith.addi %s, %q : index\n{SEEN}\naffine.yield %u : index",
        f"""%row = affine.for %j = 0 to 5 iter_args(%t = %three) -> index {{ {SUM} }}
        {SEEN}
        affine.yield %row : index""",
        f"""%row = affine.for %j = 0 to 5 iter_args(%t = %s) -> index {{ {FIRST_ROW}\n{SUM} }}
        affine.yield %row : index""",
    ],
    ids=["statements", "rows", "first-row"],
)
def test_a_trap_is_not_moved_ahead_of_a_call(passes, body):
    text = f"""func.func private @seen(index)
    func.func @main() -> index {{
      %three = arith.constant 3 : index
      %r = affine.for %i = 0 to 8 iter_args(%s = %three) -> index {{ {body} }}
      return %r : index
    }}"""
    new = after(text, passes)[0]
    assert len(run(dfa.parse(new)).trace) == len(run(dfa.parse(text)).trace) > 0
    assert not re.search(r"affine.parallel \(%i", new)


def test_the_scheduler_overlaps_the_recurrences_of_neighbouring_rows():
    body = f"""%x = affine.load %a[%i - 1, %j + 1] : {GRID}
      %y = affine.load %a[%i, %j - 1] : {GRID}
      %z = arith.subi %x, %y : i64
      affine.store %z, %a[%i, %j] : {GRID}"""
    for heads in [("1 to 30", "1 to 30"), ("1 to 12", "1 to 9")]:
        assert "\nunrolled and jammed" in after(sweep(body, heads), "optimize-loops")[1]
        check_transform("optimize-loops", programs=[sweep(body, heads)], examples=0)


def test_the_scheduler_does_not_jam_rows_that_share_little():
    body = f"""%x = affine.load %b[0, %j] : {GRID}
      %y = affine.load %b[%i, %j] : {GRID}
      %z = arith.addi %x, %y : i64
      affine.store %z, %a[%i, %j] : {GRID}"""
    assert after(sweep(body), "optimize-loops")[0] == after(sweep(body), [])[0]


def test_the_scheduler_peels_the_iteration_that_writes_a_fixed_cell():
    body = f"""%x = affine.load %a[1, %i] : {GRID}
      %y = affine.load %a[1, %j] : {GRID}
      %z = arith.addi %x, %y : i64
      affine.store %z, %a[1, %j] : {GRID}"""
    text = sweep(body, ("0 to 14", "3 to 12"))
    assert "peeled an iteration" in after(text, "optimize-loops")[1]
    check_transform("optimize-loops", programs=[text], examples=0)


def test_a_nest_past_the_limit_on_depth_is_left_alone():
    heads = "".join(f"affine.for %i{n} = 0 to 8 {{" for n in range(70))
    text = f"func.func @f() {{ {heads} {'}' * 70} return }}"
    new, remarks = after(text, PASSES[2])
    assert new == after(text, [])[0] and "more than 64 deep" in remarks


@pytest.mark.parametrize(
    "passes",
    ["affine-loop-unroll{unroll-factor=x}", "affine-loop-tile{tile-size=0}"],
)
def test_a_bad_option_is_an_error(passes):
    with pytest.raises(UsageError, match="takes integers from"):
        after(sweep(""), passes)
