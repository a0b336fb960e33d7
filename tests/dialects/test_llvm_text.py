"""The llvm dialect reads, prints and refuses what mlir-opt does."""

import re
import subprocess
from pathlib import Path

import pytest

from dfa.errors import DfaError
from dfa.text import parse, to_text
from dfa.verifier import verify

TESTS = Path(__file__).resolve().parent.parent
GENERIC = "--mlir-print-op-generic"


def load(text):
    module = parse(text)
    verify(module)
    return module


def significant(text):
    """The lines of the ops, without comments and without the stray spaces that mlir-opt prints."""
    lines = [
        " ".join(re.sub(r"// (\d+ |no )?pred.*", "", line).split()) for line in text.split("\n")
    ]
    return [line for line in lines if line and line[0] != "#"]


@pytest.fixture
def round_trip(mlir_opt):
    def check(text):
        custom = mlir_opt(text)
        generic = mlir_opt(custom, GENERIC)
        module = load(generic)
        assert all(op.shape.definition.known for op in module.walk() if op.name.startswith("llvm."))
        assert mlir_opt(to_text(module), GENERIC) == generic
        assert mlir_opt(to_text(load(text), generic=True)) == custom
        assert significant(to_text(load(custom))) == significant(custom)

    return check


def test_rare_forms_round_trip(round_trip):
    round_trip((TESTS / "dialects/inputs/llvm.mlir").read_text())


@pytest.mark.parametrize("flags", ["-O0", "-O2 -g"])
@pytest.mark.parametrize("name", ["features.c", "containers.cpp"])
def test_compiled_programs_round_trip(name, flags, tool, round_trip):
    clang = [tool("clang"), *flags.split(), "-S", "-emit-llvm", "-o-", TESTS / "programs" / name]
    translate = [tool("mlir-translate"), "--import-llvm"]
    round_trip(subprocess.check_output(translate, input=subprocess.check_output(clang)).decode())


@pytest.mark.parametrize(
    "name", ["alias", "canonicalize", "func", "global", "mem2reg", "mem2reg-dbginfo", "sroa"]
)
def test_llvms_own_cases_round_trip(name, shared, tool, mlir_opt):
    accepted = 0
    for case in (shared / f"public/llvm/LLVMIR/{name}.mlir").read_text().split("// -----"):
        command = [tool("mlir-opt"), "--allow-unregistered-dialect"]
        reference = subprocess.run(command, input=case, capture_output=True, text=True)
        if reference.returncode == 0:
            accepted += 1
            assert mlir_opt(to_text(load(case))) == reference.stdout
    assert accepted


BAD_OPS = {
    "%0 = llvm.add %x, %x : f32": "signless integer",
    "%0 = llvm.add %i, %i overflow<exact> : i32": "flags among",
    "%0 = llvm.zext %i : i32 to i8": "wider",
    "%0 = llvm.bitcast %p : !llvm.ptr to i64": "pointers to pointers",
    '%0 = llvm.icmp "oeq" %i, %i : i32': "one of eq",
    "%0 = llvm.mlir.constant(1.0 : f64) : f32": "cannot give its value",
    "%0 = llvm.mlir.constant(dense<1> : vector<3xi8>) : vector<2xi8>": "cannot give its value",
    "%0 = llvm.extractvalue %s[2] : !llvm.struct<(i32, f32)>": "cannot reach position 2",
    "%0 = llvm.shufflevector %i, %i [0] : i32": "needs vectors",
    "%0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr,"
    " !llvm.struct<(i8)>": "constant index",
    "%0 = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, i8": "cannot index into i8",
    "%0 = llvm.load %p atomic acquire : !llvm.ptr -> i32": "needs an alignment",
    "%0 = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32": "'release'",
    "%0 = llvm.load %p : !llvm.ptr -> !llvm.void": "with a size",
    "%0 = llvm.atomicrmw fadd %p, %i monotonic : !llvm.ptr, i32": "needs floats",
    "%0 = llvm.cmpxchg %p, %i, %i seq_cst release : !llvm.ptr, i32": "failure_ordering",
    "llvm.fence monotonic": "'monotonic'",
    "llvm.call @variadic(%i) : (i32) -> ()": "needs 'vararg'",
    "llvm.call @naked(%i) : (i32) -> ()": "0 arguments",
    "llvm.call @global() : () -> ()": "can only call",
    "llvm.call %i() : i32, () -> ()": "a pointer to one",
    '"llvm.call"() <{op_bundle_sizes = array<i32>, operandSegmentSizes = array<i32: 0, 0>}>'
    " : () -> ()": "needs a callee",
    'llvm.call_intrinsic "sqrt"() : () -> ()': "starts with 'llvm.'",
    "%0 = llvm.mlir.addressof @global : !llvm.ptr<1>": "address space",
    "%0 = llvm.landingpad cleanup : i32": "personality",
    "llvm.invoke @naked() to ^next unwind ^next : () -> ()\n^next:": "llvm.landingpad",
    "llvm.switch %i : i32, ^next [1: ^next] {branch_weights = array<i32: 1>}\n^next:": "weight",
    "%0 = llvm.mlir.undef : !llvm.array<2 x void>": "cannot hold",
    "%0 = llvm.mlir.undef : !llvm.nothing": "no type 'nothing'",
    "%0 = llvm.mlir.undef : !llvm.ptr<i8>": "expected a number",
}
AROUND = """
llvm.mlir.global @global() : i32
llvm.func @variadic(i32, ...)
llvm.func @naked() attributes {passthrough = ["naked"]}
llvm.func @f(%p: !llvm.ptr, %i: i32, %x: f32, %s: !llvm.struct<(i32, f32)>) {
  OP
  llvm.return
}
"""
BAD = {
    **{AROUND.replace("OP", op): message for op, message in BAD_OPS.items()},
    "llvm.func internal @f()": "has no body",
    "llvm.func @f(index)": "expected LLVM types",
    "llvm.func @f() -> (i32, i32)": "at most one result",
    "llvm.func @f() comdat(@f)": "comdat selector",
    "llvm.mlir.global appending @g() : i32": "only append arrays",
    'llvm.mlir.global @g("ab") : !llvm.array<3 x i8>': "as long as its string",
    "llvm.mlir.global @g() : i8 {\n%0 = llvm.mlir.zero : i1\nllvm.return %0 : i1\n}": "own type",
    "llvm.mlir.global_ctors ctors = [], priorities = [1 : i32], data = []": "for each function",
}


@pytest.mark.parametrize("text", BAD, ids=list(BAD.values()))
def test_what_mlir_refuses_gets_a_located_error(text, tool):
    assert subprocess.run([tool("mlir-opt")], input=text.encode(), capture_output=True).returncode
    with pytest.raises(DfaError, match=BAD[text]) as caught:
        load(text)
    assert caught.value.position is not None


def test_types_that_nest_too_deeply_get_an_error():
    with pytest.raises(DfaError, match="nest at most"):
        parse("llvm.func @f(!llvm." + "array<1 x " * 20_000 + "i8" + ">" * 20_000 + ")")
