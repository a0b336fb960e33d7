// RUN: dfa opt %s --remove-dead-successor-inputs | FileCheck %s

// CHECK-LABEL: @a_dead_cycle_and_a_twin_go
// CHECK: %r = scf.for {{.*}} iter_args(%a = %x) -> (i32)
// CHECK-NOT: arith.muli
// CHECK: return %r, %r
func.func @a_dead_cycle_and_a_twin_go(%n: index, %x: i32) -> (i32, i32) {
  %r, %twin, %dead = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x, %d = %x) -> (i32, i32, i32) {
    %sum = arith.addi %a, %x : i32
    %product = arith.muli %d, %d : i32
    scf.yield %sum, %sum, %product : i32, i32, i32
  }
  return %r, %twin : i32, i32
}

// CHECK-LABEL: @each_case_of_a_switch_loses_its_own_operand
// CHECK: default: ^join(%x : i32)
// CHECK-NEXT: 1: ^join(%y : i32)
// CHECK: ^join(%differs: i32)
// CHECK-NEXT: return %differs, %y
func.func @each_case_of_a_switch_loses_its_own_operand(%x: i32, %y: i32) -> (i32, i32) {
  cf.switch %x : i32, [default: ^join(%x, %x, %y : i32, i32, i32), 1: ^join(%y, %y, %y : i32, i32, i32)]
^join(%dead: i32, %differs: i32, %same: i32):
  return %differs, %same : i32, i32
}

// CHECK-LABEL: @a_value_does_not_leave_its_region
// CHECK: return %r
func.func @a_value_does_not_leave_its_region() -> i32 {
  %r = scf.execute_region -> i32 {
    %v = "other.value"() : () -> i32
    scf.yield %v : i32
  }
  return %r : i32
}
