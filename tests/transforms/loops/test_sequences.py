"""Hoisting, parallelisation, fusion and vectorisation, against the interpreter and MLIR."""

import re
import runpy
from pathlib import Path

import pytest

import dfa
from dfa.errors import UsageError
from dfa.interpreter import run
from dfa.interpreter.rules import affine, scf
from dfa.ir import Rewriter
from dfa.passes import run_passes
from dfa.testing import check_transform

HERE = Path(__file__).resolve().parent
sequence = runpy.run_path(str(HERE / "loop_sequences.py"))["sequence"]
TRAPS = sorted((HERE.parent.parent / "cases" / "loop-traps").glob("*.mlir"))
HOIST, FUSE = "affine-loop-invariant-code-motion", "affine-loop-fusion"
PARALLELIZE = "affine-parallelize{parallel-reductions=true}"
VECTORIZE = "affine-super-vectorize{virtual-vector-size=4 vectorize-reductions=true}"
PASSES = ["loop-invariant-code-motion", HOIST, PARALLELIZE, FUSE, VECTORIZE]
ROW = "memref<64xi64>"


def after(text, passes):
    """The new text, and the remarks."""
    module, remarks = dfa.parse(text), []
    rewriter = Rewriter(None, lambda _, message: remarks.append(message))
    run_passes(module, passes, rewriter=rewriter, verify_each=True)
    return dfa.to_text(module), "\n".join(remarks)


def outcome(text):
    return str(run(dfa.parse(text)))


@pytest.fixture
def backwards(monkeypatch):
    """Parallel loops run from their last iteration to their first."""
    forwards = scf.points
    for rules in (affine, scf):
        monkeypatch.setattr(rules, "points", lambda ranges: reversed(list(forwards(ranges))))


@pytest.mark.parametrize("passes", PASSES)
def test_a_pass_keeps_the_meaning_of_nests_and_changes_a_third_of_them(passes):
    report = check_transform(passes, features=["nests"], examples=24, seed=2)
    assert 3 * report.changed >= report.checked


@pytest.mark.parametrize("passes", PASSES[1:])
def test_loops_in_sequence_keep_their_value(passes, backwards, mlir_each):
    texts = [sequence(seed) for seed in range(12)]
    results = [after(text, passes)[0] for text in texts]
    assert [outcome(each) for each in results] == [outcome(each) for each in texts]
    assert all(mlir_each(results))


@pytest.mark.parametrize("path", TRAPS, ids=lambda path: path.stem)
def test_a_trap_keeps_its_value_with_parallel_loops_run_backwards(path, backwards, run_mlir):
    text = path.read_text()
    expected = int(re.search(r"// EXPECT: (.*)", text)[1])
    assert outcome(after(text, PARALLELIZE)[0]) == f"returned ({expected})"
    assert run_mlir(after(text, ",".join([HOIST, FUSE, VECTORIZE, PARALLELIZE]))[0]) == expected


def test_the_parallel_loops_of_polybench_are_found(shared):
    found = 0
    for path in (shared / "public" / "polybench").glob("*.mlir"):
        text = re.sub(r"(%arg\d+: memref<[^>]*>)", r"\1 {llvm.noalias}", path.read_text())
        found += after(text, "affine-parallelize")[0].count("affine.parallel")
    assert found >= 69


def function(body):
    arrays = ", ".join(f"%{name}: {ROW} {{llvm.noalias}}" for name in "ab")
    return f"func.func @main({arrays}, %x: i64) {{\n{body}\nreturn }}"


def loop(target, source, more=""):
    store = f"affine.store %v, {target} : {ROW}"
    return f"affine.for %i = 1 to 30 {{\n%v = affine.load {source} : {ROW}\n{store}\n{more}}}"


@pytest.mark.parametrize(
    ("passes", "body", "dependence"),
    [
        (HOIST, loop("%a[%i]", "%a[7]"), "flow dependence from 4:1 to 3:6"),
        (PARALLELIZE, loop("%a[%i]", "%a[%i - 1]"), "flow dependence from 4:1 to 3:6 at (1)"),
        (VECTORIZE, loop("%a[%i + 3]", "%a[%i]"), "flow dependence from 4:1 to 3:6 at (3)"),
        (
            FUSE,
            loop("%a[%i]", "%b[%i]") + loop("%b[%i]", "%a[30 - %i]"),
            "flow dependence from 4:1 to 6:6",
        ),
    ],
)
def test_a_refusal_names_the_dependence(passes, body, dependence):
    new, remarks = after(function(body), passes)
    assert new == after(function(body), [])[0]
    assert dependence in remarks


@pytest.mark.parametrize("passes", PASSES[2:])
def test_a_known_region_is_no_obstacle_and_an_unknown_one_is(passes):
    def text(more):
        return function(loop("%a[%i]", "%a[%i]", more) + loop("%a[%i]", "%a[%i]", more))

    store = f"affine.store %v, %b[%i] : {ROW}"
    known = text(f"affine.if affine_set<(i) : (i - 9 >= 0)>(%i) {{ {store} }}")
    assert "not " not in after(known, passes)[1]
    assert check_transform(passes, programs=[known], examples=0).changed
    unknown = text('"other.region"() ({ "other.end"() : () -> () }) : () -> ()')
    assert after(unknown, passes)[0] == after(unknown, [])[0]
    assert "not known how 'other.region' runs" in after(unknown, passes)[1]


@pytest.mark.parametrize("passes", [PARALLELIZE, VECTORIZE])
@pytest.mark.parametrize("dialect", ["affine", "scf"])
@pytest.mark.parametrize("combiner", ["addf", "mulf", "maximumf", "minimumf"])
def test_floats_are_regrouped_only_with_reassoc(passes, dialect, combiner, run_mlir):
    """The terms are small integers, so any order gives the same bits. No trips give -0.0."""

    def text(flags):
        return f"""func.func @f(%n: index, %start: f64) -> i64 {{
          %one = arith.constant 1 : index
          %r = {dialect}.for %i = %one to %n step {"1" if dialect == "affine" else "%one"}
              iter_args(%s = %start) -> f64 {{
            %k = arith.index_cast %i : index to i64
            %x = arith.sitofp %k : i64 to f64
            %t = arith.{combiner} %s, %x {flags} : f64
            {dialect}.yield %t : f64
          }}
          %bits = arith.bitcast %r : f64 to i64
          return %bits : i64
        }}
        func.func @main() -> i64 {{
          %none = arith.constant 0 : index
          %some = arith.constant 11 : index
          %zero = arith.constant -0.0 : f64
          %three = arith.constant 3.0 : f64
          %x = call @f(%none, %zero) : (index, f64) -> i64
          %y = call @f(%some, %three) : (index, f64) -> i64
          %z = arith.xori %x, %y : i64
          return %z : i64
        }}"""

    assert "without the reassoc flag" in after(text(""), passes)[1]
    new, remarks = after(text("fastmath<reassoc>"), passes)
    assert "not " not in remarks
    assert f"returned ({run_mlir(new)})" == outcome(text(""))


@pytest.mark.parametrize("passes", [PARALLELIZE, VECTORIZE])
@pytest.mark.parametrize("term", ["-0.0", "0.0"])
def test_a_regrouped_sum_keeps_the_sign_of_zero(passes, term, run_mlir):
    text = f"""func.func @main() -> i64 {{
      %start = arith.constant -0.0 : f64
      %term = arith.constant {term} : f64
      %r = affine.for %i = 0 to 8 iter_args(%s = %start) -> f64 {{
        %t = arith.addf %s, %term fastmath<reassoc> : f64
        affine.yield %t : f64
      }}
      %bits = arith.bitcast %r : f64 to i64
      return %bits : i64
    }}"""
    new, remarks = after(text, passes)
    assert "not " not in remarks
    assert outcome(new) == outcome(text) == f"returned ({run_mlir(new)})"


def test_a_loop_that_starts_at_a_maximum_of_counters_is_vectorised(mlir_each):
    body = f"""affine.for %i = 0 to 12 {{
      %r = affine.for %j = max affine_map<(i) -> (i, 3)>(%i) to 23 iter_args(%s = %x) -> i64 {{
        %v = affine.load %a[%j] : {ROW}
        %t = arith.addi %s, %v : i64
        affine.yield %t : i64
      }}
      affine.store %r, %b[%i] : {ROW}
    }}"""
    new = after(function(body), VECTORIZE)[0]
    assert "vector.load" in new and all(mlir_each([new]))
    check_transform(VECTORIZE, programs=[function(body)], examples=0)


@pytest.mark.parametrize("passes", PASSES)
def test_a_pass_works_on_a_loop_of_the_user(passes, repository):
    runpy.run_path(str(repository / "examples" / "custom_loop.py"))
    one = f""""my.loop"(%low, %high, %low) ({{ ^body(%i: index):
      %y = arith.muli %x, %x : i64
      %v = memref.load %a[%i] : {ROW}
      %w = arith.subi %y, %v : i64
      memref.store %w, %a[%i] : {ROW}
      "my.next"() : () -> ()
    }}) : (index, index, index) -> ()
    """
    text = function(
        f"%low = arith.constant 1 : index\n%high = arith.constant 15 : index\n{one * 2}"
    )
    assert check_transform(passes, programs=[text], examples=0).changed


@pytest.mark.parametrize(
    "passes",
    [
        "affine-loop-fusion{mode=eager}",
        "affine-parallelize{max-nested=-1}",
        "affine-super-vectorize{virtual-vector-size=0}",
    ],
)
def test_a_bad_option_is_refused(passes):
    with pytest.raises(UsageError, match="the option"):
        after(function(""), passes)
