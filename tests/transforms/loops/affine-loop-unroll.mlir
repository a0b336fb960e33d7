// RUN: dfa opt %s --affine-loop-unroll=unroll-factor=2 | FileCheck %s
// RUN: dfa opt %s --affine-loop-unroll=unroll-factor=-1 | FileCheck %s --check-prefix=FULL
// RUN: dfa opt %s --affine-loop-unroll="unroll-full unroll-full-threshold=5" | FileCheck %s --check-prefix=FULL

func.func private @see(index)

// CHECK-LABEL: @five
// CHECK:         affine.for %i = 0 to 4 step 2
// CHECK-COUNT-2:   call @see
// CHECK-NEXT:    }
// CHECK-NEXT:    %[[LAST:.*]] = arith.constant 4
// CHECK-NEXT:    call @see(%[[LAST]])
// FULL-LABEL: @five
// FULL-NOT:     affine.for
// FULL-COUNT-5: call @see
// FULL-NEXT:    return
func.func @five() {
  affine.for %i = 0 to 5 {
    func.call @see(%i) : (index) -> ()
  }
  return
}
