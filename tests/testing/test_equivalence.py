"""A user's own kernels, before and after."""

from pathlib import Path

import pytest

from dfa.errors import UsageError
from dfa.testing import CheckFailed, Program, check_equivalent

HERE = Path(__file__).parent
PERCEPTRON = (HERE / "perceptron.mlir").read_text()
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
FORMS = {
    "generalised": ["--linalg-generalize-named-ops"],
    "fused": ["--linalg-generalize-named-ops", "--linalg-fuse-elementwise-ops"],
    "bufferised": [BUFFERIZE],
    "out-parameters": [
        f"{BUFFERIZE} function-boundary-type-conversion=identity-layout-map",
        "--buffer-results-to-out-params=modify-public-functions=true",
    ],
    "loops": [BUFFERIZE, "--convert-linalg-to-loops"],
    "tiled": ["--transform-interpreter=entry-point=tile"],
    "vectorised": ["--transform-interpreter=entry-point=vectorize"],
}


@pytest.fixture
def refuted(tmp_path):
    def check(before, after, message, **options):
        with pytest.raises(CheckFailed, match=f"(?s)is refuted.*{message}") as caught:
            check_equivalent(before, after, directory=tmp_path, **options)
        with open(caught.value.path) as file, pytest.raises(CheckFailed, match="at example 1"):
            check_equivalent(file.read(), after, examples=1, directory=tmp_path)
        return str(caught.value)

    return check


@pytest.mark.parametrize("form", FORMS)
def test_a_perceptron_agrees_with_its_other_forms(form, mlir_opt, refuted):
    library = f"--transform-preload-library=transform-library-paths={HERE}/schedules.mlir"
    after = mlir_opt(PERCEPTRON, library, *FORMS[form])
    assert check_equivalent(PERCEPTRON, after, examples=4).checked == 4
    refuted(PERCEPTRON, after.replace("maximumf", "minimumf"), "result 0 holds")


def copy(order, first="memref<8xi32>", promise=""):
    index = "%i" if order == "up" else "3 - %i"
    return f"""
func.func @f(%a: {first} {promise}, %b: memref<8xi32>) {{
  affine.for %i = 0 to 4 {{
    %x = affine.load %a[{index}] : {first}
    affine.store %x, %b[{index}] : memref<8xi32>
  }}
  return
}}"""


@pytest.mark.parametrize("first", ["memref<8xi32>", "memref<40xi32>", "memref<?xi32>"])
def test_a_partial_overlap_refutes_and_the_message_says_that_only_it_does(first, refuted):
    message = refuted(copy("up", first), copy("down", first), "Only overlapping arguments refute")
    assert '"offset"' in message
    assert check_equivalent(copy("up", first), copy("down", first), no_alias=True).checked > 50


def test_noalias_is_honoured():
    before, after = (copy(order, promise="{llvm.noalias}") for order in ("up", "down"))
    assert check_equivalent(before, after).checked > 50


def test_a_fault_on_distinct_memory_is_not_blamed_on_overlap(refuted):
    assert "overlap" not in refuted(copy("up"), copy("down").replace("to 4", "to 3"), "arg1 holds")


@pytest.mark.parametrize(
    ("promise", "identity"),
    [
        ("llvm.range = #llvm.constant_range<i32, 0, 256>", "andi %x, %c255"),
        ("llvm.range = #llvm.constant_range<i32, -16, 3>", "maxsi %x, %c-16"),
        ("tt.divisibility = 16 : i32", "andi %x, %c-16"),
    ],
)
def test_a_promise_about_a_number_is_kept(promise, identity, refuted):
    def function(attribute, result):
        return f"""
func.func @f(%x: i32 {{{attribute}}}) -> i32 {{
  %c255 = arith.constant 255 : i32
  %c-16 = arith.constant -16 : i32
  %y = arith.{identity} : i32
  return {result} : i32
}}"""

    assert check_equivalent(function(promise, "%y"), function(promise, "%x")).checked > 10
    refuted(function("", "%y"), function("", "%x"), "returned")


def test_memory_is_as_large_as_promised_and_stays_read_only(refuted):
    before = """
llvm.func @f(%p: !llvm.ptr {llvm.readonly, llvm.dereferenceable = 9000 : i64}) -> i8 {
  %q = llvm.getelementptr %p[8999] : (!llvm.ptr) -> !llvm.ptr, i8
  %x = llvm.load %q : !llvm.ptr -> i8
  llvm.return %x : i8
}"""
    assert check_equivalent(before, before, examples=4).checked == 4
    after = before.replace("llvm.return", "llvm.store %x, %q : i8, !llvm.ptr\nllvm.return")
    refuted(before, after, "write to the constant arg0")


def test_dynamic_sizes_agree_where_they_must_and_differ_elsewhere():
    program = Program.read(
        """
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x11xf32>) -> tensor<?x11xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
                     outs(%c : tensor<?x11xf32>) -> tensor<?x11xf32>
  return %r : tensor<?x11xf32>
}""",
        count=12,
    )
    assert {str(each.status) for each in program.outcomes()} == {"returned"}
    assert any(len(set(each.arguments[0]["sizes"])) == 2 for each in program.inputs)


def total(order, flags=""):
    return f"""
func.func @f(%a: memref<40xf32>) -> f32 {{
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 40 iter_args(%s = %zero) -> f32 {{
    %x = affine.load %a[{order}] : memref<40xf32>
    %t = arith.addf %s, %x {flags} : f32
    affine.yield %t : f32
  }}
  return %r : f32
}}"""


def test_a_tolerance_allows_for_another_order_and_for_no_more(refuted):
    refuted(total("%i"), total("39 - %i"), "--tolerance 1e-0[56] allows")
    assert check_equivalent(total("%i"), total("39 - %i"), tolerance=1e-4).checked > 50
    refuted(total("%i"), total("%i mod 39"), "returned", tolerance=1e-4)


def test_fast_math_can_be_compared_only_with_a_tolerance():
    before = total("%i", "fastmath<reassoc>")
    with pytest.raises(CheckFailed, match="need a tolerance"):
        check_equivalent(before, total("39 - %i"), examples=4)
    assert check_equivalent(before, total("39 - %i"), examples=4, tolerance=1e-4).checked == 4


def test_a_result_may_be_left_in_an_argument_or_become_a_vector(refuted):
    before = """
func.func @f(%t: tensor<4xi32>) -> tensor<4xi32> {
  %r = arith.addi %t, %t : tensor<4xi32>
  return %r : tensor<4xi32>
}"""
    in_place = """
func.func @f(%m: memref<4xi32>) {
  linalg.add ins(%m, %m : memref<4xi32>, memref<4xi32>) outs(%m : memref<4xi32>)
  return
}"""
    for after in (in_place, before.replace("tensor", "vector")):
        assert check_equivalent(before, after, examples=4).checked == 4
        refuted(before, after.replace(".add", ".mul"), "result 0 holds")
    with pytest.raises(CheckFailed, match="cannot stand for"):
        check_equivalent(before, before.replace("4x", "5x"))


def test_a_kernel_that_needs_more_fuel_gets_it_and_fewer_inputs(monkeypatch):
    monkeypatch.setattr("dfa.testing.equivalence.EQUIVALENCE_FUEL", 50)
    monkeypatch.setattr("dfa.testing.equivalence._EFFORT", 100)
    report = check_equivalent(total("%i"), total("%i"))
    assert (report.checked, report.discarded) == (3, 0) and "runs are long" in str(report)


def test_a_malformed_input_is_an_error():
    with pytest.raises(UsageError, match="bad argument"):
        Program.read('// input: @f({"same": 7}, {"seed": 1})\n' + copy("up"))
