"""dfa reads what xDSL, MLIR's Python bindings and Flang write, and they read what dfa writes."""

import importlib
import io
import subprocess

import pytest

import dfa
from dfa.interpreter import run

PROGRAM = """
func.func private @square(%x: i64) -> i64 {
  %y = arith.muli %x, %x overflow<nsw> : i64
  return %y : i64
}
func.func @main() -> i64 attributes {toy.note = "caf\\C3\\A9 \\22", toy.table = dense<[1.5, -0.0]> : tensor<2xf32>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %five = arith.constant 5 : i64
  %sum = memref.alloca() : memref<i64>
  memref.store %five, %sum[] : memref<i64>
  scf.for %i = %c0 to %c9 step %c1 {
    %x = arith.index_cast %i : index to i64
    %big = arith.cmpi sgt, %x, %five : i64
    scf.if %big {
      %old = memref.load %sum[] : memref<i64>
      %square = func.call @square(%x) : (i64) -> i64
      %new = arith.addi %old, %square : i64
      memref.store %new, %sum[] : memref<i64>
    }
  }
  %total = memref.load %sum[] : memref<i64>
  %same = arith.cmpi eq, %total, %five : i64
  cf.cond_br %same, ^end(%five : i64), ^end(%total : i64)
^end(%result: i64):
  return %result : i64
}
"""  # noqa: E501
VALUE = 5 + 36 + 49 + 64
GENERIC = "--mlir-print-op-generic"


@pytest.fixture
def module_named(missing):
    def find(name):
        try:
            return importlib.import_module(name)
        except ImportError:
            missing(name)

    return find


@pytest.fixture
def xdsl(module_named):
    def reprint(text, generic):
        context = module_named("xdsl.context").Context()
        for name, load in module_named("xdsl.dialects").get_all_dialects().items():
            context.register_dialect(name, load)
        module = module_named("xdsl.parser").Parser(context, text).parse_module()
        module.verify()
        stream = io.StringIO()
        module_named("xdsl.printer").Printer(stream, print_generic_format=generic).print_op(module)
        return stream.getvalue()

    return reprint


@pytest.fixture
def bindings(module_named):
    def reprint(text, generic):
        ir = module_named("jaxlib.mlir.ir")
        registry, context = ir.DialectRegistry(), ir.Context()
        module_named("jaxlib.mlir._mlir_libs._jax_mlir_ext").register_dialects(registry)
        context.append_dialect_registry(registry)
        module = ir.Module.parse(text, context)
        assert module.operation.verify()
        return module.operation.get_asm(print_generic_op_form=generic, enable_debug_info=True)

    return reprint


@pytest.mark.parametrize("generic", [True, False], ids=["generic", "custom"])
@pytest.mark.parametrize("neighbour", ["xdsl", "bindings"])
def test_a_program_goes_to_a_neighbour_and_back_and_keeps_its_value(request, neighbour, generic):
    reprint = request.getfixturevalue(neighbour)
    module = dfa.optimize(dfa.parse(reprint(PROGRAM, generic)), "mem2reg", "canonicalize")
    back = dfa.parse(reprint(dfa.to_text(module, generic=generic), generic))
    assert "alloca" not in str(back) and run(back).results == (VALUE,)
    for name in ("toy.note", "toy.table"):
        assert back["main"].attr(name) is dfa.parse(PROGRAM)["main"].attr(name)


def output(*command, stdin=""):
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def lower(tool):
    def emit(path, level="fir"):
        flags = ["-fc1", f"-emit-{level}", "-mmlir", GENERIC, "-o", "-"]
        return output(tool("flang"), *flags, path)

    return emit


@pytest.fixture
def execute(tool, tmp_path):
    """What a program prints, given FIR and any Fortran files to link with it."""

    def build_and_run(fir, *others):
        (tmp_path / "code.fir").write_text(fir, encoding="utf-8")
        output(tool("flang"), "-fc1", "-emit-obj", "code.fir", "-o", "code.o")
        output(tool("flang"), "code.o", *others, "-o", "program")
        return output(tmp_path / "program")

    return build_and_run


@pytest.fixture
def with_fir(dfa_cli, repository):
    def transform(text, *flags):
        done = dfa_cli("opt", "--load", repository / "examples/fir.py", *flags, stdin=text)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return transform


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tmp_path):
    """Flang writes a file for each Fortran module where it runs."""
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("level", ["fir", "hlfir"])
def test_fir_comes_through_unchanged(lower, tool, repository, level):
    text = lower(repository / "tests/dialects/inputs/wide.f90", level)
    wanted = output(tool("fir-opt"), stdin=text)
    for generic in (True, False):
        ours = dfa.to_text(dfa.parse(text), generic=generic)
        assert output(tool("fir-opt"), stdin=ours) == wanted


def test_the_example_promotes_every_variable(lower, with_fir, execute, tool, repository, tmp_path):
    before = lower(repository / "examples/collatz.f90")
    after = output(tool("fir-opt"), stdin=with_fir(before, "--mem2reg", GENERIC))
    assert (before.count("fir.alloca"), after.count("fir.alloca")) == (5, 0)
    (tmp_path / "main.f90").write_text("print *, longest(0), longest(10), longest(30)\nend\n")
    assert execute(before, "main.f90").split() == ["0", "19", "111"]
    assert execute(after, "main.f90").split() == ["0", "19", "111"]


@pytest.mark.parametrize("passes", ["--mem2reg", "-O"])
def test_a_wider_program_keeps_its_output(lower, with_fir, execute, repository, passes):
    before = lower(repository / "tests/dialects/inputs/wide.f90")
    after = with_fir(before, passes)
    assert after.count("fir.alloca") < before.count("fir.alloca")
    assert "_QFFworkEv" in after, "the volatile variable must stay"
    assert execute(after) == execute(before)
