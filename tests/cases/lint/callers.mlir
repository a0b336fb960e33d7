// CHECKS: out-of-bounds,division-by-zero
// Faults that need some help from a caller.
func.func private @clamped_too_high(%a: memref<8xf32>, %k: index, %x: f32) {
  %c8 = arith.constant 8 : index
  %at = arith.minui %k, %c8 : index
  memref.store %x, %a[%at] : memref<8xf32>
  return
}
func.func private @relay(%a: memref<8xf32>, %k: index, %x: f32) {
  func.call @clamped_too_high(%a, %k, %x) : (memref<8xf32>, index, f32) -> ()
  return
}
func.func private @clamped_for_any_caller(%a: memref<8xf32>, %k: index, %x: f32) {
  %c8 = arith.constant 8 : index
  %at = arith.minui %k, %c8 : index
  memref.store %x, %a[%at] : memref<8xf32>  // BUG: out-of-bounds
  return
}
func.func @callers(%a: memref<8xf32>, %k: index, %x: f32) {
  %c7 = arith.constant 7 : index
  func.call @relay(%a, %c7, %x) : (memref<8xf32>, index, f32) -> ()
  func.call @clamped_for_any_caller(%a, %k, %x) : (memref<8xf32>, index, f32) -> ()
  return
}
func.func @signs(%x: i32, %d: i32, %n: i32) {
  %zero = arith.constant 0 : i32
  %not_negative = arith.cmpi sge, %d, %zero : i32
  scf.if %not_negative {
    %q = arith.divsi %x, %d : i32
  }
  %positive = arith.cmpi sgt, %d, %zero : i32
  scf.if %positive {
  } else {
    %minus = arith.subi %zero, %d : i32
    %q = arith.divsi %x, %minus : i32
  }
  %within = arith.cmpi sle, %d, %n : i32
  scf.if %within {
    %left = arith.subi %n, %d : i32
    %q = arith.divsi %x, %left : i32  // BUG: division-by-zero
  }
  return
}
