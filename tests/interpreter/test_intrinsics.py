"""The integer intrinsics give what they give when LLVM compiles them."""

import subprocess

import pytest

from dfa.interpreter import Status, run
from dfa.text import parse

V, M, WIDE = "vector<4xi8>", "vector<4xi1>", "vector<8xi8>"
REDUCTIONS = "add and mul or xor smax smin umax umin".split()
LANEWISE = [*REDUCTIONS, *"sub shl ashr lshr sdiv srem udiv urem".split()]
TYPES = {
    "a": V,
    "b": V,
    "m": M,
    "all": M,
    "x": "i8",
    "y": "i8",
    "n": "i32",
    "four": "i32",
    "w": WIDE,
}
PRELUDE = f"""
%a = llvm.mlir.constant(dense<[100, -7, 3, -128]> : {V}) : {V}
%b = llvm.mlir.constant(dense<[2, 7, 5, 1]> : {V}) : {V}
%w = llvm.mlir.constant(dense<[1, 2, 3, 4, 5, 6, 7, 8]> : {WIDE}) : {WIDE}
%m = llvm.mlir.constant(dense<[true, false, true, true]> : {M}) : {M}
%all = llvm.mlir.constant(dense<true> : {M}) : {M}
%x = llvm.mlir.constant(5 : i8) : i8
%y = llvm.mlir.constant(7 : i8) : i8
%n = llvm.mlir.constant(3 : i32) : i32
%four = llvm.mlir.constant(4 : i32) : i32
"""
SIZES = "lhs_rows = 2 : i32, lhs_columns = 4 : i32, rhs_columns = 2 : i32"
CASES = [
    *[(name, "a b", V, "") for name in ("sshl.sat", "ushl.sat")],
    *[(f"vector.reduce.{name}", "a", "i8", "") for name in REDUCTIONS],
    *[(f"vp.reduce.{name}", "x a m n", "i8", "") for name in REDUCTIONS],
    *[(f"vp.{name}", "a b all four", V, "") for name in LANEWISE],
    *[(f"vp.{name}", "a all four", "vector<4xi16>", "") for name in ("sext", "zext")],
    ("vp.merge", "m a b n", V, ""),
    ("vp.select", "m a b four", V, ""),
    ("stepvector", "", V, ""),
    ("get.active.lane.mask", "x y", M, ""),
    ("vector.extract", "w", V, "pos = 4"),
    ("vector.insert", "w a", WIDE, "pos = 4"),
    ("vector.interleave2", "a b", WIDE, ""),
    ("matrix.transpose", "w", WIDE, "rows = 2 : i32, columns = 4 : i32"),
    ("matrix.multiply", "w w", V, SIZES),
    ("is.constant", "x", "i1", ""),
]
DRIVER = """
#include <stdio.h>
unsigned long long hash(void);
int main(void) { printf("%llu", hash()); }
"""
BITS = {V: 32, M: 4, WIDE: 64, "vector<4xi16>": 64, "i8": 8, "i1": 1}


def lines(number, name, operands, type, properties):
    """Sets `%r<number>` to the bits of the intrinsic's result, as an i64."""
    values = ", ".join("%" + each for each in operands.split())
    inputs = ", ".join(TYPES[each] for each in operands.split())
    widen = "llvm.bitcast" if BITS[type] == 64 else "llvm.zext"
    return f"""
    %v{number} = "llvm.intr.{name}"({values}) {{{properties}}} : ({inputs}) -> {type}
    %i{number} = llvm.bitcast %v{number} : {type} to i{BITS[type]}
    %r{number} = {widen} %i{number} : i{BITS[type]} to i64"""


def program(body, result):
    return f"llvm.func @main() -> i64 {{{PRELUDE}{body}\nllvm.return {result} : i64\n}}"


def test_integer_intrinsics_agree_with_llvm(tool, tmp_path):
    body = "%h0 = llvm.mlir.constant(0) : i64\n%prime = llvm.mlir.constant(1000003) : i64"
    for at, case in enumerate(CASES):
        body += lines(at, *case)
        body += f"\n%s{at} = llvm.mul %h{at}, %prime : i64"
        body += f"\n%h{at + 1} = llvm.add %s{at}, %r{at} : i64"
    text = program(body, f"%h{len(CASES)}")
    outcome = run(parse(text))
    assert outcome.status is Status.RETURNED, str(outcome)
    text = text.replace("@main", "@hash")
    command = [tool("mlir-translate"), "--mlir-to-llvmir", "-o", tmp_path / "hash.ll"]
    subprocess.run(command, input=text, text=True, check=True)
    (tmp_path / "main.c").write_text(DRIVER)
    command = [tool("clang"), "-w", "-fenable-matrix", "hash.ll", "main.c", "-o", "hash"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert outcome.results[0] == int(subprocess.check_output([tmp_path / "hash"]))


@pytest.mark.parametrize(
    "case",
    [("sshl.sat", "b a", V, ""), ("vp.add", "a b m four", V, ""), ("vp.add", "a b all n", V, "")],
)
def test_a_wide_shift_and_a_disabled_lane_give_poison(case):
    assert repr(run(parse(program(lines(0, *case), "%r0"))).results[0]) == "poison"
