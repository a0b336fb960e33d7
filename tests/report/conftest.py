import pytest

PROGRAM = """\
#shift = affine_map<(d0) -> (d0 + 1)>
func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32 loc("twice.c":3:9)
  return %y : i32
}
func.func @main(%n: i32, %i: index) -> i32 {
  %x = arith.constant 21 : i32
  %no = arith.constant false
  %slot = memref.alloca() : memref<i32>
  %unused = affine.apply #shift(%i)
  %answer = call @twice(%x) : (i32) -> i32
  memref.store %answer, %slot[] : memref<i32>
  %small = arith.cmpi ult, %n, %x : i32
  scf.if %small {
    memref.store %n, %slot[] : memref<i32>
  }
  cf.cond_br %no, ^never, ^end
^never:
  return %x : i32
^end:
  %kept = memref.load %slot[] : memref<i32>
  return %kept : i32
}
"""

ANALYSES = r'''
from dfa.lattices import FlatLattice
from dfa.solver import SparseForward

class Odd(SparseForward):
    """Its facts hold what is special in MLIR, HTML, JavaScript and DOT."""

    lattice = FlatLattice()

    def entry(self, argument):
        return "a\nb\r</script><b id='bold'>\"&amp;] \\N \u2028\0 é /*DATA*/ \\"

class Loose(Odd):
    def to_json(self, fact, name):
        return {(1, 2): {float("nan")}, "type": int}

class Mute(Odd):
    def show(self, fact, name):
        return fact.missing
'''


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in.mlir").write_text(PROGRAM)
    (tmp_path / "own.py").write_text(ANALYSES, encoding="utf-8")
    return tmp_path


@pytest.fixture
def analyze(dfa_cli, folder):
    """`analyze("constants", *words)` is the output for in.mlir, or with `status`, the errors."""

    def run(names, *words, text=None, status=0):
        source = "in.mlir" if text is None else "-"
        done = dfa_cli("analyze", source, "--analysis", names, *words, stdin=text or "", cwd=folder)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done.stderr if status else done.stdout

    return run
