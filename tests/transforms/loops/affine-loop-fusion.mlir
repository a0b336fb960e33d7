// RUN: dfa opt %s --affine-loop-fusion | FileCheck %s
// RUN: dfa opt %s --affine-loop-fusion='mode=producer' | FileCheck %s --check-prefix=PRODUCER

// CHECK-LABEL: @a_temporary_of_one_cell_goes(
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.for
// CHECK-NEXT: %v = affine.load %a
// CHECK-NEXT: %square = arith.mulf %v, %v
// CHECK-NEXT: affine.store %square, %a
// CHECK-NOT: memref.dealloc
func.func @a_temporary_of_one_cell_goes(%a: memref<?x8xf32>, %n: index) {
  %t = memref.alloc(%n) : memref<?x8xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%i, %j] : memref<?x8xf32>
      affine.store %v, %t[%i, %j] : memref<?x8xf32>
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 8 {
      %w = affine.load %t[%i, %j] : memref<?x8xf32>
      %square = arith.mulf %w, %w : f32
      affine.store %square, %a[%i, %j] : memref<?x8xf32>
    }
  }
  memref.dealloc %t : memref<?x8xf32>
  return
}

// CHECK-LABEL: @a_shift_keeps_two_rows(
// CHECK-NEXT: memref.alloc() : memref<2x8xf32>
// CHECK-NEXT: affine.for %i = 0 to 1
// CHECK: affine.for %i = 1 to 20
// CHECK-NOT: affine.for %i
// CHECK: memref.dealloc
func.func @a_shift_keeps_two_rows(%a: memref<20x8xf32>, %n: index) {
  %t = memref.alloc(%n) : memref<?x8xf32>
  affine.for %i = 0 to 20 {
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%i, %j] : memref<20x8xf32>
      affine.store %v, %t[%i, %j] : memref<?x8xf32>
    }
  }
  affine.for %i = 0 to 19 {
    affine.for %j = 0 to 8 {
      %x = affine.load %t[%i, %j] : memref<?x8xf32>
      %y = affine.load %t[%i + 1, %j] : memref<?x8xf32>
      %z = arith.subf %x, %y : f32
      affine.store %z, %a[%i, %j] : memref<20x8xf32>
    }
  }
  memref.dealloc %t : memref<?x8xf32>
  return
}

// CHECK-LABEL: @a_temporary_that_is_read_later_keeps_its_size(
// CHECK-NEXT: memref.alloca() : memref<32xf32>
// CHECK-NEXT: affine.for
// CHECK-NOT: affine.for
func.func @a_temporary_that_is_read_later_keeps_its_size(%a: memref<32xf32>) -> f32 {
  %t = memref.alloca() : memref<32xf32>
  affine.for %i = 0 to 32 {
    %v = affine.load %a[%i] : memref<32xf32>
    affine.store %v, %t[%i] : memref<32xf32>
  }
  affine.for %i = 0 to 32 {
    %w = affine.load %t[%i] : memref<32xf32>
    affine.store %w, %a[%i] : memref<32xf32>
  }
  %early = affine.load %t[3] : memref<32xf32>
  return %early : f32
}

// CHECK-LABEL: @siblings_share_their_carried_values(
// CHECK-NEXT: :2 = affine.for
// CHECK-NOT: affine.for
// PRODUCER-LABEL: @siblings_share_their_carried_values(
// PRODUCER-COUNT-2: affine.for
func.func @siblings_share_their_carried_values(%a: memref<32xf32>, %x: f32) -> (f32, f32) {
  %sum = affine.for %i = 0 to 32 iter_args(%s = %x) -> f32 {
    %v = affine.load %a[%i] : memref<32xf32>
    %t = arith.addf %s, %v : f32
    affine.yield %t : f32
  }
  %product = affine.for %i = 0 to 32 iter_args(%s = %x) -> f32 {
    %v = affine.load %a[%i] : memref<32xf32>
    %t = arith.mulf %s, %v : f32
    affine.yield %t : f32
  }
  return %sum, %product : f32, f32
}

// CHECK-LABEL: @a_loop_that_starts_late_waits_for_its_counter(
// CHECK: affine.for %i = 0 to 20
// CHECK: affine.for %i = 20 to 32
// CHECK-NOT: affine.for
func.func @a_loop_that_starts_late_waits_for_its_counter(%a: memref<32xf32>, %x: f32) {
  affine.for %i = 0 to 32 {
    affine.store %x, %a[%i] : memref<32xf32>
  }
  affine.for %i = 20 to 32 {
    %v = affine.load %a[%i] : memref<32xf32>
    %w = arith.mulf %v, %v : f32
    affine.store %w, %a[%i] : memref<32xf32>
  }
  return
}
