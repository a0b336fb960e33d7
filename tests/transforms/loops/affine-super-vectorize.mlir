// RUN: dfa opt %s --affine-super-vectorize='virtual-vector-size=8 test-fastest-varying=0' | FileCheck %s

// CHECK-LABEL: @a_scalar_loop_does_the_remainder(
// CHECK: affine.for %i = 0 to 16 step 8
// CHECK: %v = vector.load %a
// CHECK-NEXT: vector.broadcast %x
// CHECK-NEXT: arith.mulf {{.*}} : vector<8xf32>
// CHECK-NEXT: vector.store
// CHECK: affine.for %i = 16 to 21 {
func.func @a_scalar_loop_does_the_remainder(%a: memref<32xf32>, %x: f32) {
  affine.for %i = 0 to 21 {
    %v = affine.load %a[%i + 1] : memref<32xf32>
    %w = arith.mulf %v, %x : f32
    affine.store %w, %a[%i] : memref<32xf32>
  }
  return
}

// CHECK-LABEL: @a_column_is_read_lane_by_lane(
// CHECK-COUNT-8: affine.load %a
// CHECK-NEXT: vector.from_elements
// CHECK-NEXT: vector.store
func.func @a_column_is_read_lane_by_lane(%a: memref<8x8xf32> {llvm.noalias}, %b: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i, 2] : memref<8x8xf32>
    affine.store %v, %b[%i] : memref<8xf32>
  }
  return
}

// CHECK-LABEL: @bits_and_strided_rows_are_no_vectors_in_memory(
// CHECK-NOT: vector.
func.func @bits_and_strided_rows_are_no_vectors_in_memory(%a: memref<8xi1>, %b: memref<8xf32, strided<[2]>>, %c: i1, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %c, %a[%i] : memref<8xi1>
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %b[%i] : memref<8xf32, strided<[2]>>
  }
  return
}
