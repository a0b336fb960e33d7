// RUN: dfa opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @a_region_marked_no_inline_stays
// CHECK-NEXT: scf.execute_region -> i32 no_inline
func.func @a_region_marked_no_inline_stays(%x: i32) -> i32 {
  %r = scf.execute_region -> i32 no_inline {
    %y = arith.muli %x, %x : i32
    scf.yield %y : i32
  }
  return %r : i32
}

// CHECK-LABEL: @an_unmarked_region_is_inlined
// CHECK-NEXT: arith.muli
// CHECK-NEXT: return
func.func @an_unmarked_region_is_inlined(%x: i32) -> i32 {
  %r = scf.execute_region -> i32 {
    %y = arith.muli %x, %x : i32
    scf.yield %y : i32
  }
  return %r : i32
}
