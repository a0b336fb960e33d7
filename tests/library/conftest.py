import subprocess
import sys

import pytest

PRELUDE = '''
import copy, gc, pickle, sys, threading

import dfa

def program(n):
    return f"""
llvm.func @g{n}(%p: !llvm.ptr) -> i64 {{
  %one = llvm.mlir.constant(1 : i32) : i32
  %k = llvm.mlir.constant({n} : i64) : i64
  %slot = llvm.alloca %one x !llvm.array<{n + 1} x i64> : (i32) -> !llvm.ptr
  %at = llvm.getelementptr %slot[0, {n}] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<{n + 1} x i64>
  llvm.store %k, %at : i64, !llvm.ptr
  %v = llvm.load %at : !llvm.ptr -> i64
  llvm.return %v : i64
}}
func.func @f{n}(%x: i32) -> i32 {{
  %a = arith.constant {n} : i32 loc("f{n}.c":1:2)
  %b = arith.addi %a, %a : i32
  %m = memref.alloca() : memref<{n + 4}xi32>
  affine.for %i = 0 to 3 {{
    %j = affine.apply affine_map<(d0) -> (d0 + {n})>(%i)
    affine.store %b, %m[%j] : memref<{n + 4}xi32>
  }}
  %c = arith.cmpi slt, %x, %b : i32
  %r = scf.if %c -> i32 {{
    scf.yield %b : i32
  }} else {{
    scf.yield %x : i32
  }}
  cf.br ^end(%r : i32)
^end(%s: i32):
  return %s : i32
}}
func.func @h{n}() {{
  "other.op{n}"() {{text = "text {n}"}} : () -> ()
  return
}}"""
'''


@pytest.fixture
def fresh(tmp_path):
    """Runs a script in a new process, where nothing is loaded yet, and gives what it printed."""

    def run(script, *arguments):
        path = tmp_path / "script.py"
        path.write_text(PRELUDE + script)
        command = [sys.executable, str(path), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, cwd=tmp_path)
        assert done.returncode == 0, done.stderr[-3000:]
        assert not done.stderr
        return done.stdout

    return run
