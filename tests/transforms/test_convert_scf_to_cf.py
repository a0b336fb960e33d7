import dfa
from dfa.ir import Rewriter
from dfa.passes import run_passes
from dfa.testing import check_transform

EVERY_OP = """
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %cell = memref.alloca() : memref<6xindex>
  scf.forall (%i) in (6) {
    %v = scf.index_switch %i -> index
    case 2 { scf.yield %c3 : index }
    default { scf.yield %i : index }
    memref.store %v, %cell[%i] : memref<6xindex>
  }
  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c3) step (%c1, %c1) init (%c1) -> index {
    %at = arith.addi %i, %j : index
    %v = memref.load %cell[%at] : memref<6xindex>
    scf.reduce(%v : index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      scf.reduce.return %s : index
    }
  }
  %r = scf.while (%x = %c1) : (index) -> index {
    %less = arith.cmpi slt, %x, %sum : index
    scf.condition(%less) %x : index
  } do {
  ^bb0(%y: index):
    %z = scf.execute_region -> index {
      %t = arith.muli %y, %c3 : index
      scf.yield %t : index
    }
    scf.yield %z : index
  }
  %all = arith.addi %r, %sum : index
  %out = arith.index_cast %all : index to i64
  return %out : i64
}
"""


def test_every_op_of_scf_becomes_blocks_that_mlir_runs_alike(run_mlir):
    lowered = str(dfa.optimize(dfa.parse(EVERY_OP), "convert-scf-to-cf"))
    assert "scf." not in lowered
    assert run_mlir(lowered) == 18 + 27


def test_lowering_keeps_what_generated_programs_do():
    assert check_transform("convert-scf-to-cf", examples=60).checked >= 40


def test_an_op_that_stays_gets_one_remark_with_the_reason():
    module = dfa.parse("""
    func.func @f(%c: i1, %t: tensor<4xf32>) -> tensor<4xf32> {
      affine.for %i = 0 to 4 { scf.if %c {} }
      %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
        scf.forall.in_parallel {}
      }
      return %r : tensor<4xf32>
    }""")
    remarks = []
    rewriter = Rewriter(None, lambda op, text: remarks.append((op.name, text)))
    run_passes(module, ["convert-scf-to-cf"], rewriter=rewriter)
    assert sorted(remarks) == [
        ("scf.forall", "did not lower this op: it has tensor results"),
        ("scf.if", "did not lower this op: the region around it must have a single block"),
    ]
