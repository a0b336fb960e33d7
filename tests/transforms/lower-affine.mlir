// RUN: dfa opt %s --lower-affine | FileCheck %s --implicit-check-not=affine.
// RUN: dfa opt %s --lower-affine | mlir-opt -o %t

// CHECK-LABEL: @loop(
// CHECK: %[[LOW:.*]] = arith.maxsi %n, %{{.*}} : index
// CHECK: %[[HIGH:.*]] = arith.minsi
// CHECK: %[[STEP:.*]] = arith.constant 3 : index
// CHECK: %sum = scf.for %i = %[[LOW]] to %[[HIGH]] step %[[STEP]] iter_args(%a = %x) -> (f32) {
// CHECK: %[[AT:.*]] = arith.subi %i, %n : index
// CHECK: %v = memref.load %m[%[[AT]]] {note} : memref<?xf32> loc("load")
// CHECK: memref.store %a, %m[%i] : memref<?xf32>
// CHECK: scf.yield %v : f32
// CHECK: } {unroll = 2 : i64} loc("loop")
func.func @loop(%n: index, %m: memref<?xf32>, %x: f32) -> f32 {
  %sum = affine.for %i = max affine_map<(d0) -> (d0, 0)>(%n) to min affine_map<(d0) -> (d0 + 8, 64)>(%n)
      step 3 iter_args(%a = %x) -> f32 {
    %v = affine.load %m[%i - symbol(%n)] {note} : memref<?xf32> loc("load")
    affine.store %a, %m[%i] : memref<?xf32>
    affine.yield %v : f32
  } {unroll = 2} loc("loop")
  return %sum : f32
}

// CHECK-LABEL: @condition(
// CHECK: %[[A:.*]] = arith.cmpi sge, %i,
// CHECK: %[[B:.*]] = arith.cmpi eq, %j,
// CHECK: %[[BOTH:.*]] = arith.andi %[[A]], %[[B]] : i1
// CHECK: %r = scf.if %[[BOTH]] -> (index) {
// CHECK-NEXT: scf.yield %i : index
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %j : index
func.func @condition(%i: index, %j: index) -> index {
  %r = affine.if affine_set<(d0, d1) : (d0 >= 0, d1 == 0)>(%i, %j) -> index {
    affine.yield %i : index
  } else {
    affine.yield %j : index
  }
  return %r : index
}

// CHECK-LABEL: @reductions(
// CHECK: %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
// CHECK: %[[ONES:.*]] = arith.constant -1 : i8
// CHECK: scf.parallel (%i, %j) = {{.*}} init (%[[LEAST]], %[[ONES]], %{{.*}}) -> (f32, i8, si8) {
// CHECK: scf.reduce(%x, %y, %z : f32, i8, si8) {
// CHECK: arith.maximumf
// CHECK: arith.andi
// CHECK: arith.minsi {{.*}} : i8
// CHECK: scf.parallel (%{{[a-z0-9]*}}) =
func.func @reductions(%n: index, %x: f32, %y: i8, %z: si8) {
  %r:3 = affine.parallel (%i, %j) = (0, 0) to (%n, 4) reduce ("maximumf", "andi", "mins") -> (f32, i8, si8) {
    affine.yield %x, %y, %z : f32, i8, si8
  }
  affine.parallel () = () to () {
  }
  return
}

// CHECK-LABEL: @transfers(
// CHECK: memref.dma_start %m[%i], %m[%j], %size, %tag[%k], %i, %j :
// CHECK: memref.dma_wait %tag[%k], %size :
// CHECK: memref.prefetch %m[%i], write, locality<2>, data
// CHECK: %v = vector.load %m[%i]
// CHECK: vector.store %v, %m[%j]
func.func @transfers(%m: memref<?xf32>, %tag: memref<?xi32>, %i: index, %j: index, %k: index, %size: index) {
  affine.dma_start %m[%i], %m[%j], %tag[%k], %size, %i, %j : memref<?xf32>, memref<?xf32>, memref<?xi32>
  affine.dma_wait %tag[%k], %size : memref<?xi32>
  affine.prefetch %m[%i], write, locality<2>, data : memref<?xf32>
  %v = affine.vector_load %m[%i] : memref<?xf32>, vector<4xf32>
  affine.vector_store %v, %m[%j] : memref<?xf32>, vector<4xf32>
  return
}

// A reduction without an identity keeps the loop that its bound depends on.
// CHECK-LABEL: @stuck(
// CHECK: affine.for
// CHECK: affine.parallel
// CHECK: affine.yield
// CHECK: scf.for
func.func @stuck(%x: f32) {
  affine.for %i = 0 to 4 {
    %r = affine.parallel (%j) = (0) to (%i) reduce ("assign") -> f32 {
      affine.yield %x : f32
    }
  }
  affine.for %i = 0 to 4 {
  }
  return
}
