"""The corners of the tensor, linalg, vector and bufferization ops, and a whole network."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from dfa.interpreter import Interpreter, Observer, Status, Tensor, run
from dfa.interpreter.code import translation_of
from dfa.ir import F32, Dialect
from dfa.text import parse
from dfa.verifier import verify

HERE = Path(__file__).parent
TEXT = (HERE / "tensor_rules.mlir").read_text()
CASES = re.findall(r"^// (GIVES|STOPS): (.*)\nfunc.func @(\w+)", TEXT, re.MULTILINE)


@pytest.fixture(scope="module")
def interpreter():
    module = parse(TEXT)
    verify(module)
    return Interpreter(module)


def test_mlir_accepts_the_cases(mlir_opt):
    assert mlir_opt(TEXT).count("func.func") == len(CASES)


@pytest.mark.parametrize(("kind", "wanted", "name"), CASES, ids=[case[2] for case in CASES])
def test_a_case_ends_as_it_says(kind, wanted, name, interpreter):
    for observer in (None, Observer()):
        outcome = interpreter.run(name, observer=observer)
        if kind == "GIVES":
            assert str(outcome) == f"returned {wanted}"
        else:
            assert (outcome.status, outcome.message) == (Status.UNDEFINED, wanted)
            assert outcome.position is not None


def test_a_huge_tensor_is_refused_at_once():
    module = parse("func.func @main(%n: index) { tensor.empty(%n, %n) : tensor<?x?xi8> return }")
    assert run(module, args=[1 << 40]).status is Status.UNSUPPORTED


def test_an_observer_sees_each_point_of_a_structured_op(interpreter):
    sums = []

    class Sums(Observer):
        def after_op(self, frame, op):
            if op.name == "arith.addi":
                sums.append(frame[op.result])

    interpreter.run("an_output_that_overlaps_an_input", observer=Sums())
    assert sums == list(range(2, 13))


def test_a_program_without_tensors_does_not_import_numpy(environment):
    script = """if True:
        import sys
        from dfa.interpreter import run
        from dfa.text import parse
        text = "func.func @main(%a: i8) -> i8 { %b = arith.addi %a, %a : i8 return %b : i8 }"
        assert run(parse(text), args=[2]).results == (4,) and "numpy" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


PERCEPTRON = """
func.func @main(%x: tensor<?x20xf32>, %w1: tensor<20x16xf32>, %b1: tensor<16xf32>,
                %w2: tensor<16x6xf32>, %b2: tensor<6xf32>) -> tensor<?x6xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x20xf32>
  %e1 = tensor.empty(%n) : tensor<?x16xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %m1 = linalg.matmul ins(%x, %w1 : tensor<?x20xf32>, tensor<20x16xf32>)
    outs(%z1 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %r1 = linalg.broadcast ins(%b1 : tensor<16xf32>) outs(%e1 : tensor<?x16xf32>) dimensions = [0]
  %s1 = linalg.add ins(%m1, %r1 : tensor<?x16xf32>, tensor<?x16xf32>)
    outs(%e1 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %h = linalg.max ins(%s1, %z1 : tensor<?x16xf32>, tensor<?x16xf32>)
    outs(%e1 : tensor<?x16xf32>) -> tensor<?x16xf32>
  %e2 = tensor.empty(%n) : tensor<?x6xf32>
  %r2 = linalg.broadcast ins(%b2 : tensor<6xf32>) outs(%e2 : tensor<?x6xf32>) dimensions = [0]
  %y = linalg.matmul ins(%h, %w2 : tensor<?x16xf32>, tensor<16x6xf32>)
    outs(%r2 : tensor<?x6xf32>) -> tensor<?x6xf32>
  return %y : tensor<?x6xf32>
}
"""
SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match ops{[OPS]} in %root
      : (!transform.any_op) -> !transform.any_op
    STEPS
    transform.yield
  }
}"""
FOR = """%tiles, %loops:3 = transform.structured.tile_using_for %all tile_sizes [4, 4, 8]
  : (!transform.any_op)
  -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
"""
FORALL = """%tiles, %loop = transform.structured.tile_using_forall %all tile_sizes [4, 4]
  : (!transform.any_op) -> (!transform.any_op, !transform.any_op)"""
VECTORS = FOR + "transform.structured.vectorize %tiles vector_sizes [4, 4, 8] : !transform.any_op"
CONTRACT = VECTORS.replace(
    "8] : !transform.any_op", "8] {create_named_contraction} : !transform.any_op"
)
BUFFERS = "--one-shot-bufferize=bufferize-function-boundaries"
FORMS = {
    "generalised": ("linalg.generic", "", ["--linalg-generalize-named-ops"]),
    "fused": (
        "linalg.generic",
        "",
        ["--linalg-generalize-named-ops", "--linalg-fuse-elementwise-ops"],
    ),
    "bufferised": ("memref.alloc", "", [BUFFERS]),
    "freed": ("memref.dealloc", "", [BUFFERS, "--buffer-deallocation-pipeline"]),
    "tiled": ("scf.for", FOR, []),
    "tiled in parallel": ("tensor.parallel_insert_slice", FORALL, []),
    "vectorised": ("vector.multi_reduction", VECTORS, []),
    "contracted": ("vector.contract", CONTRACT, []),
    "vectorised in memory": ("memref.subview", VECTORS, ["--lower-vector-mask", BUFFERS]),
}


def scripted(mlir_opt, folder, text, steps, *flags, ops='"linalg.matmul"'):
    """What these transform ops, and then these passes, make of a program."""
    (folder / "script.mlir").write_text(SCRIPT.replace("STEPS", steps).replace("OPS", ops))
    library = f"--transform-preload-library=transform-library-paths={folder / 'script.mlir'}"
    return mlir_opt(text, library, "--transform-interpreter", *flags)


def perceptron_form(name, mlir_opt, folder, text=PERCEPTRON):
    mark, steps, flags = FORMS[name]
    changed = scripted(mlir_opt, folder, text, steps, *flags)
    assert mark in changed
    return Interpreter(parse(changed))


def elements(outcome):
    assert outcome.status is Status.RETURNED, outcome
    (result,) = outcome.results
    if isinstance(result, Tensor):
        return result.elements()
    return [outcome.memory[result.target.name].read(at, F32) for at in result.offsets()]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_perceptron_gives_the_same_bits(form, mlir_opt, tmp_path):
    before, after = Interpreter(parse(PERCEPTRON)), perceptron_form(form, mlir_opt, tmp_path)
    random = np.random.default_rng(0)
    for batch in (0, 1, 7):
        sizes = [(batch, 20), (20, 16), 16, (16, 6), 6]
        x, w1, b1, w2, b2 = arguments = [random.normal(size=each) for each in sizes]
        wanted = before.run(args=arguments, observer=Observer())
        reference = np.maximum(x @ w1 + b1, 0) @ w2 + b2
        assert np.allclose(wanted.results[0].numpy(), reference, atol=1e-4)
        assert elements(after.run(args=arguments)) == elements(wanted)


@pytest.mark.parametrize(
    ("fmr", "height", "width"),
    [("F_2_3", 3, 3), ("F_2_3", 3, 1), ("F_4_3", 3, 3), ("F_4_3", 1, 3), ("F_2_5", 5, 5)],
)
def test_winograd_transforms_give_the_bits_of_their_decomposition(
    fmr, height, width, mlir_opt, tmp_path
):
    sizes = [(2, 7 + height, 7 + width, 3), (2, height, width, 3), (2, 8, 8, 2)]
    image, filter, out = [f"tensor<{'x'.join(map(str, each))}xf32>" for each in sizes]
    text = f"""func.func @main(%i: {image}, %f: {filter}, %o: {out}) -> {out} {{
      %r = linalg.conv_2d_nhwc_fhwc ins(%i, %f : {image}, {filter}) outs(%o : {out}) -> {out}
      return %r : {out}
    }}"""
    one = ": (!transform.any_op) -> !transform.any_op"
    number = ["F_2_3", "F_4_3", "F_2_5"].index(fmr)
    convert = f"transform.structured.winograd_conv2d %all {{fmr = {number} : i32}} {one}"
    converted = scripted(mlir_opt, tmp_path, text, convert, ops='"linalg.conv_2d_nhwc_fhwc"')
    names = ", ".join(
        f'"linalg.winograd_{each}_transform"' for each in ("filter", "input", "output")
    )
    decompose = f"""transform.foreach %all : !transform.any_op {{ ^bb0(%op: !transform.any_op):
      transform.structured.decompose_winograd_op %op {one} }}"""
    decomposed = scripted(mlir_opt, tmp_path, converted, decompose, ops=names)
    assert "winograd" in converted and "winograd" not in decomposed
    arguments = [np.random.default_rng(0).normal(size=each) for each in sizes]
    plain, first, second = [
        run(parse(each), args=arguments).results[0] for each in (text, converted, decomposed)
    ]
    assert first == second and np.allclose(first.numpy(), plain.numpy(), atol=1e-3)


def test_every_op_of_these_dialects_has_a_rule_unless_it_is_scalable():
    dialects = [Dialect.get(name) for name in ("tensor", "linalg", "vector", "bufferization")]
    names = {op.name for dialect in dialects for op in dialect.ops.values()}
    missing = {name for name in names if translation_of(name) is None and "yield" not in name}
    assert missing == {"vector.vscale", "vector.scalable.extract", "vector.scalable.insert"}


def test_weights_come_from_the_resources_of_the_file():
    text = """
    memref.global constant @g : memref<2xi16> = dense_resource<w>
    func.func @main() -> (tensor<2xi16>, tensor<2xi16>) {
      %a = arith.constant dense_resource<ww> : tensor<2xi16>
      %m = memref.get_global @g : memref<2xi16>
      %b = bufferization.to_tensor %m : memref<2xi16> to tensor<2xi16>
      return %a, %b : tensor<2xi16>, tensor<2xi16>
    }
    {-# dialect_resources: {builtin: {ww: "0x020000000100FFFF", w: "0x0200000000010300"}} #-}"""
    assert str(run(parse(text))) == "returned ([1, -1], [256, 3])"
    assert run(parse(text.replace("FFFF", ""))).status is Status.UNSUPPORTED


def test_a_scalable_vector_is_not_taken_for_a_fixed_one():
    module = parse("func.func @main() { vector.step : vector<[4]xindex> return }")
    assert run(module).status is Status.UNSUPPORTED
