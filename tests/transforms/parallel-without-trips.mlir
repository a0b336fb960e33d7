// RUN: dfa opt %s --canonicalize | FileCheck %s

func.func private @effect()

// CHECK-LABEL: @one_empty_dimension_empties_the_loop
// CHECK-NEXT: return
func.func @one_empty_dimension_empties_the_loop(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i, %j) = (%zero, %n) to (%n, %n) step (%one, %one) {
    func.call @effect() : () -> ()
  }
  scf.forall (%i, %j) in (%n, 0) {
    func.call @effect() : () -> ()
  }
  affine.parallel (%i) = (4) to (2) {
    func.call @effect() : () -> ()
  }
  return
}

// CHECK-LABEL: @a_loop_that_may_run_stays
// CHECK-COUNT-2: call @effect
func.func @a_loop_that_may_run_stays(%n: index) {
  scf.forall (%i, %j) in (%n, 1) {
    func.call @effect() : () -> ()
  }
  affine.parallel (%i) = (0) to (symbol(%n)) {
    func.call @effect() : () -> ()
  }
  return
}
