"""Ranges and known bits where control flow decides them. `// ranges:` and `// bits:` give the fact
of a line's first result, and `dead` says that the line never runs."""

import re

import pytest

import dfa
from dfa.analyses.known_bits import KnownBits
from dfa.analyses.ranges import Ranges
from dfa.interfaces import Add
from dfa.lattices import TOP
from dfa.solver import rule

CONSTANTS = "".join(
    f"  %c{n} = arith.constant {n} : i8\n  %i{n} = arith.constant {n} : index\n"
    for n in (0, 1, 2, 4, 10, 100, 127)
)
CASES = {
    "branches": """
  %p = arith.cmpi sgt, %x, %c0 : i8
  %q = arith.cmpi slt, %x, %c10 : i8
  %both = arith.andi %p, %q : i1
  cf.cond_br %both, ^in(%x : i8), ^out
^in(%y: i8):
  %a = arith.addi %x, %y : i8 // ranges: [2, 18]
  %r = arith.cmpi ult, %a, %c100 : i8
  cf.cond_br %r, ^out, ^never
^never:
  %n0 = arith.addi %x, %x : i8 // ranges: dead
  cf.br ^out
^out:
  %b = arith.addi %x, %c0 : i8 // ranges: signed [-128, 127] unsigned [0, 255]
""",
    "switch": """
  %low = arith.andi %x, %c2 : i8 // bits: 000000?0
  cf.switch %low : i8, [default: ^default, 0: ^end, 1: ^odd, 2: ^two, 3: ^high]
^default:
  %d = arith.addi %x, %x : i8 // bits: dead
  cf.br ^end
^odd:
  %o = arith.addi %x, %x : i8 // bits: dead
  cf.br ^end
^high:
  %h = arith.addi %x, %x : i8 // ranges: dead
  cf.br ^end
^two:
  %t = arith.addi %low, %c1 : i8 // ranges: [3, 3]
  cf.br ^end
^end:
""",
    "counted loops": """
  scf.for %i = %c2 to %c100 step %c4 : i8 {
    %a = arith.addi %i, %c0 : i8 // ranges: [2, 98]
    %b = arith.addi %i, %c0 : i8 // bits: 0?????10
    scf.for %j = %c0 to %i step %c1 : i8 {
      %c = arith.addi %j, %c0 : i8 // ranges: [0, 97]
    }
  }
  %none = scf.for %i = %c10 to %c4 step %c1 iter_args(%s = %c1) -> i8 : i8 { // ranges: [1, 1]
    scf.yield %x : i8
  }
  %once = scf.for %i = %c0 to %c4 step %c4 iter_args(%s = %c1) -> i8 : i8 { // ranges: [2, 2]
    %t = arith.addi %s, %s : i8
    scf.yield %t : i8
  }
  scf.for %i = %c0 to %x step %c1 : i8 {
    %positive = arith.addi %x, %c0 : i8 // ranges: [1, 127]
  }
  %high = arith.constant 200 : i8
  scf.for unsigned %i = %c100 to %high step %c1 : i8 {
    %u = arith.shrui %i, %c1 : i8 // ranges: [50, 99]
  }
  scf.parallel (%i, %j) = (%i0, %i2) to (%i4, %i10) step (%i1, %i1) {
    %sum = arith.addi %i, %j : index // ranges: [2, 12]
  }
""",
    "wraparound": """
  %up = scf.while (%i = %c0) : (i8) -> i8 { // ranges: signed [-128, 127] unsigned [0, 255]
    scf.condition(%flag) %i : i8
  } do {
  ^body(%i: i8):
    %next = arith.addi %i, %c1 : i8
    scf.yield %next : i8
  }
  %safe = scf.while (%i = %c0) : (i8) -> i8 { // ranges: [0, 127]
    scf.condition(%other) %i : i8
  } do {
  ^body(%i: i8):
    %next = arith.addi %i, %c4 overflow<nsw> : i8 // bits: 0?????00
    scf.yield %next : i8
  }
  %down = scf.while (%i = %c100) : (i8) -> i8 { // ranges: signed [-1, -1] unsigned [255, 255]
    %more = arith.cmpi sge, %i, %c0 : i8
    scf.condition(%more) %i : i8
  } do {
  ^body(%i: i8):
    %next = arith.subi %i, %c1 : i8
    scf.yield %next : i8
  }
  %poison = arith.addi %c127, %c1 overflow<nsw> : i8 // ranges: bottom
  %frozen = llvm.freeze %poison : i8 // bits: ????????
""",
    "affine": """
  affine.for %i = 0 to 100 step 3 {
    %a = affine.apply affine_map<(d) -> (d * 2 + d floordiv 50)>(%i) // ranges: [0, 199]
    %m = affine.min affine_map<(d) -> (d + 5, 20)>(%i) // ranges: [5, 20]
    %g = affine.max affine_map<(d) -> (d mod 8, 2)>(%i) // ranges: [2, 7]
    %e = affine.apply affine_map<(d) -> (d * 4 + 1)>(%n)
    %low = arith.index_cast %e : index to i8 // bits: ??????01
    affine.if affine_set<(d) : (2 * d - 21 >= 0, 50 - d >= 0)>(%i) {
      %b = arith.addi %i, %i0 : index // ranges: [11, 50]
    }
    affine.if affine_set<(d) : (d - 30 >= 0)>(%i) {
    } else {
      %c = arith.addi %i, %i0 : index // ranges: [0, 29]
    }
    affine.if affine_set<(d)[s] : (s - d - 1 >= 0)>(%i)[%n] {
      %d = arith.minsi %n, %i10 : index // ranges: [1, 10]
    }
    affine.if affine_set<(d) : (d - 100 >= 0)>(%i) {
      %never = arith.addi %i, %i0 : index // ranges: dead
    }
    affine.for %j = max affine_map<(d) -> (d, 7)>(%i) to min affine_map<()[s] -> (s, 40)>()[%n] {
      %f = arith.addi %j, %i0 : index // ranges: [7, 39]
    }
  }
""",
    "aggregates": """
  %poison = arith.addi %c127, %c1 overflow<nsw> : i8
  %empty = llvm.mlir.zero : !llvm.struct<(i8, i8)>
  %pair = llvm.insertvalue %poison, %empty[0] : !llvm.struct<(i8, i8)>
  %second = llvm.extractvalue %pair[1] : !llvm.struct<(i8, i8)> // bits: ????????
  %v = arith.constant dense<[1, 5]> : vector<2xi8>
  %w = arith.muli %v, %v : vector<2xi8> // ranges: [1, 25]
""",
}
ANALYSES = {"ranges": Ranges, "bits": KnownBits}


@pytest.mark.parametrize("case", CASES)
def test_each_fact_is_as_stated(case):
    head = "func.func @f(%x: i8, %n: index, %flag: i1, %other: i1) {\n"
    text = head + CONSTANTS + CASES[case] + "  return\n}"
    module = dfa.parse(text)
    ops = {op.position.line: op for op in module.walk() if op.results}
    expected, found = {}, {}
    for number, line in enumerate(text.splitlines(), 1):
        for name, fact in re.findall(r"// (\w+): (.*)", line):
            facts, op = ANALYSES[name]().run(module), ops[number]
            expected[line] = fact
            found[line] = str(facts[op.results[0]]) if facts.reachable(op) else "dead"
    assert expected
    assert found == expected


@pytest.mark.parametrize("analysis", [Ranges, KnownBits])
def test_the_work_does_not_depend_on_a_trip_count(analysis):
    def additions(limit):
        seen = []

        class Counted(analysis):
            @rule("arith.addi")
            def add(self, op, *operands):
                seen.append(op)
                return analysis.compute(self, Add, 0, "", 64, operands)

        Counted().run(
            dfa.parse(f"""func.func @f() {{
              %one = arith.constant 1 : i64
              %limit = arith.constant {limit} : i64
              cf.br ^test(%one : i64)
            ^test(%i: i64):
              %more = arith.cmpi slt, %i, %limit : i64
              cf.cond_br %more, ^body, ^end
            ^body:
              %next = arith.addi %i, %one : i64
              cf.br ^test(%next : i64)
            ^end:
              return
            }}""")
        )
        return len(seen)

    assert additions(1000) == additions(10**18) <= 12


def test_json_has_the_documented_shape():
    module = dfa.parse("%c = arith.constant -2 : i8")
    value = module.regions[0].entry.first.result
    ranges, bits = Ranges().run(module)[value], KnownBits().run(module)[value]
    assert Ranges().to_json(ranges, str) == {"smin": -2, "smax": -2, "umin": 254, "umax": 254}
    assert KnownBits().to_json(bits, str) == {"width": 8, "zeros": 1, "ones": 254}
    assert Ranges().to_json(TOP, str) == "top"


def test_ranges_settle_on_every_trap(repository):
    paths = sorted((repository / "tests/cases/traps").glob("*.mlir"))
    assert paths
    for path in paths:
        module = dfa.read(path)
        facts, expected = (
            Ranges().run(module),
            int(re.search(r"EXPECT: (\S+)", path.read_text())[1]),
        )
        [main] = [op for op in module.walk() if str(op.attr("sym_name")) == '"main"']
        ends = [block.last for block in main.regions[0].blocks if not block.last.successors]
        assert any(Ranges().holds(facts.at_use(end, 0), expected % 2**64) for end in ends), path
