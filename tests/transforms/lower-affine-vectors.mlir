// RUN: dfa opt %s --lower-affine | mlir-opt | FileCheck %s

// vector.load takes only adjacent elements, and no more dimensions than its memref has.
// CHECK: affine.vector_load
// CHECK: affine.vector_store
// CHECK: = vector.load
func.func @f(%m: memref<8xf32, strided<[2]>>, %n: memref<8xf32>, %i: index, %w: vector<2x2xf32>) {
  %apart = affine.vector_load %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  affine.vector_store %w, %n[%i] : memref<8xf32>, vector<2x2xf32>
  %plain = affine.vector_load %n[%i] : memref<8xf32>, vector<4xf32>
  return
}
