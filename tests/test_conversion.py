"""Input that comes through the user's own tool, or from MLIR's Python bindings."""

import json
import re
import shlex
import subprocess
import sys

import pytest

import dfa

# dfa has no custom form for `tosa`.
PLAIN = """\
func.func @f(%x: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %size = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %pair:2, %0 = "toy.three"() {s = "é loc(é"} : () -> (i1, i1, i1) %unused = arith.addi %n, %n : index
  scf.for %i = %n to %n step %n {
    "toy.use"(%i, %pair#1, %0) : (index, i1, i1) -> ()
  }
  return %size : tensor<4xf32>
}
"""  # noqa: E501
LOCATED = '#far = loc(callsite("f"("a.py":1:2) at "b.py":3:4))\n' + (
    PLAIN.replace("%n: index", '%n: index loc("n")')
    .replace("-> tensor<4xf32>\n", "-> tensor<4xf32> loc(#far)\n")
    .replace("%n : index", "%n : index loc(unknown)")
    .replace("  }\n", '  } loc("é.py":5:6)\n')
    .replace("{s =", '{at = loc("kept"), s =')
)
DIVISION = """func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %q = arith.divsi %zero, %zero : i32
  return %q : i32
}
"""


@pytest.fixture
def via(tool):
    return tool("mlir-opt")


@pytest.fixture
def bytecode(via, tmp_path):
    def make(text):
        (tmp_path / "a.mlir").write_text(text, encoding="utf-8")
        subprocess.run([via, "a.mlir", "--emit-bytecode", "-o", "a.bc"], cwd=tmp_path, check=True)
        return tmp_path / "a.bc"

    return make


def script(code):
    return shlex.join([sys.executable, "-c", code])


def generic(text):
    """The same, with every op at the same line and column, in a form that dfa reads itself."""
    return text.replace("tosa.abs %x", '"tosa.abs"(%x)')


@pytest.mark.parametrize("ends", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [PLAIN, LOCATED], ids=["plain", "located"])
def test_names_positions_and_locations_are_those_of_the_original(text, ends, via, tmp_path):
    path = tmp_path / "my file.mlir"
    path.write_bytes(("\ufeff" + text.replace("\n", ends)).encode())
    ours, direct = dfa.read(path, via=via), dfa.parse(generic(text), str(path))

    def summary(module):
        for op in module.walk()[1:]:
            values = [*op.results, *(v for region in op.regions for v in region.entry.arguments)]
            if op.name != "scf.yield":
                yield (
                    str(op.position),
                    bool(op.location),
                    [(v.name, bool(v.location)) for v in values],
                )

    assert list(summary(ours)) == list(summary(direct))
    assert text is LOCATED or str(ours) == str(direct)
    assert "stdin" not in str(ours) and "scf.yield" not in str(ours)
    for place in ('"a.py":1:2', '"b.py":3:4', '.py":5:6', 'loc("n")', 'loc("kept")'):
        assert (place in str(ours)) == (text is LOCATED)


def test_ops_that_the_tools_parser_makes_up_get_no_location(via):
    text = """func.func @f(%arg3: memref<4xf32>) {
      linalg.add ins(%arg3, %arg3 : memref<4xf32>, memref<4xf32>) outs(%arg3 : memref<4xf32>)
      return
    }"""
    module = dfa.parse(text, via=[via])
    assert "loc" not in str(module) and "@f(%arg3:" in str(module)
    assert {op.position.line for op in module.walk() if op.name.startswith("linalg")} == {2}


def test_every_command_takes_text_and_bytecode_from_a_file_or_standard_input(
    via, bytecode, dfa_cli
):
    path = bytecode(DIVISION.replace("divsi", "addi"))
    for words, output in [
        (["opt", "--split-input-file"], b"arith.addi"),
        (["analyze", "--analysis=constants"], b"= 0"),
        (["run"], b"0\n"),
        (["check", "--pass=cse", "--allow-vacuous"], b"no counterexample"),
        (["check", path.with_suffix(".mlir")], b"no counterexample"),
    ]:
        source = "-" if len(words) == 1 else path
        done = dfa_cli(*words, source, "--via", via, stdin=path.read_bytes())
        assert done.returncode == 0 and output in done.stdout, done.stderr


def test_bytecode_keeps_its_locations_and_errors_point_at_them(via, bytecode, dfa_cli):
    path = bytecode(DIVISION)
    assert 'loc("a.mlir":3:8)' in str(dfa.parse(path.read_bytes(), via=via))
    done = dfa_cli("run", path, "--via", via)
    assert done.stderr == "a.mlir:3:8: error: undefined behaviour: division by zero\n"
    assert "loc" not in str(dfa.read(path, via=[via, "--strip-debuginfo"]))


def test_errors_remarks_and_reports_point_into_the_original(via, dfa_cli):
    done = dfa_cli("run", "--via", via, stdin="\n\n" + DIVISION)
    assert done.stderr.startswith("<stdin>:5:8: error") and "%q = arith.divsi" in done.stderr
    done = dfa_cli("opt", "--dce", "--remarks", "--via", via, stdin=LOCATED)
    assert done.stderr.startswith("<stdin>:4:") and "%unused" in done.stderr
    words = ["--analysis=constants", "--format=json", "--why=%size", "--via", via]
    step = json.loads(dfa_cli("analyze", *words, stdin=LOCATED).stdout)["why"][0]["steps"][0]
    assert (step["line"], step["column"], step["origin"]) == (3, 11, "a.py:1:2")


def test_a_large_input_keeps_what_the_tool_did(via, dfa_cli):
    body = "() {\n  %dead = arith.constant 1 : i32\n  return\n}\n// " + "." * 2000
    text = "\n".join(f"func.func @f{n}{body}" for n in range(300))
    for passes in ([], ["--mem2reg"]):
        done = dfa_cli("opt", *passes, "--via", f"{via} --canonicalize", stdin=text)
        assert done.stdout.count("return") == 300 and "dead" not in done.stdout


def test_the_tools_error_is_shown_at_its_place_and_stops_only_its_case(via, dfa_cli, tmp_path):
    bad = PLAIN.replace("return %size", "return %nothing")
    (tmp_path / "in.mlir").write_text(f"{PLAIN}// -----\n{bad}", encoding="utf-8")
    done = dfa_cli("opt", "in.mlir", "--split-input-file", "--via", via, cwd=tmp_path)
    assert done.returncode == 1 and done.stdout.count("tosa.abs") == 1
    assert re.match(r"in.mlir:16:10: error: mlir-opt.*undeclared.*\n  return %nothing", done.stderr)


def test_the_tools_error_at_an_op_with_a_location_is_shown_in_the_text(via):
    with pytest.raises(dfa.ParseError, match=r"^<string>:2:1: error: mlir-opt.*'arith.addi' op"):
        dfa.parse('\n"arith.addi"() : () -> () loc("x.c":7:7)', via=via)


def test_what_dfa_refuses_in_the_tools_output_is_shown_at_the_original_op(via):
    with pytest.raises(dfa.ParseError, match=r"(?s)^<string>:2:6: error: in what.*toy.wide"):
        dfa.parse('\n%x = "toy.wide"() : () -> i100000', via=via)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("no-such-tool", 2, "cannot run 'no-such-tool'"),
        ("", 2, "the command is empty"),
        ("'", 2, "cannot split"),
        ("true", 1, "true printed nothing"),
        (
            script("raise SystemExit('no licence')"),
            1,
            "status 1 when it was given '<stdin>'\n  no l",
        ),
        (script("import os; os.kill(os.getpid(), 9)"), 1, "crashed (Killed)"),
        ("echo $HOME; touch made", 1, "<stdin> (via echo):1:1: error"),
    ],
    ids=range(7),
)
def test_a_tool_that_fails_is_reported_and_nothing_is_written(
    command, status, message, dfa_cli, tmp_path
):
    done = dfa_cli("opt", "--via", command, "-o", "out", stdin=PLAIN, cwd=tmp_path)
    assert done.returncode == status and message in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_tool_need_not_know_mlirs_flags():
    module = dfa.parse(DIVISION, "a.mlir", via="cat")
    assert str(module) == str(dfa.parse(DIVISION))
    assert str(module["main"].position) == "a.mlir (via cat):1:1"


def test_llvm_ir_can_come_through_the_importer(tool):
    text = b"define i32 @f() {\n  ret i32 7\n}\n"
    module = dfa.parse(text, via=[tool("mlir-translate"), "--import-llvm"])
    assert module["f"].name == "llvm.func" and "stdin" not in str(module)


@pytest.mark.parametrize("data", [b"ML\xefR\x0d", b"toy.unknown %x"])
def test_a_refusal_names_the_ways_out(data):
    with pytest.raises(dfa.ParseError) as caught:
        dfa.parse(data)
    assert all(way in caught.value.message for way in ("--via", "--load FILE.td", "bindings"))


JAX = """
import dfa, jax, numpy
from jaxlib.mlir import ir

weights = numpy.arange(5000, dtype="float32")
function = jax.jit(lambda x: jax.numpy.sin(x) + weights)
given = function.lower(weights).compiler_ir()
module = dfa.parse(given)
[sine] = [op for op in module.walk() if op.name == "stablehlo.sine"]
assert str(sine.position).startswith("model.py:6:"), sine.position
back = ir.Module.parse(dfa.to_text(module, generic=True), given.context)
assert len({each.operation.get_asm(enable_debug_info=True) for each in (back, given)}) == 1
exported = dfa.parse(jax.export.export(function)(weights))
for each in (exported, dfa.parse(function.lower(weights))):
    assert [str(op.position) for op in each.walk() if op.name == sine.name] == [str(sine.position)]
constants = [
    [op.attr("value") for op in each.walk() if op.name == "stablehlo.constant"]
    for each in (module, exported)
]
assert len(constants[0]) == 1 and constants[0] == constants[1]
"""


def test_a_module_of_jax_comes_whole_and_points_at_its_python(environment):
    # In another process, since JAX starts threads and other tests fork.
    code = f"exec(compile({JAX!r}, 'model.py', 'exec'))"
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)


def test_an_operation_of_the_bindings_comes_with_its_resources():
    from jaxlib.mlir import ir

    context = ir.Context()
    context.allow_unregistered_dialects = True
    text = """
    %w = "toy.weights"() {value = dense_resource<blob> : tensor<1xi32>} : () -> i32
    "toy.use"(%w) : (i32) -> ()
    {-# dialect_resources: {builtin: {blob: "0x04000000EFBEADDE"}} #-}
    """
    given = ir.Module.parse(text, context)
    before, (weights, use) = str(given), given.body.operations
    for each in (given, given.operation, weights):
        assert "0x04000000EFBEADDE" in str(dfa.parse(each))
    with pytest.raises(dfa.ParseError, match="uses a value that is defined outside"):
        dfa.parse(use)
    assert str(given) == before


def test_anything_else_is_refused_by_its_type():
    with pytest.raises(dfa.UsageError, match="Python bindings, not int"):
        dfa.parse(3)
