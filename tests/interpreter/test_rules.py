import re
from pathlib import Path

import pytest

from dfa.errors import UsageError
from dfa.interfaces import POISON, UNDEF
from dfa.interpreter import Buffer, Exit, Interpreter, Jump, Status, rule, run, show
from dfa.ir.floats import float_value
from dfa.ir.symbols import symbols_in
from dfa.ir.types import F64, I64, MemRefType, signed
from dfa.text import parse

PROGRAMS = {
    re.search(r"// (\S+) .*EXPECT:", text)[1]: text
    for text in (Path(__file__).parent / "programs.mlir").read_text().split("// -----")
}
PRELUDE = """
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%one = arith.constant 1 : i64
%zero = arith.constant 0 : i64
%true = arith.constant true
%poison = ub.poison : i1
%m = memref.alloc() : memref<1xi64>
%p = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
"""


def expected(text):
    return int(re.search(r"EXPECT: (-?\d+)", text)[1])


def result(text):
    outcome = run(parse(text))
    assert outcome.status is Status.RETURNED, str(outcome)
    return signed(outcome.results[0], 64)


def after_prelude(lines, **options):
    return run(parse(f"func.func @main() -> i64 {{{PRELUDE}{lines}\nreturn %r : i64}}"), **options)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_returns_its_value(name):
    assert result(PROGRAMS[name]) == expected(PROGRAMS[name])


@pytest.mark.parametrize("name", [name for name in PROGRAMS if "NO-RUNNER E" not in PROGRAMS[name]])
def test_mlir_agrees_with_the_expected_value(name, mlir_opt, run_mlir):
    passes = "--scf-forall-to-for", "--expand-strided-metadata", "--affine-expand-index-ops"
    assert run_mlir(mlir_opt(PROGRAMS[name], *passes)) == expected(PROGRAMS[name])


def test_polybench_kernels_run_on_buffers(shared):
    paths = sorted((shared / "public" / "polybench").glob("*.mlir"))
    assert paths
    for path in paths:
        module = parse(path.read_text())
        interpreter, (entry,) = Interpreter(module), symbols_in(module)
        arguments = [
            Buffer(1.5 if type.element is F64 else 1, sizes=1000)
            if isinstance(type, MemRefType)
            else (0.5 if type is F64 else 4)
            for type in interpreter.signature(entry).inputs
        ]
        outcome = interpreter.run(entry, arguments, fuel=20_000)
        assert outcome.status in (Status.RETURNED, Status.OUT_OF_FUEL), f"{path}: {outcome}"
        assert outcome.steps > 10


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%x = arith.divsi %one, %zero : i64", "division by zero"),
        ("%x = memref.load %m[%c1] : memref<1xi64>", "out of bounds"),
        ("%x = affine.load %m[-1] : memref<1xi64>", "index -1 is out of bounds"),
        ("scf.if %poison {}", "the condition is poison"),
        ("scf.for %i = %c0 to %c1 step %c0 {}", "not positive"),
        ("memref.dealloc %m : memref<1xi64> memref.dealloc %m : memref<1xi64>", "lifetime"),
        ("%x = llvm.load %p : !llvm.ptr -> i128", "outside an object of 8"),
        ("%n = llvm.mlir.zero : !llvm.ptr llvm.store %one, %n : i64, !llvm.ptr", "null"),
        ("llvm.call %p() : !llvm.ptr, () -> ()", "not a function"),
        (
            "%s = memref.alloca_scope -> memref<i64> { %a = memref.alloca() : memref<i64> "
            "memref.alloca_scope.return %a : memref<i64> } %x = memref.load %s[] : memref<i64>",
            "lifetime",
        ),
    ],
)
def test_undefined_behaviour_is_reported_at_its_op(line, message):
    outcome = after_prelude(f"{line}\n%r = arith.constant 0 : i64")
    assert outcome.status is Status.UNDEFINED
    assert message in outcome.message
    assert outcome.position.line == PRELUDE.count("\n") + 1


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("%r = memref.load %m[%c0] : memref<1xi64>", POISON),
        ("%r = llvm.load %p : !llvm.ptr -> i64", UNDEF),
        (
            "llvm.store %one, %p : i64, !llvm.ptr llvm.intr.lifetime.start %p : !llvm.ptr "
            "%r = llvm.load %p : !llvm.ptr -> i64",
            UNDEF,
        ),
        (
            "%q = llvm.getelementptr inbounds %p[2] : (!llvm.ptr) -> !llvm.ptr, i64 "
            "%r = llvm.ptrtoint %q : !llvm.ptr to i64",
            POISON,
        ),
    ],
)
def test_what_was_never_defined_stays_special(lines, value):
    outcome = after_prelude(lines)
    assert (outcome.results, outcome.arbitrary) == ((value,), False)


@pytest.mark.parametrize(
    "lines",
    [
        "%r = llvm.ptrtoint %p : !llvm.ptr to i64",
        "%u = llvm.mlir.undef : i64 %r = llvm.add %u, %one : i64",
        "%u = llvm.mlir.poison : i64 %r = llvm.freeze %u : i64",
        "llvm.store %true, %p : i1, !llvm.ptr %r = llvm.load %p : !llvm.ptr -> i64",
    ],
)
def test_a_run_that_depends_on_a_choice_says_so(lines):
    outcome = after_prelude(lines)
    assert isinstance(outcome.results[0], int)
    assert not outcome.conclusive


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("cf.br ^l ^l: cf.br ^l", Status.OUT_OF_FUEL),
        ("call @main() : () -> () return", Status.OUT_OF_FUEL),
        ("scf.forall (%i, %j) in (99999999999, 99999999999) {} return", Status.OUT_OF_FUEL),
        ('%f = arith.constant false cf.assert %f, "no" return', Status.ABORTED),
        ('"some.op"() : () -> () return', Status.UNSUPPORTED),
        ('%f = arith.constant false scf.if %f { "some.op"() : () -> () } return', Status.RETURNED),
    ],
)
def test_every_run_ends_with_a_status(text, status):
    assert run(parse(f"func.func @main() {{ {text} }}"), fuel=100_000).status is status


def test_one_buffer_passed_twice_is_one_object_and_each_run_is_fresh():
    text = """func.func @main(%a: memref<?x2xf64>, %b: memref<?x2xf64>) -> f64 {
      %x = affine.load %a[1, 0] : memref<?x2xf64>
      %y = arith.addf %x, %x : f64
      affine.store %y, %a[1, 0] : memref<?x2xf64>
      %r = affine.load %b[1, 0] : memref<?x2xf64>
      return %r : f64
    }"""
    interpreter, rows = Interpreter(parse(text)), [[1.0, 2.0], [3.0, 4.0]]
    both = Buffer(rows)
    for arguments, value in [([both, both], "6.0"), ([rows, rows], "3.0"), ([both, both], "6.0")]:
        outcome = interpreter.run("main", arguments)
        assert show(outcome.results[0], F64) == value
        assert [float_value(x, F64) for x in outcome.memory["arg0"].values()] == [1, 2, 6, 4]
    with pytest.raises(UsageError, match="do not fill"):
        interpreter.run("main", [[1.0, 2.0, 3.0], both])


def test_a_user_gives_rules_to_region_ops_and_terminators():
    @rule("ruled.twice")
    def twice(frame, op, value):
        return frame.run(op.regions[0], frame.run(op.regions[0], [value]))[0]

    rule("ruled.negate")(lambda frame, op, value: -value)
    rule("ruled.second")(lambda frame, op, value: Jump(1, [value + 1]))
    rule("ruled.leave")(lambda frame, op, value: Exit([value]))
    text = """func.func @main(%x: i64) -> i64 {
      %y = "ruled.twice"(%x) ({
      ^entry(%a: i64):
        "ruled.second"(%a)[^wrong, ^right] : (i64) -> ()
      ^wrong:
        "ruled.leave"(%x) : (i64) -> ()
      ^right(%b: i64):
        "ruled.yield"(%b) : (i64) -> ()
      }) : (i64) -> i64
      %z = "ruled.negate"(%y) : (i64) -> i64
      "ruled.leave"(%z) : (i64) -> ()
    }"""
    assert show(run(parse(text), args=[5]).results[0], I64) == "-7"
    rule("ruled.negate")(lambda frame, op, value: None)
    with pytest.raises(UsageError, match="must give 1 values"):
        run(parse(text), args=[5])
