// RUN: dfa analyze %s --analysis conditions | FileCheck %s

// CHECK: scf.if %both
// CHECK-NEXT: // conditions: {%both, %p, %small, %x slt -1}
// CHECK: } else {
// CHECK-NEXT: // conditions: {!%both}
// CHECK: // conditions: {}
// CHECK-NEXT: return
func.func @f(%p: i1, %x: i8) {
  %limit = arith.constant -1 : i8
  %small = arith.cmpi slt, %x, %limit : i8
  %both = arith.andi %p, %small : i1
  scf.if %both {
    "some.op"() : () -> ()
  } else {
    "some.op"() : () -> ()
  }
  return
}
