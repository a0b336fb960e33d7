"""The tensor, linalg and bufferization dialects, beside MLIR's."""

import re
from pathlib import Path

import pytest

from dfa.dialects.linalg.named import EINSUMS
from dfa.dialects.linalg.payloads import BINARY, UNARY
from dfa.errors import DfaError
from dfa.interfaces import indexing_maps, iterator_kinds
from dfa.ir import Builder, Dialect
from dfa.text import parse, to_text
from dfa.verifier import verify

INPUTS = Path(__file__).parent / "inputs"
DIALECTS = ["tensor", "linalg", "bufferization"]
GENERIC = "--mlir-print-op-generic"
QUOTED = re.compile(r'"(?:tensor|linalg|bufferization)\.\w+"\(')
UNSIGNED = "{cast = #linalg.type_fn<cast_unsigned>}"
COMPLEX = "complex<f32>"


def checked(text):
    module = parse(text)
    verify(module)
    return module


def sample(dialect):
    return (INPUTS / f"{dialect}.mlir").read_text()


def named(head, *operands):
    """A function with one op. Each operand is its rank, or None for a scalar, and its element."""
    types = [each if rank is None else f"tensor<{'?x' * rank}{each}>" for rank, each in operands]
    names = [f"%a{at}" for at in range(len(types))]
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(names, types, strict=True))
    return f"""func.func @f({arguments}) -> {types[-1]} {{
      %r = linalg.{head} ins({", ".join(names[:-1])} : {", ".join(types[:-1])}) outs({names[-1]} : {types[-1]}) -> {types[-1]}
      return %r : {types[-1]}
    }}"""  # noqa: E501


def named_ops():
    for line in EINSUMS.strip().splitlines():
        name, loops, subscripts, payload = line.split()
        *inputs, output = [len(each) for each in re.split(",|->", subscripts)]
        if payload == "random":
            for result in ("f32", "i64"):
                yield named(name, (None, "f64"), (None, "f64"), (None, "i32"), (2, result))
            continue
        heads, count = [name], sum(map(str.isupper, loops))
        if count and name.count("_") > 1:
            steps = f"dense<{[2, 3, 5][:count]}>", f"dense<{[7, 11, 13][:count]}>"
            type = f"tensor<{count}xi64>"
            heads.append(
                f"{name} {{strides = {steps[0]} : {type}, dilations = {steps[1]} : {type}}}"
            )
        for head in heads:
            operands = [(rank, "i8") if rank else (None, "i16") for rank in inputs]
            yield named(head, *operands, (output, "i32"))
    for element in ("f16", "i1", COMPLEX):
        yield named("matvec", (2, element), (1, element), (1, element))
    for name in UNARY:
        yield named(name, (2, "f32"), (2, "f32"))
    for name, kinds in BINARY.items():
        for element, op in zip(["bf16", "i8", "i1", COMPLEX], kinds, strict=True):
            heads = [f"elementwise kind=#linalg.elementwise_kind<{name}>"]
            heads += [] if re.match("m.._unsigned", name) else [name.removesuffix("_signed")]
            yield from [named(head, *[(1, element)] * 3) for head in heads if op]
    yield named("select", (1, "i1"), (0, "index"), (1, "index"), (1, "index"))
    yield named("fill", (None, "vector<2xi8>"), (3, "vector<2xi8>"))
    scalars = ["i1", "i32", "f16", "f64"]
    pairs = [(a, b) for a in scalars for b in [*scalars, COMPLEX]]
    for source, target in [*pairs, ("index", "i8"), ("complex<f64>", COMPLEX)]:
        yield from [named(head, (1, source), (1, target)) for head in ("copy", f"copy {UNSIGNED}")]


NAMED = list(named_ops())
PROGRAMS = [*map(sample, DIALECTS), *NAMED]


@pytest.fixture(scope="module")
def as_mlir_sees(mlir_each):
    generic = mlir_each(PROGRAMS, GENERIC)
    assert all(generic)
    return generic


def test_the_programs_have_every_op_that_mlir_declares(as_mlir_sees, tool):
    include = Path(tool("mlir-opt")).resolve().parent.parent / "include/mlir/Dialect"
    seen = set(re.findall(r'"(\w+\.\w+)"\(', "\n".join(as_mlir_sees)))
    for dialect in DIALECTS:
        headers = "".join(p.read_text() for p in include.glob(f"{dialect.title()}/IR/*.h.inc"))
        declared = set(re.findall(rf'StringLiteral\("({dialect}\.\w+)"\)', headers))
        assert {op.name for op in Dialect.get(dialect).ops.values()} == declared
        assert declared <= seen


@pytest.mark.parametrize("generic", [False, True])
def test_mlir_sees_the_same_program_in_what_we_print(generic, as_mlir_sees, mlir_each):
    printed = [to_text(checked(text), generic=generic) for text in PROGRAMS]
    assert generic or not QUOTED.search("\n".join(printed))
    assert mlir_each(printed, GENERIC) == as_mlir_sees


def test_the_generic_form_of_mlir_comes_out_in_custom_form(as_mlir_sees, mlir_each):
    printed = [to_text(checked(text)) for text in as_mlir_sees]
    assert not QUOTED.search("\n".join(printed))
    assert "memoized" not in "\n".join(printed)
    assert mlir_each(printed, GENERIC) == as_mlir_sees


def loops(text):
    ops = [op for op in checked(text).walk() if iterator_kinds(op) is not None]
    return [(indexing_maps(op), iterator_kinds(op)) for op in ops if op.shape.segments[1]]


def test_the_loops_are_those_of_the_generalised_op(mlir_each):
    # MLIR cannot generalise the contraction whose result is a memref.
    module = checked(re.sub(r"%odd = .*", "", sample("linalg")))
    for op in module.walk():
        if op.results and op.parent_op.name == "func.func":
            Builder.after(op).create("my.keep", op.results)
    programs = [to_text(module), *NAMED]
    general = mlir_each(programs, "--linalg-generalize-named-ops", GENERIC)
    assert all("linalg.generic" in text for text in general)
    assert list(map(loops, programs)) == list(map(loops, general))


def test_a_repeated_line_gets_a_region_of_its_own():
    line = "linalg.add ins(%m, %m : memref<i8>, memref<i8>) outs(%m : memref<i8>)\n"
    module = checked(f"func.func @f(%m: memref<i8>) {{\n{line * 4}return\n}}")
    adds = [op for op in module.walk() if op.name == "arith.addi"]
    assert [op.position.line for op in adds] == [2, 3, 4, 5]
    adds[2].set_operand(0, adds[2].operands[1])
    assert re.findall('"?linalg.add', to_text(module)) == [
        *["linalg.add"] * 2,
        '"linalg.add',
        "linalg.add",
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"arith.addi"', '"arith.subi"'),
        ("overflow<none>", "overflow<nsw>"),
        (r"addi\"\((%\w+), (%\w+)\)", r'addi"(\2, \1)'),
        (r"-> \(d0, d1\)>", "-> (d1, d0)>"),
    ],
)
def test_a_region_or_a_memo_that_the_name_does_not_imply_is_kept(old, new, mlir_opt):
    usual = mlir_opt(named("matvec", (2, "i8"), (1, "i8"), (1, "i8")), GENERIC)
    changed = re.sub(old, new, usual)
    assert changed != usual
    assert to_text(checked(to_text(checked(changed))), generic=True).count("linalg.matvec") == 1
    assert loops(to_text(checked(changed))) == loops(changed)
    bodies = [
        [(op.shape, [v.index for v in op.operands]) for op in checked(text).walk()[3:]]
        for text in (changed, to_text(checked(changed)))
    ]
    assert bodies[0] == bodies[1]


@pytest.mark.parametrize("format", ["text", "json", "html"])
def test_a_report_gives_no_fact_without_a_name(format, dfa_cli):
    words = ["analyze", "--analysis=liveness", f"--format={format}"]
    report = dfa_cli(*words, stdin=LAYER)
    assert report.returncode == 0 and "%bias" in report.stdout
    assert format == "html" or not re.search(r'\(implied\)|,  = |"value":""', report.stdout)
    assert "(implied)" in dfa_cli(*words, "--why=%w", stdin=LAYER).stdout


LAYER = """
func.func @layer(%x: tensor<?x16xf32>, %w: tensor<16x8xf32>, %b: tensor<8xf32>) -> tensor<?x8xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x16xf32>
  %e = tensor.empty(%n) : tensor<?x8xf32>
  %bias = linalg.broadcast ins(%b : tensor<8xf32>) outs(%e : tensor<?x8xf32>) dimensions = [0]
  %y = linalg.matmul ins(%x, %w : tensor<?x16xf32>, tensor<16x8xf32>)
      outs(%bias : tensor<?x8xf32>) -> tensor<?x8xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<?x8xf32>) -> tensor<?x8xf32>
  %r = linalg.max ins(%y, %z : tensor<?x8xf32>, tensor<?x8xf32>)
      outs(%e : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %r : tensor<?x8xf32>
}
"""
TILING = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %tiled:2 = transform.structured.tile_using_forall %op tile_sizes [4, 4]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %again:2 = transform.structured.tile_using_for %tiled#0 tile_sizes [0, 0, 5]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
"""


@pytest.mark.parametrize(
    "passes",
    [
        "--linalg-generalize-named-ops --linalg-fuse-elementwise-ops",
        "--linalg-block-pack-matmul=block-factors=4,4,4",
        "--transform-preload-library=transform-library-paths=TILING --transform-interpreter",
        "--one-shot-bufferize",
        "--one-shot-bufferize=bufferize-function-boundaries --ownership-based-buffer-deallocation",
    ],
)
def test_what_mlirs_passes_make_is_read_printed_and_optimised(passes, mlir_opt, dfa_cli, tmp_path):
    (tmp_path / "tiling.mlir").write_text(TILING)
    text = mlir_opt(LAYER, *passes.replace("TILING", str(tmp_path / "tiling.mlir")).split())
    assert text != mlir_opt(LAYER)
    assert mlir_opt(to_text(checked(text)), GENERIC) == mlir_opt(text, GENERIC)
    optimised = dfa_cli("opt", "-O", "-", stdin=text).stdout
    assert not QUOTED.search(optimised)
    assert "linalg." in mlir_opt(optimised)


def faults():
    """Each line of the file has a piece of a sample, what replaces it, and part of the error."""
    for line in (INPUTS / "bad-tensors.txt").read_text().splitlines():
        old, new, message = line.split(" | ")
        text = next(sample(dialect) for dialect in DIALECTS if old in sample(dialect))
        yield text.replace(old, new, 1), message


def test_what_mlir_refuses_is_refused_with_a_reason(mlir_each):
    texts = [text for text, _ in faults()]
    assert not any(mlir_each(texts))
    for text, message in faults():
        with pytest.raises(DfaError, match=re.escape(message)) as error:
            checked(text)
        assert error.value.position is not None
