// RUN: dfa opt %s --int-range-optimizations --canonicalize | FileCheck %s

func.func private @flag(i1)

// CHECK-LABEL: @a_case_tells_of_the_value_before_the_cast
// CHECK: case 3
// CHECK-NEXT: call @flag(%true)
func.func @a_case_tells_of_the_value_before_the_cast(%x: i32) {
  %three = arith.constant 3 : i32
  %i = arith.index_cast %x : i32 to index
  scf.index_switch %i
  case 3 {
    %c = arith.cmpi eq, %x, %three : i32
    func.call @flag(%c) : (i1) -> ()
    scf.yield
  }
  default {
  }
  return
}

// CHECK-LABEL: @a_narrowing_cast_tells_nothing
// CHECK: arith.cmpi eq
// CHECK: arith.cmpi eq
func.func @a_narrowing_cast_tells_nothing(%x: index) {
  %three = arith.constant 3 : i32
  %wide = arith.constant 3 : index
  %i = arith.index_cast %x : index to i32
  %g = arith.cmpi eq, %i, %three : i32
  scf.if %g {
    %c = arith.cmpi eq, %x, %wide : index
    func.call @flag(%c) : (i1) -> ()
  }
  return
}

// CHECK-LABEL: @a_zero_extension_makes_the_order_unsigned
// CHECK: scf.if
// CHECK-NEXT: call @flag(%false)
// CHECK-NEXT: else
// CHECK-NEXT: arith.cmpi slt
func.func @a_zero_extension_makes_the_order_unsigned(%x: i8) {
  %ten = arith.constant 10 : i32
  %zero = arith.constant 0 : i8
  %i = arith.extui %x : i8 to i32
  %g = arith.cmpi slt, %i, %ten : i32
  scf.if %g {
    %c = arith.cmpi slt, %x, %zero : i8
    func.call @flag(%c) : (i1) -> ()
  } else {
    %c = arith.cmpi slt, %x, %zero : i8
    func.call @flag(%c) : (i1) -> ()
  }
  return
}

// CHECK-LABEL: @a_counter_stays_within_its_bounds
// CHECK: scf.for
// CHECK-NEXT: call @flag(%true)
// CHECK-NEXT: call @flag(%false)
// CHECK-NEXT: arith.cmpi ult
// CHECK: affine.for
// CHECK-NEXT: arith.cmpi slt
func.func @a_counter_stays_within_its_bounds(%from: index, %to: index) {
  %one = arith.constant 1 : index
  scf.for %i = %from to %to step %one {
    %below = arith.cmpi slt, %i, %to : index
    func.call @flag(%below) : (i1) -> ()
    %before = arith.cmpi sgt, %from, %i : index
    func.call @flag(%before) : (i1) -> ()
    %unsigned = arith.cmpi ult, %i, %to : index
    func.call @flag(%unsigned) : (i1) -> ()
  }
  affine.for %i = 0 to affine_map<()[n] -> (n + 1)>()[%to] {
    %below = arith.cmpi slt, %i, %to : index
    func.call @flag(%below) : (i1) -> ()
  }
  return
}
