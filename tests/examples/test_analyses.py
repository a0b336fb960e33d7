"""The example analyses, on one program written with scf, affine, cf and llvm."""

import pytest

import dfa
from dfa.testing import check_analysis

# A loop carries %clean and %dirty. Each trip writes %late; only the entry writes %early.
ENTRY = """
  %one = arith.constant 1 : i32
  %mask = arith.constant 15 : i32
  %early = memref.alloca() : memref<i32>
  %late = memref.alloca() : memref<i32>
  memref.store %one, %early[] : memref<i32> // first
"""
BODY = """
  %clean2 = arith.addi %clean, %one : i32
  %dirty2 = arith.muli %dirty, %input : i32
  memref.store %one, %late[] : memref<i32> // each
  %safe = memref.load %late[] : memref<i32> // again
"""
EXIT = """
  %fine = memref.load %early[] : memref<i32> // fine
  %risky = memref.load %late[] : memref<i32> // risky
  %low = arith.andi %dirtyEnd, %mask : i32
  return %cleanEnd, %low : i32, i32
}"""
HEAD = "func.func @f(%input: i32, %zero: index, %n: index, %step: index) -> (i32, i32) {" + ENTRY
CARRIED = "iter_args(%clean = %one, %dirty = %one) -> (i32, i32) {"
PROGRAMS = {
    "scf": f"""{HEAD} %cleanEnd, %dirtyEnd = scf.for %i = %zero to %n step %step {CARRIED} {BODY}
  scf.yield %clean2, %dirty2 : i32, i32
  }} {EXIT}""",
    "affine": f"""{HEAD} %cleanEnd, %dirtyEnd = affine.for %i = 0 to %n {CARRIED} {BODY}
  affine.yield %clean2, %dirty2 : i32, i32
  }} {EXIT}""".replace("memref.load", "affine.load").replace("memref.store", "affine.store"),
    "cf": f"""{HEAD} cf.br ^test(%zero, %one, %one : index, i32, i32)
^test(%i: index, %clean: i32, %dirty: i32):
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^body, ^end(%clean, %dirty : i32, i32)
^body: {BODY}
  %next = arith.addi %i, %step : index
  cf.br ^test(%next, %clean2, %dirty2 : index, i32, i32)
^end(%cleanEnd: i32, %dirtyEnd: i32): {EXIT}""",
    "llvm": """llvm.func @f(%input: i32, %n: i32, %out: !llvm.ptr) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %mask = llvm.mlir.constant(15 : i32) : i32
  %early = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %late = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %early : i32, !llvm.ptr // first
  llvm.br ^test(%one, %one : i32, i32)
^test(%clean: i32, %dirty: i32):
  %more = llvm.icmp "slt" %clean, %n : i32
  llvm.cond_br %more, ^body, ^end(%clean, %dirty : i32, i32)
^body:
  %clean2 = llvm.add %clean, %one : i32
  %dirty2 = llvm.mul %dirty, %input : i32
  llvm.store %one, %late : i32, !llvm.ptr // each
  %safe = llvm.load %late : !llvm.ptr -> i32 // again
  llvm.br ^test(%clean2, %dirty2 : i32, i32)
^end(%cleanEnd: i32, %dirtyEnd: i32):
  %fine = llvm.load %early : !llvm.ptr -> i32 // fine
  %risky = llvm.load %late : !llvm.ptr -> i32 // risky
  %low = llvm.and %dirtyEnd, %mask : i32
  llvm.store %low, %out : i32, !llvm.ptr
  llvm.return %cleanEnd : i32
}""",
}


class Program:
    def __init__(self, text):
        self.module, self._lines = dfa.parse(text), text.splitlines()
        ops = self.module.walk()
        self.values = {v.name[1:]: v for op in ops for v in op.operands + op.results if v.name}
        self.ops = {self.label(op): op for op in ops[1:]}

    def label(self, op):
        return self._lines[op.position.line - 1].partition("// ")[2]


@pytest.fixture(params=PROGRAMS)
def program(request):
    return Program(PROGRAMS[request.param])


def test_taint_reaches_just_what_depends_on_an_input(example, program):
    facts = example("taint")["Taint"]().run(program.module)
    names = ["clean", "clean2", "cleanEnd", "dirty", "dirty2", "dirtyEnd", "low", "mask"]
    tainted = [name for name in names if facts[program.values[name]]]
    assert tainted == ["dirty", "dirty2", "dirtyEnd", "low"]


def test_a_mask_limits_the_demand_all_round_a_loop(example, program):
    facts = example("demanded_bits")["DemandedBits"]().run(program.module)
    found = [facts[program.values[name]] for name in ("input", "dirty", "clean", "risky")]
    assert found == [15, 15, 2**32 - 1, 0]


def test_a_loop_that_may_not_run_does_not_initialise_a_slot(example, program):
    reads = example("uninitialised")["uninitialised_reads"](program.module)
    assert [program.label(op) for op in reads] == ["risky"]


def test_the_next_access_is_in_the_loop_or_after_it(example, program):
    facts = example("next_access")["NextAccess"]().run(program.module)

    def following(label, slot):
        return {program.label(op) for op in facts.after(program.ops[label])[program.values[slot]]}

    assert following("first", "late") == following("again", "late") == {"each", "risky"}
    assert following("each", "late") == {"again"}
    assert following("each", "early") == {"fine"}
    assert following("fine", "early") == set()


@pytest.mark.parametrize("name", ["taint", "demanded_bits", "uninitialised", "next_access"])
def test_an_example_is_sound(example, name):
    analysis = example(name)[name.title().replace("_", "")]
    assert check_analysis(analysis, examples=40, programs=list(PROGRAMS.values())).checked >= 30


def test_liveness_on_a_flow_chart(example):
    live = example("graph_liveness")["liveness"]
    assert live.before["total = 0"] == {"n"}
    assert live.after["n -= 1"] == {"n", "total"}
    assert live.before["n = input()"] == live.after["print(total)"] == set()


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("taint", 20),
        ("demanded_bits", 40),
        ("uninitialised", 40),
        ("next_access", 40),
        ("custom_loop", 30),
        ("secretness", 50),
        ("axis_info", 150),
    ],
)
def test_an_example_stays_short(repository, name, most):
    assert len((repository / "examples" / f"{name}.py").read_text().splitlines()) <= most
